/* SPDX-License-Identifier: GPL-2.0-only */
/* The cases of branch stacks and the link register. */
#ifndef TESTS_KERNEL_HARDWARE_BRANCH_STACKS_H
#define TESTS_KERNEL_HARDWARE_BRANCH_STACKS_H

#include "attempt/table.h"

/* Branch records with their types: Intel's LBR, AMD's LbrExtV2, Arm's BRBE. */
extern const struct need need_branch_stack;
/* The same hardware keeping a stack of calls. */
extern const struct need need_branch_call_stack;
/* A call leaves its return address in a register. */
extern const struct need need_link_register;

void test_frameless_leaf(void);
void test_user_branches(void);
void test_branch_filters(void);
void test_kernel_branches(void);
void test_syscall_branches(void);
void test_branch_call_stack(void);

#endif

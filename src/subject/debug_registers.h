/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SUBJECT_DEBUG_REGISTERS_H
#define SUBJECT_DEBUG_REGISTERS_H

#include "attempt/table.h"

/* For two breakpoints on one task: other programs have not taken the second. */
extern const struct need need_two_breakpoints;

#endif

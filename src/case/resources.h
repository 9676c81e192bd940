/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The limits that any case may run into, which no row lists. Each skips only if it
 * leaves less than the most demanding case takes, so a wrong errno fails.
 */
#ifndef CASE_RESOURCES_H
#define CASE_RESOURCES_H

#include "attempt/table.h"

extern const struct need need_descriptors;
extern const struct need need_tasks;
extern const struct need need_file_size;
extern const struct need need_address_space;
extern const struct need need_sample_rate;

/* Skips if a limit, as measured, is low enough to explain @err. */
void skip_if_limited(long err);
/* Skips unless @nr are left, and a few more for files that are read in passing. */
void require_descriptors(size_t nr);
/* The number after "@field:" in /proc/@task/status, or 0. */
u64 status_number(const char *task, const char *field);
/* Whether locked memory may be short. It is a workload function too. */
long rings_are_limited(long unused);

#endif

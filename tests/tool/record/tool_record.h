/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the suite tool_record, whose rows are in tool_record.c. */
#ifndef TESTS_TOOL_RECORD_TOOL_RECORD_H
#define TESTS_TOOL_RECORD_TOOL_RECORD_H

#include "attempt/table.h"

/* tool_record.c */
extern const struct need need_perf_unwinder;

/* bpf.c */
extern const struct need need_perf_filters;

void test_filter(void);
void test_filter_fields(void);
void test_off_cpu(void);

/* task_storage.c */
extern const struct need need_task_storage;

#endif

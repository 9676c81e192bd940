/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the suite tool_probe, whose rows are in tool_probe.c. */
#ifndef TESTS_TOOL_PROBE_TOOL_PROBE_H
#define TESTS_TOOL_PROBE_TOOL_PROBE_H

#include "perftool/recording.h"

#define CALLS 7

/* perf takes an event for a duplicate whatever its group, so both are unique. */
struct probe {
	const char *group;
	const char *event;
};

struct probe new_probe(void);
/* For an event that perf names by adding @suffix. */
void remove_later(struct probe probe, const char *suffix);
bool exists(struct probe probe, const char *suffix);
/* Records the hits of @event, which options may follow, as a workload calls @function. */
void record_hits(const char *event, workload_fn function);

/* kernel.c */
extern const struct need need_vmlinux;

void test_kernel(void);
void test_kernel_return(void);
void test_kernel_blacklist(void);
void test_kernel_string(void);
void test_kernel_variables(void);
void test_kernel_trace(void);

#endif

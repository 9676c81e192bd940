/* SPDX-License-Identifier: GPL-2.0-only */
/* Hardware counts, judged against the loop of workloads/instructions.h. */
#ifndef TESTS_KERNEL_HARDWARE_KNOWN_LOOP_H
#define TESTS_KERNEL_HARDWARE_KNOWN_LOOP_H

#include "attempt/table.h"
#include "case/checks.h"
#include "case/event.h"
#include "case/workloads.h"
#include "workloads/instructions.h"

#define LOOP_TURNS 1000000
#define LOOP_INSTRUCTIONS ((u64)LOOP_TURNS * INSTRUCTIONS_A_TURN)

/* For the way from the gate and back, and for interrupts, which x86 counts. */
#define SLACK(count) ((count) / 100)

/* That @count is the instructions of so many calls of run_loop(). */
#define expect_loops(count, loops)                                        \
	check_between(                                                    \
		SITE(#count), count,                                      \
		(loops) * (LOOP_INSTRUCTIONS - SLACK(LOOP_INSTRUCTIONS)), \
		(loops) * (LOOP_INSTRUCTIONS + SLACK(LOOP_INSTRUCTIONS)))

void run_loop(struct workload *task);

/* With READ_TIMES. If pinned, it never takes turns with another user's events. */
struct perf_event_attr instructions_attr(bool pinned);
const struct event *count_instructions(const struct workload *task,
				       bool pinned);

/*
 * Adds such events to a group until one is refused, and closes them again.
 * Returns how many fitted, and sets @refusal to the -errno.
 */
size_t fill_group(const struct workload *task, int *refusal);
/* Opens twice as many as that, each on its own. The array ends with NULL. */
const struct event **overcommit(const struct workload *task, bool pinned);
/* Whether each of those has both counted and waited. */
bool all_took_turns(const struct event *const *events);
/*
 * Their counts, scaled by their times. One event's estimate is only as steady as
 * the CPU's speed, but together they saw every moment equally often.
 */
u64 pooled_estimate(const struct event *const *events);

/* For cycles, or the instructions of the loop, at any perf_event_max_sample_rate. */
u64 unthrottled_period(void);

/*
 * Lowers precise_ip from the highest until @attr opens, if need be with every
 * mode included. No level that sysfs promises may be refused.
 */
void lower_precision(struct perf_event_attr *attr, const struct workload *task);

/* Three counters that no watchdog or other user holds. */
extern const struct need need_three_counters;
/* Every counter that the PMU offers counts, which a hypervisor may spoil. */
extern const struct need need_all_counters;

/* A task may read its own counters with an instruction. */
extern const struct need need_user_read;

/* What read_own_loop() read, oldest first. */
struct own_counts {
	u64 before;
	u64 after;
	u64 by_system_call;
	u64 last;
};

DECLARE_SHARED(struct own_counts, own_counts);

/* Has @task count a loop of its own. Returns 0 or -errno. */
long read_own_loop(struct workload *task);

#endif

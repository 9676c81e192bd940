/* SPDX-License-Identifier: GPL-2.0-only */
/* A worker on one CPU, and the events that compete for that CPU's counters. */
#ifndef KERNEL_TEST_PMU_BENCH_H
#define KERNEL_TEST_PMU_BENCH_H

#include "subject/test_pmu/pmus.h"

#define BENCH_EVENTS_MAX 12

/* Where an event is opened. From each, it sees the worker. */
enum place {
	ON_TASK,
	ON_TASK_AND_CPU,
	ON_PARENT, /* the worker has an inherited copy */
	ON_CPU,
	ON_CGROUP,
	ON_ANCESTOR,
};

extern const struct dimension each_place;

struct bench {
	enum place place; /* of the next event */
	int cpu;
	struct workload *task;
	struct workload *worker; /* the task, or later its child */
	const struct cgroup *cgroup, *ancestor;
	struct event *events[BENCH_EVENTS_MAX];
	size_t nr;
};

/* It takes the test PMUs. An earlier place may be chosen later. */
struct bench *bench_new(enum place place);
struct bench *bench_on(enum place place, int cpu);
struct target bench_target(const struct bench *bench);

/* Opens a disabled event, or with a @leader one that waits only for that. */
struct event *bench_open(struct bench *bench, struct perf_event_attr attr,
			 const struct event *leader);
int try_bench_open(const struct bench *bench, struct perf_event_attr attr,
		   const struct event *leader);
/* Opens a group of @size events of TEST_CORE, and returns its leader. */
struct event *bench_group(struct bench *bench, struct perf_event_attr leader,
			  size_t size);

/* After the last open: starts the child, if there is one, and waits until all is quiet. */
void bench_ready(struct bench *bench);
/* The same, and enables each group in order. */
void bench_start(struct bench *bench);

/* These have the worker work, and return how much it did. */
u64 bench_work_until(struct bench *bench, bool (*enough)(void *context),
		     void *context);
/* Until each of @nr events has counted some of that work. */
u64 bench_work_for(struct bench *bench, struct event *const events[],
		   size_t nr);

struct perf_event_attr plain_attr(void);
struct perf_event_attr scarce_attr(void);
struct perf_event_attr pinned(struct perf_event_attr attr);
struct perf_event_attr exclusive(struct perf_event_attr attr);

#endif

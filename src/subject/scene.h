/* SPDX-License-Identifier: GPL-2.0-only */
/* The dimensions that several suites state their claims across. */
#ifndef SUBJECT_SCENE_H
#define SUBJECT_SCENE_H

#include "case/core.h"

/* A row that has SOURCE_TRACEPOINT lists this in .tracepoints. */
#define SCENE_TRACEPOINT "syscalls/sys_enter_write"

enum source {
	SOURCE_FAULTS,
	SOURCE_TRACEPOINT,
	SOURCE_WATCHPOINT,
};

/* Each source whose hits a workload can cause exactly. */
extern const struct dimension each_source;
/* Without watchpoints: an exec moves their word, and QEMU reports one of two. */
extern const struct dimension each_software_source;

/* Counts its hits. It starts enabled. */
struct perf_event_attr source_attr(enum source source);
/* The @nth hit of the tracepoint, from 0, has @nth in its field "count". */
void cause_hits(enum source source, struct workload *task, long nr);
/* How much @event rises meanwhile. */
u64 hits_counted(const struct event *event, enum source source,
		 struct workload *task, long nr);
/* Has @task spin. At workload_stop(), it causes the hits on its way out. */
void spin_before_hits(enum source source, struct workload *task, long nr);

extern const struct dimension each_clock;

enum watched {
	WATCH_TASK,
	WATCH_TASK_ON_CPU,
	WATCH_CPU,
	WATCH_CGROUP,
	WATCH_ANCESTOR, /* the cgroup above the task's own */
};

extern const struct need need_cgroup_events;
extern const struct dimension each_target;

/* A workload that is pinned to a CPU, and a target that sees it. */
struct scene {
	struct workload *task;
	int cpu;
	struct target target;
};

/* On the case's present CPU, on @cpu, or on one that the case then stays off. */
struct scene stage(enum watched watched);
struct scene stage_on(enum watched watched, int cpu);
struct scene stage_elsewhere(enum watched watched);
int cpu_elsewhere(void);

/* The most that its target may count for @own: a whole CPU sees strangers too. */
u64 most_counted(const struct scene *scene, u64 own);

enum relative {
	RELATIVE_CHILD,
	RELATIVE_THREAD,
	RELATIVE_GRANDCHILD,
};

extern const struct dimension each_relative;

struct workload *start_relative(enum relative relative,
				struct workload *parent);

/*
 * A switch between tasks whose events are all copies of each other swaps the
 * events, so that a child runs on the original. One that is not inherited keeps
 * @task out of that, and the children that it has later, but not theirs.
 */
void prevent_swaps(const struct workload *task);

/* The task itself, or for an inherited event a new child that has a true copy. */
extern const struct dimension in_child;
struct workload *worker_of(const struct scene *scene);

/*
 * For an event whose times matter. A cgroup's clock does not start under one of
 * its tasks, even on its way back to the gate: see company.cgroup_time.
 */
void enable_while_idle(const struct event *event, const struct scene *scene,
		       const struct workload *worker);

#endif

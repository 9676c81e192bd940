/* SPDX-License-Identifier: GPL-2.0-only */
/* A chosen history of three tasks on two CPUs. */
#ifndef TESTS_TOOL_TRACES_SWITCHES_H
#define TESTS_TOOL_TRACES_SWITCHES_H

#include "reading.h"

#define NR_TASKS 3
#define NR_STINTS 8
#define LAST_MS 47

#define for_each_stint(s) \
	for (const struct stint *(s) = stints; (s) < stints + NR_STINTS; (s)++)

struct trace_task {
	const char *comm;
	int pid;
	int tid;
	int prio;
};

/* A task's time on a CPU. */
struct stint {
	const struct trace_task *task;
	int cpu;
	int ready; /* when it was woken, or preempted */
	int in;
	int out;
	char state; /* in which it leaves: R, S or D */
};

struct context_switch {
	int ms;
	int cpu;
	const struct trace_task *prev;
	const struct trace_task *next;
	char state;
};

extern const struct trace_task tasks[NR_TASKS];
/* In the order in which they end. */
extern const struct stint stints[NR_STINTS];

/* The same task's last stint before @stint, or NULL. */
const struct stint *stint_before(const struct stint *stint);
/* In order of time, and ends with a NULL @prev. */
const struct context_switch *context_switches(void);
/* Saves it as perf.data. */
struct data_file *write_schedule(void);

#endif

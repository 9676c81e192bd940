/* SPDX-License-Identifier: GPL-2.0-only */
/* Rarer ways to start and steer workloads, and finding them by their ids. */
#ifndef CASE_TASKS_H
#define CASE_TASKS_H

#include "util/base.h"

struct workload;

/* As workload_new(), but born in the cgroup of this directory descriptor. */
struct workload *workload_new_in_cgroup(int cgroup_fd);

/*
 * One that another program will start, by running ours with WORKLOAD_RESUME_FLAG
 * and these two descriptors. Close them, then wait for it with the second call,
 * which returns false if it never came. It has not yet called touch_pages().
 */
struct workload *workload_expect(int *gate, int *memory);
bool workload_arrived(struct workload *workload);

/* Has the thread give itself a @name, of which the kernel keeps 15 bytes. */
void workload_rename(struct workload *workload, const char *name);

/* Returns once no workload is in the middle of a context switch. */
void workloads_finish_switching(void);

/* Whether @pid is the process of a workload. */
bool is_workload(pid_t pid);
/* The workload that is the thread @tid, or NULL. */
const struct workload *workload_of(pid_t tid);

/* Ends the state that an idle cgroup's event leaves: see company.idle_cgroup. */
void activate_cpu(int cpu);

/* Keeps the case itself, and workloads that it makes later, on its present CPU. */
int stay_on_this_cpu(void);

#endif

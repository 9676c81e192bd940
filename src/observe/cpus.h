/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets of CPUs. Online and allowed differ, and neither need hold CPU 0. */
#ifndef OBSERVE_CPUS_H
#define OBSERVE_CPUS_H

#include <sched.h>

#include "util/base.h"

#define CPUS_MAX 8192

struct cpus {
	cpu_set_t set[CPUS_MAX / CPU_SETSIZE];
};

/* Reads a file such as sysfs's "online". Returns 0 or -errno. */
int cpus_read(int dirfd, const char *path, struct cpus *cpus);
/* The CPUs that the caller may run on. */
struct cpus cpus_allowed(void);
/* Returns false if sysfs and /proc both hide which CPUs are online. */
bool cpus_find_online(struct cpus *cpus);
/* The same, but then gives the allowed CPUs, which at least are. */
struct cpus cpus_online(void);

bool cpus_has(const struct cpus *cpus, int cpu);
int cpus_count(const struct cpus *cpus);
/* The lowest member above @cpu, or -1. */
int cpus_next(const struct cpus *cpus, int cpu);
/* The lowest member of both, or -1. */
int cpus_first_common(const struct cpus *a, const struct cpus *b);

/* NOLINTBEGIN(bugprone-macro-parentheses): @cpu is declared. */
#define for_each_cpu(cpu, cpus)                         \
	for (int cpu = cpus_next(cpus, -1); (cpu) >= 0; \
	     (cpu) = cpus_next(cpus, cpu))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Confines a thread, or with 0 the caller, to @cpu. Returns 0 or -errno. */
int cpu_pin(pid_t tid, int cpu);

#endif

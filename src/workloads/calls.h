/* SPDX-License-Identifier: GPL-2.0-only */
/* Workloads that make known system calls, which the gate itself never makes. */
#ifndef WORKLOADS_CALLS_H
#define WORKLOADS_CALLS_H

#include "arch/arch.h"
#include "workloads/workload.h"

/* The kernel's function for a system call. */
#define SYSCALL_FUNCTION(name) ARCH_SYSCALL_PREFIX "" name

/* No descriptor is this high, so a call with it fails and does nothing. */
#define BAD_FD 1000000000L
#define MISSING_PATH "/nonexistent/perf-runner"
#define MISSING_FLAGS (O_WRONLY | O_APPEND | O_CLOEXEC)

/* Calls umask() with 1 to @nr, so that each call returns the one before. */
long call_umask(long nr);
/* Calls write() on BAD_FD, with a count of 0 to @nr - 1. */
long write_in_vain(long nr);
/* Calls openat() @nr times with MISSING_PATH, and returns the last result. */
long open_missing(long nr);
/* Calls nanosleep() once, and returns the nanoseconds that passed around it. */
long sleep_for(long ns);

#endif

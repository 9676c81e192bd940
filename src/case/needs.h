/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The basic needs. A probe tries a small operation and calls skip() for the
 * errors that mean "absent"; any other error must fail. Reasons hold no colon.
 * Other needs stand beside the helpers that have them.
 */
#ifndef CASE_NEEDS_H
#define CASE_NEEDS_H

#include "attempt/current.h"

/* Events on our own tasks, in user mode. */
extern const struct need need_perf_events;
/* The same, with /proc: for symbols, exec and the state of a thread. */
extern const struct need need_proc;
/* Events that include kernel mode. */
extern const struct need need_kernel;
/* Events on a CPU rather than a task. */
extern const struct need need_cpu_wide;
extern const struct need need_two_cpus;

/* In a probe, says that its need is absent. Anywhere else it fails. */
NORETURN PRINTF(1, 2) void skip(const char *fmt, ...);
/* In a probe, skips if @err from perf_event_open() is a rightful refusal of @what. */
void skip_if_refused(int err, const char *what);

#endif

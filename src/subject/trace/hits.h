/* SPDX-License-Identifier: GPL-2.0-only */
/* Capturing the hits of several tracepoints, and picking them apart. */
#ifndef SUBJECT_TRACE_HITS_H
#define SUBJECT_TRACE_HITS_H

#include "case/captures.h"
#include "subject/trace/tracepoint.h"

#define SWITCH_TRACEPOINT "sched/sched_switch"
#define WAKING_TRACEPOINT "sched/sched_waking"
#define RUNTIME_TRACEPOINT "sched/sched_stat_runtime"
#define WRITE_TRACEPOINT "syscalls/sys_enter_write"
#define ENTER_TRACEPOINT "raw_syscalls/sys_enter"
#define EXIT_TRACEPOINT "raw_syscalls/sys_exit"

/* A sample rate that one hit of RUNTIME_TRACEPOINT exceeds. */
extern const struct need need_throttling;

/* As tracepoint_attr(), with the CPU and the time of CLOCK_MONOTONIC. */
struct perf_event_attr hit_attr(const struct tracepoint *tracepoint);

/*
 * As capture_add(), but no hit escapes @filter, which may be NULL. The event is
 * enabled after that is set, and so one on a CPU takes keep_cpu_active().
 */
struct event *capture_filtered(struct capture *capture,
			       struct perf_event_attr attr,
			       struct target target, const char *filter);

/* For log.keep, where a filter admits only hits that concern our tasks. */
bool keep_any_task(const struct record *record);

struct records hits_of(struct records samples,
		       const struct tracepoint *tracepoint);
/* Those of @tracepoint whose @field is @value. */
struct records hits_with(struct records samples,
			 const struct tracepoint *tracepoint, const char *field,
			 s64 value);

/* An argument, from 0, in a hit of ENTER_TRACEPOINT. */
long syscall_argument(const struct tracepoint *enter, const struct record *hit,
		      unsigned int nth);

/* Gives a thread a name that no other task has, and returns it. */
const char *name_uniquely(struct workload *task);
/*
 * The id of a thread outside any PID namespace, as tracepoint fields and
 * tracefs have it. It needs /proc, and the row must list SWITCH_TRACEPOINT.
 */
pid_t global_tid(struct workload *task);

/* Returns 0 for a symbol that kallsyms lacks. */
u64 kernel_address_of(const char *symbol);

#endif

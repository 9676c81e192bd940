/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints and their fields. */
#ifndef SUBJECT_TRACE_TRACEPOINT_H
#define SUBJECT_TRACE_TRACEPOINT_H

#include "attempt/table.h"
#include "observe/trace_format.h"

extern const struct need need_tracefs;
/* No BPF of another process withholds the hits of what the row lists. */
extern const struct need need_unfiltered_hits;
/* The raw fields of any tracepoint, on a task or a CPU. */
extern const struct need need_tracepoints;
/* Those of system calls, on a task, which takes less privilege. */
extern const struct need need_syscall_tracepoints;

/* Loads "system/event", which the row of a case must list in .tracepoints. */
const struct tracepoint *tracepoint(const char *name);
/* Loads a kprobe or uprobe that the case has itself defined. */
const struct tracepoint *dynamic_tracepoint(const char *name);

/* Samples every hit, with the raw fields. */
struct perf_event_attr tracepoint_attr(const struct tracepoint *tracepoint);

/* Whether a sample with raw data is of this tracepoint. */
bool is_hit_of(const struct tracepoint *tracepoint,
	       const struct record *sample);
s64 field_number(const struct tracepoint *tracepoint,
		 const struct record *sample, const char *field);
const char *field_string(const struct tracepoint *tracepoint,
			 const struct record *sample, const char *field);

/* In a probe, skips if the kernel has no such tracepoint. */
void skip_without_tracepoint(const char *name);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Events that close when the case ends. These fail the case on an error; their
 * twins in observe/event.h, whose names start with try_, return -errno instead.
 */
#ifndef CASE_EVENT_H
#define CASE_EVENT_H

#include "observe/attr.h"
#include "observe/event.h"

/* A failure logs the attr. */
struct event *open_event(const struct perf_event_attr *attr,
			 struct target target);
/*
 * Call it before opening a disabled event on @target. If that is a whole CPU, it
 * holds an enabled one there until the case ends. Otherwise any program's event
 * on an idle cgroup could make the kernel warn, or keep ENABLE from starting
 * ours: see company.idle_cgroup.
 */
void keep_cpu_active(struct target target);
void enable_event(const struct event *event);
void disable_event(const struct event *event);

/* Its own count, whatever its read format. */
u64 count_of(const struct event *event);
/* All that its read format gives, in one read. */
struct reading reading_of(const struct event *event);
/*
 * For a lower bound on the times of a workload that may still be on its way back
 * to the gate, when one read can give old ones: see the bug stale-times.
 * This reads twice, and so cannot tell whether the first read was right.
 */
struct reading fresh_reading_of(const struct event *event);
u64 id_of(const struct event *event);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The way to tracefs, and the tracepoints that it describes. */
#ifndef OBSERVE_TRACEFS_H
#define OBSERVE_TRACEFS_H

#include <linux/perf_event.h>

#include "util/base.h"

/*
 * Returns the root directory of tracefs, which stays open, or -errno: -ENODEV
 * if the kernel has none, -EACCES if it is mounted but closed to us, -EPERM if
 * it is mounted nowhere and we may not do so. A mount of ours is attached
 * nowhere, so no other process sees it. libtracefs would mount it for all.
 */
int tracefs_root(void);

/* Defines or removes a probe. Returns 0 or -errno. */
int write_dynamic_events(const char *line);

/* The id of "system/event" for attr.config, or -errno. */
int tracepoint_id(const char *name);

/* Counts a tracepoint; with sampling(), each sample has the raw fields. */
struct perf_event_attr tracepoint_id_attr(int id);

#endif

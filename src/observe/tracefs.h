/* SPDX-License-Identifier: GPL-2.0-only */
/* The way to tracefs, and the tracepoints that it describes. */
#ifndef OBSERVE_TRACEFS_H
#define OBSERVE_TRACEFS_H

#include "observe/decode.h"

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

struct tracepoint {
	int id;
	struct tep_handle *tep;
	struct tep_event *format;
};

/* These return 0 or -errno. */
int tracepoint_load(struct tracepoint *tracepoint, const char *name);
void tracepoint_release(struct tracepoint *tracepoint);

/*
 * Take a field from the raw data of a sample: -ENOENT if the format has no
 * such field, -EBADMSG if the data is too short or of another tracepoint.
 * A signed number is sign-extended, and an array may be fixed or dynamic.
 */
int tracepoint_number(const struct tracepoint *tracepoint, struct bytes raw,
		      const char *field, s64 *value);
int tracepoint_array(const struct tracepoint *tracepoint, struct bytes raw,
		     const char *field, struct bytes *value);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of a tracepoint, as its format file lays them out. */
#ifndef OBSERVE_TRACE_FORMAT_H
#define OBSERVE_TRACE_FORMAT_H

#include "observe/decode.h"
#include "observe/tracefs.h"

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

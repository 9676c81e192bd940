/* SPDX-License-Identifier: GPL-2.0-only */
/* Decoded records that outlast the rings they came from. Zero a log to start. */
#ifndef OBSERVE_RECORD_LOG_H
#define OBSERVE_RECORD_LOG_H

#include "observe/decode.h"

struct record_log {
	const struct record **at;
	size_t nr;
	u64 lost; /* as LOST records tell, kept or not */
	u64 throttles;
	/* A ring was full when drained, so the kernel may owe a LOST record. */
	bool overflowed;
	/* If set, only records that it accepts are stored. */
	bool (*keep)(const struct record *record);
};

/* Decodes a copy of the record. Returns 0, or -EBADMSG if it is malformed. */
int record_log_add(struct record_log *log, const struct perf_event_attr *attr,
		   const struct perf_event_header *header);
/* Orders by time, and otherwise by arrival. */
void record_log_sort(struct record_log *log);
void record_log_release(struct record_log *log);

#endif

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "observe/record_log.h"
#include "util/alloc.h"

/* A record that owns its bytes. */
struct stored_record {
	struct record record;
	size_t arrival;
	u64 bytes[];
};

static void tally(struct record_log *log, const struct record *record)
{
	if (record->type == PERF_RECORD_LOST ||
	    record->type == PERF_RECORD_LOST_SAMPLES)
		log->lost += record->lost.nr;
	else if (record->type == PERF_RECORD_THROTTLE)
		log->throttles++;
}

int record_log_add(struct record_log *log, const struct perf_event_attr *attr,
		   const struct perf_event_header *header)
{
	const size_t size = header->size;
	struct stored_record *stored = xcalloc(1, sizeof(*stored) + size);
	int err;

	memcpy(stored->bytes, header, size);
	stored->arrival = log->nr;
	err = decode_record(attr, stored->bytes, size, &stored->record);
	if (!err)
		tally(log, &stored->record);
	if (err || (log->keep && !log->keep(&stored->record)))
		free(stored);
	else
		*array_push(log->at, log->nr) = &stored->record;
	return err;
}

static int compare_records(const void *left, const void *right)
{
	const struct stored_record *a = *(const void *const *)left;
	const struct stored_record *b = *(const void *const *)right;

	if (a->record.time != b->record.time)
		return a->record.time < b->record.time ? -1 : 1;
	return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void record_log_sort(struct record_log *log)
{
	if (log->nr)
		qsort(log->at, log->nr, sizeof(void *), compare_records);
}

void record_log_release(struct record_log *log)
{
	for (size_t i = 0; i < log->nr; i++)
		free((void *)log->at[i]);
	free(log->at);
	*log = (struct record_log){};
}

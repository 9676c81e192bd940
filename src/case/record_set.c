// SPDX-License-Identifier: GPL-2.0-only
#include "attempt/defer.h"
#include "case/checks.h"
#include "case/record_set.h"

struct records records_where(struct records records,
			     bool (*matches)(const struct record *record,
					     long arg),
			     long arg)
{
	const struct record **at = case_alloc(records.nr + 1, sizeof(void *));
	size_t nr = 0;

	for_each_record(record, records) {
		if (matches(record, arg))
			at[nr++] = record;
	}
	return (struct records){ at, nr, records.capture };
}

static bool has_type(const struct record *record, long type)
{
	return record->type == (u32)type;
}

struct records records_of_type(struct records records,
			       enum perf_event_type type)
{
	return records_where(records, has_type, type);
}

static bool has_tid(const struct record *record, long tid)
{
	return record->tid == tid;
}

struct records records_of_thread(struct records records, pid_t tid)
{
	return records_where(records, has_tid, tid);
}

static bool is_before(const struct record *record, long mark)
{
	return record->time < ((const struct record *)mark)->time;
}

struct records records_before(struct records records, const struct record *mark)
{
	return records_where(records, is_before, (long)mark);
}

static bool is_after(const struct record *record, long mark)
{
	return record->time > ((const struct record *)mark)->time;
}

struct records records_after(struct records records, const struct record *mark)
{
	return records_where(records, is_after, (long)mark);
}

const struct record *check_only_record(struct check_site site,
				       struct records records)
{
	if (!check_between(site, records.nr, 1, 1))
		case_end();
	return records.at[0];
}

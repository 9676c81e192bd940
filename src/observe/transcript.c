// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "observe/transcript.h"

#define SMALLEST_PAGE 4096

static struct transcript *kept;

void transcript_use(struct transcript *transcript)
{
	kept = transcript;
	/* Now, as a case may count its own page faults. */
	for (size_t at = 0; kept && at < sizeof(*kept) + SMALLEST_PAGE;
	     at += SMALLEST_PAGE)
		__atomic_fetch_or((int *)kept + min(at, sizeof(*kept) - 1) /
							sizeof(int),
				  0, __ATOMIC_RELAXED);
}

static bool is_open(void)
{
	return kept && !kept->head.frozen;
}

void transcript_freeze(bool frozen)
{
	if (kept)
		kept->head.frozen = frozen;
}

void transcript_restart(void)
{
	if (is_open())
		memset(&kept->head, 0, sizeof(kept->head));
}

static void put(struct action *place, struct action action, const char *text)
{
	*place = action;
	place->order = kept->head.all++;
	place->times = 1;
	memcpy(place->text, text ?: "",
	       strnlen(text ?: "", ACTION_TEXT_SIZE - 1));
}

long transcribe(struct action action, const char *text)
{
	struct action *last;

	if (!is_open())
		return action.result;
	/* Polling must not crowd out the rest. */
	last = &kept->calls[(kept->head.calls + CALLS_KEPT - 1) % CALLS_KEPT];
	if (kept->head.calls && last->order + 1 == kept->head.all && !text &&
	    last->kind == action.kind && last->result == action.result &&
	    !memcmp(last->args, action.args, sizeof(action.args)))
		last->times++;
	else
		put(&kept->calls[kept->head.calls++ % CALLS_KEPT], action,
		    text);
	return action.result;
}

void transcribe_open(struct action action, const struct perf_event_attr *attr)
{
	if (is_open()) {
		const size_t at = kept->head.opens++ % OPENS_KEPT;

		put(&kept->opens[at].action, action, NULL);
		kept->opens[at].attr = *attr;
	}
}

static const char *name_in(const struct record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return record->mmap.filename;
	case PERF_RECORD_COMM:
		return record->comm;
	case PERF_RECORD_KSYMBOL:
		return record->ksymbol.name;
	case PERF_RECORD_CGROUP:
		return record->cgroup.path;
	default:
		return NULL;
	}
}

void transcribe_record(int fd, const struct record *record)
{
	if (is_open()) {
		const size_t at = kept->head.records++ % RECORDS_KEPT;

		put(&kept->records[at].action,
		    ACTION(RECORD, 0, fd, record->header->size),
		    name_in(record));
		kept->records[at].record = *record;
	}
}

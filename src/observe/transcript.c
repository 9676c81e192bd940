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

static void put(struct deed *place, struct deed deed, const char *text)
{
	*place = deed;
	place->order = kept->head.all++;
	place->times = 1;
	memcpy(place->text, text ?: "",
	       strnlen(text ?: "", DEED_TEXT_SIZE - 1));
}

long transcribe(struct deed deed, const char *text)
{
	struct deed *last;

	if (!is_open())
		return deed.result;
	/* Polling must not crowd out the rest. */
	last = &kept->calls[(kept->head.calls + CALLS_KEPT - 1) % CALLS_KEPT];
	if (kept->head.calls && last->order + 1 == kept->head.all && !text &&
	    last->kind == deed.kind && last->result == deed.result &&
	    !memcmp(last->args, deed.args, sizeof(deed.args)))
		last->times++;
	else
		put(&kept->calls[kept->head.calls++ % CALLS_KEPT], deed, text);
	return deed.result;
}

void transcribe_open(struct deed deed, const struct perf_event_attr *attr)
{
	if (is_open()) {
		const size_t at = kept->head.opens++ % OPENS_KEPT;

		put(&kept->opens[at].deed, deed, NULL);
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

		put(&kept->records[at].deed,
		    DEED(RECORD, 0, fd, record->header->size), name_in(record));
		kept->records[at].record = *record;
	}
}

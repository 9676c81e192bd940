// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "explore/model/drains.h"
#include "explore/model/fields.h"
#include "observe/decode.h"

/* A page of 64 KB holds fewer of the smallest record. */
#define TAKEN_MAX 2048

static int event_of(const struct answer *answer, u64 id)
{
	int event = EVENTS_MAX - 1;

	while (event >= 0 && answer->ids[event] != id)
		event--;
	return event;
}

/* Returns how many records there are, up to the first that is cut short. */
static int split(struct judging *judging, struct taken *taken)
{
	const struct answer *answer = judging->answer;
	size_t at = 0;
	int nr = 0;

	for (; at < answer->size && nr < TAKEN_MAX; nr++) {
		const char *start = (const char *)answer->data + at;
		const struct perf_event_header *header = (const void *)start;
		const struct range size = { BARE_SAMPLE_SIZE,
					    answer->size - at };

		if (!judge_value(judging, "size of a record", header->size,
				 size, "record[%d]->size", nr))
			break;
		taken[nr] = (struct taken){
			header, (const void *)(start + sample_id_at(header)),
			nr, NONE
		};
		if (header->type != PERF_RECORD_LOST)
			taken[nr].event = event_of(answer, taken[nr].by->id);
		at += header->size;
	}
	return nr;
}

static void reverse(struct taken *taken, int nr)
{
	for (int i = 0; i < nr / 2; i++) {
		const struct taken newer = taken[i];

		taken[i] = taken[nr - 1 - i];
		taken[nr - 1 - i] = newer;
	}
}

static int count_records(const struct taken *taken, int nr, u32 type, int event)
{
	int found = 0;

	for (int i = 0; i < nr; i++)
		found += taken[i].header->type == type &&
			 taken[i].event == event;
	return found;
}

static void blame(struct judging *judging, int event, int owner)
{
	judging->event = &judging->model->events[event == NONE ? owner : event];
}

static void judge_number(struct judging *judging, int owner,
			 const struct taken *taken, int nr, u32 type, int event)
{
	const struct model_ring *ring = &judging->model->events[owner].mapping;
	const int found = count_records(taken, nr, type, event);
	char what[32];
	int due = 0;

	for (size_t i = 0; i < ring->nr_due; i++)
		due += ring->due[i].type == type && ring->due[i].event == event;
	if (found == due)
		return;
	snprintf(what, sizeof(what), "%s records", record_type_name(type));
	blame(judging, event, owner);
	judge_value(judging, what, found, exactly(due), "records(%u, %d)", type,
		    event);
}

/* The numbers agree, so there is one. Returns its place among those due. */
static size_t first_match(const struct model_ring *ring, const bool *matched,
			  const struct taken *taken)
{
	size_t i = 0;

	while (matched[i] || ring->due[i].type != taken->header->type ||
	       ring->due[i].event != taken->event)
		i++;
	return i;
}

/* The default clock of one CPU need not agree with that of another. */
static void judge_time(const struct judging *judging, const struct taken *taken,
		       const struct taken *before)
{
	if (before && (has(judging->event, TRAIT(MONOTONIC)) ||
		       before->by->cpu == taken->by->cpu))
		judge_value(judging, "time between records",
			    taken->by->time - before->by->time, at_least(0),
			    "by(%d)->time - by(%d)->time", taken->nth,
			    before->nth);
}

/* @taken has come early, in the place of @due. */
static void judge_order(const struct judging *judging,
			const struct taken *taken, const struct due *due)
{
	judge_value(judging, "record in its place", false, exactly(1),
		    "is_record(%d, %u, %d)", taken->nth, due->type, due->event);
}

static void judge_in_order(struct judging *judging, int owner,
			   const struct taken *taken, int nr)
{
	const struct model_ring *ring = &judging->model->events[owner].mapping;
	const struct taken *before = NULL;
	bool matched[DUE_MAX] = {};

	for (int i = 0; i < nr && !judging->mismatch->step; i++) {
		const size_t place = first_match(ring, matched, &taken[i]);
		const struct due *due = &ring->due[place];

		matched[place] = true;
		blame(judging, due->event, owner);
		if (due->moment != ring->due[i].moment)
			judge_order(judging, &taken[i], &ring->due[i]);
		judge_fields(judging, &taken[i], due);
		/* A LOST record is stamped after the one that follows it. */
		if (due->type == PERF_RECORD_LOST)
			continue;
		judge_time(judging, &taken[i], before);
		before = &taken[i];
	}
}

/* Whatever else is open, each sample takes an overflow. */
static void judge_blurred(struct judging *judging, const struct taken *taken,
			  int nr)
{
	for_each_open(event, judging->model) {
		judging->event = event;
		judge_value(judging, "SAMPLE records",
			    count_records(taken, nr, PERF_RECORD_SAMPLE,
					  number_of(event)),
			    (struct range){ 0, event->overflows },
			    "records(%u, %d)", PERF_RECORD_SAMPLE,
			    number_of(event));
	}
}

void judge_drain(struct judging *judging)
{
	const int owner = number_of(judging->event);
	const struct model_ring *ring = &judging->event->mapping;
	struct taken taken[TAKEN_MAX];
	const int nr = split(judging, taken);

	if (ring->blurred) {
		judge_blurred(judging, taken, nr);
		return;
	}
	if (has(judging->event, TRAIT(BACKWARD)))
		reverse(taken, nr);
	for (size_t i = 0; i < ring->nr_due; i++)
		judge_number(judging, owner, taken, nr, ring->due[i].type,
			     ring->due[i].event);
	for (int i = 0; i < nr; i++)
		judge_number(judging, owner, taken, nr, taken[i].header->type,
			     taken[i].event);
	judge_in_order(judging, owner, taken, nr);
}

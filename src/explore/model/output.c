// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "explore/model/layout.h"
#include "explore/model/output.h"

void output_blur(struct model *model, const struct model_event *event)
{
	if (event->ring == NONE)
		return;
	model->events[event->ring].mapping.blurred = true;
	for_each_open(writer, model) {
		if (writer->ring == event->ring)
			writer->lost.high = writer->signals.high = UNBOUNDED;
	}
}

static void lose(struct model_ring *ring, struct model_event *event, u32 type)
{
	ring->lost++;
	event->traits |= TRAIT(LOSING);
	/* The header speaks of lost samples, and of no other record. */
	range_add(&event->lost, exactly(1),
		  type == PERF_RECORD_SAMPLE ? YES : MAYBE);
}

static void wake_reader(const struct model *model, struct model_ring *ring,
			const struct model_event *event, u32 type)
{
	const bool marked = has(&model->events[event->ring], TRAIT(WATERMARK));
	enum truth woken = NO;

	/* Where each further watermark lies is the kernel's choice. */
	if (ring->written > (marked ? WATERMARK_BYTES : model->ring_size / 2))
		woken = MAYBE;
	if (marked && ring->unpolled > WATERMARK_BYTES)
		woken = YES;
	/* So is whether the writers of one ring count their samples apart. */
	if (type == PERF_RECORD_SAMPLE && has(event, TRAIT(WAKEUP))) {
		if (ring->shared)
			woken = either(woken, MAYBE);
		else if (++ring->samples % WAKEUP_SAMPLES == 0)
			woken = YES;
	}
	ring->ready = either(ring->ready, woken);
}

static void append(struct model_ring *ring, const struct due *record)
{
	ring->due[ring->nr_due++] = *record;
	ring->used += record->size;
	ring->written += record->size;
	ring->unpolled += record->size;
}

static void overwrite_oldest(struct model_ring *ring, size_t room)
{
	while (ring->used > room) {
		ring->used -= ring->due[0].size;
		memmove(ring->due, ring->due + 1,
			--ring->nr_due * sizeof(*ring->due));
	}
}

void output_record(struct model *model, struct model_event *event,
		   struct due record, enum truth sure)
{
	struct due lost = { .type = PERF_RECORD_LOST,
			    .size = BARE_RECORD_SIZE + 2 * sizeof(u64),
			    .moment = model->moment,
			    .event = NONE,
			    .task = record.task,
			    .cpu = record.cpu,
			    .subject = NONE,
			    .value_at = BODY_AT + sizeof(u64) };
	const bool backward = has(event, TRAIT(BACKWARD));
	struct model_ring *ring;
	size_t needed;

	if (event->ring == NONE || sure == NO)
		return;
	ring = &model->events[event->ring].mapping;
	needed = ring->used + record.size + (ring->lost ? lost.size : 0);
	/*
	 * Nothing says whether a ring may be filled to its last byte, nor which
	 * of several writers gets the last of its room.
	 */
	if (sure == MAYBE || ring->blurred || ring->nr_due + 2 > DUE_MAX ||
	    (needed == model->ring_size && !backward) ||
	    (needed > model->ring_size && ring->shared)) {
		output_blur(model, event);
		return;
	}
	if (ring->paused || (needed > model->ring_size && !backward)) {
		lose(ring, event, record.type);
		return;
	}
	lost.value = exactly(ring->lost);
	record.event = number_of(event);
	record.moment = model->moment;
	/* A reader comes to the LOST record first, in either direction. */
	if (ring->lost && !backward)
		append(ring, &lost);
	append(ring, &record);
	if (ring->lost && backward)
		append(ring, &lost);
	ring->lost = 0;
	overwrite_oldest(ring, model->ring_size);
	wake_reader(model, ring, event, record.type);
	/* A wake-up may come with a signal. */
	event->signals.high += event->signals.high != UNBOUNDED;
}

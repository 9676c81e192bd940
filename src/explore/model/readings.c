// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "explore/model/readings.h"

static struct mark mark_at(const struct judging *judging, int word)
{
	const u64 *words = judging->answer->data;

	return (struct mark){ true, words[word], judging->model->now, word };
}

struct word_name {
	char text[32];
};

#define OF(mark) name_word(mark).text

/* The stand-alone program keeps the words of step N in got[N]; got[0] is 0. */
static struct word_name name_word(struct mark mark)
{
	struct word_name name;

	snprintf(name.text, sizeof(name.text), "got[%d][%d]", mark.step,
		 mark.word);
	return name;
}

static void judge_slot(struct judging *judging, const struct read_slot *slot)
{
	struct model_event *event = &judging->model->events[slot->event];
	const struct mark count = mark_at(judging, slot->value);
	const struct mark before = event->count_read;

	judging->event = event;
	if (slot->id != NONE) {
		const struct mark id = mark_at(judging, slot->id);

		judge_value(judging, "right id",
			    id.value == judging->answer->ids[slot->event],
			    exactly(1), "%s == id[%d]", OF(id), slot->event);
	}
	if (before.set)
		judge_value(judging, "count", count.value - before.value,
			    event->count, "%s - %s", OF(count), OF(before));
	else
		judge_value(judging, "count", count.value, event->count, "%s",
			    OF(count));
	if (event->count.low != event->count.high) {
		event->count_read = count;
		event->count = exactly(0);
	}
	if (slot->lost != NONE) {
		const struct mark lost = mark_at(judging, slot->lost);

		judge_value(judging, "lost count", lost.value, event->lost,
			    "%s", OF(lost));
	}
}

static struct range growth(enum truth grown)
{
	return grown == NO ? exactly(0) : at_least(grown == YES);
}

static void judge_times(struct judging *judging, struct model_event *event,
			const struct read_layout *layout)
{
	const struct mark enabled = mark_at(judging, layout->enabled);
	const struct mark running = mark_at(judging, layout->running);
	const s64 more_enabled = enabled.value - event->enabled_read.value;
	const s64 more_running = running.value - event->running_read.value;

	judging->event = event;
	judge_value(judging, "time enabled", more_enabled,
		    growth(event->grown[TIME_ENABLED]), "%s - %s", OF(enabled),
		    OF(event->enabled_read));
	judge_value(judging, "time running", more_running,
		    growth(event->grown[TIME_RUNNING]), "%s - %s", OF(running),
		    OF(event->running_read));
	judge_value(judging, "time kept off", more_enabled - more_running,
		    growth(event->grown[TIME_KEPT_OFF]), "%s - %s - (%s - %s)",
		    OF(enabled), OF(running), OF(event->enabled_read),
		    OF(event->running_read));
	event->enabled_read = enabled;
	event->running_read = running;
	for (size_t time = 0; time < NR_TIMES; time++)
		event->grown[time] = NO;
}

void judge_reading(struct judging *judging)
{
	struct model *model = judging->model;
	const struct read_layout layout = read_layout(model, judging->event);

	if (!judge_value(judging, "bytes read", judging->answer->size,
			 exactly(layout.words * sizeof(u64)), "result"))
		return;
	if (layout.members != NONE) {
		const struct mark members = mark_at(judging, layout.members);

		judge_value(judging, "members", members.value,
			    exactly(layout.nr), "%s", OF(members));
	}
	for (int i = 0; i < layout.nr; i++)
		judge_slot(judging, &layout.slots[i]);
	/* A group has the times of its leader. */
	if (layout.enabled != NONE)
		judge_times(judging, &model->events[layout.slots[0].event],
			    &layout);
}

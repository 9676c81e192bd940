// SPDX-License-Identifier: GPL-2.0-only
#include "explore/model/layout.h"

static int next_word(struct read_layout *layout, bool present)
{
	return present ? layout->words++ : NONE;
}

static void add_times(struct read_layout *layout, u64 format)
{
	layout->enabled = next_word(layout, format & TRAIT(READ_TIMES));
	layout->running = next_word(layout, format & TRAIT(READ_TIMES));
}

static void add_slot(struct read_layout *layout, int event, u64 format)
{
	struct read_slot *slot = &layout->slots[layout->nr++];

	slot->event = event;
	slot->value = next_word(layout, true);
	if (!(format & TRAIT(READ_GROUP)))
		add_times(layout, format);
	slot->id = next_word(layout, format & TRAIT(READ_ID));
	slot->lost = next_word(layout, format & TRAIT(READ_LOST));
}

/* The one that joined next after @place. */
static const struct model_event *next_member(const struct model *model,
					     int leader, int place)
{
	const struct model_event *next = NULL;

	for_each_open(member, model) {
		if (member->leader == leader && member->place > place &&
		    (!next || member->place < next->place))
			next = member;
	}
	return next;
}

struct read_layout read_layout(const struct model *model,
			       const struct model_event *event)
{
	const u64 format = event->made.flags;
	struct read_layout layout = {};

	layout.members = next_word(&layout, format & TRAIT(READ_GROUP));
	if (layout.members == NONE) {
		add_slot(&layout, number_of(event), format);
		return layout;
	}
	add_times(&layout, format);
	for (const struct model_event *member = &model->events[event->leader];
	     member; member = next_member(model, event->leader, member->place))
		add_slot(&layout, number_of(member), format);
	return layout;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "explore/model/effects.h"

/* A call on a descriptor reaches every inherited copy. */
static void turn(struct model_event *event, enum truth on)
{
	for (size_t i = 0; i < TASKS_MAX; i++)
		event->copies[i].on = on;
}

static void reset(struct model_event *event)
{
	event->count = exactly(0);
	event->count_read = (struct mark){};
	for (size_t i = 0; i < TASKS_MAX; i++)
		event->copies[i].count = exactly(0);
	event->traits |= TRAIT(RESET);
	if (has(event, TRAIT(COPIED)) &&
	    has(event, TRAIT(HEIR_EXITED) | TRAIT(TASK_EXITED)))
		event->traits |= TRAIT(RESET_AFTER_EXIT);
}

/*
 * Linux takes a group of software events to the PMU of the first that is not,
 * and puts each back in the state that its attr names. That takes a moment.
 */
static void move_group(struct model *model, int leader)
{
	for_each_open(member, model) {
		if (member->leader == leader &&
		    member->made.counted == COUNTS_TEST_PMU)
			return;
	}
	for_each_open(member, model) {
		struct copy *copy = &member->copies[max(member->made.task, 0)];

		if (member->leader != leader)
			continue;
		member->traits |= TRAIT(MOVED);
		member->grown[TIME_KEPT_OFF] =
			either(member->grown[TIME_KEPT_OFF], MAYBE);
		if (copy->on !=
		    (member->made.flags & TRAIT(DISABLED) ? NO : YES))
			copy->on = MAYBE;
	}
}

static void open_new(struct model *model, const struct step *step)
{
	struct model_event *event = &model->events[step->event];

	if (step->counted == COUNTS_TEST_PMU && step->leader != NONE)
		move_group(model, step->leader);
	event->opened = true;
	event->made = *step;
	event->traits = step->flags | (step->cpu != NONE ? TRAIT(ON_CPU) : 0) |
			(step->cgroup != NONE ? TRAIT(CGROUP) : 0) |
			(opens_cpu_wide(step) ? TRAIT(CPU_WIDE) : 0) |
			(step->period != NONE ? TRAIT(SAMPLING) : 0);
	event->leader = step->leader == NONE ? step->event : step->leader;
	event->place = model->now;
	event->ring = NONE;
	event->until_sample = step->period;
	event->erratic = step->flags & TRAIT(FREQ);
	event->copies[max(step->task, 0)] = (struct copy){
		.exists = true,
		.on = step->flags & TRAIT(DISABLED) ? NO : YES,
		.awaits_exec = true,
	};
	if (step->leader == NONE)
		return;
	for_each_open(member, model) {
		if (member->leader != step->leader)
			continue;
		member->traits |= TRAIT(GROUPED);
		if (has(&model->events[step->leader], TRAIT(COPIED)))
			member->traits |= TRAIT(JOINED_LATE);
	}
}

/*
 * A group that finds no counter can keep any later one off the PMU, and nothing
 * says how soon either goes on once there is room.
 */
static void note_contention(struct model *model, const struct step *open)
{
	const int leader = model->events[open->event].leader;
	const bool on_test_pmu = open->counted == COUNTS_TEST_PMU ||
				 model->events[leader].on_test_pmu;
	int scarce = 0;

	for_each_open(event, model) {
		event->on_test_pmu |= on_test_pmu && event->leader == leader;
		scarce += has(event, TRAIT(SCARCE));
	}
	for_each_open(event, model) {
		if ((event->on_test_pmu && scarce > 1) ||
		    has(&model->events[event->leader], TRAIT(CONTENDED)))
			event->traits |= TRAIT(CONTENDED);
	}
}

static void unmap(struct model *model, struct model_event *owner)
{
	for_each_open(writer, model) {
		if (writer->ring == number_of(owner))
			writer->ring = NONE;
	}
	owner->mapping = (struct model_ring){};
}

/* It goes on alone. Nothing says whether, or since when, if its leader was off. */
static void orphan(struct model_event *member, const struct model_event *leader)
{
	member->leader = number_of(member);
	member->traits |= TRAIT(ORPHANED);
	for (size_t i = 0; i < TASKS_MAX; i++) {
		struct copy *copy = &member->copies[i];

		if (leader->copies[i].on == YES || !copy->exists)
			continue;
		copy->on = both(copy->on, MAYBE);
		for (size_t time = 0; time < NR_TIMES; time++)
			member->grown[time] =
				either(member->grown[time], copy->on);
	}
}

static void close_one(struct model *model, struct model_event *event)
{
	unmap(model, event);
	event->closed = true;
	for_each_open(member, model) {
		if (member->leader == number_of(event))
			orphan(member, event);
	}
}

static void control(struct model *model, const struct step *step)
{
	const struct model_event *called = &model->events[step->event];

	for_each_open(event, model) {
		if (event != called && !(step->flags & TRAIT(WHOLE_GROUP) &&
					 event->leader == called->leader))
			continue;
		if (step->op == OP_RESET)
			reset(event);
		else
			turn(event, step->op == OP_ENABLE ? YES : NO);
	}
}

/*
 * The man page says that prctl() leaves members alone, which Linux does not. It
 * is silent on whether an event that an exec has removed still has an owner.
 */
static bool surely_obeys_prctl(const struct model_event *event)
{
	return event->leader == number_of(event) &&
	       !(has(event, TRAIT(REMOVE_ON_EXEC)) &&
		 has(event, TRAIT(EXECUTED)));
}

static void turn_all(struct model *model, enum truth on)
{
	for_each_open(event, model) {
		if (surely_obeys_prctl(event)) {
			turn(event, on);
			continue;
		}
		for (size_t i = 0; i < TASKS_MAX; i++) {
			if (event->copies[i].on != on)
				event->copies[i].on = MAYBE;
		}
	}
}

static void refresh(struct model_event *event, int times)
{
	event->limit += times;
	event->traits |= TRAIT(LIMITED);
	turn(event, YES);
}

static void redirect(struct model *model, struct model_event *event, int into)
{
	event->ring = into == NONE ? NONE : model->events[into].ring;
	event->traits |= TRAIT(REDIRECTED);
	if (event->ring != NONE)
		model->events[event->ring].mapping.shared = true;
}

/* An ABI that is silent on it may clear POLLIN here, or once the ring is read. */
static void note_poll(struct model_ring *ring)
{
	ring->ready = both(ring->ready, MAYBE);
	ring->unpolled = 0;
}

static void drain(struct model_event *owner)
{
	struct model_ring *ring = &owner->mapping;

	note_poll(ring);
	/* A poll that hangs up need not look at the ring. */
	if (holds_task(owner))
		ring->ready = NO;
	ring->used = ring->nr_due = 0;
}

static void call_on(struct model *model, struct model_event *event,
		    const struct step *step)
{
	switch (step->op) {
	case OP_CLOSE:
		close_one(model, event);
		break;
	case OP_ENABLE:
	case OP_DISABLE:
	case OP_RESET:
		control(model, step);
		break;
	case OP_REFRESH:
		refresh(event, step->times);
		break;
	case OP_PERIOD:
		event->until_sample = event->made.period = step->period;
		event->traits |= TRAIT(NEW_PERIOD);
		break;
	case OP_FILTER:
		event->traits |= TRAIT(FILTERED);
		break;
	case OP_SET_BPF:
		event->traits |= TRAIT(DROPS);
		break;
	case OP_MODIFY:
		event->made.counted = step->counted;
		event->made.flags &= ~TRAIT(DISABLED);
		event->made.flags |= step->flags & TRAIT(DISABLED);
		event->traits |= TRAIT(MODIFIED);
		turn(event, step->flags & TRAIT(DISABLED) ? NO : YES);
		break;
	case OP_MAP:
		event->mapping.mapped = true;
		event->ring = step->event;
		break;
	case OP_UNMAP:
		unmap(model, event);
		break;
	case OP_REDIRECT:
		redirect(model, event, step->into);
		break;
	case OP_PAUSE:
	case OP_RESUME:
		model->events[event->ring].mapping.paused = step->op ==
							    OP_PAUSE;
		break;
	case OP_POLL:
		if (event->ring != NONE)
			note_poll(&model->events[event->ring].mapping);
		break;
	case OP_DRAIN:
		drain(event);
		break;
	default:
		break;
	}
}

void apply_call(struct model *model, const struct step *step)
{
	if (step->op == OP_OPEN) {
		open_new(model, step);
		note_contention(model, step);
	} else if (step->event != NONE) {
		call_on(model, &model->events[step->event], step);
	} else {
		turn_all(model, step->op == OP_ENABLE_ALL ? YES : NO);
	}
}

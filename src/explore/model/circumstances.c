// SPDX-License-Identifier: GPL-2.0-only
#include "explore/model/circumstances.h"

/* Linux swaps the events of two tasks, if each is a copy of the other's. */
static void tell_of_birth(struct model *model, const struct step *step)
{
	bool stats = false;
	int held = 0;

	for_each_open(event, model) {
		if (!is_held_by(event, step->task))
			continue;
		if (!is_held_by(event, step->child))
			return;
		stats |= has(event, TRAIT(INHERIT_STAT));
		held++;
	}
	for_each_open(event, model) {
		if (is_held_by(event, step->child))
			event->traits |=
				TRAIT(SWAPPABLE) |
				(stats && held > 1 ? TRAIT(SWAPS_STATS) : 0);
	}
}

static bool switches_events(enum op op)
{
	return op == OP_OPEN || op == OP_CLOSE || op == OP_ENABLE ||
	       op == OP_DISABLE || op == OP_REFRESH || op == OP_MODIFY ||
	       op == OP_ENABLE_ALL || op == OP_DISABLE_ALL;
}

/* On the explorer's own CPU, no task runs during a call. */
static bool someone_is_away(const struct model *model)
{
	for (int task = 0; task < TASKS_MAX; task++) {
		if (model->tasks[task].born &&
		    model->tasks[task].cpu == CPU_AWAY)
			return true;
	}
	return false;
}

static void tell_of_switch(struct model *model, const struct step *step)
{
	const bool away = someone_is_away(model);

	for_each_open(event, model) {
		const struct model_event *leader =
			&model->events[event->leader];

		if (event->made.counted != leader->made.counted &&
		    (away || has(event, TRAIT(CPU_WIDE))) &&
		    (step->event == NONE ||
		     model->events[step->event].leader == event->leader))
			event->traits |= TRAIT(JOINED_RUNNING);
	}
	for (size_t i = 0; away && i < EVENTS_MAX; i++)
		model->cgroup_running |=
			has(&model->events[i], TRAIT(CGROUP)) &&
			model->events[i].made.cpu == CPU_AWAY;
}

static void tell_of_event(struct model *model, struct model_event *event)
{
	if (event->made.period > 1)
		event->traits |= TRAIT(LONG_PERIOD);
	if (event->hangups.high && event->copies[max(event->made.task, 0)].on)
		event->traits |= TRAIT(REARMED);
	if (event->made.counted == COUNTS_UPROBE &&
	    has(event, TRAIT(ENABLE_ON_EXEC)))
		model->of_uprobes |= TRAIT(PROBE_DEFERRED);
	if (event->made.counted == COUNTS_UPROBE && has(event, TRAIT(DROPS)) &&
	    has(event, TRAIT(COPIED)))
		model->of_uprobes |= TRAIT(PROGRAM_COPIED);
	/* Its limit has turned it off under a task. */
	if (event->hangups.high && has(event, TRAIT(CGROUP)))
		model->cgroup_running = true;
}

void note_circumstances(struct model *model, const struct step *step)
{
	if (step->child != NONE)
		tell_of_birth(model, step);
	if (switches_events(step->op))
		tell_of_switch(model, step);
	for_each_open(event, model)
		tell_of_event(model, event);
	for_each_open(event, model) {
		event->traits |=
			model->events[event->leader].traits &
			(TRAIT(REARMED) | TRAIT(PROBE_DEFERRED) | TRAIT(MOVED));
		if (model->cgroup_running && has(event, TRAIT(CGROUP)))
			event->traits |= TRAIT(CGROUP_RUNNING);
		if (event->made.counted == COUNTS_UPROBE)
			event->traits |= model->of_uprobes;
	}
}

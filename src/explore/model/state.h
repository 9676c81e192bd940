/* SPDX-License-Identifier: GPL-2.0-only */
/* What the model knows of the tasks, events and rings of a sequence. */
#ifndef EXPLORE_MODEL_STATE_H
#define EXPLORE_MODEL_STATE_H

#include "explore/model/step.h"

#define DUE_MAX 96
#define WATERMARK_BYTES 256
#define WAKEUP_SAMPLES 2
#define UNBOUNDED __LONG_LONG_MAX__

/* MAYBE is where the ABI allows either. */
enum truth {
	NO,
	MAYBE,
	YES
};

static inline enum truth both(enum truth a, enum truth b)
{
	return min(a, b);
}

static inline enum truth either(enum truth a, enum truth b)
{
	return max(a, b);
}

struct range {
	s64 low, high;
};

/* A word that a read gave, from which later ones are judged. */
struct mark {
	bool set;
	u64 value;
	int step, word;
};

enum time_kind {
	TIME_ENABLED,
	TIME_RUNNING,
	TIME_KEPT_OFF,
	NR_TIMES
};

struct model_task {
	bool born, alive;
	int parent, process;
	int cpu, cgroup;
};

/* The event as one task has it. That of a cgroup or CPU has only the first. */
struct copy {
	bool exists;
	enum truth on;
	bool awaits_exec;
	bool executed; /* its task, or one that it descends from */
	struct range count;
};

/* A record that a ring must hold. Those of one moment come in any order. */
struct due {
	u32 type, size, moment;
	int event, task, cpu;
	int subject; /* the task that its body names, or NONE */
	int parent; /* of an EXIT: the process, or NONE for the explorer */
	bool by_exec;
	/* A count or a number of lost records, if @value_at is not 0. */
	u32 value_at;
	struct range value;
	u32 id_at; /* of the event's id in a reading, or 0 */
	u32 chain_at; /* or 0 */
};

struct model_ring {
	bool mapped, paused, shared;
	/* Its contents no longer follow from the ABI, and are not judged. */
	bool blurred;
	enum truth ready;
	u64 written, used, unpolled; /* in bytes */
	u64 lost, samples;
	size_t nr_due;
	struct due due[DUE_MAX];
};

struct model_event {
	bool opened, closed;
	struct step made; /* its period and source are kept up to date */
	u64 traits;
	int leader; /* itself, if it leads or is alone */
	int place; /* members are read in this order */
	int ring; /* the event whose mapping it writes to, or NONE */
	struct copy copies[TASKS_MAX];
	struct range count; /* since @count_read */
	struct range lost, signals, hangups, traps;
	s64 overflows; /* at most */
	struct mark count_read, enabled_read, running_read;
	enum truth grown[NR_TIMES]; /* since those were read */
	int until_sample, limit;
	bool erratic; /* those two are no longer known */
	bool on_test_pmu; /* it is of that PMU, or was in a group with such */
	struct model_ring mapping;
};

struct model {
	size_t ring_size;
	bool fine_clock;
	int now; /* the number of the step, from 1 */
	u32 moment;
	int spinner; /* or NONE */
	bool cgroup_running; /* while an event of one was turned on or off */
	u64 of_uprobes; /* the traits that one gives to all that share its probe */
	struct model_task tasks[TASKS_MAX];
	struct model_event events[EVENTS_MAX];
};

static inline bool is_open(const struct model_event *event)
{
	return event->opened && !event->closed;
}

/* Moves @event on to one that is open, and returns whether there is one. */
#define next_open(event, model)                                  \
	({                                                       \
		while ((event) < (model)->events + EVENTS_MAX && \
		       !is_open(event))                          \
			(event)++;                               \
		(event) < (model)->events + EVENTS_MAX;          \
	})

/* NOLINTBEGIN(bugprone-macro-parentheses): @event is declared. */
#define for_each_open(event, model)                                            \
	for (__auto_type event = &(model)->events[0]; next_open(event, model); \
	     event++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline int number_of(const struct model_event *event)
{
	return event->made.event;
}

static inline bool has(const struct model_event *event, u64 traits)
{
	return event->traits & traits;
}

static inline bool is_held_by(const struct model_event *event, int task)
{
	return event->made.task != NONE && event->copies[task].exists;
}

static inline bool holds_task(const struct model_event *event)
{
	for (size_t i = 0; i < TASKS_MAX; i++) {
		if (event->copies[i].exists)
			return true;
	}
	return false;
}

static inline struct range exactly(s64 value)
{
	return (struct range){ value, value };
}

static inline struct range at_least(s64 value)
{
	return (struct range){ value, UNBOUNDED };
}

/* Adds @amount, or as much as that where it is not sure to have happened. */
static inline void range_add(struct range *range, struct range amount,
			     enum truth sure)
{
	if (sure == YES)
		range->low += amount.low;
	if (sure != NO &&
	    __builtin_add_overflow(range->high, amount.high, &range->high))
		range->high = UNBOUNDED;
}

#endif

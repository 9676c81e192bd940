// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "explore/model/circumstances.h"
#include "explore/model/drains.h"
#include "explore/model/effects.h"
#include "explore/model/model.h"
#include "explore/model/readings.h"
#include "explore/model/task_steps.h"

void model_init(struct model *model, size_t ring_size, bool fine_clock)
{
	*model = (struct model){
		.ring_size = ring_size,
		.fine_clock = fine_clock,
		.spinner = NONE,
		.tasks[0] = { .born = true,
			      .alive = true,
			      .parent = NONE,
			      .cpu = CPU_HOME,
			      .cgroup = CGROUP_FIRST },
	};
}

static void begin_step(struct model *model)
{
	model->now++;
	time_passes(model);
}

static void apply(struct model *model, const struct step *step)
{
	if (step->op >= OP_WORK)
		apply_task_step(model, step);
	else if (!refusal_of(model, step))
		apply_call(model, step);
	else
		return;
	note_circumstances(model, step);
}

void model_assume(struct model *model, const struct step *step)
{
	begin_step(model);
	apply(model, step);
}

static struct range range_of(enum truth truth)
{
	return (struct range){ truth == YES, truth != NO };
}

static void judge_poll(const struct judging *judging)
{
	const struct model_event *event = judging->event;
	const short revents = judging->answer->revents;
	const bool deserted = !holds_task(event);
	enum truth ready = NO;

	/* Whether an event with no ring hangs up is not documented. */
	if (event->ring != NONE) {
		const struct model_ring *ring =
			&judging->model->events[event->ring].mapping;

		ready = ring->blurred ? MAYBE : ring->ready;
		judge_value(judging, "POLLHUP", !!(revents & POLLHUP),
			    exactly(deserted), "!!(result & POLLHUP)");
	}
	judge_value(judging, "POLLIN", !!(revents & POLLIN),
		    range_of(deserted ? both(ready, MAYBE) : ready),
		    "!!(result & POLLIN)");
}

static void judge_signals(const struct judging *judging)
{
	const struct model_event *event = judging->event;

	if (has(event, TRAIT(SIGTRAP)))
		judge_value(judging, "SIGTRAPs", judging->answer->traps,
			    event->traps, "traps[%d]", number_of(event));
	if (!has(event, TRAIT(ASYNC)))
		return;
	judge_value(judging, "signals", judging->answer->signals,
		    event->signals, "signals[fd[%d]]", number_of(event));
	judge_value(judging, "POLL_HUP signals", judging->answer->hangups,
		    event->hangups, "hangups[fd[%d]]", number_of(event));
}

/* Since 6.6, while some child's group lacks a member that has joined since. */
static bool may_refuse_read(const struct judging *judging)
{
	return judging->answer->error == ECHILD && judging->event &&
	       has(judging->event, TRAIT(READ_GROUP)) &&
	       has(judging->event, TRAIT(JOINED_LATE));
}

static void judge_result(struct judging *judging, const struct step *step)
{
	const int refusal = refusal_of(judging->model, step);
	struct mismatch *mismatch = judging->mismatch;
	char what[sizeof(mismatch->what)];

	if (judging->answer->error == refusal)
		return;
	snprintf(what, sizeof(what), "errno of %s", op_words[step->op].name);
	if (judge_value(judging, what, judging->answer->error,
			refusal == ANY_ERROR ? at_least(1) : exactly(refusal),
			"result < 0 ? errno : 0"))
		return;
	mismatch->is_errno = true;
	if (step->op == OP_OPEN) {
		mismatch->counted = step->counted;
		mismatch->traits |= step->flags;
	}
}

static void judge(struct judging *judging, const struct step *step)
{
	if (step->op == OP_READ && may_refuse_read(judging))
		return;
	judge_result(judging, step);
	if (!judging->event || judging->answer->error ||
	    judging->mismatch->step)
		return;
	if (step->op == OP_READ)
		judge_reading(judging);
	if (step->op == OP_SIGNALS)
		judge_signals(judging);
	if (step->op == OP_DRAIN) {
		struct judging of_records = *judging;

		judge_drain(&of_records);
	}
	if (step->op == OP_POLL || step->op == OP_DRAIN)
		judge_poll(judging);
}

bool model_check(struct model *model, const struct step *step,
		 const struct answer *answer, struct mismatch *mismatch)
{
	const int about = step->op == OP_OPEN ? step->leader : step->event;
	struct judging judging = { model, answer,
				   about == NONE ? NULL : &model->events[about],
				   mismatch };

	begin_step(model);
	judge(&judging, step);
	apply(model, step);
	return !mismatch->step;
}

int sequence_prune(struct sequence *sequence)
{
	struct model model;
	int first = NONE;
	size_t kept = 0;

	model_init(&model, 0, false);
	for (size_t i = 0; i < sequence->nr; i++) {
		const struct step *step = &sequence->steps[i];

		if (step_is_allowed(&model, step)) {
			model_assume(&model, step);
			sequence->steps[kept++] = *step;
		} else if (first == NONE) {
			first = (int)i;
		}
	}
	sequence->nr = kept;
	return first;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "explore/model/rules.h"
#include "explore/model/task_steps.h"

/* Every CPU that has watchpoints has this many. */
#define WATCHPOINTS_MAX 2

/* As many as the test PMU has. Only scarce events take turns. */
#define COUNTERS_MAX 4

/* An open with the first flag must have one of the second, or lack all the third. */
static const struct {
	u64 flag, with, without;
} pairings[] = {
	/* Linux then also writes FORK and EXIT, which nothing promises. */
	{ TRAIT(COMM), TRAIT(TASK), 0 },
	{ TRAIT(MMAP), TRAIT(TASK), 0 },
	{ TRAIT(MMAP2), TRAIT(MMAP), 0 },
	/* They share a field. */
	{ TRAIT(WAKEUP), 0, TRAIT(WATERMARK) },
	/* Its meaning changed in 6.12. */
	{ TRAIT(SAMPLE_READ), 0, TRAIT(INHERIT) },
	/* A child's group comes apart as it exits. */
	{ TRAIT(INHERIT_STAT), TRAIT(INHERIT), TRAIT(READ_GROUP) },
};

static bool flags_are_allowed(const struct step *step)
{
	for (size_t i = 0; i < ARRAY_SIZE(pairings); i++) {
		const u64 with = pairings[i].with;

		if (step->flags & pairings[i].flag &&
		    ((with && !(step->flags & with)) ||
		     step->flags & pairings[i].without))
			return false;
	}
	/* Whether it waits for other software events is open. A member is refused. */
	if (step->flags & TRAIT(EXCLUSIVE) && step->leader == NONE)
		return false;
	if ((step->flags & TRAIT(FREQ) && step->period == NONE) ||
	    (step->flags & TRAIT(SCARCE) && step->counted != COUNTS_TEST_PMU))
		return false;
	/* A clock or a tracepoint has no mode of its own to exclude. */
	return !(step->flags & TRAIT(EXCLUDE_USER)) ||
	       step->counted == COUNTS_FAULTS;
}

static bool period_is_allowed(int period, u64 flags)
{
	/*
	 * Which task's hits make up a longer period is not documented, and with
	 * PERF_SAMPLE_PERIOD a sample may stand for any number of them.
	 */
	return period <= 1 || flags & TRAIT(FREQ) ||
	       !(flags & (TRAIT(INHERIT) | TRAIT(SAMPLE_PERIOD)));
}

/* QEMU reports only one of two watchpoints on a word. */
static bool can_watch(const struct model *model, const struct step *step)
{
	int nr = 0;

	for_each_open(other, model) {
		if (number_of(other) == step->event)
			continue;
		if (other->made.counted == step->counted)
			return false;
		nr += is_watchpoint(other->made.counted);
	}
	/* That of a cgroup or CPU would take a debug register from every task there. */
	return nr < WATCHPOINTS_MAX &&
	       (step->op != OP_OPEN || step->task != NONE);
}

/* A pinned group that does not fit goes into error, at a time that is open. */
static bool has_free_counter(const struct model *model, const struct step *step)
{
	const bool scarce = step->flags & TRAIT(SCARCE);
	const u64 of_leader = step->leader == NONE ?
				      step->flags :
				      model->events[step->leader].traits;
	int nr = 0;

	for_each_open(other, model) {
		if (scarce && has(other, TRAIT(SCARCE)) &&
		    (other->leader == step->leader ||
		     has(&model->events[other->leader],
			 of_leader & TRAIT(PINNED))))
			return false;
		nr += other->made.counted == COUNTS_TEST_PMU;
	}
	/* So does a cgroup's, if its task moves in while another has the counter. */
	return nr < COUNTERS_MAX && !(scarce && step->cgroup != NONE);
}

/* Strangers call the probed functions too, and their records would fill a ring. */
static bool can_see_cpu(const struct step *step)
{
	return !is_probe(step->counted) && step->period <= 1 &&
	       !(step->flags & SIDE_BAND);
}

/* What becomes of a group whose members part company is not documented. */
static bool can_join(const struct model_event *leader, const struct step *step)
{
	return is_open(leader) &&
	       !((leader->traits ^ step->flags) & HEREDITY) &&
	       !((leader->traits | step->flags) & TRAIT(REMOVE_ON_EXEC)) &&
	       !has(leader, TRAIT(TASK_EXITED)) &&
	       !(has(leader, TRAIT(CGROUP)) && opens_cpu_wide(step));
}

static bool can_open(const struct model *model, const struct step *step)
{
	if (model->events[step->event].opened ||
	    (step->task != NONE && step->cgroup != NONE) ||
	    (step->task == NONE && step->flags & OF_TASKS) ||
	    (opens_cpu_wide(step) && !can_see_cpu(step)))
		return false;
	if (step->period != NONE && step->counted < COUNTS_TRACEPOINT)
		return false;
	if (is_watchpoint(step->counted) && !can_watch(model, step))
		return false;
	if (step->counted == COUNTS_TEST_PMU && !has_free_counter(model, step))
		return false;
	return flags_are_allowed(step) &&
	       period_is_allowed(step->period, step->flags) &&
	       (step->leader == NONE ||
		can_join(&model->events[step->leader], step));
}

/* Only on the other CPU can a task be running during a call. */
static bool may_run_while(const struct model *model,
			  const struct model_event *event, enum truth on)
{
	for (int task = 0; task < TASKS_MAX; task++) {
		const enum truth state = is_on_for(model, event, task);
		const bool may_run = model->tasks[task].alive &&
				     model->tasks[task].cpu == CPU_AWAY;

		if ((may_run || has(event, TRAIT(CPU_WIDE))) &&
		    (state == on || state == MAYBE))
			return true;
	}
	return false;
}

static bool is_tracing(const struct model_event *event)
{
	return event->made.counted == COUNTS_TRACEPOINT ||
	       is_probe(event->made.counted);
}

static bool is_unmappable(const struct model_event *event)
{
	return has(event, TRAIT(INHERIT)) && event->made.cpu == NONE;
}

/*
 * A program on a tracepoint would drop the hits of other users, and one on a
 * probe that samples can crash 6.10. Since 6.10, a dropped overflow gives no
 * signal and spends no limit. Nothing says whether copies get the program.
 */
static bool can_drop(const struct model_event *event)
{
	const int counted = event->made.counted;

	if (is_watchpoint(counted))
		return !has(event, TRAIT(ASYNC) | TRAIT(SIGTRAP) |
					   TRAIT(LIMITED) | TRAIT(COPIED));
	return is_probe(counted) && !has(event, TRAIT(SAMPLING)) &&
	       (counted == COUNTS_UPROBE || !has(event, TRAIT(INHERIT)));
}

static bool can_call(const struct model *model, const struct step *step)
{
	const struct model_event *event = &model->events[step->event];
	const int counted = event->made.counted;

	if (!is_open(event))
		return false;
	switch (step->op) {
	case OP_CLOSE:
		/* Nothing says that the members which it held back start at once. */
		return event->leader != step->event ||
		       !has(event, TRAIT(GROUPED)) ||
		       !may_run_while(model, event, NO);
	case OP_REFRESH:
		return !has(event, TRAIT(DROPS));
	case OP_SET_BPF:
		return !step->flags || can_drop(event);
	case OP_PERIOD:
		if (step->flags)
			return has(event, TRAIT(FREQ)) && step->period == NONE;
		if (has(event, TRAIT(CPU_WIDE)))
			return step->period <= 1;
		/* Its effect on a running task, a child or the dead is open. */
		return period_is_allowed(step->period, event->traits) &&
		       !has(event, TRAIT(INHERIT) | TRAIT(TASK_EXITED)) &&
		       !may_run_while(model, event, YES);
	case OP_FILTER:
		return !is_probe(counted) && !has(event, TRAIT(CPU_WIDE));
	case OP_MODIFY:
		/* The attr must be the kernel's own, which an exec changes. */
		return is_watchpoint(counted) && is_watchpoint(step->counted) &&
		       can_watch(model, step) &&
		       !has(event, TRAIT(ENABLE_ON_EXEC));
	case OP_QUERY_BPF:
		/* There it would list the programs of other users. */
		return !is_tracing(event);
	case OP_MAP:
		return event->ring == NONE;
	case OP_UNMAP:
	case OP_DRAIN:
		return event->mapping.mapped;
	case OP_REDIRECT:
		/* Only newer kernels refuse here what all refuse to map. */
		return !is_unmappable(event) &&
		       (step->into == NONE ||
			is_open(&model->events[step->into]));
	case OP_SIGNALS:
		return has(event, TRAIT(ASYNC) | TRAIT(SIGTRAP));
	default:
		return true;
	}
}

static bool has_other_threads(const struct model *model, int task)
{
	for (int other = 0; other < TASKS_MAX; other++) {
		if (other != task && model->tasks[other].alive &&
		    model->tasks[other].process == model->tasks[task].process)
			return true;
	}
	return false;
}

static bool has_children(const struct model *model, int task)
{
	for (int other = 0; other < TASKS_MAX; other++) {
		if (model->tasks[other].alive &&
		    model->tasks[other].parent == task)
			return true;
	}
	return false;
}

static bool can_do(const struct model *model, const struct step *step)
{
	const struct model_task *task = &model->tasks[step->task];
	const bool leads = task->process == step->task;

	if (step->op == OP_WORK)
		return step->counted >= COUNTS_FAULTS &&
		       (!step->flags || step->counted == COUNTS_FAULTS) &&
		       (model->spinner == NONE ||
			model->spinner == step->task || task->cpu == CPU_HOME);
	if (model->spinner != NONE || step->op == OP_BLOCK)
		return step->op == OP_BLOCK && model->spinner == step->task;
	switch (step->op) {
	case OP_FORK:
	case OP_THREAD:
		return !model->tasks[step->child].born;
	/* Threads that die together do so in no order. */
	case OP_EXEC:
		return leads && !has_other_threads(model, step->task);
	case OP_EXIT:
		return leads ? !has_other_threads(model, step->task) :
			       !has_children(model, step->task);
	case OP_MOVE:
		return step->cpu != task->cpu;
	case OP_ENTER:
		return step->cgroup != CGROUP_TOP &&
		       step->cgroup != task->cgroup;
	default:
		return true;
	}
}

bool step_is_allowed(const struct model *model, const struct step *step)
{
	if (step->task != NONE && !model->tasks[step->task].alive)
		return false;
	if (step->op >= OP_WORK)
		return can_do(model, step);
	if (step->op == OP_OPEN)
		return can_open(model, step);
	return step->event == NONE || can_call(model, step);
}

static bool same_clock(u64 traits, u64 others)
{
	return !((traits ^ others) & TRAIT(MONOTONIC));
}

static bool open_is_refused(const struct model *model, const struct step *step)
{
	const u64 both_on_exec = TRAIT(ENABLE_ON_EXEC) | TRAIT(REMOVE_ON_EXEC);
	const u64 to_trap = TRAIT(SIGTRAP) | TRAIT(REMOVE_ON_EXEC);
	const struct model_event *leader;

	if ((step->flags & HEREDITY) == TRAIT(INHERIT_THREAD) ||
	    (step->flags & both_on_exec) == both_on_exec ||
	    (step->flags & to_trap) == TRAIT(SIGTRAP) ||
	    (step->task == NONE && step->cpu == NONE))
		return true;
	if (step->leader == NONE)
		return false;
	leader = &model->events[step->leader];
	return leader->leader != step->leader ||
	       leader->made.task != step->task ||
	       leader->made.cgroup != step->cgroup ||
	       leader->made.cpu != step->cpu ||
	       !same_clock(leader->traits, step->flags) ||
	       step->flags & (TRAIT(PINNED) | TRAIT(EXCLUSIVE));
}

/* A ring is for one CPU, or else for one task. */
static bool redirect_is_refused(const struct model *model,
				const struct step *step)
{
	const struct model_event *event = &model->events[step->event];
	const struct model_event *into;

	if (event->mapping.mapped)
		return true;
	if (step->into == NONE)
		return false;
	into = &model->events[step->into];
	return into == event || into->ring == NONE ||
	       into->made.cpu != event->made.cpu ||
	       (event->made.cpu == NONE &&
		into->made.task != event->made.task) ||
	       !same_clock(into->traits, event->traits) ||
	       (into->traits ^ event->traits) & TRAIT(BACKWARD);
}

static int refusal_on(const struct model_event *event, const struct step *step)
{
	const bool missized = step->flags & TRAIT(MISSIZED);
	const bool inherits = has(event, TRAIT(INHERIT));
	const bool samples = has(event, TRAIT(SAMPLING));

	switch (step->op) {
	case OP_READ:
		return missized ? ENOSPC : 0;
	case OP_REFRESH:
		return !samples || inherits ? EINVAL : 0;
	case OP_PERIOD:
		return !samples || step->period == NONE ? EINVAL : 0;
	case OP_FILTER:
		return !is_tracing(event) || has(event, TRAIT(FILTERED)) ?
			       ANY_ERROR :
			       0;
	case OP_SET_BPF:
		return step->flags && !has(event, TRAIT(DROPS)) ? 0 : ANY_ERROR;
	case OP_QUERY_BPF:
		return ANY_ERROR;
	case OP_MAP:
		return missized || is_unmappable(event) ? EINVAL : 0;
	case OP_PAUSE:
	case OP_RESUME:
		return event->ring == NONE ? ANY_ERROR : 0;
	default:
		return 0;
	}
}

int refusal_of(const struct model *model, const struct step *step)
{
	if (step->op == OP_OPEN)
		return open_is_refused(model, step) ? EINVAL : 0;
	if (step->op == OP_REDIRECT)
		return redirect_is_refused(model, step) ? ANY_ERROR : 0;
	if (step->event == NONE)
		return 0;
	return refusal_on(&model->events[step->event], step);
}

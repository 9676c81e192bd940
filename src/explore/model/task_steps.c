// SPDX-License-Identifier: GPL-2.0-only
#include "explore/model/layout.h"
#include "explore/model/output.h"
#include "explore/model/task_steps.h"

/* The bodies of records. Names are padded to whole words. */
#define TASK_BODY_SIZE 24
#define COMM_BODY_SIZE 16
#define MMAP_BODY_SIZE (32 + CODE_PATH_SIZE)
#define MMAP2_BODY_SIZE (64 + CODE_PATH_SIZE)
#define TASK_IDS_SIZE 8

/* Which copy of @event watches @task, or NONE. */
static int copy_for(const struct model *model, const struct model_event *event,
		    int task)
{
	const int cgroup = event->made.cgroup;

	if (has(event, TRAIT(CPU_WIDE)))
		return 0;
	if (cgroup == NONE)
		return event->copies[task].exists ? task : NONE;
	if (cgroup == CGROUP_TOP || cgroup == model->tasks[task].cgroup)
		return 0;
	return NONE;
}

enum truth is_on_for(const struct model *model, const struct model_event *event,
		     int task)
{
	const int copy = copy_for(model, event, task);

	if (copy == NONE)
		return NO;
	return both(event->copies[copy].on,
		    model->events[event->leader].copies[copy].on);
}

static bool shares_cpu(const struct model *model,
		       const struct model_event *event, int task)
{
	return event->made.cpu == NONE ||
	       event->made.cpu == model->tasks[task].cpu;
}

static enum truth is_on_here(const struct model *model,
			     const struct model_event *event, int task)
{
	return shares_cpu(model, event, task) ? is_on_for(model, event, task) :
						NO;
}

static bool is_pinned(const struct model *model,
		      const struct model_event *event)
{
	return has(&model->events[event->leader], TRAIT(PINNED));
}

static bool takes_turns(const struct model *model,
			const struct model_event *event)
{
	return has(event, TRAIT(CONTENDED)) && !is_pinned(model, event);
}

/* A pinned group keeps the scarce counter from any other that wants it. */
static enum truth counts_for(const struct model *model,
			     const struct model_event *event, int task)
{
	bool wanted = false, taken = false;

	if (!takes_turns(model, event))
		return is_on_here(model, event, task);
	for_each_open(other, model) {
		if (!has(other, TRAIT(SCARCE)) ||
		    is_on_here(model, other, task) != YES)
			continue;
		wanted |= other->leader == event->leader;
		taken |= is_pinned(model, other);
	}
	return wanted && taken ? NO :
				 both(is_on_here(model, event, task), MAYBE);
}

static void add_count(const struct model *model, struct model_event *event,
		      int task, struct range amount, enum truth sure)
{
	range_add(&event->count, amount, sure);
	range_add(&event->copies[copy_for(model, event, task)].count, amount,
		  sure);
}

static void grow(struct model_event *event, enum time_kind time,
		 enum truth sure)
{
	event->grown[time] = either(event->grown[time], sure);
}

static void run_for(const struct model *model, struct model_event *event,
		    int task, enum truth sure)
{
	const int counted = event->made.counted;

	if (takes_turns(model, event)) {
		sure = MAYBE;
		grow(event, TIME_KEPT_OFF, MAYBE);
	}
	grow(event, TIME_RUNNING, sure);
	if (counted == COUNTS_TASK_CLOCK || counted == COUNTS_CPU_CLOCK)
		add_count(model, event, task, at_least(1), sure);
	/* The kernel and strangers take page faults whenever they please. */
	if (counted == COUNTS_FAULTS &&
	    has(event, TRAIT(KERNEL) | TRAIT(CPU_WIDE)))
		add_count(model, event, task, at_least(0), MAYBE);
}

static void spend_time(struct model *model, int task, enum truth runs)
{
	/* A coarse clock may stand still meanwhile. */
	runs = both(runs, model->fine_clock ? YES : MAYBE);
	for_each_open(event, model) {
		const enum truth sure =
			both(runs, is_on_for(model, event, task));
		const bool here = shares_cpu(model, event, task) ||
				  has(event, TRAIT(CPU_WIDE));

		/* A cgroup has a time of its own on each CPU. */
		if (sure == NO || (!here && has(event, TRAIT(CGROUP))))
			continue;
		grow(event, TIME_ENABLED, sure);
		if (here) {
			run_for(model, event, task, sure);
		} else {
			grow(event, TIME_KEPT_OFF, sure);
			event->traits |= TRAIT(ELSEWHERE);
		}
	}
}

void time_passes(struct model *model)
{
	/* A task that has exited is still in its cgroup for a moment. */
	for (int task = 0; task < TASKS_MAX; task++) {
		if (model->tasks[task].born)
			spend_time(model, task, MAYBE);
	}
}

static enum truth sees(const struct model *model,
		       const struct model_event *event, int task,
		       bool in_kernel)
{
	if (in_kernel ? !has(event, TRAIT(KERNEL)) :
			has(event, TRAIT(EXCLUDE_USER)))
		return NO;
	/* Linux leaves it to the exec to place such a probe. */
	if (is_uprobe(event->made.counted) &&
	    has(event, TRAIT(ENABLE_ON_EXEC)) && !event->copies[task].executed)
		return both(counts_for(model, event, task), MAYBE);
	return counts_for(model, event, task);
}

/* Code that runs for the first time takes page faults of its own. */
static void take_stray_faults(struct model *model, int task)
{
	for_each_open(event, model) {
		if (event->made.counted == COUNTS_FAULTS &&
		    sees(model, event, task, false))
			add_count(model, event, task, at_least(0), MAYBE);
	}
}

static void stir_all_tasks(struct model *model)
{
	for (int task = 0; task < TASKS_MAX; task++) {
		if (model->tasks[task].alive)
			take_stray_faults(model, task);
	}
}

static struct due record_by(const struct model *model, int task, u32 type,
			    size_t body_size)
{
	return (struct due){ .type = type,
			     .size = BARE_RECORD_SIZE + body_size,
			     .task = task,
			     .cpu = model->tasks[task].cpu,
			     .subject = task };
}

/* Ends @record with what a read gives, whose count is @count. */
static void add_reading(const struct model *model,
			const struct model_event *event, struct due *record,
			size_t at, struct range count)
{
	const struct read_layout layout = read_layout(model, event);

	record->size += layout.words * sizeof(u64);
	record->value = count;
	for (int i = 0; i < layout.nr; i++) {
		const struct read_slot *slot = &layout.slots[i];

		if (slot->event != number_of(event))
			continue;
		record->value_at = at + slot->value * sizeof(u64);
		if (slot->id != NONE)
			record->id_at = at + slot->id * sizeof(u64);
	}
}

static void write_sample(struct model *model, struct model_event *event,
			 int task, enum truth sure)
{
	struct due sample = record_by(model, task, PERF_RECORD_SAMPLE, 0);

	sample.size = BARE_SAMPLE_SIZE;
	sample.subject = NONE;
	if (has(event, TRAIT(SAMPLE_PERIOD)))
		sample.size += sizeof(u64);
	if (has(event, TRAIT(SAMPLE_READ)))
		add_reading(model, event, &sample, sample.size,
			    event->count_read.set ? at_least(0) : event->count);
	if (has(event, TRAIT(CALLCHAIN))) {
		sample.chain_at = sample.size;
		sample.size += CHAIN_WORDS * sizeof(u64);
	}
	if (has(event, TRAIT(SAMPLE_MORE)))
		sample.size += MORE_WORDS * sizeof(u64);
	output_record(model, event, sample, sure);
}

/* Returns whether the hit ends a period. */
static enum truth ends_period(struct model_event *event, enum truth sure)
{
	if (sure == MAYBE && (event->made.period > 1 || event->limit))
		event->erratic = true;
	if (event->erratic)
		return MAYBE;
	if (--event->until_sample)
		return NO;
	event->until_sample = event->made.period;
	return sure;
}

/* The last overflow that REFRESH has allowed turns the event off. */
static void spend_limit(const struct model *model, struct model_event *event,
			int task)
{
	struct copy *copy = &event->copies[copy_for(model, event, task)];

	if (event->erratic && has(event, TRAIT(LIMITED))) {
		copy->on = both(copy->on, MAYBE);
		event->hangups.high++;
	} else if (event->limit && !--event->limit) {
		copy->on = NO;
		range_add(&event->hangups, exactly(1), YES);
	}
}

/* A probe's program drops its hits for all the events that share the probe. */
static bool is_dropped(const struct model *model,
		       const struct model_event *event)
{
	for_each_open(other, model) {
		if (has(other, TRAIT(DROPS)) &&
		    (other == event ?
			     is_probe(event->made.counted) :
			     event->made.counted == COUNTS_UPROBE &&
				     other->made.counted == COUNTS_UPROBE))
			return true;
	}
	return false;
}

/* The filter is "count & 1". */
static enum truth takes_hit(const struct model *model,
			    const struct model_event *event,
			    const struct step *work, int nth)
{
	const int counted = event->made.counted;

	if ((counted != work->counted &&
	     !(is_uprobe(counted) && is_uprobe(work->counted))) ||
	    (has(event, TRAIT(FILTERED)) && !(nth & 1)) ||
	    is_dropped(model, event))
		return NO;
	return sees(model, event, work->task,
		    work->flags || counted == COUNTS_KPROBE_PMU);
}

/* Raises @overflowed for each event. */
static void hit(struct model *model, const struct step *step, int nth,
		enum truth overflowed[EVENTS_MAX])
{
	enum truth overflows[EVENTS_MAX] = {};
	int traps = 0;

	model->moment++;
	for_each_open(event, model) {
		const enum truth sure = takes_hit(model, event, step, nth);
		enum truth *overflow = &overflows[number_of(event)];

		if (sure == NO)
			continue;
		add_count(model, event, step->task, exactly(1), sure);
		if (has(event, TRAIT(SAMPLING)) && !has(event, TRAIT(DROPS)))
			*overflow = ends_period(event, sure);
		traps += *overflow != NO && has(event, TRAIT(SIGTRAP));
	}
	for_each_open(event, model) {
		const int nr = number_of(event);

		if (overflows[nr] == NO)
			continue;
		write_sample(model, event, step->task, overflows[nr]);
		event->overflows++;
		range_add(&event->signals, exactly(1), MAYBE);
		/* A task can have only one SIGTRAP pending. */
		range_add(&event->traps, exactly(1),
			  traps > 1 ? MAYBE : overflows[nr]);
		spend_limit(model, event, step->task);
		overflowed[nr] = either(overflowed[nr], overflows[nr]);
	}
}

static void work(struct model *model, const struct step *step)
{
	enum truth overflowed[EVENTS_MAX] = {};

	for (int nth = 0; nth < step->times; nth++)
		hit(model, step, nth, overflowed);
	/* Overflows in quick succession may share a signal. */
	for_each_open(event, model)
		event->signals.low += overflowed[number_of(event)] == YES;
}

/* Whether a member tracks while its leader is off is not documented. */
static enum truth tracks(const struct model *model,
			 const struct model_event *event, int task, u64 asked)
{
	const int copy = copy_for(model, event, task);

	if (!has(event, asked) || copy == NONE ||
	    !shares_cpu(model, event, task))
		return NO;
	return either(is_on_for(model, event, task),
		      both(event->copies[copy].on, MAYBE));
}

static void announce(struct model *model, u64 asked, struct due record)
{
	model->moment++;
	for_each_open(event, model)
		output_record(model, event, record,
			      tracks(model, event, record.task, asked));
}

static void rename_task(struct model *model, int task, bool by_exec)
{
	struct due record =
		record_by(model, task, PERF_RECORD_COMM, COMM_BODY_SIZE);

	record.by_exec = by_exec;
	announce(model, TRAIT(COMM), record);
}

static void map_code(struct model *model, int task)
{
	model->moment++;
	for_each_open(event, model) {
		const struct due record =
			has(event, TRAIT(MMAP2)) ?
				record_by(model, task, PERF_RECORD_MMAP2,
					  MMAP2_BODY_SIZE) :
				record_by(model, task, PERF_RECORD_MMAP,
					  MMAP_BODY_SIZE);

		output_record(model, event, record,
			      tracks(model, event, task, TRAIT(MMAP)));
	}
}

static bool is_passed_on(const struct model_event *event, enum op op)
{
	return has(event, TRAIT(INHERIT)) &&
	       (op == OP_THREAD || !has(event, TRAIT(INHERIT_THREAD)));
}

static void start_task(struct model *model, const struct step *step)
{
	struct model_task *child = &model->tasks[step->child];
	struct due record =
		record_by(model, step->task, PERF_RECORD_FORK, TASK_BODY_SIZE);

	*child = model->tasks[step->task];
	child->parent = step->task;
	if (step->op == OP_FORK)
		child->process = step->child;

	for_each_open(event, model) {
		if (!is_held_by(event, step->task) ||
		    !is_passed_on(event, step->op))
			continue;
		event->copies[step->child] = (struct copy){
			.exists = true,
			.on = event->copies[step->task].on,
			.awaits_exec = !has(event, TRAIT(EXECUTED)),
			.executed = event->copies[step->task].executed,
		};
		event->traits |= TRAIT(COPIED);
	}
	record.subject = step->child;
	announce(model, TRAIT(TASK), record);
	spend_time(model, step->child, YES);
}

static void drop_copy(struct model *model, struct model_event *event, int task)
{
	struct due record =
		record_by(model, task, PERF_RECORD_READ, TASK_IDS_SIZE);
	const bool heir = task != event->made.task;

	event->traits |= heir ? TRAIT(HEIR_EXITED) : TRAIT(TASK_EXITED);
	event->copies[task].exists = false;
	if (!heir || !has(event, TRAIT(INHERIT_STAT)))
		return;
	add_reading(model, event, &record, BODY_AT + TASK_IDS_SIZE,
		    event->copies[task].count);
	/* The man page gives this record for an exit, and not for an exec. */
	output_record(model, event, record,
		      model->tasks[task].alive ? MAYBE : YES);
}

/*
 * Only the first exec is promised to enable it. Nothing says whose exec is the
 * first for an event that is already on, and which relatives can swap.
 */
static void enable_on_exec(struct model_event *event, struct copy *copy)
{
	const bool spent = copy->on != NO && has(event, TRAIT(SWAPPABLE));

	copy->on = either(copy->on, copy->awaits_exec ? YES : MAYBE);
	copy->awaits_exec = false;
	for (size_t i = 0; spent && i < TASKS_MAX; i++)
		event->copies[i].awaits_exec = false;
}

static void exec(struct model *model, int task)
{
	for_each_open(event, model) {
		struct copy *copy = &event->copies[task];

		if (!is_held_by(event, task))
			continue;
		if (has(event, TRAIT(ENABLE_ON_EXEC)))
			enable_on_exec(event, copy);
		copy->executed = true;
		event->traits |= TRAIT(EXECUTED);
		if (has(event, TRAIT(REMOVE_ON_EXEC)))
			drop_copy(model, event, task);
	}
	rename_task(model, task, true);
	/* How much a program maps as it starts is no part of the ABI. */
	for_each_open(event, model) {
		if (tracks(model, event, task, TRAIT(MMAP)))
			output_blur(model, event);
	}
}

static void end_task(struct model *model, int task)
{
	const int parent = model->tasks[model->tasks[task].process].parent;
	struct due record =
		record_by(model, task, PERF_RECORD_EXIT, TASK_BODY_SIZE);

	record.parent = parent != NONE && model->tasks[parent].alive ?
				model->tasks[parent].process :
				NONE;
	model->tasks[task].alive = false;
	announce(model, TRAIT(TASK), record);
	for_each_open(event, model) {
		if (is_held_by(event, task))
			drop_copy(model, event, task);
	}
}

static void enter_cgroup(struct model *model, int process, int cgroup)
{
	for (int task = 0; task < TASKS_MAX; task++) {
		if (model->tasks[task].alive &&
		    model->tasks[task].process == process)
			model->tasks[task].cgroup = cgroup;
	}
}

static void act(struct model *model, const struct step *step)
{
	switch (step->op) {
	case OP_WORK:
		work(model, step);
		break;
	case OP_FORK:
	case OP_THREAD:
		start_task(model, step);
		break;
	case OP_EXEC:
		exec(model, step->task);
		break;
	case OP_EXIT:
		end_task(model, step->task);
		break;
	case OP_RENAME:
		rename_task(model, step->task, false);
		break;
	case OP_MAP_CODE:
		map_code(model, step->task);
		break;
	default:
		break;
	}
}

void apply_task_step(struct model *model, const struct step *step)
{
	struct model_task *task = &model->tasks[step->task];
	const bool quiet = step->op == OP_WORK &&
			   step->counted == COUNTS_FAULTS;

	/* These are done to a task, which need not run for them. */
	if (step->op == OP_ENTER) {
		enter_cgroup(model, task->process, step->cgroup);
		return;
	}
	if (step->op == OP_MOVE) {
		task->cpu = step->cpu;
		return;
	}
	if (step->op == OP_SPIN) {
		task->cpu = CPU_AWAY;
		model->spinner = step->task;
	} else if (model->spinner == step->task) {
		model->spinner = NONE;
	}
	spend_time(model, step->task, YES);
	if (!quiet)
		stir_all_tasks(model);
	act(model, step);
	if (!quiet)
		stir_all_tasks(model);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each sequence has a taste: a few of the operations, flags and sources. Its
 * steps then meet on the same objects far more often than uniform ones would.
 */
#include <stdlib.h>

#include "explore/model/generate.h"
#include "explore/model/model.h"

#define STEPS_LEAST 20
#define STEPS_SPREAD 50
#define PROPOSALS_MAX 2000
#define FAVOURITES 2
/* Enough samples to fill a ring of 4 KB. */
#define FLOOD 90

/* How often an operation is proposed, and in how many sequences of 100. */
static const struct {
	unsigned int weight, percent;
} odds[NR_OPS] = {
	[OP_OPEN] = { 8, 100 },	     [OP_CLOSE] = { 2, 50 },
	[OP_READ] = { 8, 100 },	     [OP_ENABLE] = { 6, 80 },
	[OP_DISABLE] = { 4, 60 },    [OP_RESET] = { 3, 30 },
	[OP_REFRESH] = { 5, 30 },    [OP_PERIOD] = { 3, 30 },
	[OP_FILTER] = { 3, 30 },     [OP_MODIFY] = { 4, 50 },
	[OP_SET_BPF] = { 3, 25 },    [OP_QUERY_BPF] = { 1, 10 },
	[OP_ENABLE_ALL] = { 2, 30 }, [OP_DISABLE_ALL] = { 1, 30 },
	[OP_MAP] = { 1, 50 },	     [OP_UNMAP] = { 1, 15 },
	[OP_REDIRECT] = { 3, 25 },   [OP_PAUSE] = { 2, 25 },
	[OP_RESUME] = { 3, 80 },     [OP_DRAIN] = { 4, 80 },
	[OP_POLL] = { 3, 50 },	     [OP_SIGNALS] = { 3, 80 },
	[OP_WORK] = { 10, 100 },     [OP_FORK] = { 2, 45 },
	[OP_THREAD] = { 2, 35 },     [OP_EXEC] = { 1, 20 },
	[OP_EXIT] = { 3, 70 },	     [OP_MOVE] = { 3, 40 },
	[OP_ENTER] = { 1, 10 },	     [OP_SPIN] = { 3, 25 },
	[OP_BLOCK] = { 1, 100 },     [OP_RENAME] = { 2, 40 },
	[OP_MAP_CODE] = { 2, 30 },   [OP_MAP_DATA] = { 1, 15 },
};

/* In how many sequences of 100 a flag appears, where that is not the usual. */
#define USUAL_FLAG_PERCENT 25
static const unsigned int flag_percent[NR_FLAGS] = {
	[T_DISABLED] = 50,   [T_INHERIT] = 55,	   [T_INHERIT_STAT] = 40,
	[T_READ_TIMES] = 75, [T_READ_GROUP] = 40,  [T_READ_LOST] = 40,
	[T_TASK] = 50,	     [T_WHOLE_GROUP] = 60, [T_EXCLUDE_USER] = 10,
	[T_COMM] = 50,	     [T_EXCLUSIVE] = 5,	   [T_MMAP] = 40,
	[T_MMAP2] = 50,	     [T_FREQ] = 8,	   [T_SIGTRAP] = 15,
	[T_SCARCE] = 60,     [T_DROPS] = 85,
};

static const enum counted common_sources[] = {
	COUNTS_NOTHING,	   COUNTS_TASK_CLOCK, COUNTS_CPU_CLOCK,
	COUNTS_FAULTS,	   COUNTS_FAULTS,     COUNTS_TRACEPOINT,
	COUNTS_TRACEPOINT, COUNTS_TRACEPOINT, COUNTS_TRACEPOINT,
	COUNTS_UPROBE,	   COUNTS_WORD0,      COUNTS_WORD0,
};

struct generator {
	const struct recipe *recipe;
	struct sequence *sequence;
	struct model model;
	unsigned short random[3];
	unsigned int weights[NR_OPS], total_weight;
	u64 flags;
	int sources[FAVOURITES];
	bool cgroups, cpus;
};

/* POSIX fixes the numbers of nrand48(). Its low bits are the weak ones. */
static int below(struct generator *g, size_t limit)
{
	return (int)((u64)nrand48(g->random) * limit >> 31);
}

static bool chance(struct generator *g, unsigned int percent)
{
	return (unsigned int)below(g, 100) < percent;
}

/* Neighbouring seeds must not give neighbouring states. */
static void seed_random(struct generator *g, u64 seed, u64 number)
{
	const u64 odd = 0x9e3779b97f4a7c15ULL;
	u64 state = (seed + 1) * odd;

	for (size_t i = 0; i < ARRAY_SIZE(g->random); i++) {
		state = ((state ^ state >> 31) + number) * odd;
		g->random[i] = state >> 48;
	}
}

static bool is_able(const struct generator *g, unsigned int abilities)
{
	return !(abilities & ~g->recipe->abilities);
}

static void choose_taste(struct generator *g)
{
	for (size_t op = 0; op < NR_OPS; op++) {
		g->weights[op] = chance(g, odds[op].percent) * odds[op].weight;
		g->total_weight += g->weights[op];
	}
	for (size_t flag = 0; flag < NR_FLAGS; flag++) {
		if (chance(g, flag_percent[flag] ?: USUAL_FLAG_PERCENT) &&
		    is_able(g, trait_words[flag].ability))
			g->flags |= BIT_ULL(flag);
	}
	for (size_t i = 0; i < FAVOURITES; i++) {
		do {
			g->sources[i] = common_sources[below(
				g, ARRAY_SIZE(common_sources))];
		} while (!is_able(g, counted_words[g->sources[i]].ability));
	}
	/* To close one of these takes as long as a thousand steps. */
	if (is_able(g, CAN_PROBE) && chance(g, 1))
		g->sources[1] = COUNTS_UPROBE_PMU;
	if (is_able(g, CAN_PROBE_KERNEL) && chance(g, 1))
		g->sources[1] = COUNTS_KPROBE_PMU;
	if (is_able(g, CAN_USE_TEST_PMU) && chance(g, 30))
		g->sources[0] = COUNTS_TEST_PMU;
	g->cgroups = chance(g, 20);
	g->cpus = chance(g, 15);
}

static int some_event(struct generator *g)
{
	int chosen = 0, seen = 0;

	for_each_open(event, &g->model) {
		if (!below(g, ++seen))
			chosen = number_of(event);
	}
	return chosen;
}

static int some_task(struct generator *g)
{
	int chosen = 0, seen = 0;

	if (g->model.spinner != NONE && chance(g, 75))
		return g->model.spinner;
	for (int task = 0; task < TASKS_MAX; task++) {
		if (g->model.tasks[task].alive && !below(g, ++seen))
			chosen = task;
	}
	return chosen;
}

static int some_word(struct generator *g)
{
	return COUNTS_WORD0 + below(g, NR_COUNTED - COUNTS_WORD0);
}

static int some_source(struct generator *g)
{
	const int source = g->sources[below(g, FAVOURITES)];

	return is_watchpoint(source) ? some_word(g) : source;
}

static void follow_leader(struct generator *g, struct step *step)
{
	const u64 alike = TRAIT(INHERIT) | TRAIT(INHERIT_THREAD) |
			  TRAIT(MONOTONIC);
	const struct model_event *leader = &g->model.events[some_event(g)];

	step->leader = number_of(leader);
	step->flags = (step->flags & ~alike) | (leader->traits & alike);
	step->task = leader->made.task;
	step->cgroup = leader->made.cgroup;
	step->cpu = leader->made.cpu;
	if (chance(g, 15))
		step->cpu = below(g, NR_PLACES + 1) - 1;
	if (chance(g, 5))
		step->task = some_task(g);
	if (chance(g, 5))
		step->flags ^= TRAIT(MONOTONIC);
}

/* Without this, most opens with the rarer flags would be refused or idle. */
static void suit_flags(struct generator *g, struct step *step)
{
	if (step->period == NONE)
		step->flags &= ~(TRAIT(FREQ) | TRAIT(SIGTRAP));
	if (step->counted != COUNTS_TEST_PMU)
		step->flags &= ~TRAIT(SCARCE);
	if (step->counted == COUNTS_KPROBE_PMU && chance(g, 80))
		step->flags |= TRAIT(KERNEL);
	if (step->flags & TRAIT(SIGTRAP) && chance(g, 90))
		step->flags |= TRAIT(REMOVE_ON_EXEC);
	if (opens_cpu_wide(step))
		step->flags &= ~(OF_TASKS | SIDE_BAND);
}

static void propose_open(struct generator *g, struct step *step)
{
	for (step->event = 0; step->event < EVENTS_MAX - 1 &&
			      g->model.events[step->event].opened;)
		step->event++;
	step->counted = some_source(g);
	if (g->cgroups && chance(g, 60)) {
		step->cgroup = below(g, NR_CGROUPS);
		step->flags &= ~(TRAIT(INHERIT) | TRAIT(INHERIT_STAT));
	} else if (!g->cpus || chance(g, 40)) {
		step->task = some_task(g);
	}
	/* An inherited event has a ring only if it is for one CPU. */
	if (chance(g, step->task == NONE	   ? 95 :
		      step->flags & TRAIT(INHERIT) ? 60 :
						     25))
		step->cpu = chance(g, 70) ? CPU_HOME : CPU_AWAY;
	if (step->counted >= COUNTS_TRACEPOINT && chance(g, 70))
		step->period = chance(g, 60) ? 1 : 2 + below(g, 3);
	if (step->event && chance(g, 40))
		follow_leader(g, step);
	suit_flags(g, step);
}

static struct step propose(struct generator *g, enum op op)
{
	const unsigned int args = op_words[op].required;
	struct step step = step_of(op);

	for (size_t flag = 0; flag < NR_FLAGS; flag++) {
		if (g->flags & op_words[op].flags & BIT_ULL(flag) &&
		    chance(g, 55))
			step.flags |= BIT_ULL(flag);
	}
	if (op == OP_OPEN) {
		propose_open(g, &step);
		return step;
	}
	for (size_t arg = 0; arg < NR_ARGS; arg++) {
		if (args & 1U << arg)
			step.args[arg] = below(g, arg_words[arg].most + 1);
	}
	if (args & ARG(EVENT))
		step.event = some_event(g);
	if (args & ARG(TASK))
		step.task = some_task(g);
	if (args & ARG(CHILD)) {
		for (step.child = 1; step.child < TASKS_MAX - 1 &&
				     g->model.tasks[step.child].born;)
			step.child++;
	}
	if (args & ARG(TIMES))
		step.times = 1 + below(g, op == OP_WORK ? 6 : 3);
	if (op == OP_WORK && chance(g, 3))
		step.times = FLOOD;
	if (op == OP_WORK)
		step.counted =
			chance(g, 80) ?
				g->model.events[some_event(g)].made.counted :
				some_source(g);
	if (op == OP_WORK && step.counted != COUNTS_FAULTS)
		step.flags = 0;
	if (op == OP_MODIFY)
		step.counted = some_word(g);
	if (op == OP_PERIOD && !step.flags && chance(g, 95))
		step.period = 1 + below(g, 4);
	if (op == OP_REDIRECT && chance(g, 85))
		step.into = some_event(g);
	return step;
}

static bool meets_avoided(const struct generator *g, const struct step *step)
{
	struct model after;

	if (!g->recipe->avoids)
		return false;
	after = g->model;
	model_assume(&after, step);
	for_each_open(event, &after) {
		if (g->recipe->avoids(event, step))
			return true;
	}
	return false;
}

static bool take(struct generator *g, struct step step)
{
	if (!is_able(g, step_abilities(&step)) ||
	    !step_is_allowed(&g->model, &step) ||
	    (refusal_of(&g->model, &step) &&
	     !chance(g, step.into == NONE && step.leader == NONE ? 15 : 60)) ||
	    meets_avoided(g, &step))
		return false;
	model_assume(&g->model, &step);
	g->sequence->steps[g->sequence->nr++] = step;
	return true;
}

static void take_on(struct generator *g, enum op op, int event)
{
	struct step step = step_of(op);

	step.event = event;
	take(g, step);
}

static enum op some_op(struct generator *g)
{
	int left = below(g, g->total_weight);
	enum op op = 0;

	while ((left -= (int)g->weights[op]) >= 0)
		op++;
	return op;
}

static void take_by(struct generator *g, enum op op, int task)
{
	struct step step = propose(g, op);

	step.task = task;
	take(g, step);
}

/* What the event has asked for should also come about. */
static void exercise(struct generator *g, const struct step *open)
{
	if (open->task == NONE || !is_open(&g->model.events[open->event]))
		return;
	if (g->weights[OP_SET_BPF] && is_probe(open->counted) &&
	    chance(g, 60)) {
		struct step attach = propose(g, OP_SET_BPF);

		attach.event = open->event;
		attach.flags = TRAIT(DROPS);
		take(g, attach);
	}
	if (open->flags & TRAIT(INHERIT) && chance(g, 35))
		take_by(g, chance(g, 50) ? OP_FORK : OP_THREAD, open->task);
	if (open->flags & TRAIT(ENABLE_ON_EXEC) && chance(g, 25))
		take_by(g, OP_EXEC, open->task);
	if (is_watchpoint(open->counted) && chance(g, 25)) {
		struct step modify = propose(g, OP_MODIFY);

		modify.event = open->event;
		take(g, modify);
	}
}

/* A change shows only in the work that follows it. */
static void follow_up(struct generator *g, const struct step *step)
{
	const u64 writes = TRAIT(TASK) | TRAIT(INHERIT_STAT);

	if (step->op == OP_OPEN && chance(g, 75) &&
	    (step->period != NONE || step->flags & writes))
		take_on(g, OP_MAP, step->event);
	if (step->op == OP_OPEN)
		exercise(g, step);
	if (step->op != OP_WORK && step->op != OP_SPIN && chance(g, 40))
		take(g, propose(g, OP_WORK));
}

void generate(const struct recipe *recipe, u64 number,
	      struct sequence *sequence)
{
	struct generator g = { .recipe = recipe, .sequence = sequence };
	size_t length;

	sequence->nr = 0;
	model_init(&g.model, 0, false);
	seed_random(&g, recipe->seed, number);
	choose_taste(&g);
	length = STEPS_LEAST + below(&g, STEPS_SPREAD);
	for (int i = 0; i < PROPOSALS_MAX && sequence->nr < length; i++) {
		const struct step step =
			propose(&g, g.model.events[0].opened || chance(&g, 10) ?
					    some_op(&g) :
					    OP_OPEN);

		if (take(&g, step))
			follow_up(&g, &step);
	}
	for (int event = 0; event < EVENTS_MAX; event++) {
		take_on(&g, OP_READ, event);
		take_on(&g, OP_DRAIN, event);
		take_on(&g, OP_SIGNALS, event);
	}
}

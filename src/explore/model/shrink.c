// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "explore/model/model.h"
#include "explore/model/shrink.h"

struct shrinker {
	struct sequence *best;
	shows_fn shows;
	void *context;
	bool improved;
};

static bool adopt(struct shrinker *s, struct sequence *candidate)
{
	sequence_prune(candidate);
	if (!s->shows(candidate, s->context))
		return false;
	*s->best = *candidate;
	s->improved = true;
	return true;
}

static void cut(struct sequence *sequence, size_t first, size_t nr)
{
	sequence->nr -= nr;
	memmove(&sequence->steps[first], &sequence->steps[first + nr],
		(sequence->nr - first) * sizeof(struct step));
}

static bool drop_run(struct shrinker *s, size_t first, size_t nr)
{
	struct sequence candidate = *s->best;

	cut(&candidate, first, nr);
	return adopt(s, &candidate);
}

/* A step takes with it the later ones that it made possible. */
static void drop_steps(struct shrinker *s)
{
	for (size_t nr = s->best->nr / 2; nr; nr /= 2) {
		for (size_t first = 0; first + nr <= s->best->nr;) {
			if (!drop_run(s, first, nr))
				first += nr;
		}
	}
}

/* It takes much work to fill a ring, but not many steps. */
static void gather_work(struct shrinker *s)
{
	for (size_t into = 0; into < s->best->nr; into++) {
		for (size_t from = s->best->nr; from-- > into + 1;) {
			struct sequence candidate = *s->best;
			struct step *kept = &candidate.steps[into];
			const struct step *dropped = &candidate.steps[from];

			if (from >= candidate.nr || kept->op != OP_WORK ||
			    dropped->op != OP_WORK ||
			    kept->counted != dropped->counted)
				continue;
			kept->times =
				min(kept->times + dropped->times, TIMES_MAX);
			cut(&candidate, from, 1);
			adopt(s, &candidate);
		}
	}
}

/* Gives the steps from @first to @last another value for @arg, and fewer flags. */
static bool simplify(struct shrinker *s, size_t first, size_t last,
		     enum arg arg, int value, u64 flags)
{
	struct sequence candidate = *s->best;
	bool changed = false;

	for (size_t i = first; i <= last && i < candidate.nr; i++) {
		struct step *step = &candidate.steps[i];

		changed |= step->flags & flags;
		step->flags &= ~flags;
		if (arg == NR_ARGS || step->args[arg] <= value ||
		    (value == NONE && op_words[step->op].required & 1U << arg))
			continue;
		step->args[arg] = value;
		changed = true;
	}
	return changed && adopt(s, &candidate);
}

static void simplify_range(struct shrinker *s, size_t first, size_t last)
{
	static const struct {
		enum arg arg;
		int value;
	} plainer[] = {
		{ ARG_TASK, 0 },   { ARG_LEADER, NONE }, { ARG_CPU, NONE },
		{ ARG_CPU, 0 },	   { ARG_PERIOD, NONE }, { ARG_PERIOD, 1 },
		{ ARG_PERIOD, 2 }, { ARG_TIMES, 1 },	 { ARG_TIMES, 2 },
		{ ARG_TIMES, 3 },
	};

	simplify(s, first, last, NR_ARGS, 0, ~0ULL);
	for (size_t flag = 0; flag < NR_FLAGS; flag++)
		simplify(s, first, last, NR_ARGS, 0, BIT_ULL(flag));
	for (size_t i = 0; i < ARRAY_SIZE(plainer); i++)
		simplify(s, first, last, plainer[i].arg, plainer[i].value, 0);
}

void shrink(struct sequence *sequence, shows_fn shows, void *context)
{
	struct shrinker s = { sequence, shows, context, true };

	while (s.improved) {
		s.improved = false;
		drop_steps(&s);
		gather_work(&s);
		/* The members of a group can change some things only together. */
		simplify_range(&s, 0, STEPS_MAX);
		for (size_t i = 0; i < sequence->nr; i++)
			simplify_range(&s, i, i);
	}
}

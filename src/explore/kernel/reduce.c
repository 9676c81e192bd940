// SPDX-License-Identifier: GPL-2.0-only
#include "explore/kernel/perform.h"
#include "explore/kernel/reduce.h"
#include "explore/model/shrink.h"
#include "util/clock.h"

/* What shows this many times in a row is taken not to turn on a race. */
#define STEADY 4
#define TRIES_IF_STEADY 2
/* Where each try has to wait for a timeout, shrinking gives up. */
#define PATIENCE_NS (40 * NSEC_PER_SEC)

struct pursuit {
	const struct fixture *fixture;
	struct mismatch *mismatch;
	int tries;
	u64 deadline;
};

static bool shows_again(const struct sequence *sequence, void *context)
{
	const struct pursuit *pursuit = context;
	struct mismatch mismatch;

	for (int i = 0; i < pursuit->tries && sequence->nr &&
			monotonic_ns() < pursuit->deadline;
	     i++) {
		if (!perform(pursuit->fixture, sequence, &mismatch) &&
		    mismatches_are_alike(&mismatch, pursuit->mismatch)) {
			*pursuit->mismatch = mismatch;
			return true;
		}
	}
	return false;
}

bool reduce(const struct fixture *fixture, struct evidence *evidence)
{
	struct pursuit pursuit = { fixture, &evidence->mismatch, REPLAYS,
				   monotonic_ns() + PATIENCE_NS };
	struct sequence *sequence = &evidence->sequence;
	int shown = 0;

	if (!shows_again(sequence, &pursuit))
		return false;
	pursuit.tries = 1;
	while (shown < STEADY && shows_again(sequence, &pursuit))
		shown++;
	pursuit.tries = shown == STEADY ? TRIES_IF_STEADY : REPLAYS;
	shrink(sequence, shows_again, &pursuit);
	sequence->nr = evidence->mismatch.step;
	return true;
}

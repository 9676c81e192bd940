/* SPDX-License-Identifier: GPL-2.0-only */
/* The search of --explore and --replay, which workers carry out side by side. */
#ifndef EXPLORE_KERNEL_SEARCH_H
#define EXPLORE_KERNEL_SEARCH_H

#include <stdatomic.h>

#include "explore/kernel/reduce.h"

#define FINDINGS_MAX 64
/* A worker then makes way for a new process, and so for a new timeout. */
#define SLICE_NS (10 * 1000000000ULL)

/* What the lists of known failures say of a mismatch. */
struct known_match {
	const void *bug; /* the same for the same entry, or NULL for none */
	bool excused;
};

struct finding {
	atomic_bool complete;
	atomic_ullong times;
	bool confirmed;
	struct known_match known;
	u64 number; /* of the sequence that first showed it */
	struct evidence evidence;
};

/* In shared memory. */
struct search {
	u64 seed;
	u64 first, stride; /* the numbers of our sequences */
	u64 end; /* on the monotonic clock */
	const struct sequence *replay; /* the only one, or NULL */
	bool races;
	struct known_match (*look_up)(const struct mismatch *mismatch);

	atomic_bool stop;
	atomic_ullong begun, sequences, steps;
	atomic_uint nr_claimed; /* can pass FINDINGS_MAX */
	struct finding findings[FINDINGS_MAX];
	/* What each worker is performing, in case it never returns. */
	struct sequence performing[];
};

/* Set both before a worker's supervisor is forked. */
extern struct search *shared_search;
extern unsigned int own_worker;

/* A case, outside the table, that searches for one slice. */
extern const struct test_case worker_case;

bool search_is_over(const struct search *search);
/* Whether both are one bug, and @finding says all that @other does. */
bool finding_covers(const struct finding *finding, const struct finding *other);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* A value that the model did not allow. */
#ifndef EXPLORE_MODEL_MISMATCH_H
#define EXPLORE_MODEL_MISMATCH_H

#include "explore/model/state.h"
#include "util/strbuf.h"

struct mismatch {
	int step; /* from 1; or 0 if there is no mismatch */
	char what[48];
	bool is_errno;
	s64 actual;
	struct range expected;
	/* Those of the event that it is about. */
	int counted;
	u64 traits;
	/* How the stand-alone program gets the value. */
	char expression[96];
	/* Where a step broke down and so gave no value, the reason. */
	char breakdown[200];
};

/* "expected count 2, got 1, with tracepoint sampling rearmed" */
void mismatch_describe(const struct mismatch *mismatch, struct strbuf *out);
/* The same value, wrong in the same direction. */
bool mismatches_are_alike(const struct mismatch *a, const struct mismatch *b);
/* Whether @other is like the shrunk @finding, and has all that this took. */
bool mismatch_explains(const struct mismatch *finding,
		       const struct mismatch *other);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What became of one case between two runs. */
#ifndef RESULTS_CHANGE_H
#define RESULTS_CHANGE_H

#include "report/result.h"

/* A case with several repeats has the highest of their grades. */
enum grade {
	GRADE_ABSENT,
	GRADE_PASS,
	GRADE_RETRIED,
	GRADE_SKIP,
	GRADE_KNOWN,
	GRADE_FAILED,
	NR_GRADES,
};

enum change {
	CHANGE_FAILS,
	CHANGE_KNOWN,
	CHANGE_OFTENER,
	CHANGE_SKIPS,
	CHANGE_SETTINGS,
	CHANGE_MISSING,
	CHANGE_RETRIES, /* this is worse only under --fail-flaky */
	CHANGE_FIXED,
	CHANGE_RUNS,
	CHANGE_OTHER,
	CHANGE_NEW,
	NO_CHANGE,
};

/* The results of a case in one run. */
struct repeats {
	const struct result **items;
	size_t nr;
	const struct result *shown; /* the worst, or NULL if there is none */
};

enum grade grade_of(const struct result *result);
const char *grade_name(enum grade grade);
/* Appends why @result failed, masked as a signature is. */
void add_masked_reason(struct strbuf *out, const struct result *result);

/* It may show another of the @new, and adds to @detail what its reason lacks. */
enum change change_between(const struct repeats *old, struct repeats *new,
			   bool fail_flaky, struct strbuf *detail);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs side by side, and what changed from the last but one to the last. */
#ifndef REPORT_COMPARE_H
#define REPORT_COMPARE_H

#include "report/stored.h"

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
	CHANGE_SKIPS,
	CHANGE_MISSING,
	CHANGE_RETRIES, /* this is worse only under --fail-flaky */
	CHANGE_FIXED,
	CHANGE_RUNS,
	CHANGE_OTHER,
	CHANGE_NEW,
	NO_CHANGE,
};

struct row {
	const struct stored_result *newest; /* which names the case */
	const struct result **cells; /* one for each run, or NULL */
	enum change change;
};

struct comparison {
	const struct stored_run *runs;
	size_t nr_runs;
	bool fail_flaky;
	/* If set, the earlier runs count only for the cases that the last has. */
	bool narrowed;

	struct row *rows; /* in table order */
	size_t nr;
	size_t count[NO_CHANGE + 1];
	struct word_list setbacks; /* of the run as a whole */
	/* The names, of the last two runs, that differ anywhere. */
	struct word_list facts;
};

/* The caller sets the first fields. With one run, each failure is a change. */
void compare(struct comparison *comparison);
void comparison_release(struct comparison *comparison);

enum grade grade_of(const struct result *result);
const char *grade_name(enum grade grade);
const char *change_heading(const struct comparison *comparison,
			   enum change change);
bool change_is_worse(const struct comparison *comparison, enum change change);
/* How many things got worse. */
size_t comparison_worse(const struct comparison *comparison);
/* What a row's last result says of itself. */
const char *row_reason(const struct comparison *comparison,
		       const struct row *row);

#endif

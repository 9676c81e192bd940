/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs side by side, and what changed from the last but one to the last. */
#ifndef RESULTS_COMPARE_H
#define RESULTS_COMPARE_H

#include "results/change.h"
#include "results/stored.h"

struct row {
	const struct stored_result *newest; /* which names the case */
	const struct result **cells; /* one for each run, or NULL */
	enum change change;
	struct strbuf detail;
};

struct comparison {
	const struct stored_run *runs;
	size_t nr_runs;
	bool fail_flaky;
	/* If set, a case that the last run lacks counts only if this says so. */
	bool (*is_selected)(const struct entry *entry,
			    const struct origin *origin);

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

const char *change_heading(const struct comparison *comparison,
			   enum change change);
bool change_is_worse(const struct comparison *comparison, enum change change);
bool warning_is_new(const struct comparison *comparison,
		    const struct kernel_warning *warning);
/* How many things got worse. */
size_t comparison_worse(const struct comparison *comparison);
/* What changed in a row, or else what its last result says of itself. */
const char *row_reason(const struct comparison *comparison,
		       const struct row *row);

#endif

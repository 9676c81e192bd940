/* SPDX-License-Identifier: GPL-2.0-only */
/* --baseline and --html: a look back at a run that has ended. */
#ifndef RUN_CLI_BASELINE_H
#define RUN_CLI_BASELINE_H

#include "results/compare.h"
#include "run/plan/options.h"

struct review {
	struct stored_run *runs; /* the oldest first, with room for one more */
	size_t nr;
	struct sink html;
};

/* Loads the results in @paths, and opens the page. Returns an exit code. */
int review_open(struct review *review, const struct options *options,
		const char *const paths[], size_t nr);
/* Replaces the page of an earlier run, which a crash would leave in place. */
void review_begin(struct review *review);
/* Adds the run that @report has kept. Returns false if that is unreadable. */
bool review_add(struct review *review, const struct report *report);
/*
 * Writes the page and, of two runs or more, the changes to @text_fd. Returns
 * whether anything got worse.
 */
bool review_write(struct review *review, const struct options *options,
		  int text_fd);
/* Returns whether the page was written. */
bool review_close(struct review *review);

#endif

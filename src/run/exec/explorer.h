/* SPDX-License-Identifier: GPL-2.0-only */
/* What the runner asks of the explorer, which a build may leave out. */
#ifndef RUN_EXEC_EXPLORER_H
#define RUN_EXEC_EXPLORER_H

#include "run/exec/kmsg.h"
#include "run/plan/options.h"

struct explorer {
	/* Its number is 0. Known failures name its case explore.finding. */
	const struct suite *suite;
	/* Reads the steps of --replay, or complains and returns false. */
	bool (*load)(const char *path);
	/*
	 * @rows are the catalogue's entries for its suite. It sets @plan: one
	 * result for the search, and one for each finding.
	 */
	void (*run)(const struct options *options, const struct entry *rows,
		    struct kernel_watch *watch, struct plan *plan);
	void (*report)(struct report *report);
	void (*release)(void);
};

/* Its address is NULL without src/explore. */
extern const struct explorer explorer __attribute__((weak));

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* A run or a merge, from opening its reports to its exit code. */
#ifndef RUN_EXEC_RUN_H
#define RUN_EXEC_RUN_H

#include "results/stored_run.h"
#include "run/exec/kmsg.h"
#include "run/plan/need_set.h"

#define UNWRITABLE "since a report cannot be written"

/* The caller sets the first group of fields. */
struct run {
	const struct options *options;
	struct plan plan;
	/* Begins and fills the report. Returns why it stopped short, or NULL. */
	const char *(*work)(struct run *run);

	struct origin origin;
	struct report report;
	struct sink page; /* of --html */
	struct kernel_watch watch;
	struct need_set unmet; /* those of --require that failed a case */
	struct ending ending;
	bool failed;
	/* Optional: what became of a job in a run that this one continues. */
	const struct stored_result *(*find_earlier)(const struct entry *entry,
						    unsigned int repeat);
};

/* These return the exit code. */
int run_here(struct run *run);
/* For results from elsewhere. @fill begins the report, and calls run_end(). */
int run_reports(struct run *run, int (*fill)(struct run *run));
int run_end(struct run *run, const struct ending *ending);

#endif

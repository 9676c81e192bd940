/* SPDX-License-Identifier: GPL-2.0-only */
/* --resume: what a run had done when it was cut off. */
#ifndef RUN_PLAN_RESUME_H
#define RUN_PLAN_RESUME_H

#include "results/stored.h"
#include "run/plan/options.h"

/* Zero it for a run that resumes nothing. */
struct resumption {
	struct strbuf text;
	struct stored_run run; /* its results are in order of name */
};

/* Gives @options the file's selection, if they have none. Both complain. */
bool resume_load(struct resumption *resumption, struct options *options);
/* Whether it was a run of these cases, on this kernel. */
bool resume_fits(const struct resumption *resumption, const struct plan *plan,
		 const struct origin *now);
/* Its result or its start, or NULL. */
const struct stored_result *resume_find(const struct resumption *resumption,
					const struct entry *entry,
					unsigned int repeat);
void resume_release(struct resumption *resumption);

#endif

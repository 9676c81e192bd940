/* SPDX-License-Identifier: GPL-2.0-only */
/* The shards of one run, joined again. */
#ifndef RESULTS_MERGE_H
#define RESULTS_MERGE_H

#include "report/report.h"
#include "results/stored.h"

/* It points into the shards. Each result has an entry of its own in the plan. */
struct merger {
	struct origin origin;
	struct plan plan;
	struct result *results;
	struct ending ending;
	u64 ns;
	struct strbuf stopped;
};

/* Complains and returns false if they are not of one run. Release it either way. */
bool merge(const struct stored_run *shards, size_t nr, struct merger *merger);
void merger_release(struct merger *merger);

#endif

// SPDX-License-Identifier: GPL-2.0-only
/* --merge: the results of shards, reported as one run. */
#include <stdlib.h>

#include "results/merge.h"
#include "run/cli/stored_needs.h"
#include "run/exec/run.h"
#include "run/plan/part.h"
#include "util/alloc.h"

static struct merger merger;

static int report_merger(struct run *run)
{
	struct report *report = &run->report;

	report->origin = &merger.origin;
	if (!report_begin(report))
		return EXIT_CODE_FAILED;
	report->start_ns -= merger.ns;
	for (size_t i = 0; i < merger.ending.nr_warnings; i++)
		report_warning(report, &merger.ending.warnings[i]);
	for (size_t i = 0; i < merger.plan.nr; i++) {
		report_finished(report, &merger.results[i]);
		report_result(report, &merger.results[i]);
	}
	return run_end(run, &merger.ending);
}

static int merge_files(const struct options *options,
		       const struct catalog *catalog UNUSED,
		       const struct plan *plan UNUSED)
{
	const char *const *paths = (const char *const *)options->operands.items;
	const size_t nr = options->operands.nr;
	struct stored_run *shards = xcalloc(nr, sizeof(*shards));
	bool good = true;
	int code = EXIT_CODE_USAGE;

	for (size_t i = 0; i < nr && good; i++)
		good = stored_load(paths[i], &shards[i]);
	if (good)
		requirements_check_stored(&options->policy, shards, nr);
	if (good && merge(shards, nr, &merger))
		code = run_reports(&(struct run){ .options = options,
						  .plan = merger.plan },
				   report_merger);
	merger_release(&merger);
	for (size_t i = 0; i < nr; i++)
		stored_release(&shards[i]);
	free(shards);
	return code;
}

COMMAND(MERGE, TAKES_CATALOG, merge_files);

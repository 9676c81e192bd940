// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "run/exec/interrupt.h"
#include "run/exec/requirement.h"
#include "run/exec/resident.h"
#include "run/exec/run.h"
#include "run/plan/part.h"
#include "util/alloc.h"
#include "util/file.h"

/* Creates @dir and its parents. */
static bool prepare_artifacts(const char *dir)
{
	char *path = xasprintf("%s/.", dir);
	int error = 0;

	for (char *slash = path; !error && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (access(path, F_OK) && mkdir(path, 0777) && errno != EEXIST)
			error = errno;
		*slash = '/';
	}
	if (!error && faccessat(AT_FDCWD, path, W_OK | X_OK, 0))
		error = errno;
	free(path);
	return !error ||
	       complain("cannot write to %s: %s", dir, strerror(error));
}

/* A part may excuse failures, but not a run that was left undone. */
int run_end(struct run *run, const struct ending *ending)
{
	const struct options *options = run->options;
	const u64 *count = run->report.totals.count;
	const bool selected = run->report.origin->selectors.nr ||
			      options->replay;

	report_end(&run->report, ending);
	run->failed = count[STATUS_FAILED] || ending_blames_kernel(ending);
	call_parts(end_run, run);
	if (run->failed || ending->stopped || ending->nr_unmet)
		return EXIT_CODE_FAILED;
	if (!count[STATUS_SUCCESS] && !count[STATUS_FAILED] &&
	    (options->report.tap || options->diff || !selected))
		return EXIT_CODE_ALL_SKIPPED;
	return EXIT_CODE_OK;
}

static int open_reports(struct run *run)
{
	const struct options *options = run->options;
	int err;

	for_each_part(part, open_run) {
		const int code = part->open_run(run);

		if (code)
			return code;
	}
	if (options->artifacts && !prepare_artifacts(options->artifacts))
		return EXIT_CODE_FAILED;
	err = report_open(&run->report, &options->report, &run->plan,
			  &run->page);
	if (err)
		return err == -EINVAL ? EXIT_CODE_USAGE : EXIT_CODE_FAILED;
	run->report.origin = &run->origin;
	call_parts(begin_run, run);
	return EXIT_CODE_OK;
}

int run_reports(struct run *run, int (*fill)(struct run *run))
{
	const int code = open_reports(run) ?: fill(run);
	bool written = report_close(&run->report);

	for_each_part(part, close_run)
		written &= part->close_run(run);
	return written ? code : EXIT_CODE_FAILED;
}

static void take_warning(struct kernel_warning *warning, bool has_grown,
			 void *report)
{
	call_parts(kernel_warned, warning);
	if (has_grown)
		report_warning(report, warning);
}

static int work_and_watch(struct run *run)
{
	struct kernel_watch *watch = &run->watch;
	struct ending *ending = &run->ending;
	int code;

	keep_program_resident();
	interrupt_catch();
	kernel_watch_start(watch);
	watch->splats.seen = take_warning;
	watch->splats.context = &run->report;
	machine_add(&run->origin.machine, "kernel_log",
		    watch->kmsg >= 0 ? "watched" : "unreadable");
	ending->stopped = run->work(run);
	if (!ending->stopped)
		requirements_check(&run->options->policy, &run->unmet, ending);
	kernel_watch_stop(watch);
	ending->warnings = watch->splats.warnings;
	ending->nr_warnings = watch->splats.nr;
	code = run_end(run, ending);
	ending_release(ending);
	need_set_release(&run->unmet);
	splats_release(&watch->splats);
	return code;
}

int run_here(struct run *run)
{
	const struct options *options = run->options;
	const struct report_options *wanted = &options->report;
	struct origin *origin = &run->origin;
	int code = EXIT_CODE_USAGE;

	*origin = (struct origin){ .shard = options->shard,
				   .nr_shards = options->nr_shards,
				   .repeats = options->repeats,
				   .selection = run->plan.selection };
	origin_start(origin);
	word_list_append(&origin->selectors, &options->operands);
	word_list_append(&origin->skips, &options->skips);
	word_list_append(&origin->required, &options->required);
	if (wanted->tap || wanted->json || wanted->junit || wanted->resume ||
	    wanted->keeps_json)
		machine_describe(&origin->machine);
	call_parts(describe, &origin->machine);
	if (!options->mark_kernel_log || kernel_log_mark("starting"))
		code = run_reports(run, work_and_watch);
	origin_release(origin);
	interrupt_deliver();
	return code;
}

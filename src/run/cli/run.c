// SPDX-License-Identifier: GPL-2.0-only
/* A run or a merge, from opening its reports to its exit code. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "results/merge.h"
#include "run/cli/baseline.h"
#include "run/cli/commands.h"
#include "run/exec/explorer.h"
#include "run/exec/interrupt.h"
#include "run/exec/requirement.h"
#include "run/exec/resident.h"
#include "run/exec/schedule.h"
#include "run/exec/tools.h"
#include "run/plan/xfail.h"
#include "util/alloc.h"
#include "util/file.h"

#define UNWRITABLE "since a report cannot be written"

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

/* The cases of @plan; a search, given @rows; or the results of a @merger. */
struct request {
	const struct options *options;
	struct plan plan;
	const struct resumption *resumption;
	const struct entry *rows;
	const struct merger *merger;

	struct origin origin;
	struct report report;
	struct review review;
};

/* A baseline excuses failures, but not a run that was left undone. */
static int end_report(struct request *request, const struct ending *ending)
{
	const struct options *options = request->options;
	const u64 *count = request->report.totals.count;
	const bool selected = request->report.origin->selectors.nr ||
			      options->replay;
	bool failed;

	report_end(&request->report, ending);
	failed = count[STATUS_FAILED] || ending_blames_kernel(ending);
	if (options->report.keeps_json) {
		const bool worse =
			!review_add(&request->review, &request->report) ||
			review_write(&request->review, options, STDERR_FILENO);

		failed = options->baseline ? worse : failed;
	}
	if (failed || ending->stopped || ending->nr_unmet)
		return EXIT_CODE_FAILED;
	if (!count[STATUS_SUCCESS] && !count[STATUS_FAILED] &&
	    (options->report.tap || options->diff || !selected))
		return EXIT_CODE_ALL_SKIPPED;
	return EXIT_CODE_OK;
}

static void take_warning(struct kernel_warning *warning, bool has_grown,
			 void *context)
{
	struct request *request = context;

	if (xfail_names_warning(&request->options->xfails, warning))
		warning->fails_run = false;
	if (has_grown)
		report_warning(&request->report, warning);
}

/* Its plan is known only afterwards, so the files begin twice. */
static const char *explore(struct request *request, struct kernel_watch *watch)
{
	struct report *report = &request->report;

	report->provisional = true;
	if (!report_begin(report))
		return UNWRITABLE;
	explorer.run(request->options, request->rows, watch, &request->plan);
	splats_end(&watch->splats);
	report->provisional = false;
	if (!report_begin(report))
		return UNWRITABLE;
	for (size_t i = 0; i < watch->splats.nr; i++)
		report_warning(report, &watch->splats.warnings[i]);
	explorer.report(report);
	return interrupted() ? INTERRUPTED : NULL;
}

/* What failed a run before it was cut off still does. */
static void keep_earlier_ending(struct request *request, struct splats *splats,
				struct ending *ending)
{
	const struct ending *earlier = &request->resumption->run.ending;

	for (size_t i = 0; i < earlier->nr_warnings; i++) {
		struct kernel_warning warning = earlier->warnings[i];

		warning.resumed = true;
		report_warning(&request->report, &warning);
		splats_keep(splats, &warning);
	}
	ending_add_unmet(ending, earlier);
}

static const char *run_cases(struct request *request,
			     struct kernel_watch *watch, struct ending *ending,
			     struct need_set *reported)
{
	if (!report_begin(&request->report))
		return UNWRITABLE;
	if (request->resumption)
		keep_earlier_ending(request, &watch->splats, ending);
	return schedule_run(request->options, request->resumption,
			    &request->report, watch, reported);
}

static int run_and_report(struct request *request)
{
	const struct options *options = request->options;
	struct kernel_watch watch;
	struct need_set reported = {};
	struct ending ending = {};
	int code;

	keep_program_resident();
	interrupt_catch();
	kernel_watch_start(&watch);
	watch.splats.seen = take_warning;
	watch.splats.context = request;
	machine_add(&request->origin.machine, "kernel_log",
		    watch.kmsg >= 0 ? "watched" : "unreadable");
	if (request->rows)
		ending.stopped = explore(request, &watch);
	else
		ending.stopped = run_cases(request, &watch, &ending, &reported);
	if (!ending.stopped)
		requirements_check(&options->policy, &reported, &ending);
	kernel_watch_stop(&watch);
	ending.warnings = watch.splats.warnings;
	ending.nr_warnings = watch.splats.nr;
	code = end_report(request, &ending);
	if (request->rows)
		explorer.release();
	ending_release(&ending);
	need_set_release(&reported);
	splats_release(&watch.splats);
	return code;
}

static int report_merger(struct request *request)
{
	const struct merger *merger = request->merger;
	struct report *report = &request->report;

	report->origin = &merger->origin;
	if (!report_begin(report))
		return EXIT_CODE_FAILED;
	report->start_ns -= merger->ns;
	for (size_t i = 0; i < merger->ending.nr_warnings; i++)
		report_warning(report, &merger->ending.warnings[i]);
	for (size_t i = 0; i < merger->plan.nr; i++) {
		report_finished(report, &merger->results[i]);
		report_result(report, &merger->results[i]);
	}
	return end_report(request, &merger->ending);
}

static int open_reports(struct request *request)
{
	const struct options *options = request->options;
	const struct resumption *resumption = request->resumption;
	struct report *report = &request->report;
	const int err = report_open(report, &options->report, &request->plan,
				    &request->review.html);

	if (err)
		return err == -EINVAL ? EXIT_CODE_USAGE : EXIT_CODE_FAILED;
	review_begin(&request->review);
	report->origin = &request->origin;
	if (resumption) {
		const struct stored_run *run = &resumption->run;

		report->earlier.offset = run->body_start;
		report->earlier.size = run->body_end - run->body_start;
		report->earlier.data =
			strbuf_str(&resumption->text) + run->body_start;
	}
	return EXIT_CODE_OK;
}

static int carry_out(struct request *request)
{
	const struct options *options = request->options;
	int code = review_open(&request->review, options, &options->baseline,
			       !!options->baseline);

	if (!code && options->artifacts &&
	    !prepare_artifacts(options->artifacts))
		code = EXIT_CODE_FAILED;
	code = code ?: open_reports(request);
	if (!code)
		code = request->merger ? report_merger(request) :
					 run_and_report(request);
	if (!report_close(&request->report))
		code = EXIT_CODE_FAILED;
	return review_close(&request->review) ? code : EXIT_CODE_FAILED;
}

static int run_here(struct request *request)
{
	const struct options *options = request->options;
	const struct report_options *wanted = &options->report;
	struct origin *origin = &request->origin;
	int code = EXIT_CODE_USAGE;

	*origin = (struct origin){ .shard = options->shard,
				   .nr_shards = options->nr_shards,
				   .repeats = options->repeats,
				   .selection = request->plan.selection };
	origin_start(origin);
	word_list_append(&origin->selectors, &options->operands);
	word_list_append(&origin->skips, &options->skips);
	word_list_append(&origin->required, &options->required);
	if (wanted->tap || wanted->json || wanted->junit || wanted->resume ||
	    wanted->keeps_json)
		machine_describe(&origin->machine);
	machine_add(&origin->machine, "perf_version", perf_version());
	if ((!options->mark_kernel_log || kernel_log_mark("starting")) &&
	    (!request->resumption ||
	     resume_fits(request->resumption, &request->plan, origin)))
		code = carry_out(request);
	origin_release(origin);
	interrupt_deliver();
	return code;
}

int command_run(const struct options *options, const struct plan *plan,
		const struct resumption *resumption)
{
	return run_here(
		&(struct request){ options, *plan, .resumption = resumption });
}

int command_explore(const struct options *options, const struct entry *rows)
{
	if (options->replay && !explorer.load(options->replay))
		return EXIT_CODE_USAGE;
	return run_here(&(struct request){ options, .rows = rows });
}

int command_merge(const struct options *options)
{
	const char *const *paths = (const char *const *)options->operands.items;
	const size_t nr = options->operands.nr;
	struct stored_run *shards = xcalloc(nr, sizeof(*shards));
	bool good = true;
	struct merger merger = {};
	int code = EXIT_CODE_USAGE;

	for (size_t i = 0; i < nr && good; i++)
		good = stored_load(paths[i], &shards[i]);
	if (good)
		requirements_check_stored(&options->policy, shards, nr);
	if (good && merge(shards, nr, &merger))
		code = carry_out(&(struct request){ options, merger.plan,
						    .merger = &merger });
	merger_release(&merger);
	for (size_t i = 0; i < nr; i++)
		stored_release(&shards[i]);
	free(shards);
	return code;
}

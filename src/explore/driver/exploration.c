// SPDX-License-Identifier: GPL-2.0-only
/* --explore and --replay: a search, reported as a run. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "attempt/signature.h"
#include "explore/driver/finding_files.h"
#include "explore/driver/workers.h"
#include "explore/model/steps_file.h"
#include "run/exec/interrupt.h"
#include "run/exec/make_result.h"
#include "run/exec/run.h"
#include "run/plan/part.h"
#include "run/plan/xfail.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/helper.h"
#include "util/quote.h"

#define DESCRIPTION_SIZE 80

enum {
	ROW_SEARCH,
	ROW_FINDING
};

static const struct test_case rows_of_explorer[] = {
	[ROW_SEARCH] = { 1, "search",
			 .description =
				 "Take steps, and judge each by the model" },
	[ROW_FINDING] = { 2, "finding",
			  .description =
				  "A step that the model does not allow" },
};

static const struct suite explorer_suite = {
	.name = "explore",
	.description = "Explore sequences of calls",
	.cases = rows_of_explorer,
	.nr_cases = ARRAY_SIZE(rows_of_explorer),
};

struct exploration {
	const struct options *options;
	size_t nr;
	struct entry entries[1 + FINDINGS_MAX];
	struct test_case cases[1 + FINDINGS_MAX];
	char descriptions[1 + FINDINGS_MAX][DESCRIPTION_SIZE];
	struct result results[1 + FINDINGS_MAX];
};

static struct exploration *under_way;
static const struct entry *rows; /* of its suite, in the catalogue */
static struct sequence replayed;

/* As if a case had failed one check. */
static struct verdict judge_mismatch(const struct mismatch *mismatch,
				     struct facts *facts)
{
	struct strbuf reason = {}, masked = {};

	mismatch_describe(mismatch, &reason);
	*facts = (struct facts){ .end = ATTEMPT_FAILED,
				 .checks = mismatch->step,
				 .failures.nr = 1 };
	snprintf(facts->reason, REASON_SIZE, "%s", reason.data);
	snprintf(facts->failures.reasons[0], REASON_SIZE, "%s", reason.data);
	signature_mask(&masked, reason.data);
	journal_list_addf(
		&facts->signatures, FAILURE_FINDING ": %s%s", masked.data,
		mismatch->is_errno || mismatch->breakdown[0] ? "" :
		mismatch->actual < mismatch->expected.low    ? " (too low)" :
							       " (too high)");
	strbuf_release(&masked);
	strbuf_release(&reason);
	return verdict_of(facts, 1, &under_way->options->policy);
}

static struct known_match look_up(const struct mismatch *mismatch)
{
	const struct xfail_refs *xfails = rows[ROW_FINDING].xfails;
	struct result result = {};
	struct facts facts;
	const struct verdict verdict = judge_mismatch(mismatch, &facts);
	const struct xfail *listed, *shipped;

	word_list_put(&result.signatures, verdict.signatures.text);
	listed = xfail_find(&xfails[XFAIL_LISTED], &verdict, &facts, &result);
	shipped = xfail_find(&xfails[XFAIL_SHIPPED], &verdict, &facts, &result);
	result_release(&result);
	return (struct known_match){
		listed ?: shipped,
		listed || (shipped && under_way->options->policy.excuse_shipped)
	};
}

static struct result *add_result(struct exploration *self,
				 const struct entry *row)
{
	const size_t nth = self->nr++;
	struct entry *entry = &self->entries[nth];
	char *name = nth ? xasprintf("%s_%zu", row->name, nth) :
			   xstrdup(row->name);

	self->cases[nth] = *row->test;
	self->cases[nth].number = nth + 1;
	*entry = (struct entry){
		.suite = row->suite,
		.test = &self->cases[nth],
		.name = name,
		.index = nth,
	};
	snprintf(entry->number, sizeof(entry->number), "0.%zu", nth + 1);
	self->results[nth] =
		(struct result){ .entry = entry, .repeat = 1, .attempts = 1 };
	return &self->results[nth];
}

static void set_replay(struct exploration *self, struct result *result,
		       char *path)
{
	struct strbuf *rerun = &self->entries[result->entry->index].rerun;

	if (!path)
		return;
	strbuf_addf(&result->artifact, "%s", path);
	strbuf_addf(rerun, "--replay ");
	quote_shell(rerun, path);
	free(path);
}

static char *save_finding(const struct exploration *self,
			  const struct finding *finding, struct result *result)
{
	const struct evidence *evidence = &finding->evidence;
	struct strbuf comment = {};
	char *path;

	mismatch_describe(&evidence->mismatch, &comment);
	comment.data[strcspn(comment.data, "\r\n")] = '\0';
	path = finding_files_save(
		self->options->artifacts ?: ".", &evidence->sequence,
		self->options->race ? NULL : &evidence->mismatch, comment.data,
		result);
	strbuf_release(&comment);
	return path;
}

/* A known bug has its reproducer, so files of it go only where they are asked for. */
static bool is_worth_saving(const struct options *options,
			    const struct finding *finding)
{
	return !finding->known.bug ||
	       (options->artifacts && !finding->known.excused);
}

static void add_steps(struct result *result, const struct sequence *sequence)
{
	for (size_t i = 0; i < sequence->nr; i++) {
		step_print(&sequence->steps[i], &result->notes);
		strbuf_add(&result->notes, "\n", 1);
	}
}

static void add_finding(struct exploration *self, const struct finding *finding,
			u64 times)
{
	const struct entry *row = &rows[ROW_FINDING];
	const struct options *options = self->options;
	struct outcome *outcome = xcalloc(1, sizeof(*outcome));
	const struct verdict verdict =
		judge_mismatch(&finding->evidence.mismatch, &outcome->facts);
	struct result *result = add_result(self, row);
	struct entry *entry = &self->entries[result->entry->index];

	/* Parsers key their results on descriptions. */
	snprintf(self->descriptions[entry->index], DESCRIPTION_SIZE,
		 "Finding %zu, %s", entry->index,
		 finding->evidence.mismatch.what);
	self->cases[entry->index].description =
		self->descriptions[entry->index];
	if (!finding->known.excused)
		add_steps(result, &finding->evidence.sequence);
	/* The entries for other bugs have nothing to do with this one. */
	if (finding->known.bug)
		memcpy(entry->xfails, row->xfails, sizeof(entry->xfails));
	make_result(result, &verdict, outcome, options);
	free(outcome);
	if (options->replay) {
		if (options->artifacts)
			free(save_finding(self, finding, result));
		set_replay(self, result, xstrdup(options->replay));
		return;
	}
	strbuf_addf(&result->notes,
		    "seen %llu time%s, first in sequence %llu\n", times,
		    times == 1 ? "" : "s", finding->number);
	if (is_worth_saving(options, finding))
		set_replay(self, result, save_finding(self, finding, result));
	else if (!finding->known.excused)
		strbuf_addf(&entry->rerun, "--explore %llu --seed %llu",
			    options->explore_ns / NSEC_PER_SEC + 1,
			    options->seed);
}

static void note_unconfirmed(struct exploration *self,
			     const struct finding *finding, u64 times)
{
	struct result *search = &self->results[0];

	strbuf_addf(&search->notes,
		    "seen %llu time%s, but not in %d replays: ", times,
		    times == 1 ? "" : "s", REPLAYS);
	mismatch_describe(&finding->evidence.mismatch, &search->notes);
	strbuf_add(&search->notes, "\n", 1);
	if (is_worth_saving(self->options, finding))
		free(save_finding(self, finding, search));
}

/* Workers find one bug at the same moment, or a plainer form of it later. */
static size_t representative(const struct search *search, size_t of)
{
	for (size_t i = 0; i < FINDINGS_MAX; i++) {
		const struct finding *other = &search->findings[i];
		const struct finding *own = &search->findings[of];

		if (i != of && other->complete && finding_covers(other, own) &&
		    (i < of || !finding_covers(own, other)))
			return representative(search, i);
	}
	return of;
}

static void add_findings(struct exploration *self, const struct search *search)
{
	u64 times[FINDINGS_MAX] = {};

	for (size_t i = 0; i < FINDINGS_MAX; i++) {
		if (search->findings[i].complete)
			times[representative(search, i)] +=
				search->findings[i].times;
	}
	for (size_t i = 0; i < FINDINGS_MAX; i++) {
		const struct finding *finding = &search->findings[i];

		if (times[i] && finding->confirmed)
			add_finding(self, finding, times[i]);
		else if (times[i])
			note_unconfirmed(self, finding, times[i]);
	}
}

static void sum_up(struct exploration *self, const struct search *search,
		   const struct sequence *last)
{
	const struct options *options = self->options;
	struct result *result = &self->results[0];

	result->attempts = 1;
	result->checks = min((u64)search->steps, (u64)UINT_MAX);
	if (result->status == STATUS_SUCCESS) {
		strbuf_addf(&result->reason, "%llu steps in %llu sequences",
			    (u64)search->steps, (u64)search->sequences);
		if (!search->replay)
			strbuf_addf(&result->reason, " of seed %llu",
				    search->seed);
	}
	if (search->nr_claimed >= FINDINGS_MAX)
		strbuf_addf(&result->notes, "stopped at %d findings\n",
			    FINDINGS_MAX);
	if (options->replay)
		set_replay(self, result, xstrdup(options->replay));
	else if (last->nr)
		set_replay(self, result,
			   finding_files_save(
				   options->artifacts ?: ".", last, NULL,
				   "the search failed during these steps",
				   result));
	else
		strbuf_addf(&self->entries[0].rerun, "--explore 1");
}

/* Sets @plan: one result for the search, and one for each finding. */
static void explore(const struct options *options, struct kernel_watch *watch,
		    struct plan *plan)
{
	const struct sequence *replay = options->replay ? &replayed : NULL;
	const size_t nr_workers = replay || options->race ? 1 : options->jobs;
	const size_t size =
		sizeof(struct search) + nr_workers * sizeof(struct sequence);
	struct search *search = map_for_helpers(size);
	struct exploration *self = xcalloc(1, sizeof(*self));
	const u64 start = monotonic_ns();
	struct result *result;
	struct sequence last;

	if (!search)
		err(EXIT_CODE_FAILED, "no memory for the search");
	self->options = options;
	under_way = self;
	search->seed = options->seed;
	search->first = options->shard - 1;
	search->stride = options->nr_shards;
	search->end = start + options->explore_ns;
	search->replay = replay;
	search->races = options->race;
	search->look_up = look_up;
	/* Now, in case the kernel does not survive. */
	if (!replay)
		fprintf(stderr, "Exploring with --seed %llu\n", search->seed);

	result = add_result(self, &rows[ROW_SEARCH]);
	result->attempts = 0;
	workers_run(search, nr_workers, options, watch, result, &last);
	result->ns = monotonic_ns() - start;
	sum_up(self, search, &last);
	add_findings(self, search);
	munmap(search, size);
	*plan = (struct plan){ self->entries, self->nr, .repeats = 1 };
}

static void report_results(struct report *report)
{
	const struct exploration *self = under_way;

	report->start_ns -= self->results[0].ns;
	for (size_t i = 0; i < self->nr; i++) {
		report_started(report, &self->entries[i], 1, false);
		report_finished(report, &self->results[i]);
		report_result(report, &self->results[i]);
	}
}

static void release_results(void)
{
	struct exploration *self = under_way;

	for (size_t i = 0; self && i < self->nr; i++) {
		free(self->entries[i].name);
		strbuf_release(&self->entries[i].rerun);
		result_release(&self->results[i]);
	}
	free(self);
}

/* Its plan is known only afterwards, so the files begin twice. */
static const char *explore_and_report(struct run *run)
{
	struct splats *splats = &run->watch.splats;
	struct report *report = &run->report;

	report->provisional = true;
	if (!report_begin(report))
		return UNWRITABLE;
	explore(run->options, &run->watch, &run->plan);
	splats_end(splats);
	report->provisional = false;
	if (!report_begin(report))
		return UNWRITABLE;
	for (size_t i = 0; i < splats->nr; i++)
		report_warning(report, &splats->warnings[i]);
	report_results(report);
	return interrupted() ? INTERRUPTED : NULL;
}

static int run_explorer(const struct options *options,
			const struct catalog *catalog,
			const struct plan *plan UNUSED)
{
	struct run run = { options, .work = explore_and_report };
	int code;

	if (options->replay && !finding_files_load(options->replay, &replayed))
		return EXIT_CODE_USAGE;
	rows = catalog->entries + catalog->nr - explorer_suite.nr_cases;
	code = run_here(&run);
	release_results();
	return code;
}

COMMAND(EXPLORE, TAKES_CATALOG, run_explorer);

/* Its number is 0, so no selector takes it. Known failures name explore.finding. */
static bool add_suite(struct options *options UNUSED, struct catalog *catalog)
{
	catalog_add_suite(catalog, &explorer_suite);
	return true;
}

PART(explorer, .rank = PART_ADDS_LAST_CASES, .load = add_suite);

// SPDX-License-Identifier: GPL-2.0-only
/* The text of perf test, which CI systems scrape. */
#include <string.h>

#include "report/report.h"
#include "report/sanitize.h"
#include "report/summary.h"
#include "report/terminal.h"

#define COLUMN_MIN 60
#define COLUMN_MAX 100
#define LOG_PREFIX "    | "

static struct summary summary;
static const struct suite *current_suite;
static u64 suite_count[NR_STATUSES]; /* since its heading */
static size_t column;

static void add_label(struct strbuf *out, const struct entry *entry,
		      bool of_suite)
{
	if (of_suite || entry->script)
		strbuf_addf(out, "%3u: %s", entry->suite->number,
			    entry->suite->description);
	else
		strbuf_addf(out, "%3u.%u: %s", entry->suite->number,
			    entry->test->number, entry->test->description);
}

static size_t label_len(const struct entry *entry, bool of_suite)
{
	struct strbuf label = {};
	size_t len;

	add_label(&label, entry, of_suite);
	len = label.len;
	strbuf_release(&label);
	return len;
}

static void add_padded_label(struct strbuf *out, const struct entry *entry,
			     bool of_suite)
{
	const size_t end = out->len + column;

	add_label(out, entry, of_suite);
	strbuf_addf(out, "%*s:", end > out->len ? (int)(end - out->len) : 1,
		    "");
}

static void perf_begin(const struct report *report, struct sink *sink UNUSED)
{
	const struct plan *plan = report->plan;

	summary_init(&summary, plan->nr);
	current_suite = NULL;
	column = COLUMN_MIN;
	for (size_t i = 0; i < plan->nr; i++) {
		column = max(column, label_len(&plan->entries[i], true) + 1);
		column = max(column, label_len(&plan->entries[i], false) + 1);
	}
	column = min(column, (size_t)COLUMN_MAX);
}

static void add_verdict(struct strbuf *out, const struct result *result)
{
	struct strbuf verdict = {};

	if (result->status == STATUS_SKIPPED) {
		strbuf_addf(&verdict, "Skip (");
		sanitize_field(&verdict, strbuf_str(&result->reason));
		strbuf_addf(&verdict, ")");
	} else {
		strbuf_addf(&verdict,
			    result->status == STATUS_FAILED ? "FAILED!" : "Ok");
	}
	add_padded_label(out, result->entry, result->whole_suite);
	strbuf_add(out, " ", 1);
	add_coloured(out, result->status, verdict.data);
	strbuf_add(out, "\n", 1);
	strbuf_release(&verdict);
}

/* The line that one of perf's shell tests would print. */
static void add_own_line(struct strbuf *out, const struct result *result)
{
	strbuf_addf(out, "%s [%s", result->entry->test->description,
		    status_name(result->status));
	if (result->reason.len)
		strbuf_addf(out, result->status == STATUS_SUCCESS ? ", " : " ");
	sanitize_field(out, strbuf_str(&result->reason));
	strbuf_addf(out, "]\n");
}

/*
 * CKI looks for the verdict after the suite's description, which its heading
 * lacks. It ignores letter case, and no other scraper counts lower case.
 */
static void end_suite(const struct report *report, struct strbuf *out)
{
	const char *word = NULL;

	if (suite_count[STATUS_FAILED])
		word = "failed";
	else if (suite_count[STATUS_SUCCESS])
		word = "ok";
	else if (suite_count[STATUS_SKIPPED])
		word = "skipped";
	if (word && report->options->verbose > 1 && !report->options->stream)
		strbuf_addf(out, "%s: %s\n", current_suite->description, word);
	memset(suite_count, 0, sizeof(suite_count));
}

static bool is_first_of_suite(const struct report *report,
			      const struct result *result)
{
	const size_t index = result->entry->index;

	return result->repeat == 1 &&
	       (!index ||
		report->plan->entries[index - 1].suite != result->entry->suite);
}

static void perf_result(const struct report *report, struct sink *sink,
			const struct result *result)
{
	const struct report_options *options = report->options;
	const bool failed = result->status == STATUS_FAILED;
	const bool new_suite = result->entry->suite != current_suite;
	struct strbuf *out = &sink->pending;

	summary_add(&summary, result);
	if (new_suite)
		end_suite(report, out);
	current_suite = result->entry->suite;
	if (result->whole_suite) {
		if (is_first_of_suite(report, result))
			add_verdict(out, result);
		return;
	}
	if (new_suite && !result->entry->script) {
		add_padded_label(out, result->entry, true);
		strbuf_add(out, "\n", 1);
	}
	if (!result->entry->script)
		suite_count[result->status]++;
	add_verdict(out, result);
	if (options->verbose || failed ||
	    (result->status == STATUS_SUCCESS && result->reason.len)) {
		add_own_line(out, result);
		if (options->verbose)
			sanitize_block(out, LOG_PREFIX, &result->log);
		else
			sanitize_snippet(out, LOG_PREFIX, &result->log,
					 options->snippet_lines);
		sanitize_block(out, LOG_PREFIX, &result->notes);
		if (options->verbose)
			sanitize_block(out, LOG_PREFIX, &result->transcript);
	}
}

static void perf_warning(struct sink *sink,
			 const struct kernel_warning *warning)
{
	strbuf_addf(&sink->pending, "Kernel warning during the run\n");
	sanitize_block(&sink->pending, LOG_PREFIX, &warning->text);
}

static void perf_end(const struct report *report, struct sink *sink,
		     const struct ending *ending)
{
	const u64 *count = report->totals.count;
	struct strbuf *out = &sink->pending;

	end_suite(report, out);
	summary_print(&summary, report, out);
	for (size_t i = 0; i < ending->nr_warnings; i++) {
		strbuf_addf(out, "Kernel warning above, ");
		sanitize_line(out, ending->warnings[i].signature.data);
		strbuf_addf(out, "\n");
	}
	/* Some scrapers ignore the exit status, and look only for this word. */
	if (ending_blames_kernel(ending))
		strbuf_addf(
			out,
			"No warning from perf, BPF or tracing code: FAILED!\n");
	for (size_t i = 0; i < ending->nr_unmet; i++) {
		strbuf_addf(out, "The need ");
		sanitize_field(out, ending->unmet[i].reason.data);
		strbuf_addf(out, ": FAILED!\n");
	}
	if (ending->stopped)
		strbuf_addf(out, "The run is incomplete, %s: FAILED!\n",
			    ending->stopped);
	strbuf_addf(out, "%llu Success, %llu Failed, %llu Skipped\n",
		    count[STATUS_SUCCESS], count[STATUS_FAILED],
		    count[STATUS_SKIPPED]);
	if (report->options->as_perf)
		summary_print_as_perf(&summary, report, out);
	summary_release(&summary);
}

FORMAT(perf, .view = VIEW_LONG, .begin = perf_begin, .warning = perf_warning,
       .result = perf_result, .end = perf_end);

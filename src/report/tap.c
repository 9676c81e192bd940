// SPDX-License-Identifier: GPL-2.0-only
/* Flat TAP. A test line holds nothing that varies, as parsers make it an id. */
#include "report/report.h"
#include "report/sanitize.h"

/* After a bare "# ", kselftest's parsers would find nested results in a log. */
#define LOG_PREFIX "# | "

static u64 nr_lines;

static u64 nr_planned(const struct report *report)
{
	return (u64)report->plan->nr * report->plan->repeats;
}

static void tap_begin(const struct report *report, struct sink *sink)
{
	const u64 nr = nr_planned(report);
	const struct machine *machine = &report->origin->machine;

	strbuf_addf(&sink->pending, "TAP version 13\n1..%llu%s\n", nr,
		    nr ? "" : " # SKIP empty shard");
	for (size_t i = 0; i < machine->nr; i++)
		strbuf_addf(&sink->pending, "# %s = %s\n",
			    machine->facts[i].name, machine->facts[i].value);
}

static void add_diagnostics(const struct report *report, struct strbuf *out,
			    const struct result *result)
{
	if (result->reason.len) {
		strbuf_addf(out, "# %s, ", status_name(result->status));
		sanitize_line(out, result->reason.data);
		strbuf_add(out, "\n", 1);
	}
	sanitize_block(out, LOG_PREFIX, &result->log);
	sanitize_block(out, LOG_PREFIX, &result->notes);
	if (report->options->verbose)
		sanitize_block(out, LOG_PREFIX, &result->transcript);
}

/*
 * The last result waits for the end. What fails the run as a whole comes before
 * it, as a KTAP parser reads no more results than the plan promised.
 */
static struct result last_result;

/* KTAP has diagnostics before their result, but Linaro's parser looks after it. */
static void add_result(const struct report *report, struct strbuf *out,
		       const struct result *result)
{
	if (!report->options->trailing_logs)
		add_diagnostics(report, out, result);
	strbuf_addf(out, "%s %llu %s%s\n",
		    result->status == STATUS_FAILED ? "not ok" : "ok",
		    ++nr_lines, result->entry->name,
		    result->known_failure	     ? " # XFAIL" :
		    result->status == STATUS_SKIPPED ? " # SKIP" :
						       "");
	if (report->options->trailing_logs)
		add_diagnostics(report, out, result);
}

static void tap_result(const struct report *report, struct sink *sink,
		       const struct result *result)
{
	if (nr_lines + 1 == nr_planned(report))
		result_copy(&last_result, result);
	else
		add_result(report, &sink->pending, result);
}

static void tap_warning(struct sink *sink, const struct kernel_warning *warning)
{
	strbuf_addf(&sink->pending, "# Kernel warning during the run\n");
	sanitize_block(&sink->pending, LOG_PREFIX, &warning->text);
}

static void tap_end(const struct report *report, struct sink *sink,
		    const struct ending *ending)
{
	const u64 *count = report->totals.count;
	const u64 xfail = report->totals.known_failures;
	const u64 xpass = report->totals.unexpected_passes;
	struct strbuf *out = &sink->pending;

	if (ending_blames_kernel(ending))
		strbuf_addf(out, "not ok %llu " WARNING_NAME "\n", ++nr_lines);
	for (size_t i = 0; i < ending->nr_unmet; i++)
		strbuf_addf(out, "# %s\nnot ok %llu require.%s\n",
			    ending->unmet[i].reason.data, ++nr_lines,
			    ending->unmet[i].name);
	if (ending->stopped)
		strbuf_addf(out, "not ok %llu run.complete\n", ++nr_lines);
	if (last_result.entry)
		add_result(report, out, &last_result);
	result_release(&last_result);
	last_result.entry = NULL;
	strbuf_addf(
		out,
		"# Totals: pass:%llu fail:%llu xfail:%llu xpass:%llu skip:%llu error:0\n",
		count[STATUS_SUCCESS] - xpass, count[STATUS_FAILED], xfail,
		xpass, count[STATUS_SKIPPED] - xfail);
	if (ending->stopped)
		strbuf_addf(out, "Bail out! %s\n", ending->stopped);
	else if (ending_blames_kernel(ending))
		strbuf_addf(out, "Bail out! kernel warning\n");
	else if (ending->nr_unmet)
		strbuf_addf(out, "Bail out! a required need is not met\n");
}

FORMAT(tap, .outputs = BIT_ULL(FORMAT_TAP), .begin = tap_begin,
       .warning = tap_warning, .result = tap_result, .end = tap_end);

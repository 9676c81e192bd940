// SPDX-License-Identifier: GPL-2.0-only
/*
 * JUnit XML. A regular file is a whole document after every case: each case
 * overwrites the closing tags, and the counts are then rewritten in place. A
 * pipe cannot be rewritten, so it gets the whole document at the end.
 *
 * A reader that sees only this file must not take a run for green when the
 * kernel warned, a required need is unmet or cases were left out, so each of
 * those is a case in error.
 */
#include <stdlib.h>
#include <string.h>

#include "report/report.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/quote.h"

#define OPENING_SIZE 320
#define COMPLETENESS "Every selected case has a result"

static const char declaration[] =
	"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
static const char closing_tags[] = "  </testsuite>\n</testsuites>\n";
static off_t body_end, file_end;
static struct strbuf held_body; /* for a pipe */

static void add_attribute(struct strbuf *out, const char *name,
			  const char *value)
{
	strbuf_addf(out, " %s=\"", name);
	quote_markup(out, value, strlen(value));
	strbuf_add(out, "\"", 1);
}

static void add_time(struct strbuf *out, u64 ns)
{
	strbuf_addf(out, " time=\"%llu.%03llu\"", ns / NSEC_PER_SEC,
		    ns % NSEC_PER_SEC / NSEC_PER_MSEC);
}

static void add_counts(struct strbuf *out, const struct totals *totals,
		       unsigned int errors)
{
	const u64 *count = totals->count;

	strbuf_addf(out, " tests=\"%llu\" failures=\"%llu\" errors=\"%u\"",
		    count[STATUS_SUCCESS] + count[STATUS_FAILED] +
			    count[STATUS_SKIPPED] + errors,
		    count[STATUS_FAILED], errors);
	add_time(out, totals->ns);
}

static void add_opening(const struct report *report, struct sink *sink,
			unsigned int errors)
{
	struct strbuf *out = &sink->pending;

	strbuf_addf(out, "%s<testsuites", sink->rewritable ? declaration : "");
	add_counts(out, &report->totals, errors);
	strbuf_addf(out, ">\n  <testsuite name=\"perf-tests\"");
	add_counts(out, &report->totals, errors);
	strbuf_addf(out, " skipped=\"%llu\">",
		    report->totals.count[STATUS_SKIPPED]);
	if (sink->rewritable)
		strbuf_addf(out, "%*s", OPENING_SIZE - (int)out->len, "");
}

static void add_error(struct strbuf *out, const char *name, const char *message)
{
	strbuf_addf(out, "    <testcase classname=\"The run as a whole\"");
	add_attribute(out, "name", name);
	strbuf_addf(out, " time=\"0\"><error");
	add_attribute(out, "message", message);
	strbuf_addf(out, "/></testcase>\n");
}

static void hold(const struct report *report, struct sink *sink,
		 unsigned int errors, bool ended)
{
	strbuf_add(&held_body, strbuf_str(&sink->pending), sink->pending.len);
	strbuf_release(&sink->pending);
	if (!ended)
		return;
	add_opening(report, sink, errors);
	strbuf_addf(&sink->pending, "%s%s", held_body.data, closing_tags);
	strbuf_release(&held_body);
}

/* Blanks may follow a document, so a disk that fills here spoils nothing. */
static void reserve(struct sink *sink, off_t end)
{
	const struct strbuf text = sink->pending;

	if (end <= file_end)
		return;
	sink->pending = (struct strbuf){};
	strbuf_addf(&sink->pending, "%*s", (int)(end - file_end), "");
	sink_flush_at(sink, file_end);
	sink->pending = text;
	file_end = end;
}

/*
 * Adds what is pending to the body of a regular file, and leaves it whole. Until
 * the run has @ended, the file says what is true if the machine dies now.
 */
static void commit(const struct report *report, struct sink *sink,
		   unsigned int errors, bool ended)
{
	const off_t offset = body_end;
	struct strbuf *out = &sink->pending;
	off_t end;

	if (!sink->rewritable) {
		hold(report, sink, errors, ended);
		return;
	}
	body_end += (off_t)out->len;
	if (!ended)
		add_error(out, COMPLETENESS, "the run has not ended");
	strbuf_addf(out, "%s", closing_tags);
	end = offset + (off_t)out->len;
	reserve(sink, end);
	sink_flush_at(sink, offset);
	if (ended)
		sink_cut(sink, end);
	add_opening(report, sink, errors + !ended);
	sink_flush_at(sink, 0);
}

static void add_property(struct strbuf *out, const char *name,
			 const char *value)
{
	strbuf_addf(out, "      <property");
	add_attribute(out, "name", name);
	add_attribute(out, "value", value);
	strbuf_addf(out, "/>\n");
}

static void junit_begin(const struct report *report, struct sink *sink)
{
	const struct machine *machine = &report->origin->machine;
	struct strbuf *out = &sink->pending;

	body_end = file_end = 0;
	if (sink->rewritable) {
		add_opening(report, sink, 0);
	} else {
		/* What cannot be written must show before any case runs. */
		strbuf_addf(out, "%s", declaration);
		sink_flush(sink);
	}
	strbuf_addf(out, "\n    <properties>\n");
	add_property(out, "runner", RUNNER_VERSION);
	for (size_t i = 0; i < machine->nr; i++)
		add_property(out, machine->facts[i].name,
			     machine->facts[i].value);
	strbuf_addf(out, "    </properties>\n");
	commit(report, sink, 0, false);
}

static void add_output(struct strbuf *out, const struct result *result)
{
	const struct strbuf *log = &result->log;

	quote_markup(out, log->data, log->len);
	if (log->len && log->data[log->len - 1] != '\n')
		strbuf_add(out, "\n", 1);
	quote_markup(out, result->notes.data, result->notes.len);
	quote_markup(out, result->transcript.data, result->transcript.len);
}

static void junit_result(const struct report *report, struct sink *sink,
			 const struct result *result)
{
	struct strbuf *out = &sink->pending, name = {};

	/* Of the results with one name, GitLab keeps only one. */
	strbuf_addf(&name, "%s", result->entry->test->description);
	if (result->repeat > 1)
		strbuf_addf(&name, " (run %u)", result->repeat);
	strbuf_addf(out, "    <testcase");
	add_attribute(out, "classname", result->entry->suite->description);
	add_attribute(out, "name", name.data);
	strbuf_release(&name);
	add_time(out, result->ns);
	strbuf_add(out, ">", 1);
	if (result->status == STATUS_SKIPPED) {
		strbuf_addf(out, "<skipped");
		add_attribute(out, "message", strbuf_str(&result->reason));
		strbuf_addf(out, "/>");
	}
	if (result->status == STATUS_FAILED) {
		strbuf_addf(out, "<failure");
		add_attribute(out, "message", strbuf_str(&result->reason));
		strbuf_add(out, ">", 1);
		add_output(out, result);
		strbuf_addf(out, "</failure>");
	} else if (result->log.len || result->notes.len) {
		strbuf_addf(out, "<system-out>");
		add_output(out, result);
		strbuf_addf(out, "</system-out>");
	}
	strbuf_addf(out, "</testcase>\n");
	commit(report, sink, 0, false);
}

static void junit_end(const struct report *report, struct sink *sink,
		      const struct ending *ending)
{
	const bool warned = ending_blames_kernel(ending);
	struct strbuf *out = &sink->pending;

	if (warned)
		add_error(out, "No warning from perf, BPF or tracing code",
			  "kernel warning");
	for (size_t i = 0; i < ending->nr_unmet; i++) {
		char *name =
			xasprintf("The need %s is met", ending->unmet[i].name);

		add_error(out, name, ending->unmet[i].reason.data);
		free(name);
	}
	if (ending->stopped)
		add_error(out, COMPLETENESS, ending->stopped);
	if (ending->nr_warnings || ending->stopped) {
		strbuf_addf(out, "    <system-err>");
		for (size_t i = 0; i < ending->nr_warnings; i++)
			quote_markup(out, ending->warnings[i].text.data,
				     ending->warnings[i].text.len);
		if (ending->stopped)
			strbuf_addf(out, "The run is incomplete, %s\n",
				    ending->stopped);
		strbuf_addf(out, "</system-err>\n");
	}
	commit(report, sink, warned + ending->nr_unmet + !!ending->stopped,
	       true);
}

FORMAT(junit, .outputs = BIT_ULL(FORMAT_JUNIT), .begin = junit_begin,
       .result = junit_result, .end = junit_end);

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report/sanitize.h"
#include "report/summary.h"
#include "util/alloc.h"

#define LINE_WIDTH 78

struct tally {
	unsigned int failures;
	char *failure; /* the first reason of each kind */
	char *skip;
	const char *bug; /* that the first failure matches, or NULL */
	struct word_list left_out; /* of the first result that has any */
	bool whole_suite;
	bool unexpected_pass;
};

void summary_init(struct summary *summary, size_t nr_entries)
{
	summary->tallies = xcalloc(nr_entries, sizeof(*summary->tallies));
	summary->nr = nr_entries;
}

static char *as_field(const struct strbuf *reason)
{
	struct strbuf field = {};

	sanitize_field(&field, strbuf_str(reason));
	return field.data ?: xstrdup("");
}

void summary_add(struct summary *summary, const struct result *result)
{
	struct tally *tally = &summary->tallies[result->entry->index];

	summary->scripts_passed += result->status == STATUS_SUCCESS &&
				   result->entry->script;
	if (result->status == STATUS_FAILED && !tally->failures++) {
		tally->failure = as_field(&result->reason);
		tally->bug = result->bug.summary;
	}
	if (result->status == STATUS_SKIPPED && !tally->skip)
		tally->skip = as_field(&result->reason);
	if (!tally->left_out.nr)
		word_list_append(&tally->left_out, &result->left_out);
	tally->whole_suite = result->whole_suite;
	tally->unexpected_pass |= result->unexpected_pass;
}

static void print_failure(const struct report *report,
			  const struct entry *entry, const struct tally *tally,
			  struct strbuf *out)
{
	strbuf_addf(out, "  %s %s", entry->number, entry->name);
	if (report->plan->repeats > 1)
		strbuf_addf(out, " (%u of %u runs)", tally->failures,
			    report->plan->repeats);
	strbuf_addf(out, " - %s\n", tally->failure);
	if (tally->bug) {
		strbuf_addf(out, "      a known bug, which --known excuses - ");
		sanitize_field(out, tally->bug);
		strbuf_add(out, "\n", 1);
	}
	strbuf_addf(out, "      rerun with ");
	add_rerun(out, report->options->rerun, "-vv", entry);
	strbuf_add(out, "\n", 1);
}

/* Prints the skips that share the cause of number @first, and forgets them. */
static void print_cause(struct summary *summary, const struct entry *entries,
			size_t first, struct strbuf *out)
{
	char *cause = xstrdup(summary->tallies[first].skip);
	const struct suite *named_suite = NULL;
	struct strbuf names = {};
	size_t column = LINE_WIDTH, nr = 0;

	for (size_t i = first; i < summary->nr; i++) {
		struct tally *tally = &summary->tallies[i];
		const char *name = tally->whole_suite ? entries[i].suite->name :
							entries[i].name;

		if (!tally->skip || strcmp(tally->skip, cause) != 0)
			continue;
		free(tally->skip);
		tally->skip = NULL;
		nr++;
		if (entries[i].suite == named_suite)
			continue;
		if (tally->whole_suite)
			named_suite = entries[i].suite;
		if (column + 1 + strlen(name) > LINE_WIDTH) {
			strbuf_addf(&names, "\n     ");
			column = 5;
		}
		strbuf_addf(&names, " %s", name);
		column += 1 + strlen(name);
	}
	strbuf_addf(out, "  %s (%zu case%s)%s\n", cause, nr, nr == 1 ? "" : "s",
		    strbuf_str(&names));
	strbuf_release(&names);
	free(cause);
}

/* A line for each cause. -v and the JSON name the settings. */
static void print_left_out(const struct summary *summary, struct strbuf *out)
{
	struct word_list causes = {};

	for (size_t i = 0; i < summary->nr; i++) {
		const struct word_list *items = &summary->tallies[i].left_out;

		for (size_t j = 0; j < items->nr; j++) {
			const char *cause = strstr(items->items[j], ", ");

			word_list_put(&causes,
				      cause ? cause + 2 : items->items[j]);
		}
	}
	if (causes.nr)
		strbuf_addf(out, "\nCauses of settings that were left out\n");
	for (size_t i = 0; i < causes.nr; i++) {
		strbuf_addf(out, "  ");
		sanitize_field(out, causes.items[i]);
		strbuf_addf(out, "\n");
	}
	word_list_release(&causes);
}

void summary_print(struct summary *summary, const struct report *report,
		   struct strbuf *out)
{
	const struct entry *entries = report->plan->entries;
	const struct totals *totals = &report->totals;
	const size_t start = out->len;

	if (totals->count[STATUS_SKIPPED])
		strbuf_addf(out, "\nCauses of skips\n");
	for (size_t i = 0; i < summary->nr; i++) {
		if (summary->tallies[i].skip)
			print_cause(summary, entries, i, out);
	}
	print_left_out(summary, out);
	if (totals->unexpected_passes)
		strbuf_addf(out, "\nUnexpected passes\n");
	for (size_t i = 0; i < summary->nr; i++) {
		if (summary->tallies[i].unexpected_pass)
			strbuf_addf(out, "  %s %s\n", entries[i].number,
				    entries[i].name);
	}
	if (totals->count[STATUS_FAILED])
		strbuf_addf(out, "\nFailures\n");
	for (size_t i = 0; i < summary->nr; i++) {
		if (summary->tallies[i].failures)
			print_failure(report, &entries[i], &summary->tallies[i],
				      out);
	}
	if (out->len > start)
		strbuf_add(out, "\n", 1);
}

/* To perf, a test without subtests is a main test. */
void summary_print_as_perf(const struct summary *summary,
			   const struct report *report, struct strbuf *out)
{
	const u64 *count = report->totals.count;

	strbuf_addf(out,
		    "\n=== Test Summary ===\n"
		    "Passed main tests : %llu\n"
		    "Passed subtests   : %llu\n"
		    "Skipped tests     : %llu\n"
		    "Failed tests      : %llu\n%s",
		    summary->scripts_passed,
		    count[STATUS_SUCCESS] - summary->scripts_passed,
		    count[STATUS_SKIPPED], count[STATUS_FAILED],
		    count[STATUS_FAILED] ? "List of failed tests:\n" : "");
	for (size_t i = 0; i < summary->nr; i++) {
		const struct entry *entry = &report->plan->entries[i];

		if (summary->tallies[i].failures)
			strbuf_addf(out, "  %5s: %s\n", entry->number,
				    entry->test->description);
	}
}

void summary_release(struct summary *summary)
{
	for (size_t i = 0; i < summary->nr; i++) {
		free(summary->tallies[i].failure);
		free(summary->tallies[i].skip);
		word_list_release(&summary->tallies[i].left_out);
	}
	free(summary->tallies);
	*summary = (struct summary){};
}

// SPDX-License-Identifier: GPL-2.0-only
/* The short view: what a person wants to know of a run, on one screen. */
#include <stdlib.h>
#include <string.h>

#include "report/causes.h"
#include "report/sanitize.h"
#include "report/terminal.h"
#include "report/wrap.h"
#include "util/alloc.h"

#define GROUPS_SHOWN 3
#define CAUSES_SHOWN 5
#define PASSES_NAMED 12
#define LOG_LINES 5
#define TRANSCRIPT_LINES 14
#define EVIDENCE "    | "
#define EVIDENCE_GOES_ON "    |     "

static struct digest digest;

static void short_begin(const struct report *report, struct sink *sink UNUSED)
{
	digest_init(&digest, report->plan);
}

static void short_result(const struct report *report UNUSED,
			 struct sink *sink UNUSED, const struct result *result)
{
	digest_add(&digest, result);
}

static size_t count_lines(const struct strbuf *text)
{
	size_t nr = 0;

	for (size_t i = 0; i < text->len; i++)
		nr += text->data[i] == '\n';
	return nr;
}

/* As much of the end of @text as takes no more than @room lines. */
static void add_tail(struct strbuf *out, const struct strbuf *text, size_t room)
{
	char *copy = xstrdup(strbuf_str(text)), *line;
	struct strbuf tail = {};

	do {
		struct strbuf longer = {};

		line = strrchr(copy, '\n') ?: copy;
		if (line[*line == '\n'])
			add_clipped(&longer, EVIDENCE, EVIDENCE_GOES_ON,
				    line + (*line == '\n'),
				    min(room, (size_t)4));
		*line = '\0';
		strbuf_addf(&longer, "%s", strbuf_str(&tail));
		if (count_lines(&longer) > room) {
			strbuf_release(&longer);
			break;
		}
		strbuf_release(&tail);
		tail = longer;
	} while (line != copy);
	strbuf_addf(out, "%s", strbuf_str(&tail));
	strbuf_release(&tail);
	free(copy);
}

static void add_claim(const struct report *report, struct strbuf *out,
		      const struct case_digest *failure)
{
	const struct entry *entry = failure->worst.entry;
	struct strbuf claim = {};

	strbuf_addf(&claim, "%s %s: %s", entry->number, entry->name,
		    entry->test->description);
	if (report->plan->repeats > 1)
		strbuf_addf(&claim, " (%u of %u runs)", failure->failures,
			    report->plan->repeats);
	add_clipped(out, "  ", "  ", claim.data, 2);
	strbuf_release(&claim);
}

static void add_reason(struct strbuf *out, const struct result *result)
{
	add_clipped(out, "    ", "    ", strbuf_str(&result->reason), 2);
}

/* The log has the source line of the first failed check, and then its callers. */
static void add_log(struct strbuf *out, const struct result *result)
{
	const char *log = strbuf_str(&result->log);
	const char *at = strstr(log, strbuf_str(&result->reason));
	char *copy, *next, *line;

	if (!at) {
		add_reason(out, result);
		add_tail(out, &result->log, LOG_LINES);
		return;
	}
	while (at > log && at[-1] != '\n')
		at--;
	next = copy = xstrdup(at);
	add_clipped(out, "    ", "    ", strsep(&next, "\n"), 4);
	for (int i = 0; i < 3 && (line = strsep(&next, "\n")) && *line; i++)
		add_clipped(out, EVIDENCE, "", line, 1);
	free(copy);
}

static void add_evidence(const struct report *report, struct strbuf *out,
			 const struct case_digest *failure)
{
	const struct result *result = &failure->worst;

	add_claim(report, out, failure);
	add_log(out, result);
	add_tail(out, &result->notes, LOG_LINES);
	if (result->transcript.len)
		strbuf_addf(out, "    Its last calls\n");
	add_tail(out, &result->transcript, TRANSCRIPT_LINES);
	strbuf_addf(out, "  For all the evidence: ");
	add_rerun(out, report->options->rerun, "-v", result->entry);
	strbuf_addf(out, "\n\n");
}

static void add_group(const struct report *report, struct strbuf *out,
		      const struct failure_group *group)
{
	char *heading = xasprintf("%zu cases %s", group->nr,
				  strbuf_str(&group->in_common));
	struct word_list others = {};

	if (group->nr > 1)
		add_clipped(out, "", "", heading, 2);
	add_claim(report, out, group->cases[0]);
	add_reason(out, &group->cases[0]->worst);
	for (size_t i = 1; i < group->nr; i++)
		word_list_addf(&others, "%s",
			       group->cases[i]->worst.entry->name);
	if (others.nr)
		add_names(out, "  Also", &others);
	strbuf_add(out, "\n", 1);
	word_list_release(&others);
	free(heading);
}

static void add_groups(const struct report *report, struct strbuf *out)
{
	const struct result *simplest = NULL;
	struct word_list rest = {};
	size_t nr;
	struct failure_group *groups = group_failures(&digest, &nr);

	for (size_t i = 0; i < nr; i++) {
		const struct result *first = &groups[i].cases[0]->worst;

		if (i < GROUPS_SHOWN) {
			add_group(report, out, &groups[i]);
			if (!simplest || length_of(first) < length_of(simplest))
				simplest = first;
		}
		for (size_t j = 0; i >= GROUPS_SHOWN && j < groups[i].nr; j++)
			word_list_addf(&rest, "%s",
				       groups[i].cases[j]->worst.entry->name);
	}
	if (rest.nr)
		add_names(out, "Other new failures:", &rest);
	if (simplest) {
		strbuf_addf(out, "For the evidence: ");
		add_rerun(out, report->options->rerun, NULL, simplest->entry);
		strbuf_addf(out, "\n\n");
	}
	word_list_release(&rest);
	failure_groups_release(groups, nr);
}

/* The one failure that the reader came for, or NULL. */
static const struct case_digest *only_failure(void)
{
	const enum standing wanted = digest.nr == 1 ? STANDING_KNOWN :
						      STANDING_NEW;

	for (size_t i = 0; i < digest.nr; i++) {
		const __auto_type each = &digest.cases[i];

		if (each->standing >= wanted)
			return digest_count(&digest, STANDING_NEW) > 1 ? NULL :
									 each;
	}
	return NULL;
}

static void add_lists(const struct report *report, struct strbuf *out)
{
	struct word_list bugs = {}, passes = {}, retried = {}, unexpected = {};
	const size_t known = digest_count(&digest, STANDING_KNOWN);
	char *label =
		xasprintf("Known bugs fail %zu case%s:", known, plural(known));

	for (size_t i = 0; i < digest.nr; i++) {
		const struct result *result = &digest.cases[i].worst;

		if (digest.cases[i].standing == STANDING_KNOWN)
			word_list_put(&bugs,
				      result->bug.id ?: result->entry->name);
		if (digest.cases[i].standing != STANDING_PASSED)
			continue;
		word_list_addf(result->unexpected_pass ? &unexpected :
			       result->attempts > 1    ? &retried :
							 &passes,
			       "%s", result->entry->name);
	}
	if (passes.nr && report->plan->nr <= PASSES_NAMED)
		add_names(out, "Passed:", &passes);
	if (retried.nr)
		add_names(out, "Passed on a retry:", &retried);
	if (unexpected.nr)
		add_names(out, "Passed in spite of a known bug:", &unexpected);
	if (bugs.nr)
		add_names(out, label, &bugs);
	word_list_release(&bugs);
	word_list_release(&passes);
	word_list_release(&retried);
	word_list_release(&unexpected);
	free(label);
}

/* Failures have the first claim on the screen. */
static void add_skips(struct strbuf *out, size_t shown)
{
	size_t nr, rest = 0;
	struct skip_cause *causes = digest_skip_causes(&digest, &nr);

	for (size_t i = 0; i < nr; i++) {
		const char *remedy = skip_remedy(causes[i].first);
		char *count = xasprintf("%4zu skipped: ", causes[i].nr);

		if (i >= shown)
			rest += causes[i].nr;
		else
			add_clipped(out, count, "",
				    strbuf_str(&causes[i].first->reason), 1);
		if (i < shown && remedy)
			add_clipped(out, "      remedy: ", "              ",
				    remedy, 2);
		free(count);
	}
	if (rest)
		strbuf_addf(out, "%4zu skipped for %zu %scause%s; see doctor\n",
			    rest, nr - shown, shown ? "other " : "",
			    plural(nr - shown));
	free(causes);
}

static void add_verdict(const struct report *report, struct strbuf *out,
			const struct ending *ending)
{
	const size_t fresh = digest_count(&digest, STANDING_NEW);
	const u64 *count = report->totals.count;
	char *failed = xasprintf("%zu new failure%s", fresh, plural(fresh));

	strbuf_addf(out, "%llu Success, %llu Failed, %llu Skipped\n",
		    count[STATUS_SUCCESS], count[STATUS_FAILED],
		    count[STATUS_SKIPPED]);
	if (fresh)
		add_coloured(out, STATUS_FAILED, failed);
	else if (ending->stopped || ending->nr_unmet ||
		 ending_blames_kernel(ending))
		add_coloured(out, STATUS_FAILED, "The run failed as a whole");
	else if (count[STATUS_FAILED])
		add_coloured(
			out, STATUS_SKIPPED,
			"Nothing is new: each failure is a known bug, which --known excuses");
	else if (count[STATUS_SUCCESS])
		add_coloured(out, STATUS_SUCCESS,
			     report->totals.known_failures ? "Nothing is new" :
							     "Nothing failed");
	else
		add_coloured(out, STATUS_SKIPPED, "Nothing passed");
	strbuf_add(out, "\n", 1);
	free(failed);
}

static void short_end(const struct report *report, struct sink *sink,
		      const struct ending *ending)
{
	const struct case_digest *only = only_failure();
	struct strbuf *out = &sink->pending;
	size_t used;

	if (only)
		add_evidence(report, out, only);
	else
		add_groups(report, out);
	used = count_lines(out);
	add_lists(report, out);
	add_skips(out, used > 20 ? 0 : used ? 2 : CAUSES_SHOWN);
	add_setbacks(out, ending);
	add_verdict(report, out, ending);
	digest_release(&digest);
}

FORMAT(short, .view = VIEW_SHORT, .begin = short_begin, .result = short_result,
       .end = short_end);

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "attempt/signature.h"
#include "run/exec/make_result.h"
#include "run/exec/tools.h"
#include "run/judge/release.h"
#include "run/plan/xfail.h"
#include "util/alloc.h"
#include "util/quote.h"

/* A script gives no reason, but most print one just before they exit. */
static void add_script_reason(struct strbuf *reason, const struct strbuf *log)
{
	struct strbuf text = {};
	const char *last = "exit status 2", *marked = NULL;
	char *next, *line, *cut;

	quote_text(&text, log->data, log->len);
	for (next = text.data; (line = strsep(&next, "\n"));) {
		line += strspn(line, " \t");
		if (*line)
			last = line;
		if (strcasestr(line, "skip"))
			marked = line;
	}
	cut = xasprintf("%.*s", WHOLE_REASON_SIZE - 1, marked ?: last);
	quote_line(reason, cut);
	free(cut);
	strbuf_release(&text);
}

static void add_signature(struct result *result, const char *signature)
{
	struct strbuf line = {};

	quote_line(&line, signature);
	word_list_put(&result->signatures, strbuf_str(&line));
	strbuf_release(&line);
}

/* One of perf's scripts makes many checks, and marks each that fails. */
static void add_script_signatures(struct result *result)
{
	char *text = xstrdup(strbuf_str(&result->log)), *next = text, *line;

	while ((line = strsep(&next, "\n"))) {
		char *mark = strstr(line, "[Failed");
		struct strbuf signature = {};

		if (!mark)
			continue;
		mark[strlen("[Failed")] = '\0';
		strbuf_addf(&signature, FAILURE_CHECK ": ");
		signature_mask(&signature, line);
		strbuf_addf(&signature, "]");
		add_signature(result, signature.data);
		strbuf_release(&signature);
	}
	free(text);
}

static void add_choices(struct result *result, const struct facts *facts)
{
	journal_list_for_each(choice, &facts->choices) {
		const size_t len = strcspn(choice, LEFT_OUT_FOR);
		struct strbuf why = {};

		if (!choice[len]) {
			word_list_addf(&result->choices, "%s", choice);
			continue;
		}
		quote_line(&why, choice + len + 1);
		word_list_addf(&result->left_out, "%.*s, %s", (int)len, choice,
			       strbuf_str(&why));
		strbuf_addf(&result->notes, "left out %.*s, %s\n", (int)len,
			    choice, strbuf_str(&why));
		strbuf_release(&why);
	}
}

static void add_hang_profile(struct result *result,
			     const struct outcome *outcome)
{
	const char *top = outcome->profile_top;

	if (!outcome->artifact[0])
		return;
	if (outcome->save_error) {
		strbuf_addf(&result->notes,
			    "cannot save the hang profile as %s: %s\n",
			    outcome->artifact, strerror(outcome->save_error));
	} else {
		strbuf_addf(&result->artifact, "%s", outcome->artifact);
		strbuf_addf(&result->reason, ", profile in ");
		quote_line(&result->reason, outcome->artifact);
		strbuf_addf(&result->notes, "hang profile %s begins\n",
			    outcome->artifact);
	}
	if (*top)
		strbuf_addf(&result->notes, "%s%s", top,
			    top[strlen(top) - 1] == '\n' ? "" : "\n");
}

static void add_outcome(struct result *result, const struct outcome *outcome)
{
	const struct facts *facts = &outcome->facts;

	result->checks = facts->checks;
	log_render(&outcome->log, &result->log);
	if (facts->end == ATTEMPT_SKIPPED)
		strbuf_addf(&result->need, "%s", facts->need);
	else
		add_choices(result, facts);
	add_hang_profile(result, outcome);
	if (journal_list_overflowed(&facts->signatures))
		add_signature(result, FAILURE_CHECK ": more than are kept");
	if (facts->kind != KIND_PROGRAM)
		return;
	if (result->status == STATUS_FAILED)
		add_script_signatures(result);
	if (result->status == STATUS_SKIPPED && !facts->start_error) {
		strbuf_release(&result->reason);
		add_script_reason(&result->reason, &result->log);
	}
	if (facts->left_behind && !facts->timed_out)
		strbuf_addf(&result->notes,
			    "killed %u process%s that the script left behind\n",
			    facts->left_behind,
			    facts->left_behind == 1 ? "" : "es");
}

static const char *only_value(const struct xfail *xfail, enum xfail_field field)
{
	return xfail->fields[field].nr ? xfail->fields[field].items[0] : NULL;
}

static void add_heading(struct result *result, const char *heading,
			const struct xfail *xfail)
{
	strbuf_addf(&result->notes, "%s%s%s\n", heading,
		    *xfail->reason ? ": " : "", xfail->reason);
}

static void name_bug(struct result *result, const char *heading,
		     const struct xfail *xfail)
{
	struct known_bug *bug = &result->bug;

	bug->id = only_value(xfail, XFAIL_BUG);
	bug->summary = xfail->reason;
	bug->fix = only_value(xfail, XFAIL_FIX);
	bug->reproducer = only_value(xfail, XFAIL_REPRODUCER);
	result->fixed_by = bug->fix;
	add_heading(result, heading, xfail);
	if (bug->fix)
		strbuf_addf(&result->notes, "fixed by %s\n", bug->fix);
	/* An entry without a symptom may well name its fix in its reason. */
	else if (xfail_is_specific(xfail))
		strbuf_addf(&result->notes, "no upstream fix is known\n");
	if (bug->reproducer)
		strbuf_addf(&result->notes, "reproducer: %s\n",
			    bug->reproducer);
	if (bug->id)
		strbuf_addf(&result->notes, "bug id: %s\n", bug->id);
}

/* For a regression case whose failure no entry accounts for. */
static void suggest_commit(struct result *result)
{
	const struct test_case *test = result->entry->test;

	if (test->fixed_in &&
	    release_is_since(running_release(), test->fixed_in)) {
		strbuf_addf(
			&result->notes,
			"the bug that this case looks for was fixed in %s, so this is another or it is back\n",
			test->fixed_in);
	} else if (test->fixed_by) {
		result->fixed_by = test->fixed_by;
		strbuf_addf(&result->notes,
			    "this kernel may lack upstream commit %s\n",
			    test->fixed_by);
	}
}

static void excuse(struct result *result)
{
	result->status = STATUS_SKIPPED;
	result->known_failure = true;
	strbuf_addf(&result->notes, EXCUSED_NOTE "%s\n",
		    strbuf_str(&result->reason));
	strbuf_release(&result->reason);
	strbuf_addf(&result->reason, "known failure");
}

/* The first entry that could excuse the case, or NULL. */
static const struct xfail *first_listing(const struct entry *entry,
					 const struct policy *policy)
{
	if (entry->xfails[XFAIL_LISTED].nr)
		return entry->xfails[XFAIL_LISTED].items[0];
	if (policy->excuse_shipped && entry->xfails[XFAIL_SHIPPED].nr)
		return entry->xfails[XFAIL_SHIPPED].items[0];
	return NULL;
}

static void explain_failure(struct result *result,
			    const struct verdict *verdict,
			    const struct facts *facts,
			    const struct policy *policy)
{
	const struct xfail_refs *xfails = result->entry->xfails;
	const struct xfail *listed =
		xfail_find(&xfails[XFAIL_LISTED], verdict, facts, result);
	const struct xfail *shipped =
		xfail_find(&xfails[XFAIL_SHIPPED], verdict, facts, result);
	const struct xfail *match = listed ?: shipped;
	const struct xfail *listing = first_listing(result->entry, policy);
	const bool excused = listed || (shipped && policy->excuse_shipped);

	if (match)
		name_bug(result,
			 excused ? "listed as a known failure" :
				   "matches a known bug",
			 match);
	else if (listing)
		add_heading(result, "this is not its known failure", listing);
	/* Only a check can show the bug: not a timeout, crash or broken probe. */
	if (facts->failures.nr && !facts->in_probe && !result->fixed_by &&
	    !(match && xfail_is_specific(match)))
		suggest_commit(result);
	if (excused)
		excuse(result);
}

static void explain_pass(struct result *result, const struct policy *policy)
{
	const struct xfail *listing = first_listing(result->entry, policy);

	if (!listing || listing->fields[XFAIL_ONLY].nr)
		return;
	add_heading(result, "listed as a known failure", listing);
	result->unexpected_pass = true;
	strbuf_addf(&result->reason, "%sunexpected pass",
		    result->reason.len ? ", " : "");
}

void make_result(struct result *result, const struct verdict *verdict,
		 const struct outcome *outcome, const struct options *options)
{
	result->status = verdict->status;
	quote_line(&result->reason, verdict->reason);
	journal_list_for_each(signature, &verdict->signatures)
		add_signature(result, signature);
	if (!outcome)
		return;
	add_outcome(result, outcome);
	if (verdict->status == STATUS_SUCCESS)
		explain_pass(result, &options->policy);
	if (verdict->status == STATUS_FAILED)
		explain_failure(result, verdict, &outcome->facts,
				&options->policy);
	else if (options->report.verbose < 2)
		strbuf_release(&result->log);
}

void make_unstarted_result(struct result *result,
			   const struct stored_result *earlier)
{
	const struct entry *entry = result->entry;

	result->status = STATUS_FAILED;
	if (earlier && !earlier->unfinished) {
		result_copy(result, &earlier->result);
		result->entry = entry;
		result->resumed = true;
	} else if (entry_lacks_tool(entry)) {
		result->status = STATUS_SKIPPED;
		result->whole_suite = true;
		strbuf_addf(&result->reason, "needs %s",
			    tool_option(entry->suite->tool));
	} else if (earlier && earlier->suspect) {
		result->attempts = 2;
		strbuf_addf(
			&result->reason,
			"the machine died twice while it ran, the second time alone");
		add_signature(result, FAILURE_CUT_OFF ": the machine died");
	} else if (entry->user_skip) {
		result->status = STATUS_SKIPPED;
		strbuf_addf(&result->reason, "user override");
	} else {
		strbuf_addf(&result->reason, "%s", entry->flaw);
		word_list_addf(&result->signatures, FAILURE_START ": %s",
			       entry->flaw);
	}
}

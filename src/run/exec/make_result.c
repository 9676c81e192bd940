// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "attempt/signature.h"
#include "run/exec/make_result.h"
#include "run/plan/part.h"
#include "util/quote.h"

void result_add_signature(struct result *result, const char *signature)
{
	struct strbuf line = {};

	quote_line(&line, signature);
	word_list_put(&result->signatures, strbuf_str(&line));
	strbuf_release(&line);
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

static void add_outcome(struct result *result, const struct outcome *outcome)
{
	const struct facts *facts = &outcome->facts;

	result->checks = facts->checks;
	log_render(&outcome->log, &result->log);
	if (facts->end == ATTEMPT_SKIPPED)
		strbuf_addf(&result->need, "%s", facts->need);
	else
		add_choices(result, facts);
	if (journal_list_overflowed(&facts->signatures))
		result_add_signature(result,
				     FAILURE_CHECK ": more than are kept");
}

void make_result(struct result *result, const struct verdict *verdict,
		 const struct outcome *outcome, const struct options *options)
{
	result->status = verdict->status;
	quote_line(&result->reason, verdict->reason);
	journal_list_for_each(signature, &verdict->signatures)
		result_add_signature(result, signature);
	if (!outcome)
		return;
	add_outcome(result, outcome);
	call_parts(explain, result, verdict, outcome, &options->policy);
	if (verdict->status != STATUS_FAILED && options->report.verbose < 2)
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
		result_add_signature(result,
				     FAILURE_CUT_OFF ": the machine died");
	} else if (entry->user_skip) {
		result->status = STATUS_SKIPPED;
		strbuf_addf(&result->reason, "user override");
	} else {
		strbuf_addf(&result->reason, "%s", entry->flaw);
		word_list_addf(&result->signatures, FAILURE_START ": %s",
			       entry->flaw);
	}
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "attempt/signature.h"
#include "attempt/table_search.h"
#include "run/exec/requirement.h"
#include "run/exec/slot.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/quote.h"

static bool suite_has_need(const struct suite *suite, const struct need *need)
{
	for (size_t i = 0; i < suite->nr_cases; i++) {
		if (case_has_need(&suite->cases[i], need->name))
			return true;
	}
	return false;
}

enum suite_tool need_lacks_tool(const struct need *need)
{
	enum suite_tool lacking = TOOL_NONE;

	for (const struct suite *const *suite = suite_table(); *suite;
	     suite++) {
		const enum suite_tool tool = (*suite)->tool;

		if (!suite_has_need(*suite, need))
			continue;
		if (!tool || tool_paths[tool])
			return TOOL_NONE;
		lacking = lacking ?: tool;
	}
	return lacking;
}

static struct verdict probe_need(const struct need *need, struct policy policy)
{
	struct task task = { .kind = KIND_PROBE, .need = need };
	struct verdict verdict = { .retry = true };
	struct slot slot = {};

	/* So that the reason is the probe's own. */
	policy.required = NULL;
	if (policy.timeout_ns)
		task.deadline = monotonic_ns() + policy.timeout_ns;
	for (unsigned int attempt = 1; verdict.retry; attempt++) {
		const int err = slot_submit(&slot, &task);

		verdict = verdict_of(err ? &(struct facts){ .start_error =
								    -err } :
					   &slot_collect(&slot)->facts,
				     attempt, &policy);
	}
	slot_release(&slot);
	return verdict;
}

static void check_requirement(const struct need *need,
			      const struct policy *policy,
			      struct ending *ending)
{
	const enum suite_tool tool = need_lacks_tool(need);
	struct verdict verdict = { .status = STATUS_SKIPPED };
	struct unmet_need *unmet;

	if (tool)
		snprintf(verdict.reason, sizeof(verdict.reason), "needs %s",
			 tool_option(tool));
	else
		verdict = probe_need(need, *policy);
	if (verdict.status == STATUS_SUCCESS)
		return;
	unmet = array_push(ending->unmet, ending->nr_unmet);
	unmet->name = need->name;
	strbuf_addf(&unmet->reason, "%s is required, ", need->name);
	quote_line(&unmet->reason, verdict.reason);
}

void requirements_check(const struct policy *policy,
			const struct need_set *reported, struct ending *ending)
{
	for (const struct need *const *need = policy->required; *need; need++) {
		if (!need_set_has(reported, *need) &&
		    !ending_lacks(ending, (*need)->name))
			check_requirement(*need, policy, ending);
	}
}

static bool probe_broke(const struct result *result)
{
	return result->signatures.nr &&
	       signature_has_kind(result->signatures.items[0], FAILURE_PROBE);
}

/* A case with the need has passed or failed, or the run required it itself. */
static bool run_speaks_of(const struct stored_run *run, const struct need *need)
{
	for (size_t i = 0; i < run->nr; i++) {
		const struct stored_result *stored = run->results[i];
		const struct test_case *test = case_named(
			suite_named(stored->suite.name), stored->test.name);

		if (stored->result.status != STATUS_SKIPPED &&
		    !probe_broke(&stored->result) &&
		    case_has_need(test, need->name))
			return true;
	}
	return word_list_has(&run->origin.required, need->name);
}

void requirements_check_stored(const struct policy *policy,
			       struct stored_run *runs, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		for (size_t j = 0; j < runs[i].nr; j++)
			result_apply_policy(&runs[i].results[j]->result,
					    policy);
	}
	for (const struct need *const *need = policy->required; *need; need++) {
		struct ending *ending = &runs->ending;
		struct unmet_need unmet = { .name = (*need)->name };
		size_t i = 0;

		while (i < nr && !run_speaks_of(&runs[i], *need))
			i++;
		if (i < nr)
			continue;
		strbuf_addf(
			&unmet.reason,
			"%s is required, and no result shows that it is met",
			unmet.name);
		*array_push(ending->unmet, ending->nr_unmet) = unmet;
	}
}

// SPDX-License-Identifier: GPL-2.0-only
#include "attempt/signature.h"
#include "attempt/table_search.h"
#include "run/cli/stored_needs.h"
#include "util/alloc.h"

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

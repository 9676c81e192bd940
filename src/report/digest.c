// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "attempt/table_search.h"
#include "report/digest.h"
#include "report/sanitize.h"
#include "report/wrap.h"
#include "util/alloc.h"

#define WARNINGS_SHOWN ((size_t)2)

void digest_init(struct digest *digest, const struct plan *plan)
{
	digest->cases = xcalloc(plan->nr, sizeof(*digest->cases));
	digest->nr = plan->nr;
}

static enum standing standing_of(const struct result *result)
{
	if (result->status == STATUS_FAILED || result->known_failure)
		return result->bug.summary || result->known_failure ?
			       STANDING_KNOWN :
			       STANDING_NEW;
	return result->status == STATUS_SUCCESS ? STANDING_PASSED :
						  STANDING_SKIPPED;
}

void digest_add(struct digest *digest, const struct result *result)
{
	struct case_digest *kept = &digest->cases[result->entry->index];
	const enum standing standing = standing_of(result);

	kept->failures += standing >= STANDING_KNOWN;
	if (standing <= kept->standing)
		return;
	kept->standing = standing;
	result_release(&kept->worst);
	result_copy(&kept->worst, result);
}

size_t digest_count(const struct digest *digest, enum standing standing)
{
	size_t nr = 0;

	for (size_t i = 0; i < digest->nr; i++)
		nr += digest->cases[i].standing == standing;
	return nr;
}

static int by_frequency(const void *left, const void *right)
{
	const struct skip_cause *a = left, *b = right;

	return (a->nr < b->nr) - (a->nr > b->nr) ?:
		       (a->first > b->first) - (a->first < b->first);
}

struct skip_cause *digest_skip_causes(const struct digest *digest, size_t *nr)
{
	struct skip_cause *causes = xcalloc(digest->nr + 1, sizeof(*causes));

	*nr = 0;
	for (size_t i = 0; i < digest->nr; i++) {
		const struct result *result = &digest->cases[i].worst;
		struct skip_cause *cause = causes;

		if (digest->cases[i].standing != STANDING_SKIPPED)
			continue;
		while (cause->nr && strcmp(strbuf_str(&cause->first->reason),
					   strbuf_str(&result->reason)) != 0)
			cause++;
		if (!cause->nr++)
			causes[(*nr)++].first = result;
	}
	qsort(causes, *nr, sizeof(*causes), by_frequency);
	return causes;
}

void digest_release(struct digest *digest)
{
	for (size_t i = 0; i < digest->nr; i++)
		result_release(&digest->cases[i].worst);
	free(digest->cases);
	*digest = (struct digest){};
}

const char *skip_remedy(const struct result *result)
{
	const struct need *need = need_named(strbuf_str(&result->need));

	return need ? need->remedy : NULL;
}

void add_setbacks(struct strbuf *out, const struct ending *ending)
{
	for (size_t i = 0; i < min(ending->nr_warnings, WARNINGS_SHOWN); i++)
		add_clipped(out, "The kernel warned: ", "",
			    ending->warnings[i].signature.data, 1);
	if (ending->nr_warnings)
		strbuf_addf(out, "  --long or dmesg shows the %zu warning%s\n",
			    ending->nr_warnings, plural(ending->nr_warnings));
	for (size_t i = 0; i < ending->nr_unmet; i++)
		add_clipped(out, "The need ", "  ",
			    ending->unmet[i].reason.data, 2);
	if (ending->stopped)
		strbuf_addf(out, "The run is incomplete, %s\n",
			    ending->stopped);
}

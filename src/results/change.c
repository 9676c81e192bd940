// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "attempt/signature.h"
#include "report/sanitize.h"
#include "results/change.h"
#include "util/alloc.h"

/* A rise in failures counts if chance gives it less often than this. */
#define SIGNIFICANCE 0.05

enum grade grade_of(const struct result *result)
{
	if (!result)
		return GRADE_ABSENT;
	if (result->status == STATUS_SUCCESS)
		return result->attempts > 1 ? GRADE_RETRIED : GRADE_PASS;
	if (result->status == STATUS_SKIPPED)
		return result->known_failure ? GRADE_KNOWN : GRADE_SKIP;
	return GRADE_FAILED;
}

const char *grade_name(enum grade grade)
{
	static const char *const names[NR_GRADES] = { "absent",	 "pass",
						      "retried", "skip",
						      "known",	 "fail" };

	return names[grade];
}

void add_masked_reason(struct strbuf *out, const struct result *result)
{
	static const char *const ends[] = { "\n", ", attempted ",
					    ", profile in " };
	const char *note = strstr(strbuf_str(&result->notes), EXCUSED_NOTE);
	char *reason = xstrdup(result->known_failure && note ?
				       note + strlen(EXCUSED_NOTE) :
				       strbuf_str(&result->reason));
	struct strbuf shown = {};

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		char *end = strstr(reason, ends[i]);

		if (end)
			*end = '\0';
	}
	/* Release 0.1.0 stored a reason as perf's text shows it. */
	sanitize_field(&shown, reason);
	signature_mask(out, strbuf_str(&shown));
	strbuf_release(&shown);
	free(reason);
}

static bool same_reason(const struct result *a, const struct result *b)
{
	struct strbuf left = {}, right = {};
	bool same;

	add_masked_reason(&left, a);
	add_masked_reason(&right, b);
	same = !strcmp(strbuf_str(&left), strbuf_str(&right));
	strbuf_release(&left);
	strbuf_release(&right);
	return same;
}

/* Users' entries and older files have no id. */
static bool is_same_bug(const struct known_bug *old,
			const struct known_bug *new)
{
	if (old->id && new->id)
		return !strcmp(old->id, new->id);
	return old->summary && new->summary &&
	       !strcmp(old->summary, new->summary);
}

/* @signature is one of @new, or NULL for a file from before there were any. */
static bool failed_alike(const struct result *old, const struct result *new,
			 const char *signature)
{
	const bool same_bug = is_same_bug(&old->bug, &new->bug);

	if (!signature || !old->signatures.nr)
		return same_bug || same_reason(old, new);
	/* A known bug may show in other checks from run to run. */
	for (size_t i = 0; same_bug && i < old->signatures.nr; i++) {
		if (signature_has_kind(signature, old->signatures.items[i]))
			return true;
	}
	return word_list_has(&old->signatures, signature);
}

static bool failed_before(const struct repeats *old, const struct result *new,
			  const char *signature)
{
	if (signature && signature_has_kind(signature, FAILURE_REQUIREMENT))
		return false;
	for (size_t i = 0; i < old->nr; i++) {
		if (grade_of(old->items[i]) >= GRADE_KNOWN &&
		    failed_alike(old->items[i], new, signature))
			return true;
	}
	return false;
}

static bool find_new_failure(const struct repeats *old, struct repeats *new,
			     enum grade grade, struct strbuf *detail)
{
	for (size_t i = 0; i < new->nr; i++) {
		const struct result *result = new->items[i];
		const struct word_list *all = &result->signatures;

		for (size_t j = 0;
		     grade_of(result) == grade && j < (all->nr ?: 1); j++) {
			if (failed_before(old, result,
					  all->nr ? all->items[j] : NULL))
				continue;
			new->shown = result;
			if (j)
				sanitize_line(detail, all->items[j]);
			return true;
		}
	}
	return false;
}

static size_t count_failures(const struct repeats *repeats)
{
	size_t nr = 0;

	for (size_t i = 0; i < repeats->nr; i++)
		nr += grade_of(repeats->items[i]) >= GRADE_KNOWN;
	return nr;
}

static double log_choose(size_t n, size_t k)
{
	return lgamma((double)n + 1) - lgamma((double)k + 1) -
	       lgamma((double)(n - k) + 1);
}

/* Fisher's exact test. Too few runs can never pass it, so a large rise counts too. */
static bool fails_oftener(const struct repeats *old, const struct repeats *new,
			  struct strbuf *detail)
{
	const size_t was = count_failures(old), is = count_failures(new);
	const size_t all = was + is;
	double chance = 0;

	if (!was || !is || new->nr < 2)
		return false;
	for (size_t nr = is; nr <= min(all, new->nr); nr++)
		chance += exp(log_choose(new->nr, nr) +
			      log_choose(old->nr, all - nr) -
			      log_choose(old->nr + new->nr, all));
	if (chance >= SIGNIFICANCE &&
	    (double)is / (double)new->nr - (double)was / (double)old->nr < 0.5)
		return false;
	strbuf_addf(detail, "failed %zu of %zu runs, and %zu of %zu before", is,
		    new->nr, was, old->nr);
	return true;
}

/* The choice, with why it was left out if the result says so. */
static const char *explained(const struct result *result, const char *choice)
{
	const size_t len = strlen(choice);

	for (size_t i = 0; i < result->left_out.nr; i++) {
		const char *item = result->left_out.items[i];

		if (!strncmp(item, choice, len) && item[len] == ',')
			return item;
	}
	return choice;
}

static bool lost_settings(const struct repeats *old, const struct repeats *new,
			  struct strbuf *detail)
{
	for (size_t i = 0; old->nr && i < new->nr && !detail->len; i++) {
		const struct word_list *had = &old->shown->choices;
		const struct result *result = new->items[i];

		for (size_t j = 0; result->choices.nr && j < had->nr; j++) {
			if (!word_list_has(&result->choices, had->items[j]))
				strbuf_addf(detail, "%swithout %s",
					    detail->len ? "; " : "",
					    explained(result, had->items[j]));
		}
	}
	return detail->len;
}

enum change change_between(const struct repeats *old, struct repeats *new,
			   bool fail_flaky, struct strbuf *detail)
{
	const enum grade was = grade_of(old->shown), is = grade_of(new->shown);

	if (find_new_failure(old, new, GRADE_FAILED, detail))
		return CHANGE_FAILS;
	if (is == GRADE_RETRIED && fail_flaky)
		return CHANGE_RETRIES;
	if (!old->nr || !new->nr)
		return old->nr ? CHANGE_MISSING :
		       new->nr ? CHANGE_NEW :
				 NO_CHANGE;
	if (was != GRADE_SKIP &&
	    find_new_failure(old, new, GRADE_KNOWN, detail))
		return CHANGE_KNOWN;
	if (fails_oftener(old, new, detail))
		return CHANGE_OFTENER;
	if (lost_settings(old, new, detail))
		return CHANGE_SETTINGS;
	if (was == is || min(was, is) >= GRADE_KNOWN ||
	    (was == GRADE_RETRIED && is == GRADE_PASS))
		return NO_CHANGE;
	/* Other programs decide whether a CPU idles, from moment to moment. */
	if (is == GRADE_SKIP &&
	    !strcmp(strbuf_str(&new->shown->need), "idle_cpu"))
		return CHANGE_OTHER;
	if (was <= GRADE_RETRIED)
		return is == GRADE_SKIP ? CHANGE_SKIPS : CHANGE_RETRIES;
	if (is <= GRADE_RETRIED)
		return was == GRADE_SKIP ? CHANGE_RUNS : CHANGE_FIXED;
	return CHANGE_OTHER;
}

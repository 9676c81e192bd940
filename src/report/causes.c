// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trait explains failures if many failing cases have it and few passing ones
 * do. The trait with the best Ochiai coefficient takes its failures out, and so
 * on until no trait is left that two of them share.
 */
#include <stdlib.h>
#include <string.h>

#include "report/causes.h"
#include "report/reach.h"
#include "report/wrap.h"
#include "util/alloc.h"

#define SETTING_FOLLOWS ", with "
/* A trait says nothing if more cases than this pass for each that fails. */
#define PASSES_PER_FAILURE 2

/* Of two traits that explain as much, the earlier kind is the plainer. */
enum trait_kind {
	TRAIT_SIGNATURE,
	TRAIT_SETTING,
	TRAIT_FUNCTION,
	TRAIT_FEATURE,
};

struct trait {
	enum trait_kind kind;
	const char *word;
	const struct reach *reach;
	size_t passes, failures;
};

struct candidate {
	const struct case_digest *digest;
	struct word_list words[TRAIT_FEATURE + 1];
	size_t place; /* in the map of functions */
	bool ungrouped; /* a failure that no group has yet */
};

struct grouping {
	struct candidate *cases;
	size_t nr;
	struct trait *traits;
	size_t nr_traits;
};

/* A setting counts for a failure only if the case failed in no other. */
static bool fails_only_with(const struct result *result, const char *choice)
{
	bool always = true;

	for (size_t i = 0; i < result->signatures.nr; i++) {
		const char *tail =
			strstr(result->signatures.items[i], SETTING_FOLLOWS);
		char *setting = xasprintf("%s ", tail ?: "");
		char *word = xasprintf(" %s ", choice);

		always &= !!strstr(setting, word);
		free(setting);
		free(word);
	}
	return always;
}

static struct candidate candidate_of(const struct case_digest *digest)
{
	const struct result *result = &digest->worst;
	struct candidate self = {
		.digest = digest,
		.words[TRAIT_FEATURE] = entry_features(result->entry),
		.place = reach_place(result->entry->name),
		.ungrouped = digest->standing == STANDING_NEW,
	};

	for (size_t i = 0; i < result->choices.nr; i++) {
		if (fails_only_with(result, result->choices.items[i]))
			word_list_put(&self.words[TRAIT_SETTING],
				      result->choices.items[i]);
	}
	if (result->signatures.nr) {
		char *check = word_list_addf(&self.words[TRAIT_SIGNATURE], "%s",
					     result->signatures.items[0]);

		*(strstr(check, SETTING_FOLLOWS) ?: strchr(check, 0)) = '\0';
	}
	return self;
}

static bool has_trait(const struct candidate *self, const struct trait *trait)
{
	return trait->reach ?
		       reach_has(trait->reach, self->place) :
		       word_list_has(&self->words[trait->kind], trait->word);
}

static void add_trait(struct grouping *all, struct trait trait)
{
	size_t ran = 0;

	for (size_t i = 0; i < all->nr; i++) {
		const bool has = has_trait(&all->cases[i], &trait);

		ran += has;
		trait.passes += has && !all->cases[i].ungrouped;
	}
	/* A function has few passes by mere chance if few of its cases ran. */
	if (!trait.reach || (ran && 3 * ran >= reach_count(trait.reach)))
		*array_push(all->traits, all->nr_traits) = trait;
}

static void add_word_traits(struct grouping *all, enum trait_kind kind)
{
	struct word_list seen = {};

	for (size_t i = 0; i < all->nr; i++) {
		const struct word_list *words = &all->cases[i].words[kind];

		for (size_t j = 0; all->cases[i].ungrouped && j < words->nr;
		     j++) {
			if (!word_list_has(&seen, words->items[j]))
				add_trait(all,
					  (struct trait){
						  .kind = kind,
						  .word = words->items[j] });
			word_list_put(&seen, words->items[j]);
		}
	}
	word_list_release(&seen);
}

static double score_of(const struct trait *trait)
{
	return (double)(trait->failures * trait->failures) /
	       (double)(trait->failures + trait->passes);
}

static const struct trait *best_trait(struct grouping *all)
{
	const struct trait *best = NULL;

	for (size_t i = 0; i < all->nr_traits; i++) {
		struct trait *trait = &all->traits[i];

		trait->failures = 0;
		for (size_t j = 0; j < all->nr; j++)
			trait->failures += all->cases[j].ungrouped &&
					   has_trait(&all->cases[j], trait);
		if (trait->failures > 1 &&
		    trait->passes <= PASSES_PER_FAILURE * trait->failures &&
		    (!best || score_of(trait) > score_of(best)))
			best = trait;
	}
	return best;
}

static void describe(struct strbuf *out, const struct trait *trait)
{
	static const char *const verbs[] = {
		[TRAIT_SETTING] = "fail only with",
		[TRAIT_FEATURE] = "check the feature",
	};

	if (trait->kind == TRAIT_SIGNATURE) {
		strbuf_addf(out, "fail in the same way");
		return;
	}
	if (!trait->reach) {
		strbuf_addf(out, "%s %s", verbs[trait->kind], trait->word);
	} else {
		const size_t others = trait->reach->functions.nr - 1;

		strbuf_addf(out, "run %s()", trait->reach->functions.items[0]);
		if (others)
			strbuf_addf(out, " and %zu more function%s", others,
				    plural(others));
		strbuf_addf(out, " of %s", trait->reach->file);
	}
	strbuf_addf(out, "; %zu such case%s passed", trait->passes,
		    plural(trait->passes));
}

static int by_simplicity(const void *left, const void *right)
{
	const struct result *a = &(*(struct case_digest *const *)left)->worst;
	const struct result *b = &(*(struct case_digest *const *)right)->worst;
	const size_t x = length_of(a), y = length_of(b);

	return (x > y) - (x < y) ?: (a > b) - (a < b);
}

/* Takes the failures with @trait or, if it is NULL, the first that is left. */
static struct failure_group take_group(struct grouping *all,
				       const struct trait *trait)
{
	struct failure_group group = {};

	for (size_t i = 0; i < all->nr; i++) {
		struct candidate *candidate = &all->cases[i];

		if (!candidate->ungrouped ||
		    (trait ? !has_trait(candidate, trait) : group.nr))
			continue;
		candidate->ungrouped = false;
		*array_push(group.cases, group.nr) = candidate->digest;
	}
	if (trait && group.nr) {
		describe(&group.in_common, trait);
		qsort(group.cases, group.nr, sizeof(void *), by_simplicity);
	}
	return group;
}

struct failure_group *group_failures(const struct digest *digest, size_t *nr)
{
	size_t left = digest_count(digest, STANDING_NEW);
	struct failure_group *groups = NULL;
	struct grouping all = {};
	bool shared = true;

	*nr = 0;
	if (!left)
		return NULL;
	for (size_t i = 0; i < digest->nr; i++) {
		if (digest->cases[i].standing == STANDING_NEW ||
		    digest->cases[i].standing == STANDING_PASSED)
			*array_push(all.cases, all.nr) =
				candidate_of(&digest->cases[i]);
	}
	add_word_traits(&all, TRAIT_SIGNATURE);
	add_word_traits(&all, TRAIT_SETTING);
	for (const struct reach *reach = reach_map(); reach->file; reach++)
		add_trait(&all,
			  (struct trait){ TRAIT_FUNCTION, .reach = reach });
	add_word_traits(&all, TRAIT_FEATURE);
	while (left) {
		const struct trait *trait = shared ? best_trait(&all) : NULL;

		shared = trait;
		*array_push(groups, *nr) = take_group(&all, trait);
		left -= groups[*nr - 1].nr;
	}
	for (size_t i = 0; i < all.nr; i++) {
		for (size_t kind = 0; kind <= TRAIT_FEATURE; kind++)
			word_list_release(&all.cases[i].words[kind]);
	}
	free(all.cases);
	free(all.traits);
	return groups;
}

void failure_groups_release(struct failure_group *groups, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		strbuf_release(&groups[i].in_common);
		free(groups[i].cases);
	}
	free(groups);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "report/sanitize.h"
#include "run/plan/part.h"
#include "run/plan/select.h"
#include "util/alloc.h"
#include "util/spelling.h"

#define DIGITS "0123456789"
/* A prime, so that suites of one case spread over any number of shards. */
#define SHARD_STRIDE 1000003ULL

/* Is it "3" or "3.1"? */
static bool is_number(const char *text)
{
	const char *end = text + strspn(text, DIGITS);

	if (end != text && end[0] == '.' && end[1])
		end += 1 + strspn(end + 1, DIGITS);
	return end != text && !*end;
}

bool entry_is_named(const struct entry *entry, const char *pattern)
{
	char *end;

	/* Start-up tries each known failure on each case, and most end here. */
	if (isalpha((u8)*pattern) && *pattern != *entry->name)
		return false;
	if (is_number(pattern))
		return strtoull(pattern, &end, 10) == entry->suite->number &&
		       (!*end ||
			strtoull(end + 1, NULL, 10) == entry->test->number);
	return !strcmp(pattern, entry->suite->name) ||
	       !fnmatch(pattern, entry->name, 0);
}

/* Those of the explorer are there only for known failures to name. */
static bool is_selectable(const struct entry *entry)
{
	return entry->suite->number;
}

static bool has_feature(const struct entry *entry, const char *feature)
{
	struct word_list features = entry_features(entry);
	const bool has = word_list_has(&features, feature);

	word_list_release(&features);
	return has;
}

const char *after_prefix(const char *selector, const char *prefix)
{
	const size_t len = strlen(prefix);

	return strncmp(selector, prefix, len) ? NULL : selector + len;
}

bool entry_is_selected(const struct entry *entry, const char *selector)
{
	if (!is_selectable(entry))
		return false;
	if (after_prefix(selector, FEATURE_PREFIX))
		return has_feature(entry,
				   after_prefix(selector, FEATURE_PREFIX));
	for_each_part(part, selects) {
		if (part->selects(entry, selector))
			return true;
	}
	if (entry_is_named(entry, selector))
		return true;
	return *selector && !is_number(selector) &&
	       (strcasestr(entry->suite->description, selector) ||
		strcasestr(entry->test->description, selector));
}

unsigned int entry_shard(const struct entry *entry, unsigned int nr_shards)
{
	const u64 key =
		entry->suite->number * SHARD_STRIDE + entry->test->number;

	return key % nr_shards + 1;
}

bool origin_selects(const struct entry *entry, const struct origin *origin)
{
	bool selected = !origin->selectors.nr;

	for (size_t i = 0; i < origin->selectors.nr; i++)
		selected |=
			entry_is_selected(entry, origin->selectors.items[i]);
	return selected &&
	       (origin->nr_shards < 2 ||
		entry_shard(entry, origin->nr_shards) == origin->shard);
}

static void gather_selectors(const struct catalog *catalog,
			     struct word_list *words)
{
	word_list_put_each(words, "list requisites doctor");
	for (size_t i = 0; i < catalog->nr; i++) {
		const struct entry *entry = &catalog->entries[i];
		struct word_list features = entry_features(entry);

		word_list_addf(words, "%s", entry->name);
		word_list_addf(words, "%s", entry->suite->name);
		for (size_t j = 0; j < features.nr; j++)
			word_list_addf(words, FEATURE_PREFIX "%s",
				       features.items[j]);
		word_list_release(&features);
	}
}

/* A bare name of a case, function or file lacks only what goes before it. */
static const char *completion_of(const struct catalog *catalog,
				 const char *typed, struct word_list *words)
{
	const char *const tries[] = {
		word_list_addf(words, FUNCTION_PREFIX "%s", typed),
		word_list_addf(words, FILE_PREFIX "%s", typed),
	};

	for (size_t i = 0; i < catalog->nr; i++) {
		const struct entry *entry = &catalog->entries[i];

		if (is_selectable(entry) && !strcmp(entry->test->name, typed))
			return entry->name;
		for (size_t j = 0; j < ARRAY_SIZE(tries); j++) {
			if (entry_is_selected(entry, tries[j]))
				return tries[j];
		}
	}
	return NULL;
}

static bool refuse_selector(const struct catalog *catalog, const char *typed)
{
	struct word_list words = {}, completions = {};
	const char *meant = completion_of(catalog, typed, &completions);

	gather_selectors(catalog, &words);
	meant = meant ?: nearest_word(typed, &words);
	if (meant && strcmp(meant, typed) != 0)
		complain("no case matches '%s'; did you mean %s?", typed,
			 meant);
	else
		complain("no case matches '%s'; see list", typed);
	word_list_release(&words);
	word_list_release(&completions);
	return false;
}

/* In "--json 3.1", the option has taken what was meant as the selector. */
static bool takes_no_selector(const struct catalog *catalog,
			      const struct options *options, const char *option,
			      const char *path)
{
	if (!path || options->operands.nr || options->nr_shards > 1 ||
	    !(is_number(path) || strchr(path, '.')) ||
	    !strcmp(strrchr(path, '.') ?: "", ".json"))
		return true;
	for (size_t i = 0; i < catalog->nr; i++) {
		if (entry_is_named(&catalog->entries[i], path))
			return complain(
				"%s needs a file before the selector '%s'; for a file of that name, write ./%s",
				option, path, path);
	}
	return true;
}

/* Sets @marks for the entries that @selectors match. */
static bool mark(const struct catalog *catalog,
		 const struct word_list *selectors, bool *marks)
{
	for (size_t i = 0; i < selectors->nr; i++) {
		bool found = false;

		for (size_t j = 0; j < catalog->nr; j++) {
			if (entry_is_selected(&catalog->entries[j],
					      selectors->items[i]))
				found = marks[j] = true;
		}
		if (!found)
			return refuse_selector(catalog, selectors->items[i]);
	}
	return true;
}

struct entry *select_entries(const struct catalog *catalog,
			     const struct options *options, struct plan *plan)
{
	bool *chosen = xcalloc(catalog->nr, sizeof(*chosen));
	bool *skipped = xcalloc(catalog->nr, sizeof(*skipped));
	struct entry *entries = NULL;

	if (takes_no_selector(catalog, options, "--json",
			      options->report.json) &&
	    takes_no_selector(catalog, options, "--html", options->html) &&
	    mark(catalog, &options->operands, chosen) &&
	    mark(catalog, &options->skips, skipped))
		entries = xcalloc(catalog->nr, sizeof(*entries));
	for (size_t i = 0; entries && i < catalog->nr; i++) {
		const struct entry *entry = &catalog->entries[i];

		if (!is_selectable(entry) ||
		    (options->operands.nr && !chosen[i]))
			continue;
		plan->selection = crc32(plan->selection + skipped[i],
					(const u8 *)entry->name,
					strlen(entry->name));
		if (entry_shard(entry, options->nr_shards) != options->shard)
			continue;
		entries[plan->nr] = *entry;
		entries[plan->nr].index = plan->nr;
		entries[plan->nr++].user_skip = skipped[i];
	}
	plan->entries = entries;
	plan->repeats = options->repeats;
	free(skipped);
	free(chosen);
	return entries;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report/sanitize.h"
#include "results/merge.h"
#include "util/alloc.h"

#define MISSING_NAMED 20

static bool same_words(const struct word_list *a, const struct word_list *b)
{
	for (size_t i = 0; i < a->nr; i++) {
		if (!word_list_has(b, a->items[i]))
			return false;
	}
	return a->nr == b->nr;
}

static bool same_selection(const struct origin *a, const struct origin *b)
{
	if (a->repeats != b->repeats)
		return false;
	if (a->selection && b->selection)
		return a->selection == b->selection;
	return same_words(&a->selectors, &b->selectors) &&
	       same_words(&a->skips, &b->skips);
}

static bool belong_together(const struct stored_run *a,
			    const struct stored_run *b)
{
	const struct origin *first = &a->origin, *second = &b->origin;
	const char *fact = kernels_differ(first, second);

	if (fact)
		return complain(
			"%s and %s are of different kernels: %s is '%s' and '%s'",
			a->path, b->path, fact,
			machine_fact(&first->machine, fact),
			machine_fact(&second->machine, fact));
	if (first->nr_shards && second->nr_shards &&
	    first->nr_shards != second->nr_shards)
		return complain("%s is shard %u/%u, but %s is shard %u/%u",
				a->path, first->shard, first->nr_shards,
				b->path, second->shard, second->nr_shards);
	if (first->nr_shards > 1 && first->shard == second->shard)
		return complain("shard %u/%u is doubled: %s and %s",
				first->shard, first->nr_shards, a->path,
				b->path);
	if (first->nr_shards > 1 && second->nr_shards > 1 &&
	    !same_selection(first, second))
		return complain(
			"%s and %s are shards of different selections; give each the same runner, selectors, -s and -r",
			a->path, b->path);
	return true;
}

static void add_cause(struct merger *merger)
{
	strbuf_addf(&merger->stopped,
		    merger->stopped.len ? ", and " : "since ");
}

static void name_missing(const struct stored_run *shards, size_t nr,
			 struct merger *merger)
{
	unsigned int total = 0, named = 0;

	for (size_t i = 0; i < nr; i++) {
		/* Those of release bf09bf4 could be any. */
		if (!shards[i].origin.nr_shards)
			return;
		total = shards[i].origin.nr_shards;
	}
	for (unsigned int shard = 1; shard <= total && named <= MISSING_NAMED;
	     shard++) {
		size_t i = 0;

		while (i < nr && shards[i].origin.shard != shard)
			i++;
		if (i < nr)
			continue;
		add_cause(merger);
		if (named++ < MISSING_NAMED)
			strbuf_addf(&merger->stopped, "shard %u/%u is missing",
				    shard, total);
		else
			strbuf_addf(&merger->stopped, "more are");
	}
}

static void add_ending(const struct stored_run *shard, struct merger *merger)
{
	struct ending *all = &merger->ending;
	const char *time = shard->origin.start_time;

	for (size_t i = 0; i < shard->ending.nr_warnings; i++)
		*array_push(all->warnings, all->nr_warnings) =
			shard->ending.warnings[i];
	ending_add_unmet(all, &shard->ending);
	for (size_t i = 0; i < shard->origin.selectors.nr; i++)
		word_list_put(&merger->origin.selectors,
			      shard->origin.selectors.items[i]);
	if (shard->ending.stopped) {
		add_cause(merger);
		sanitize_field(&merger->stopped, shard->path);
		strbuf_addf(&merger->stopped, " is incomplete, %s",
			    shard->ending.stopped);
	}
	merger->ns = max(merger->ns, shard->ns);
	if (*time && (!*merger->origin.start_time ||
		      strcmp(time, merger->origin.start_time) < 0))
		memcpy(merger->origin.start_time, time,
		       sizeof(merger->origin.start_time));
}

/* The result comes first, so that the orders of stored.h can sort these. */
struct sourced {
	const struct stored_result *stored;
	const char *path;
};

static bool none_is_doubled(struct sourced *all, size_t nr)
{
	qsort(all, nr, sizeof(*all), stored_by_name);
	for (size_t i = 1; i < nr; i++) {
		const struct stored_result *a = all[i - 1].stored,
					   *b = all[i].stored;

		if (a->result.repeat == b->result.repeat &&
		    !strcmp(a->entry.name, b->entry.name))
			return complain(
				"a shard is doubled: %s is in both %s and %s",
				a->entry.name, all[i - 1].path, all[i].path);
	}
	return true;
}

static bool add_results(const struct stored_run *shards, size_t nr_shards,
			struct merger *merger)
{
	struct sourced *all = NULL;
	struct entry *entries;
	size_t nr = 0;
	bool good;

	for (size_t shard = 0; shard < nr_shards; shard++) {
		for (size_t i = 0; i < shards[shard].nr; i++)
			*array_push(all, nr) =
				(struct sourced){ shards[shard].results[i],
						  shards[shard].path };
	}
	if (!nr)
		return true;
	good = none_is_doubled(all, nr);
	qsort(all, nr, sizeof(*all), stored_by_number);
	entries = xcalloc(nr, sizeof(*entries));
	merger->results = xcalloc(nr, sizeof(*merger->results));
	for (size_t i = 0; i < nr; i++) {
		entries[i] = all[i].stored->entry;
		entries[i].index = i;
		/* The reports tell suites apart by their address. */
		if (i &&
		    entries[i].suite->number == entries[i - 1].suite->number &&
		    !strcmp(entries[i].suite->name, entries[i - 1].suite->name))
			entries[i].suite = entries[i - 1].suite;
		merger->results[i] = all[i].stored->result;
		merger->results[i].entry = &entries[i];
	}
	merger->plan.entries = entries;
	merger->plan.nr = nr;
	free(all);
	return good;
}

bool merge(const struct stored_run *shards, size_t nr, struct merger *merger)
{
	*merger =
		(struct merger){ .origin = shards->origin, .plan.repeats = 1 };
	merger->origin.selectors = (struct word_list){};
	merger->origin.shard = merger->origin.nr_shards = 1;
	for (size_t i = 0; i < nr; i++) {
		for (size_t j = 0; j < i; j++) {
			if (!belong_together(&shards[j], &shards[i]))
				return false;
		}
		add_ending(&shards[i], merger);
	}
	name_missing(shards, nr, merger);
	merger->ending.stopped = merger->stopped.data;
	return add_results(shards, nr, merger);
}

void merger_release(struct merger *merger)
{
	free((void *)merger->plan.entries);
	free(merger->results);
	free(merger->ending.warnings);
	ending_release(&merger->ending);
	word_list_release(&merger->origin.selectors);
	strbuf_release(&merger->stopped);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report/sanitize.h"
#include "run/plan/need_set.h"
#include "util/alloc.h"

bool need_set_has(const struct need_set *set, const struct need *need)
{
	for (size_t i = 0; i < set->nr; i++) {
		if (set->items[i] == need)
			return true;
	}
	return false;
}

void need_set_put(struct need_set *set, const struct need *need)
{
	if (need_set_has(set, need))
		return;
	set->items = xrealloc(set->items, set->nr + 2, sizeof(void *));
	set->items[set->nr++] = need;
	set->items[set->nr] = NULL;
}

void need_set_add(struct need_set *set, const struct need *const *needs)
{
	for (; needs && *needs; needs++) {
		while (!need_set_has(set, *needs)) {
			const struct need *deepest = *needs;

			while (deepest->implies &&
			       !need_set_has(set, deepest->implies))
				deepest = deepest->implies;
			need_set_put(set, deepest);
		}
	}
}

void need_set_add_case(struct need_set *set, const struct test_case *test)
{
	need_set_add(set, test->needs);
}

void need_set_add_choices(struct need_set *set, const struct test_case *test)
{
	for (size_t i = 0; test->across && test->across[i]; i++) {
		for (const struct choice *choice = test->across[i]->choices;
		     choice && choice->name; choice++)
			need_set_add(set, (const struct need *const[]){
						  choice->need, NULL });
	}
}

void need_set_add_resources(struct need_set *set)
{
	need_set_add(set, resource_needs);
}

const struct need *const *need_set_list(const struct need_set *set)
{
	static const struct need *const none[] = { NULL };

	return set->nr ? set->items : none;
}

void need_set_release(struct need_set *set)
{
	free(set->items);
	*set = (struct need_set){};
}

bool needs_by_name(const struct catalog *catalog, const struct word_list *names,
		   struct need_set *found)
{
	struct need_set all = {};
	bool known = true;

	for (size_t i = 0; names->nr && i < catalog->nr; i++) {
		need_set_add_case(&all, catalog->entries[i].test);
		need_set_add_choices(&all, catalog->entries[i].test);
	}
	need_set_add_resources(&all);
	for (size_t i = 0; known && i < names->nr; i++) {
		const struct need *const *need = need_set_list(&all);

		while (*need && strcmp((*need)->name, names->items[i]) != 0)
			need++;
		if (*need)
			need_set_put(found, *need);
		else
			known = complain("unknown need '%s'; see doctor",
					 names->items[i]);
	}
	need_set_release(&all);
	return known;
}

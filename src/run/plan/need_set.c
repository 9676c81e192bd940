// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "attempt/table_search.h"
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
	for_each_link(need, resource_needs)
		need_set_add(set, (const struct need *const[]){ *need, NULL });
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

bool needs_by_name(const struct word_list *names, struct need_set *found)
{
	for (size_t i = 0; i < names->nr; i++) {
		const struct need *need = need_named(names->items[i]);

		if (!need)
			return complain("unknown need '%s'; see doctor",
					names->items[i]);
		need_set_put(found, need);
	}
	return true;
}

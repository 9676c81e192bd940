/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets of needs, gathered from the rows of the table. */
#ifndef RUN_PLAN_NEED_SET_H
#define RUN_PLAN_NEED_SET_H

#include "run/plan/options.h"

/* Zero it to start. */
struct need_set {
	const struct need **items;
	size_t nr;
};

/* Adds @need alone, unless it is there. */
void need_set_put(struct need_set *set, const struct need *need);
/* These add what the needs imply as well, each before the need. */
void need_set_add_case(struct need_set *set, const struct test_case *test);
/* Likewise for a list that ends with NULL. */
void need_set_add(struct need_set *set, const struct need *const *needs);
/* Those without which only some of its settings are left out. */
void need_set_add_choices(struct need_set *set, const struct test_case *test);
void need_set_add_resources(struct need_set *set);

bool need_set_has(const struct need_set *set, const struct need *need);
/* The items, ending with NULL. */
const struct need *const *need_set_list(const struct need_set *set);
void need_set_release(struct need_set *set);

/* Looks up the names of --require, or complains and returns false. */
bool needs_by_name(const struct word_list *names, struct need_set *found);

#endif

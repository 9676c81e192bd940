// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "attempt/table_search.h"

const struct suite *suite_named(const char *name)
{
	const struct suite *const *suite = suite_table();

	while (*suite && strcmp((*suite)->name, name) != 0)
		suite++;
	return *suite;
}

const struct test_case *case_named(const struct suite *suite, const char *name)
{
	for (size_t i = 0; suite && i < suite->nr_cases; i++) {
		if (!strcmp(suite->cases[i].name, name))
			return &suite->cases[i];
	}
	return NULL;
}

const struct need *need_rests_on(const struct need *need, const char *name)
{
	while (need && strcmp(need->name, name) != 0)
		need = need->implies;
	return need;
}

static const struct need *need_among(const struct need *const *needs,
				     const char *name)
{
	const struct need *found = NULL;

	for (; needs && *needs && !found; needs++)
		found = need_rests_on(*needs, name);
	return found;
}

/* Or of one of its settings. */
static const struct need *need_of_case(const struct test_case *test,
				       const char *name)
{
	const struct need *found = need_among(test->needs, name);

	for (size_t i = 0; test->across && test->across[i]; i++) {
		for (const struct choice *choice = test->across[i]->choices;
		     choice && choice->name && !found; choice++)
			found = need_rests_on(choice->need, name);
	}
	return found;
}

const struct need *need_named(const char *name)
{
	const struct need *found = NULL;

	for_each_link(need, resource_needs)
		found = found ?: need_rests_on(*need, name);
	for (const struct suite *const *suite = suite_table(); *suite;
	     suite++) {
		for (size_t i = 0; i < (*suite)->nr_cases && !found; i++)
			found = need_of_case(&(*suite)->cases[i], name);
	}
	return found;
}

bool case_has_need(const struct test_case *test, const char *name)
{
	return test && need_among(test->needs, name);
}

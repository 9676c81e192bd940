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

bool need_rests_on(const struct need *need, const char *name)
{
	while (need && strcmp(need->name, name) != 0)
		need = need->implies;
	return need;
}

bool case_has_need(const struct test_case *test, const char *name)
{
	for (size_t i = 0; test && test->needs && test->needs[i]; i++) {
		if (need_rests_on(test->needs[i], name))
			return true;
	}
	return false;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "run/plan/catalog.h"
#include "util/alloc.h"

struct entry *catalog_add_entry(struct catalog *catalog,
				const struct suite *suite,
				const struct test_case *test)
{
	struct entry *entry = array_push(catalog->entries, catalog->nr);

	entry->suite = suite;
	entry->test = test;
	entry->name = xasprintf("%s.%s", suite->name, test->name);
	snprintf(entry->number, sizeof(entry->number), "%u.%u", suite->number,
		 test->number);
	return entry;
}

void catalog_add_suite(struct catalog *catalog, const struct suite *suite)
{
	for (size_t i = 0; i < suite->nr_cases; i++)
		catalog_add_entry(catalog, suite, &suite->cases[i]);
}

void catalog_init(struct catalog *catalog, const struct suite *const *table)
{
	*catalog = (struct catalog){};
	for (; *table; table++)
		catalog_add_suite(catalog, *table);
}

void catalog_release(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->nr; i++) {
		free(catalog->entries[i].name);
		for (size_t j = 0; j < NR_XFAIL_SOURCES; j++)
			free(catalog->entries[i].xfails[j].items);
	}
	free(catalog->entries);
	*catalog = (struct catalog){};
}

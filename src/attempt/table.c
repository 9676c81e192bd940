// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "attempt/table.h"
#include "util/alloc.h"

DECLARE_LINK_TABLE(suites, struct suite);

static int compare_suites(const void *left, const void *right)
{
	const struct suite *a = left, *b = right;

	if (a->outside != b->outside)
		return a->outside - b->outside;
	if (a->number != b->number)
		return a->number < b->number ? -1 : 1;
	return strcmp(a->name, b->name);
}

__attribute__((weak)) const struct suite *const *suite_table(void)
{
	static const struct suite **table;
	struct suite *suites = NULL;
	size_t nr = 0;

	if (table)
		return table;
	for_each_link(suite, suites)
		*array_push(suites, nr) = **suite;
	if (suites)
		qsort(suites, nr, sizeof(*suites), compare_suites);
	table = xcalloc(nr + 1, sizeof(void *));
	for (size_t i = 0; i < nr; i++) {
		if (suites[i].outside)
			suites[i].number = (i ? suites[i - 1].number : 0) + 1;
		table[i] = &suites[i];
	}
	return table;
}

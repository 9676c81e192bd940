/* SPDX-License-Identifier: GPL-2.0-only */
/* Every case that could run: the table, the scripts, then the explorer's. */
#ifndef RUN_PLAN_CATALOG_H
#define RUN_PLAN_CATALOG_H

#include "report/result.h"

struct catalog {
	struct entry *entries;
	size_t nr;
};

void catalog_init(struct catalog *catalog, const struct suite *const *table);
void catalog_add_suite(struct catalog *catalog, const struct suite *suite);
struct entry *catalog_add_entry(struct catalog *catalog,
				const struct suite *suite,
				const struct test_case *test);
void catalog_release(struct catalog *catalog);

#endif

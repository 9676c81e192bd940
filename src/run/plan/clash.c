// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report/sanitize.h"
#include "run/plan/clash.h"
#include "util/alloc.h"

enum key {
	KEY_NUMBER,
	KEY_NAME,
	KEY_DESCRIPTION,
	NR_KEYS
};

static const char *const key_names[NR_KEYS] = { "number", "name",
						"description" };

/* A suite or a case. */
struct row {
	const char *keys[NR_KEYS];
	const struct suite *suite;
	char *suite_number; /* NULL for a case */
};

static int compare_rows(const void *left, const void *right, void *which)
{
	const struct row *a = left, *b = right;
	const enum key key = *(const enum key *)which;

	return strcmp(a->keys[key], b->keys[key]);
}

static bool complain_of_clashes(struct row *rows, size_t nr, enum key key)
{
	bool found = false;

	qsort_r(rows, nr, sizeof(*rows), compare_rows, &key);
	for (size_t i = 1; i < nr; i++) {
		const struct row *a = &rows[i - 1], *b = &rows[i];

		if (compare_rows(a, b, &key))
			continue;
		/* A suite may be described like its own case. */
		if (a->suite == b->suite &&
		    (a->suite_number || b->suite_number))
			continue;
		complain("%s and %s have the same %s, '%s'", a->keys[KEY_NAME],
			 b->keys[KEY_NAME], key_names[key], a->keys[key]);
		found = true;
	}
	return found;
}

bool catalog_has_clash(const struct catalog *catalog)
{
	struct row *rows = xcalloc(2 * catalog->nr + 1, sizeof(*rows));
	bool found = false;
	size_t nr = 0;

	for (size_t i = 0; i < catalog->nr; i++) {
		const struct entry *entry = &catalog->entries[i];
		const struct suite *suite = entry->suite;

		if (entry->test == suite->cases) {
			char *number = xasprintf("%u", suite->number);

			rows[nr++] = (struct row){ { number, suite->name,
						     suite->description },
						   suite,
						   number };
		}
		rows[nr++] = (struct row){ { entry->number, entry->name,
					     entry->test->description },
					   suite,
					   NULL };
	}
	for (enum key key = 0; key < NR_KEYS; key++)
		found |= complain_of_clashes(rows, nr, key);
	while (nr)
		free(rows[--nr].suite_number);
	free(rows);
	return found;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "report/reach.h"
#include "util/alloc.h"

DECLARE_LINK_TABLE(reach_texts, struct reach_text);

static struct word_list cases, texts;
static struct reach *map;
static size_t map_size;

/* Lines are "cases NAME...", "file PATH" and "DIGITS FUNCTION...". */
static void load(const char *text)
{
	struct reach reach = { .first = cases.nr };
	char *next = word_list_addf(&texts, "%s", text), *line;

	while ((line = strsep(&next, "\n"))) {
		const char *key = strsep(&line, " ");

		if (!line || *key == '#')
			continue;
		if (!strcmp(key, "cases")) {
			word_list_put_each(&cases, line);
		} else if (!strcmp(key, "file")) {
			reach.file = line;
		} else {
			reach.digits = key;
			reach.functions = (struct word_list){};
			word_list_put_each(&reach.functions, line);
			*array_push(map, map_size) = reach;
		}
	}
}

const struct reach *reach_map(void)
{
	if (!map) {
		for_each_link(source, reach_texts)
			load((*source)->text);
		*array_push(map, map_size) = (struct reach){};
	}
	return map;
}

size_t reach_place(const char *name)
{
	reach_map();
	for (size_t i = 0; i < cases.nr; i++) {
		if (!strcmp(cases.items[i], name))
			return i;
	}
	return NOT_MEASURED;
}

/* The first digit has the first four cases, from its lowest bit up. */
bool reach_has(const struct reach *reach, size_t place)
{
	const size_t bit = place - reach->first;
	char digit;

	if (place < reach->first || bit / 4 >= strlen(reach->digits))
		return false;
	digit = reach->digits[bit / 4];
	return (digit <= '9' ? digit - '0' : digit - 'a' + 10) >> bit % 4 & 1;
}

size_t reach_count(const struct reach *reach)
{
	size_t nr = 0;

	for (size_t bit = 4 * strlen(reach->digits); bit--;)
		nr += reach_has(reach, reach->first + bit);
	return nr;
}

static bool ends_with(const char *path, const char *tail)
{
	while (path && strcmp(path, tail) != 0)
		path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL;
	return path;
}

static bool suite_checks(const struct suite *suite, const char *file)
{
	struct word_list globs = {};
	bool checks = false;

	word_list_put_each(&globs, suite->kernel_files);
	for (size_t i = 0; i < globs.nr; i++)
		checks |= ends_with(globs.items[i], file) ||
			  !fnmatch(globs.items[i], file, FNM_LEADING_DIR);
	word_list_release(&globs);
	return checks;
}

bool entry_reaches(const struct entry *entry, const char *file,
		   const char *function)
{
	const size_t place = reach_place(entry->name);

	for (const struct reach *reach = reach_map(); reach->file; reach++) {
		if ((function && !word_list_has(&reach->functions, function)) ||
		    (file && !ends_with(reach->file, file)))
			continue;
		if (place == NOT_MEASURED ?
			    suite_checks(entry->suite, reach->file) :
			    reach_has(reach, place))
			return true;
	}
	return !function && file && suite_checks(entry->suite, file);
}

// SPDX-License-Identifier: GPL-2.0-only
/* --diff, file: and function: select the cases that run some code. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/reach.h"
#include "report/sanitize.h"
#include "report/wrap.h"
#include "run/plan/diff.h"
#include "run/plan/part.h"
#include "run/plan/select.h"
#include "util/alloc.h"
#include "util/file.h"

#define DIFF_SIZE_MAX ((size_t)16 << 20)

struct choice_of_cases {
	const struct catalog *catalog;
	struct word_list selectors;
	struct word_list remarks;
};

/* @place is "[FILE:]FUNCTION". */
static bool runs_function(const struct entry *entry, const char *place)
{
	const char *colon = strrchr(place, ':');
	char *file = colon ? xasprintf("%.*s", (int)(colon - place), place) :
			     NULL;
	const bool runs = entry_reaches(entry, file, colon ? colon + 1 : place);

	free(file);
	return runs;
}

static bool selects(const struct entry *entry, const char *selector)
{
	const char *file = after_prefix(selector, FILE_PREFIX);
	const char *place = after_prefix(selector, FUNCTION_PREFIX);

	return file ? entry_reaches(entry, file, NULL) :
		      place && runs_function(entry, place);
}

/* Adds @selector, which it frees, if that matches any case. */
static bool try_selector(struct choice_of_cases *self, char *selector)
{
	bool matches = false;

	for (size_t i = 0; i < self->catalog->nr && !matches; i++)
		matches =
			entry_is_selected(&self->catalog->entries[i], selector);
	if (matches)
		word_list_put(&self->selectors, selector);
	free(selector);
	return matches;
}

/* Returns false if no case is known to run any of the file. */
static bool choose_for(struct choice_of_cases *self,
		       const struct changed_file *file)
{
	const struct word_list *functions = &file->functions;
	const char *unknown = NULL;

	for (size_t i = 0; i < functions->nr && !unknown; i++) {
		if (!try_selector(self,
				  xasprintf(FUNCTION_PREFIX "%s:%s", file->path,
					    functions->items[i])))
			unknown = functions->items[i];
	}
	if (unknown)
		word_list_addf(
			&self->remarks,
			"%s: the cases of the file, as none is known to run %s()",
			file->path, unknown);
	else if (file->elsewhere || !functions->nr)
		word_list_addf(
			&self->remarks,
			"%s: the cases of the file, as it changes outside functions",
			file->path);
	else if (functions->nr > 1)
		word_list_addf(
			&self->remarks,
			"%s: the cases that run %s() or %zu other function%s",
			file->path, functions->items[0], functions->nr - 1,
			plural(functions->nr - 1));
	else
		word_list_addf(&self->remarks, "%s: the cases that run %s()",
			       file->path, functions->items[0]);
	return (!unknown && !file->elsewhere && functions->nr) ||
	       try_selector(self, xasprintf(FILE_PREFIX "%s", file->path));
}

static void choose(const struct catalog *catalog, const struct diff *diff,
		   struct word_list *selectors)
{
	struct choice_of_cases choice = { .catalog = catalog };
	size_t nr = 0;

	while (nr < diff->nr && choose_for(&choice, &diff->files[nr]))
		nr++;
	if (nr < diff->nr) {
		complain("%s: every case, as none is known to run this file",
			 diff->files[nr].path);
		word_list_put(selectors, "*");
	} else {
		for (size_t i = 0; i < choice.remarks.nr; i++)
			complain("%s", choice.remarks.items[i]);
		word_list_append(selectors, &choice.selectors);
	}
	word_list_release(&choice.selectors);
	word_list_release(&choice.remarks);
}

/* Adds @selectors for the diff, and says on stderr how it chose. */
static bool select_change(const struct catalog *catalog, const char *path,
			  struct word_list *selectors)
{
	struct strbuf text = {};
	struct diff diff = {};
	unsigned int line;
	const int err = strcmp(path, "-") ?
				file_read_at_most(path, &text, DIFF_SIZE_MAX) :
				read_all(STDIN_FILENO, &text, DIFF_SIZE_MAX);
	const char *error = err ? NULL :
				  diff_parse(text.data, text.len, &diff, &line);
	const bool good = !err && !error && diff.nr;

	if (good)
		choose(catalog, &diff, selectors);
	else if (err == -EFBIG)
		complain("--diff: %s is over 16 MiB", path);
	else if (err)
		complain("--diff: cannot read %s: %s", path, strerror(-err));
	else if (error)
		complain("%s:%u: %s", path, line, error);
	else
		complain("--diff: %s holds no unified diff",
			 strcmp(path, "-") ? path : "the input");
	diff_release(&diff);
	strbuf_release(&text);
	return good;
}

static bool load(struct options *options, struct catalog *catalog)
{
	return !options->diff ||
	       select_change(catalog, options->diff, &options->operands);
}

PART(change, .rank = PART_SELECTS, .load = load, .selects = selects);

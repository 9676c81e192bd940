// SPDX-License-Identifier: GPL-2.0-only
/* The description of a script of perf's selects the cases that took its place. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/plan/part.h"
#include "util/alloc.h"
#include "util/embed.h"

EMBED_TEXT(replaced_text, "src/run/plan/replaced.txt");

struct replaced_script {
	const char *file, *description;
	struct word_list cases;
};

static struct replaced_script *scripts;
static size_t nr_scripts;

/* A line "FILE: DESCRIPTION", and then its cases on indented lines. */
static void parse_once(void)
{
	char *next = scripts ? NULL : xstrdup(replaced_text), *line;

	while ((line = strsep(&next, "\n"))) {
		struct replaced_script *script;

		if (*line == '\t') {
			word_list_put_each(&scripts[nr_scripts - 1].cases,
					   line + 1);
		} else if (*line && *line != '#') {
			script = array_push(scripts, nr_scripts);
			script->file = strsep(&line, ":");
			script->description = line + 1;
		}
	}
}

static bool selects(const struct entry *entry, const char *selector)
{
	parse_once();
	for (size_t i = 0; i < nr_scripts; i++) {
		if (!strcasecmp(selector, scripts[i].description) &&
		    word_list_has(&scripts[i].cases, entry->name))
			return true;
	}
	return false;
}

PART(replaced, .selects = selects);

static int list_replaced(const struct options *options UNUSED,
			 const struct catalog *catalog UNUSED,
			 const struct plan *plan UNUSED)
{
	struct sink sink;

	parse_once();
	sink_standard(&sink, STDOUT_FILENO);
	for (size_t i = 0; i < nr_scripts; i++)
		strbuf_addf(&sink.pending, "%s: %s\n", scripts[i].file,
			    scripts[i].description);
	return sink_close(&sink) ? EXIT_CODE_OK : EXIT_CODE_FAILED;
}

COMMAND(LIST_REPLACED, TAKES_OPTIONS, list_replaced);

// SPDX-License-Identifier: GPL-2.0-only
/* --scripts and --builtins: perf's own tests, as cases of the catalogue. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "attempt/signature.h"
#include "run/exec/make_result.h"
#include "run/exec/tools.h"
#include "run/plan/builtin.h"
#include "run/plan/part.h"
#include "util/alloc.h"
#include "util/quote.h"

static struct scripts scripts;

static bool name_taken(const struct catalog *catalog, const char *name)
{
	for (size_t i = 0; i < catalog->nr; i++) {
		if (catalog->entries[i].script &&
		    !strcmp(catalog->entries[i].test->name, name))
			return true;
	}
	return false;
}

static bool description_taken(const struct catalog *catalog, const char *text)
{
	for (size_t i = 0; i < catalog->nr; i++) {
		if (!strcmp(catalog->entries[i].test->description, text) ||
		    !strcmp(catalog->entries[i].suite->description, text))
			return true;
	}
	return false;
}

/* Parsers key their results on names and descriptions. */
static void make_unique(const struct catalog *catalog, struct script *script)
{
	const size_t len = script->name.len;

	for (unsigned int nr = 2; name_taken(catalog, script->name.data);
	     nr++) {
		script->name.len = len;
		strbuf_addf(&script->name, "_%u", nr);
	}
	while (description_taken(catalog, script->description.data))
		strbuf_addf(&script->description, " (%s)", script->name.data);
}

static void add_script(struct catalog *catalog, struct script *script)
{
	const unsigned int last =
		catalog->nr ? catalog->entries[catalog->nr - 1].suite->number :
			      0;
	struct entry *entry;

	make_unique(catalog, script);
	script->test.number = 1;
	script->test.name = script->name.data;
	script->test.description = script->description.data;
	script->suite = (struct suite){
		.number = last + 1,
		.name = script->kind,
		.description = script->description.data,
		.cases = &script->test,
		.nr_cases = 1,
	};
	entry = catalog_add_entry(catalog, &script->suite, &script->test);
	entry->script = script->path;
	entry->command = (const char *const *)script->command.items;
	entry->flaw = script->flaw;
	snprintf(entry->number, sizeof(entry->number), "%u", last + 1);
}

static bool find_builtins(void)
{
	struct strbuf listing = {};
	bool good;

	list_perf_tests(&listing);
	good = builtins_find(tool_paths[TOOL_PERF], strbuf_str(&listing),
			     &scripts);
	strbuf_release(&listing);
	return good;
}

static bool load(struct options *options, struct catalog *catalog)
{
	for (size_t i = 0; i < options->script_dirs.nr; i++) {
		if (!scripts_find(options->script_dirs.items[i], &scripts))
			return false;
	}
	if (options->builtins && !find_builtins())
		return false;
	for (size_t i = 0; i < scripts.nr; i++)
		add_script(catalog, scripts.items[i]);
	return true;
}

/* A script gives no reason, but most print one just before they exit. */
static void add_script_reason(struct strbuf *reason, const struct strbuf *log)
{
	struct strbuf text = {};
	const char *last = "exit status 2", *marked = NULL;
	char *next, *line, *cut;

	quote_text(&text, log->data, log->len);
	for (next = text.data; (line = strsep(&next, "\n"));) {
		line += strspn(line, " \t");
		if (*line)
			last = line;
		if (strcasestr(line, "skip"))
			marked = line;
	}
	cut = xasprintf("%.*s", WHOLE_REASON_SIZE - 1, marked ?: last);
	quote_line(reason, cut);
	free(cut);
	strbuf_release(&text);
}

/* One of perf's scripts makes many checks, and marks each that fails. */
static void add_script_signatures(struct result *result)
{
	char *text = xstrdup(strbuf_str(&result->log)), *next = text, *line;

	while ((line = strsep(&next, "\n"))) {
		char *mark = strstr(line, "[Failed");
		struct strbuf signature = {};

		if (!mark)
			continue;
		mark[strlen("[Failed")] = '\0';
		strbuf_addf(&signature, FAILURE_CHECK ": ");
		signature_mask(&signature, line);
		strbuf_addf(&signature, "]");
		result_add_signature(result, signature.data);
		strbuf_release(&signature);
	}
	free(text);
}

static void explain(struct result *result, const struct verdict *verdict UNUSED,
		    const struct outcome *outcome,
		    const struct policy *policy UNUSED)
{
	const struct facts *facts = &outcome->facts;

	if (facts->kind != KIND_PROGRAM)
		return;
	if (result->status == STATUS_FAILED)
		add_script_signatures(result);
	if (result->status == STATUS_SKIPPED && !facts->start_error) {
		strbuf_release(&result->reason);
		add_script_reason(&result->reason, &result->log);
	}
	if (facts->left_behind && !facts->timed_out)
		strbuf_addf(&result->notes,
			    "killed %u process%s that the script left behind\n",
			    facts->left_behind,
			    facts->left_behind == 1 ? "" : "es");
}

PART(scripts, .rank = PART_ADDS_CASES, .load = load, .explain = explain);

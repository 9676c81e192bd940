// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "attempt/defer.h"
#include "tool/report/table_rows.h"
#include "util/alloc.h"

/* The columns that perf report adds unasked to any with symbols. */
#define NO_IPC "[ ;](- +-|[0-9.]+ +\\[ *[0-9.]+%\\]) *$"

static void probe_inject_aslr(void)
{
	skip_unless_perf_has_option("inject", "--aslr");
}

const struct need need_inject_aslr = {
	.name = "inject_aslr",
	.summary = "perf inject --aslr",
	.remedy = "use a newer perf",
	.implies = &need_perf_tool,
	.probe = probe_inject_aslr,
};

PRINTF(1, 0) static struct perf *reader_of(const char *fmt, va_list args)
{
	const struct texts words =
		text_words(defer(free, xvasprintf(fmt, args)));
	struct perf *perf = perf_command("%s", words.at[0]);

	for (size_t i = 1; i < words.nr; i++)
		perf_add(perf, "%s", words.at[i]);
	perf->without_kallsyms = true;
	return perf;
}

struct perf *reader(const char *fmt, ...)
{
	struct perf *perf;
	va_list args;

	va_start(args, fmt);
	perf = reader_of(fmt, args);
	va_end(args);
	return perf;
}

const char *output_of(const char *fmt, ...)
{
	struct perf *perf;
	va_list args;

	va_start(args, fmt);
	perf = reader_of(fmt, args);
	va_end(args);
	return perf_wait(perf)->out;
}

const char *tidied_rows(const char *text)
{
	const struct texts lines = text_lines(text);
	struct strbuf *rows = case_strbuf();

	for (size_t i = 0; i < lines.nr; i++) {
		char *line = case_printf("%s", lines.at[i]), *rest;
		const char **ipc = text_match(line, NO_IPC);
		const char *word;

		if (ipc)
			line[strlen(line) - strlen(ipc[0])] = '\0';
		word = strtok_r(line, " \t;", &rest);
		while (word && lines.at[i][0] != '#') {
			strbuf_addf(rows, "%s", word);
			word = strtok_r(NULL, " \t;", &rest);
			strbuf_add(rows, word ? " " : "\n", 1);
		}
	}
	return strbuf_str(rows);
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *sorted_rows(const char *text)
{
	const struct texts lines = text_lines(tidied_rows(text));
	struct strbuf *rows = case_strbuf();

	if (lines.nr)
		qsort(lines.at, lines.nr, sizeof(*lines.at), compare_lines);
	for (size_t i = 0; i < lines.nr; i++)
		strbuf_addf(rows, "%s\n", lines.at[i]);
	return strbuf_str(rows);
}

const char *first_difference(const char *actual, const char *expected)
{
	const struct texts ours = text_lines(expected),
			   theirs = text_lines(actual);

	/* An empty table would agree with a perf that printed nothing. */
	if (!ours.nr)
		return "no row was expected";
	for (size_t i = 0; i < max(ours.nr, theirs.nr); i++) {
		const char *want = i < ours.nr ? ours.at[i] : "nothing";
		const char *got = i < theirs.nr ? theirs.at[i] : "nothing";

		if (strcmp(got, want))
			return case_printf("%s in place of %s", got, want);
	}
	return "";
}

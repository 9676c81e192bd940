/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a reader of perf.data, and compares its rows with those expected. */
#ifndef TOOL_REPORT_TABLE_ROWS_H
#define TOOL_REPORT_TABLE_ROWS_H

#include "perftool/command.h"
#include "perftool/text.h"

/* The option for the kernel of data_kernel(). */
#define KALLSYMS "--kallsyms=kallsyms"

extern const struct need need_inject_aslr;

/* Runs perf with these words, blind to the symbols of the running kernel. */
PRINTF(1, 2) struct perf *reader(const char *fmt, ...);
PRINTF(1, 2) const char *output_of(const char *fmt, ...);
/* The lines that are no comments, with single spaces between words and columns. */
const char *tidied_rows(const char *text);
const char *sorted_rows(const char *text);
/* Names the first line that differs, or returns "". */
const char *first_difference(const char *actual, const char *expected);
#define EXPECT_ROWS(actual, expected)                         \
	check_string(SITE("the difference in " #actual),      \
		     first_difference(tidied_rows(actual),    \
				      tidied_rows(expected)), \
		     "")
#define EXPECT_ROWS_IN_ANY_ORDER(actual, expected)            \
	check_string(SITE("the difference in " #actual),      \
		     first_difference(sorted_rows(actual),    \
				      sorted_rows(expected)), \
		     "")

/* Defines a dimension over @table, whose rows have a name. */
#define TABLE_DIMENSION(id, table) DIMENSION_OF_ROWS(id, table, NULL)
/* The same, for rows that also have a need. */
#define TABLE_DIMENSION_WITH_NEEDS(id, table) \
	DIMENSION_OF_ROWS(id, table, (table)[i].need)
#define DIMENSION_OF_ROWS(id, table, need)                             \
	static const struct choice *discover_##id(void)                \
	{                                                              \
		static struct choice choices[ARRAY_SIZE(table) + 1];   \
		for (size_t i = 0; i < ARRAY_SIZE(table); i++)         \
			choices[i] = (struct choice){ (table)[i].name, \
						      (long)i, need }; \
		return choices;                                        \
	}                                                              \
	static const struct dimension id = { .name = #id,              \
					     .discover = discover_##id }

#endif

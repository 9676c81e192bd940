/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The syntax of a known-failure file. An entry is a line of
 * "PATTERN [RELEASE] # reason", and then any lines of "field: value".
 */
#ifndef RUN_JUDGE_XFAIL_PARSE_H
#define RUN_JUDGE_XFAIL_PARSE_H

#include "util/word_list.h"

#define XFAIL_SIZE_MAX ((size_t)1 << 20)
#define XFAIL_ENTRIES_MAX 10000

enum xfail_field {
	XFAIL_BUG,
	XFAIL_KERNEL,
	XFAIL_PERF,
	XFAIL_EMULATOR,
	XFAIL_ARCH,
	XFAIL_ONLY,
	XFAIL_SYMPTOM,
	XFAIL_SIGNATURE,
	XFAIL_KIND,
	XFAIL_LOG,
	XFAIL_FIX,
	XFAIL_REPRODUCER,
	XFAIL_AVOID,
	NR_XFAIL_FIELDS,
};

struct xfail {
	unsigned int line;
	char *pattern;
	char *release; /* a glob; "*" if the line has none */
	char *reason; /* may be empty */
	struct word_list fields[NR_XFAIL_FIELDS];
};

/* An item stays where it is as the list grows. */
struct xfail_list {
	struct xfail **items;
	size_t nr;
};

/* Appends to @list. Returns NULL, or what is wrong with line number @line. */
const char *xfail_parse(const char *text, size_t len, struct xfail_list *list,
			unsigned int *line);
void xfail_list_release(struct xfail_list *list);

#endif

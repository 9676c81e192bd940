/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding shell tests that follow perf's protocol. */
#ifndef RUN_PLAN_SCRIPT_H
#define RUN_PLAN_SCRIPT_H

#include "attempt/table.h"
#include "util/strbuf.h"
#include "util/word_list.h"

struct script {
	char *path; /* absolute */
	const char *kind; /* the name of its suite */
	struct word_list command; /* ends with NULL; empty if the path is all */
	const char *flaw; /* why it cannot run, or NULL */
	struct strbuf name;
	struct strbuf description;
	struct test_case test; /* only .exclusive is set here */
	struct suite suite;
};

struct scripts {
	struct script **items;
	size_t nr;
};

/* Appends one, and names it after the @len bytes of @words. */
struct script *script_new(struct scripts *scripts, const char *path,
			  const char *words, size_t len);
/* Appends the tests in and below @dir, or complains and returns false. */
bool scripts_find(const char *dir, struct scripts *scripts);

#endif

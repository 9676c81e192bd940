/* SPDX-License-Identifier: GPL-2.0-only */
/* The files and functions that a unified diff changes. */
#ifndef RUN_PLAN_DIFF_H
#define RUN_PLAN_DIFF_H

#include "util/word_list.h"

struct changed_file {
	char *path; /* from the top of the tree */
	struct word_list functions;
	bool elsewhere; /* it changes code outside them too */
};

/* Zero it to start. */
struct diff {
	struct changed_file *files;
	size_t nr;
};

/* Returns NULL, or what is wrong with number @line. Release @diff either way. */
const char *diff_parse(const char *text, size_t len, struct diff *diff,
		       unsigned int *line);
void diff_release(struct diff *diff);

#endif

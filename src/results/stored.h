/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading JSON results back, of this release or an earlier one. */
#ifndef RESULTS_STORED_H
#define RESULTS_STORED_H

#include "results/stored_run.h"

#define STORED_SIZE_MAX ((size_t)64 << 20)

/* Returns NULL, or what is wrong with number @line. Release @run either way. */
const char *stored_parse(const struct strbuf *text, struct stored_run *run,
			 unsigned int *line);
/* These complain, and return false. */
bool stored_read(const char *path, struct strbuf *text);
bool stored_take(const char *path, const struct strbuf *text,
		 struct stored_run *run);
bool stored_load(const char *path, struct stored_run *run);
void stored_release(struct stored_run *run);

/* For qsort(), on pointers: by name and repeat, and as the table has them. */
int stored_by_name(const void *a, const void *b);
int stored_by_number(const void *a, const void *b);

#endif

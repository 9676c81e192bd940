/* SPDX-License-Identifier: GPL-2.0-only */
/* Text that fits a terminal or a mail. */
#ifndef REPORT_WRAP_H
#define REPORT_WRAP_H

#include "util/strbuf.h"
#include "util/word_list.h"

#define WRAP_WIDTH 72

/* Appends @text, sanitized, with @first and then @rest before its lines. */
void add_wrapped(struct strbuf *out, const char *first, const char *rest,
		 const char *text);
/* Likewise in at most @nr_lines, which end with "..." if there was more. */
void add_clipped(struct strbuf *out, const char *first, const char *rest,
		 const char *text, size_t nr_lines);
/* One line: @first, as many @names as fit, and how many more there are. */
void add_names(struct strbuf *out, const char *first,
	       const struct word_list *names);

static inline const char *plural(size_t nr)
{
	return nr == 1 ? "" : "s";
}

#endif

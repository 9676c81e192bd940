/* SPDX-License-Identifier: GPL-2.0-only */
/* Foreign text, in a form that no scraper of perf test takes for a verdict. */
#ifndef REPORT_SANITIZE_H
#define REPORT_SANITIZE_H

#include "util/strbuf.h"

/* Appends one printable line, with perf's verdict words in lower case. */
void sanitize_line(struct strbuf *out, const char *text);
/* Likewise, and without colons: for a reason or a description. */
void sanitize_field(struct strbuf *out, const char *text);
/* Appends each line of @text, sanitized, after @prefix. */
void sanitize_block(struct strbuf *out, const char *prefix,
		    const struct strbuf *text);
/* Likewise for the last @nr_lines, each cut to a readable length. */
void sanitize_snippet(struct strbuf *out, const char *prefix,
		      const struct strbuf *text, size_t nr_lines);

/* Prints "runner: " and one sanitized line to stderr. Always returns false. */
PRINTF(1, 2) bool complain(const char *fmt, ...);

#endif

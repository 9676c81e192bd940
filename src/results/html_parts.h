/* SPDX-License-Identifier: GPL-2.0-only */
/* The sections of the page, and what they share. */
#ifndef RESULTS_HTML_PARTS_H
#define RESULTS_HTML_PARTS_H

#include "results/compare.h"

/* Appends @markup, with each "$" replaced by the next string as text. */
void html_fill(struct strbuf *out, const char *markup,
	       const char *const texts[]);
#define FILL(out, markup, ...) \
	html_fill(out, markup, (const char *const[]){ __VA_ARGS__, NULL })

static inline bool has_evidence(const struct result *result)
{
	return grade_of(result) >= GRADE_KNOWN;
}

/* Appends @text, as a link if @result, which is of @run, has evidence. */
void html_add_link(const struct comparison *comparison, size_t run,
		   const struct result *result, const char *text,
		   struct strbuf *out);
void html_add_evidence(const struct comparison *comparison, struct strbuf *out);
void html_add_history(const struct comparison *comparison, struct strbuf *out);

#endif

// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "report/sanitize.h"
#include "report/wrap.h"

void add_clipped(struct strbuf *out, const char *first, const char *rest,
		 const char *text, size_t nr_lines)
{
	struct strbuf safe = {};
	size_t column = strlen(first);
	char *next, *word;

	sanitize_line(&safe, text);
	strbuf_addf(out, "%s", first);
	next = safe.data;
	for (bool fresh = true; (word = strsep(&next, " "));) {
		if (!*word)
			continue;
		if (!fresh && column + 1 + strlen(word) > WRAP_WIDTH) {
			if (!--nr_lines) {
				strbuf_addf(out, " ...");
				break;
			}
			strbuf_addf(out, "\n%s", rest);
			column = strlen(rest);
			fresh = true;
		}
		strbuf_addf(out, "%s%s", fresh ? "" : " ", word);
		column += !fresh + strlen(word);
		fresh = false;
	}
	strbuf_add(out, "\n", 1);
	strbuf_release(&safe);
}

void add_wrapped(struct strbuf *out, const char *first, const char *rest,
		 const char *text)
{
	add_clipped(out, first, rest, text, SIZE_MAX);
}

void add_names(struct strbuf *out, const char *first,
	       const struct word_list *names)
{
	const size_t end = out->len + WRAP_WIDTH;
	size_t nr = 0;

	strbuf_addf(out, "%s", first);
	for (; nr < names->nr; nr++) {
		const char *more = nr + 1 < names->nr ? " and N" : "";

		if (nr &&
		    out->len + strlen(names->items[nr]) + strlen(more) >= end)
			break;
		strbuf_add(out, " ", 1);
		sanitize_line(out, names->items[nr]);
	}
	if (nr < names->nr)
		strbuf_addf(out, " and %zu more", names->nr - nr);
	strbuf_add(out, "\n", 1);
}

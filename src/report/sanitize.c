// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/quote.h"

#define SNIPPET_WIDTH 400

/*
 * "Skipped" is harmless, except where a scraper expects the column. "FAILED"
 * never is: avocado counts it anywhere in a line.
 */
static void lower_verdicts(char *text)
{
	static const char *const words[] = { "Ok", "FAILED", "Skip" };
	bool after_colon = false;

	for (; *text; text++) {
		for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
			const size_t len = strlen(words[i]);

			if (*text != words[i][0] ||
			    strncmp(text, words[i], len) != 0)
				continue;
			if (!after_colon && *text != 'F' &&
			    (isalnum((u8)text[len]) || text[len] == '_'))
				continue;
			for (size_t j = 0; j < len; j++)
				text[j] = (char)tolower(text[j]);
		}
		if (!isblank((u8)*text))
			after_colon = *text == ':';
	}
}

void sanitize_line(struct strbuf *out, const char *text)
{
	const size_t start = out->len;

	quote_line(out, text);
	if (out->len > start)
		lower_verdicts(out->data + start);
}

void sanitize_field(struct strbuf *out, const char *text)
{
	const size_t start = out->len;

	sanitize_line(out, text);
	for (size_t i = start; i < out->len; i++) {
		if (out->data[i] == ':')
			out->data[i] = out->data[i + 1] == ' ' ? ',' : ' ';
	}
}

static void add_lines(struct strbuf *out, const char *prefix, const char *text,
		      size_t len, size_t width)
{
	while (len) {
		const char *newline = memchr(text, '\n', len);
		const size_t step = newline ? (size_t)(newline - text) + 1 :
					      len;
		const size_t start = out->len;

		strbuf_add(out, prefix, strlen(prefix));
		quote_text(out, text, min(step, width));
		if (step > width)
			strbuf_addf(out, "...\n");
		else if (!newline)
			strbuf_add(out, "\n", 1);
		lower_verdicts(out->data + start);
		/* LKP takes a line that ends in a colon for a suite's heading. */
		if (out->data[out->len - 2] == ':') {
			out->data[out->len - 1] = ' ';
			strbuf_add(out, "\n", 1);
		}
		text += step;
		len -= step;
	}
}

void sanitize_block(struct strbuf *out, const char *prefix,
		    const struct strbuf *text)
{
	add_lines(out, prefix, text->data, text->len, SIZE_MAX);
}

void sanitize_snippet(struct strbuf *out, const char *prefix,
		      const struct strbuf *text, size_t nr_lines)
{
	const char *data = strbuf_str(text);
	size_t start = text->len;

	for (; start && nr_lines; nr_lines--) {
		const char *newline = memrchr(data, '\n', start - 1);

		start = newline ? newline - data + 1 : 0;
	}
	add_lines(out, prefix, data + start, text->len - start, SNIPPET_WIDTH);
}

bool complain(const char *fmt, ...)
{
	struct strbuf line = {};
	va_list args;
	char *text;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	strbuf_addf(&line, "%s: ", program_invocation_short_name);
	sanitize_line(&line, text);
	strbuf_add(&line, "\n", 1);
	write_all(STDERR_FILENO, line.data, line.len);
	strbuf_release(&line);
	free(text);
	return false;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "run/judge/release.h"
#include "run/judge/xfail_parse.h"
#include "util/alloc.h"
#include "util/lines.h"

static char *trimmed_copy(const char *text)
{
	char *copy = xstrdup(text + strspn(text, BLANKS));
	size_t len = strlen(copy);

	while (len && strchr(BLANKS, copy[len - 1]))
		copy[--len] = '\0';
	return copy;
}

static const struct field {
	const char *name;
	const char *if_repeated; /* the error, unless it may be */
	bool takes_comment; /* the others hold text that may have a # */
} fields[NR_XFAIL_FIELDS] = {
	[XFAIL_BUG] = { "bug", "the entry has a bug already", true },
	[XFAIL_KERNEL] = { "kernel", NULL, true },
	[XFAIL_PERF] = { "perf", NULL, true },
	[XFAIL_EMULATOR] = { "emulator", NULL, true },
	[XFAIL_ARCH] = { "arch", NULL, true },
	[XFAIL_ONLY] = { "only", NULL, true },
	[XFAIL_SYMPTOM] = { "symptom", NULL, false },
	[XFAIL_SIGNATURE] = { "signature", NULL, false },
	[XFAIL_KIND] = { "kind", NULL, true },
	[XFAIL_LOG] = { "log", NULL, false },
	[XFAIL_FIX] = { "fix", "the entry has a fix already", true },
	[XFAIL_REPRODUCER] = { "reproducer",
			       "the entry has a reproducer already", false },
	[XFAIL_AVOID] = { "avoid", NULL, true },
};

struct parser {
	struct xfail_list *list;
	unsigned int line;
	struct xfail *open; /* the entry that a field would belong to */
};

static const char *add_value(struct xfail *xfail, enum xfail_field field,
			     char *text)
{
	struct word_list *values = &xfail->fields[field];

	if (fields[field].takes_comment)
		*strchrnul(text, '#') = '\0';
	if (!text[strspn(text, BLANKS)])
		return "the field has no value";
	if (values->nr && fields[field].if_repeated)
		return fields[field].if_repeated;
	if ((field == XFAIL_KERNEL || field == XFAIL_PERF) &&
	    !range_is_valid(text))
		return "expected bounds such as >=6.1 <6.12.5, or a glob such as *-rt-*";
	*array_push(values->items, values->nr) = trimmed_copy(text);
	return NULL;
}

static const char *parse_field(struct parser *parser, const char *name,
			       size_t len, char *value)
{
	for (enum xfail_field field = 0; field < NR_XFAIL_FIELDS; field++) {
		if (len != strlen(fields[field].name) ||
		    strncasecmp(name, fields[field].name, len) != 0)
			continue;
		if (!parser->open)
			return "a field must follow its entry; indent any comment between them";
		return add_value(parser->open, field, value);
	}
	return "expected the name of a case, or kernel, arch, only, symptom, signature, kind, log, fix, reproducer, bug, perf, emulator or avoid, before the colon";
}

static const char *parse_entry(struct parser *parser, char *text)
{
	struct xfail_list *list = parser->list;
	const char *pattern, *release;
	char *reason = text, *rest;

	strsep(&reason, "#");
	pattern = strtok_r(text, BLANKS, &rest);
	if (!pattern)
		return NULL;
	release = strtok_r(NULL, BLANKS, &rest) ?: "*";
	if (!is_glob(pattern))
		return "expected the name of a case, or a glob";
	if (strchr("<=>", release[0]))
		return "a range of releases goes on the next line, after \"kernel:\"";
	if (!is_release_glob(release))
		return "expected a kernel release such as 6.1.*, or # before the reason";
	if (strtok_r(NULL, BLANKS, &rest))
		return "expected # before the reason";
	if (list->nr == XFAIL_ENTRIES_MAX)
		return "more than 10000 entries";

	parser->open = xcalloc(1, sizeof(*parser->open));
	*parser->open = (struct xfail){
		.line = parser->line,
		.pattern = xstrdup(pattern),
		.release = xstrdup(release),
		.reason = trimmed_copy(reason ?: ""),
	};
	*array_push(list->items, list->nr) = parser->open;
	return NULL;
}

static const char *parse_line(char *text, unsigned int number, void *context)
{
	struct parser *parser = context;
	char *word, *next;
	size_t len;

	parser->line = number;
	/* The fields of an entry that is commented out must not join another. */
	if (text[0] == '#')
		parser->open = NULL;
	word = text + strspn(text, BLANKS);
	len = strcspn(word, BLANKS ":#");
	next = word + len + strspn(word + len, BLANKS);
	if (*next == ':')
		return parse_field(parser, word, len, next + 1);
	return parse_entry(parser, text);
}

const char *xfail_parse(const char *text, size_t len, struct xfail_list *list,
			unsigned int *line)
{
	struct parser parser = { .list = list };

	return visit_lines(text, len, line, parse_line, &parser);
}

static void xfail_free(struct xfail *xfail)
{
	for (size_t i = 0; i < NR_XFAIL_FIELDS; i++)
		word_list_release(&xfail->fields[i]);
	free(xfail->pattern);
	free(xfail->release);
	free(xfail->reason);
	free(xfail);
}

void xfail_list_release(struct xfail_list *list)
{
	for (size_t i = 0; i < list->nr; i++)
		xfail_free(list->items[i]);
	free(list->items);
	*list = (struct xfail_list){};
}

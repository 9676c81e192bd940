// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/word_list.h"

char *word_list_addf(struct word_list *list, const char *fmt, ...)
{
	va_list args;
	char *word;

	va_start(args, fmt);
	word = xvasprintf(fmt, args);
	va_end(args);
	*array_push(list->items, list->nr) = word;
	return word;
}

bool word_list_has(const struct word_list *list, const char *word)
{
	for (size_t i = 0; i < list->nr; i++) {
		if (!strcmp(list->items[i], word))
			return true;
	}
	return false;
}

void word_list_put(struct word_list *list, const char *word)
{
	if (!word_list_has(list, word))
		word_list_addf(list, "%s", word);
}

void word_list_put_each(struct word_list *list, const char *words)
{
	char *copy = xstrdup(words ?: ""), *rest = copy, *word;

	while ((word = strsep(&rest, " "))) {
		if (*word)
			word_list_put(list, word);
	}
	free(copy);
}

void word_list_append(struct word_list *list, const struct word_list *more)
{
	for (size_t i = 0; i < more->nr; i++)
		word_list_addf(list, "%s", more->items[i]);
}

void word_list_release(struct word_list *list)
{
	while (list->nr)
		free(list->items[--list->nr]);
	free(list->items);
	list->items = NULL;
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* Strings that a list owns. Zero it to start. */
#ifndef UTIL_WORD_LIST_H
#define UTIL_WORD_LIST_H

#include "util/base.h"

struct word_list {
	char **items;
	size_t nr;
};

/* Returns the new string. */
PRINTF(2, 3) char *word_list_addf(struct word_list *list, const char *fmt, ...);
/* Adds @word unless it is there. */
void word_list_put(struct word_list *list, const char *word);
/* Likewise for each of @words, which spaces separate. It may be NULL. */
void word_list_put_each(struct word_list *list, const char *words);
bool word_list_has(const struct word_list *list, const char *word);
void word_list_append(struct word_list *list, const struct word_list *more);
void word_list_release(struct word_list *list);

#endif

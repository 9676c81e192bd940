/* SPDX-License-Identifier: GPL-2.0-only */
/* Which word a misspelt one may stand for. */
#ifndef UTIL_SPELLING_H
#define UTIL_SPELLING_H

#include "util/word_list.h"

/* The nearest of @words, or NULL if none is near. */
const char *nearest_word(const char *typed, const struct word_list *words);

#endif

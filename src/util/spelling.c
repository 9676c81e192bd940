// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "util/spelling.h"

#define WORD_MAX 64

/* Levenshtein's, with one row of the table. */
static size_t edit_distance(const char *typed, const char *word)
{
	const size_t len = strlen(typed);
	size_t row[WORD_MAX + 1];

	for (size_t i = 0; i <= len; i++)
		row[i] = i;
	for (; *word; word++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= len; i++) {
			const size_t swap = diagonal + (typed[i - 1] != *word);

			diagonal = row[i];
			row[i] = min(row[i], row[i - 1]) + 1;
			row[i] = min(row[i], swap);
		}
	}
	return row[len];
}

const char *nearest_word(const char *typed, const struct word_list *words)
{
	const size_t len = strlen(typed);
	size_t least = 2 * (2 + len / 4);
	const char *nearest = NULL;

	for (size_t i = 0; len > 2 && len <= WORD_MAX && i < words->nr; i++) {
		/* Of two as near, one of the same length may have letters swapped. */
		const size_t distance =
			2 * edit_distance(typed, words->items[i]) +
			(strlen(words->items[i]) != len);

		if (distance < least) {
			least = distance;
			nearest = words->items[i];
		}
	}
	return nearest;
}

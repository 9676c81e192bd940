// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "attempt/journal.h"
#include "util/alloc.h"

/* Forked children write here too, so the room is claimed atomically. */
void journal_list_addf(struct journal_list *list, const char *fmt, ...)
{
	unsigned int size, at;
	va_list args;
	char *item;

	va_start(args, fmt);
	item = xvasprintf(fmt, args);
	va_end(args);
	size = strlen(item) + 1;
	journal_list_for_each(other, list) {
		if (!strcmp(other, item))
			size = 0;
	}
	if (!journal_list_overflowed(list)) {
		at = __atomic_fetch_add(&list->used, size, __ATOMIC_RELAXED);
		if (at + size < sizeof(list->text))
			memcpy(list->text + at, item, size);
	}
	free(item);
}

bool journal_list_overflowed(const struct journal_list *list)
{
	return list->used >= sizeof(list->text);
}

void journal_list_truncate(struct journal_list *list, unsigned int used)
{
	const size_t end = min((size_t)list->used, sizeof(list->text));

	if (used < end)
		memset(list->text + used, 0, end - used);
	list->used = used;
}

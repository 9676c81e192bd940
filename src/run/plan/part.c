// SPDX-License-Identifier: GPL-2.0-only
#include "run/plan/part.h"
#include "util/alloc.h"

DECLARE_LINK_TABLE(commands, struct command_handler);
DECLARE_LINK_TABLE(parts, struct part);

const struct command_handler *handler_of(enum command command)
{
	for_each_link(handler, commands) {
		if ((*handler)->command == command)
			return *handler;
	}
	return NULL;
}

const struct part *const *all_parts(void)
{
	static const struct part **sorted;
	size_t nr = 0;

	if (sorted)
		return sorted;
	sorted = xcalloc(parts_end - parts_begin + 1, sizeof(void *));
	for (enum part_rank rank = 0; rank <= PART_LAST; rank++) {
		for_each_link(part, parts) {
			if ((*part)->rank == rank)
				sorted[nr++] = *part;
		}
	}
	return sorted;
}

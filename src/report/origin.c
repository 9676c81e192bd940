// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <time.h>

#include "report/origin.h"

void origin_start(struct origin *origin)
{
	const time_t now = time(NULL);
	struct tm utc;

	strftime(origin->start_time, sizeof(origin->start_time), "%FT%TZ",
		 gmtime_r(&now, &utc));
}

const char *kernels_differ(const struct origin *a, const struct origin *b)
{
	static const char *const names[] = { "kernel", "kernel_build", "arch" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(machine_fact(&a->machine, names[i]),
			   machine_fact(&b->machine, names[i])) != 0)
			return names[i];
	}
	return NULL;
}

void origin_release(struct origin *origin)
{
	machine_release(&origin->machine);
	word_list_release(&origin->selectors);
	word_list_release(&origin->skips);
	word_list_release(&origin->required);
}

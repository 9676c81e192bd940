/* SPDX-License-Identifier: GPL-2.0-only */
/* Where and when a run was made, and of which cases. */
#ifndef REPORT_ORIGIN_H
#define REPORT_ORIGIN_H

#include "report/machine.h"
#include "util/word_list.h"

/* Results of release bf09bf4 have only the machine. The rest is then zero. */
struct origin {
	struct machine machine;
	char start_time[32]; /* in UTC, as ISO 8601 has it */
	unsigned int shard, nr_shards;
	unsigned int repeats;
	struct word_list selectors, skips;
	struct word_list required;
	u32 selection; /* a checksum of the cases of all shards, or 0 */
};

/* Sets the start time to now. */
void origin_start(struct origin *origin);
/* The first of the facts that identify a kernel in which they differ, or NULL. */
const char *kernels_differ(const struct origin *a, const struct origin *b);
void origin_release(struct origin *origin);

#endif

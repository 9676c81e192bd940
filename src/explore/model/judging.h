/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel answered to a step, and comparing that with the model. */
#ifndef EXPLORE_MODEL_JUDGING_H
#define EXPLORE_MODEL_JUDGING_H

#include "explore/model/layout.h"
#include "explore/model/mismatch.h"

struct answer {
	int error; /* an errno, or 0 */
	/* What a read or a drain gave, aligned to 8. */
	const void *data;
	size_t size;
	short revents; /* of a poll, or of the one before a drain */
	/* The event's signals so far, and those of them with POLL_HUP. */
	int signals, hangups;
	int traps; /* the SIGTRAPs that its tasks have had from it */
	/* The kernel's numbers for the model's. They outlast the step. */
	pid_t tids[TASKS_MAX];
	u64 ids[EVENTS_MAX];
	int cpus[NR_PLACES];
};

struct judging {
	struct model *model;
	const struct answer *answer;
	/* Whose traits a mismatch gets. */
	const struct model_event *event;
	struct mismatch *mismatch;
};

/* Keeps the first mismatch of a sequence. Returns whether there is none. */
PRINTF(5, 6)
bool judge_value(const struct judging *judging, const char *what, s64 actual,
		 struct range expected, const char *expression, ...);

#endif

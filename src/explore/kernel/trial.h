/* SPDX-License-Identifier: GPL-2.0-only */
/* What exists in the kernel while one sequence is performed. */
#ifndef EXPLORE_KERNEL_TRIAL_H
#define EXPLORE_KERNEL_TRIAL_H

#include "case/workloads.h"
#include "explore/kernel/fixture.h"
#include "explore/model/model.h"
#include "observe/ring.h"

struct trial {
	const struct fixture *fixture;
	const struct sequence *sequence;
	struct mismatch *mismatch;
	struct model model; /* as before the step that is being taken */
	struct answer answer;
	int cgroups[NR_CGROUPS];
	struct workload *tasks[TASKS_MAX];
	struct event events[EVENTS_MAX];
	struct ring rings[EVENTS_MAX];
	struct strbuf data;
	struct {
		int fd, all, hangups;
	} signals[EVENTS_MAX];
};

#endif

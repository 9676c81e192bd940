/* SPDX-License-Identifier: GPL-2.0-only */
/* Running the workers of a search under supervisors, with a progress line. */
#ifndef EXPLORE_DRIVER_WORKERS_H
#define EXPLORE_DRIVER_WORKERS_H

#include "explore/kernel/search.h"
#include "run/exec/kmsg.h"
#include "run/plan/options.h"

/*
 * Fills in @result, whose entry is set. If a worker fails, that ends the search,
 * and @last is what it was performing; otherwise it has no steps.
 */
void workers_run(struct search *search, size_t nr_workers,
		 const struct options *options, struct kernel_watch *watch,
		 struct result *result, struct sequence *last);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What one explorer sets up once, for all of its sequences. */
#ifndef EXPLORE_KERNEL_FIXTURE_H
#define EXPLORE_KERNEL_FIXTURE_H

#include "explore/model/attrs.h"
#include "subject/cgroup.h"

struct fixture {
	unsigned int abilities;
	bool races;
	int cpus[NR_PLACES];
	/* Each sequence makes its own below it. */
	const struct cgroup *cgroup;
	/* The type and configs of each source that step_attr() leaves out. */
	struct perf_event_attr sources[NR_COUNTED];
	long own_fd; /* what tells our hits of the tracepoint from all others */
};

/*
 * Has those of @wanted that the machine allows, and keeps the caller on
 * @home_cpu. It skips if one of @required is missing.
 */
struct fixture fixture_setup(unsigned int wanted, unsigned int required,
			     int home_cpu);
/* The whole attr of a step that opens an event. */
struct perf_event_attr fixture_attr(const struct fixture *fixture,
				    const struct step *step);

#endif

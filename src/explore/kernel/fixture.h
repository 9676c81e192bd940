/* SPDX-License-Identifier: GPL-2.0-only */
/* What one explorer sets up once, for all of its sequences. */
#ifndef EXPLORE_KERNEL_FIXTURE_H
#define EXPLORE_KERNEL_FIXTURE_H

#include "explore/model/step.h"
#include "subject/cgroup.h"

struct fixture {
	unsigned int abilities;
	int cpus[NR_PLACES];
	/* Each sequence makes its own below it. */
	const struct cgroup *cgroup;
	int trace_ids[NR_COUNTED];
	u32 test_pmu_type;
};

/*
 * Has those of @wanted that the machine allows, and keeps the caller on
 * @home_cpu. It skips if one of @required is missing.
 */
struct fixture fixture_setup(unsigned int wanted, unsigned int required,
			     int home_cpu);

#endif

// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include "attempt/current.h"
#include "case/core.h"
#include "observe/cpus.h"
#include "perftool/active_cpus.h"

static bool case_is_cpu_wide(void)
{
	const struct test_case *test = current_case();

	for (size_t i = 0; test && test->needs && test->needs[i]; i++) {
		for (const struct need *need = test->needs[i]; need;
		     need = need->implies) {
			if (need == &need_cpu_wide)
				return true;
		}
	}
	return false;
}

static void forget_active_cpus(void *active)
{
	*(bool *)active = false;
}

void keep_cpus_active(void)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	static bool active;
	struct cpus online;

	if (active || !case_is_cpu_wide() ||
	    try_open_event(&attr, on_cpu(sched_getcpu())))
		return;
	active = true;
	defer(forget_active_cpus, &active);
	online = cpus_online();
	for_each_cpu(cpu, &online)
		keep_cpu_active(on_cpu(cpu));
}

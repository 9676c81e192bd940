// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include "attempt/current.h"
#include "attempt/table_search.h"
#include "case/core.h"
#include "observe/cpus.h"
#include "perftool/active_cpus.h"

static void forget_active_cpus(void *active)
{
	*(bool *)active = false;
}

void keep_cpus_active(void)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	static bool active;
	struct cpus online;

	if (active || !case_has_need(current_case(), need_cpu_wide.name) ||
	    try_open_event(&attr, on_cpu(sched_getcpu())))
		return;
	active = true;
	defer(forget_active_cpus, &active);
	online = cpus_online();
	for_each_cpu(cpu, &online)
		keep_cpu_active(on_cpu(cpu));
}

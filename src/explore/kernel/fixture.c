// SPDX-License-Identifier: GPL-2.0-only
#include "case/core.h"
#include "case/tasks.h"
#include "explore/kernel/fixture.h"
#include "observe/cpus.h"
#include "subject/debug_registers.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/image.h"
#include "subject/scene.h"
#include "subject/test_pmu/pmus.h"
#include "subject/trace/probe.h"

static const struct {
	enum ability ability;
	const struct need *need;
} needs[] = {
	{ CAN_MOVE, &need_two_cpus },
	{ CAN_TRACE, &need_syscall_tracepoints },
	{ CAN_PROBE, &need_uprobes },
	{ CAN_PROBE, &need_dynamic_events },
	{ CAN_WATCH, &need_two_breakpoints },
	{ CAN_USE_CGROUPS, &need_cgroup_events },
	{ CAN_COUNT_LOST, &need_lost_count },
	{ CAN_INHERIT_THREAD, &need_inherit_thread },
	{ CAN_REMOVE_ON_EXEC, &need_remove_on_exec },
	{ CAN_SIGNAL, &need_queued_signals },
	{ CAN_TIME, &need_fine_clock },
	{ CAN_USE_TEST_PMU, &need_test_pmu },
};

static unsigned int probe_abilities(unsigned int wanted, unsigned int required)
{
	for (size_t i = 0; i < ARRAY_SIZE(needs); i++) {
		struct aside probe;

		if (!(wanted & needs[i].ability))
			continue;
		probe = attempt_probe_aside(needs[i].need);
		if (probe.end == ATTEMPT_COMPLETED)
			continue;
		if (probe.end != ATTEMPT_SKIPPED || required & needs[i].ability)
			attempt_adopt(&probe);
		note("Left out the steps that need %s, %s", needs[i].need->name,
		     probe.reason);
		wanted &= ~needs[i].ability;
	}
	return wanted;
}

/* The last close of a tracepoint takes as long as a thousand steps. */
static int hold_tracepoint(const char *name, pid_t holder)
{
	const int id = (int)MUST(tracepoint_id(name));
	struct perf_event_attr attr = tracepoint_id_attr(id);

	attr.disabled = attr.exclude_kernel = 1;
	open_event(&attr, on_task(holder));
	return id;
}

static int place_uprobe(void)
{
	const s64 offset = MUST(
		image_function_offset(open_image(OWN_IMAGE), "lone_function"));
	struct dynamic_probe probe;

	MUST(define_probe(&probe, 'p',
			  case_printf("%s:%#llx", OWN_IMAGE, offset)));
	/* In our own memory, each task would inherit the probe ready placed. */
	return hold_tracepoint(probe.name, workload_new()->tid);
}

struct fixture fixture_setup(unsigned int wanted, unsigned int required,
			     int home_cpu)
{
	struct fixture fixture = { .abilities =
					   probe_abilities(wanted, required) };
	const struct cpus allowed = cpus_allowed();
	const int next = cpus_next(&allowed, home_cpu);

	fixture.cpus[CPU_HOME] = home_cpu;
	fixture.cpus[CPU_AWAY] = next >= 0 ? next : allowed_cpu(0);
	stay_on_this_cpu();
	MUST(cpu_pin(0, home_cpu));
	if (fixture.abilities & CAN_USE_CGROUPS)
		fixture.cgroup = cgroup_new(NULL);
	if (fixture.abilities & CAN_TRACE)
		fixture.trace_ids[COUNTS_TRACEPOINT] =
			hold_tracepoint(SCENE_TRACEPOINT, 0);
	if (fixture.abilities & CAN_PROBE)
		fixture.trace_ids[COUNTS_UPROBE] = place_uprobe();
	if (fixture.abilities & CAN_USE_TEST_PMU)
		fixture.test_pmu_type = test_pmu_type(TEST_CORE);
	return fixture;
}

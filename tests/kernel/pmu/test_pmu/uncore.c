// SPDX-License-Identifier: GPL-2.0-only
/* Uncore PMUs, which several CPUs share: counting, groups and CPU hotplug. */
#include <fcntl.h>

#include "case/tasks.h"
#include "observe/cpus.h"
#include "subject/cgroup.h"
#include "subject/hotplug.h"
#include "subject/scene.h"
#include "subject/test_pmu/pmus.h"

DIMENSION(shared_pmu, CHOICE(TEST_UNCORE), CHOICE(TEST_PACKAGE));

static struct cpus mask_of(enum test_pmu pmu)
{
	struct cpus mask;

	MUST(cpus_read(AT_FDCWD, test_pmu_file(pmu, "cpumask"), &mask));
	return mask;
}

static int last_of(struct cpus cpus)
{
	int last = -1;

	for_each_cpu(cpu, &cpus)
		last = cpu;
	return last;
}

static struct event *open_on(enum test_pmu pmu, int cpu,
			     const struct event *leader)
{
	struct perf_event_attr attr = test_pmu_attr(pmu, 0);

	keep_cpu_active(on_cpu(cpu));
	attr.disabled = !leader;
	return open_event(&attr, in_group(on_cpu(cpu), leader));
}

static void test_any_cpu(void)
{
	const enum test_pmu pmu = setting_of(&shared_pmu);
	const struct event *event;
	struct workload *task;

	take_test_pmus();
	task = workload_new();
	event = open_on(pmu, last_of(mask_of(pmu)), NULL);
	EXPECT_EQ(work_counted(event, task), 0);
	enable_event(event);
	for (unsigned int nth = 0; nth < 2; nth++) {
		workload_pin(task, allowed_cpu(nth));
		EXPECT_EQ(work_counted(event, task), WORK);
	}
}

enum misuse {
	OF_A_TASK,
	OF_A_CGROUP,
	WITHOUT_A_MODE,
};

DIMENSION(misuse, CHOICE(OF_A_TASK), CHOICE(OF_A_CGROUP, &need_cgroup_events),
	  CHOICE(WITHOUT_A_MODE));

static bool each_init_is_undone(void)
{
	const struct calls calls = test_pmu_calls();
	long alive = 0;

	for_each_call(call, calls)
		alive += (call->op == CALL_INIT) - (call->op == CALL_DESTROY);
	return alive <= 0;
}

static void test_refusals(void)
{
	const int cpu = last_of(mask_of(setting_of(&shared_pmu)));
	struct target target = on_cpu(cpu);
	struct perf_event_attr attr;

	take_test_pmus();
	attr = test_pmu_attr(setting_of(&shared_pmu), 0);
	keep_cpu_active(target);
	EXPECT_OK(try_open_event(&attr, target));
	if (setting_of(&misuse) == OF_A_TASK)
		target = on_task_and_cpu(0, cpu);
	else if (setting_of(&misuse) == OF_A_CGROUP)
		target = on_cgroup(cgroup_new(NULL)->fd, cpu);
	else
		attr.exclude_user = 1;
	EXPECT_ERRNO(try_open_event(&attr, target), EINVAL);
	/* Another case may be trying the events that sysfs lists. */
	AWAIT(each_init_is_undone());
}

/* This PMU has no transactions, so the core makes do with disabling it. */
static void test_group(void)
{
	const enum test_pmu pmu = setting_of(&shared_pmu);
	const struct target home = on_cpu(last_of(mask_of(pmu)));
	const struct event *leader, *member;
	struct perf_event_attr attr;
	struct workload *task;

	take_test_pmus();
	task = workload_new();
	attr = test_pmu_attr(pmu, 0);
	attr.read_format |= PERF_FORMAT_GROUP;
	keep_cpu_active(home);
	leader = open_event(&attr, home);
	attr.disabled = 0;
	attr.config1 = 1;
	member = open_event(&attr, in_group(home, leader));
	enable_event(leader);
	AWAIT(calls_on(id_of(member), CALL_ADD) > 1);
	EXPECT_EQ(work_counted(member, task), WORK);
	EXPECT_EQ(count_of(leader), WORK);
}

static struct cpus package_of(int cpu)
{
	struct cpus package;

	MUST(cpus_read(AT_FDCWD,
		       case_printf(CPU_DIR "/cpu%d/topology/package_cpus_list",
				   cpu),
		       &package));
	return package;
}

static void test_local_read(void)
{
	const int here = stay_on_this_cpu();
	const struct cpus package = package_of(here);
	const struct event *event;
	struct calls calls;
	int there = here;

	take_test_pmus();
	for_each_cpu(cpu, &package)
		there = cpu == here ? there : cpu;
	event = open_on(TEST_PACKAGE, there, NULL);
	enable_event(event);
	EXPECT_EQ(work_counted(event, workload_new()), WORK);
	calls = test_pmu_calls();
	for_each_call(call, calls) {
		if (call->op == CALL_READ)
			EXPECT_EQ(call->cpu, here);
	}
}

static void probe_package(void)
{
	const int home = last_of(mask_of(TEST_PACKAGE));
	const struct cpus package = package_of(home);

	if (!can_go_offline(home))
		skip("CPU %d, which has the PMU, cannot go offline", home);
	if (cpus_count(&package) < 2)
		skip("CPU %d is alone in its package", home);
}

static const struct need need_spare_package = {
	.name = "spare_package",
	.summary =
		"a package whose first CPU can go offline, and that has another",
	.remedy = "give an x86 guest two sockets of two cores",
	.implies = &need_test_pmu,
	.probe = probe_package,
};

DIMENSION(moving_pmu, CHOICE(TEST_UNCORE),
	  CHOICE(TEST_PACKAGE, &need_spare_package));

static void test_follows(void)
{
	const enum test_pmu pmu = setting_of(&moving_pmu);
	const int home = last_of(mask_of(pmu));
	const struct event *leader, *member;
	struct workload *task;

	take_test_pmus();
	task = workload_new();
	leader = open_on(pmu, home, NULL);
	member = open_on(pmu, home, leader);
	enable_event(leader);
	do_work(task, WORK);

	for (int online = 0; online < 2; online++) {
		set_online(home, online);
		if (!online)
			EXPECT_NE(last_of(mask_of(pmu)), home);
		EXPECT_EQ(work_counted(leader, task), WORK);
	}
	EXPECT_EQ(count_of(leader), 3 * WORK);
	EXPECT_EQ(count_of(member), 3 * WORK);
}

static void test_stays_disabled(void)
{
	const int home = last_of(mask_of(TEST_UNCORE));
	const struct event *event;
	struct workload *task;

	take_test_pmus();
	task = workload_new();
	event = open_on(TEST_UNCORE, home, NULL);
	do_work(task, WORK);
	ASSERT_EQ(count_of(event), 0);
	set_online(home, false);
	XFAIL("migration-enables", EXPECT_EQ(work_counted(event, task), 0));
	enable_event(event);
	EXPECT_EQ(work_counted(event, task), WORK);
}

#define HOTPLUG NEEDS(&need_test_pmu, &need_two_cpus, &need_hotplug)

static const struct test_case cases[] = {
	CASE(1, any_cpu,
	     "An event on the CPU of the mask counts the work of all",
	     NEEDS(&need_test_pmu), ACROSS(&shared_pmu),
	     .faults = "count:half attr:disabled", .features = "counting"),
	CASE(2, refusals, "A shared PMU watches no task, cgroup or single mode",
	     NEEDS(&need_test_pmu), ACROSS(&shared_pmu, &misuse),
	     .faults = "attr:exclude_user accept:EINVAL",
	     .features = "cgroup open"),
	CASE(3, follows, "A group moves on when its CPU goes offline", HOTPLUG,
	     ACROSS(&moving_pmu), .exclusive = true, .faults = "control:online",
	     .features = "group hotplug"),
	CASE(4, stays_disabled, "A disabled event stays so as it moves",
	     HOTPLUG, .exclusive = true, .faults = "attr:disabled",
	     .features = "hotplug"),
	CASE(5, group,
	     "A group is rolled back and read without the driver's help",
	     NEEDS(&need_test_pmu), ACROSS(&shared_pmu), .faults = "count:half",
	     .features = "group"),
	CASE(6, local_read,
	     "Any CPU of a package reads its event without an interrupt",
	     NEEDS(&need_test_pmu), .faults = "count:half",
	     .features = "counting"),
};

SUITE(58, uncore, "Count on a test PMU that CPUs share", cases,
      .kernel_files = "kernel/events/core.c", .features = "pmu");

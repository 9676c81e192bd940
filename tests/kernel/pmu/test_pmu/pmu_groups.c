// SPDX-License-Identifier: GPL-2.0-only
/* Groups that a PMU cannot take, and groups of more than one PMU. */
#include "kernel/pmu/test_pmu/bench.h"
#include "subject/paging.h"

#define REFUSALS 2

static void test_too_large(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	const struct event *leader =
		bench_group(bench, plain_attr(), TEST_CORE_COUNTERS);

	EXPECT_ERRNO(try_bench_open(bench, plain_attr(), leader), EINVAL);
	bench_start(bench);
	do_work(bench->worker, WORK);
	for (size_t i = 0; i < bench->nr; i++)
		EXPECT_EQ(count_of(bench->events[i]), WORK);
}

static void test_never_fits(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	struct event *leader =
		bench_group(bench, plain_attr(), TEST_CORE_COUNTERS);
	struct event *extra = bench_open(
		bench, test_pmu_attr(TEST_CORE, TEST_CORE_UNCHECKED), leader);
	struct event *other = bench_open(bench, plain_attr(), NULL);

	bench_start(bench);
	bench_work_for(bench, &other, 1);
	for (size_t i = 0; i <= TEST_CORE_COUNTERS; i++) {
		EXPECT_EQ(count_of(bench->events[i]), 0);
		EXPECT_EQ(reading_of(bench->events[i]).time_running, 0);
	}
	close_event(extra);
	close_event(other);
	bench_work_for(bench, &leader, 1);
	EXPECT_EQ(work_counted(leader, bench->worker), WORK);
}

DIMENSION(refused, CHOICE(0), CHOICE(1), CHOICE(2));

static void test_refused_add(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	const size_t nth = setting_of(&refused);
	struct perf_event_attr attr = plain_attr();
	struct event *const *group = bench->events;

	for (size_t i = 0; i < 3; i++) {
		attr.config1 = i == nth ? REFUSALS : 0;
		bench_open(bench, attr, group[0]);
	}
	bench_start(bench);
	bench_work_for(bench, group, bench->nr);
	disable_event(group[0]);
	for (size_t i = 1; i < bench->nr; i++) {
		EXPECT_EQ(count_of(group[i]), count_of(group[0]));
		/* Those after the refused one are not even tried. */
		EXPECT_EQ(calls_on(id_of(group[i]), CALL_ADD) +
				  (i > nth ? REFUSALS : 0),
			  calls_on(id_of(group[0]), CALL_ADD));
	}
}

enum role {
	SOFTWARE_JOINS,
	SOFTWARE_LEADS,
	SOFTWARE_IS_MOVED, /* with its software leader, as the PMU's event joins */
	SOFTWARE_JOINS_MOVED,
};

DIMENSION(role, CHOICE(SOFTWARE_JOINS), CHOICE(SOFTWARE_LEADS),
	  CHOICE(SOFTWARE_IS_MOVED), CHOICE(SOFTWARE_JOINS_MOVED));

struct mixed {
	struct event *leader, *faults, *work;
};

static struct mixed open_mixed(struct bench *bench, enum role how)
{
	struct mixed group = {};

	if (how >= SOFTWARE_IS_MOVED)
		group.leader = bench_open(
			bench, software_attr(PERF_COUNT_SW_DUMMY), NULL);
	if (how == SOFTWARE_LEADS || how == SOFTWARE_IS_MOVED)
		group.faults =
			bench_open(bench, fault_counter_attr(), group.leader);
	group.leader = group.leader ?: group.faults;
	group.work = bench_open(bench, scarce_attr(), group.leader);
	group.leader = group.leader ?: group.work;
	if (!group.faults)
		group.faults =
			bench_open(bench, fault_counter_attr(), group.leader);
	return group;
}

static void test_software(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	struct event *hog =
		bench_open(bench, pinned(exclusive(scarce_attr())), NULL);
	const struct mixed group = open_mixed(bench, setting_of(&role));
	const struct event *alone =
		bench_open(bench, fault_counter_attr(), NULL);
	const u64 most = bench->place == ON_CPU ? UINT64_MAX : PAGES;

	bench_start(bench);
	EXPECT_BETWEEN(faults_counted(alone, bench->worker), PAGES, most);
	EXPECT_EQ(count_of(group.faults), 0);

	disable_event(hog);
	bench_work_for(bench, &group.work, 1);
	EXPECT_EQ(work_counted(group.work, bench->worker), WORK);
	EXPECT_BETWEEN(faults_counted(group.faults, bench->worker), PAGES,
		       most);
}

static void test_parting(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	const struct mixed group = open_mixed(bench, setting_of(&role));

	bench_start(bench);
	EXPECT_EQ(work_counted(group.work, bench->worker), WORK);
	close_event(group.leader);
	/* Their turn comes when the PMU is next scheduled. */
	for (size_t i = 0; i < bench->nr; i++) {
		if (bench->events[i] == group.leader)
			continue;
		disable_event(bench->events[i]);
		enable_event(bench->events[i]);
	}
	if (group.work != group.leader)
		EXPECT_EQ(work_counted(group.work, bench->worker), WORK);
	if (group.faults != group.leader)
		EXPECT_GE(faults_counted(group.faults, bench->worker), PAGES);
}

DIMENSION(leader_is_on, CHOICE(true), CHOICE(false));

/* Only its first state is sure to last: Linux goes back to that on purpose. */
static void test_moved_state(void)
{
	const bool on = setting_of(&leader_is_on);
	const struct bench *bench = bench_new(ON_TASK);
	struct perf_event_attr attr = fault_counter_attr(),
			       member = plain_attr();
	const struct event *leader, *work;

	attr.disabled = !on;
	leader = open_event(&attr, bench_target(bench));
	member.disabled = 0;
	work = open_event(&member, in_group(bench_target(bench), leader));
	EXPECT_EQ(faults_counted(leader, bench->worker), on * PAGES);
	EXPECT_EQ(work_counted(work, bench->worker), on * WORK);
	(on ? disable_event : enable_event)(leader);
	EXPECT_EQ(faults_counted(leader, bench->worker), !on * PAGES);
	EXPECT_EQ(work_counted(work, bench->worker), !on * WORK);
}

DIMENSION(second_pmu, CHOICE(TEST_CORE_SPARE), CHOICE(TEST_PACKAGE));
DIMENSION(software_leads, CHOICE(false), CHOICE(true));

static void test_two_pmus(void)
{
	const enum test_pmu pmu = setting_of(&second_pmu);
	struct bench *bench = bench_new(pmu == TEST_PACKAGE ? ON_CPU : ON_TASK);
	const struct perf_event_attr second = test_pmu_attr(pmu, 0);
	const struct event *event;

	if (setting_of(&software_leads))
		bench_open(bench, software_attr(PERF_COUNT_SW_DUMMY), NULL);
	event = bench_open(bench, plain_attr(), bench->events[0]);
	EXPECT_ERRNO(try_bench_open(bench, second, bench->events[0]), EINVAL);
	EXPECT_OK(try_bench_open(bench, second, NULL));
	bench_start(bench);
	EXPECT_EQ(work_counted(event, bench->worker), WORK);
}

static size_t reads_in_transactions(void)
{
	const struct calls calls = test_pmu_calls();
	bool reading = false;
	size_t nr = 0;

	for_each_call(call, calls) {
		if (call->op >= CALL_ADD_TXN)
			reading = call->op == CALL_READ_TXN;
		nr += reading && call->op == CALL_READ;
	}
	return nr;
}

static void test_live_read(void)
{
	struct bench *bench = bench_new(ON_CPU);
	struct perf_event_attr attr = plain_attr();
	struct reading reading;

	attr.read_format |= PERF_FORMAT_GROUP;
	bench_group(bench, pinned(attr), TEST_CORE_COUNTERS);
	bench_start(bench);
	do_work(bench->worker, WORK);
	MUST(try_read_event(bench->events[0], &reading));
	ASSERT_EQ(reading.nr, TEST_CORE_COUNTERS);
	for (size_t i = 0; i < reading.nr; i++)
		EXPECT_EQ(reading.members[i].value, WORK);
	EXPECT_EQ(reads_in_transactions(), TEST_CORE_COUNTERS);

	do_work(bench->worker, 1);
	MUST(try_ioctl(bench->events[0], PERF_EVENT_IOC_RESET,
		       PERF_IOC_FLAG_GROUP));
	do_work(bench->worker, WORK);
	EXPECT_EQ(count_of(bench->events[1]), WORK);
}

static void test_no_sampling(void)
{
	const struct bench *bench = bench_new(setting_of(&each_place));

	EXPECT_ERRNO(try_bench_open(bench, sampling(plain_attr(), WORK), NULL),
		     EOPNOTSUPP);
	EXPECT_OK(try_bench_open(bench, plain_attr(), NULL));
}

static const struct test_case cases[] = {
	CASE(1, too_large,
	     "A member that its driver refuses leaves the group whole",
	     NEEDS(&need_test_pmu), ACROSS(&each_place),
	     .faults = "open:group errno:EINVAL",
	     .features = "cgroup group inherit open"),
	CASE(2, never_fits,
	     "A group that never fits counts nothing, and starves nobody",
	     NEEDS(&need_test_pmu), ACROSS(&each_place), .faults = "open:group",
	     .features = "cgroup group inherit multiplex"),
	CASE(3, refused_add,
	     "A refused add takes its group off, to be tried again",
	     NEEDS(&need_test_pmu), ACROSS(&each_place, &refused),
	     .faults = "attr:config1",
	     .features = "cgroup group inherit multiplex"),
	CASE(4, software, "A software event waits for its group's counter",
	     NEEDS(&need_test_pmu), ACROSS(&each_place, &role),
	     .faults = "open:group",
	     .features = "cgroup group inherit multiplex"),
	CASE(5, parting, "The members of a mixed group outlive their leader",
	     NEEDS(&need_test_pmu), ACROSS(&each_place, &role),
	     .faults = "count:half", .features = "cgroup group inherit"),
	CASE(6, two_pmus, "A group cannot hold events of two PMUs",
	     NEEDS(&need_test_pmu), ACROSS(&second_pmu, &software_leads),
	     .faults = "open:group", .features = "group open"),
	CASE(7, live_read,
	     "A group is read from its counters in one transaction",
	     NEEDS(&need_test_pmu), .faults = "ioctl:FLAG_GROUP count:half",
	     .features = "counting group"),
	CASE(8, no_sampling,
	     "A PMU that cannot interrupt takes no sampling event",
	     NEEDS(&need_test_pmu), ACROSS(&each_place),
	     .faults = "attr:sample_period",
	     .features = "cgroup inherit open sampling"),
	CASE(9, moved_state,
	     "A software leader stays on or off as a PMU's event joins it",
	     NEEDS(&need_test_pmu), ACROSS(&leader_is_on),
	     .faults = "ioctl:ENABLE", .features = "group"),
};

SUITE(57, pmu_groups, "Fit groups to a test PMU", cases,
      .kernel_files = "kernel/events/core.c", .features = "pmu");

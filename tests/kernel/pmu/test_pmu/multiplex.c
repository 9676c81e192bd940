// SPDX-License-Identifier: GPL-2.0-only
/* Multiplexing: rotation, counts and times with more events than counters. */
#include "case/rings.h"
#include "case/tasks.h"
#include "kernel/pmu/test_pmu/bench.h"
#include "observe/cpus.h"
#include "subject/environment.h"
#include "subject/scene.h"
#include "subject/scratch.h"
#include "util/clock.h"
#include "util/file.h"

#define CROWD (TEST_CORE_COUNTERS + 2)
#define RIVALS 3
#define TURNS (2 * RIVALS)

static struct bench *start_events(enum place place, u64 config, size_t nr)
{
	struct bench *bench = bench_new(place);

	while (nr--)
		bench_open(bench, test_pmu_attr(TEST_CORE, config), NULL);
	bench_start(bench);
	return bench;
}

static u64 sum_of_counts(const struct bench *bench)
{
	u64 sum = 0;

	for (size_t i = 0; i < bench->nr; i++)
		sum += count_of(bench->events[i]);
	return sum;
}

static void test_fitting(void)
{
	struct bench *bench =
		start_events(setting_of(&each_place), 0, TEST_CORE_COUNTERS);
	struct workload *stranger = workload_new();

	workload_pin(stranger, bench->cpu);
	do_work(bench->worker, WORK);
	do_work(stranger, 1);
	for (size_t i = 0; i < bench->nr; i++) {
		const struct reading reading = reading_of(bench->events[i]);

		EXPECT_EQ(reading.members[0].value,
			  WORK + (bench->place == ON_CPU));
		EXPECT_GT(reading.time_running, 0);
		if (bench->place < ON_CPU)
			EXPECT_EQ(reading.time_running, reading.time_enabled);
	}
}

DIMENSION(constrained, CHOICE(false), CHOICE(true));

static void test_turns(void)
{
	const bool scarce = setting_of(&constrained);
	struct bench *bench = start_events(setting_of(&each_place),
					   scarce ? TEST_CORE_SCARCE : 0,
					   scarce ? RIVALS : CROWD);
	const u64 work = bench_work_for(bench, bench->events, bench->nr);

	EXPECT_EQ(sum_of_counts(bench),
		  work * (scarce ? 1 : TEST_CORE_COUNTERS));
}

/* The moments at which the one counter for scarce events changed hands. */
struct turns {
	size_t nr;
	u64 ids[TURNS + 1];
	u64 times[TURNS + 1];
};

static bool find_turns(void *context)
{
	const struct calls calls = test_pmu_calls();
	struct turns *turns = context;
	u64 added = 0, holder = 0;

	turns->nr = 0;
	for_each_call(call, calls) {
		if (call->op == CALL_ADD)
			added = call->id;
		if (call->op != CALL_COMMIT_TXN || call->refused ||
		    added == holder)
			continue;
		turns->ids[turns->nr] = holder = added;
		turns->times[turns->nr++] = call->time;
		if (turns->nr == ARRAY_SIZE(turns->ids))
			return true;
	}
	return false;
}

static void test_round_robin(void)
{
	struct bench *bench =
		start_events(setting_of(&each_place), TEST_CORE_SCARCE, RIVALS);
	struct turns turns;

	bench_work_until(bench, find_turns, &turns);
	/* A CPU's first turns may come while its events are still being enabled. */
	for (size_t i = 0; i < turns.nr && bench->place != ON_CPU; i++)
		EXPECT_EQ(turns.ids[i], id_of(bench->events[i % RIVALS]));
	EXPECT_NE(turns.ids[TURNS], turns.ids[TURNS - 2]);
}

static void test_whole_groups(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	struct event *const leaders[] = { bench_group(bench, plain_attr(), 3),
					  bench_group(bench, plain_attr(), 2),
					  bench_group(bench, plain_attr(), 4) };
	u64 work;

	bench_start(bench);
	work = bench_work_for(bench, leaders, ARRAY_SIZE(leaders));
	for (size_t i = 0; i < ARRAY_SIZE(leaders); i++) {
		disable_event(leaders[i]);
		work -= count_of(leaders[i]);
	}
	EXPECT_EQ(work, 0);
	for (size_t i = 0; i < bench->nr; i++) {
		const struct event *member = bench->events[i];
		const struct event *leader = member->target.leader ?: member;

		EXPECT_EQ(count_of(member), count_of(leader));
		EXPECT_EQ(reading_of(member).time_running,
			  reading_of(leader).time_running);
	}
}

struct bounds {
	u64 least, most;
};

/* The core reads its clock after it disables the PMU, and before add or del. */
static struct bounds time_on_counter(u64 id, u32 cpu)
{
	const struct calls calls = test_pmu_calls();
	u64 disabled = 0, earliest = 0, latest = 0;
	struct bounds bounds = {};

	for_each_call(call, calls) {
		if (call->op == CALL_DISABLE && call->cpu == cpu)
			disabled = call->time;
		if (call->id == id && call->op == CALL_ADD) {
			earliest = disabled;
			latest = call->time;
		} else if (call->id == id && call->op == CALL_DEL) {
			bounds.least += max(disabled, latest) - latest;
			bounds.most += call->time - earliest;
		}
	}
	return bounds;
}

/* Returns how long that took. */
static u64 switch_all(const struct bench *bench,
		      void (*turn)(const struct event *event))
{
	const u64 start = monotonic_ns();

	for (size_t i = 0; i < bench->nr; i++)
		turn(bench->events[i]);
	return monotonic_ns() - start;
}

static void test_times(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	u64 slack, running = 0;
	struct turns turns;

	for (size_t i = 0; i < RIVALS; i++)
		bench_open(bench, scarce_attr(), NULL);
	bench_ready(bench);
	slack = switch_all(bench, enable_event);
	bench_work_until(bench, find_turns, &turns);
	slack += switch_all(bench, disable_event);
	/* Only a CPU's events are on during those calls, which read the clock first. */
	slack *= bench->place == ON_CPU;

	for (size_t i = 0; i < bench->nr; i++) {
		const struct event *event = bench->events[i];
		const struct bounds on =
			time_on_counter(id_of(event), bench->cpu);
		const struct reading reading = reading_of(event);

		EXPECT_BETWEEN(reading.time_running + slack, on.least,
			       on.most + 2 * slack);
		EXPECT_LT(reading.time_running, reading.time_enabled);
		running += reading.time_running;
	}
	if (bench->place < ON_CPU)
		EXPECT_EQ(running, reading_of(bench->events[0]).time_enabled);
}

static int try_set_interval(const char *text)
{
	return file_append(
		AT_FDCWD,
		test_pmu_file(TEST_CORE, "perf_event_mux_interval_ms"), text);
}

static void undo_now(void *undo)
{
	undo_one(undo);
}

/* It is put back before the next case gets the PMU. */
static void set_interval(long ms)
{
	const char *path =
		test_pmu_file(TEST_CORE, "perf_event_mux_interval_ms");
	long now;

	MUST(file_read_long(AT_FDCWD, path, &now));
	defer(undo_now,
	      undo_later(UNDO_WRITE, case_printf("%s=%ld", path, now)));
	MUST(try_set_interval(case_printf("%ld", ms)));
	EXPECT_ERRNO(try_set_interval("0"), EINVAL);
	EXPECT_ERRNO(try_set_interval("soon"), EINVAL);
	MUST(file_read_long(AT_FDCWD, path, &now));
	EXPECT_EQ(now, ms);
}

/* Both are longer than a tick, which is the default. */
DIMENSION(interval_ms, CHOICE(20), CHOICE(40));

static void test_interval(void)
{
	const u64 interval = setting_of(&interval_ms) * NSEC_PER_MSEC;
	struct bench *bench = bench_new(ON_CPU);
	struct turns turns;
	size_t prompt = 0;
	u64 start;

	set_interval(setting_of(&interval_ms));
	for (size_t i = 0; i < RIVALS; i++)
		bench_open(bench, scarce_attr(), NULL);
	bench_ready(bench);
	start = monotonic_ns();
	switch_all(bench, enable_event);
	AWAIT(find_turns(&turns));
	/* The timer may have been due for one turn already, and keeps its phase. */
	ASSERT_GE(monotonic_ns() - start, (TURNS - 2) * interval);
	for (size_t i = 2; i < turns.nr; i++)
		prompt += turns.times[i] - turns.times[i - 1] <
			  interval * 3 / 2;
	RETRY_IF_FEWER(prompt, 1, "no turn came on time");
}

enum way_out {
	BY_CLOSE,
	BY_DISABLE,
};

DIMENSION(way_out, CHOICE(BY_CLOSE), CHOICE(BY_DISABLE));

static void test_room_again(void)
{
	struct bench *bench =
		start_events(setting_of(&each_place), TEST_CORE_SCARCE, 2);
	struct event *const last = bench->events[1];

	bench_work_for(bench, bench->events, bench->nr);
	if (setting_of(&way_out) == BY_CLOSE)
		close_event(bench->events[0]);
	else
		disable_event(bench->events[0]);
	bench_work_for(bench, &last, 1);
	EXPECT_EQ(work_counted(last, bench->worker), WORK);
}

/*
 * Each turn starts the waiting leader before its member is refused. Only from
 * the events' own CPU is that moment never seen.
 */
static void test_user_page(void)
{
	struct bench *bench = bench_new(ON_CPU);
	struct event *fixed = bench_open(bench, pinned(scarce_attr()), NULL);
	struct event *waiting = bench_group(bench, scarce_attr(), 2);
	const volatile struct perf_event_mmap_page *page =
		map_ring(fixed, 1)->control;
	const volatile struct perf_event_mmap_page *leader =
		map_ring(waiting, 1)->control;
	const volatile struct perf_event_mmap_page *member =
		map_ring(bench->events[2], 1)->control;
	u64 counter, kept_off;

	stay_on_this_cpu();
	MUST(cpu_pin(0, bench->cpu));
	do_work(bench->worker, 1);
	bench_start(bench);
	counter = MUST(workload_do(bench->worker, pmu_work, WORK));
	EXPECT_NE(page->index, 0);
	EXPECT_EQ(page->offset + counter, WORK);

	/* Each turn that a group misses brings its times up to date. */
	kept_off = member->time_enabled;
	AWAIT(member->time_enabled > kept_off &&
	      leader->time_enabled > kept_off);
	EXPECT_EQ(leader->index, 0);
	EXPECT_EQ(member->time_running, 0);

	disable_event(fixed);
	EXPECT_EQ(page->index, 0);
	EXPECT_EQ(page->offset, WORK);
}

static void test_calls(void)
{
	struct bench *bench = bench_new(setting_of(&each_place));
	struct event *event = bench_open(bench, plain_attr(), NULL);
	const size_t copies = 1 + (bench->place == ON_PARENT);
	const u64 id = id_of(event);

	if (bench->place != ON_PARENT)
		ring_unmap(map_ring(event, 1));
	bench_ready(bench);
	do_work(bench->worker, WORK);
	EXPECT_EQ(calls_on(id, CALL_ADD), 0);
	enable_event(event);
	EXPECT_EQ(work_counted(event, bench->worker), WORK);
	close_event(event);

	EXPECT_EQ(calls_on(id, CALL_INIT), copies);
	EXPECT_EQ(calls_on(id, CALL_DESTROY), copies);
	EXPECT_EQ(calls_on(id, CALL_MAPPED), 2 - copies);
	EXPECT_EQ(calls_on(id, CALL_UNMAPPED), 2 - copies);
	EXPECT_GT(calls_on(id, CALL_ADD), 0);
	EXPECT_EQ(calls_on(id, CALL_DEL), calls_on(id, CALL_ADD));
}

static void test_heirs(void)
{
	struct bench *bench = bench_new(ON_PARENT);
	struct workload *task = bench->task, *child;

	for (size_t i = 0; i < CROWD; i++)
		enable_event(bench_open(bench, plain_attr(), NULL));
	child = start_relative(setting_of(&each_relative), task);
	for (size_t i = 0; i < TURNS; i++) {
		do_work(task, 1);
		do_work(child, WORK);
	}
	EXPECT_EQ(sum_of_counts(bench),
		  TEST_CORE_COUNTERS * TURNS * (WORK + 1));
	workload_exit(child);
	EXPECT_EQ(sum_of_counts(bench),
		  TEST_CORE_COUNTERS * TURNS * (WORK + 1));
}

#define TIMED NEEDS(&need_test_pmu, &need_fine_clock)

static const struct test_case cases[] = {
	CASE(1, fitting, "Events that fit the counters count all of their work",
	     TIMED, ACROSS(&each_place), .faults = "count:plus-one open:pid",
	     .features = "cgroup inherit"),
	CASE(2, turns, "Every event gets a turn, and no counter is left idle",
	     NEEDS(&need_test_pmu), ACROSS(&each_place, &constrained),
	     .faults = "count:half attr:config", .features = "cgroup inherit"),
	CASE(3, round_robin, "Turns go round in the order of opening",
	     NEEDS(&need_test_pmu), ACROSS(&each_place),
	     .faults = "attr:pinned=1", .features = "cgroup inherit"),
	CASE(4, whole_groups, "A group takes its turns whole",
	     NEEDS(&need_test_pmu), ACROSS(&each_place), .faults = "open:group",
	     .features = "cgroup group inherit"),
	CASE(5, times, "The running time is that of the turns taken", TIMED,
	     ACROSS(&each_place), .faults = "read:time_running",
	     .features = "cgroup inherit time"),
	CASE(6, interval, "Turns last as long as sysfs says", TIMED,
	     ACROSS(&interval_ms),
	     .faults = "control:perf_event_mux_interval_ms"),
	CASE(7, room_again,
	     "An event keeps the counter once its rival has gone",
	     NEEDS(&need_test_pmu), ACROSS(&each_place, &way_out),
	     .faults = "count:half", .features = "cgroup inherit"),
	CASE(8, user_page,
	     "The control page follows an event on and off its counter", TIMED,
	     .faults = "attr:config", .features = "ring"),
	CASE(9, calls, "A driver's calls pair up over the life of an event",
	     NEEDS(&need_test_pmu), ACROSS(&each_place),
	     .faults = "attr:disabled", .features = "cgroup inherit"),
	CASE(10, heirs, "Counts of children add up as they switch and exit",
	     NEEDS(&need_test_pmu), ACROSS(&each_relative),
	     .faults = "attr:inherit", .features = "inherit"),
};

SUITE(55, multiplex, "Multiplex events on the counters of a test PMU", cases,
      .kernel_files = "kernel/events/core.c", .features = "multiplex pmu");

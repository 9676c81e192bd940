// SPDX-License-Identifier: GPL-2.0-only
/* Enabled and running times, however an event starts and whatever it watches. */
#include <stdlib.h>
#include <sys/prctl.h>

#include "case/core.h"
#include "case/pacing.h"
#include "case/rings.h"
#include "subject/environment.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "util/clock.h"
#include "workloads/exact.h"
#include "workloads/spin.h"
#include "workloads/switching.h"

#define HITS 3
#define WORK_NS (200 * NSEC_PER_USEC)

enum start {
	AT_OPEN,
	AT_OPEN_WHILE_RUNNING,
	BY_IOCTL,
	BY_IOCTL_WHILE_RUNNING,
	BY_PRCTL,
	BY_EXEC,
	WITH_LEADER,
	AFTER_LEADER,
};

DIMENSION(start, CHOICE(AT_OPEN), CHOICE(AT_OPEN_WHILE_RUNNING),
	  CHOICE(BY_IOCTL), CHOICE(BY_IOCTL_WHILE_RUNNING), CHOICE(BY_PRCTL),
	  CHOICE(BY_EXEC, &need_proc), CHOICE(WITH_LEADER),
	  CHOICE(AFTER_LEADER));

DIMENSION(pinned, CHOICE(false), CHOICE(true));

/* Adds an event on @task, and starts it in the way of the setting. */
static const struct event *add_started(struct capture *capture,
				       struct perf_event_attr attr,
				       struct workload *task)
{
	const enum start how = setting_of(&start);
	const bool running = how == AT_OPEN_WHILE_RUNNING ||
			     how == BY_IOCTL_WHILE_RUNNING;
	struct perf_event_attr lead = software_attr(PERF_COUNT_SW_DUMMY);
	const struct event *leader = NULL, *event;

	lead.disabled = how == WITH_LEADER;
	lead.pinned = runs_across(&pinned) && setting_of(&pinned);
	attr.pinned = lead.pinned && how < WITH_LEADER;
	if (how >= WITH_LEADER)
		leader = open_event(&lead, on_task(task->tid));
	if (running) {
		workload_warm_up(task, polite_loop);
		workload_enter_loop(task, polite_loop);
	}
	attr.read_format = READ_TIMES;
	attr.disabled = how >= BY_IOCTL && how <= BY_EXEC;
	attr.enable_on_exec = how == BY_EXEC;
	capture->ring_pages = 8;
	event = capture_add(capture, &attr,
			    in_group(on_task(task->tid), leader));

	if (how == BY_PRCTL)
		MUST_SYS(prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0));
	else if (how == BY_EXEC)
		workload_exec(task);
	else if (attr.disabled || lead.disabled)
		enable_event(leader ?: event);
	workload_stop(task);
	return event;
}

/* Returns the time. */
static u64 expect_never_waited(struct reading reading)
{
	EXPECT_EQ(reading.time_running, reading.time_enabled);
	return reading.time_running;
}

static void expect_stopping(const struct event *event, struct workload *task)
{
	const u64 before = expect_never_waited(reading_of(event));
	u64 stopped;

	disable_event(event);
	stopped = expect_never_waited(reading_of(event));
	EXPECT_GE(stopped, before);
	workload_do(task, spin_for, 1);
	EXPECT_EQ(expect_never_waited(reading_of(event)), stopped);
}

static void test_sources(void)
{
	const enum source source = setting_of(&each_software_source);
	struct perf_event_attr attr = sampling(source_attr(source), 1);
	struct workload *task = workload_new();
	struct capture *capture = capture_new();
	const struct event *event;
	u64 last = 0;

	attr.sample_type |= PERF_SAMPLE_READ;
	event = add_started(capture, attr, task);
	EXPECT_EQ(hits_counted(event, source, task, HITS), HITS);
	ASSERT_EQ(capture_samples(capture).nr, count_of(event));
	for_each_record(sample, capture_samples(capture)) {
		struct reading inside;

		MUST(decode_reading(READ_TIMES, sample->sample.read, &inside));
		ASSERT_EQ(inside.time_running, inside.time_enabled);
		last = max(last, inside.time_running);
	}
	EXPECT_GT(last, 0);
	expect_stopping(event, task);
}

static void test_clocks(void)
{
	const u64 begun = monotonic_ns();
	struct workload *task = workload_new();
	const struct event *event = add_started(
		capture_new(), software_attr(setting_of(&each_clock)), task);
	struct reading reading;
	u64 most;

	workload_do(task, hold_cpu, WORK_NS);
	reading = fresh_reading_of(event);
	most = AT_MOST_ABOUT(monotonic_ns() - begun);
	EXPECT_BETWEEN(reading.members[0].value, AT_LEAST_ABOUT(WORK_NS), most);
	EXPECT_BETWEEN(reading.time_running, AT_LEAST_ABOUT(WORK_NS), most);
	expect_stopping(event, task);
}

static void test_targets(void)
{
	const enum watched watched = setting_of(&each_target);
	const struct scene scene = stage(watched);
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	struct workload *stranger = workload_new();
	const struct event *event;
	u64 begun, own, later;

	attr.read_format = READ_TIMES;
	workload_pin(stranger, scene.cpu);
	workload_await_blocked(scene.task);
	begun = monotonic_ns();
	event = open_event(&attr, scene.target);
	workload_do(scene.task, hold_cpu, WORK_NS);
	workload_await_blocked(scene.task);
	own = reading_of(event).time_running;
	EXPECT_BETWEEN(own, AT_LEAST_ABOUT(WORK_NS),
		       AT_MOST_ABOUT(monotonic_ns() - begun));

	workload_do(stranger, hold_cpu, WORK_NS);
	later = reading_of(event).time_running;
	if (watched == WATCH_CPU)
		EXPECT_GE(later - own, AT_LEAST_ABOUT(WORK_NS));
	else
		EXPECT_EQ(later, own);
	expect_stopping(event, scene.task);
}

static DEFINE_SHARED(u64, cycles_before);
static DEFINE_SHARED(u64, cycles_after);

static long fault_between_cycles(long nr)
{
	own_shared(cycles_before) = arch_read_cycles();
	nr = touch_pages(nr);
	own_shared(cycles_after) = arch_read_cycles();
	return nr;
}

/* What to add to time_zero or time_offset. */
static u64 cycles_to_ns(const volatile struct perf_event_mmap_page *page,
			u64 cycles)
{
	if (page->cap_user_time_short)
		cycles = page->time_cycles +
			 ((cycles - page->time_cycles) & page->time_mask);
	return (cycles >> page->time_shift) * page->time_mult +
	       ((cycles & (BIT_ULL(page->time_shift) - 1)) * page->time_mult >>
		page->time_shift);
}

static void test_cycles(void)
{
	const struct perf_event_attr attr = fault_sampler_attr();
	const struct scene scene = stage(WATCH_TASK);
	const u64 begun = monotonic_ns();
	const volatile struct perf_event_mmap_page *page;
	struct capture *capture;
	u64 before, after;

	MUST(workload_do(scene.task, fault_between_cycles, 1));
	workload_await_blocked(scene.task);
	capture = capture_task(&attr, scene.task);
	page = capture->rings[0]->control;
	MUST(workload_do(scene.task, fault_between_cycles, 1));
	/* The page now stays as it is. */
	workload_await_blocked(scene.task);

	ASSERT(page->cap_user_time && page->cap_user_time_zero);
	before = cycles_to_ns(page, shared_of(scene.task, cycles_before));
	after = cycles_to_ns(page, shared_of(scene.task, cycles_after));
	EXPECT_BETWEEN(ONLY(capture_samples(capture))->time,
		       page->time_zero + before, page->time_zero + after);
	/* This sum is the time since the page was written, which may be later. */
	EXPECT_LE(llabs((s64)(page->time_offset + before)),
		  AT_MOST_ABOUT(monotonic_ns() - begun));
}

static void probe_user_time(void)
{
	const struct perf_event_attr attr = sideband_attr();

	if (!map_ring(open_event(&attr, on_task(0)), 0)
		     ->control->cap_user_time_zero)
		skip("the clock of events is not the CPU's counter");
	if (!arch_read_cycles())
		skip("the runner cannot read this architecture's counter");
}

static const struct need need_user_time = {
	.name = "user_time",
	.summary = "times that a task works out from the CPU's counter",
	.remedy =
		"a stable TSC, and in a guest no paravirtual clock; on arm64, a PMU",
	.implies = &need_perf_events,
	.probe = probe_user_time,
};

static const struct test_case cases[] = {
	CASE(1, sources,
	     "However an event starts, it runs for as long as it is enabled",
	     NEEDS(&need_perf_events, &need_fine_clock),
	     ACROSS(&each_software_source, &start, &pinned),
	     .tracepoints = SCENE_TRACEPOINT,
	     .faults =
		     "read:time_running ioctl:DISABLE attr:enable_on_exec prctl:ENABLE",
	     .features = "exec group ioctl tracepoint"),
	CASE(2, clocks,
	     "However a clock starts, it counts and runs for its task's work",
	     NEEDS(&need_perf_events, &need_fine_clock),
	     ACROSS(&each_clock, &start),
	     .faults = "count:zero read:time_enabled",
	     .features = "counting exec group ioctl"),
	CASE(3, targets,
	     "An event keeps time with what it watches, and with nothing else",
	     NEEDS(&need_proc, &need_fine_clock), ACROSS(&each_target),
	     .faults = "open:pid read:time_enabled", .features = "cgroup"),
	CASE(4, cycles,
	     "The control page turns the CPU's counter into the time of samples",
	     NEEDS(&need_user_time, &need_proc, &need_fine_clock),
	     .faults = "alter:time=1", .features = "ring"),
};

SUITE(38, timekeeping, "Keep enabled and running times", cases,
      .kernel_files = "kernel/events/core.c", .features = "time");

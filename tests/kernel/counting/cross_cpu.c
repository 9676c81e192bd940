// SPDX-License-Identifier: GPL-2.0-only
/*
 * An ioctl or read takes effect while the task runs on another CPU, without
 * waiting for its next context switch.
 */
#include <sys/prctl.h>

#include "case/core.h"
#include "case/pacing.h"
#include "subject/breakpoint.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/scene.h"
#include "util/clock.h"
#include "workloads/spin.h"
#include "workloads/switching.h"

#define HITS 4
#define TRIES 20
#define NEVER BIT_ULL(50)
#define WORK_NS (200 * NSEC_PER_USEC)

enum lever {
	OWN_IOCTL,
	PRCTL,
	LEADERS_IOCTL,
	MEMBERS_IOCTL,
};

DIMENSION(lever, CHOICE(OWN_IOCTL), CHOICE(PRCTL), CHOICE(LEADERS_IOCTL),
	  CHOICE(MEMBERS_IOCTL));
DIMENSION(pinned, CHOICE(false), CHOICE(true));

static void pull_lever(const struct event *event, bool on)
{
	if (setting_of(&lever) == LEADERS_IOCTL)
		event = event->target.leader;
	if (setting_of(&lever) == PRCTL)
		MUST_SYS(prctl(on ? PR_TASK_PERF_EVENTS_ENABLE :
				    PR_TASK_PERF_EVENTS_DISABLE,
			       0, 0, 0, 0));
	else if (on)
		enable_event(event);
	else
		disable_event(event);
}

/* Lets the hits of spin_before_hits() happen, and returns how many it counts. */
static u64 release_hits(const struct event *event, struct workload *task)
{
	const u64 before = count_of(event);

	workload_stop(task);
	return count_of(event) - before;
}

static void expect_never_waited(const struct event *event)
{
	const struct reading reading = reading_of(event);

	EXPECT_EQ(reading.time_running, reading.time_enabled);
}

static void test_switching(void)
{
	const struct scene scene = stage_elsewhere(setting_of(&each_target));
	struct perf_event_attr lead = software_attr(PERF_COUNT_SW_DUMMY);
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const struct event *leader = NULL, *event;

	lead.pinned = setting_of(&pinned);
	if (setting_of(&lever) >= LEADERS_IOCTL)
		leader = open_event(&lead, scene.target);
	attr.pinned = lead.pinned && !leader;
	attr.read_format = READ_TIMES;

	spin_before_hits(SOURCE_FAULTS, scene.task, HITS);
	event = open_event(&attr, in_group(scene.target, leader));
	XFAIL("first-cgroup-event",
	      EXPECT_BETWEEN(release_hits(event, scene.task), HITS,
			     most_counted(&scene, HITS)));

	spin_before_hits(SOURCE_FAULTS, scene.task, HITS);
	pull_lever(event, false);
	EXPECT_EQ(release_hits(event, scene.task), 0);

	spin_before_hits(SOURCE_FAULTS, scene.task, HITS);
	pull_lever(event, true);
	XFAIL("first-cgroup-event",
	      EXPECT_BETWEEN(release_hits(event, scene.task), HITS,
			     most_counted(&scene, HITS)));
	expect_never_waited(event);
}

enum reader {
	ITSELF,
	ITSELF_AS_MEMBER,
	ITS_LEADER,
	ITS_MEMBER,
};

DIMENSION(reader, CHOICE(ITSELF), CHOICE(ITSELF_AS_MEMBER), CHOICE(ITS_LEADER),
	  CHOICE(ITS_MEMBER));

static long work_then_spin(long unused UNUSED)
{
	hold_cpu(shared->stop ? 0 : WORK_NS);
	return polite_loop(0);
}

static void test_reading(void)
{
	const struct scene scene = stage_elsewhere(setting_of(&each_target));
	const enum reader who = setting_of(&reader);
	const size_t place = who == ITSELF_AS_MEMBER || who == ITS_LEADER;
	const struct event *events[2] = {};
	struct workload *worker;
	struct reading reading;
	u64 begun, most;

	keep_cpu_active(scene.target);
	for (size_t i = 0; i < (who == ITSELF ? 1 : ARRAY_SIZE(events)); i++) {
		struct perf_event_attr attr =
			software_attr(i == place ? PERF_COUNT_SW_TASK_CLOCK :
						   PERF_COUNT_SW_DUMMY);

		attr.inherit = setting_of(&in_child);
		attr.disabled = !i;
		attr.read_format = READ_TIMES |
				   (who >= ITS_LEADER ? PERF_FORMAT_GROUP : 0);
		events[i] =
			open_event(&attr, in_group(scene.target, events[0]));
	}
	worker = worker_of(&scene);
	workload_warm_up(worker, work_then_spin);
	begun = monotonic_ns();
	enable_while_idle(events[0], &scene, worker);
	workload_enter_loop(worker, work_then_spin);

	reading = fresh_reading_of(events[who >= ITS_LEADER ? !place : place]);
	most = AT_MOST_ABOUT(monotonic_ns() - begun);
	EXPECT_BETWEEN(reading.members[who == ITS_LEADER].value,
		       AT_LEAST_ABOUT(WORK_NS), most);
	EXPECT_LE(reading.time_enabled, most);
	EXPECT_BETWEEN(reading.time_running, AT_LEAST_ABOUT(WORK_NS),
		       reading.time_enabled);
}

static void test_reset(void)
{
	const struct scene scene = stage_elsewhere(setting_of(&each_target));
	const struct perf_event_attr attr =
		software_attr(setting_of(&each_clock));
	const struct event *event = open_event(&attr, scene.target);
	u64 begun, count;

	workload_warm_up(scene.task, work_then_spin);
	workload_enter_loop(scene.task, work_then_spin);
	begun = monotonic_ns();
	MUST(try_ioctl(event, PERF_EVENT_IOC_RESET, 0));
	count = count_of(event);
	EXPECT_LE(count, AT_MOST_ABOUT(monotonic_ns() - begun));

	/* A read before the RESET would do part of its work, so this comes last. */
	workload_stop(scene.task);
	workload_do(scene.task, hold_cpu, WORK_NS);
	EXPECT_GE(count_of(event), count + AT_LEAST_ABOUT(WORK_NS));
}

/* Whether the task was on its CPU from the record @from to its last sample. */
static bool ran_throughout(struct records all, size_t from)
{
	bool left = from &&
		    all.at[from - 1]->misc & PERF_RECORD_MISC_SWITCH_OUT;

	for (size_t i = from; i < all.nr; i++) {
		if (all.at[i]->type != PERF_RECORD_SAMPLE)
			left = true;
		else if (left)
			return false;
	}
	return true;
}

/* Sets @unaided unless a context switch may have put the new period in force. */
static size_t samples_at_new_period(enum source source, int cpu, bool disabled,
				    bool *unaided)
{
	struct workload *task = stage_on(WATCH_TASK, cpu).task;
	struct perf_event_attr attr = sampling(source_attr(source), NEVER);
	const u64 period = HITS;
	struct capture *capture = capture_new();
	struct event *event;
	size_t before;

	attr.context_switch = 1;
	attr.disabled = disabled;
	capture->ring_pages = 1;
	event = capture_add(capture, &attr, on_task(task->tid));
	spin_before_hits(source, task, HITS * HITS);
	before = capture_records(capture).nr;
	MUST(try_ioctl(event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period));
	if (disabled)
		enable_event(event);
	workload_stop(task);
	disable_event(event);
	*unaided = ran_throughout(capture_records(capture), before);
	return capture_samples(capture).nr;
}

static void test_period(void)
{
	const int cpu = cpu_elsewhere();
	bool unaided;
	const size_t while_disabled =
		samples_at_new_period(SOURCE_FAULTS, cpu, true, &unaided);
	int tries = 0;

	/* The old period may end with the first hit. */
	ASSERT_BETWEEN(while_disabled, HITS, HITS + 1);
	do {
		const size_t while_running = samples_at_new_period(
			setting_of(&each_source), cpu, false, &unaided);

		XFAIL("stale-period",
		      ASSERT_BETWEEN(while_running, unaided ? HITS : 1,
				     HITS + 1));
	} while (!unaided && ++tries < TRIES);
	RETRY_IF_FEWER(unaided, 1, "always preempted");
}

/* Returns whether the first sample came with no context switch to start it. */
static bool change_clock_period(int cpu)
{
	struct workload *task = stage_on(WATCH_TASK, cpu).task;
	struct perf_event_attr attr =
		sampling(software_attr(setting_of(&each_clock)), NEVER);
	struct capture *capture = capture_new();
	const u64 period = clock_period_ns();
	const struct event *event;
	struct records all, samples;
	size_t before;

	attr.context_switch = 1;
	capture->ring_pages = 8;
	event = capture_add(capture, &attr, on_task(task->tid));
	workload_warm_up(task, hot_loop);
	workload_enter_loop(task, hot_loop);
	before = capture_records(capture).nr;
	MUST(try_ioctl(event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period));
	capture_run(capture, task, NULL, HITS);
	workload_stop(task);

	/* A late timer skips samples, so only this bound is sure. */
	samples = capture_samples(capture);
	ASSERT_LE(samples.nr, 1 + AT_MOST_ABOUT(count_of(event)) / period);
	all = capture_records(capture);
	while (all.at[all.nr - 1] != samples.at[0])
		all.nr--;
	return ran_throughout(all, before);
}

static void test_clock_period(void)
{
	const int cpu = cpu_elsewhere();
	bool unaided = false;

	for (int i = 0; i < TRIES && !unaided; i++)
		unaided = change_clock_period(cpu);
	RETRY_IF_FEWER(unaided, 1, "no sample came before a context switch");
}

static void test_modify(void)
{
	const struct scene scene = stage_elsewhere(setting_of(&each_target));
	const struct perf_event_attr elsewhere = word_writes_attr(1);
	const struct perf_event_attr moved = word_writes_attr(0);
	const struct event *event = open_event(&elsewhere, scene.target);

	spin_before_hits(SOURCE_WATCHPOINT, scene.task, HITS);
	MUST(try_ioctl(event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES,
		       (unsigned long)&moved));
	EXPECT_BETWEEN(release_hits(event, scene.task), HITS,
		       most_counted(&scene, HITS));
}

DIMENSION(rival_on_cgroup, CHOICE(false), CHOICE(true, &need_cgroup_events));

static void test_rival(void)
{
	const struct scene scene = stage_elsewhere(setting_of(&each_target));
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	struct target target = scene.target;
	const struct event *own;
	struct event *rival;

	attr.read_format = READ_TIMES;
	if (setting_of(&rival_on_cgroup))
		target = on_cgroup(cgroup_new(NULL)->fd, scene.cpu);
	own = open_event(&attr, scene.target);
	spin_before_hits(SOURCE_FAULTS, scene.task, HITS);
	attr.pinned = setting_of(&pinned);
	rival = open_event(&attr, target);
	disable_event(rival);
	enable_event(rival);
	close_event(rival);

	EXPECT_BETWEEN(release_hits(own, scene.task), HITS,
		       most_counted(&scene, HITS));
	expect_never_waited(own);
}

static const struct test_case cases[] = {
	CASE(1, switching,
	     "An event opens, stops and starts under a running task",
	     NEEDS(&need_perf_events, &need_two_cpus),
	     ACROSS(&each_target, &lever, &pinned),
	     .faults = "ioctl:ENABLE ioctl:DISABLE prctl:ENABLE prctl:DISABLE",
	     .features = "cgroup counting group ioctl"),
	CASE(2, reading, "A read has all that a running task has done so far",
	     NEEDS(&need_perf_events, &need_two_cpus, &need_fine_clock),
	     ACROSS(&each_target, &reader, &in_child),
	     .faults = "count:zero attr:read_format-GROUP",
	     .features = "cgroup counting group inherit"),
	CASE(3, reset, "RESET clears what a running task has done so far",
	     NEEDS(&need_perf_events, &need_two_cpus, &need_fine_clock),
	     ACROSS(&each_target, &each_clock),
	     .faults = "ioctl:RESET count:zero",
	     .features = "cgroup counting ioctl"),
	CASE(4, period, "PERIOD cuts short the period of a running task",
	     NEEDS(&need_perf_events, &need_two_cpus), ACROSS(&each_source),
	     .tracepoints = SCENE_TRACEPOINT, .exclusive = true,
	     .faults = "ioctl:PERIOD thin:SAMPLE",
	     .features = "breakpoint ioctl sampling tracepoint"),
	CASE(5, modify,
	     "MODIFY_ATTRIBUTES moves the watchpoint of a running task",
	     NEEDS(&need_breakpoints, &need_two_cpus), ACROSS(&each_target),
	     .exclusive = true,
	     .faults = "ioctl:MODIFY_ATTRIBUTES count:double",
	     .features = "breakpoint cgroup ioctl"),
	CASE(6, clock_period, "PERIOD cuts short the period of a running clock",
	     NEEDS(&need_perf_events, &need_two_cpus, &need_fine_clock),
	     ACROSS(&each_clock), .faults = "drop:SAMPLE count:zero",
	     .features = "ioctl sampling"),
	CASE(7, rival,
	     "A running event loses no hit or time as a rival comes and goes",
	     NEEDS(&need_perf_events, &need_two_cpus),
	     ACROSS(&each_target, &rival_on_cgroup, &pinned),
	     .faults = "read:time_running count:half",
	     .features = "cgroup counting time"),
};

SUITE(45, running, "Control events while their task runs on another CPU", cases,
      .kernel_files = "kernel/events/core.c");

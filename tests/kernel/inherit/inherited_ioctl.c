// SPDX-License-Identifier: GPL-2.0-only
/* An ioctl on an event reaches its inherited copies, old and new. */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "case/core.h"
#include "subject/breakpoint.h"
#include "subject/features.h"
#include "subject/scene.h"
#include "subject/trace/tracepoint.h"
#include "util/clock.h"
#include "workloads/catcher.h"
#include "workloads/exact.h"

#define HITS 4
#define LAPS 5
#define TURNS 10L

DIMENSION(born_first, CHOICE(false), CHOICE(true));
DIMENSION(swaps, CHOICE(false), CHOICE(true));

#define EACH_HEIR(...) \
	ACROSS(&each_relative, &born_first, &swaps, ##__VA_ARGS__)

/* All are on one CPU, where their events can be swapped. */
struct family {
	struct workload *parent;
	struct workload *child;
	struct target target;
	const struct event *event;
};

static struct family found_family_in(struct scene scene,
				     struct perf_event_attr attr,
				     const struct event *leader)
{
	struct family family = { .parent = scene.task, .target = scene.target };

	attr.inherit = 1;
	family.event = open_event(&attr, in_group(scene.target, leader));
	if (!runs_across(&swaps) || !setting_of(&swaps))
		prevent_swaps(family.parent);
	if (setting_of(&born_first))
		family.child = start_relative(setting_of(&each_relative),
					      family.parent);
	return family;
}

static struct family found_family(struct perf_event_attr attr)
{
	return found_family_in(stage(WATCH_TASK_ON_CPU), attr, NULL);
}

/* Call it after the change. */
static struct workload *heir_of(struct family *family)
{
	if (!family->child)
		family->child = start_relative(setting_of(&each_relative),
					       family->parent);
	return family->child;
}

static void expect_counted(struct family *family, enum source source, u64 hits)
{
	XFAIL("modify-inherited", EXPECT_EQ(hits_counted(family->event, source,
							 heir_of(family), HITS),
					    hits));
	XFAIL("modify-inherited", EXPECT_EQ(hits_counted(family->event, source,
							 family->parent, HITS),
					    hits));
}

static void test_enable(void)
{
	const enum source source = setting_of(&each_source);
	struct perf_event_attr attr = source_attr(source);
	struct family family;

	attr.disabled = 1;
	family = found_family(attr);
	enable_event(family.event);
	expect_counted(&family, source, HITS);
	MUST(try_ioctl(family.event, PERF_EVENT_IOC_RESET, 0));
	EXPECT_EQ(count_of(family.event), 0);
	expect_counted(&family, source, HITS);
}

static void test_disable(void)
{
	struct family family = found_family(source_attr(SOURCE_FAULTS));

	disable_event(family.event);
	expect_counted(&family, SOURCE_FAULTS, 0);
	MUST_SYS(prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0));
	expect_counted(&family, SOURCE_FAULTS, HITS);
	MUST_SYS(prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0));
	expect_counted(&family, SOURCE_FAULTS, 0);
}

static void test_filter(void)
{
	struct family family = found_family(source_attr(SOURCE_TRACEPOINT));

	MUST(try_set_filter(family.event, "count > 0"));
	expect_counted(&family, SOURCE_TRACEPOINT, HITS - 1);
}

static void test_modify(void)
{
	struct perf_event_attr moved = word_writes_attr(0);
	struct family family = found_family(word_writes_attr(1));

	moved.inherit = 1;
	MUST(try_ioctl(family.event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES,
		       (unsigned long)&moved));
	expect_counted(&family, SOURCE_WATCHPOINT, HITS);
}

static struct capture *map_family(const struct family *family)
{
	struct perf_event_attr silent = family->event->attr;
	struct capture *capture = capture_new();
	const struct event *ring;

	silent.disabled = 1;
	capture->ring_pages = 1;
	capture->shares_rings = capture->accepts_loss = true;
	ring = capture_add(capture, &silent, family->target);
	MUST(try_ioctl(family->event, PERF_EVENT_IOC_SET_OUTPUT, ring->fd));
	return capture;
}

static size_t samples_from(struct capture *capture, struct workload *task)
{
	const size_t before = capture_samples(capture).nr;

	cause_hits(SOURCE_TRACEPOINT, task, HITS);
	return capture_samples(capture).nr - before;
}

static void test_output(void)
{
	const struct perf_event_attr attr =
		sampling(source_attr(SOURCE_TRACEPOINT), 1);
	struct family family = found_family(attr);
	struct capture *capture = map_family(&family);

	EXPECT_EQ(samples_from(capture, heir_of(&family)), HITS);
	MUST(try_ioctl(family.event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	EXPECT_EQ(samples_from(capture, family.child), 0);
	EXPECT_EQ(records_of_thread(capture_samples(capture), family.child->tid)
			  .nr,
		  HITS);
}

static void test_signal(void)
{
	struct workload *owner = workload_new();
	const struct f_owner_ex thread = { F_OWNER_TID, owner->tid };
	struct family family =
		found_family(sampling(source_attr(SOURCE_TRACEPOINT), 1));

	MUST(workload_do(owner, catch_signal, SIGIO));
	MUST_SYS(fcntl(family.event->fd, F_SETOWN_EX, &thread));
	MUST_SYS(fcntl(family.event->fd, F_SETFL, O_ASYNC));
	heir_of(&family);
	EXPECT_EQ(shared_of(owner, caught).signals, 0);
	ASSERT_EQ(hits_counted(family.event, SOURCE_TRACEPOINT, family.child,
			       1),
		  1);
	/* The hit raised an interrupt, and a call at the gate waits for the handler. */
	MUST(workload_do(owner, unblock_signal, SIGIO));
	EXPECT_EQ(shared_of(owner, caught).signals, 1);
}

static void test_group_flag(void)
{
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct family family;
	const struct event *leader;

	attr.inherit = attr.disabled = 1;
	leader = open_event(&attr, scene.target);
	family = found_family_in(scene, attr, leader);
	MUST(try_ioctl(leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
	expect_counted(&family, SOURCE_FAULTS, HITS);
	MUST(try_ioctl(leader, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP));
	MUST(try_ioctl(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP));
	EXPECT_EQ(count_of(family.event), 0);
	enable_event(leader);
	expect_counted(&family, SOURCE_FAULTS, 0);
}

static void test_lost(void)
{
	struct perf_event_attr attr =
		sampling(source_attr(SOURCE_TRACEPOINT), 1);
	struct capture *capture;
	struct family family;

	attr.read_format = PERF_FORMAT_LOST;
	attr.sample_type |= PERF_SAMPLE_ID;
	family = found_family(attr);
	capture = map_family(&family);
	MUST(try_ioctl(family.event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	expect_counted(&family, SOURCE_TRACEPOINT, HITS);
	EXPECT_EQ(reading_of(family.event).members[0].lost, 2 * HITS);

	MUST(try_ioctl(family.event, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	cause_hits(SOURCE_TRACEPOINT, family.child, 1);
	ASSERT_EQ(capture_records(capture).nr, 2);
	EXPECT_EQ(capture_records(capture).at[0]->lost.nr, 2 * HITS);
	EXPECT_EQ(capture_records(capture).at[0]->lost.id, id_of(family.event));
}

DIMENSION(pinned, CHOICE(false), CHOICE(true));

/* Without swaps, which would hand a half-used period to the parent. */
static void test_attr(void)
{
	struct perf_event_attr attr =
		sampling(source_attr(SOURCE_TRACEPOINT), HITS);
	const u64 since = kernel_clock_ns(CLOCK_MONOTONIC_RAW);
	struct capture *capture;
	struct family family;
	struct records samples;

	attr.pinned = setting_of(&pinned);
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC_RAW;
	family = found_family(attr);
	capture = map_family(&family);
	/* A grandchild could swap a half-used period with its parent. */
	prevent_swaps(heir_of(&family));
	cause_hits(SOURCE_TRACEPOINT, family.child, LAPS * HITS + 1);

	samples =
		records_of_thread(capture_samples(capture), family.child->tid);
	XFAIL("first-period", EXPECT_EQ(samples.nr, LAPS));
	for_each_record(sample, samples) {
		EXPECT_EQ(sample->pid, family.child->pid);
		EXPECT_BETWEEN(sample->time, since,
			       kernel_clock_ns(CLOCK_MONOTONIC_RAW));
	}
}

static long touch_in_turns(long nr)
{
	for (long i = 0; i < nr; i++) {
		touch_pages(1);
		sched_yield();
	}
	return 0;
}

DIMENSION(on_heir, CHOICE(false), CHOICE(true));

/* Tasks that yield to each other swap their events, unless those differ. */
static void test_own_event(void)
{
	const struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct perf_event_attr common = software_attr(PERF_COUNT_SW_DUMMY);
	struct workload *tasks[3] = { scene.task };
	const size_t owner = setting_of(&on_heir);
	const struct event *own;

	common.inherit = 1;
	open_event(&common, scene.target);
	tasks[1] = start_relative(setting_of(&each_relative), tasks[0]);
	tasks[2] = workload_thread(tasks[0]);
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++)
		workload_do(tasks[i], touch_in_turns, 1);
	own = open_event(&attr, on_task(tasks[owner]->tid));

	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++)
		workload_start(tasks[i], touch_in_turns,
			       i == owner ? TURNS : 2 * TURNS);
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++)
		workload_wait(tasks[i]);
	EXPECT_EQ(count_of(own), TURNS);
}

static int exit_at_once(void *unused UNUSED)
{
	return 0;
}

/* The kernel finds that it cannot store the pidfd once it has copied the events. */
static long fail_to_fork(long unused UNUSED)
{
	static char stack[1 << 14] __attribute__((aligned(16)));

	return sys_result(clone(exit_at_once, stack + sizeof(stack),
				CLONE_PIDFD | SIGCHLD, NULL, NULL));
}

static void test_failed_fork(void)
{
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct perf_event_attr attr = sideband_attr();
	struct capture *capture = capture_new();
	struct pollfd end = {};

	attr.inherit = attr.task = 1;
	end.fd = capture_add(capture, &attr, scene.target)->fd;
	ASSERT_ERRNO(workload_do(scene.task, fail_to_fork, 0), EFAULT);
	workload_exit(scene.task);
	EXPECT_EQ(ONLY(capture_records(capture))->tid, scene.task->tid);
	MUST_SYS(poll(&end, 1, 0));
	EXPECT(end.revents & POLLHUP);
}

static const struct test_case cases[] = {
	CASE(1, enable, "ENABLE and RESET reach every inherited copy",
	     NEEDS(&need_perf_events), EACH_HEIR(&each_source),
	     .tracepoints = SCENE_TRACEPOINT,
	     .faults = "attr:inherit ioctl:ENABLE ioctl:RESET",
	     .features = "ioctl"),
	CASE(2, disable, "DISABLE and prctl reach every inherited copy",
	     NEEDS(&need_perf_events), EACH_HEIR(),
	     .faults = "ioctl:DISABLE prctl:ENABLE prctl:DISABLE",
	     .features = "ioctl"),
	CASE(3, filter, "A filter binds every inherited copy",
	     NEEDS(&need_syscall_tracepoints), EACH_HEIR(),
	     .tracepoints = SCENE_TRACEPOINT, .faults = "ioctl:SET_FILTER",
	     .features = "filter ioctl tracepoint"),
	CASE(4, modify, "MODIFY_ATTRIBUTES moves every inherited watchpoint",
	     NEEDS(&need_breakpoints), EACH_HEIR(), .fixed_by = "47f661eca070",
	     .fixed_in = "5.13", .faults = "ioctl:MODIFY_ATTRIBUTES",
	     .features = "breakpoint ioctl"),
	CASE(5, output,
	     "SET_OUTPUT and PAUSE_OUTPUT steer every inherited copy",
	     NEEDS(&need_syscall_tracepoints), EACH_HEIR(),
	     .tracepoints = SCENE_TRACEPOINT,
	     .faults = "ioctl:SET_OUTPUT ioctl:PAUSE_OUTPUT",
	     .features = "ioctl ring"),
	CASE(6, signal,
	     "Every inherited copy signals the owner of the descriptor",
	     NEEDS(&need_syscall_tracepoints), EACH_HEIR(),
	     .tracepoints = SCENE_TRACEPOINT, .faults = "period:double",
	     .features = "ring"),
	CASE(7, group_flag, "The group flag reaches every inherited member",
	     NEEDS(&need_perf_events), EACH_HEIR(),
	     .faults = "ioctl:FLAG_GROUP ioctl:RESET",
	     .features = "group ioctl"),
	CASE(8, lost, "What an inherited copy loses is charged to the original",
	     NEEDS(&need_syscall_tracepoints, &need_lost_count), EACH_HEIR(),
	     .tracepoints = SCENE_TRACEPOINT,
	     .faults = "read:lost alter:lost.nr alter:lost.id",
	     .features = "ring"),
	CASE(9, attr,
	     "Every inherited copy has the period and clock of the original",
	     NEEDS(&need_syscall_tracepoints),
	     ACROSS(&each_relative, &born_first, &pinned),
	     .tracepoints = SCENE_TRACEPOINT,
	     .faults = "period:double alter:time=1",
	     .features = "attr sampling"),
	CASE(10, own_event,
	     "An event that is not inherited stays with its task among children",
	     NEEDS(&need_perf_events), ACROSS(&each_relative, &on_heir),
	     .faults = "count:plus-one open:pid"),
	CASE(11, failed_fork, "A fork that fails leaves no copy and no record",
	     NEEDS(&need_perf_events), .faults = "poll:HUP attr:task",
	     .features = "sideband"),
};

SUITE(40, heirs, "Apply controls to the inherited copies of an event", cases,
      .kernel_files = "kernel/events/core.c", .features = "inherit");

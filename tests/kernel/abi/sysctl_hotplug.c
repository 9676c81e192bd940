// SPDX-License-Identifier: GPL-2.0-only
/*
 * Open events survive changes to sysctls, CPU hotplug and cgroup removal.
 * These affect the whole machine, so the runner undoes them.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "case/core.h"
#include "case/pacing.h"
#include "case/rings.h"
#include "case/tasks.h"
#include "observe/cpus.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/hotplug.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "subject/scratch.h"
#include "util/clock.h"
#include "util/file.h"
#include "workloads/exact.h"
#include "workloads/spin.h"

#define SYSCTL(name) "/proc/sys/kernel/perf_" name
#define MAX_RATE SYSCTL("event_max_sample_rate")
#define MAX_PERCENT SYSCTL("cpu_time_max_percent")
#define MAX_STACK SYSCTL("event_max_stack")
#define MAX_CONTEXTS SYSCTL("event_max_contexts_per_stack")
#define MLOCK SYSCTL("event_mlock_kb")
#define USUAL_PERCENT 25
#define LOW_RATE 1000
#define BUDGET_PAGES_A_CPU 4L
#define HUGE_BUDGET_PAGES (1L << 20)
#define FAST_PERIOD_NS (100 * NSEC_PER_USEC)

static long value_of(const char *path)
{
	long value;

	MUST(file_read_long(AT_FDCWD, path, &value));
	return value;
}

static int try_write(const char *path, long value)
{
	return file_append(AT_FDCWD, path, case_printf("%ld\n", value));
}

static void restore_later(const char *path)
{
	undo_later(UNDO_WRITE, case_printf("%s=%ld\n", path, value_of(path)));
}

static void change(const char *path, long value)
{
	restore_later(path);
	MUST(try_write(path, value));
}

/* The rate can be written, and so put back, only while throttling is on. */
static void allow_rate_changes(void)
{
	change(MAX_PERCENT, USUAL_PERCENT);
	restore_later(MAX_RATE);
}

static struct perf_event_attr chain_attr(void)
{
	struct perf_event_attr attr = fault_sampler_attr();

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	return attr;
}

enum bad_write {
	NO_RATE,
	RATE_WITHOUT_THROTTLING,
	OVER_100_PERCENT,
	HUGE_STACK,
	STACK_IN_USE,
	CONTEXTS_IN_USE,
};

DIMENSION(bad_write, CHOICE(NO_RATE), CHOICE(RATE_WITHOUT_THROTTLING),
	  CHOICE(OVER_100_PERCENT), CHOICE(HUGE_STACK), CHOICE(STACK_IN_USE),
	  CHOICE(CONTEXTS_IN_USE));

static void test_refused_write(void)
{
	static const struct {
		const char *path;
		long value;
		int error;
	} writes[] = {
		[NO_RATE] = { MAX_RATE, 0, EINVAL },
		[RATE_WITHOUT_THROTTLING] = { MAX_RATE, LOW_RATE + 1, EINVAL },
		[OVER_100_PERCENT] = { MAX_PERCENT, 101, EINVAL },
		[HUGE_STACK] = { MAX_STACK, 1 << 30, EINVAL },
		[STACK_IN_USE] = { MAX_STACK, 99, EBUSY },
		[CONTEXTS_IN_USE] = { MAX_CONTEXTS, 99, EBUSY },
	};
	const enum bad_write which = setting_of(&bad_write);
	const struct perf_event_attr attr = chain_attr();
	const char *path = writes[which].path;
	const long before = value_of(path);

	restore_later(MAX_STACK);
	restore_later(MAX_CONTEXTS);
	allow_rate_changes();
	if (which == RATE_WITHOUT_THROTTLING)
		change(MAX_PERCENT, 0);
	if (writes[which].error == EBUSY)
		open_event(&attr, on_task(workload_new()->tid));
	EXPECT_ERRNO(try_write(path, writes[which].value), writes[which].error);
	EXPECT_EQ(value_of(path),
		  which == OVER_100_PERCENT ? USUAL_PERCENT : before);
}

static int try_frequency(const struct event *event, u64 hertz)
{
	return try_ioctl(event, PERF_EVENT_IOC_PERIOD, (unsigned long)&hertz);
}

static void test_sample_rate(void)
{
	struct perf_event_attr attr = fault_sampler_attr();
	struct workload *task = workload_new();
	const struct event *older;

	allow_rate_changes();
	MUST(try_write(MAX_RATE, 2L * LOW_RATE));
	attr.freq = 1;
	attr.sample_freq = LOW_RATE + 1;
	older = open_event(&attr, on_task(task->tid));

	MUST(try_write(MAX_RATE, LOW_RATE));
	EXPECT_ERRNO(try_open_event(&attr, on_task(task->tid)), EINVAL);
	attr.sample_freq = LOW_RATE;
	EXPECT_OK(try_open_event(&attr, on_task(workload_new()->tid)));
	EXPECT_EQ(faults_counted(older, task), PAGES);
	EXPECT_ERRNO(try_frequency(older, LOW_RATE + 1), EINVAL);
	EXPECT_OK(try_frequency(older, LOW_RATE));
}

DIMENSION(pinned, CHOICE(false), CHOICE(true));
DIMENSION(grouped, CHOICE(false), CHOICE(true));

static size_t nr_of_type(struct capture *capture, enum perf_event_type type)
{
	return records_of_type(capture_records(capture), type).nr;
}

static bool has_resumed_twice(void *capture)
{
	return nr_of_type(capture, PERF_RECORD_UNTHROTTLE) >= 2;
}

/* The task has a CPU to itself, so that a tick ends each throttle, not a switch. */
static void test_throttle(void)
{
	struct perf_event_attr attr = sampling(
		software_attr(PERF_COUNT_SW_CPU_CLOCK), FAST_PERIOD_NS);
	const struct perf_event_attr member = fault_counter_attr();
	struct workload *task = stage_elsewhere(WATCH_TASK).task;
	struct capture *capture;
	size_t stops, starts;

	allow_rate_changes();
	MUST(try_write(MAX_RATE, LOW_RATE));
	attr.pinned = setting_of(&pinned);
	capture = capture_task(&attr, task);
	if (setting_of(&grouped))
		open_event(&member, in_group(on_task(task->tid),
					     capture_event(capture, 0)));
	workload_start(task, hot_loop, 0);
	workload_run_until(task, 1, has_resumed_twice, capture);
	stops = nr_of_type(capture, PERF_RECORD_THROTTLE);
	starts = nr_of_type(capture, PERF_RECORD_UNTHROTTLE);
	/* On a slow emulator, a tick may come before the limit does. */
	RETRY_IF_FEWER(stops, 1);
	ASSERT_GE(starts, 1);
	RETRY_IF_FEWER(starts, 2);
}

static long pinned_pages(void)
{
	struct strbuf *status = case_strbuf();
	const char *line;

	MUST(file_read(AT_FDCWD, "/proc/self/status", status));
	line = strstr(strbuf_str(status), "\nVmPin:");
	ASSERT_PTR(line);
	return strtol(line + strlen("\nVmPin:"), NULL, 10) * 1024 /
	       getpagesize();
}

static void set_budget(long pages_a_cpu)
{
	MUST(try_write(MLOCK, pages_a_cpu * getpagesize() / 1024));
}

/* The user's other programs hold some. Returns the least with room for a page. */
static long least_budget(const struct event *event)
{
	long low = 0, high = HUGE_BUDGET_PAGES;

	while (low < high) {
		const long middle = (low + high) / 2;
		struct ring *ring;

		set_budget(middle);
		ring = map_ring(event, 0);
		if (pinned_pages())
			low = middle + 1;
		else
			high = middle;
		ring_unmap(ring);
	}
	return low;
}

/* What is past the user's budget is charged to the process. */
static void test_ring_budget(void)
{
	const struct perf_event_attr attr = sideband_attr();
	const struct event *first = open_event(&attr, on_task(0));
	const struct event *second = open_event(&attr, on_task(0));
	const struct cpus online = cpus_online();
	const long cpus = (long)cpus_count(&online);
	const long room = BUDGET_PAGES_A_CPU * cpus;
	long pages = 1, excess = 0;

	restore_later(MLOCK);
	set_budget(least_budget(first) + BUDGET_PAGES_A_CPU);
	while (pages <= room + cpus)
		pages *= 2;
	for (int round = 0; round < 3; round++) {
		struct ring *large = map_ring(first, pages), *small;

		excess = excess ?: pinned_pages();
		EXPECT_BETWEEN(excess, 1 + pages - room - cpus, pages - room);
		EXPECT_EQ(pinned_pages(), excess);
		small = map_ring(second, 1);
		EXPECT_EQ(pinned_pages(), excess + 2);
		ring_unmap(round % 2 ? small : large);
		EXPECT_EQ(pinned_pages(), round % 2 ? excess : 2);
		ring_unmap(round % 2 ? large : small);
		EXPECT_EQ(pinned_pages(), 0);
	}

	/* A lower budget charges the next ring no more than its size. */
	map_ring(first, pages);
	set_budget(0);
	map_ring(second, 1);
	EXPECT_EQ(pinned_pages(), excess + 2);
}

DIMENSION(depth, CHOICE(1), CHOICE(2));

static void test_max_stack(void)
{
	struct perf_event_attr attr = chain_attr();
	const struct record *sample;

	change(MAX_STACK, setting_of(&depth));
	sample = ONLY(sample_faults(&attr, workload_new(), touch_pages, 1));
	/* The marker is no frame. */
	EXPECT_EQ(sample->sample.callchain.nr, 1 + setting_of(&depth));
	attr.sample_max_stack = setting_of(&depth) + 1;
	EXPECT_ERRNO(try_open_event(&attr, on_task(0)), EOVERFLOW);
}

static void test_offline(void)
{
	const struct perf_event_attr attr = fault_counter_attr();
	const int staying = allowed_cpu(0), going = allowed_cpu(1);
	struct workload *task = workload_new();
	const struct event *of_cpu = open_event(&attr, on_cpu(going));
	const struct event *of_task = open_event(&attr, on_task(task->tid));
	const struct event *of_both =
		open_event(&attr, on_task_and_cpu(task->tid, going));
	u64 final;

	workload_pin(task, going);
	touch(task, PAGES);
	workload_pin(task, staying);
	set_online(going, false);
	final = count_of(of_cpu);
	EXPECT_GE(final, PAGES);
	EXPECT_ERRNO(try_open_event(&attr, on_cpu(going)), ENODEV);
	touch(task, PAGES);
	EXPECT_EQ(count_of(of_cpu), final);
	EXPECT_EQ(count_of(of_both), PAGES);

	set_online(going, true);
	/* A cpuset gets its CPU back a moment later. */
	AWAIT(!cpu_pin(task->tid, going));
	EXPECT_GE(faults_counted(open_event(&attr, on_cpu(going)), task),
		  PAGES);
	EXPECT_EQ(count_of(of_both), 2 * PAGES);
	EXPECT_EQ(count_of(of_task), 3 * PAGES);
}

DIMENSION(running, CHOICE(false), CHOICE(true));

static DEFINE_SHARED(long, pages_due);

/* It stays on its CPU meanwhile, so no switch mends what a move left undone. */
static long touch_when_due(long unused UNUSED)
{
	long err = 0;

	while (!shared->stop && !err) {
		if (own_shared(pages_due)) {
			err = touch_pages(own_shared(pages_due));
			own_shared(pages_due) = 0;
		}
	}
	return err;
}

static void move_and_touch(struct workload *task, const struct cgroup *to)
{
	MUST(file_append(to->fd, "cgroup.procs", case_printf("%d", task->pid)));
	if (!task->busy) {
		touch(task, PAGES);
		return;
	}
	shared_of(task, pages_due) = PAGES;
	AWAIT(!shared_of(task, pages_due));
}

static void test_cgroup_move(void)
{
	const struct perf_event_attr attr = fault_counter_attr();
	const struct cgroup *one = cgroup_new(NULL), *other = cgroup_new(NULL);
	struct workload *task = workload_new_in_cgroup(other->fd);
	const int cpu = workload_pin(task, allowed_cpu(1));
	const struct event *in_one, *in_other;

	if (setting_of(&running))
		workload_start(task, touch_when_due, 0);
	move_and_touch(task, other);
	in_one = open_event(&attr, on_cgroup(one->fd, cpu));
	in_other = open_event(&attr, on_cgroup(other->fd, cpu));
	move_and_touch(task, one);
	EXPECT_EQ(count_of(in_one), PAGES);
	EXPECT_EQ(count_of(in_other), 0);
	move_and_touch(task, other);

	ASSERT_OK(sys_result(rmdir(one->path)));
	move_and_touch(task, other);
	EXPECT_EQ(count_of(in_one), PAGES);
	EXPECT_EQ(count_of(in_other), 2 * PAGES);
	EXPECT_ERRNO(try_open_event(&attr, on_cgroup(one->fd, cpu)), ENOENT);
}

static void probe_chain_limits(void)
{
	if (try_write(MAX_STACK, value_of(MAX_STACK)) == -EBUSY)
		skip("another program is taking call chains");
}

static const struct need need_chain_limits = {
	.name = "chain_limits",
	.summary = "limits on call chains that no event holds",
	.remedy = "stop other profilers",
	.implies = &need_disposable,
	.probe = probe_chain_limits,
};

static void probe_fast_timers(void)
{
	struct timespec step;

	MUST_SYS(clock_getres(CLOCK_MONOTONIC, &step));
	if ((u64)step.tv_nsec > FAST_PERIOD_NS)
		skip("the clock's timers fire only once a tick");
}

static const struct need need_fast_timers = {
	.name = "fast_timers",
	.summary = "timers that fire between ticks",
	.remedy = "CONFIG_HIGH_RES_TIMERS=y; boot without highres=off",
	.implies = &need_disposable,
	.probe = probe_fast_timers,
};

static const struct test_case cases[] = {
	CASE(1, refused_write, "A write that a sysctl refuses changes nothing",
	     NEEDS(&need_chain_limits), ACROSS(&bad_write), .exclusive = true,
	     .faults =
		     "control:perf_event_max_sample_rate control:perf_event_max_stack",
	     .features = "callchain sysctl"),
	CASE(2, sample_rate,
	     "The highest sample rate binds new frequencies, not open events",
	     NEEDS(&need_disposable), .exclusive = true,
	     .faults = "control:perf_event_max_sample_rate ioctl:PERIOD",
	     .features = "frequency sampling sysctl"),
	CASE(3, max_stack,
	     "The highest stack depth cuts the chains of new events",
	     NEEDS(&need_chain_limits), ACROSS(&depth), .exclusive = true,
	     .faults = "control:perf_event_max_stack",
	     .features = "callchain sampling sysctl"),
	CASE(4, offline,
	     "Events keep their counts as a CPU goes offline and returns",
	     NEEDS(&need_disposable, &need_two_cpus, &need_hotplug,
		   &need_cpu_wide),
	     .exclusive = true, .faults = "control:online open:cpu",
	     .features = "counting hotplug"),
	CASE(5, cgroup_move,
	     "Counts follow a task between cgroups, and outlast a removal",
	     NEEDS(&need_disposable, &need_cgroup, &need_cpu_wide),
	     ACROSS(&running), .exclusive = true,
	     .faults = "control:cgroup.procs", .features = "cgroup counting"),
	CASE(6, throttle,
	     "A clock over the highest rate stops, and a tick starts it again",
	     NEEDS(&need_fast_timers, &need_two_cpus),
	     ACROSS(&pinned, &grouped), .exclusive = true,
	     .faults = "drop:UNTHROTTLE",
	     .features = "group sampling sysctl throttle"),
	CASE(7, ring_budget,
	     "Locked memory is charged for each ring, and given back whole",
	     NEEDS(&need_disposable, &need_proc), .exclusive = true,
	     .faults = "control:perf_event_mlock_kb",
	     .features = "permission ring sysctl"),
};

SUITE(43, disposable, "Change a sysctl, CPU or cgroup under open events", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/callchain.c");

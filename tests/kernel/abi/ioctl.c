// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls and prctls that control an open event. */
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "case/core.h"
#include "case/rings.h"
#include "subject/paging.h"
#include "subject/samples.h"

#define PERIOD 4L
#define LONG_PERIOD 1000

static const struct event *open_counter(const struct workload *task,
					const struct event *leader)
{
	const struct perf_event_attr attr = fault_counter_attr();

	return open_event(&attr, in_group(on_task(task->tid), leader));
}

static void test_enable_disable(void)
{
	struct workload *task = workload_new();
	const struct event *event = open_counter(task, NULL);

	EXPECT_EQ(faults_counted(event, task), PAGES);
	/* They do not nest. */
	disable_event(event);
	disable_event(event);
	EXPECT_EQ(faults_counted(event, task), 0);
	enable_event(event);
	EXPECT_EQ(faults_counted(event, task), PAGES);
	EXPECT_EQ(count_of(event), 2L * PAGES);
}

static void test_reset(void)
{
	struct perf_event_attr attr = fault_counter_attr();
	struct workload *task = workload_new();
	struct reading before, after;
	const struct event *event;

	attr.read_format = READ_TIMES;
	event = open_event(&attr, on_task(task->tid));
	touch(task, PAGES);
	before = reading_of(event);
	MUST(try_ioctl(event, PERF_EVENT_IOC_RESET, 0));
	after = reading_of(event);

	EXPECT_EQ(before.members[0].value, PAGES);
	EXPECT_EQ(after.members[0].value, 0);
	EXPECT_GE(after.time_enabled, before.time_enabled);
	EXPECT_GE(after.time_running, before.time_running);
	EXPECT_EQ(faults_counted(event, task), PAGES);
}

static void test_leader_and_member(void)
{
	struct workload *task = workload_new();
	const struct event *leader = open_counter(task, NULL);
	const struct event *member = open_counter(task, leader);

	disable_event(leader);
	EXPECT_EQ(faults_counted(member, task), 0);
	enable_event(leader);
	EXPECT_EQ(faults_counted(member, task), PAGES);

	disable_event(member);
	EXPECT_EQ(faults_counted(member, task), 0);
	EXPECT_EQ(faults_counted(leader, task), PAGES);
	MUST(try_ioctl(leader, PERF_EVENT_IOC_RESET, 0));
	EXPECT_EQ(count_of(member), PAGES);
}

static void test_group_flag(void)
{
	struct workload *task = workload_new();
	const struct event *leader = open_counter(task, NULL);
	const struct event *member = open_counter(task, leader);
	const struct event *other = open_counter(task, leader);

	MUST(try_ioctl(member, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP));
	EXPECT_EQ(faults_counted(leader, task), 0);
	enable_event(leader);
	EXPECT_EQ(faults_counted(other, task), 0);

	MUST(try_ioctl(member, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
	EXPECT_EQ(faults_counted(other, task), PAGES);

	MUST(try_ioctl(member, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP));
	EXPECT_EQ(count_of(leader), 0);
	EXPECT_EQ(count_of(member), 0);
	EXPECT_EQ(count_of(other), 0);
}

/* Never with a clock event: that freezes 6.16 and 6.17. */
static void test_refresh(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *event;
	struct capture *capture;

	attr.disabled = 1;
	attr.sample_period = PERIOD;
	capture = capture_in_pages(&attr, task, 1);
	event = capture_event(capture, 0);

	/* The limits add up. It stops soon after the last, so pause there. */
	MUST(try_ioctl(event, PERF_EVENT_IOC_REFRESH, 2));
	MUST(try_ioctl(event, PERF_EVENT_IOC_REFRESH, 1));
	touch(task, 3 * PERIOD);
	EXPECT_EQ(faults_counted(event, task), 0);
	EXPECT_EQ(capture_samples(capture).nr, 3);

	MUST(try_ioctl(event, PERF_EVENT_IOC_REFRESH, 1));
	touch(task, PERIOD);
	EXPECT_EQ(faults_counted(event, task), 0);
	EXPECT_EQ(capture_samples(capture).nr, 4);
	EXPECT_EQ(count_of(event), 4 * PERIOD);
}

static int set_period(const struct event *event, u64 period)
{
	return try_ioctl(event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
}

static void test_period(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *event;
	struct capture *capture;
	u64 first;

	attr.sample_period = LONG_PERIOD;
	capture = capture_in_pages(&attr, task, 1);
	event = capture_event(capture, 0);
	touch(task, PERIOD + 1);

	/* On a running event, the first new period would be cut short. */
	disable_event(event);
	MUST(set_period(event, PERIOD));
	enable_event(event);
	first = touch(task, PAGES * PERIOD);
	expect_pages(capture_samples(capture), PAGES,
		     first + (PERIOD - 1) * getpagesize(), PERIOD);
}

static void test_id(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *event;
	struct capture *capture;

	attr.sample_type |= PERF_SAMPLE_ID;
	attr.read_format = PERF_FORMAT_ID;
	capture = capture_in_pages(&attr, task, 1);
	event = capture_event(capture, 0);
	touch(task, 1);

	EXPECT_EQ(id_of(event), reading_of(event).members[0].id);
	EXPECT_EQ(id_of(event), ONLY(capture_samples(capture))->id);
	EXPECT_NE(id_of(event), id_of(open_counter(task, event)));
}

static int set_output(const struct event *event, const struct event *output)
{
	return try_ioctl(event, PERF_EVENT_IOC_SET_OUTPUT,
			 output ? output->fd : -1);
}

static void test_set_output(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *sampler;
	struct capture *capture;
	u64 first;

	attr.sample_type |= PERF_SAMPLE_ID;
	sampler = open_event(&attr, on_task(task->tid));
	attr.config = PERF_COUNT_SW_DUMMY;
	capture = capture_in_pages(&attr, task, 1);

	capture->shares_rings = true;
	touch(task, PAGES);
	MUST(set_output(sampler, capture_event(capture, 0)));
	first = touch(task, PAGES);
	XFAIL("compat-set-output", MUST(set_output(sampler, NULL)));
	touch(task, PAGES);

	expect_pages(capture_records(capture), PAGES, first, 1);
	for_each_record(sample, capture_samples(capture))
		EXPECT_EQ(sample->id, id_of(sampler));
}

static void test_bad_output(void)
{
	const struct perf_event_attr attr = sideband_attr();
	struct perf_event_attr backward = attr, raw_clock = attr;
	const struct target task = on_task(workload_new()->tid);
	const struct target other_task = on_task(workload_new()->tid);
	const struct target one_cpu = on_task_and_cpu(task.pid, allowed_cpu(0));
	const struct event *output = open_event(&attr, task);
	const struct event *event = open_event(&attr, task);

	backward.write_backward = 1;
	raw_clock.use_clockid = 1;
	raw_clock.clockid = CLOCK_MONOTONIC_RAW;

	/* It has no ring yet. */
	EXPECT_ERRNO(set_output(event, output), EINVAL);
	map_ring(output, 1);
	EXPECT_OK(set_output(event, output));
	EXPECT_ERRNO(set_output(output, output), EINVAL);
	XFAIL("compat-set-output",
	      EXPECT_ERRNO(set_output(output, NULL), EINVAL));
	EXPECT_ERRNO(set_output(open_event(&attr, other_task), output), EINVAL);
	EXPECT_ERRNO(set_output(open_event(&attr, one_cpu), output), EINVAL);
	EXPECT_ERRNO(set_output(open_event(&backward, task), output), EINVAL);
	EXPECT_ERRNO(set_output(open_event(&raw_clock, task), output), EINVAL);
}

static void test_pause_output(void)
{
	const struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture = capture_in_pages(&attr, task, 1);
	const struct event *event = capture_event(capture, 0);
	const struct record *lost;
	struct records all;
	u64 first;

	capture->accepts_loss = true;
	MUST(try_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	EXPECT_EQ(faults_counted(event, task), PAGES);
	EXPECT_EQ(capture_records(capture).nr, 0);

	MUST(try_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	first = touch(task, 2);
	all = capture_records(capture);
	lost = ONLY(records_of_type(all, PERF_RECORD_LOST));
	EXPECT_EQ(lost->lost.nr, PAGES);
	expect_pages(records_from(all, 1), 2, first, 1);
}

static void test_errors(void)
{
	struct perf_event_attr attr = sideband_attr();
	const struct workload *task = workload_new();
	const struct event *counter = open_counter(task, NULL);
	const struct event *sampler;

	attr.inherit = 1;
	sampler = open_event(&attr, on_task(task->tid));

	EXPECT_ERRNO(try_ioctl(counter, _IO('$', 0xff), 0), ENOTTY);
	EXPECT_ERRNO(try_ioctl(counter, PERF_EVENT_IOC_ID, 0), EFAULT);
	EXPECT_ERRNO(try_ioctl(counter, PERF_EVENT_IOC_REFRESH, 1), EINVAL);
	EXPECT_ERRNO(try_ioctl(sampler, PERF_EVENT_IOC_REFRESH, 1), EINVAL);
	EXPECT_ERRNO(try_ioctl(sampler, PERF_EVENT_IOC_PERIOD, 0), EFAULT);
	EXPECT_ERRNO(set_period(counter, PERIOD), EINVAL);
	EXPECT_ERRNO(set_period(sampler, 0), EINVAL);
	EXPECT_ERRNO(set_period(sampler, BIT_ULL(63)), EINVAL);
	EXPECT_OK(set_period(sampler, PERIOD));
	EXPECT_ERRNO(try_ioctl(sampler, PERF_EVENT_IOC_PAUSE_OUTPUT, 1),
		     EINVAL);
	EXPECT_ERRNO(try_ioctl(sampler, PERF_EVENT_IOC_SET_OUTPUT, task->gate),
		     EBADF);
	EXPECT_ERRNO(try_ioctl(sampler, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, 0),
		     EFAULT);
	EXPECT_ERRNO(try_ioctl(sampler, PERF_EVENT_IOC_MODIFY_ATTRIBUTES,
			       (unsigned long)&attr),
		     EOPNOTSUPP);
}

/* In the workload that owns it. */
static struct event owned;

static long open_owned(long tid)
{
	const struct perf_event_attr attr = fault_counter_attr();

	return try_open_event_into(&owned, &attr, on_task((pid_t)tid));
}

static long read_owned(long unused UNUSED)
{
	u64 count;

	return try_count_event(&owned, &count) ?: (long)count;
}

static long call_prctl(long option)
{
	return sys_result(prctl((int)option, 0, 0, 0, 0));
}

static void test_prctl(void)
{
	struct workload *owner = workload_new();
	struct workload *task = workload_new();
	const struct event *on_owner = open_counter(owner, NULL);

	MUST(workload_do(owner, open_owned, task->tid));
	MUST(workload_do(owner, call_prctl, PR_TASK_PERF_EVENTS_DISABLE));
	touch(task, 1);
	EXPECT_EQ(workload_do(owner, read_owned, 0), 0);
	/* It switches the events that a task opened, not those that watch it. */
	EXPECT_EQ(faults_counted(on_owner, owner), PAGES);

	MUST(workload_do(owner, call_prctl, PR_TASK_PERF_EVENTS_ENABLE));
	touch(task, PAGES);
	EXPECT_EQ(workload_do(owner, read_owned, 0), PAGES);
}

static const struct test_case cases[] = {
	CASE(1, enable_disable, "DISABLE holds a count, and ENABLE resumes it",
	     NEEDS(&need_perf_events), .faults = "ioctl:ENABLE ioctl:DISABLE",
	     .features = "counting"),
	CASE(2, reset, "RESET clears the count and keeps the times",
	     NEEDS(&need_perf_events), .faults = "ioctl:RESET",
	     .features = "counting time"),
	CASE(3, leader_and_member,
	     "A leader switches its group, and a member only itself",
	     NEEDS(&need_perf_events), .faults = "open:group ioctl:DISABLE",
	     .features = "counting group"),
	CASE(4, group_flag, "The group flag takes an ioctl to every member",
	     NEEDS(&need_perf_events), .faults = "ioctl:FLAG_GROUP ioctl:RESET",
	     .features = "counting group"),
	CASE(5, refresh, "REFRESH enables an event for so many overflows",
	     NEEDS(&need_perf_events), .faults = "ioctl:REFRESH period:double",
	     .features = "sampling"),
	CASE(6, period, "PERIOD takes effect before the next overflow",
	     NEEDS(&need_perf_events), .faults = "ioctl:PERIOD",
	     .features = "sampling"),
	CASE(7, id, "The ID ioctl agrees with reads and samples",
	     NEEDS(&need_perf_events), .faults = "ioctl:ID read:id alter:id",
	     .features = "group sampling"),
	CASE(8, set_output, "SET_OUTPUT sends samples to another event's ring",
	     NEEDS(&need_perf_events), .faults = "ioctl:SET_OUTPUT alter:id",
	     .features = "ring"),
	CASE(9, bad_output, "SET_OUTPUT refuses a ring that does not match",
	     NEEDS(&need_perf_events),
	     .faults = "ioctl:SET_OUTPUT attr:write_backward attr:use_clockid "
		       "open:cpu open:pid",
	     .features = "ring"),
	CASE(10, pause_output, "PAUSE_OUTPUT discards samples as lost",
	     NEEDS(&need_perf_events),
	     .faults = "ioctl:PAUSE_OUTPUT alter:lost.nr", .features = "ring"),
	CASE(11, errors, "Ioctls that make no sense give the right error",
	     NEEDS(&need_perf_events),
	     .faults = "errno:ENOTTY errno:EFAULT errno:EINVAL errno:EBADF "
		       "ioctl:MODIFY_ATTRIBUTES",
	     .features = "inherit"),
	CASE(12, prctl, "prctl switches the events that the caller opened",
	     NEEDS(&need_perf_events), .faults = "prctl:DISABLE prctl:ENABLE",
	     .features = "group"),
};

SUITE(22, ioctl, "Control events with ioctl and prctl", cases,
      .kernel_files = "kernel/events/core.c", .features = "ioctl");

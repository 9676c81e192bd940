// SPDX-License-Identifier: GPL-2.0-only
/* Event groups stay correct as members are added, closed and inherited. */
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "case/core.h"
#include "case/pacing.h"
#include "case/rings.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"

#define HITS 4
#define MEMBERS 3
#define CHANCES 48 /* a kernel may also never swap */
/* The kernel's limit on a read. It has three words, and three for each member. */
#define READ_LIMIT (16 << 10)
#define LARGEST_FORMAT \
	(READ_TIMES | PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST)
#define MOST_MEMBERS (READ_LIMIT / (3 * sizeof(u64)) - 1)
#define USUAL_DESCRIPTORS 1024

struct group {
	struct scene scene;
	struct workload *worker;
	struct event *members[MEMBERS];
};

static struct group open_group(u64 read_format)
{
	struct group group = { .scene = stage(setting_of(&each_target)) };
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);

	attr.inherit = setting_of(&in_child);
	attr.read_format = read_format;
	keep_cpu_active(group.scene.target);
	for (size_t i = 0; i < MEMBERS; i++) {
		attr.disabled = !i;
		group.members[i] = open_event(
			&attr, in_group(group.scene.target, group.members[0]));
	}
	group.worker = worker_of(&group.scene);
	enable_while_idle(group.members[0], &group.scene, group.worker);
	return group;
}

DIMENSION(closed, CHOICE(0), CHOICE(1), CHOICE(2));

static void test_closing(void)
{
	const struct group group =
		open_group(PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	const size_t gone = setting_of(&closed);

	close_event(group.members[gone]);
	for (size_t i = 0; i < MEMBERS; i++) {
		if (i == gone)
			continue;
		EXPECT_BETWEEN(hits_counted(group.members[i], SOURCE_FAULTS,
					    group.worker, HITS),
			       HITS, most_counted(&group.scene, HITS));
		/* Without their leader, each is on its own. */
		EXPECT_EQ(reading_of(group.members[i]).nr,
			  gone ? MEMBERS - 1 : 1);
	}
}

static void test_times(void)
{
	const struct group group = open_group(READ_TIMES);
	const struct event *leader = group.members[0],
			   *quitter = group.members[1],
			   *member = group.members[2];
	struct reading quit;

	cause_hits(SOURCE_FAULTS, group.worker, HITS);
	disable_event(quitter);
	quit = reading_of(quitter);
	EXPECT_GT(quit.time_running, 0);
	for (int round = 0; round < 2; round++) {
		cause_hits(SOURCE_FAULTS, group.worker, HITS);
		disable_event(leader);
		cause_hits(SOURCE_FAULTS, group.worker, HITS);
		EXPECT_EQ(reading_of(member).time_enabled,
			  reading_of(leader).time_enabled);
		EXPECT_EQ(reading_of(member).time_running,
			  reading_of(leader).time_running);
		enable_event(leader);
	}
	EXPECT_EQ(reading_of(quitter).time_enabled, quit.time_enabled);
	EXPECT_EQ(reading_of(quitter).time_running, quit.time_running);
}

static void test_late_member(void)
{
	const struct scene scene = stage(WATCH_TASK);
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const struct event *leader, *late;
	struct workload *older, *younger;

	attr.inherit = 1;
	leader = open_event(&attr, scene.target);
	prevent_swaps(scene.task);
	older = workload_fork(scene.task);
	late = open_event(&attr, in_group(scene.target, leader));
	younger = workload_fork(scene.task);

	EXPECT_EQ(hits_counted(leader, SOURCE_FAULTS, older, HITS), HITS);
	EXPECT_EQ(hits_counted(late, SOURCE_FAULTS, older, HITS), 0);
	EXPECT_EQ(hits_counted(late, SOURCE_FAULTS, younger, HITS), HITS);
	EXPECT_EQ(hits_counted(late, SOURCE_FAULTS, scene.task, HITS), HITS);
}

static long keep_yielding(long unused UNUSED)
{
	ANNOUNCE_LOOP();
	while (!shared->stop)
		sched_yield();
	return 0;
}

/* A stranger can come between the two, so they go on until the parent has the copy. */
static void test_swapped_leader(void)
{
	const struct scene scene = stage_elsewhere(WATCH_TASK_ON_CPU);
	struct perf_event_attr attr = touch_sampler_attr();
	struct capture *capture = capture_new();
	struct target group = scene.target;
	struct workload *child;

	attr.inherit = 1;
	attr.sample_type |= PERF_SAMPLE_STREAM_ID;
	group.leader = capture_add(capture, &attr, scene.target);
	attr = source_attr(SOURCE_FAULTS);
	attr.inherit = 1;
	ASSERT_OK(try_open_event(&attr, group));
	child = workload_fork(scene.task);
	workload_warm_up(scene.task, keep_yielding);
	workload_warm_up(child, keep_yielding);
	for (int i = 0; i < CHANCES; i++) {
		struct records own;

		/* First in and first out, for an odd number of switches. */
		workload_enter_loop(scene.task, keep_yielding);
		workload_enter_loop(child, keep_yielding);
		workload_stop(scene.task);
		workload_await_blocked(scene.task);
		workload_stop(child);
		workload_await_blocked(child);
		touch(scene.task, 1);
		own = records_of_thread(capture_samples(capture),
					scene.task->tid);
		ASSERT_GT(own.nr, i);
		if (own.at[own.nr - 1]->stream_id != id_of(group.leader))
			break;
	}
	workload_await_blocked(scene.task);
	workload_enter_loop(child, keep_yielding);
	XFAIL("swapped-leader", ASSERT_OK(try_open_event(&attr, group)));
}

static void test_lost(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	const struct event *event;
	struct workload *worker;

	attr.disabled = 1;
	attr.inherit = setting_of(&in_child);
	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_LOST;
	event = open_event(&attr, scene.target);
	map_ring(event, 1);
	MUST(try_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	worker = worker_of(&scene);
	enable_event(event);
	touch(worker, HITS);
	XFAIL("group-lost", EXPECT_EQ(reading_of(event).members[0].lost, HITS));
}

DIMENSION(waits_for_exec, CHOICE(0), CHOICE(1));

static void test_exec(void)
{
	const struct scene scene = stage(WATCH_TASK);
	const size_t waiter = setting_of(&waits_for_exec);
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const struct event *members[2] = {};
	struct workload *worker;

	attr.inherit = setting_of(&in_child);
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		attr.disabled = attr.enable_on_exec = i == waiter;
		members[i] =
			open_event(&attr, in_group(scene.target, members[0]));
	}
	worker = worker_of(&scene);
	EXPECT_EQ(hits_counted(members[1], SOURCE_FAULTS, worker, HITS), 0);
	workload_exec(worker);
	EXPECT_EQ(hits_counted(members[1], SOURCE_FAULTS, worker, HITS), HITS);

	/* Only the first exec does it. */
	disable_event(members[waiter]);
	workload_exec(worker);
	EXPECT_EQ(hits_counted(members[1], SOURCE_FAULTS, worker, HITS), 0);
}

DIMENSION(sampler, CHOICE(0), CHOICE(1));
DIMENSION(own_target, CHOICE(WATCH_TASK), CHOICE(WATCH_TASK_ON_CPU),
	  CHOICE(WATCH_CGROUP, &need_cgroup_events));
DIMENSION(whole_group, CHOICE(false), CHOICE(true));

/* Beside a clock, whose count is fresh only if the sample has asked for it. */
static void test_sample_read(void)
{
	struct perf_event_attr attrs[2] = {
		software_attr(PERF_COUNT_SW_CPU_CLOCK),
		software_attr(PERF_COUNT_SW_CPU_CLOCK)
	};
	const size_t nth = setting_of(&sampler),
		     own = setting_of(&whole_group) ? nth : 0;
	const struct scene scene = stage(setting_of(&own_target));
	struct capture *capture = capture_new();
	const struct event *events[2] = {};
	struct reading last = {}, now, total;

	attrs[nth] = fault_sampler_attr();
	attrs[nth].sample_type |= PERF_SAMPLE_READ;
	attrs[nth].read_format =
		READ_TIMES | PERF_FORMAT_ID |
		(setting_of(&whole_group) ? PERF_FORMAT_GROUP : 0) |
		(has_feature(FEATURE_LOST_COUNT) ? PERF_FORMAT_LOST : 0);
	attrs[0].disabled = 1;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		const struct target target = in_group(scene.target, events[0]);

		events[i] = i == nth ? capture_add(capture, &attrs[i], target) :
				       open_event(&attrs[i], target);
	}
	enable_while_idle(events[0], &scene, scene.task);
	touch(scene.task, HITS);
	total = fresh_reading_of(events[nth]);

	ASSERT_EQ(capture_samples(capture).nr, HITS);
	for_each_record(sample, capture_samples(capture)) {
		MUST(decode_reading(attrs[nth].read_format, sample->sample.read,
				    &now));
		EXPECT_EQ(now.members[own].id, id_of(events[nth]));
		EXPECT_EQ(now.members[own].value, last.members[own].value + 1);
		EXPECT_EQ(now.members[own].lost, 0);
		EXPECT_EQ(now.time_running, now.time_enabled);
		EXPECT_BETWEEN(now.time_running, last.time_running + 1,
			       total.time_running);
		if (setting_of(&whole_group))
			EXPECT_GT(now.members[!own].value,
				  last.members[!own].value);
		last = now;
	}
}

DIMENSION(group_reader, CHOICE(0), CHOICE(1));

/* Only one member reads the group, so the others must be refused for its sake. */
static void test_size(void)
{
	const struct target target = on_task(workload_new()->tid);
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	const size_t reader = setting_of(&group_reader);
	struct event *events[MOST_MEMBERS] = {};

	attr.disabled = 1;
	for (size_t i = 0; i < MOST_MEMBERS; i++) {
		attr.read_format = i == reader ? LARGEST_FORMAT : 0;
		events[i] = open_event(&attr, in_group(target, events[0]));
	}
	EXPECT_ERRNO(try_open_event(&attr, in_group(target, events[0])), E2BIG);
	EXPECT_EQ(read(events[reader]->fd, case_alloc(1, READ_LIMIT),
		       READ_LIMIT),
		  (3 + 3 * MOST_MEMBERS) * sizeof(u64));
	if (!reader)
		return;

	/* Nor can that member come last. */
	close_event(events[reader]);
	open_event(&attr, in_group(target, events[0]));
	EXPECT_OK(try_open_event(&attr, in_group(target, events[0])));
	attr.read_format = LARGEST_FORMAT;
	EXPECT_ERRNO(try_open_event(&attr, in_group(target, events[0])), E2BIG);
}

static void probe_large_groups(void)
{
	struct rlimit limit;

	MUST_SYS(getrlimit(RLIMIT_NOFILE, &limit));
	if (limit.rlim_cur < USUAL_DESCRIPTORS)
		skip("the descriptor limit of %llu is too low",
		     (u64)limit.rlim_cur);
}

static const struct need need_large_groups = {
	.name = "large_groups",
	.summary = "descriptors for the largest group",
	.remedy = "ulimit -n 1024",
	.implies = &need_lost_count,
	.probe = probe_large_groups,
};

/* The sum would have members that some of its parts lack. */
static void test_unlike_child(void)
{
	const struct scene scene = stage(WATCH_TASK);
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const struct event *leader;
	struct workload *child;
	struct reading reading;
	struct event *member;

	attr.inherit = 1;
	attr.read_format = PERF_FORMAT_GROUP;
	leader = open_event(&attr, scene.target);
	member = open_event(&attr, in_group(scene.target, leader));
	prevent_swaps(scene.task);
	child = workload_fork(scene.task);
	EXPECT_EQ(reading_of(leader).nr, 2);
	/* The number of members stays the same. */
	close_event(member);
	open_event(&attr, in_group(scene.target, leader));
	EXPECT_ERRNO(try_read_event(leader, &reading), ECHILD);
	workload_exit(child);
	EXPECT_EQ(reading_of(leader).nr, 2);
}

/* Never the leader: a kernel that leaves it in its group then corrupts a list. */
static void test_removed_member(void)
{
	struct workload *task = workload_new();
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	struct target group = on_task(task->tid), orphan;

	attr.read_format = PERF_FORMAT_GROUP;
	group.leader = open_event(&attr, group);
	attr.remove_on_exec = 1;
	orphan = in_group(group, open_event(&attr, group));
	EXPECT_EQ(reading_of(group.leader).nr, 2);
	workload_exec(task);
	EXPECT_EQ(reading_of(group.leader).nr, 1);
	EXPECT_OK(try_open_event(&attr, group));
	XFAIL("exited-leader",
	      EXPECT_ERRNO(try_open_event(&attr, orphan), ENODEV));
}

static const struct test_case cases[] = {
	CASE(1, closing,
	     "Whichever member is closed, the others go on counting",
	     NEEDS(&need_perf_events), ACROSS(&each_target, &in_child, &closed),
	     .faults = "open:group count:half",
	     .features = "cgroup counting inherit"),
	CASE(2, times,
	     "A member keeps time with its leader until it is disabled",
	     NEEDS(&need_perf_events, &need_fine_clock),
	     ACROSS(&each_target, &in_child),
	     .faults = "open:group ioctl:DISABLE",
	     .features = "cgroup inherit ioctl time"),
	CASE(3, late_member,
	     "A member that joins late is inherited only by later children",
	     NEEDS(&need_perf_events), .faults = "attr:inherit",
	     .features = "counting inherit"),
	CASE(4, exec,
	     "One exec starts a leader or a member, and the next does not",
	     NEEDS(&need_proc), ACROSS(&waits_for_exec, &in_child),
	     .faults = "attr:enable_on_exec ioctl:DISABLE",
	     .features = "counting exec inherit"),
	CASE(5, swapped_leader,
	     "A member can join while a child of its task runs",
	     NEEDS(&need_proc, &need_two_cpus), .faults = "open:pid",
	     .features = "counting inherit"),
	CASE(6, lost, "A group read gives the samples that were lost",
	     NEEDS(&need_lost_count), ACROSS(&in_child), .faults = "read:lost",
	     .features = "inherit ring sampling"),
	CASE(7, size, "A group grows until a read of it would pass 16 KB",
	     NEEDS(&need_large_groups), ACROSS(&group_reader),
	     .faults = "errno:E2BIG open:group", .features = "counting"),
	CASE(8, sample_read,
	     "A sample of a leader or a member has fresh counts and times",
	     NEEDS(&need_perf_events, &need_fine_clock),
	     ACROSS(&sampler, &whole_group, &own_target),
	     .faults = "alter:sample.read period:double",
	     .features = "cgroup sampling time"),
	CASE(9, unlike_child,
	     "A group cannot be read while a child has other members",
	     NEEDS(&need_perf_events), .fixed_by = "32671e3799ca",
	     .fixed_in = "6.6", .faults = "errno:ECHILD attr:inherit",
	     .features = "counting inherit"),
	CASE(10, removed_member,
	     "A member that an exec removes leaves its group, and leads none",
	     NEEDS(&need_proc, &need_remove_on_exec),
	     .faults = "attr:remove_on_exec", .features = "counting exec"),
};

SUITE(46, groups, "Change the members of an active event group", cases,
      .kernel_files = "kernel/events/core.c", .features = "group");

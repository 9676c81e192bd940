// SPDX-License-Identifier: GPL-2.0-only
/* Which new tasks an event follows, and what becomes of their counts. */
#include "case/core.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "util/clock.h"
#include "workloads/exact.h"
#include "workloads/switching.h"

#define WORK_NS (2 * NSEC_PER_MSEC)
#define ROUNDS 4
#define SIBLINGS 3
#define MANY_PAGES 500
/* Faults come at least a hundred times as often. */
#define SLOW_HZ 10ULL

static struct perf_event_attr inherited(struct perf_event_attr attr)
{
	attr.inherit = 1;
	return attr;
}

static struct event *count_family(const struct workload *parent)
{
	const struct perf_event_attr attr = inherited(fault_counter_attr());

	return open_event(&attr, on_task(parent->tid));
}

/* The originals stay with @parent. */
static struct capture *capture_family(const struct perf_event_attr *attr,
				      struct workload *parent)
{
	const int cpu = workload_pin(parent, allowed_cpu(0));
	struct capture *capture = capture_new();

	prevent_swaps(parent);
	capture_add(capture, attr, on_task_and_cpu(parent->tid, cpu));
	return capture;
}

static void test_off(void)
{
	const struct perf_event_attr attr = fault_counter_attr();
	struct workload *parent = workload_new();
	const struct event *faults = open_event(&attr, on_task(parent->tid));

	EXPECT_EQ(faults_counted(faults,
				 start_relative(setting_of(&each_relative),
						parent)),
		  0);
	EXPECT_EQ(faults_counted(faults, parent), PAGES);
}

static void test_descendants(void)
{
	struct workload *parent = workload_new();
	const struct event *faults = count_family(parent);

	EXPECT_EQ(faults_counted(faults,
				 start_relative(setting_of(&each_relative),
						parent)),
		  PAGES);
	EXPECT_EQ(faults_counted(faults, parent), PAGES);
}

static void test_existing(void)
{
	struct workload *parent = workload_new();
	struct workload *elder = workload_fork(parent);
	const struct event *faults = count_family(parent);

	EXPECT_EQ(faults_counted(faults, elder), 0);
	EXPECT_EQ(faults_counted(faults, workload_fork(elder)), 0);
	EXPECT_EQ(faults_counted(faults, workload_fork(parent)), PAGES);
}

static void test_threads_only(void)
{
	struct perf_event_attr attr = inherited(fault_counter_attr());
	struct workload *parent = workload_new();
	const struct event *faults;

	attr.inherit_thread = 1;
	faults = open_event(&attr, on_task(parent->tid));
	EXPECT_EQ(faults_counted(faults,
				 start_relative(setting_of(&each_relative),
						parent)),
		  setting_of(&each_relative) == RELATIVE_THREAD ? PAGES : 0);
	EXPECT_EQ(faults_counted(faults, parent), PAGES);
}

static void test_child_exit(void)
{
	struct perf_event_attr attr = inherited(fault_counter_attr());
	struct workload *parent = workload_new();
	struct workload *child, *thread;
	const struct event *faults;

	attr.disabled = 1;
	faults = open_event(&attr, on_task(parent->tid));
	child = workload_fork(parent);
	thread = workload_thread(parent);
	enable_event(faults);
	MUST(workload_do(child, touch_pages, PAGES));
	MUST(workload_do(thread, touch_pages, 2 * PAGES));
	disable_event(faults);

	workload_exit(child);
	EXPECT_EQ(count_of(faults), 3 * PAGES);
	workload_exit(thread);
	EXPECT_EQ(count_of(faults), 3 * PAGES);
}

static void test_parent_exit(void)
{
	struct workload *parent = workload_new();
	const struct event *faults = count_family(parent);
	struct workload *orphan = workload_fork(parent);

	MUST(workload_do(orphan, outlive_parent, 0));
	workload_exit(parent);
	EXPECT_EQ(faults_counted(faults, orphan), PAGES);
	EXPECT_EQ(faults_counted(faults, workload_fork(orphan)), PAGES);
}

static void test_disable(void)
{
	struct workload *parent = workload_new();
	const struct event *faults = count_family(parent);
	struct workload *elder = workload_fork(parent);
	struct workload *younger;

	disable_event(faults);
	younger = workload_fork(parent);
	EXPECT_EQ(faults_counted(faults, elder), 0);
	EXPECT_EQ(faults_counted(faults, younger), 0);

	enable_event(faults);
	EXPECT_EQ(faults_counted(faults, elder), PAGES);
	EXPECT_EQ(faults_counted(faults, younger), PAGES);
}

/* Only the child executes a program, so only its copy of the event changes. */
static void expect_after_exec(const struct perf_event_attr *attr,
			      u64 from_parent, u64 from_child)
{
	struct workload *parent = workload_new();
	const struct event *faults = open_event(attr, on_task(parent->tid));
	struct workload *child = workload_fork(parent);

	workload_exec(child);
	EXPECT_EQ(faults_counted(faults, child), from_child);
	EXPECT_EQ(faults_counted(faults, parent), from_parent);
}

static void test_enable_on_exec(void)
{
	struct perf_event_attr attr = inherited(fault_counter_attr());

	attr.disabled = attr.enable_on_exec = 1;
	expect_after_exec(&attr, 0, PAGES);
}

static void test_remove_on_exec(void)
{
	struct perf_event_attr attr = inherited(fault_counter_attr());

	attr.remove_on_exec = 1;
	expect_after_exec(&attr, PAGES, 0);
}

static void test_group(void)
{
	struct perf_event_attr attr = inherited(fault_counter_attr());
	struct workload *parent = workload_new();
	struct reading before, after;
	const struct event *leader;
	struct workload *child;

	attr.read_format = PERF_FORMAT_GROUP;
	leader = open_event(&attr, on_task(parent->tid));
	attr.config = PERF_COUNT_SW_DUMMY;
	open_event(&attr, in_group(on_task(parent->tid), leader));
	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	open_event(&attr, in_group(on_task(parent->tid), leader));
	child = workload_fork(parent);

	before = reading_of(leader);
	MUST(workload_do(child, touch_pages, PAGES));
	after = reading_of(leader);
	ASSERT_EQ(after.nr, 3);
	EXPECT_EQ(after.members[0].value - before.members[0].value, PAGES);
	EXPECT_EQ(after.members[1].value, 0);
	EXPECT_EQ(after.members[2].value - before.members[2].value, PAGES);
}

static void test_times(void)
{
	struct perf_event_attr attr = inherited(fault_counter_attr());
	struct workload *parent = workload_new();
	struct reading before, alive, dead;
	const struct event *event;
	struct workload *child;

	attr.read_format = READ_TIMES;
	event = open_event(&attr, on_task(parent->tid));
	prevent_swaps(parent);
	child = workload_fork(parent);
	before = reading_of(event);
	workload_do(child, hold_cpu, WORK_NS);
	alive = fresh_reading_of(event);
	workload_exit(child);
	dead = reading_of(event);

	EXPECT_SHARE(alive.time_enabled - before.time_enabled, WORK_NS,
		     CLOCKS_AGREE_PERCENT);
	EXPECT_SHARE(alive.time_running - before.time_running, WORK_NS,
		     CLOCKS_AGREE_PERCENT);
	EXPECT_GE(dead.time_enabled, alive.time_enabled);
	EXPECT_GE(dead.time_running, alive.time_running);
}

static long touch_and_block(long nr)
{
	long err = 0;

	for (int round = 0; round < ROUNDS && !err; round++) {
		err = touch_pages(nr);
		block_briefly(1);
	}
	return err;
}

/* Siblings that take turns on a CPU swap events. The nth touches @nr + n a turn. */
static void take_turns(struct workload *siblings[SIBLINGS],
		       struct workload *parent, const struct event *event,
		       long nr)
{
	struct workload *middle = workload_fork(parent);

	for (long i = 0; i < SIBLINGS; i++) {
		siblings[i] = workload_fork(middle);
		MUST(workload_do(siblings[i], touch_and_block, 1));
	}
	enable_event(event);
	for (long i = 0; i < SIBLINGS; i++)
		workload_start(siblings[i], touch_and_block, nr + i);
	for (long i = 0; i < SIBLINGS; i++)
		MUST(workload_wait(siblings[i]));
	disable_event(event);
}

DIMENSION(accompanied, CHOICE(false), CHOICE(true));

/* An exec brings out the READ records, as some kernels write none at an exit. */
static void test_stat(void)
{
	struct perf_event_attr attr = inherited(fault_counter_attr());
	struct perf_event_attr other = inherited(sideband_attr());
	struct workload *parent = workload_new(), *siblings[SIBLINGS];
	struct capture *capture;

	attr.disabled = attr.inherit_stat = attr.remove_on_exec = 1;
	attr.sample_id_all = other.inherit_stat = 1;
	attr.sample_type = PERF_SAMPLE_ID;
	capture = capture_family(&attr, parent);
	if (setting_of(&accompanied))
		open_event(&other, on_task(parent->tid));
	take_turns(siblings, parent, capture_event(capture, 0), PAGES);

	for (size_t i = 0; i < ARRAY_SIZE(siblings); i++) {
		const struct record *record;
		struct reading own;

		workload_exec(siblings[i]);
		record = ONLY(records_of_thread(capture_records(capture),
						siblings[i]->tid));
		ASSERT_EQ(record->type, PERF_RECORD_READ);
		EXPECT_EQ(record->pid, siblings[i]->pid);
		MUST(decode_reading(attr.read_format, record->read, &own));
		EXPECT_EQ(own.members[0].value, ROUNDS * (PAGES + i));
	}
}

/* Returns the samples of PAGES faults in the parent, and then in a child. */
static struct records sample_parent_and_child(struct perf_event_attr attr)
{
	struct workload *parent = workload_new();
	struct capture *capture;
	struct workload *child;
	struct records samples;

	attr.disabled = 1;
	capture = capture_family(&attr, parent);
	child = workload_fork(parent);
	enable_event(capture_event(capture, 0));
	MUST(workload_do(parent, touch_pages, PAGES));
	MUST(workload_do(child, touch_pages, PAGES));

	samples = capture_samples(capture);
	ASSERT_EQ(samples.nr, 2 * PAGES);
	for (size_t i = 0; i < samples.nr; i++)
		ASSERT_EQ(samples.at[i]->tid,
			  (i < PAGES ? parent : child)->tid);
	return samples;
}

static void test_ids(void)
{
	struct perf_event_attr attr = inherited(fault_sampler_attr());
	struct records samples;
	u64 id;

	attr.sample_type |= PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	samples = sample_parent_and_child(attr);
	id = id_of(capture_event(samples.capture, 0));

	for_each_record(sample, samples)
		EXPECT_EQ(sample->id, id);
	EXPECT_EQ(samples.at[0]->stream_id, id);
	EXPECT_GT(samples.at[PAGES]->stream_id, id);
}

static void expect_counts_from_one(struct records samples, size_t nr)
{
	ASSERT_EQ(samples.nr, nr);
	for (size_t i = 0; i < samples.nr; i++) {
		struct reading own;

		MUST(decode_reading(0, samples.at[i]->sample.read, &own));
		EXPECT_EQ(own.members[0].value, i + 1);
	}
}

static void test_sample_read(void)
{
	struct perf_event_attr attr = inherited(fault_sampler_attr());
	struct records samples;

	attr.sample_type |= PERF_SAMPLE_READ;
	samples = sample_parent_and_child(attr);
	expect_counts_from_one(records_of_thread(samples, samples.at[0]->tid),
			       PAGES);
	expect_counts_from_one(
		records_of_thread(samples, samples.at[PAGES]->tid), PAGES);
}

static void test_read_in_turns(void)
{
	struct perf_event_attr attr = inherited(fault_sampler_attr());
	struct workload *parent = workload_new(), *siblings[SIBLINGS];
	struct capture *capture;

	attr.disabled = 1;
	attr.sample_type |= PERF_SAMPLE_READ;
	capture = capture_family(&attr, parent);
	take_turns(siblings, parent, capture_event(capture, 0), 1);
	for (size_t i = 0; i < ARRAY_SIZE(siblings); i++)
		expect_counts_from_one(
			records_of_thread(capture_samples(capture),
					  siblings[i]->tid),
			ROUNDS * (1 + i));
}

static void test_frequency(void)
{
	struct perf_event_attr attr = inherited(fault_sampler_attr());
	struct workload *parent = workload_new();
	struct capture *capture;
	struct workload *child;

	attr.freq = 1;
	attr.sample_freq = min(NSEC_PER_SEC / clock_period_ns(), SLOW_HZ);
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	capture = capture_family(&attr, parent);
	touch(parent, MANY_PAGES);
	child = workload_fork(parent);
	touch(child, PAGES);

	EXPECT_GE(count_of(capture_event(capture, 0)), MANY_PAGES + PAGES);
	/* The child may well have no sample, so the parent shows that some come. */
	EXPECT_GT(records_of_thread(capture_samples(capture), parent->tid).nr,
		  0);
	for_each_record(sample,
			records_of_thread(capture_samples(capture), child->tid))
		EXPECT_GT(sample->sample.period, 1);
}

static void test_new_period(void)
{
	const struct perf_event_attr attr = inherited(fault_sampler_attr());
	struct workload *parent = workload_new();
	struct capture *capture = capture_family(&attr, parent);
	const struct event *event = capture_event(capture, 0);
	const u64 period = ROUNDS;
	struct workload *child;

	disable_event(event);
	MUST(try_ioctl(event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period));
	child = workload_fork(parent);
	enable_event(event);
	touch(child, PAGES);
	EXPECT_EQ(capture_samples(capture).nr, PAGES / period);
}

static const struct test_case cases[] = {
	CASE(1, off, "Without inherit, an event counts one thread alone",
	     NEEDS(&need_perf_events), ACROSS(&each_relative),
	     .faults = "attr:inherit=1", .features = "counting"),
	CASE(2, descendants, "Children, grandchildren and threads are counted",
	     NEEDS(&need_perf_events), ACROSS(&each_relative),
	     .faults = "attr:inherit count:double", .features = "counting"),
	CASE(3, existing, "Children from before the event are not counted",
	     NEEDS(&need_perf_events), .faults = "attr:inherit",
	     .features = "counting"),
	CASE(4, threads_only, "inherit_thread follows threads but not children",
	     NEEDS(&need_perf_events, &need_inherit_thread),
	     ACROSS(&each_relative), .faults = "attr:inherit_thread",
	     .features = "counting"),
	CASE(5, child_exit, "The count of a task that exits is kept, once",
	     NEEDS(&need_perf_events), .faults = "attr:inherit count:double",
	     .features = "counting"),
	CASE(6, parent_exit, "Children are counted after their parent has gone",
	     NEEDS(&need_perf_events), .faults = "attr:inherit",
	     .features = "counting"),
	CASE(7, disable, "Disabling and enabling reach every child",
	     NEEDS(&need_perf_events), .faults = "ioctl:DISABLE ioctl:ENABLE",
	     .features = "counting ioctl"),
	CASE(8, enable_on_exec, "A child's exec enables the event for it alone",
	     NEEDS(&need_proc), .faults = "attr:enable_on_exec attr:disabled",
	     .features = "exec"),
	CASE(9, remove_on_exec,
	     "A child's exec removes the event from it alone",
	     NEEDS(&need_proc, &need_remove_on_exec),
	     .faults = "attr:remove_on_exec", .features = "exec"),
	CASE(10, group, "A group read adds up each member over the children",
	     NEEDS(&need_perf_events), .faults = "attr:inherit open:group",
	     .features = "counting group"),
	CASE(11, times, "Enabled and running times include those of children",
	     NEEDS(&need_perf_events, &need_fine_clock),
	     .faults = "attr:inherit", .features = "time"),
	CASE(12, stat, "inherit_stat keeps each count with its own task",
	     NEEDS(&need_proc, &need_remove_on_exec), ACROSS(&accompanied),
	     .faults = "attr:inherit_stat alter:read alter:READ.tid",
	     .features = "counting"),
	CASE(13, ids, "A child's samples share the id but not the stream id",
	     NEEDS(&need_perf_events), .faults = "alter:id alter:stream_id",
	     .features = "sampling"),
	CASE(14, sample_read,
	     "Inherited samples read the count of their thread",
	     NEEDS(&need_inherited_read), .faults = "alter:sample.read",
	     .features = "sampling"),
	CASE(15, read_in_turns,
	     "Siblings that take turns on a CPU each sample their own count",
	     NEEDS(&need_inherited_read), .faults = "alter:sample.read",
	     .features = "sampling"),
	CASE(16, frequency,
	     "A child starts with the period that a frequency has led to",
	     NEEDS(&need_perf_events), .faults = "attr:freq",
	     .features = "frequency sampling"),
	CASE(17, new_period, "PERIOD binds the children that are born after it",
	     NEEDS(&need_perf_events), .faults = "ioctl:PERIOD",
	     .features = "ioctl sampling"),
};

SUITE(19, inherit, "Follow new tasks with inherited events", cases,
      .kernel_files = "kernel/events/core.c", .features = "inherit");

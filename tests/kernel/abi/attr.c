// SPDX-License-Identifier: GPL-2.0-only
/* The fields of the attr that say when an event counts, and how it samples. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/address.h"
#include "case/core.h"
#include "case/tasks.h"
#include "observe/cpus.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "util/clock.h"
#include "util/mounts.h"
#include "workloads/dd.h"
#include "workloads/exact.h"
#include "workloads/paging.h"
#include "workloads/spin.h"

#define KERNEL_PAGES 7
#define FEW_SAMPLES 10
#define MANY_SAMPLES 500
#define PERIOD 5
#define MANY_PAGES 500
/* Slow enough that an emulator takes a sample in well under a period. */
#define CLOCK_HZ 2500ULL
/* Other programs can leave a CPU no pause for this long, and yet not for good. */
#define IDLE_PATIENCE_NS NSEC_PER_SEC
/* In the ticks of /proc/stat, which rounds: two may be just over one. */
#define SURELY_IDLE 3
#define INITIAL_PID_NAMESPACE 0xeffffffcU

static void test_disabled(void)
{
	struct perf_event_attr attr = fault_counter_attr();
	struct workload *task = workload_new();
	const struct event *faults;

	attr.disabled = 1;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
	faults = open_event(&attr, on_task(task->tid));
	MUST(workload_do(task, touch_pages, PAGES));
	EXPECT_EQ(count_of(faults), 0);
	EXPECT_EQ(reading_of(faults).time_enabled, 0);

	enable_event(faults);
	EXPECT_EQ(faults_counted(faults, task), PAGES);
}

static void test_enable_on_exec(void)
{
	struct perf_event_attr attr = fault_counter_attr();
	struct workload *task = workload_new();
	const struct event *waiting, *plain;

	attr.disabled = 1;
	plain = open_event(&attr, on_task(task->tid));
	attr.enable_on_exec = 1;
	waiting = open_event(&attr, on_task(task->tid));
	EXPECT_EQ(faults_counted(waiting, task), 0);

	workload_exec(task);
	EXPECT_EQ(faults_counted(waiting, task), PAGES);
	EXPECT_EQ(count_of(plain), 0);
}

static void test_remove_on_exec(void)
{
	struct perf_event_attr attr = fault_counter_attr();
	struct workload *task = workload_new();
	const struct event *plain = open_event(&attr, on_task(task->tid));
	const struct event *removed;

	attr.remove_on_exec = 1;
	removed = open_event(&attr, on_task(task->tid));
	EXPECT_EQ(faults_counted(removed, task), PAGES);

	workload_exec(task);
	EXPECT_EQ(faults_counted(plain, task), PAGES);
	EXPECT_EQ(faults_counted(removed, task), 0);
	/* Unlike a disabled event it cannot come back, but it keeps its count. */
	try_enable_event(removed);
	EXPECT_EQ(faults_counted(removed, task), 0);
	EXPECT_GE(count_of(removed), PAGES);
}

/* The count after PAGES faults in user mode and KERNEL_PAGES in the kernel. */
static u64 count_in_modes(bool user, bool kernel)
{
	struct perf_event_attr attr = fault_counter_attr();
	struct workload *task = workload_new();
	const struct event *faults;

	MUST(workload_do(task, fault_in_kernel, 1));
	attr.exclude_user = !user;
	attr.exclude_kernel = !kernel;
	faults = open_event(&attr, on_task(task->tid));
	MUST(workload_do(task, touch_pages, PAGES));
	MUST(workload_do(task, fault_in_kernel, KERNEL_PAGES));
	return count_of(faults);
}

static void test_exclude_kernel(void)
{
	EXPECT_EQ(count_in_modes(true, false), PAGES);
}

static void test_exclude_user(void)
{
	EXPECT_EQ(count_in_modes(false, true), KERNEL_PAGES);
	EXPECT_EQ(count_in_modes(true, true), PAGES + KERNEL_PAGES);
}

static void expect_mode(struct records samples, unsigned int mode)
{
	for_each_record(sample, samples) {
		ASSERT_EQ(sample->misc & PERF_RECORD_MISC_CPUMODE_MASK, mode);
		ASSERT(address_fits(sample->sample.ip,
				    mode == PERF_RECORD_MISC_KERNEL));
	}
}

/* Each capture is the other's proof that there was something to exclude. */
static void test_exclude_clock(void)
{
	struct perf_event_attr attr = user_clock_attr();
	struct workload *task = workload_new();
	struct capture *user = capture_task(&attr, task);
	struct capture *kernel;

	attr.exclude_user = 1;
	attr.exclude_kernel = 0;
	kernel = capture_task(&attr, task);
	kernel->accepts_loss = user->accepts_loss = true;
	capture_run(user, task, hot_loop, FEW_SAMPLES);
	capture_run(kernel, task, dd_main, FEW_SAMPLES);

	expect_mode(capture_samples(user), PERF_RECORD_MISC_USER);
	expect_mode(capture_samples(kernel), PERF_RECORD_MISC_KERNEL);
}

static const struct need need_idle_task, need_idle_cpu;

static bool is_idle_or_ours(const struct record *record)
{
	return record->type == PERF_RECORD_SAMPLE &&
	       (!record->tid || is_workload(record->pid));
}

static struct capture *capture_all_tasks(bool exclude_idle)
{
	struct perf_event_attr attr = user_clock_attr();
	struct capture *capture;

	attr.exclude_kernel = 0;
	attr.exclude_idle = exclude_idle;
	capture = capture_cpus(&attr);
	capture->log.keep = is_idle_or_ours;
	capture->accepts_loss = true;
	return capture;
}

/* From the lines "cpuN USER NICE SYSTEM IDLE ..." of the CPUs that are sampled. */
static u64 idle_ticks(void)
{
	const struct cpus sampled = cpus_allowed();
	const int fd = proc_open_global("stat");
	char line[256];
	u64 ticks = 0;
	FILE *stat;

	if (fd == -ENOMEDIUM)
		skip_for(&need_idle_task,
			 "/proc shows only tasks, and so hides the idle time");
	stat = fdopen((int)MUST(fd), "r");
	MUST(stat ? 0 : -errno);
	while (fgets(line, sizeof(line), stat) && !strncmp(line, "cpu", 3)) {
		char *next = line + 3;
		u64 field = 0;

		if (*next == ' ' ||
		    !cpus_has(&sampled, (int)strtol(next, &next, 10)))
			continue;
		for (int i = 0; i < 4; i++)
			field = strtoull(next, &next, 10);
		ticks += field;
	}
	fclose(stat);
	return ticks;
}

/*
 * The sleep is the workload: only other programs decide whether it is enough.
 * Returns the samples of the idle task, and skips if it hardly ran.
 */
static size_t let_cpus_idle(void)
{
	struct capture *capture = capture_all_tasks(false);
	const u64 period_ticks =
		clock_period_ns() * sysconf(_SC_CLK_TCK) / NSEC_PER_SEC;
	const u64 before = idle_ticks();
	const u64 end = monotonic_ns() + IDLE_PATIENCE_NS;
	size_t seen = 0;

	while (seen < FEW_SAMPLES && monotonic_ns() < end) {
		usleep(FEW_SAMPLES * clock_period_ns() / NSEC_PER_USEC);
		seen = records_of_thread(capture_samples(capture), 0).nr;
	}
	/* A moment of idling could escape the event that is under test. */
	if (seen < FEW_SAMPLES &&
	    idle_ticks() - before < SURELY_IDLE + FEW_SAMPLES * period_ticks)
		skip_for(&need_idle_cpu, "no CPU was seen to idle");
	return seen;
}

static void test_exclude_idle(void)
{
	struct workload *task = workload_new();
	struct capture *capture = capture_all_tasks(true);
	struct records samples;

	ASSERT_GT(let_cpus_idle(), 0);
	ASSERT_EQ(records_of_thread(capture_samples(capture), 0).nr, 0);
	capture_run(capture, task, hot_loop, FEW_SAMPLES);
	samples = capture_samples(capture);
	EXPECT_EQ(records_of_thread(samples, task->tid).nr, samples.nr);
}

/* How many frames follow @context in the chain, before the next marker. */
static size_t frames_after(const struct record *sample, u64 context)
{
	const struct words chain = sample->sample.callchain;
	u64 current = 0;
	size_t nr = 0;

	for (size_t i = 0; i < chain.nr; i++) {
		if (chain.at[i] >= (u64)PERF_CONTEXT_MAX)
			current = chain.at[i];
		else
			nr += current == context;
	}
	return nr;
}

enum halves {
	USER_HALF = 1,
	KERNEL_HALF = 2,
	BOTH_HALVES = USER_HALF | KERNEL_HALF
};

DIMENSION(kept, CHOICE(BOTH_HALVES), CHOICE(USER_HALF), CHOICE(KERNEL_HALF));

/* A fault in a system call has both halves to its chain. */
static void test_exclude_callchain(void)
{
	const bool user = setting_of(&kept) & USER_HALF;
	const bool kernel = setting_of(&kept) & KERNEL_HALF;
	struct perf_event_attr attr = fault_sampler_attr();
	const struct record *sample;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_kernel = 0;
	attr.exclude_callchain_user = !user;
	attr.exclude_callchain_kernel = !kernel;
	sample = ONLY(sample_faults(&attr, workload_new(), fault_in_kernel, 1));

	EXPECT_EQ(frames_after(sample, PERF_CONTEXT_USER) > 0, user);
	EXPECT_EQ(frames_after(sample, PERF_CONTEXT_KERNEL) > 0, kernel);
}

/* The workload is at least four calls deep. */
DIMENSION(depth, CHOICE(1), CHOICE(2), CHOICE(3));

static void test_max_stack(void)
{
	struct perf_event_attr attr = user_clock_attr();
	struct workload *task = workload_new();
	struct records samples, deep;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.sample_max_stack = setting_of(&depth);
	samples = capture_run(capture_task(&attr, task), task, chain_outer,
			      2 * FEW_SAMPLES);
	deep = samples_in(samples, "chain_inner");
	EXPECT_SHARE(deep.nr, samples.nr, HOT_PERCENT);
	for_each_record(sample, deep)
		ASSERT_EQ(frames_after(sample, PERF_CONTEXT_USER),
			  attr.sample_max_stack);
}

static void test_period(void)
{
	struct perf_event_attr attr = sampling(fault_counter_attr(), PERIOD);
	struct workload *task = workload_new();
	struct capture *capture;
	struct records samples;

	attr.sample_type |= PERF_SAMPLE_ADDR;
	capture = capture_task(&attr, task);
	MUST(workload_do(task, touch_pages, PAGES));
	samples = capture_samples(capture);

	ASSERT_EQ(samples.nr, PAGES / PERIOD);
	for (size_t i = 0; i < samples.nr; i++)
		EXPECT_EQ(samples.at[i]->sample.addr,
			  touched_page(task, (i + 1) * PERIOD - 1));
}

/* Unlike a time stamp, a clock's count leaves out any wait for the CPU. */
static u64 closest_counts(struct records samples)
{
	u64 last = 0, closest = ~0ULL;

	for_each_record(sample, samples) {
		struct reading now;

		MUST(decode_reading(0, sample->sample.read, &now));
		closest = min(closest, now.members[0].value - last);
		last = now.members[0].value;
	}
	return closest;
}

static void test_freq_clock(void)
{
	struct perf_event_attr attr = user_clock_attr();
	struct workload *task = workload_new();
	struct capture *capture;
	struct records samples;
	u64 period;

	attr.freq = 1;
	attr.sample_freq = min(NSEC_PER_SEC / clock_period_ns(), CLOCK_HZ);
	attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ;
	period = NSEC_PER_SEC / attr.sample_freq;
	capture = capture_task(&attr, task);
	/* A late timer skips periods, and in a guest many in a row can be late. */
	do {
		capture_run(capture, task, hot_loop, FEW_SAMPLES);
		samples = capture_samples(capture);
		for_each_record(sample, samples)
			ASSERT_EQ(sample->sample.period, period);
	} while (closest_counts(samples) >= period * 3 / 2 &&
		 samples.nr < MANY_SAMPLES);

	EXPECT_LT(closest_counts(samples), period * 3 / 2);
	/* Each switch hands the timer over, and loses the count a moment. */
	EXPECT_SHARE(count_of(capture_event(capture, 0)), samples.nr * period,
		     90);
}

static void test_freq_adapts(void)
{
	struct perf_event_attr attr = fault_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture;
	struct records samples;

	/* Faults come at least a hundred times as often as this. */
	attr.freq = 1;
	attr.sample_freq = min(NSEC_PER_SEC / clock_period_ns(), 10ULL);
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	capture = capture_task(&attr, task);
	MUST(workload_do(task, touch_pages, MANY_PAGES));
	samples = capture_samples(capture);

	EXPECT_EQ(count_of(capture_event(capture, 0)), MANY_PAGES);
	ASSERT_GT(samples.nr, 0);
	EXPECT_EQ(samples.at[0]->sample.period, 1);
	EXPECT_LT(samples.nr, MANY_PAGES / 10);
}

DIMENSION(clockid, CHOICE(CLOCK_MONOTONIC), CHOICE(CLOCK_MONOTONIC_RAW),
	  CHOICE(CLOCK_REALTIME), CHOICE(CLOCK_BOOTTIME), CHOICE(CLOCK_TAI));

static void test_clockid(void)
{
	struct perf_event_attr attr = sideband_attr();
	struct workload *task = workload_new();
	struct capture *capture;
	u64 before, after;

	attr.comm = attr.use_clockid = 1;
	attr.clockid = (clockid_t)setting_of(&clockid);
	capture = capture_in_pages(&attr, task, 1);
	before = kernel_clock_ns(attr.clockid);
	MUST(workload_do(task, set_own_name, 0));
	after = kernel_clock_ns(attr.clockid);
	EXPECT_BETWEEN(ONLY(capture_records(capture))->time, before, after);
}

/* Without the bit, a record that still had the fields would fail to decode. */
static void test_sample_id_all(void)
{
	struct perf_event_attr attr = sideband_attr();
	struct workload *task = workload_thread(workload_new());
	const int cpu = workload_pin(task, allowed_cpu(1));
	const struct record *tagged, *bare;
	struct capture *with, *without;
	u64 id;

	attr.comm = 1;
	attr.sample_type |= PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
			    PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	with = capture_task(&attr, task);
	attr.sample_id_all = 0;
	without = capture_task(&attr, task);
	MUST(workload_do(task, set_own_name, 0));
	tagged = ONLY(capture_records(with));
	bare = ONLY(capture_records(without));
	id = id_of(capture_event(with, 0));

	EXPECT_EQ(tagged->header->size - bare->header->size, 6 * sizeof(u64));
	EXPECT_EQ(tagged->current_pid, task->pid);
	EXPECT_EQ(tagged->current_tid, task->tid);
	EXPECT_EQ(tagged->cpu, cpu);
	EXPECT_EQ(tagged->id, id);
	EXPECT_EQ(tagged->stream_id, id);
	EXPECT_EQ(tagged->identifier, id);
}

static void probe_idle_task(void)
{
	struct stat namespace;

	if (!stat("/proc/self/ns/pid", &namespace) &&
	    namespace.st_ino != INITIAL_PID_NAMESPACE)
		skip("in a PID namespace, outside tasks look like the idle task");
}

static const struct need need_idle_task = {
	.name = "idle_task",
	.summary = "a view of the idle task and its time",
	.remedy = "run outside any container",
	.implies = &need_cpu_wide,
	.probe = probe_idle_task,
};

/* Load comes and goes, so only the case itself can wait for a pause in it. */
static void probe_idle_cpu(void)
{
	idle_ticks();
}

static const struct need need_idle_cpu = {
	.name = "idle_cpu",
	.summary = "a CPU that idles within a second",
	.remedy = "run on a quiet machine",
	.implies = &need_idle_task,
	.probe = probe_idle_cpu,
};

static const struct test_case cases[] = {
	CASE(1, disabled, "A disabled event waits until it is enabled",
	     NEEDS(&need_perf_events), .faults = "attr:disabled ioctl:ENABLE",
	     .features = "counting ioctl"),
	CASE(2, enable_on_exec,
	     "An exec enables only the events that ask for it",
	     NEEDS(&need_proc), .faults = "attr:enable_on_exec attr:disabled",
	     .features = "counting exec"),
	CASE(3, remove_on_exec,
	     "An exec removes only the events that ask for it",
	     NEEDS(&need_proc, &need_remove_on_exec),
	     .faults = "attr:remove_on_exec", .features = "counting exec"),
	CASE(4, exclude_kernel,
	     "exclude_kernel leaves out faults in system calls",
	     NEEDS(&need_perf_events),
	     .faults = "attr:exclude_user=1 count:plus-one",
	     .features = "counting"),
	CASE(5, exclude_user, "exclude_user leaves only faults in system calls",
	     NEEDS(&need_kernel),
	     .faults = "attr:exclude_user attr:exclude_kernel=1",
	     .features = "counting"),
	CASE(6, exclude_clock,
	     "A clock samples only the mode that is not excluded",
	     NEEDS(&need_kernel),
	     .faults = "attr:exclude_user attr:exclude_kernel misc:CPUMODE",
	     .features = "sampling"),
	CASE(7, exclude_idle, "exclude_idle leaves out the idle task alone",
	     NEEDS(&need_proc, &need_kernel, &need_idle_cpu), .exclusive = true,
	     .faults = "attr:exclude_idle attr:exclude_idle=1",
	     .features = "sampling"),
	CASE(8, exclude_callchain,
	     "Either half of a call chain can be left out",
	     NEEDS(&need_kernel, &need_call_chains), ACROSS(&kept),
	     .faults = "attr:exclude_callchain_user "
		       "attr:exclude_callchain_kernel",
	     .features = "callchain sampling"),
	CASE(9, max_stack, "sample_max_stack cuts a call chain to its length",
	     NEEDS(&need_proc, &need_call_chains), ACROSS(&depth),
	     .faults =
		     "attr:sample_max_stack attr:sample_max_stack=1 alter:sample.ip=4096",
	     .features = "callchain sampling"),
	CASE(10, period, "A period of five samples each fifth fault",
	     NEEDS(&need_perf_events),
	     .faults = "period:double attr:sample_period=6",
	     .features = "sampling"),
	CASE(11, freq_clock,
	     "A clock samples at the frequency that is asked for",
	     NEEDS(&need_perf_events, &need_fine_clock),
	     .faults = "period:double alter:sample.period",
	     .features = "frequency sampling"),
	CASE(12, freq_adapts,
	     "Frequency mode lengthens the period of fast events",
	     NEEDS(&need_perf_events), .faults = "attr:freq",
	     .features = "frequency sampling"),
	CASE(13, clockid, "Records are stamped by each of the five clocks",
	     NEEDS(&need_perf_events), ACROSS(&clockid),
	     .faults = "attr:use_clockid attr:clockid attr:clockid=MONOTONIC",
	     .features = "sampling time"),
	CASE(14, sample_id_all, "sample_id_all adds the ids to other records",
	     NEEDS(&need_perf_events),
	     .faults = "attr:sample_id_all attr:sample_id_all=1 "
		       "alter:current_pid alter:current_tid alter:cpu alter:id "
		       "alter:stream_id alter:identifier",
	     .features = "sideband"),
};

SUITE(18, attr, "Honour the fields of the attr", cases,
      .kernel_files = "kernel/events/core.c", .features = "attr");

// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an ordinary core PMU does. An NMI watchdog or another user may hold some
 * counters, so no case assumes how many are free.
 */
#include "case/core.h"
#include "kernel/pmu/hardware/branch_stacks.h"
#include "kernel/pmu/hardware/known_loop.h"
#include "kernel/pmu/hardware/listed_events.h"
#include "subject/environment.h"
#include "subject/hardware.h"
#include "subject/scene.h"
#include "util/clock.h"
#include "util/mounts.h"
#include "workloads/exact.h"
#include "workloads/spin.h"

#define CYCLES_A_NS_MAX 10
#define SYSTEM_CALLS 1000
#define INSTRUCTIONS_A_CALL_MIN 30
#define OVERFLOWS 4
/* QEMU interrupts only at the next tick, up to two million instructions late. */
#define LONG_PERIOD 6000000ULL
/* AMD's IBS takes only multiples of 16. */
#define PRECISE_PERIOD (HARDWARE_PERIOD & ~15)
/* Arm's driver accepts every level and has none, so it may claim no exact ip. */
#define IGNORES_PRECISION ARCH_IS(ARM64)
#define FEW_SAMPLES (ENOUGH_SAMPLES / 2)
/* Seconds of work, where each event gets its turn within a few ticks. */
#define ROUNDS_MAX 4000
/*
 * Each tick takes a period an eighth of the way to its goal. Ten ticks of the
 * slowest kernel go three quarters of it, and the CPU's speed varies too.
 */
#define STEADY_HERTZ 200ULL
#define SETTLING_NS (100 * NSEC_PER_MSEC)
#define SETTLED_WITHIN 4

static struct workload *new_task(void)
{
	return workload_on_pmu(usable_pmu());
}

static void test_instructions(void)
{
	struct workload *task = new_task();
	const struct event *event = count_instructions(task, true);

	run_loop(task);
	expect_loops(count_of(event), 1);
	run_loop(new_task());
	run_loop(task);
	expect_loops(count_of(event), 2);
}

static void test_cycles(void)
{
	struct perf_event_attr attr = hardware_attr(PERF_COUNT_HW_CPU_CYCLES);
	struct workload *task = new_task();
	const struct event *event;
	struct reading cycles;

	attr.pinned = 1;
	attr.read_format = READ_TIMES;
	event = open_event(&attr, on_task(task->tid));
	run_loop(task);
	cycles = fresh_reading_of(event);
	EXPECT_BETWEEN(cycles.members[0].value, LOOP_TURNS,
		       cycles.time_running * CYCLES_A_NS_MAX);
}

static void test_modes(void)
{
	struct perf_event_attr attr = instructions_attr(true);
	struct workload *task = new_task();
	const struct event *user, *kernel, *both;
	u64 sum;

	workload_await_blocked(task);
	user = open_event(&attr, on_task(task->tid));
	attr.exclude_kernel = 0;
	both = open_event(&attr, on_task(task->tid));
	attr.exclude_user = 1;
	kernel = open_event(&attr, on_task(task->tid));
	run_loop(task);
	workload_do(task, call_getppid, SYSTEM_CALLS);
	workload_await_blocked(task);

	expect_loops(count_of(user), 1);
	EXPECT_GT(count_of(kernel), SYSTEM_CALLS * INSTRUCTIONS_A_CALL_MIN);
	sum = count_of(user) + count_of(kernel);
	EXPECT_BETWEEN(count_of(both), sum - SLACK(sum), sum + SLACK(sum));
}

static struct perf_event_attr long_period_attr(void)
{
	return sampling(instructions_attr(true),
			max(unthrottled_period(), LONG_PERIOD));
}

/* With half a period over, no overflow is near the end. */
static void run_periods(struct workload *task, u64 period)
{
	workload_do(task, count_down,
		    (long)(OVERFLOWS * period + period / 2) /
			    INSTRUCTIONS_A_TURN);
}

static void test_period(void)
{
	const struct perf_event_attr attr = long_period_attr();
	struct workload *task = new_task();
	struct capture *capture = capture_task(&attr, task);
	struct records samples;

	run_periods(task, attr.sample_period);
	samples = capture_samples(capture);
	EXPECT_EQ(samples.nr, OVERFLOWS);
	/* One may skid into an interrupt handler. */
	EXPECT_GE(samples_in(samples, "count_down").nr, OVERFLOWS - 1);
}

/* A PMU may stop its counters one by one, but only in kernel mode. */
static void test_leader_sampling(void)
{
	const struct perf_event_attr member = instructions_attr(false);
	struct perf_event_attr leader = long_period_attr();
	const u64 period = leader.sample_period;
	struct workload *task = new_task();
	struct capture *capture;
	struct records samples;

	leader.sample_type |= PERF_SAMPLE_READ;
	leader.read_format = PERF_FORMAT_GROUP;
	leader.disabled = 1;
	capture = capture_task(&leader, task);
	open_event(&member,
		   in_group(on_task(task->tid), capture_event(capture, 0)));
	enable_event(capture_event(capture, 0));
	run_periods(task, period);
	samples = capture_samples(capture);

	EXPECT_EQ(samples.nr, OVERFLOWS);
	for (size_t i = 0; i < samples.nr; i++) {
		const u64 due = (i + 1) * period;
		struct reading group;
		u64 led;

		MUST(decode_reading(leader.read_format,
				    samples.at[i]->sample.read, &group));
		ASSERT_EQ(group.nr, 2);
		led = group.members[0].value;
		EXPECT_BETWEEN(led, due, due + period / 2);
		EXPECT_BETWEEN(group.members[1].value, led - SLACK(period),
			       led + SLACK(period));
	}
}

static bool is_in_user_mode(const struct record *sample, long unused UNUSED)
{
	return !is_kernel_sample(sample);
}

DIMENSION(precise_event, CHOICE(PERF_COUNT_HW_CPU_CYCLES),
	  CHOICE(PERF_COUNT_HW_INSTRUCTIONS));

static void test_precision(void)
{
	struct perf_event_attr attr = sampling(
		hardware_attr(setting_of(&precise_event)), PRECISE_PERIOD);
	struct workload *task = new_task();
	struct records samples;
	size_t exact = 0;

	/* Intel would otherwise hold back thousands of precise samples. */
	attr.wakeup_events = 1;
	lower_precision(&attr, task);
	samples = capture_run(capture_task(&attr, task), task, hot_loop,
			      FEW_SAMPLES);
	if (!attr.exclude_kernel)
		samples = records_where(samples, is_in_user_mode, 0);
	EXPECT_SHARE(samples_in(samples, "hot_loop").nr, samples.nr,
		     HOT_PERCENT);

	for_each_record(sample, samples)
		exact += !!(sample->misc & PERF_RECORD_MISC_EXACT_IP);
	/* Level 1 promises only a constant skid, and may do better. */
	if (!attr.precise_ip || IGNORES_PRECISION)
		EXPECT_EQ(exact, 0);
	else if (attr.precise_ip >= 2)
		EXPECT_SHARE(exact, samples.nr, HOT_PERCENT);
}

static void test_oversized_group(void)
{
	struct workload *task = new_task();
	int refusal;
	const size_t fitted = fill_group(task, &refusal);

	EXPECT_ERRNO(refusal, EINVAL);
	/* As perf falls back from a weak group: apart, they all open. */
	for (size_t i = 0; i <= fitted; i++)
		count_instructions(task, false);
}

static void test_multiplexing(void)
{
	struct workload *task = new_task();
	const struct event **events = overcommit(task, false);
	int rounds = 0;

	for (; !all_took_turns(events) && rounds < ROUNDS_MAX; rounds++)
		run_loop(task);
	ASSERT(all_took_turns(events));
	expect_loops(pooled_estimate(events), rounds);
}

static void test_pinned(void)
{
	struct workload *task = new_task();
	const struct event *event;
	struct reading reading;

	overcommit(task, false);
	event = count_instructions(task, true);
	run_loop(task);
	reading = reading_of(event);
	expect_loops(reading.members[0].value, 1);
	EXPECT_EQ(reading.time_running, reading.time_enabled);
}

static void test_pinned_error(void)
{
	struct workload *task = new_task();
	const struct event **events = overcommit(task, true);
	u64 count;

	run_loop(task);
	expect_loops(count_of(events[0]), 1);
	while (events[1])
		events++;
	EXPECT_ERRNO(try_count_event(events[0], &count), ENODATA);
}

static void test_exclusive(void)
{
	struct perf_event_attr attr = instructions_attr(true);
	struct workload *task = new_task();
	const struct event *other;
	struct event *exclusive;
	long watchdog;
	u64 count;

	attr.exclusive = 1;
	exclusive = open_event(&attr, on_task(task->tid));
	other = count_instructions(task, false);
	run_loop(task);
	/* The watchdog's event came first, so it may keep this one off. */
	if (try_count_event(exclusive, &count) == -ENODATA &&
	    !sysctl_read("kernel/nmi_watchdog", &watchdog) && watchdog) {
		expect_loops(count_of(other), 1);
		return;
	}
	expect_loops(count_of(exclusive), 1);
	EXPECT_EQ(count_of(other), 0);

	workload_await_blocked(task);
	close_event(exclusive);
	run_loop(task);
	EXPECT_GT(count_of(other), 0);
}

static void test_each_pmu(void)
{
	struct core_pmu *pmus = case_alloc(CORE_PMUS_MAX, sizeof(*pmus));
	const struct event *events[CORE_PMUS_MAX];
	const struct cpus allowed = cpus_allowed();
	const size_t nr = core_pmus(pmus);
	struct workload *task = workload_new();
	int loops[CORE_PMUS_MAX] = {};

	for (size_t i = 0; i < nr; i++) {
		struct perf_event_attr attr =
			core_pmu_attr(&pmus[i], PERF_COUNT_HW_INSTRUCTIONS);

		attr.pinned = 1;
		events[i] = open_event(&attr, on_task(task->tid));
	}
	/* Different work on each kind of core shows whose count is whose. */
	for (size_t i = 0; i < nr; i++) {
		const int cpu = cpus_first_common(&pmus[i].cpus, &allowed);

		for (; cpu >= 0 && loops[i] <= (int)i; loops[i]++) {
			workload_pin(task, cpu);
			run_loop(task);
		}
	}
	for (size_t i = 0; i < nr; i++)
		expect_loops(count_of(events[i]), loops[i]);
}

static void test_listed_events(void)
{
	struct perf_event_attr attr = instructions_attr(true);
	struct workload *task = new_task();
	const struct event *event;

	EXPECT_GT(check_listed_events(CORE_PMUS), 0);
	ASSERT_OK(
		encode_listed(usable_pmu(), PERF_COUNT_HW_INSTRUCTIONS, &attr));
	event = open_event(&attr, on_task(task->tid));
	run_loop(task);
	expect_loops(count_of(event), 1);
}

static void test_other_pmus(void)
{
	EXPECT_GT(check_listed_events(OTHER_PMUS), 0);
}

static void test_user_read(void)
{
	struct workload *task = new_task();
	const volatile struct own_counts *counts = &shared_of(task, own_counts);

	ASSERT_OK(read_own_loop(task));
	expect_loops(counts->after - counts->before, 1);
	EXPECT_BETWEEN(counts->by_system_call, counts->after, counts->last);
}

/* QEMU's PMU also counts the instructions of any other CPU that is busy. */
#define ALONE .exclusive = true

static void test_targets(void)
{
	const struct scene scene =
		stage_on(setting_of(&each_target), cpu_of_pmu(usable_pmu()));
	struct perf_event_attr attr = instructions_attr(true);
	const struct event *event;
	struct workload *worker;
	u64 before;

	attr.inherit = setting_of(&in_child);
	event = open_event(&attr, scene.target);
	worker = worker_of(&scene);
	before = count_of(event);
	run_loop(worker);
	EXPECT_BETWEEN(count_of(event) - before,
		       LOOP_INSTRUCTIONS - SLACK(LOOP_INSTRUCTIONS),
		       most_counted(&scene, LOOP_INSTRUCTIONS +
						    SLACK(LOOP_INSTRUCTIONS)));
}

static void test_frequency(void)
{
	const u64 hertz = min(STEADY_HERTZ, NSEC_PER_SEC / clock_period_ns());
	struct perf_event_attr attr = sampling(instructions_attr(true), hertz);
	struct workload *task = new_task();
	struct capture *capture;
	struct records samples;
	struct reading total;
	u64 due;

	attr.freq = 1;
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	capture = capture_task(&attr, task);
	do {
		run_loop(task);
		total = fresh_reading_of(capture_event(capture, 0));
	} while (total.time_running < SETTLING_NS);
	samples = capture_samples(capture);
	due = total.members[0].value * (NSEC_PER_SEC / hertz) /
	      total.time_running;

	ASSERT_GT(samples.nr, 0);
	EXPECT_BETWEEN(samples.at[samples.nr - 1]->sample.period,
		       due / SETTLED_WITHIN, due * SETTLED_WITHIN);
}

static int try_cache_event(u64 cache, u64 operation, u64 result)
{
	struct perf_event_attr attr = hardware_attr(0);

	attr.type = PERF_TYPE_HW_CACHE;
	/* Keeps the PMU's type, if it is named there. */
	attr.config &= ~(u64)PERF_HW_EVENT_MASK;
	attr.config |= cache | operation << 8 | result << 16;
	attr.disabled = 1;
	return try_open_event(&attr, on_task(0));
}

/* Which a CPU has is its own affair. ENXIO is a guest's, for a missing MSR. */
static void test_cache_events(void)
{
	for (u64 cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++) {
		for (u64 op = 0; op < PERF_COUNT_HW_CACHE_OP_MAX; op++) {
			const int err = try_cache_event(
				cache, op, PERF_COUNT_HW_CACHE_RESULT_MISS);

			if (err != -ENOENT && err != -EINVAL &&
			    err != -EOPNOTSUPP && err != -ENXIO)
				EXPECT_OK(err);
		}
	}
	EXPECT_ERRNO(try_cache_event(UINT8_MAX, 0, 0), EINVAL);
	EXPECT_ERRNO(try_cache_event(0, UINT8_MAX, 0), EINVAL);
	EXPECT_ERRNO(try_cache_event(0, 0, UINT8_MAX), EINVAL);
}

static const struct test_case cases[] = {
	CASE(1, instructions, "The PMU counts the instructions of a known loop",
	     NEEDS(&need_pmu), ACROSS(&each_pmu), ALONE,
	     .faults = "count:half open:pid", .features = "counting"),
	CASE(2, cycles, "The cycles of a loop fit its length and its time",
	     NEEDS(&need_pmu), ACROSS(&each_pmu), ALONE, .faults = "count:zero",
	     .features = "counting"),
	CASE(3, modes, "The PMU keeps user and kernel instructions apart",
	     NEEDS(&need_pmu, &need_kernel, &need_proc, &need_three_counters,
		   &need_all_counters),
	     ACROSS(&each_pmu), ALONE,
	     .faults = "attr:exclude_kernel attr:exclude_user",
	     .features = "counting"),
	CASE(4, period, "The PMU gives one sample for each period",
	     NEEDS(&need_pmu_sampling, &need_proc), ACROSS(&each_pmu), ALONE,
	     .faults = "period:double alter:sample.ip", .features = "sampling"),
	CASE(5, leader_sampling,
	     "A hardware group advances in step with its leader",
	     NEEDS(&need_pmu_sampling), ACROSS(&each_pmu), ALONE,
	     .faults = "member:half open:group period:double",
	     .features = "group sampling"),
	CASE(6, precision,
	     "Lowering the precision ends in an event that samples",
	     NEEDS(&need_pmu_sampling, &need_proc),
	     ACROSS(&each_pmu, &precise_event),
	     .faults = "alter:sample.ip misc:EXACT_IP", .features = "sampling"),
	CASE(7, oversized_group, "A group too large for the PMU is refused",
	     NEEDS(&need_pmu), ACROSS(&each_pmu),
	     .faults = "open:group errno:EINVAL", .features = "group"),
	CASE(8, multiplexing,
	     "Surplus events take turns, and scale to the true count",
	     NEEDS(&need_pmu, &need_all_counters), ACROSS(&each_pmu), ALONE,
	     .faults = "read:time_running count:half", .features = "multiplex"),
	CASE(9, pinned, "A pinned event counts all the time on a crowded PMU",
	     NEEDS(&need_pmu, &need_all_counters), ACROSS(&each_pmu), ALONE,
	     .faults = "attr:pinned", .features = "multiplex"),
	CASE(10, pinned_error,
	     "A pinned event that gets no counter reads as ended",
	     NEEDS(&need_pmu, &need_all_counters), ACROSS(&each_pmu), ALONE,
	     .faults = "attr:pinned", .features = "multiplex"),
	CASE(11, exclusive, "An exclusive event keeps others off the PMU",
	     NEEDS(&need_pmu, &need_proc), ACROSS(&each_pmu), ALONE,
	     .faults = "attr:exclusive", .features = "multiplex"),
	CASE(12, each_pmu,
	     "Each core PMU counts the work done on its own cores",
	     NEEDS(&need_pmu), ALONE, .faults = "count:double",
	     .features = "counting"),
	CASE(13, listed_events,
	     "Core events in sysfs open, and mean what they say",
	     NEEDS(&need_pmu), ALONE,
	     .faults = "count:half refuse:first-listed", .features = "open"),
	CASE(14, other_pmus,
	     "Other PMUs open the events that they list in sysfs",
	     NEEDS(&need_cpu_wide, &need_other_pmu),
	     .faults = "refuse:dynamic-pmu refuse:first-listed",
	     .features = "open"),
	CASE(15, user_read,
	     "A task reads its own counter without a system call",
	     NEEDS(&need_user_read), ALONE,
	     .faults = "count:half attr:exclude_user=1",
	     .features = "counting"),
	CASE(16, frameless_leaf,
	     "The link register has the caller of a frameless leaf",
	     NEEDS(&need_link_register, &need_proc, &need_call_chains),
	     .faults = "alter:sample.regs_user=0 alter:sample.callchain",
	     .features = "callchain sampling"),
	CASE(17, user_branches,
	     "Branch stacks hold each known branch with its type",
	     NEEDS(&need_branch_stack), ACROSS(&each_pmu),
	     .faults = "alter:sample.branches", .features = "branch sampling"),
	CASE(18, branch_filters,
	     "Tasks on one CPU each keep their own branch filter",
	     NEEDS(&need_branch_stack), ACROSS(&each_pmu),
	     .faults = "attr:branch_sample_type=USER+ANY+TYPE_SAVE",
	     .features = "branch sampling"),
	CASE(19, kernel_branches,
	     "Kernel branch stacks lead to no user address",
	     NEEDS(&need_branch_stack, &need_kernel), ACROSS(&each_pmu),
	     .faults = "attr:branch_sample_type=USER+KERNEL+ANY",
	     .features = "branch sampling"),
	CASE(20, syscall_branches, "A system call is a branch of its own type",
	     NEEDS(&need_branch_stack, &need_kernel, &need_proc),
	     ACROSS(&each_pmu), .faults = "attr:branch_sample_type-TYPE_SAVE",
	     .features = "branch sampling"),
	CASE(21, branch_call_stack,
	     "The hardware call stack lists the calls in order",
	     NEEDS(&need_branch_call_stack), ACROSS(&each_pmu),
	     .faults = "alter:sample.branches",
	     .features = "branch callchain sampling"),
	CASE(22, targets,
	     "The PMU counts a known loop for each target, and in a child",
	     NEEDS(&need_pmu), ACROSS(&each_pmu, &each_target, &in_child),
	     ALONE, .faults = "attr:inherit count:half",
	     .features = "cgroup counting inherit"),
	CASE(23, frequency,
	     "In frequency mode the PMU's period settles near its goal",
	     NEEDS(&need_pmu_sampling), ACROSS(&each_pmu), ALONE,
	     .faults = "alter:sample.period=1",
	     .features = "frequency sampling"),
	CASE(24, cache_events,
	     "A cache event opens or is unsupported, and an unknown one is refused",
	     NEEDS(&need_pmu), ACROSS(&each_pmu), .faults = "errno:EINVAL",
	     .features = "open"),
	CASE(25, formats, "Each format in sysfs names bits of a config word",
	     NEEDS(&need_pmu_formats), .faults = "format:config:9-3"),
};

SUITE(27, hardware, "Hardware counters", cases,
      .kernel_files = "arch/x86/events "
		      "drivers/perf "
		      "kernel/events/core.c",
      .features = "pmu");

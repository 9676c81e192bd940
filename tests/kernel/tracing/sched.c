// SPDX-License-Identifier: GPL-2.0-only
/* What perf sched does: follow tasks on and off the CPU. */
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "case/core.h"
#include "case/tasks.h"
#include "observe/cpus.h"
#include "subject/bpf/watch.h"
#include "subject/breakpoint.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/trace/hits.h"
#include "util/clock.h"
#include "workloads/catcher.h"
#include "workloads/switching.h"

#include "flock_calls.skel.h"

#define ROUNDS 5
#define BURN_NS (5 * NSEC_PER_MSEC)
#define NICEST 19
#define NICEST_PRIORITY 139
/* In the field prev_state. */
#define STATE_SLEEPING 0x1

static DEFINE_SHARED(long, sleeps);

/* Sleeps for good, and counts each time that it begins anew. */
static long keep_sleeping(long unused UNUSED)
{
	while (!shared->stop) {
		own_shared(sleeps)++;
		syscall(SYS_futex, &shared->stop, FUTEX_WAIT, 0, NULL);
	}
	return 0;
}

static void await_sleep(const struct workload *task, long nth)
{
	AWAIT(shared_of(task, sleeps) == nth);
	workload_await_blocked(task);
}

static void put_to_sleep(struct workload *task)
{
	workload_start(task, keep_sleeping, 0);
	await_sleep(task, 1);
}

/*
 * With PREEMPT_RT, a task that its gate wakes can go back to sleep on the lock
 * of that gate, and be woken again. A futex holds no lock as it wakes.
 */
static void wake_repeatedly(const struct workload *task)
{
	for (int i = 1; i <= ROUNDS; i++) {
		MUST_SYS(
			syscall(SYS_futex, &task->shared->stop, FUTEX_WAKE, 1));
		await_sleep(task, i + 1);
	}
}

static void test_switch(void)
{
	const struct tracepoint *leave = tracepoint(SWITCH_TRACEPOINT);
	const struct perf_event_attr attr = tracepoint_attr(leave);
	struct perf_event_attr counting =
		software_attr(PERF_COUNT_SW_CONTEXT_SWITCHES);
	struct workload *task = workload_new();
	const char *name = name_uniquely(task);
	const struct event *switches;
	struct capture *capture;
	struct records hits;

	MUST_SYS(setpriority(PRIO_PROCESS, task->tid, NICEST));
	put_to_sleep(task);
	counting.exclude_kernel = 0;
	switches = open_event(&counting, on_task(task->tid));
	capture = capture_task(&attr, task);
	wake_repeatedly(task);
	hits = capture_samples(capture);

	/* It may be preempted as well. */
	EXPECT_EQ(hits.nr, count_of(switches));
	EXPECT_EQ(hits_with(hits, leave, "prev_state", STATE_SLEEPING).nr,
		  ROUNDS);
	for_each_record(hit, hits) {
		const s64 self = field_number(leave, hit, "common_pid");

		EXPECT_STREQ(field_string(leave, hit, "prev_comm"), name);
		EXPECT_EQ(field_number(leave, hit, "prev_pid"), self);
		EXPECT_NE(field_number(leave, hit, "next_pid"), self);
		EXPECT_EQ(field_number(leave, hit, "prev_prio"),
			  NICEST_PRIORITY);
	}
}

/* One of the tasks that share a CPU, as its records show it so far. */
struct spinner {
	struct workload *task;
	pid_t global_tid;
	const struct record *arrival;
	u64 ran;
};

/* Each departure is traced once, in the task that leaves, and names the next. */
static void follow_switches(struct records all, struct spinner spinners[2])
{
	const struct tracepoint *leave = tracepoint(SWITCH_TRACEPOINT);
	const struct spinner *named = NULL;

	for_each_record(record, all) {
		const bool second = record->tid == spinners[1].task->tid;
		struct spinner *self = &spinners[second];

		ASSERT_EQ(record->tid, self->task->tid);
		if (record->type == PERF_RECORD_SAMPLE) {
			const s64 next =
				field_number(leave, record, "next_pid");

			ASSERT_PTR(self->arrival);
			ASSERT_EQ(field_number(leave, record, "prev_pid"),
				  self->global_tid);
			self->ran += record->time - self->arrival->time;
			self->arrival = NULL;
			named = next == spinners[!second].global_tid ?
					&spinners[!second] :
					NULL;
		} else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
			ASSERT(!self->arrival);
			ASSERT_EQ(record->other.tid ==
					  spinners[!second].task->tid,
				  !!named);
		} else {
			ASSERT(!spinners[0].arrival && !spinners[1].arrival);
			ASSERT(!named || named == self);
			self->arrival = record;
		}
	}
}

/* A switch from a stranger is the stranger's hit, so SWITCH gives arrivals. */
static void test_shared_cpu(void)
{
	struct perf_event_attr attr = hit_attr(tracepoint(SWITCH_TRACEPOINT));
	struct spinner spinners[] = { { .task = workload_new() },
				      { .task = workload_new() } };
	const int cpu = allowed_cpu(0);
	struct capture *capture = capture_new();
	u64 start;

	for (size_t i = 0; i < ARRAY_SIZE(spinners); i++) {
		/* This leaves it blocked, so that it arrives before it leaves. */
		spinners[i].global_tid = global_tid(spinners[i].task);
		workload_pin(spinners[i].task, cpu);
	}
	attr.context_switch = 1;
	capture_filtered(capture, attr, on_cpu(cpu),
			 case_printf("prev_pid == %d || prev_pid == %d",
				     spinners[0].global_tid,
				     spinners[1].global_tid));
	start = monotonic_ns();
	for (size_t i = 0; i < ARRAY_SIZE(spinners); i++)
		workload_start(spinners[i].task, hold_cpu, BURN_NS);
	for (size_t i = 0; i < ARRAY_SIZE(spinners); i++) {
		workload_wait(spinners[i].task);
		workload_await_blocked(spinners[i].task);
	}

	follow_switches(capture_records(capture), spinners);
	for (size_t i = 0; i < ARRAY_SIZE(spinners); i++) {
		EXPECT(!spinners[i].arrival);
		EXPECT_SHARE(spinners[i].ran, BURN_NS, CLOCKS_AGREE_PERCENT);
	}
	EXPECT_LE(spinners[0].ran + spinners[1].ran, monotonic_ns() - start);
}

static void test_waker(void)
{
	const struct tracepoint *waking = tracepoint(WAKING_TRACEPOINT);
	struct workload *task = workload_new();
	const char *name = name_uniquely(task);
	const pid_t tid = global_tid(task);
	struct capture *capture = capture_new();
	struct records hits;

	put_to_sleep(task);
	capture_filtered(capture, hit_attr(waking), on_task(0),
			 case_printf("pid == %d", tid));
	wake_repeatedly(task);
	hits = capture_samples(capture);

	EXPECT_EQ(hits.nr, ROUNDS);
	for_each_record(hit, hits) {
		EXPECT_EQ(hit->tid, gettid());
		EXPECT_STREQ(field_string(waking, hit, "comm"), name);
	}
}

DIMENSION(pinned, CHOICE(false), CHOICE(true));
DIMENSION(in_a_group, CHOICE(false), CHOICE(true));

/* The hit is also handed to the sleeper's event for the waker's CPU. */
static struct capture *capture_in_sleeper(bool as_member)
{
	const struct tracepoint *waking = tracepoint(WAKING_TRACEPOINT);
	const struct cpus allowed = cpus_allowed();
	struct workload *task = workload_new();
	const char *filter = case_printf("comm == \"%s\"", name_uniquely(task));
	struct capture *capture = capture_new();
	struct perf_event_attr attr = hit_attr(waking),
			       other = hit_attr(tracepoint(WRITE_TRACEPOINT));
	const struct event *others[CPUS_MAX];
	u64 counted = 0;

	other.pinned = runs_across(&pinned) && setting_of(&pinned);
	attr.pinned = other.pinned && !as_member;
	put_to_sleep(task);
	for_each_cpu(cpu, &allowed) {
		const struct target target = on_task_and_cpu(task->tid, cpu);

		others[cpu] = open_event(&other, target);
		capture_filtered(capture, attr,
				 in_group(target,
					  as_member ? others[cpu] : NULL),
				 filter);
	}
	wake_repeatedly(task);
	for_each_cpu(cpu, &allowed)
		EXPECT_EQ(count_of(others[cpu]), 0);
	for (size_t i = 0; i < capture->nr_rings; i++)
		counted += count_of(capture_event(capture, i));
	XFAIL("woken-bpf", EXPECT_EQ(counted, ROUNDS));
	return capture;
}

static void test_woken(void)
{
	capture_in_sleeper(setting_of(&in_a_group));
}

static void test_woken_samples(void)
{
	struct records in_sleeper;

	/* The control: the same hits are sampled for the task that makes them. */
	test_waker();
	in_sleeper = capture_samples(capture_in_sleeper(false));
	XFAIL("woken-samples", ASSERT_EQ(in_sleeper.nr, ROUNDS));
	EXPECT_EQ(records_of_thread(in_sleeper, gettid()).nr, ROUNDS);
}

static void test_woken_beside_bpf(void)
{
	struct perf_event_attr attr =
		tracepoint_id_attr(tracepoint(WAKING_TRACEPOINT)->id);
	struct flock_calls_bpf *bpf = BPF_OPEN(flock_calls);

	capture_in_sleeper(false);
	attr.disabled = 1;
	BPF_LOAD(bpf);
	MUST(try_set_bpf(open_event(&attr, on_task(0)), bpf->progs.do_nothing));
	capture_in_sleeper(false);
}

/* SIGTRAP is for the task that makes a hit, so the sleeper's event passes over it. */
static void test_woken_trap(void)
{
	struct perf_event_attr attr =
		tracepoint_id_attr(tracepoint(WAKING_TRACEPOINT)->id);
	const int cpu = stay_on_this_cpu();
	struct workload *task = workload_new();
	const char *filter = case_printf("comm == \"%s\"", name_uniquely(task));
	const struct event *events[2];

	MUST(workload_do(task, block_signal, SIGTRAP));
	put_to_sleep(task);
	for (size_t i = 0; i < ARRAY_SIZE(events);
	     i++, attr = trapping(attr, 0)) {
		events[i] = open_event(&attr, on_task_and_cpu(task->tid, cpu));
		MUST(try_set_filter(events[i], filter));
	}
	wake_repeatedly(task);
	EXPECT_EQ(count_of(events[0]), ROUNDS);
	EXPECT_EQ(count_of(events[1]), 0);
}

static void test_user_only(void)
{
	struct perf_event_attr attr =
		tracepoint_id_attr(tracepoint(SWITCH_TRACEPOINT)->id);
	struct workload *task = workload_new();
	const struct event *any_mode, *user_mode;

	attr.exclude_kernel = 0;
	any_mode = open_event(&attr, on_task(task->tid));
	attr.exclude_kernel = 1;
	user_mode = open_event(&attr, on_task(task->tid));
	workload_do(task, block_briefly, 2);
	EXPECT_GT(count_of(any_mode), 0);
	EXPECT_EQ(count_of(user_mode), 0);
}

static const struct test_case cases[] = {
	CASE(1, switch,
	     "Each switch is traced with its state, name and priority",
	     NEEDS(&need_tracepoints, &need_proc),
	     .tracepoints = SWITCH_TRACEPOINT,
	     .faults = "alter:sample.raw thin:SAMPLE"),
	CASE(2, shared_cpu,
	     "Switches account for two spinners that share a CPU",
	     NEEDS(&need_tracepoints, &need_cpu_wide, &need_proc,
		   &need_fine_clock),
	     .exclusive = true, .tracepoints = SWITCH_TRACEPOINT,
	     .faults = "alter:sample.raw alter:time=1 thin:SAMPLE"),
	CASE(3, waker, "Each wake-up is traced in the task that makes it",
	     NEEDS(&need_tracepoints, &need_proc),
	     .tracepoints = SWITCH_TRACEPOINT " " WAKING_TRACEPOINT,
	     .faults = "alter:sample.raw alter:tid"),
	CASE(4, woken, "A wake-up is also counted for the sleeping task",
	     NEEDS(&need_tracepoints, &need_proc), ACROSS(&pinned, &in_a_group),
	     .tracepoints = WAKING_TRACEPOINT " " WRITE_TRACEPOINT,
	     .faults = "open:cpu count:zero", .features = "group"),
	CASE(5, woken_samples,
	     "A wake-up is also sampled for the sleeping task",
	     NEEDS(&need_tracepoints, &need_proc),
	     .tracepoints = WAKING_TRACEPOINT " " WRITE_TRACEPOINT
					      " " SWITCH_TRACEPOINT,
	     .faults = "drop:SAMPLE count:zero", .features = "sampling"),
	CASE(6, user_only, "exclude_kernel leaves out each switch",
	     NEEDS(&need_tracepoints), .tracepoints = SWITCH_TRACEPOINT,
	     .faults = "attr:exclude_kernel", .features = "attr"),
	CASE(7, woken_beside_bpf,
	     "BPF that keeps a wake-up keeps it for the sleeper",
	     NEEDS(&need_disposable, &need_tracepoints, &need_proc, &need_bpf),
	     .tracepoints = WAKING_TRACEPOINT " " WRITE_TRACEPOINT,
	     .exclusive = true, .faults = "count:double", .features = "bpf"),
	CASE(8, woken_trap, "A wake-up sends the sleeping task no SIGTRAP",
	     NEEDS(&need_tracepoints, &need_proc, &need_sigtrap_bit),
	     .tracepoints = WAKING_TRACEPOINT, .faults = "attr:sigtrap",
	     .features = "sigtrap"),
};

SUITE(7, sched, "Trace the scheduler", cases,
      .kernel_files = "include/trace/events/sched.h "
		      "kernel/events/core.c "
		      "kernel/trace/trace_event_perf.c",
      .features = "tracepoint");

// SPDX-License-Identifier: GPL-2.0-only
/* What perf record --off-cpu does: time each sleep from the scheduler switch. */
#include <string.h>
#include <unistd.h>

#include "bpf/offcpu.h"
#include "case/core.h"
#include "case/tasks.h"
#include "offcpu.skel.h"
#include "subject/bpf/pid_namespace.h"
#include "subject/bpf/skeleton.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "util/clock.h"
#include "workloads/wait.h"

#define BLOCK_NS NSEC_PER_MSEC
#define NO_THRESHOLD 0
#define NEVER_REACHED_NS (3600 * NSEC_PER_SEC)
#define GENERATIONS 3

/* A sleep lasted at least as long as we held it, and fits between two runs. */
struct bounds {
	u64 low;
	u64 high;
};

static DEFINE_SHARED(u64, clock_read);

static long read_clock(long unused UNUSED)
{
	own_shared(clock_read) = monotonic_ns();
	return 0;
}

static struct offcpu_bpf *follow(const struct workload *task)
{
	struct offcpu_bpf *bpf = BPF_OPEN(offcpu);

	BPF_SHARE_PID_NAMESPACE(bpf);
	bpf->rodata->first_tid = task->tid;
	bpf->rodata->waker_tid = gettid();
	workload_pin(task, stay_on_this_cpu());
	BPF_LOAD(bpf);
	keep_link(bpf_program__attach(bpf->progs.on_switch));
	return bpf;
}

/*
 * A sleep ends in the task that had the CPU before, and some kernels hide the
 * switches of some tasks. Returns false if such a stranger came between us.
 */
static bool try_block(struct offcpu_bpf *bpf, struct workload *task,
		      u64 threshold_ns, struct bounds *bounds)
{
	const struct timespec pause = { .tv_nsec = BLOCK_NS };
	u64 last_ran, held_from;

	bpf->bss->woken_tid = task->tid;
	workload_do(task, read_clock, 0);
	last_ran = shared_of(task, clock_read);
	workload_await_blocked(task);
	bpf_map_delete_elem(bpf_map__fd(bpf->maps.totals), &task->tid);
	bpf->bss->threshold_ns = threshold_ns;
	held_from = monotonic_ns();
	MUST_SYS(nanosleep(&pause, NULL));
	bounds->low = monotonic_ns() - held_from;
	bpf->bss->handover = HANDOVER_DUE;
	workload_do(task, read_clock, 0);
	bounds->high = shared_of(task, clock_read) - last_ran;
	bpf->bss->threshold_ns = NO_THRESHOLD;
	return bpf->bss->handover != HANDOVER_UNSEEN;
}

/* Forgets what went before, and has @task sleep once, at its gate. */
static struct bounds block_once(struct offcpu_bpf *bpf, struct workload *task,
				u64 threshold_ns)
{
	struct bounds bounds;

	AWAIT(try_block(bpf, task, threshold_ns, &bounds));
	return bounds;
}

static struct blocked_time total_of(const struct offcpu_bpf *bpf,
				    const struct workload *task)
{
	struct blocked_time total = {};
	const int err = bpf_map_lookup_elem(bpf_map__fd(bpf->maps.totals),
					    &task->tid, &total);

	MUST(err == -ENOENT ? 0 : err);
	return total;
}

static void expect_block(struct blocked_time time, const struct workload *task,
			 struct bounds bounds)
{
	ASSERT_EQ(time.blocks, 1);
	EXPECT_EQ(time.tid, task->tid);
	EXPECT_BETWEEN(time.ns, bounds.low, bounds.high);
}

static void test_sleep(void)
{
	struct workload *task = workload_new();
	struct offcpu_bpf *bpf = follow(task);
	const struct bounds bounds = block_once(bpf, task, NO_THRESHOLD);

	expect_block(total_of(bpf, task), task, bounds);
}

static void test_children(void)
{
	struct workload *task = workload_new();
	struct offcpu_bpf *bpf = follow(task);
	struct workload *stranger = workload_new();

	keep_link(bpf_program__attach(bpf->progs.on_new_task));
	/* The program meets the first task when that sleeps. */
	block_once(bpf, task, NO_THRESHOLD);
	for (int i = 0; i < GENERATIONS; i++) {
		struct workload *thread = workload_thread(task);
		struct bounds bounds = block_once(bpf, thread, NO_THRESHOLD);

		expect_block(total_of(bpf, thread), thread, bounds);
		task = workload_fork(task);
		bounds = block_once(bpf, task, NO_THRESHOLD);
		expect_block(total_of(bpf, task), task, bounds);
	}
	block_once(bpf, stranger, NO_THRESHOLD);
	EXPECT_EQ(total_of(bpf, stranger).blocks, 0);
}

/* A block is written before its task is current, so the event is the CPU's. */
static struct capture *capture_output(const struct offcpu_bpf *bpf)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_BPF_OUTPUT);
	struct capture *capture = capture_new();
	const struct event *event;
	const u32 slot = 0;

	attr.exclude_kernel = 0;
	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_RAW;
	event = capture_add(capture, &attr, on_cpu(allowed_cpu(0)));
	capture->log.keep = NULL;
	MUST(bpf_map_update_elem(bpf_map__fd(bpf->maps.output), &slot,
				 &event->fd, BPF_ANY));
	return capture;
}

static struct blocked_time only_output(struct capture *capture)
{
	const struct bytes raw = ONLY(capture_samples(capture))->sample.raw;
	struct blocked_time time;

	/* With the 32 bits of its size, raw data is padded to a multiple of 8. */
	ASSERT_EQ(raw.size, sizeof(time) + sizeof(u32));
	memcpy(&time, raw.data, sizeof(time));
	return time;
}

static void test_above_threshold(void)
{
	struct workload *task = workload_new();
	struct offcpu_bpf *bpf = follow(task);
	struct capture *capture = capture_output(bpf);
	const struct bounds bounds = block_once(bpf, task, BLOCK_NS / 2);

	expect_block(only_output(capture), task, bounds);
	EXPECT_EQ(total_of(bpf, task).blocks, 0);
}

static void test_below_threshold(void)
{
	struct workload *task = workload_new();
	struct offcpu_bpf *bpf = follow(task);
	struct capture *capture = capture_output(bpf);
	const struct bounds bounds = block_once(bpf, task, NEVER_REACHED_NS);

	expect_block(total_of(bpf, task), task, bounds);
	EXPECT_EQ(capture_samples(capture).nr, 0);

	block_once(bpf, task, BLOCK_NS / 2);
	EXPECT_EQ(capture_samples(capture).nr, 1);
}

static void test_stack(void)
{
	struct workload *task = workload_new();
	const struct offcpu_bpf *bpf = follow(task);
	struct capture *names = capture_new();
	u64 stack[OFFCPU_STACK_DEPTH];
	u32 id;

	capture_learn(names, task);
	workload_start(task, wait_for_ever, 0);
	AWAIT(shared_of(task, waiting_tid));
	workload_await_blocked(task);

	ASSERT_GE(bpf->bss->last_stack, 0);
	id = bpf->bss->last_stack;
	ASSERT_OK(
		bpf_map_lookup_elem(bpf_map__fd(bpf->maps.stacks), &id, stack));
	EXPECT_STREQ(resolve(names->resolver, task->pid, 0, stack[0]).symbol,
		     "wait_for_ever");
}

/* The kernel refuses a program that reads past the tracepoint's arguments. */
static void probe_switch_state(void)
{
	struct offcpu_bpf *bpf;
	int link;

	if (abi_reaches(ABI_6_3))
		return;
	bpf = BPF_OPEN(offcpu);
	BPF_LOAD(bpf);
	link = bpf_raw_tracepoint_open("sched_switch",
				       bpf_program__fd(bpf->progs.on_switch));
	if (link == -EINVAL)
		skip("sched_switch does not give BPF the state of a task");
	close((int)MUST(link));
}

static const struct need need_switch_state = {
	.name = "switch_state",
	.summary = "the state of a task, for BPF on sched_switch",
	.remedy = "Linux 5.18 or later",
	.implies = &need_bpf,
	.probe = probe_switch_state,
};

/* A tracepoint that has just lost its last user takes 70 ms to gain one. */
#define SWITCH_HELD .tracepoints = "sched/sched_switch"

static const struct test_case cases[] = {
	CASE(1, sleep, "BPF on the scheduler switch times a sleep",
	     NEEDS(&need_switch_state, &need_call_chains, &need_proc),
	     SWITCH_HELD, .faults = "helper:ktime_get_ns raw-tp:sched_switch"),
	CASE(2, children, "Off-CPU time follows new threads and children",
	     NEEDS(&need_switch_state, &need_call_chains, &need_proc),
	     SWITCH_HELD, .faults = "raw-tp:task_newtask helper:ktime_get_ns"),
	CASE(3, above_threshold,
	     "A long sleep is sent at once through BPF output",
	     NEEDS(&need_switch_state, &need_call_chains, &need_cpu_wide,
		   &need_proc),
	     SWITCH_HELD, .faults = "alter:sample.raw helper:perf_event_output",
	     .features = "ring"),
	CASE(4, below_threshold,
	     "A short sleep appears only in the off-CPU totals",
	     NEEDS(&need_switch_state, &need_call_chains, &need_cpu_wide,
		   &need_proc),
	     SWITCH_HELD,
	     .faults = "helper:ktime_get_ns helper:perf_event_output"),
	CASE(5, stack,
	     "The stack at a scheduler switch shows where a task sleeps",
	     NEEDS(&need_switch_state, &need_call_chains, &need_proc),
	     SWITCH_HELD, .faults = "bpf:swap-stacks bpf:reverse-stacks",
	     .features = "callchain"),
};

SUITE(9, offcpu, "Off-CPU time", cases,
      .kernel_files = "kernel/sched/core.c "
		      "kernel/trace/bpf_trace.c "
		      "kernel/bpf/stackmap.c",
      .features = "bpf tracepoint");

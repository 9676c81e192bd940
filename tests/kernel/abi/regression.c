// SPDX-License-Identifier: GPL-2.0-only
/* Bugs that released kernels have had. Each row names the fixing commit. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "case/core.h"
#include "subject/breakpoint.h"
#include "subject/debug_registers.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "subject/trace/hits.h"
#include "subject/trace/probe.h"
#include "subject/trace/tracepoint.h"
#include "util/clock.h"
#include "workloads/catcher.h"
#include "workloads/spin.h"
#include "workloads/syscall.h"
#include "workloads/watched.h"

#define CHILDREN 5
#define ROUNDS 5
/* Some hundreds of rounds, or just one where an emulator makes each slow. */
#define ENABLING_NS (3 * NSEC_PER_MSEC)
#define CALLS 10
#define BURN_NS NSEC_PER_MSEC

/* An exec that removes the event must leave the same record. */
DIMENSION(by_exec, CHOICE(false), CHOICE(true, &need_remove_on_exec));

static void test_read_on_exit(void)
{
	struct perf_event_attr attr = fault_counter_attr();
	struct workload *parent = workload_new();
	const int cpu = workload_pin(parent, sched_getcpu());
	struct capture *capture = capture_new();
	const struct event *event;
	pid_t tids[CHILDREN];
	struct records reads;

	attr.inherit = attr.inherit_stat = attr.disabled = 1;
	attr.remove_on_exec = setting_of(&by_exec);
	event = capture_add(capture, &attr, on_task_and_cpu(parent->tid, cpu));
	prevent_swaps(parent);
	for (long i = 0; i < CHILDREN; i++) {
		struct workload *child = workload_fork(parent);

		tids[i] = child->tid;
		enable_event(event);
		touch(child, i + 1);
		disable_event(event);
		if (attr.remove_on_exec)
			workload_exec(child);
		workload_exit(child);
	}

	reads = records_of_type(capture_records(capture), PERF_RECORD_READ);
	XFAIL("read-on-exit", ASSERT_EQ(reads.nr, CHILDREN));
	for (long i = 0; i < CHILDREN; i++) {
		struct reading reading;

		MUST(decode_reading(attr.read_format, reads.at[i]->read,
				    &reading));
		EXPECT_EQ(reads.at[i]->tid, tids[i]);
		EXPECT_EQ(reading.members[0].value, i + 1);
	}
}

/* Arms the event for one hit at a time. A second hit must pass unseen. */
static void expect_rearming(struct perf_event_attr attr, workload_fn hit)
{
	struct workload *task = workload_new();
	struct capture *capture;
	const struct event *event;

	attr.disabled = 1;
	capture = capture_in_pages(&attr, task, 1);
	event = capture_event(capture, 0);
	for (int i = 0; i < ROUNDS; i++) {
		MUST(try_ioctl(event, PERF_EVENT_IOC_REFRESH, 1));
		workload_do(task, hit, 1);
		workload_do(task, hit, 1);
	}
	XFAIL("refresh-stopped", EXPECT_EQ(count_of(event), ROUNDS));
	XFAIL("refresh-stopped",
	      EXPECT_EQ(capture_samples(capture).nr, ROUNDS));
}

static long write_nowhere(long unused UNUSED)
{
	return inline_syscall(SYS_write, -1, 0, 0);
}

static void test_refresh_tracepoint(void)
{
	expect_rearming(tracepoint_attr(tracepoint(WRITE_TRACEPOINT)),
			write_nowhere);
}

static void test_refresh_breakpoint(void)
{
	expect_rearming(sampling(word_writes_attr(0), 1), write_watched);
}

static DEFINE_SHARED(u64, writes);

static long write_until_stopped(long unused UNUSED)
{
	while (!shared->stop) {
		write_watched(1);
		own_shared(writes)++;
	}
	return 0;
}

/* To enable one event of a running task, the kernel reschedules the others. */
static long keep_enabling(long tid)
{
	const struct perf_event_attr attr = word_writes_attr(1);
	struct event event;
	int err = try_open_event_into(&event, &attr, on_task((pid_t)tid));
	u64 end;

	while (!own_shared(writes))
		sched_yield();
	end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ENABLING_NS;
	while (!err && clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		err = try_disable_event(&event) ?: try_enable_event(&event);
	close_event(&event);
	return err;
}

/* The bug is a race, so a kernel that has it need not fail every time. */
static void test_sigtrap_race(void)
{
	const struct perf_event_attr attr = trapping(word_writes_attr(0), 0);
	struct workload *writer = workload_new();
	struct workload *enabler = workload_thread(writer);
	const struct event *event;

	workload_pin(writer, allowed_cpu(0));
	workload_pin(enabler, allowed_cpu(1));
	MUST(workload_do(writer, catch_signal, SIGTRAP));
	event = open_event(&attr, on_task(writer->tid));
	workload_start(writer, write_until_stopped, 0);
	MUST(workload_do(enabler, keep_enabling, writer->tid));
	workload_stop(writer);

	EXPECT_EQ(count_of(event), shared_of(writer, writes));
	EXPECT_EQ(shared_of(writer, caught).signals, shared_of(writer, writes));
}

DIMENSION(child_exits, CHOICE(false), CHOICE(true));

/* The bug came back with c418d8b4d7a4, which adds the times up too soon. */
static void test_time_of_inactive_child(void)
{
	struct perf_event_attr attr = fault_counter_attr();
	struct workload *parent = workload_new();
	const int cpu = workload_pin(parent, allowed_cpu(0));
	const struct event *here, *elsewhere;
	struct reading active, inactive;
	struct workload *child;

	attr.inherit = 1;
	attr.read_format = READ_TIMES;
	elsewhere =
		open_event(&attr, on_task_and_cpu(parent->tid, allowed_cpu(1)));
	here = open_event(&attr, on_task_and_cpu(parent->tid, cpu));
	prevent_swaps(parent);
	child = workload_fork(parent);
	workload_do(child, burn_cpu, BURN_NS);
	if (setting_of(&child_exits))
		workload_exit(child);

	/* The inactive event is opened first and read last. */
	active = reading_of(here);
	inactive = reading_of(elsewhere);
	EXPECT_GT(active.time_running, 0);
	EXPECT_EQ(inactive.time_running, 0);
	XFAIL("inactive-child-time",
	      EXPECT_GE(inactive.time_enabled, active.time_running));
}

/* As a container does, but the list has only what the gate takes. */
static long allow_listed_calls(long unused UNUSED)
{
	static const u32 calls[] = {
#ifdef SYS_socketcall
		SYS_socketcall,
#endif
#ifdef SYS_send
		SYS_send,
#endif
		SYS_recvmsg,	SYS_sendto, SYS_exit_group,
	};
	const size_t nr = ARRAY_SIZE(calls);
	struct sock_filter filter[ARRAY_SIZE(calls) + 3] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		[ARRAY_SIZE(calls) + 1] =
			BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	for (size_t i = 0; i < nr; i++)
		filter[1 + i] = (struct sock_filter)BPF_JUMP(
			BPF_JMP | BPF_JEQ | BPF_K, calls[i], nr - i, 0);
	/* The bug kills it, which should leave no core file. */
	if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return -errno;
	return sys_result(
		prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0));
}

static void test_uretprobe_seccomp(void)
{
	const struct perf_event_attr attr = row_uprobe_attr();
	struct workload *task = workload_new();
	const struct event *returns = open_event(&attr, on_task(task->tid));

	MUST(workload_do(task, allow_listed_calls, 0));
	EXPECT_ERRNO(workload_do(task, write_nowhere, 0), EPERM);
	EXPECT_EQ(workload_do(task, call_watched, CALLS), CALLS);
	EXPECT_EQ(count_of(returns), CALLS);
}

/* The same commit mended this, which takes no race to show. */
static void test_sigtrap_refresh(void)
{
	struct perf_event_attr attr = trapping(fault_counter_attr(), 0);
	struct workload *task = workload_new();

	attr.disabled = 1;
	MUST(workload_do(task, catch_signal, SIGTRAP));
	MUST(try_ioctl(open_event(&attr, on_task(task->tid)),
		       PERF_EVENT_IOC_REFRESH, ROUNDS));
	for (int i = 0; i < 2 * ROUNDS; i++)
		touch(task, 1);
	EXPECT_EQ(shared_of(task, caught).signals, ROUNDS);
}

/* A hit counts nanoseconds, so at a period of 1 each one throttles it. */
static void test_throttled_tracepoint(void)
{
	const struct perf_event_attr attr =
		tracepoint_attr(tracepoint(RUNTIME_TRACEPOINT));
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));

	for (int i = 0; i < ROUNDS; i++) {
		u64 before;

		workload_await_blocked(task);
		before = count_of(event);
		workload_do(task, burn_cpu, 1);
		workload_await_blocked(task);
		XFAIL("throttled-tracepoint",
		      ASSERT_GT(count_of(event), before));
	}
}

static void probe_seccomp(void)
{
	/* A kernel that has filters gets as far as reading this one. */
	const long err = sys_result(
		prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0, 0));

	if (err == -EINVAL)
		skip("the kernel has no seccomp filters");
	MUST(err == -EFAULT ? 0 : err);
}

static const struct need need_seccomp = {
	.name = "seccomp",
	.summary = "seccomp filters",
	.remedy = "CONFIG_SECCOMP_FILTER=y",
	.probe = probe_seccomp,
};

static const struct test_case cases[] = {
	CASE(1, read_on_exit, "Each child that exits leaves a READ record",
	     NEEDS(&need_proc), ACROSS(&by_exec), .fixed_by = "c418d8b4d7a4",
	     .fixed_in = "6.19",
	     .faults = "attr:inherit_stat thin:READ alter:read alter:READ.tid",
	     .features = "exec inherit sideband"),
	CASE(2, refresh_tracepoint, "A tracepoint fires again once re-armed",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .fixed_by = "fb3f6b21b04f", .fixed_in = "7.4-rc3",
	     .faults = "ioctl:REFRESH", .features = "ioctl tracepoint"),
	CASE(3, sigtrap_race, "No SIGTRAP is lost while events are enabled",
	     NEEDS(&need_watchpoint_signals, &need_two_cpus,
		   &need_two_breakpoints),
	     .fixed_by = "ca6c21327c6a", .fixed_in = "6.1-rc2",
	     .faults = "siginfo:thin", .features = "breakpoint sigtrap"),
	CASE(4, time_of_inactive_child,
	     "A child that exits while inactive adds its enabled time",
	     NEEDS(&need_perf_events, &need_two_cpus), ACROSS(&child_exits),
	     .fixed_by = "a3c3c66670ce", .fixed_in = "6.15",
	     .faults = "read:time_enabled", .features = "inherit time"),
	CASE(5, uretprobe_seccomp,
	     "A uretprobe spares a task under a seccomp allow-list",
	     NEEDS(&need_uprobes, &need_proc, &need_seccomp,
		   &need_dynamic_events),
	     UPROBES(UPROBE_RETURN, watched_function),
	     .fixed_by = "cf6cb56ef244", .fixed_in = "6.14-rc2",
	     .faults = "count:half", .features = "uprobe"),
	CASE(6, refresh_breakpoint, "A watchpoint fires again once re-armed",
	     NEEDS(&need_breakpoints), .fixed_by = "6bea5e29daf1",
	     .fixed_in = "7.4-rc3", .faults = "ioctl:REFRESH",
	     .features = "breakpoint ioctl"),
	CASE(7, sigtrap_refresh, "A refresh limit also ends the SIGTRAPs",
	     NEEDS(&need_sigtrap), .fixed_by = "ca6c21327c6a",
	     .fixed_in = "6.1-rc2", .faults = "ioctl:REFRESH siginfo:thin",
	     .features = "ioctl sigtrap"),
	CASE(8, throttled_tracepoint,
	     "A throttled tracepoint counts again when its task wakes",
	     NEEDS(&need_tracepoints, &need_proc, &need_throttling),
	     .tracepoints = RUNTIME_TRACEPOINT, .fixed_by = "fb3f6b21b04f",
	     .fixed_in = "7.4-rc3", .faults = "count:zero",
	     .features = "throttle tracepoint"),
};

SUITE(10, regression, "Look for bugs that kernels have had", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/ring_buffer.c "
		      "kernel/trace/trace_event_perf.c");

// SPDX-License-Identifier: GPL-2.0-only
/* Events that send SIGTRAP to the thread in which they overflow. */
#include <sys/syscall.h>
#include <unistd.h>

#include "case/core.h"
#include "subject/breakpoint.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "subject/trace/hits.h"
#include "workloads/catcher.h"
#include "workloads/watched.h"

#define DATA ((unsigned long)0x1122334455667788ULL)
#define HITS 12
#define PERIOD 4

static struct workload *catching(struct workload *task)
{
	MUST(workload_do(task, catch_signal, SIGTRAP));
	return task;
}

static void expect_last_trap(const struct workload *task, u32 type, u64 address)
{
	EXPECT_EQ(shared_of(task, caught).by_tid, task->tid);
	EXPECT_EQ(shared_of(task, caught).code, TRAP_PERF);
	EXPECT_EQ(shared_of(task, caught).addr, address);
	EXPECT_EQ(shared_of(task, caught).trap.data, DATA);
	EXPECT_EQ(shared_of(task, caught).trap.type, type);
	EXPECT_EQ(shared_of(task, caught).trap.flags, 0);
}

static void test_siginfo(void)
{
	struct perf_event_attr attr = trapping(fault_counter_attr(), DATA);
	struct workload *task = catching(workload_new());
	u64 last;

	attr.sample_period = PERIOD;
	open_event(&attr, on_task(task->tid));
	last = touch(task, HITS) + (HITS - 1L) * getpagesize();

	EXPECT_EQ(shared_of(task, caught).signals, HITS / PERIOD);
	expect_last_trap(task, PERF_TYPE_SOFTWARE, last);
}

static void test_watchpoint(void)
{
	struct perf_event_attr attr = trapping(word_writes_attr(0), DATA);
	const struct scene scene = stage(WATCH_TASK);
	const struct event *event;
	struct workload *task;

	attr.inherit = setting_of(&in_child);
	event = open_event(&attr, scene.target);
	task = catching(worker_of(&scene));
	workload_do(task, write_watched, HITS);
	EXPECT_EQ(shared_of(task, caught).signals, HITS);
	expect_last_trap(task, PERF_TYPE_BREAKPOINT,
			 (unsigned long)watched_words);

	attr.sig_data = ~DATA;
	ASSERT_OK(try_ioctl(event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES,
			    (unsigned long)&attr));
	workload_do(task, write_watched, 1);
	EXPECT_EQ(shared_of(task, caught).trap.data, ~DATA);
}

static void test_threads(void)
{
	struct perf_event_attr attr = trapping(fault_counter_attr(), DATA);
	struct workload *threads[3] = { workload_new() };
	const struct event *event;

	attr.inherit = attr.inherit_thread = attr.disabled = 1;
	event = open_event(&attr, on_task(threads[0]->tid));
	for (size_t i = 1; i < ARRAY_SIZE(threads); i++)
		threads[i] = workload_thread(threads[i - 1]);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		catching(threads[i]);
	enable_event(event);

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		expect_last_trap(threads[i], PERF_TYPE_SOFTWARE,
				 touch(threads[i], 1));
		EXPECT_EQ(shared_of(threads[i], caught).signals, i + 1);
	}
}

/* Other traps kill a thread that blocks them. This one waits, and says so. */
static void test_blocked(void)
{
	const struct perf_event_attr attr =
		trapping(fault_counter_attr(), DATA);
	struct workload *task = catching(workload_new());

	MUST(workload_do(task, block_signal, SIGTRAP));
	open_event(&attr, on_task(task->tid));
	touch(task, 1);
	EXPECT_EQ(shared_of(task, caught).signals, 0);

	MUST(workload_do(task, unblock_signal, SIGTRAP));
	EXPECT_EQ(shared_of(task, caught).signals, 1);
	EXPECT_EQ(shared_of(task, caught).trap.flags, TRAP_PERF_ASYNC);
}

/* A new program has no handler, so one more SIGTRAP would kill it. */
static void test_exec(void)
{
	const struct perf_event_attr attr =
		trapping(fault_counter_attr(), DATA);
	struct workload *task = catching(workload_new());

	open_event(&attr, on_task(task->tid));
	touch(task, HITS);
	EXPECT_EQ(shared_of(task, caught).signals, HITS);

	workload_exec(task);
	touch(catching(task), HITS);
	EXPECT_EQ(shared_of(task, caught).signals, 0);
}

static long trap_is_pending(long unused UNUSED)
{
	sigset_t pending;

	return sigpending(&pending) ?: sigismember(&pending, SIGTRAP);
}

/* The signal is sent on the way out of a call, when the event has been removed. */
static void test_inside_exec(void)
{
	struct perf_event_attr attr = trapping(
		tracepoint_id_attr(tracepoint(ENTER_TRACEPOINT)->id), DATA);
	struct workload *task = workload_new();
	const struct event *event;

	attr.disabled = 1;
	event = open_event(&attr, on_task(task->tid));
	MUST(try_set_filter(event, case_printf("id == %d", SYS_execve)));
	MUST(workload_do(task, block_signal, SIGTRAP));
	enable_event(event);
	workload_exec(task);
	EXPECT_EQ(count_of(event), 1);
	XFAIL("sigtrap-after-exec",
	      EXPECT_EQ(workload_do(task, trap_is_pending, 0), 0));
}

static void test_invalid(void)
{
	struct perf_event_attr attr =
		trapping(software_attr(PERF_COUNT_SW_DUMMY), DATA);

	EXPECT_OK(try_open_event(&attr, on_task(0)));
	EXPECT_ERRNO(try_open_event(&attr, on_cpu(allowed_cpu(0))), EINVAL);
	attr.remove_on_exec = 0;
	EXPECT_ERRNO(try_open_event(&attr, on_task(0)), EINVAL);
}

static const struct test_case cases[] = {
	CASE(1, siginfo, "Each overflow sends SIGTRAP with data and address",
	     NEEDS(&need_sigtrap),
	     .faults = "attr:sigtrap attr:sig_data period:double siginfo:code "
		       "siginfo:addr siginfo:perf_type"),
	CASE(2, watchpoint, "A watchpoint sends SIGTRAP with its current data",
	     NEEDS(&need_watchpoint_signals), ACROSS(&in_child),
	     .faults = "siginfo:addr ioctl:MODIFY_ATTRIBUTES",
	     .features = "breakpoint inherit ioctl"),
	CASE(3, threads, "SIGTRAP goes to the thread that overflowed",
	     NEEDS(&need_sigtrap), .faults = "attr:sigtrap siginfo:thin",
	     .features = "inherit"),
	CASE(4, blocked, "A blocked SIGTRAP comes later, marked as late",
	     NEEDS(&need_sigtrap), .faults = "siginfo:perf_flags"),
	CASE(5, exec, "No SIGTRAP follows a task through an exec",
	     NEEDS(&need_sigtrap, &need_proc), .faults = "attr:sigtrap",
	     .features = "exec"),
	CASE(6, invalid, "sigtrap needs remove_on_exec and a task",
	     NEEDS(&need_perf_events, &need_sigtrap_bit),
	     .faults = "attr:sigtrap attr:remove_on_exec=1",
	     .features = "attr exec"),
	CASE(7, inside_exec,
	     "An overflow inside an exec sends the new program no SIGTRAP",
	     NEEDS(&need_sigtrap, &need_proc, &need_tracepoints),
	     .tracepoints = ENTER_TRACEPOINT, .faults = "count:zero",
	     .features = "exec tracepoint"),
};

SUITE(25, sigtrap, "Send SIGTRAP on overflow", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/signal.c",
      .features = "sigtrap");

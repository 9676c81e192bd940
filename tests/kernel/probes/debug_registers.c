// SPDX-License-Identifier: GPL-2.0-only
/* The debug registers are shared out among tasks, CPUs and debuggers. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case/core.h"
#include "subject/breakpoint.h"
#include "subject/debug_registers.h"
#include "subject/environment.h"
#include "util/seccomp.h"
#include "workloads/watched.h"

#define WRITES 5
/* It stops a task only for its debugger. */
#define FINISHED SIGWINCH

/* Returns the signal. */
static int await_stop(pid_t tid)
{
	int status = 0;

	MUST_SYS(waitpid(tid, &status, __WALL));
	return WSTOPSIG(status);
}

static int run_to_stop(pid_t tid)
{
	MUST_SYS(ptrace(PTRACE_CONT, tid, 0, 0));
	return await_stop(tid);
}

static long write_call_and_finish(long writes)
{
	write_watched(writes);
	call_watched(2);
	return raise(FINISHED);
}

static void test_beside_events(void)
{
	const struct perf_event_attr attr = word_writes_attr(0);
	const uintptr_t entry = (uintptr_t)watched_function;
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));
	siginfo_t trap = {};

	MUST_SYS(ptrace(PTRACE_SEIZE, task->tid, 0, 0));
	MUST_SYS(ptrace(PTRACE_INTERRUPT, task->tid, 0, 0));
	await_stop(task->tid);
	ASSERT_OK(arch_break_at(task->tid, (uintptr_t)write_watched, true));
	ASSERT_OK(arch_break_at(task->tid, entry, true));
	workload_start(task, write_call_and_finish, WRITES);

	ASSERT_EQ(run_to_stop(task->tid), SIGTRAP);
	MUST_SYS(ptrace(PTRACE_GETSIGINFO, task->tid, 0, &trap));
	EXPECT_EQ(trap.si_code, TRAP_HWBKPT);
	EXPECT_EQ((uintptr_t)trap.si_addr, entry);
	EXPECT_EQ(count_of(event), WRITES);

	ASSERT_OK(arch_break_at(task->tid, entry, false));
	ASSERT_EQ(run_to_stop(task->tid), FINISHED);
	MUST_SYS(ptrace(PTRACE_DETACH, task->tid, 0, 0));
	workload_wait(task);
}

/* Each is one of two tasks or CPUs, or else all of them. */
#define ALL 2
#define STEPS 240
#define STEPS_A_ROUND 30

struct registers_held {
	size_t nr[ALL + 1][ALL + 1]; /* by task, and then by CPU */
	struct event *events[ALL + 1][ALL + 1][WATCHED_WORDS];
	pid_t tids[ALL + 1];
	int cpus[ALL + 1];
};

/* The most that one task takes on one CPU. */
static size_t greatest_load(const struct registers_held *held)
{
	size_t most = 0;

	for (int task = 0; task < ALL; task++) {
		for (int cpu = 0; cpu < ALL; cpu++)
			most = max(most, held->nr[task][cpu] +
						 held->nr[task][ALL] +
						 held->nr[ALL][cpu]);
	}
	return most;
}

static int take(struct registers_held *held, int task, int cpu)
{
	const struct target target =
		on_task_and_cpu(held->tids[task], held->cpus[cpu]);
	struct perf_event_attr attr = word_writes_attr(0);
	int err;

	keep_cpu_active(target);
	attr.disabled = 1;
	err = try_open_event(&attr, target);
	held->events[task][cpu][held->nr[task][cpu]++] =
		err ? NULL : open_event(&attr, target);
	return err;
}

static void give_back(struct registers_held *held, int task, int cpu)
{
	struct event *last = held->events[task][cpu][--held->nr[task][cpu]];

	if (last)
		close_event(last);
}

static void give_back_all(struct registers_held *held)
{
	for (int task = 0; task <= ALL; task++) {
		for (int cpu = 0; cpu <= ALL; cpu++) {
			while (held->nr[task][cpu])
				give_back(held, task, cpu);
		}
	}
}

/* The seed is fixed, so each run makes the same calls. */
static void test_shared_out(void)
{
	struct registers_held held = {
		.tids = { workload_new()->tid, workload_new()->tid, ANY_TASK },
		.cpus = { allowed_cpu(0), allowed_cpu(1), ANY_CPU },
	};
	unsigned short seed[3] = {};
	size_t registers = 0;

	while (registers + 1 < WATCHED_WORDS && !take(&held, 0, ALL))
		registers++;
	for (int step = 0; step < STEPS; step++) {
		const int task = (int)(nrand48(seed) % (ALL + 1));
		const int cpu = (int)(nrand48(seed) % (ALL + (task != ALL)));
		int err;

		if (step % STEPS_A_ROUND == 0)
			give_back_all(&held);
		if (held.nr[task][cpu] && nrand48(seed) % 2) {
			give_back(&held, task, cpu);
			continue;
		}
		err = take(&held, task, cpu);
		ASSERT_ERRNO(err,
			     greatest_load(&held) > registers ? ENOSPC : 0);
		if (err)
			give_back(&held, task, cpu);
	}
}

static void probe_ptrace(void)
{
	const pid_t child = workload_new()->tid;
	const long err = seccomp_kills(SYS_ptrace) ?
				 -ENOSYS :
				 sys_result(ptrace(PTRACE_SEIZE, child, 0, 0));

	if (err == -EPERM || err == -EACCES || err == -ENOSYS)
		skip("Yama, a seccomp filter or another debugger forbids ptrace");
	MUST(err);
}

static const struct need need_ptrace = {
	.name = "ptrace",
	.summary = "debugging a child",
	.remedy =
		"kernel.yama.ptrace_scope<=1; allow ptrace in seccomp; no strace -f",
	.implies = &need_code_breakpoints,
	.probe = probe_ptrace,
};

static const struct test_case cases[] = {
	CASE(1, beside_events,
	     "A debugger moves and clears its breakpoint beside an event's",
	     NEEDS(&need_ptrace, &need_two_breakpoints),
	     .faults = "count:plus-one"),
	/* Meanwhile, no other program could have a breakpoint. */
	CASE(2, shared_out,
	     "A watchpoint fits unless some task on some CPU would have too many",
	     NEEDS(&need_disposable, &need_breakpoints, &need_cpu_wide,
		   &need_two_cpus),
	     .exclusive = true, .faults = "errno:ENOSPC open:cpu"),
};

SUITE(49, debugger, "Share debug registers among events and ptrace", cases,
      .kernel_files = "kernel/events/hw_breakpoint.c "
		      "arch/*/kernel/ptrace.c",
      .features = "breakpoint");

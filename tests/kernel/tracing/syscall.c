// SPDX-License-Identifier: GPL-2.0-only
/* What perf trace does: follow system calls, through a ring or with BPF. */
#include <fcntl.h>
#include <string.h>

#include "arch/address.h"
#include "case/core.h"
#include "case/tasks.h"
#include "subject/bpf/watch.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/trace/hits.h"
#include "workloads/calls.h"
#include "workloads/syscall.h"

#include "syscall_copy.skel.h"
#include "syscall_totals.skel.h"

#define BOTH_TRACEPOINTS ENTER_TRACEPOINT " " EXIT_TRACEPOINT
#define SLEEP_NS 1234567L
#define EXITS 10
#define THREADS 3
#define WRITTEN "bytes\0past a zero"

/* How many calls each of several tasks makes. */
static const long calls[THREADS] = { 7, 20, 41 };

/* Adds the entries to, and exits from, the system call @number. */
static void trace_call(struct capture *capture, const struct workload *task,
		       long number)
{
	const char *filter = case_printf("id == %ld", number);

	capture_filtered(capture, hit_attr(tracepoint(ENTER_TRACEPOINT)),
			 on_task(task->tid), filter);
	capture_filtered(capture, hit_attr(tracepoint(EXIT_TRACEPOINT)),
			 on_task(task->tid), filter);
}

static void test_sleep(void)
{
	const struct tracepoint *enter = tracepoint(ENTER_TRACEPOINT);
	const struct tracepoint *leave = tracepoint(EXIT_TRACEPOINT);
	struct workload *task = workload_new();
	struct capture *capture = capture_new();
	const struct record *first, *last;
	long passed;

	trace_call(capture, task, SYS_nanosleep);
	passed = MUST(workload_do(task, sleep_for, SLEEP_NS));
	first = ONLY(hits_of(capture_samples(capture), enter));
	last = ONLY(hits_of(capture_samples(capture), leave));

	EXPECT_EQ(field_number(enter, first, "id"), SYS_nanosleep);
	EXPECT_EQ(field_number(leave, last, "id"), SYS_nanosleep);
	EXPECT_EQ(field_number(leave, last, "ret"), 0);
	EXPECT_BETWEEN(last->time - first->time, SLEEP_NS, passed);
}

static void test_failure(void)
{
	const struct tracepoint *enter = tracepoint(ENTER_TRACEPOINT);
	const struct tracepoint *leave = tracepoint(EXIT_TRACEPOINT);
	struct workload *task = workload_new(), *other = workload_new();
	struct capture *capture = capture_new();
	const struct record *first, *last;

	trace_call(capture, task, SYS_openat);
	workload_do(other, open_missing, 1);
	ASSERT_EQ(workload_do(task, open_missing, 1), -ENOENT);
	first = ONLY(hits_of(capture_samples(capture), enter));
	last = ONLY(hits_of(capture_samples(capture), leave));

	EXPECT_EQ(syscall_argument(enter, first, 0), AT_FDCWD);
	EXPECT_EQ(syscall_argument(enter, first, 2), MISSING_FLAGS);
	EXPECT_EQ(field_number(leave, last, "ret"), -ENOENT);
	EXPECT_EQ(last->pid, task->pid);
}

static void test_last_call(void)
{
	const struct tracepoint *enter = tracepoint(ENTER_TRACEPOINT);

	for (int i = 0; i < EXITS; i++) {
		struct workload *task = workload_new();
		struct capture *capture = capture_new();
		const struct record *last;
		struct records hits;

		capture->ring_pages = 1;
		capture_filtered(capture, hit_attr(enter), on_task(task->tid),
				 NULL);
		workload_exit(task);
		hits = capture_samples(capture);

		ASSERT_GT(hits.nr, 0);
		last = hits.at[hits.nr - 1];
		EXPECT_EQ(field_number(enter, last, "id"), SYS_exit_group);
		EXPECT_EQ(last->tid, task->tid);
	}
}

static void open_all_at_once(struct workload *const tasks[THREADS])
{
	for (size_t i = 0; i < THREADS; i++)
		workload_start(tasks[i], open_missing, calls[i]);
	for (size_t i = 0; i < THREADS; i++)
		ASSERT_EQ(workload_wait(tasks[i]), -ENOENT);
}

static void test_totals(void)
{
	const struct tracepoint *enter = tracepoint(ENTER_TRACEPOINT);
	const struct tracepoint *leave = tracepoint(EXIT_TRACEPOINT);
	struct perf_event_attr entering = hit_attr(enter);
	struct perf_event_attr leaving = hit_attr(leave);
	struct workload *tasks[THREADS] = { workload_new() };
	struct capture *entries, *exits;

	entering.inherit = leaving.inherit = 1;
	entries = capture_task(&entering, tasks[0]);
	exits = capture_task(&leaving, tasks[0]);
	tasks[1] = workload_thread(tasks[0]);
	tasks[2] = workload_fork(tasks[0]);
	open_all_at_once(tasks);

	for (size_t i = 0; i < THREADS; i++) {
		const struct records in = records_of_thread(
			capture_samples(entries), tasks[i]->tid);
		const struct records out = records_of_thread(
			capture_samples(exits), tasks[i]->tid);

		EXPECT_EQ(hits_with(in, enter, "id", SYS_openat).nr, calls[i]);
		EXPECT_EQ(hits_with(out, leave, "id", SYS_openat).nr, calls[i]);
	}
}

/* All on the stack, as BPF cannot fault a page in. */
static long pass_pointers(long unused UNUSED)
{
	const volatile struct timespec interval = { .tv_sec = -5,
						    .tv_nsec = SLEEP_NS };
	const volatile char path[] = MISSING_PATH;
	const volatile char bytes[] = WRITTEN;

	inline_syscall(SYS_chdir, (long)path, 0, 0);
	inline_syscall(SYS_write, BAD_FD, (long)bytes, sizeof(bytes));
	inline_syscall(SYS_nanosleep, (long)&interval, 0, 0);
	return 0;
}

static void test_bpf_arguments(void)
{
	struct workload *task = workload_new();
	struct syscall_copy_bpf *bpf = BPF_OPEN(syscall_copy);

	BPF_SHARE_PID_NAMESPACE(bpf);
	BPF_LOAD(bpf);
	watch_thread(&bpf->bss->watch, task);
	BPF_ATTACH(bpf);
	workload_do(task, pass_pointers, 0);

	expect_seen(bpf->obj, bpf->bss->copies, 3);
	EXPECT_STREQ(bpf->bss->path, MISSING_PATH);
	EXPECT_EQ(bpf->bss->path_size, sizeof(MISSING_PATH));
	EXPECT_MEMEQ(bpf->bss->written, WRITTEN, sizeof(WRITTEN));
	EXPECT_EQ(bpf->bss->interval[0], -5);
	EXPECT_EQ(bpf->bss->interval[1], SLEEP_NS);
}

static struct syscall_totals_bpf *total_failed_opens(void)
{
	struct syscall_totals_bpf *bpf = BPF_OPEN(syscall_totals);

	bpf->bss->wanted_call = SYS_openat;
	bpf->bss->wanted_result = (s64)as_kernel_word(-ENOENT);
	BPF_SHARE_PID_NAMESPACE(bpf);
	BPF_LOAD(bpf);
	BPF_ATTACH(bpf);
	return bpf;
}

static void expect_total(const struct syscall_totals_bpf *bpf, size_t place,
			 long want)
{
	expect_seen(bpf->obj, bpf->bss->entries[place], want);
	expect_seen(bpf->obj, bpf->bss->exits[place], want);
}

static void test_bpf_totals(void)
{
	struct workload *process = workload_new();
	struct workload *const tasks[THREADS] = { process,
						  workload_thread(process),
						  workload_new() };
	struct syscall_totals_bpf *bpf = total_failed_opens();

	for (size_t i = 0; i < THREADS; i++)
		watch_thread(&bpf->bss->watch, tasks[i]);
	open_all_at_once(tasks);

	for (size_t i = 0; i < THREADS; i++)
		expect_total(bpf, i, calls[i]);
}

static void test_bpf_cgroup(void)
{
	const struct cgroup *pair = cgroup_new(NULL), *alone = cgroup_new(NULL);
	struct workload *const tasks[THREADS] = {
		workload_new_in_cgroup(pair->fd),
		workload_new_in_cgroup(pair->fd),
		workload_new_in_cgroup(alone->fd),
	};
	struct workload *outsider = workload_new();
	struct syscall_totals_bpf *bpf = total_failed_opens();

	watch_cgroup(&bpf->bss->watch, pair);
	watch_cgroup(&bpf->bss->watch, alone);
	open_all_at_once(tasks);
	workload_do(outsider, open_missing, 1);

	expect_total(bpf, 0, calls[0] + calls[1]);
	expect_total(bpf, 1, calls[2]);
}

static const struct test_case cases[] = {
	CASE(1, sleep, "The entry and exit of a sleep enclose its duration",
	     NEEDS(&need_unfiltered_hits), .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "alter:sample.raw alter:time=1"),
	CASE(2, failure,
	     "A failed call is traced with its flags, error and process",
	     NEEDS(&need_unfiltered_hits), .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "alter:sample.raw alter:pid"),
	CASE(3, last_call, "A task's last call can be read after it has gone",
	     NEEDS(&need_unfiltered_hits), .tracepoints = ENTER_TRACEPOINT,
	     .faults = "drop:SAMPLE alter:sample.raw"),
	CASE(4, totals, "Entries and exits add up for each thread and child",
	     NEEDS(&need_unfiltered_hits), .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "attr:inherit alter:tid period:double",
	     .features = "inherit"),
	CASE(5, bpf_arguments,
	     "BPF copies the string, buffer and struct of a call",
	     NEEDS(&need_native, &need_btf, &need_proc, &need_no_lockdown),
	     .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "helper:probe_read_user helper:probe_read_user_str",
	     .features = "bpf"),
	CASE(6, bpf_totals, "BPF totals the calls and errors of each thread",
	     NEEDS(&need_bpf, &need_proc), .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "raw-tp:sys_enter raw-tp:sys_exit", .features = "bpf"),
	CASE(7, bpf_cgroup, "BPF totals the calls and errors of each cgroup",
	     NEEDS(&need_bpf, &need_cgroup), .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "helper:get_current_cgroup_id",
	     .features = "bpf cgroup"),
};

SUITE(6, syscall, "Trace system calls", cases,
      .kernel_files = "kernel/trace/trace_syscalls.c "
		      "kernel/trace/trace_event_perf.c "
		      "kernel/trace/bpf_trace.c",
      .features = "tracepoint");

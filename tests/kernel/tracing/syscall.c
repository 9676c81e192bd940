// SPDX-License-Identifier: GPL-2.0-only
/* What perf trace does: follow system calls, through a ring or with BPF. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/address.h"
#include "case/core.h"
#include "case/tasks.h"
#include "subject/bpf/watch.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/trace/hits.h"
#include "util/file.h"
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

#define MMAP_ENTER "syscalls/sys_enter_mmap"
#define MMAP_EXIT "syscalls/sys_exit_mmap"
#define ARGUMENTS 6
#ifndef SYS_mmap
#define SYS_mmap SYS_mmap2
#endif
/* Each byte tells which argument it is of. As an address or a length, it is bad. */
#define ODD(nth) ((long)(0x8191a1b1c1d1e1f1 + (nth)*0x0101010101010101))
#define ALL_ODD                                                \
	{                                                      \
		ODD(0), ODD(1), ODD(2), ODD(3), ODD(4), ODD(5) \
	}

static const struct call {
	long number;
	long args[ARGUMENTS];
	bool narrow; /* through x86's 32-bit entry, where mmap's number is link's */
} odd_calls[] = {
	{ SYS_mmap, .args = ALL_ODD },
	{ SYS_mmap,
	  .args = { 0, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1 } },
	{ SYS_mmap, ALL_ODD, .narrow = true },
	{ SYS_mmap + 1024, .args = ALL_ODD },
	{ SYS_mmap + 0x10000, .args = ALL_ODD },
	{ -2, .args = ALL_ODD },
};

static long make_call(long address)
{
	const struct call *call = (const struct call *)address;
	const long *args = call->args;
	long result = call->number;

#ifdef ARCH_X86_64_H
	if (call->narrow)
		__asm__ volatile("xchg %6, %%rbp; int $0x80; xchg %6, %%rbp"
				 : "+a"(result)
				 : "b"(args[0]), "c"(args[1]), "d"(args[2]),
				   "S"(args[3]), "D"(args[4]), "r"(args[5])
				 : "r8", "r9", "r10", "r11", "memory");
#endif
	return call->narrow ?
		       result :
		       sys_result(syscall(result, args[0], args[1], args[2],
					  args[3], args[4], args[5]));
}

/* Without that entry, the call is a fault. */
static bool has_narrow_entry(void)
{
	int status;
	const pid_t child = MUST_SYS(fork());

	if (!child) {
		prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
		signal(SIGSEGV, SIG_DFL);
		_exit(make_call((long)&odd_calls[2]) != -EFAULT);
	}
	MUST_SYS(waitpid(child, &status, 0));
	return !status;
}

static void trace_odd_call(struct workload *task, const struct call *call,
			   const struct tracepoint *const points[4])
{
	static const char *const fields[] = { "addr",  "len", "prot",
					      "flags", "fd",  "off" };
	const u64 used = call->narrow ? UINT32_MAX : UINT64_MAX;
	const bool is_mmap = call->number == SYS_mmap && !call->narrow;
	struct capture *capture = capture_new();
	struct records hits;
	long result;

	capture->ring_pages = 1;
	for (int i = 0; i < 4; i++)
		capture_filtered(
			capture, hit_attr(points[i]), on_task(task->tid),
			i >= 2 ? NULL : case_printf("id == %ld", call->number));
	result = workload_do(task, make_call, (long)call);
	hits = capture_samples(capture);

	ASSERT_EQ(hits.nr, is_mmap ? 4 : 2);
	for (int i = 0; i < ARGUMENTS; i++) {
		EXPECT_EQ(syscall_argument(points[0],
					   ONLY(hits_of(hits, points[0])), i) &
				  used,
			  call->args[i] & used);
		if (is_mmap)
			EXPECT_EQ(field_number(points[2],
					       ONLY(hits_of(hits, points[2])),
					       fields[i]),
				  call->args[i]);
	}
	for (int i = 1; i < (int)hits.nr; i += 2)
		EXPECT_EQ(field_number(points[i],
				       ONLY(hits_of(hits, points[i])), "ret"),
			  result);
	for (int i = 2; i < (int)hits.nr; i++)
		EXPECT_EQ(field_number(points[i],
				       ONLY(hits_of(hits, points[i])),
				       "__syscall_nr"),
			  SYS_mmap);
}

/* The row does not list mmap's events, so that their last close is ours. */
static void test_every_field(void)
{
	const struct tracepoint *const points[] = {
		tracepoint(ENTER_TRACEPOINT), tracepoint(EXIT_TRACEPOINT),
		dynamic_tracepoint(MMAP_ENTER), dynamic_tracepoint(MMAP_EXIT),
		tracepoint(WRITE_TRACEPOINT)
	};
	const bool has_narrow = has_narrow_entry();
	struct workload *task = workload_new();
	struct event *events[ARRAY_SIZE(points)];
	u64 exits;

	for (size_t i = 2; i < ARRAY_SIZE(points); i++) {
		const struct perf_event_attr attr =
			tracepoint_id_attr(points[i]->id);

		events[i] = open_event(&attr, on_task(task->tid));
	}
	for (size_t i = 0; i < ARRAY_SIZE(odd_calls); i++) {
		const size_t mark = deferred_mark();

		if (has_narrow || !odd_calls[i].narrow)
			trace_odd_call(task, &odd_calls[i], points);
		release_deferred_since(mark);
	}
	close_event(events[2]);
	exits = count_of(events[3]);
	workload_do(task, make_call, (long)odd_calls);
	EXPECT_EQ(count_of(events[3]), exits + 1);
	close_event(events[3]);
	workload_do(task, write_in_vain, EXITS);
	EXPECT_EQ(count_of(events[4]), EXITS);
}

static void probe_odd_calls(void)
{
	if (prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0)
		skip("a seccomp filter may answer a call before it is traced");
	if (!ARCH_IS(X86) || sizeof(long) != 8)
		skip("only x86-64 is known to trace calls that do not exist");
}

static const struct need need_odd_calls = {
	.name = "odd_calls",
	.summary = "tracing system calls with bad numbers",
	.remedy = "use x86-64, without a seccomp filter",
	.implies = &need_syscall_tracepoints,
	.probe = probe_odd_calls,
};

static long write_bytes(long size)
{
	return inline_syscall(SYS_write, BAD_FD,
			      size < 0 ? 8 : (long)shared->text, labs(size));
}

static void probe_copied_bytes(void)
{
	struct strbuf *format = case_strbuf();

	MUST(file_read(tracefs_root(), "events/" WRITE_TRACEPOINT "/format",
		       format));
	if (!strstr(strbuf_str(format), "__buf_val"))
		skip("the kernel copies no buffer of a system call");
}

static const struct need need_copied_bytes = {
	.name = "copied_bytes",
	.summary = "events of system calls with the task's data",
	.remedy = "use Linux 6.19 or later",
	.implies = &need_syscall_tracepoints,
	.probe = probe_copied_bytes,
};

/* How much is copied is a build option, up to 165 bytes. A bad address gives none. */
static void test_copied(void)
{
	static const long sizes[] = { sizeof(shared->text), 0, 1, 7, 8, 9, -8 };
	const struct tracepoint *enter = tracepoint(WRITE_TRACEPOINT);
	const struct perf_event_attr attr = tracepoint_attr(enter);
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);
	long most = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct bytes copy;

		for (size_t byte = 0; byte < sizeof(shared->text); byte++)
			task->shared->text[byte] = (char)(byte * 37 * (i + 1));
		workload_do(task, write_bytes, sizes[i]);
		ASSERT_EQ(capture_samples(capture).nr, i + 1);
		MUST(tracepoint_array(
			enter, capture_samples(capture).at[i]->sample.raw,
			"__buf_val", &copy));
		most = i ? most : (long)copy.size;
		ASSERT_BETWEEN(most, 0, 165);
		EXPECT_EQ(copy.size, sizes[i] < 0 ? 0 : min(sizes[i], most));
		EXPECT_MEMEQ(copy.data, task->shared->text, copy.size);
	}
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
	CASE(8, every_field,
	     "Raw and per-call events have each argument and result of just their calls",
	     NEEDS(&need_odd_calls, &need_unfiltered_hits),
	     .tracepoints = BOTH_TRACEPOINTS " " WRITE_TRACEPOINT,
	     .faults = "alter:sample.raw count:double"),
	CASE(9, copied, "The event of a write has the first of its bytes",
	     NEEDS(&need_copied_bytes), .tracepoints = WRITE_TRACEPOINT,
	     .faults = "alter:sample.raw"),
};

SUITE(6, syscall, "Trace system calls", cases,
      .kernel_files = "kernel/trace/trace_syscalls.c "
		      "kernel/trace/trace_event_perf.c "
		      "kernel/trace/bpf_trace.c",
      .features = "tracepoint");

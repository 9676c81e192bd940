// SPDX-License-Identifier: GPL-2.0-only
/* perf trace shows the system calls that a workload is known to make. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "case/core.h"
#include "observe/image.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "subject/bpf/skeleton.h"
#include "subject/trace/tracepoint.h"

#define CALLS 25
#define FAILING_CALLS 7
#define NEW_FD 19
#define BAD_FD 12345
#define EXPIRY_NS 54321
#define FILE_NAME "no/such/file"
#define RULE_PATH_BENEATH 1

#define SPELL(number) #number
#define TEXT(macro) SPELL(macro)

static long call_dup3(long nr)
{
	long result = 0;

	for (long i = 0; i < nr && result >= 0; i++)
		result = sys_result(dup3(STDERR_FILENO, NEW_FD, 0));
	return result;
}

static long fail_fchdir(long nr)
{
	for (long i = 0; i < nr; i++)
		syscall(SYS_fchdir, BAD_FD);
	return 0;
}

static long fail_mkdirat(long unused UNUSED)
{
	/* On the stack, because BPF cannot read a page that is not yet mapped. */
	const char name[] = FILE_NAME;

	return sys_result(syscall(SYS_mkdirat, AT_FDCWD, name, 0700));
}

static long add_landlock_rule(long unused UNUSED)
{
	return sys_result(syscall(SYS_landlock_add_rule, BAD_FD,
				  RULE_PATH_BENEATH, NULL, 0));
}

static long sleep_until_the_past(long unused UNUSED)
{
	const struct timespec when = { .tv_nsec = EXPIRY_NS };

	return -clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &when, NULL);
}

/*
 * With BPF, perf trace hides the calls that it does not want from every event
 * on raw_syscalls on the machine. Only the case that is about BPF allows it.
 */
static struct perf *tracer(const char *events)
{
	struct perf *perf = perf_command("trace -m 16 -e %s", events);

	perf->without_bpf = perf->without_kallsyms = true;
	return perf;
}

/* Calls getsid() last, to mark the end of the work. */
static long mark_end(long unused UNUSED)
{
	return getsid(0);
}

/* perf trace may drop what it has not yet read when its command exits. */
static const char *finish(struct perf *perf, struct workload *task)
{
	MUST(workload_do(task, mark_end, 0));
	AWAIT(text_match(perf_read(perf)->err, "getsid\\(.*= [0-9]"));
	workload_exit(task);
	return perf_wait(perf)->err;
}

static void make_calls(struct workload *task)
{
	MUST(workload_do(task, call_dup3, CALLS));
	workload_do(task, fail_fchdir, FAILING_CALLS);
}

static size_t lines_with(const char *trace, const char *pattern)
{
	return text_grep(trace, pattern).nr;
}

/* Arguments and results are counted apart, as a call may take two lines. */
static void check_calls(const char *trace)
{
	EXPECT_EQ(lines_with(trace, "dup3\\(oldfd: 2.*, newfd: " TEXT(NEW_FD)),
		  CALLS);
	EXPECT_EQ(lines_with(trace, "dup3\\(.* = " TEXT(NEW_FD) "$"), CALLS);
	EXPECT_EQ(lines_with(trace, "fchdir\\(fd: " TEXT(BAD_FD)),
		  FAILING_CALLS);
	EXPECT_EQ(lines_with(trace,
			     "fchdir\\(.* = -1 .*\\(Bad file descriptor\\)$"),
		  FAILING_CALLS);
}

static void test_calls(void)
{
	struct perf *perf = tracer("dup3,fchdir,getsid");
	struct workload *task = perf_launch(perf);
	const char *trace;

	make_calls(task);
	trace = finish(perf, task);
	check_calls(trace);
	/* Each command came to the workload through this call. */
	EXPECT(!strstr(trace, "recvmsg"));
}

static void check_summary_row(const char *summary, const char *call, u64 calls,
			      u64 errors)
{
	const char **row = ASSERT_MATCH(
		summary, case_printf("^ +%s +([0-9]+) +([0-9]+) ", call));

	EXPECT_EQ(text_number(row[1]), calls);
	EXPECT_EQ(text_number(row[2]), errors);
}

static void test_summary(void)
{
	struct perf *perf = tracer("dup3,fchdir,getsid");
	struct workload *task;
	const char *trace;

	perf_add(perf, "--with-summary");
	task = perf_launch(perf);
	make_calls(task);
	trace = finish(perf, task);
	check_summary_row(trace, "dup3", CALLS, 0);
	check_summary_row(trace, "fchdir", FAILING_CALLS, FAILING_CALLS);
}

static void test_replay(void)
{
	struct perf *record = perf_command(
		"trace record -m 64 -B -N --no-bpf-event -o calls");
	struct perf *replay = perf_command("trace -i calls");
	struct workload *task;

	record->without_kallsyms = true;
	task = perf_launch(record);
	make_calls(task);
	MUST(workload_do(task, sleep_until_the_past, 0));
	workload_exit(task);
	perf_wait(record);
	replay->without_bpf = replay->without_kallsyms = true;
	check_calls(perf_wait(replay)->err);
	ASSERT_MATCH(replay->err, "clock_nanosleep\\(.*rqtp: 0x[0-9a-f]+");
}

static long get_parent(long unused UNUSED)
{
	return getppid();
}

static void test_pid_result(void)
{
	struct perf *perf = tracer("getppid,getsid");
	struct workload *task = perf_launch(perf);
	const long parent = workload_do(task, get_parent, 0);
	const char *shown_pid =
		ASSERT_MATCH(finish(perf, task), "getppid\\(.* = ([^ ]*)")[1];

	XFAIL("perf-trace-pid",
	      EXPECT_STREQ(shown_pid, case_printf("%ld", parent)));
}

static const char *trace_timer(void)
{
	struct perf *perf = tracer("timer:hrtimer_start");
	struct workload *task = perf_launch(perf);
	const char *hit = case_printf(
		"^.*/%d timer:hrtimer_start\\(.*softexpires: %d[,)].*$",
		task->pid, EXPIRY_NS);

	MUST(workload_do(task, sleep_until_the_past, 0));
	AWAIT(text_match(perf_read(perf)->err, "softexpires.*\\)$"));
	workload_exit(task);
	return ASSERT_MATCH(perf_wait(perf)->err, hit)[0];
}

static void test_tracepoint(void)
{
	EXPECT_CONTAINS(trace_timer(), "(hrtimer: 0x");
}

static void test_tracepoint_enum(void)
{
	EXPECT_CONTAINS(trace_timer(), "mode: HRTIMER_MODE_ABS");
}

static void test_syscall_enum(void)
{
	struct perf *perf = tracer("landlock_add_rule,getsid");
	struct workload *task = perf_launch(perf);

	EXPECT_LT(workload_do(task, add_landlock_rule, 0), 0);
	ASSERT_MATCH(
		finish(perf, task),
		case_printf(
			"landlock_add_rule\\(ruleset_fd: %d, rule_type: LANDLOCK_RULE_PATH_BENEATH[,)]",
			BAD_FD));
}

static void test_strings(void)
{
	struct perf *perf = tracer("dup3,fchdir,mkdirat,getsid");
	struct workload *task;
	const char *trace;

	perf->without_bpf = false;
	task = perf_launch(perf);
	make_calls(task);
	EXPECT_ERRNO(workload_do(task, fail_mkdirat, 0), ENOENT);
	trace = finish(perf, task);
	ASSERT_MATCH(trace, "mkdirat\\(dfd: CWD, pathname: \"" FILE_NAME "\"");
	check_calls(trace);
}

static void probe_perf_trace(void)
{
	skip_unless_perf_has_command("trace");
	skip_without_tracepoint("raw_syscalls/sys_enter");
}

static const struct need need_perf_trace = {
	.name = "perf_trace",
	.summary = "perf trace",
	.remedy = "build perf with libtraceevent",
	.implies = &need_tracepoints,
	.probe = probe_perf_trace,
};

static void test_failures(void)
{
	struct perf *perf = tracer("dup3,fchdir");
	struct workload *task;
	const char *trace;

	perf_add(perf, "--failure --max-events=%d -o log", FAILING_CALLS - 1);
	task = perf_launch(perf);
	make_calls(task);
	/* It ends its command once it has seen enough. */
	perf_wait(perf);
	trace = perf_read_file("log");
	EXPECT_EQ(lines_with(trace, "fchdir\\(.* = -1 "), FAILING_CALLS - 1);
	EXPECT_EQ(lines_with(trace, "dup3\\(.* = "), 0);
}

static void test_summary_total(void)
{
	struct perf *perf = tracer("dup3,fchdir,getsid");
	struct workload *parent, *child;
	const char *trace;

	perf_add(perf, "-S --summary-mode=total --errno-summary");
	parent = perf_launch(perf);
	child = workload_fork(parent);
	make_calls(child);
	make_calls(parent);
	workload_exit(child);
	trace = finish(perf, parent);
	check_summary_row(trace, "dup3", 2UL * CALLS, 0);
	check_summary_row(trace, "fchdir", 2UL * FAILING_CALLS,
			  2UL * FAILING_CALLS);
	ASSERT_MATCH(trace, case_printf("EBADF: %d$", 2 * FAILING_CALLS));
}

/* Other tasks may make the same calls, and have rows or add to ours. */
static void test_bpf_summary(void)
{
	static const char *const modes[] = { "thread", "total", "cgroup" };

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		struct perf *perf = perf_command(
			"trace -as --bpf-summary --summary-mode=%s", modes[i]);
		struct workload *task = perf_launch(perf);
		u64 errors = 0;
		struct texts rows;

		perf_await_waiting(task);
		make_calls(task);
		workload_exit(task);
		rows = text_grep(perf_wait(perf)->err, "^ +fchdir ");
		for (size_t r = 0; r < rows.nr; r++)
			errors += text_number(text_words(rows.at[r]).at[2]);
		EXPECT_GE(errors, FAILING_CALLS);
		if (!i)
			check_summary_row(
				strstr(perf->err, case_printf("(%d)", task->tid)) ?:
					"",
				"dup3", CALLS, 0);
	}
}

static long fail_write(long unused UNUSED)
{
	const char text[] = FILE_NAME;

	return sys_result(write(BAD_FD, text, strlen(text)));
}

static void test_buffers(void)
{
	struct perf *perf = tracer("write,clock_nanosleep,getsid");
	struct workload *task;
	const char *trace;

	perf->without_bpf = false;
	perf_add(perf, "--force-btf");
	task = perf_launch(perf);
	EXPECT_ERRNO(workload_do(task, fail_write, 0), EBADF);
	MUST(workload_do(task, sleep_until_the_past, 0));
	trace = finish(perf, task);
	ASSERT_MATCH(trace, "write\\(fd: " TEXT(BAD_FD) ", buf: " FILE_NAME);
	ASSERT_MATCH(trace, "clock_nanosleep\\(.*\\{.*" TEXT(EXPIRY_NS) ",?}");
}

static void test_last_call(void)
{
	for (int run = 0; run < 3; run++) {
		struct perf *perf = tracer("syscalls:sys_enter_exit_group");

		perf_add(perf, "--no-comm -- %s --version", own_image_path());
		EXPECT_EQ(lines_with(perf_wait(perf)->err,
				     "[0-9] syscalls:sys_enter_exit_group\\("),
			  1);
	}
}

static long fail_rename(long unused UNUSED)
{
	const char from[] = FILE_NAME, to[] = "other";

	return sys_result(
		renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE));
}

/* Returns what follows the last argument. */
static const char *trace_rename(void)
{
	struct perf *perf = tracer("renameat*,getsid");
	struct workload *task;

	perf_write_file(
		".perfconfig",
		"[trace]\nshow_arg_names=false\nshow_duration=false\nshow_timestamp=false\nargs_alignment=0\n");
	task = perf_launch(perf);
	EXPECT_ERRNO(workload_do(task, fail_rename, 0), ENOENT);
	return ASSERT_MATCH(
		finish(perf, task),
		"^([^ ]*/[0-9]+ )?renameat2\\(CWD, [^ :]+, CWD, [^ :]+, EXCHANGE([^)]*)")
		[2];
}

static void test_configured(void)
{
	trace_rename();
}

static void test_arguments(void)
{
	const char *rest = trace_rename();

	XFAIL("perf-trace-extra-arguments", EXPECT_STREQ(rest, ""));
}

/* The task that made more calls comes later. */
static void test_summary_all(void)
{
	struct perf *perf = tracer("dup3,fchdir,getsid");
	struct workload *other = workload_new(), *task;
	const char *trace, *ours;

	perf->without_bpf = false;
	perf_add(perf, "-a -m 128 --with-summary");
	task = perf_launch(perf);
	MUST(workload_do(other, call_dup3, 1));
	make_calls(task);
	trace = finish(perf, task);
	trace = strstr(trace, case_printf("(%d), ", other->tid));
	ASSERT_PTR(trace);
	check_summary_row(trace, "dup3", 1, 0);
	ours = strstr(trace, case_printf("(%d), ", task->tid));
	ASSERT_PTR(ours);
	check_summary_row(ours, "dup3", CALLS, 0);
}

static void probe_landlock_call(void)
{
	skip_without_tracepoint("syscalls/sys_enter_landlock_add_rule");
}

static const struct need need_landlock_call = {
	.name = "landlock_call",
	.summary = "a system call with an enum among its arguments",
	.remedy = "CONFIG_SECURITY_LANDLOCK=y",
	.implies = &need_syscall_tracepoints,
	.probe = probe_landlock_call,
};

/* It came in the release that first read enums from BTF. */
PERF_OPTION_NEED(perf_trace_btf, "trace", "--force-btf");
/* A perf that has it also reads its rings once more after its command exits. */
PERF_OPTION_NEED(perf_bpf_summary, "trace", "--bpf-summary");
PERF_BUILD_NEED(perf_libbpf, "bpf", "a perf that reads BTF with libbpf");

#define TRACING(...) NEEDS(&need_perf_tool, &need_perf_trace, __VA_ARGS__)
#define RAW_SYSCALLS "raw_syscalls/sys_enter raw_syscalls/sys_exit"

static const struct test_case cases[] = {
	CASE(1, calls, "perf trace shows each call with its result",
	     TRACING(&need_syscall_tracepoints), .tracepoints = RAW_SYSCALLS,
	     .faults =
		     "trace:lose-call trace:wrong-result trace:wrong-argument"),
	CASE(2, summary, "perf trace counts calls and errors",
	     TRACING(&need_syscall_tracepoints), .tracepoints = RAW_SYSCALLS,
	     .faults = "trace:summary-count"),
	CASE(3, replay, "perf trace shows the calls that it recorded",
	     TRACING(&need_syscall_tracepoints), .tracepoints = RAW_SYSCALLS,
	     .faults = "trace:lose-call"),
	CASE(4, tracepoint, "perf trace shows the fields of a tracepoint",
	     NEEDS(&need_perf_tool, &need_perf_trace),
	     .tracepoints = "timer/hrtimer_start",
	     .faults = "trace:wrong-field"),
	CASE(5, tracepoint_enum, "perf trace names an enum of a tracepoint",
	     TRACING(&need_btf, &need_perf_trace_btf, &need_perf_libbpf),
	     .tracepoints = "timer/hrtimer_start",
	     .faults = "trace:blank-enum"),
	CASE(6, syscall_enum, "perf trace names an enum of a system call",
	     TRACING(&need_btf, &need_perf_trace_btf, &need_perf_libbpf,
		     &need_landlock_call),
	     .tracepoints = RAW_SYSCALLS, .faults = "trace:blank-enum"),
	CASE(7, strings, "perf trace reads a path name through BPF",
	     TRACING(&need_syscall_tracepoints, &need_perf_skeletons),
	     .tracepoints = RAW_SYSCALLS, .exclusive = true,
	     .faults = "trace:blank-string", .features = "bpf"),
	CASE(8, pid_result, "perf trace shows a result that is a process id",
	     TRACING(&need_syscall_tracepoints), .tracepoints = RAW_SYSCALLS,
	     .faults = "trace:wrong-result"),
	CASE(9, failures, "perf trace can log just the first calls that fail",
	     TRACING(&need_syscall_tracepoints), .tracepoints = RAW_SYSCALLS,
	     .faults = "trace:ignore:--failure"),
	CASE(10, summary_total, "perf trace adds up the calls of all tasks",
	     TRACING(&need_syscall_tracepoints, &need_perf_bpf_summary),
	     .tracepoints = RAW_SYSCALLS,
	     .faults = "trace:ignore:--summary-mode"),
	CASE(11, bpf_summary, "perf trace counts calls through BPF",
	     TRACING(&need_syscall_tracepoints, &need_perf_bpf_summary,
		     &need_perf_skeletons, &need_host_pids, &need_cpu_wide),
	     .tracepoints = RAW_SYSCALLS, .faults = "trace:lose-errors",
	     .features = "bpf"),
	CASE(12, buffers, "perf trace reads a buffer and a struct through BPF",
	     TRACING(&need_syscall_tracepoints, &need_perf_skeletons, &need_btf,
		     &need_perf_trace_btf),
	     .tracepoints = RAW_SYSCALLS, .exclusive = true,
	     .faults = "trace:ignore:--force-btf", .features = "bpf"),
	CASE(13, last_call, "perf trace shows the call that ends its command",
	     TRACING(&need_syscall_tracepoints, &need_perf_bpf_summary),
	     .tracepoints = "syscalls/sys_enter_exit_group",
	     .faults = "trace:lose-exit"),
	CASE(14, configured,
	     "perf trace takes calls by pattern, and its look from a file",
	     TRACING(&need_syscall_tracepoints), .tracepoints = RAW_SYSCALLS,
	     .faults = "trace:no-flag"),
	CASE(15, summary_all, "perf trace -a sums up each task of the machine",
	     TRACING(&need_syscall_tracepoints, &need_perf_bpf_summary,
		     &need_host_pids, &need_cpu_wide),
	     .tracepoints = RAW_SYSCALLS, .exclusive = true,
	     .faults = "trace:ignore:-a"),
	CASE(16, arguments,
	     "perf trace shows no more arguments than a call has",
	     TRACING(&need_syscall_tracepoints), .tracepoints = RAW_SYSCALLS,
	     .faults = "trace:no-flag"),
};

SUITE(35, tool_trace, "Compare perf trace with known system calls", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-trace.c",
      .features = "tool tracepoint");

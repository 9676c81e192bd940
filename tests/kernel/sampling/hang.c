// SPDX-License-Identifier: GPL-2.0-only
/* The profile that the runner takes of a case before it kills it for hanging. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifndef WITHOUT_MINIZIP
#include <minizip/unzip.h>
#endif

#include "case/core.h"
#include "case/pacing.h"
#include "case/resources.h"
#include "case/rings.h"
#include "profile/hang.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/scratch.h"
#include "util/file.h"
#include "workloads/spin.h"
#include "workloads/wait.h"

/* The profile ends far sooner, as soon as it has its samples. */
#define PROFILE_PERIODS 1600
/* Beside one for each thread. */
#define PROFILE_DESCRIPTORS 8

static void append_profile(pid_t pid, struct strbuf *report)
{
	hang_profile(&(struct pid_list){ &pid, 1 },
		     PROFILE_PERIODS * hang_period_ns(), report);
}

static const struct strbuf *profile_of(pid_t pid)
{
	struct strbuf *report = case_strbuf();

	append_profile(pid, report);
	note("%s", strbuf_str(report));
	return report;
}

static const char *line_with(const struct strbuf *report, const char *text)
{
	const char *start = strstr(strbuf_str(report), text);

	if (!start)
		FAIL("the report has no line with \"%s\"", text);
	while (start > report->data && start[-1] != '\n')
		start--;
	return case_printf("%.*s", (int)strcspn(start, "\n"), start);
}

static u64 number_after(const struct strbuf *report, const char *label)
{
	return strtoull(line_with(report, label) + strlen(label), NULL, 10);
}

static const char *line_of_thread(const struct strbuf *report,
				  const struct workload *task)
{
	return line_with(report,
			 case_printf("Thread %d of %d ", task->tid, task->pid));
}

static void block(struct workload *task)
{
	workload_start(task, wait_for_ever, 0);
	AWAIT(shared_of(task, waiting_tid) == task->tid);
	workload_await_blocked(task);
}

static void expect_waiting(const struct strbuf *report,
			   const struct workload *task)
{
	const char *line = line_of_thread(report, task);

	EXPECT_CONTAINS(line, "waits in state S");
	EXPECT_CONTAINS(line,
			case_printf("in system call %d from wait_for_ever ",
				    WAIT_SYSCALL));
}

/* The profiler makes do with what it gets, but these cases need it whole. */
static void require_whole(const struct strbuf *report)
{
	const char *trouble = strstr(strbuf_str(report), "Could not sample");

	if (trouble && strstr(trouble, strerror(EMFILE)))
		skip_if_limited(-EMFILE);
	if (trouble && strstr(trouble, strerror(EPERM)))
		skip_for_locked_memory();
	EXPECT(!trouble);
}

/* A line of the table is "PERCENT% SAMPLES COMMAND BINARY SYMBOL". */
static u64 samples_of_lines_with(const struct strbuf *report, const char *text)
{
	char *rest = case_printf("%s", strbuf_str(report));
	const char *line;
	u64 samples = 0;

	while ((line = strsep(&rest, "\n")) &&
	       strncmp(line, "Thread ", strlen("Thread ")) != 0) {
		if (strstr(line, text) && strchr(line, '%'))
			samples += strtoull(strchr(line, '%') + 1, NULL, 10);
	}
	return samples;
}

static void test_spinning(void)
{
	struct workload *leader = workload_new();
	struct workload *worker = workload_thread(leader);
	const struct strbuf *report;
	u64 samples, in_user, in_loop;

	need_sample_rate.probe();
	block(leader);
	workload_warm_up(worker, chain_outer);
	workload_enter_loop(worker, chain_outer);
	report = profile_of(leader->pid);
	require_whole(report);
	samples = number_after(report, "Samples: ");
	/* The worker also pays for the interrupts that land on it. */
	in_user = samples - samples_of_lines_with(report, KERNEL_BINARY);
	in_loop = samples_of_lines_with(report, " chain_inner");
	EXPECT_EQ(number_after(report, "Event count (approx.): "),
		  samples * hang_period_ns());
	RETRY_IF_FEWER(in_user, 10);
	EXPECT_SHARE(in_loop, in_user, HOT_PERCENT);
	EXPECT_CONTAINS(line_with(report, " chain_inner\n"),
			case_printf(" %.2f%% ",
				    100.0 * (double)in_loop / (double)samples));
	EXPECT_CONTAINS(
		report->data,
		case_printf("chain_inner\n%12schain_middle\n%12schain_outer\n",
			    "", ""));
	EXPECT_CONTAINS(line_of_thread(report, worker), "is running");
	expect_waiting(report, leader);
}

static void test_blocked(void)
{
	struct workload *task = workload_new();
	const struct strbuf *report;
	struct strbuf *saved = case_strbuf();
	const char *dir = scratch_dir();
	char *path;

	block(task);
	report = profile_of(task->pid);
	require_whole(report);
	EXPECT_EQ(number_after(report, "Samples: "), 0);
	expect_waiting(report, task);
	EXPECT_OK(sys_result(kill(task->pid, 0)));

	EXPECT_OK(hang_save(dir, "blocked", task->pid, report, &path));
	defer(free, path);
	EXPECT_STREQ(path, case_printf("%s/blocked-%d.sample", dir, task->pid));
	MUST(file_read(AT_FDCWD, path, saved));
	EXPECT_STREQ(strbuf_str(saved), report->data);
}

/* A task can go at any stage, so take one at each: dying, dead and reaped. */
static void test_vanished(void)
{
	struct workload *task = workload_new();
	const struct strbuf *report;
	siginfo_t death;

	workload_start(task, burn_then_exit, 3 * NSEC_PER_MSEC);
	require_whole(profile_of(task->pid));

	MUST_SYS(waitid(P_PID, task->pid, &death, WEXITED | WNOWAIT));
	report = profile_of(task->pid);
	require_whole(report);
	EXPECT_CONTAINS(line_of_thread(report, task), "has already gone");

	MUST_SYS(waitid(P_PID, task->pid, &death, WEXITED));
	report = profile_of(task->pid);
	EXPECT_EQ(number_after(report, "Samples: "), 0);
	EXPECT_CONTAINS(report->data,
			case_printf("Process %d has already gone", task->pid));
}

static void probe_minizip(void)
{
#ifdef WITHOUT_MINIZIP
	skip("the runner was built without minizip");
#endif
}

static const struct need need_minizip = {
	.name = "minizip",
	.summary = "a runner that can zip",
	.remedy = "build with minizip",
	.probe = probe_minizip,
};

#ifdef WITHOUT_MINIZIP
#define test_zipped probe_minizip
#else
static void close_zip(void *zip)
{
	unzClose(zip);
}

static const char *unzip(const char *path, const char *member, size_t size)
{
	unzFile zip = unzOpen(path);
	char *text = case_alloc(size + 2, 1);

	ASSERT_PTR(zip);
	defer(close_zip, zip);
	ASSERT_EQ(unzLocateFile(zip, member, 0), UNZ_OK);
	ASSERT_EQ(unzOpenCurrentFile(zip), UNZ_OK);
	EXPECT_EQ(unzReadCurrentFile(zip, text, size + 1), size);
	/* This is where the checksum is compared. */
	EXPECT_EQ(unzCloseCurrentFile(zip), UNZ_OK);
	return text;
}

static void test_zipped(void)
{
	/* Each takes a line of over 80 bytes, whatever /proc hides. */
	const long threads = HANG_ZIP_THRESHOLD / 80;
	struct workload *task = workload_new();
	struct strbuf *report = case_strbuf();
	const char *dir = scratch_dir();
	const char *name = case_printf("zipped-%d.sample", task->pid);
	char *path;

	/* Up front, as to run out of tasks would also hurt the other cases. */
	need_tasks.probe();
	require_descriptors(threads + PROFILE_DESCRIPTORS);
	MUST(workload_do(task, start_waiting_threads, threads));
	append_profile(task->pid, report);
	require_whole(report);
	ASSERT_GT(report->len, HANG_ZIP_THRESHOLD);

	EXPECT_OK(hang_save(dir, "zipped", task->pid, report, &path));
	defer(free, path);
	EXPECT_STREQ(path, case_printf("%s/%s.zip", dir, name));
	EXPECT(!strcmp(unzip(path, name, report->len), report->data));
}
#endif

static void probe_task_state(void)
{
	const struct workload *task = workload_new();
	const int dir = defer_close(MUST(proc_open(task->pid)));
	char line[32];
	const int err = file_read_line(dir, "syscall", line, sizeof(line));

	if (err == -EPERM || err == -EACCES)
		skip("no permission to see where a child waits");
	MUST(err);
}

static const struct need need_task_state = {
	.name = "task_state",
	.summary = "reading /proc/PID/syscall of a child",
	.remedy = "kernel.yama.ptrace_scope<=1 or CAP_SYS_PTRACE",
	.implies = &need_proc,
	.probe = probe_task_state,
};

static const struct test_case cases[] = {
	CASE(1, spinning,
	     "A hang profile shows the spinning and the blocked thread",
	     NEEDS(&need_task_state, &need_call_chains),
	     .faults = "alter:sample.callchain period:double",
	     .features = "callchain"),
	CASE(2, blocked, "A hang profile shows where a blocked process waits",
	     NEEDS(&need_task_state, &need_scratch, &need_port),
	     .faults = "refuse:cpu-clock", .features = "callchain"),
	CASE(3, vanished, "A hang profile copes with a target that vanishes",
	     NEEDS(&need_proc), .faults = "errno:ESRCH"),
	CASE(4, zipped, "A large hang profile is zipped and reads back",
	     NEEDS(&need_minizip, &need_task_state, &need_scratch),
	     .faults = "refuse:cpu-clock"),
};

SUITE(4, hang, "Profile a hung test", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/callchain.c",
      .features = "sampling");

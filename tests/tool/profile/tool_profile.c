// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "profile" of libbpf-tools, put through the checks of suite 1. It samples
 * every CPU and picks out the process itself, so each case runs alone.
 */
#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "case/core.h"
#include "case/pacing.h"
#include "case/tasks.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "subject/bpf/ids.h"
#include "subject/bpf/skeleton.h"
#include "subject/dd_stacks.h"
#include "subject/environment.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/proc.h"
#include "workloads/dd.h"

#define DD_NAME "profiled_dd"
#define LOOK_EVERY_MS 2
/* Twice what a case needs, as collisions and rounding take some. */
#define PERIODS_RUN ((u64)2 * PROFILE_SAMPLES)
/* The kernel refuses a frequency over its limit, which may fall meanwhile. */
#define PERIOD_NS (2 * clock_period_ns())

/* What /proc shows in @name, or "" once the process has gone. */
static const char *proc_text(pid_t pid, const char *name)
{
	struct strbuf *text = case_strbuf();
	const int dir = proc_open(pid);

	if (dir >= 0) {
		file_read(dir, name, text);
		close(dir);
	}
	return strbuf_str(text);
}

static void release_pids(void *pids)
{
	pid_list_release(pids);
}

static bool sleeps_until_interrupt(pid_t pid)
{
	const char *status = proc_text(pid, "status");
	const char **caught = text_match(status, "^SigCgt:\t([0-9a-f]+)");

	return caught && text_match(status, "^State:\tS") &&
	       (strtoull(caught[1], NULL, 16) & BIT_ULL(SIGINT - 1));
}

/* The fdinfo of all its descriptors. */
static const char *descriptors_of(pid_t pid)
{
	struct strbuf *text = case_strbuf();
	const int process = proc_open(pid);
	struct dirent **names = NULL;
	int nr = scandirat(process, "fdinfo", &names, NULL, NULL);

	while (nr-- > 0) {
		file_read(process, case_printf("fdinfo/%s", names[nr]->d_name),
			  text);
		free(names[nr]);
	}
	free(names);
	if (process >= 0)
		close(process);
	return strbuf_str(text);
}

/*
 * It gives no sign of being ready, but catches SIGINT once it has attached and
 * then sleeps. The given program may be a script that runs the real one.
 * Returns the descriptors of that, or NULL if there is none yet.
 */
static const char *ready_profiler(struct perf *profile)
{
	struct pid_list *family =
		defer(release_pids, case_alloc(1, sizeof(*family)));

	pid_list_add(family, perf_read(profile)->pid);
	MUST(proc_descendants(profile->pid, family));
	for (size_t i = 0; i < family->nr; i++) {
		const char *held = sleeps_until_interrupt(family->pids[i]) ?
					   descriptors_of(family->pids[i]) :
					   "";

		if (strstr(held, "prog_id:"))
			return held;
	}
	poll(NULL, 0, LOOK_EVERY_MS);
	return NULL;
}

static struct perf *start_profile(pid_t pid, const char *options)
{
	struct perf *profile =
		perf_command("-f -F %llu -p %d", NSEC_PER_SEC / PERIOD_NS, pid);

	profile->tool = TOOL_BPF_PROFILE;
	perf_add_words(profile, options);
	perf_start(profile);
	AWAIT(ready_profiler(profile));
	return profile;
}

static struct workload *new_dd(void)
{
	struct workload *dd = perf_target(workload_new());

	workload_rename(dd, DD_NAME);
	return dd;
}

struct quota {
	const struct workload *dd;
	u64 cpu_ns;
};

static bool quota_used(void *context)
{
	const struct quota *quota = context;

	return workload_cpu_ns(quota->dd) >= quota->cpu_ns;
}

static void run_dd(struct workload *dd)
{
	struct quota quota = { dd,
			       workload_cpu_ns(dd) + PERIODS_RUN * PERIOD_NS };

	workload_start(dd, dd_main, 0);
	workload_run_until(dd, PERIODS_RUN, quota_used, &quota);
	workload_stop(dd);
}

/* Folded frames go from the outermost inwards. */
static struct frames unfold(struct texts names, size_t first, size_t end)
{
	struct frames frames = {};

	while (end-- > first && frames.nr < FRAMES_MAX) {
		if (!strstr(names.at[end], "[Missed "))
			frames.symbols[frames.nr++] = names.at[end];
	}
	return frames;
}

/* "comm;user frames;-;kernel frames count", or one half and no "-". */
static void add_line(struct dd_totals *totals, const char *line,
		     enum frame_kinds lone_half)
{
	const char **field = ASSERT_MATCH(line, "^(.*) ([0-9]+)$");
	const struct texts names = text_fields(field[1], ';');
	struct frames user, kernel;
	size_t dash = 1;

	EXPECT_STREQ(names.at[0], DD_NAME);
	while (dash < names.nr && strcmp(names.at[dash], "-") != 0)
		dash++;
	user = unfold(names, 1, dash);
	kernel = unfold(names, dash + 1, names.nr);
	if (dash == names.nr && lone_half == KERNEL_FRAMES) {
		kernel = user;
		user.nr = 0;
	}
	dd_totals_add(totals, &kernel, &user, text_number(field[2]));
}

static struct dd_totals finish(struct perf *profile, enum frame_kinds lone_half)
{
	const struct texts lines = text_lines(perf_interrupt(profile)->out);
	struct dd_totals totals = {};

	for (size_t i = 0; i < lines.nr; i++)
		add_line(&totals, lines.at[i], lone_half);
	note("%llu samples in %zu stacks", totals.all, lines.nr);
	return totals;
}

/* It comes after every check that a single stack can fail. */
static void require_samples(const struct dd_totals *totals)
{
	/* Chance takes some of the periods that dd ran for, but not all. */
	ASSERT_GT(totals->all, 0);
	RETRY_IF_FEWER(totals->all, PROFILE_SAMPLES);
}

static struct perf *profile_dd(struct workload *dd, const char *options)
{
	struct perf *profile = start_profile(dd->pid, options);

	run_dd(dd);
	return profile;
}

static void test_stacks(void)
{
	const struct dd_totals totals =
		finish(profile_dd(new_dd(), "-d"), USER_FRAMES);

	require_samples(&totals);
	expect_dd_under_calls(&totals);
}

static void test_kernel_only(void)
{
	struct perf *profile = profile_dd(new_dd(), "-d -K");
	const struct dd_totals totals = finish(profile, KERNEL_FRAMES);

	EXPECT_EQ(totals.with_user, 0);
	/* The kernel's deadline I/O scheduler has this prefix too. */
	EXPECT_EQ(text_grep(profile->out, ";dd_(read|write|copy|main)[; ]").nr,
		  0);
	require_samples(&totals);
	expect_dd_in_calls(&totals);
}

static void test_user_only(void)
{
	struct perf *profile = profile_dd(new_dd(), "-d -U");
	const struct dd_totals totals = finish(profile, USER_FRAMES);

	EXPECT_EQ(totals.with_kernel, 0);
	EXPECT_EQ(text_grep(profile->out, "sys_(read|write)").nr, 0);
	require_samples(&totals);
	EXPECT_SHARE(totals.in_dd, totals.with_user, IN_CALL_PERCENT);
}

static void add_ids(struct bpf_ids *ids, const char *descriptors,
		    const char *field, enum bpf_id_kind kind)
{
	const struct texts lines =
		text_grep(descriptors, case_printf("^%s:\t[1-9]", field));

	for (size_t i = 0; i < lines.nr; i++)
		bpf_ids_add(ids, kind,
			    (u32)text_number(text_words(lines.at[i]).at[1]));
}

static void test_no_leak(void)
{
	struct perf *profile = start_profile(new_dd()->pid, "");
	const char *descriptors = ready_profiler(profile);
	struct bpf_ids ids = {};

	ASSERT_PTR(descriptors);
	add_ids(&ids, descriptors, "map_id", MAP_ID);
	EXPECT_GT(ids.nr, 0);
	add_ids(&ids, descriptors, "prog_id", PROGRAM_ID);
	add_ids(&ids, descriptors, "link_id", LINK_ID);
	perf_interrupt(profile);
	bpf_ids_await_freed(&ids);
}

/* The pid is only a filter to it, so there is no error; nor must anything match. */
static void test_bad_pid(void)
{
	struct workload *dd = new_dd();
	struct perf *astray = start_profile(MISSING_PID, "");
	const struct dd_totals control =
		finish(profile_dd(dd, "-d"), USER_FRAMES);

	EXPECT_EQ(text_lines(perf_interrupt(astray)->out).nr, 0);
	require_samples(&control);
}

/* It reads the mappings last of all, so only kernel frames can have names. */
static void test_target_exit(void)
{
	struct workload *dd = new_dd();
	struct perf *profile = profile_dd(dd, "-d");
	struct dd_totals totals;

	workload_exit(dd);
	/* A task that is on its way out has no user stack, and so no "-". */
	totals = finish(profile, KERNEL_FRAMES);
	require_samples(&totals);
	expect_dd_in_calls(&totals);
}

#define PROFILE_NEEDS(first)                                          \
	NEEDS(first, &need_cpu_wide, &need_kallsyms, &need_perf_tool, \
	      &need_call_chains)

static const struct test_case cases[] = {
	CASE(1, stacks,
	     "The profile tool shows user frames under the system call",
	     PROFILE_NEEDS(&need_bpf), .exclusive = true,
	     .faults =
		     "kernel:bpf:swap-stacks kernel:bpf:reverse-stacks any:other-task",
	     .features = "callchain"),
	CASE(2, kernel_only, "profile -K prints no user frames",
	     PROFILE_NEEDS(&need_bpf), .exclusive = true,
	     .faults = "any:ignore:-K kernel:bpf:swap-stacks",
	     .features = "callchain"),
	CASE(3, user_only, "profile -U prints no kernel frames",
	     PROFILE_NEEDS(&need_bpf), .exclusive = true,
	     .faults = "any:ignore:-U kernel:bpf:reverse-stacks",
	     .features = "callchain"),
	CASE(4, no_leak, "The profile tool leaves none of its BPF objects",
	     PROFILE_NEEDS(&need_bpf_ids), .exclusive = true,
	     .faults = "kernel:bpf:outlive"),
	CASE(5, bad_pid, "profile -p of a missing process prints no stacks",
	     PROFILE_NEEDS(&need_bpf), .exclusive = true,
	     .faults = "any:stray-stack"),
	CASE(6, target_exit,
	     "The profile tool keeps the samples of a dead target",
	     PROFILE_NEEDS(&need_bpf), .exclusive = true,
	     .faults = "any:unknown-frames any:no-stacks",
	     .features = "callchain"),
};

SUITE(37, tool_profile, "Check the profile tool of libbpf-tools", cases,
      .tool = TOOL_BPF_PROFILE,
      .kernel_files = "kernel/trace/bpf_trace.c "
		      "kernel/bpf/stackmap.c",
      .features = "bpf sampling tool");

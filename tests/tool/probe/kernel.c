// SPDX-License-Identifier: GPL-2.0-only
/* perf probe on the kernel's function for open(). */
#include <fcntl.h>
#include <string.h>

#include "case/core.h"
#include "case/tasks.h"
#include "subject/trace/probe.h"
#include "tool/probe/tool_probe.h"

#define FUNCTION "do_sys_openat2"
#define PATH "/proc/self/no such file"
#define PATH_BY_NUMBER FUNCTION " pathname=+0($arg2):ustring"

static long fail_to_open(long nr)
{
	/* On the stack, because a probe cannot read a page that is not yet mapped. */
	const char path[] = PATH;

	while (nr--)
		open(path, O_RDONLY | O_NOCTTY);
	return 0;
}

static struct perf *adder(struct probe probe, const char *place)
{
	return perf_command("probe --no-inlines --add=%s:%s=%s", probe.group,
			    probe.event, place);
}

void test_kernel(void)
{
	const struct probe probe = new_probe();
	const char *both = case_printf("%s:%s*", probe.group, probe.event);
	struct perf *stat = perf_command("stat -x; -e %s", both);
	struct perf *forced = adder(probe, FUNCTION);
	struct workload *task;

	remove_later(probe, "_1");
	EXPECT_CONTAINS(perf_wait(adder(probe, FUNCTION))->err,
			"(on " FUNCTION ")");
	perf_add(forced, "--force");
	perf_wait(forced);
	EXPECT_EQ(text_grep(perf_run("probe --list=%s", both)->out,
			    "\\(on " FUNCTION "[@)]")
			  .nr,
		  2);
	EXPECT_EQ(text_grep(perf_run("list %s", both)->out,
			    "perf_runner.*\\[Tracepoint event]")
			  .nr,
		  2);

	task = perf_launch_disabled(stat);
	perf_control(stat, "enable");
	workload_do(task, fail_to_open, CALLS);
	perf_control(stat, "disable");
	finish_recording(stat, task);
	EXPECT_EQ(
		text_grep(stat->err, case_printf("^%d;;perf_runner", CALLS)).nr,
		2);

	EXPECT_EQ(text_grep(perf_run("probe --del=%s", both)->err,
			    "^Removed event")
			  .nr,
		  2);
	EXPECT(!exists(probe, "") && !exists(probe, "_1"));
}

static void expect_hits(struct probe probe, const char *place,
			const char *pattern)
{
	const char *out;

	perf_wait(adder(probe, place));
	record_hits(case_printf("%s:*", probe.group), fail_to_open);
	out = perf_run("script")->out;
	EXPECT_EQ(text_lines(out).nr, CALLS);
	EXPECT_EQ(text_grep(out, pattern).nr, CALLS);
}

void test_kernel_return(void)
{
	const struct probe probe = new_probe();

	remove_later(probe, "__return");
	expect_hits(
		probe, FUNCTION "%return $retval:s32",
		case_printf("__return: \\([0-9a-f]+ <- [0-9a-f]+\\) arg1=%d$",
			    -ENOENT));
}

/* Kprobes call that function themselves. */
void test_kernel_blacklist(void)
{
	const struct probe probe = new_probe();

	ASSERT_MATCH(perf_refused(adder(probe, "get_kprobe"))->err,
		     "is blacklisted|Invalid argument");
	EXPECT(!exists(probe, ""));
}

void test_kernel_string(void)
{
	expect_hits(new_probe(), PATH_BY_NUMBER, " pathname=\"" PATH "\"$");
}

void test_kernel_variables(void)
{
	const struct probe probe = new_probe();
	const char *out = perf_run("probe --no-inlines --definition=%s",
				   "vfs_[rw]??[dt]* $params")
				  ->out;

	ASSERT_MATCH(out, "^p:probe/vfs_read .* file=.* buf=.* count=.* pos=");
	ASSERT_MATCH(out, "^p:probe/vfs_write .* file=.* buf=.* count=.* pos=");
	ASSERT_MATCH(perf_refused(adder(probe, FUNCTION " nonesuch"))->err,
		     "Failed to find.*'nonesuch'");
	expect_hits(probe, FUNCTION " pathname=filename:ustring",
		    " pathname=\"" PATH "\"$");
	EXPECT_CONTAINS(perf_run("probe --list=%s:*", probe.group)->out,
			"fs/open.c with pathname)");
}

/* Without BPF, perf trace gets its paths from any probe with such a name. */
void test_kernel_trace(void)
{
	const struct probe probe = { "probe", "vfs_getname_runner" };
	struct perf *trace = perf_command("trace -m 16 -e openat");
	struct workload *task;

	remove_later(probe, "");
	perf_wait(adder(probe, PATH_BY_NUMBER));
	trace->without_bpf = true;
	/* It joins events in the order that it reads them. */
	stay_on_this_cpu();
	task = perf_launch(trace);
	workload_do(task, fail_to_open, 1);
	AWAIT(strstr(perf_read(trace)->err, "NOCTTY"));
	workload_exit(task);
	ASSERT_MATCH(perf_wait(trace)->err,
		     "openat\\(dfd: CWD, filename: \"?" PATH
		     "\"?, flags: [A-Z|]*NOCTTY");
}

static void probe_vmlinux(void)
{
	struct perf *perf = perf_command("probe --vars=" FUNCTION);

	perf->expected_status = PERF_ANY_STATUS;
	if (text_match(perf_wait(perf)->err,
		       "Failed to find the path for|has no debug information"))
		skip("perf finds no vmlinux with debug information");
}

const struct need need_vmlinux = {
	.name = "vmlinux",
	.summary = "the DWARF of the running kernel",
	.remedy = "put its vmlinux in /boot, or install its debug package",
	.implies = &need_kprobes,
	.probe = probe_vmlinux,
};

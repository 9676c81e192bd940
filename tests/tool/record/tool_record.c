// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf record, read back by report and script. Where it samples a clock we
 * sample the same task ourselves and judge that first: a failure after that
 * point is the tool's, not the kernel's.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "case/core.h"
#include "case/tasks.h"
#include "perftool/recording.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/samples.h"
#include "tool/record/script_output.h"
#include "tool/record/tool_record.h"
#include "util/seccomp.h"
#include "workloads/dd.h"
#include "workloads/registers.h"
#include "workloads/spin.h"
#include "workloads/touch.h"

/*
 * So many of ours that the workload's start-up is a small share of perf's, and
 * that perf cannot have too few by chance: its ring holds enough without a read.
 */
#define OWN_SAMPLES ((size_t)4 * ENOUGH_SAMPLES)
/* Two clocks at the full rate leave an emulated CPU no time for user mode. */
#define PERIOD_NS (2 * clock_period_ns())
#define NEW_NAME "new_name"
/* Each has a copy of the stack, and all must fit the ring. */
#define UNWOUND_TOUCHES 10

static struct perf *clock_recorder(const char *options)
{
	struct perf *record = recorder(options);

	perf_add(record, "-e cpu-clock:u -c %llu", PERIOD_NS);
	return record;
}

/* Spins in @function, whose samples must lie in @symbol. Returns our own. */
static struct records spin(struct workload *task, workload_fn function,
			   const char *symbol)
{
	struct perf_event_attr attr = user_clock_attr();
	struct records samples;

	attr.sample_period = PERIOD_NS;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	samples = capture_run(capture_task(&attr, task), task, function,
			      OWN_SAMPLES);
	if (!EXPECT_SHARE(samples_in(samples, symbol).nr, samples.nr,
			  HOT_PERCENT))
		FAIL("our own capture misses %s, so perf is not at fault",
		     symbol);
	return samples;
}

/* The same, with a @record that was started disabled. */
static struct records record_spin(struct perf *record, struct workload *task,
				  workload_fn function, const char *symbol)
{
	struct records samples;

	perf_control(record, "enable");
	samples = spin(task, function, symbol);
	perf_control(record, "disable");
	return samples;
}

/*
 * Our own capture had several times as many, at the same period and in the same
 * time. So chance explains a shortage only if a ring of perf's was full.
 */
static void require_samples(u64 samples, const struct perf *reader)
{
	if (text_match(reader->err, " lost [1-9][0-9]* chunks") ||
	    text_match(reader->out, "^# Total Lost Samples: [1-9]"))
		RETRY_IF_FEWER(samples, ENOUGH_SAMPLES);
	ASSERT_GE(samples, ENOUGH_SAMPLES);
}

static void expect_first(struct report report, const char *symbol)
{
	EXPECT_STREQ(report.rows[0].dso, own_dso());
	EXPECT_STREQ(report.rows[0].symbol, symbol);
}

static struct report expect_top(const char *options, const char *symbol)
{
	struct perf *perf = reporter(options);
	const struct report report = read_report(perf);

	require_samples(report.samples, perf);
	expect_first(report, symbol);
	return report;
}

static void expect_hot(const char *options, const char *symbol)
{
	const struct report report = expect_top(options, symbol);

	EXPECT_SHARE(report_samples_in(report, symbol), report.samples,
		     HOT_PERCENT);
}

/* It also samples the exec, and the kernel where permitted: so only the top. */
static void test_defaults(void)
{
	struct perf *record = perf_command("record");
	struct workload *task = perf_launch(record);
	struct report report;

	spin(task, hot_loop, "hot_loop");
	finish_recording(record, task);
	report = read_report(reporter(""));
	/* The kernel may take longer than this to find the period of cycles. */
	if (!text_match(perf_run("evlist")->out, "-clock"))
		RETRY_IF_FEWER(report.samples, ENOUGH_SAMPLES);
	ASSERT_GE(report.samples, ENOUGH_SAMPLES);
	expect_first(report, "hot_loop");
}

static void test_per_thread(void)
{
	struct perf *record = clock_recorder("--per-thread");
	struct workload *task = perf_launch(record);
	struct resolver *ours =
		spin(task, hot_loop, "hot_loop").capture->resolver;
	struct texts lines;
	u64 hot = 0;

	finish_recording(record, task);
	lines = text_lines(perf_run("script -F tid,ip,sym")->out);
	for (size_t i = 0; i < lines.nr; i++) {
		const char **field = ASSERT_MATCH(
			lines.at[i], "^ *([0-9]+) +([0-9a-f]+) (.+)$");
		const bool named_hot = !strcmp(field[3], "hot_loop");
		const char *symbol =
			resolve(ours, task->pid, 0, text_hex(field[2])).symbol;

		EXPECT_EQ(text_number(field[1]), task->tid);
		if (named_hot || !strcmp(symbol, "hot_loop"))
			EXPECT_STREQ(field[3], symbol);
		hot += named_hot;
	}
	EXPECT_EQ(expect_top("", "hot_loop").rows[0].samples, hot);
}

static void test_attach(void)
{
	struct perf *record = clock_recorder("--per-thread");
	struct workload *leader = perf_target(workload_new());
	struct workload *thread = workload_thread(leader);

	perf_add(record, "-p %d", leader->pid);
	perf_start_disabled(record);
	record_spin(record, leader, hot_loop, "hot_loop");
	record_spin(record, thread, crc_loop, "crc_loop");
	stop_recording(record);

	expect_hot(case_printf("--tid=%d", leader->tid), "hot_loop");
	expect_hot(case_printf("--tid=%d", thread->tid), "crc_loop");
}

static void expect_planted(const char *line)
{
	const struct texts words = text_words(line);

	for (size_t i = 0; i < NR_PLANTED; i++) {
		const struct planted_register *want = &planted_registers[i];
		const size_t len = strlen(want->name);
		const char *value = "missing";

		for (size_t w = 0; w < words.nr; w++) {
			if (!strncasecmp(words.at[w], want->name, len) &&
			    words.at[w][len] == ':')
				value = words.at[w] + len + 1;
		}
		if (!EXPECT_STREQ(value, case_printf("0x%llx", want->value)))
			FAIL("register %s is wrong", want->name);
	}
}

static void test_registers(void)
{
	struct perf *record = clock_recorder("--per-thread -o -");
	struct perf *script = perf_command("script -i - -F ip,iregs");
	struct strbuf *names = case_strbuf();
	struct workload *task;
	struct resolver *ours;
	size_t planted = 0;
	struct texts all;

	for (size_t i = 0; i < NR_PLANTED; i++)
		strbuf_addf(names, "%s%s", i ? "," : "",
			    planted_registers[i].name);
	perf_add(record, "--intr-regs=%s", strbuf_str(names));
	perf_pipe(record, script);
	perf_start(script);
	task = perf_launch_disabled(record);
	ours = record_spin(record, task, plant_registers, "planted_loop")
		       .capture->resolver;
	finish_recording(record, task);

	all = text_lines(perf_wait(script)->out);
	for (size_t i = 0; i < all.nr; i++) {
		const u64 ip = text_hex(
			ASSERT_MATCH(all.at[i], "^ *([0-9a-f]+)( |$)")[1]);

		if (strcmp(resolve(ours, task->pid, 0, ip).symbol,
			   "planted_loop") != 0)
			continue;
		expect_planted(all.at[i]);
		planted++;
	}
	require_samples(all.nr, script);
	EXPECT_SHARE(planted, all.nr, HOT_PERCENT);
}

/* perf once took a rename for an exec, and forgot the mappings. */
static void test_rename(void)
{
	struct perf *record = clock_recorder("");
	struct workload *task = perf_launch(record);

	workload_rename(task, NEW_NAME);
	spin(task, crc_loop, "crc_loop");
	finish_recording(record, task);
	EXPECT_STREQ(expect_top("", "crc_loop").rows[0].comm, NEW_NAME);
}

static void test_callchain(void)
{
	const char *const *chain =
		CHAIN("chain_inner", "chain_middle", "chain_outer");
	struct perf *record = clock_recorder(USER_CHAINS);
	struct workload *task = perf_launch_disabled(record);
	const struct records ours =
		record_spin(record, task, chain_outer, "chain_inner");
	struct chains chains;

	if (!EXPECT_SHARE(samples_under(ours, chain).nr, ours.nr, HOT_PERCENT))
		FAIL("our own capture misses the chain, so perf is not at fault");
	finish_recording(record, task);
	chains = script_chains(chain);
	ASSERT_GE(chains.all, ENOUGH_SAMPLES);
	EXPECT_SHARE(chains.matching, chains.all, HOT_PERCENT);
}

static void test_dwarf(void)
{
	struct perf *record =
		fault_recorder("--call-graph=dwarf,2048 --user-callchains");
	struct workload *task = launch_toucher(record);
	struct chains chains;

	touch_while_enabled(record, task, UNWOUND_TOUCHES, 0);
	finish_recording(record, task);
	chains = script_chains(
		CHAIN("touch_pages", "touch_middle", "touch_outer"));
	EXPECT_EQ(chains.all, UNWOUND_TOUCHES);
	EXPECT_EQ(chains.matching, UNWOUND_TOUCHES);
}

static void test_addresses(void)
{
	struct perf *record = fault_recorder("--data");
	struct workload *task = launch_toucher(record);

	touch_while_enabled(record, task, 8, 3);
	finish_recording(record, task);
	EXPECT_STREQ(script_pages(FAULT_EVENT, task), "0 1 2 3 4 5 6 7 0 1 2");
}

static void test_threads(void)
{
	struct perf *record = fault_recorder("--threads=package");

	record_touches(record);
	expect_touches(reporter(""));
	EXPECT_OK(sys_result(access(perf_path("perf.data/data"), R_OK)));
}

/* The workload is no child of perf's, so only -a can have found it. */
static void record_system_wide(const char *options)
{
	struct perf *record = clock_recorder(options);
	struct workload *task = perf_target(workload_new());
	const int cpu = workload_pin(task, allowed_cpu(1));

	/* Other tasks fill these rings too, and must not crowd out a mapping. */
	perf_add(record, "--all-cpus -m 512K --no-buildid --synth=no");
	perf_start_disabled(record);
	perf_control(record, "enable");
	/* With nothing taken from /proc, only an exec shows its mappings. */
	workload_exec(task);
	/* report merges the rows of namesakes before it applies --pid. */
	workload_rename(task, case_printf("spin%d", task->pid));
	spin(task, hot_loop, "hot_loop");
	stop_recording(record);
	expect_top(case_printf("--pid=%d --cpu=%d", task->pid, cpu),
		   "hot_loop");
}

static void test_system_wide(void)
{
	record_system_wide("");
}

static void test_system_wide_threads(void)
{
	record_system_wide("--threads=cpu");
}

static void test_cgroup(void)
{
	const struct cgroup *cgroup = cgroup_new(NULL);
	struct workload *task = perf_target(workload_new_in_cgroup(cgroup->fd));
	struct perf *record = fault_recorder("--all-cgroups");
	const char *out, *row;

	warm_up_toucher(task);
	perf_add(record, "-p %d", task->pid);
	perf_start_disabled(record);
	touch_while_enabled(record, task, TOUCHES, 0);
	stop_recording(record);

	out = perf_run("report --stdio -n --sort=cgroup,symbol")->out;
	row = case_printf("%% +%d +/(.*/)?%s +\\[.\\] ([^ ]+)", TOUCHES,
			  cgroup->name);
	EXPECT_STREQ(own_symbol(ASSERT_MATCH(out, row)[2]), "touch_pages");
}

/* dd is nearly always in a system call, under dd_copy(). */
static void test_kernel(void)
{
	struct perf *record = recorder("-g -e cpu-clock");
	struct perf_event_attr attr = user_clock_attr();
	const char *kernel_mark;
	struct dd_totals totals;
	struct workload *dd;

	record->without_kallsyms = false;
	perf_add(record, "-c %llu", PERIOD_NS);
	dd = perf_launch_disabled(record);
	perf_control(record, "enable");
	attr.sample_period = PERIOD_NS;
	attr.exclude_kernel = 0;
	capture_run(capture_task(&attr, dd), dd, dd_main, OWN_SAMPLES);
	finish_recording(record, dd);

	totals = script_dd_totals();
	ASSERT_GE(totals.all, ENOUGH_SAMPLES);
	EXPECT_SHARE(totals.with_kernel, totals.all, IN_CALL_PERCENT);
	expect_dd_under_calls(&totals);
	kernel_mark =
		ASSERT_MATCH(perf_run("report --stdio -g none")->out,
			     "% .* \\[kernel\\.[a-z]+] +(\\[.]) .*sys_read")[1];
	XFAIL("perf-kernel-mark", EXPECT_STREQ(kernel_mark, "[k]"));
}

static void probe_unwinder(void)
{
	if (perf_built_without("dwarf-unwind") ||
	    (perf_built_without("libdw-dwarf-unwind") &&
	     perf_built_without("libunwind")))
		skip("this perf was built without a DWARF unwinder");
}

const struct need need_perf_unwinder = {
	.name = "perf_unwinder",
	.summary = "a perf that unwinds stacks with DWARF",
	.remedy = "build perf with libdw or libunwind",
	.implies = &need_perf_tool,
	.probe = probe_unwinder,
};

PERF_OPTION_NEED(perf_threads, "record", "--threads");

PERF_NEED(file_handles, NULL,
	  "the handles from which perf takes the ids of cgroups",
	  "CONFIG_FHANDLE=y; allow name_to_handle_at in seccomp")
{
	struct file_handle empty = {};
	int mount_id;

	if (seccomp_kills(SYS_name_to_handle_at) ||
	    (name_to_handle_at(AT_FDCWD, "/", &empty, &mount_id, 0) &&
	     (errno == ENOSYS || errno == EPERM)))
		skip("name_to_handle_at is missing, or hidden by a seccomp filter");
}

static const struct test_case cases[] = {
	CASE(1, defaults, "perf record with no options finds the hot function",
	     NEEDS(&need_perf_tool),
	     .faults = "report:blank-symbol report:empty"),
	CASE(2, per_thread, "perf record --per-thread names each ip as we do",
	     NEEDS(&need_perf_symbols),
	     .faults = "script:wrong-symbol report:more-samples report:empty"),
	CASE(3, attach, "perf record -p tells two running threads apart",
	     NEEDS(&need_perf_tool),
	     .faults = "report:ignore:--tid record:leader-only"),
	CASE(4, registers, "perf script prints the interrupted registers",
	     NEEDS(&need_perf_tool, &need_no_lockdown, &need_port),
	     .faults =
		     "script:wrong-register script:drop-register script:cut-short"),
	CASE(5, rename, "perf report resolves samples after a rename",
	     NEEDS(&need_perf_tool),
	     .faults = "report:unknown-symbol report:old-name",
	     .features = "sideband"),
	CASE(6, callchain, "perf script lists the callers in order",
	     NEEDS(&need_perf_symbols, &need_call_chains),
	     .faults = "record:ignore:-g script:drop-frame script:cut-short",
	     .features = "callchain"),
	CASE(7, dwarf, "perf script unwinds copies of the stack",
	     NEEDS(&need_perf_unwinder), .faults = "script:drop-frame",
	     .features = "callchain"),
	CASE(8, addresses, "perf script prints the address of each fault",
	     NEEDS(&need_perf_tool),
	     .faults = "script:drop-sample script:wrong-address"),
	CASE(9, threads, "perf record --threads keeps every sample",
	     NEEDS(&need_perf_threads),
	     .faults = "record:ignore:--threads record:half-rate"),
	CASE(10, system_wide, "perf record -a finds a task on its CPU",
	     NEEDS(&need_perf_tool, &need_cpu_wide), .exclusive = true,
	     .faults = "report:blank-symbol report:other-task"),
	CASE(11, system_wide_threads,
	     "perf record -a with a thread for each CPU does too",
	     NEEDS(&need_perf_threads, &need_cpu_wide), .exclusive = true,
	     .faults = "report:unknown-symbol"),
	CASE(12, cgroup, "perf report names the cgroup of each sample",
	     NEEDS(&need_whole_proc, &need_cgroup, &need_file_handles),
	     .faults = "report:unknown-cgroup", .features = "cgroup"),
	CASE(13, filter,
	     "perf record --filter keeps just the samples that match",
	     NEEDS(&need_perf_tool, &need_perf_skeletons, &need_perf_filters),
	     .faults = "record:no-filter record:filter-or-as-and",
	     .features = "bpf filter"),
	CASE(14, filter_fields,
	     "perf record refuses a filter on a missing field",
	     NEEDS(&need_perf_tool, &need_perf_skeletons, &need_perf_filters),
	     .faults = "record:no-filter record:blank-field",
	     .features = "bpf filter"),
	CASE(15, off_cpu, "perf record --off-cpu times the sleep of a child",
	     NEEDS(&need_perf_tool, &need_perf_skeletons, &need_host_pids,
		   &need_task_storage),
	     .faults =
		     "script:shorter-period script:longer-period script:clipped-period",
	     .features = "bpf inherit"),
	CASE(16, kernel, "perf script joins kernel frames to their user frames",
	     NEEDS(&need_perf_symbols, &need_kernel, &need_kallsyms,
		   &need_call_chains),
	     .faults =
		     "script:wrong-call script:unknown-kernel report:user-mark",
	     .features = "callchain"),
};

SUITE(30, tool_record, "Check perf record, report and script", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-record.c",
      .features = "sampling tool");

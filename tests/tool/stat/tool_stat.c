// SPDX-License-Identifier: GPL-2.0-only
/* perf stat prints the right counts for a known amount of work. */
#include <string.h>
#include <unistd.h>

#include "case/tasks.h"
#include "observe/image.h"
#include "subject/cgroup.h"
#include "subject/trace/tracepoint.h"
#include "tool/stat/places.h"
#include "tool/stat/tool_stat.h"
#include "util/clock.h"
#include "workloads/exact.h"

#define INTERVAL_MS 5

const struct event *own_faults(struct workload *task)
{
	const struct perf_event_attr attr =
		software_attr(PERF_COUNT_SW_PAGE_FAULTS);

	/* One that perf launched has yet to fault its code and stack in. */
	MUST(workload_do(task, touch_pages, 1));
	return open_event(&attr, on_task(task->tid));
}

u64 fault_under(struct perf *perf, struct workload *task, long pages)
{
	const struct event *own = own_faults(task);

	perf_control(perf, "enable");
	MUST(workload_do(task, touch_pages, pages));
	perf_control(perf, "disable");
	return count_of(own);
}

u64 launch_faults(struct perf *perf)
{
	struct workload *task = perf_launch_disabled(perf);
	const u64 counted = fault_under(perf, task, PAGES);

	workload_exit(task);
	perf_wait(perf);
	return counted;
}

struct stat_rows plain_rows(const char *text, enum stat_format format)
{
	return stat_parse(text, (struct stat_layout){ .format = format });
}

static const struct perf *check_default_events(enum stat_format format)
{
	struct perf *perf = stat_command(format);
	const u64 counted = launch_faults(perf);
	const struct stat_rows rows = plain_rows(perf->out, format);

	expect_shown(stat_row(rows, "page-faults", "")->value, PAGES, counted);
	EXPECT_STREQ(stat_row(rows, "page-faults", "")->unit, "");
	EXPECT(stat_row(rows, "task-clock", "")->value > 0);
	EXPECT_STREQ(stat_row(rows, "task-clock", "")->unit, "msec");
	EXPECT(stat_row(rows, "context-switches", "")->counted);
	EXPECT(stat_row(rows, "cpu-migrations", "")->counted);
	return perf;
}

static void test_text(void)
{
	EXPECT_CONTAINS(check_default_events(STAT_TEXT)->out,
			case_printf("Performance counter stats for '%s ",
				    own_image_path()));
}

static void test_csv(void)
{
	check_default_events(STAT_CSV);
}

static void test_json(void)
{
	check_default_events(STAT_JSON);
}

static void test_named_events(void)
{
	const enum stat_format format = setting_of(&each_format);
	struct perf *perf = stat_command(format);
	struct stat_rows rows;
	u64 counted;

	perf_add(perf, "-e {minor-faults,major-faults}:u");
	perf_add(perf, "-e software/config=%d,name=by_number/u",
		 PERF_COUNT_SW_PAGE_FAULTS);
	counted = launch_faults(perf);
	rows = plain_rows(perf->out, format);
	EXPECT_EQ(rows.nr, 3);
	expect_shown(stat_row(rows, "minor-faults", "")->value, PAGES, counted);
	expect_shown(stat_row(rows, "by_number", "")->value, PAGES, counted);
	EXPECT(stat_row(rows, "major-faults", "")->counted);
	EXPECT(stat_row(rows, "major-faults", "")->value == 0);
}

static void test_output_file(void)
{
	struct perf *perf = perf_command("stat -e page-faults:u --output=log");
	const u64 counted = launch_faults(perf);
	const struct stat_rows rows =
		plain_rows(perf_read_file("log"), STAT_TEXT);

	expect_shown(stat_row(rows, "page-faults", "")->value, PAGES, counted);
	EXPECT(!strstr(perf->err, "page-faults"));
}

static void check_child(const char *option, bool inherited)
{
	struct perf *perf = stat_command(STAT_CSV);
	struct workload *parent, *child;
	u64 counted, by_child;

	perf_add(perf, "-e page-faults:u");
	perf_add_words(perf, option);
	parent = perf_launch_disabled(perf);
	child = workload_fork(parent);
	counted = fault_under(perf, parent, PAGES);
	by_child = fault_under(perf, child, 2L * PAGES);
	workload_exit(child);
	workload_exit(parent);
	expect_shown(stat_row(plain_rows(perf_wait(perf)->out, STAT_CSV),
			      "page-faults", "")
			     ->value,
		     inherited ? 3 * PAGES : PAGES,
		     inherited ? counted + by_child : counted);
}

static void test_children(void)
{
	check_child("", true);
	check_child("--no-inherit", false);
}

static const char *name_thread(struct workload *thread, const char *name)
{
	workload_rename(thread, name);
	return case_printf("%s-%d", name, thread->tid);
}

static void test_per_thread(void)
{
	struct workload *one = perf_target(workload_new()),
			*two = workload_thread(one);
	const char *first = name_thread(one, "first");
	const char *second = name_thread(two, "second");
	const enum stat_format format = setting_of(&each_format);
	struct perf *perf = stat_command(format);
	struct stat_rows rows;
	u64 counted[2];

	perf_add(perf, "-e page-faults:u --per-thread -p %d", one->pid);
	perf_start_disabled(perf);
	counted[0] = fault_under(perf, one, PAGES);
	counted[1] = fault_under(perf, two, 2L * PAGES);
	rows = stat_parse(perf_interrupt(perf)->out,
			  (struct stat_layout){ format, .place = "thread" });
	EXPECT_EQ(rows.nr, 2);
	expect_shown(stat_row(rows, "page-faults", first)->value, PAGES,
		     counted[0]);
	expect_shown(stat_row(rows, "page-faults", second)->value, 2L * PAGES,
		     counted[1]);
}

static size_t lines_printed(struct perf *perf)
{
	size_t nr = 0;

	for (const char *at = perf_read(perf)->out; *at; at++)
		nr += *at == '\n';
	return nr;
}

static void await_interval(struct perf *perf)
{
	/* One line may be a heading, and one may have been counted too early. */
	const size_t lines = lines_printed(perf) + 2;

	AWAIT(lines_printed(perf) > lines);
}

/* Two bursts of work. perf drops the interval in which it is interrupted. */
static struct stat_rows two_bursts(enum stat_format format, const char *options,
				   u64 *counted)
{
	struct perf *perf = stat_command(format);
	struct workload *task = perf_target(workload_new());

	perf_add(perf, "-e page-faults:u -I %d -p %d", INTERVAL_MS, task->pid);
	perf_add_words(perf, options);
	perf_start_disabled(perf);
	counted[0] = fault_under(perf, task, PAGES);
	await_interval(perf);
	counted[1] = fault_under(perf, task, 2L * PAGES);
	await_interval(perf);
	return stat_parse(perf_interrupt(perf)->out,
			  (struct stat_layout){ format, .intervals = true });
}

static void test_intervals(void)
{
	const enum stat_format format = setting_of(&each_format);
	const u64 start = monotonic_ns();
	u64 counted[2];
	const struct stat_rows rows = two_bursts(format, "", counted);
	double sums[2] = {}, time = 0;

	for (size_t i = 0; i < rows.nr; i++) {
		EXPECT(rows.at[i].time > time);
		time = rows.at[i].time;
		sums[sums[0] >= PAGES] += rows.at[i].value;
	}
	expect_shown(sums[0], PAGES, counted[0]);
	expect_shown(sums[1], 2L * PAGES, counted[1]);
	EXPECT_BETWEEN((u64)(time * NSEC_PER_SEC), INTERVAL_MS * NSEC_PER_MSEC,
		       monotonic_ns() - start);
}

static void test_interval_count(void)
{
	const struct stat_layout layout = { STAT_CSV, .intervals = true };
	struct perf *perf = stat_command(layout.format);

	perf_add(perf, "-e page-faults:u -I %d --interval-count=3 -p %d",
		 INTERVAL_MS, perf_target(workload_new())->pid);
	EXPECT_EQ(stat_parse(perf_wait(perf)->out, layout).nr, 3);
}

static void check_summary(enum stat_format format, const char *options,
			  bool labelled)
{
	u64 counted[2];
	const struct stat_rows rows = two_bursts(format, options, counted);
	const struct stat_row *summary;

	ASSERT_GT(rows.nr, 2);
	summary = &rows.at[rows.nr - 1];
	EXPECT(summary->time == 0 && summary[-1].time > 0);
	EXPECT_EQ(summary->labelled_summary, labelled);
	expect_shown(summary->value, 3L * PAGES, counted[0] + counted[1]);
}

static void test_summary(void)
{
	const enum stat_format format = setting_of(&each_format);

	check_summary(format, "--summary", format == STAT_CSV);
}

static void test_unlabelled_summary(void)
{
	check_summary(STAT_CSV, "--summary --no-csv-summary", false);
}

static long exit_with(long status)
{
	_exit((int)status);
}

/* Runs of 100 and 300 have a mean of 200, whose standard error is 100. */
static const struct stat_row *repeat(enum stat_format format, u64 *mean)
{
	struct perf *perf = stat_command(format);
	struct workload *task;

	perf_add(perf, "-e page-faults:u --repeat=2");
	task = perf_launch_disabled(perf);
	*mean = fault_under(perf, task, 100);
	/* The answer comes from the next run, which has the same gate. */
	task->pid = task->tid = (pid_t)MUST(workload_do(task, exit_with, 0));
	*mean = (*mean + fault_under(perf, task, 300)) / 2;
	workload_exit(task);
	return stat_row(
		stat_parse(perf_wait(perf)->out,
			   (struct stat_layout){ format, .repeated = true }),
		"page-faults", "");
}

static void test_repeat(void)
{
	const enum stat_format format = setting_of(&each_format);
	u64 mean;
	const struct stat_row *row = repeat(format, &mean);

	expect_shown(row->value, 200, mean);
	XFAIL("perf-stat-repeat", expect_rounded(row->noise_percent, 50, 2));
}

static void test_exit_status(void)
{
	struct perf *perf = perf_command("stat -e page-faults:u");
	struct workload *task = perf_launch(perf);

	perf->expected_status = PERF_ANY_STATUS;
	perf_await_waiting(task);
	workload_start(task, exit_with, 42);
	EXPECT_EQ(perf_wait(perf)->status, 42);
}

static void check_refused(const char *option, const char *complaint)
{
	struct perf *perf = perf_command("stat %s -- %s --version", option,
					 own_image_path());

	perf_refused(perf);
	ASSERT_MATCH(perf->err, complaint);
	/* The command would have printed here. */
	EXPECT_STREQ(perf->out, "");
}

static void test_bad_names(void)
{
	check_refused("--event=no_such_event", "no_such_event");
	check_refused("--cputype=no_such_pmu", "cputype");
}

PERF_OPTION_NEED(perf_per_cluster, "stat", "--per-cluster");
PERF_OPTION_NEED(perf_per_cache, "stat", "--per-cache");

#define ON_TASK NEEDS(&need_perf_tool)
#define ON_CPUS(...)                                                   \
	NEEDS(&need_perf_tool, &need_cpu_wide, &need_perf_tracepoints, \
	      __VA_ARGS__),                                            \
		.tracepoints = "syscalls/sys_enter_write"

static const struct test_case cases[] = {
	CASE(1, text, "perf stat prints the known count as text", ON_TASK,
	     .faults = "stat:text-count stat:no-unit"),
	CASE(2, csv, "perf stat prints the known count as CSV", ON_TASK,
	     .faults =
		     "stat:csv-count stat:csv-drop-field stat:csv-extra-field"),
	CASE(3, json, "perf stat prints the known count as JSON", ON_TASK,
	     .faults =
		     "stat:json-count stat:json-drop-field stat:json-syntax stat:json-quotes stat:json-comment stat:json-nul stat:json-nan"),
	CASE(4, named_events, "perf stat counts the events that it is given",
	     ON_TASK, ACROSS(&each_format), .faults = "stat:wrong-event"),
	CASE(5, output_file, "perf stat writes its counts to a file", ON_TASK,
	     .faults = "stat:file-count"),
	CASE(6, children, "perf stat counts children unless told not to",
	     ON_TASK, .faults = "stat:ignore:--no-inherit",
	     .features = "inherit"),
	CASE(7, per_thread, "perf stat gives each thread its own count",
	     ON_TASK, ACROSS(&each_format), .faults = "stat:swap-threads"),
	CASE(8, system_wide, "perf stat adds up the work of all CPUs",
	     ON_CPUS(&need_cpu_topology), ACROSS(&each_format),
	     .faults = "stat:json-count"),
	CASE(9, cpu_list, "perf stat counts only on the CPU that it is given",
	     ON_CPUS(&need_two_cpus), .faults = "stat:ignore:--cpu"),
	CASE(10, per_cpu, "perf stat gives each CPU its own count",
	     ON_CPUS(&need_cpu_topology), ACROSS(&each_format),
	     .faults = "stat:wrong-cpu"),
	CASE(11, per_core, "perf stat adds up the work of each core",
	     ON_CPUS(&need_cpu_topology), ACROSS(&each_format),
	     .faults = "stat:cpus-in-place"),
	CASE(12, per_cluster, "perf stat adds up the work of each cluster",
	     ON_CPUS(&need_cpu_topology, &need_perf_per_cluster),
	     ACROSS(&each_format), .faults = "stat:csv-count"),
	CASE(13, per_cache, "perf stat adds up the work of each cache",
	     ON_CPUS(&need_cache_topology, &need_perf_per_cache),
	     ACROSS(&each_format), .faults = "stat:wrong-socket"),
	CASE(14, per_die, "perf stat adds up the work of each die",
	     ON_CPUS(&need_cpu_topology), ACROSS(&each_format),
	     .faults = "stat:text-count"),
	CASE(15, per_socket, "perf stat adds up the work of each socket",
	     ON_CPUS(&need_cpu_topology), ACROSS(&each_format),
	     .faults = "stat:wrong-socket"),
	CASE(16, per_node, "perf stat adds up the work of each node",
	     ON_CPUS(&need_numa_topology), ACROSS(&each_format),
	     .faults = "stat:csv-drop-field"),
	CASE(17, per_cgroup, "perf stat gives each cgroup its own count",
	     NEEDS(&need_whole_proc, &need_cpu_wide, &need_cgroup),
	     ACROSS(&each_format), .faults = "stat:text-count",
	     .features = "cgroup"),
	CASE(18, intervals,
	     "perf stat puts work in the interval that it fell in", ON_TASK,
	     ACROSS(&each_format), .faults = "stat:csv-count stat:time-stands"),
	CASE(19, interval_count, "perf stat stops after so many intervals",
	     ON_TASK, .faults = "stat:extra-interval"),
	CASE(20, summary, "perf stat sums its intervals up at the end", ON_TASK,
	     ACROSS(&each_format),
	     .faults = "stat:ignore:--summary stat:summary-count"),
	CASE(21, unlabelled_summary,
	     "perf stat can leave the summary label out", ON_TASK,
	     .faults = "stat:ignore:--no-csv-summary"),
	CASE(22, repeat, "perf stat gives the mean and spread of repeated runs",
	     ON_TASK, ACROSS(&each_format), .faults = "stat:spread"),
	CASE(23, task_clock, "perf stat shows CPU time and the CPUs utilized",
	     ON_TASK, .faults = "stat:clock stat:text-metric",
	     .features = "time"),
	CASE(24, rate, "perf stat divides a count by the CPU time", ON_TASK,
	     .faults = "stat:json-metric", .features = "time"),
	CASE(25, ipc, "perf stat divides instructions by cycles", ON_TASK,
	     .faults = "stat:report-metric"),
	CASE(26, ipc_per_cpu, "perf stat divides them for each CPU",
	     NEEDS(&need_perf_tool, &need_cpu_wide),
	     .faults = "stat:report-metric"),
	CASE(27, record_file, "perf stat report reads the count from a file",
	     ON_TASK, .faults = "stat:report-count"),
	CASE(28, record_pipe, "perf stat report reads the count from a pipe",
	     ON_TASK, .faults = "stat:report-count"),
	CASE(29, record_script, "perf script shows a recorded count", ON_TASK,
	     .faults = "script:stat-count"),
	CASE(30, no_events, "perf stat can time a command with no events",
	     ON_TASK, .faults = "stat:ignore:--null stat:short-elapsed"),
	CASE(31, exit_status, "perf stat exits as its command did", ON_TASK,
	     .faults = "stat:lose-status"),
	CASE(32, bad_names, "perf stat refuses an unknown event or PMU",
	     ON_TASK, .faults = "stat:ignore:--event stat:ignore:--cputype"),
	CASE(33, duration, "perf stat counts the time that its command ran",
	     ON_TASK, .faults = "stat:no-duration stat:long-duration",
	     .features = "time"),
};

SUITE(29, tool_stat, "Compare perf stat with known work", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-stat.c",
      .features = "counting tool");

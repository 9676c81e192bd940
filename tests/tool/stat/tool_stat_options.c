// SPDX-License-Identifier: GPL-2.0-only
/* The options of perf stat, alone and in pairs, its metrics and BPF counters. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "case/tasks.h"
#include "observe/image.h"
#include "subject/bpf/ids.h"
#include "subject/bpf/skeleton.h"
#include "subject/cgroup.h"
#include "tool/options/option_rows.h"
#include "tool/stat/tool_stat.h"
#include "util/clock.h"
#include "workloads/touch.h"

#define FAULTS "-e page-faults:u "
#define DELAY_MS 200

/* Its command prints "runner" and a version, and exits. */
static struct perf *brief(const char *options)
{
	struct perf *perf = perf_command("stat");

	perf_add_words(perf, options);
	perf_add(perf, "-- %s --version", own_image_path());
	return perf;
}

static void test_effects(void)
{
	/* The options, a pattern, and how many lines have it. */
	static const struct {
		const char *options, *pattern;
		size_t lines;
	} rows[] = {
		{ "--quiet", ".", 0 },
		{ "-r 3 --table", "^ +[0-9.]+ \\([-+][0-9.]+\\) #", 3 },
		{ "-r 2 --sync", "\\(2 runs\\)|elapsed +\\( \\+- ", 2 },
		{ "-I 1000", "Performance counter stats| seconds ", 0 },
		{ "-I 1000 --summary", " seconds time elapsed", 1 },
		{ "-x ;;", "^[0-9]+;;;;page-faults:u;;[0-9]+;;100.00;;", 1 },
		{ "-x \\t --no-big-num", "^[0-9]+\t\tpage-faults:u\t", 1 },
		{ "-ddd", "^ +[0-9]+ +page-faults:u", 1 },
		{ "-e {cs,faults,faults}:Wu -r 2", "^ +[0-9]+ +(cs|faults)",
		  3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct perf *perf =
			brief(case_printf(FAULTS "%s", rows[i].options));

		if (!EXPECT_EQ(
			    text_grep(perf_wait(perf)->err, rows[i].pattern).nr,
			    rows[i].lines))
			FAIL("%s has the wrong effect", rows[i].options);
	}
}

static void test_files(void)
{
	perf_wait(brief(FAULTS "-o log"));
	perf_wait(brief(FAULTS "-o log -r 2 --pre=pwd>>pre --post=pwd>>post"));
	EXPECT_EQ(text_lines(perf_read_file("pre")).nr, 2);
	EXPECT_EQ(text_lines(perf_read_file("post")).nr, 2);
	perf_wait(brief(FAULTS "-o log --append"));
	EXPECT_EQ(text_grep(perf_read_file("log"), "^# started on").nr, 2);
}

static void test_refusals(void)
{
	static const char *const rows[][2] = {
		{ "-x, -B", "-B option not supported with -x" },
		{ "-r -1", "[Rr]un count|repeat" },
		{ "--table", "--table is only supported with -r" },
		{ "--interval-count=2",
		  "interval-count option should be used" },
		{ "--timeout=5", "timeout must be >= 10ms" },
		{ "--timeout=500 -I 100", "timeout option is not supported" },
		{ "-o log --log-fd=1", "cannot use both" },
		{ "--log-fd=-1", "must be a > 0" },
		{ "--per-thread", "only available when monitoring" },
		{ "--per-core", "only available in system-wide" },
		{ "--metric-only -r 2", "not supported with -r" },
		{ "-e faults/no_such_term=1/", "no_such_term" },
		{ "-e faults:uu", "faults:uu" },
		{ "-I 100 --interval-clear -o log",
		  "does not work with output" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		ASSERT_MATCH(perf_refused(brief(rows[i][0]))->err, rows[i][1]);
}

static void test_unknown_metric(void)
{
	struct perf *perf = brief(FAULTS "-M no_such_metric");

	perf->expected_status = PERF_ANY_STATUS;
	EXPECT_CONTAINS(perf_wait(perf)->err, "no_such_metric");
	XFAIL("perf-stat-unknown-metric", EXPECT_NE(perf->status, 0));
}

static void test_two_formats(void)
{
	ASSERT_MATCH(perf_refused(brief("-x, -j"))->err, "cannot use both");
}

static void test_pairs(void)
{
	static const char *const options[] = {
		"-r 2",
		"-I 1000",
		"-x,",
		"-j",
		"--metric-only",
		"-a -A",
		"-a --per-core",
		"-a --per-socket",
		"-a --per-node",
		"-C 0",
		"-d",
		"--summary",
		"--no-merge",
		"--no-scale",
		"--all-user",
		"--no-inherit",
		"-e duration_time",
		"-e {cs,migrations}",
		"-v",
		"--timeout=60000",
		"-a --per-die",
		"--metric-no-group",
		"--percore-show-thread",
	};
	const size_t nr = ARRAY_SIZE(options);

	/* Each is in two pairs, as 7 and the number of options are coprime. */
	for (size_t i = 0; i < nr; i++) {
		const char *pair = case_printf(FAULTS "%s %s", options[i],
					       options[(7 * i + 3) % nr]);
		struct perf *perf = brief(pair);

		perf->expected_status = PERF_ANY_STATUS;
		if (perf_wait(perf)->status)
			ASSERT_MATCH(perf->err,
				     "Usage: perf stat|not supported");
		/* With -I, a command can end before perf has begun to print. */
		else if (!text_match(pair, "--metric-only|-I "))
			ASSERT_MATCH(perf->err, "[0-9].*page-faults");
	}
}

static void test_hide_zero(void)
{
	const enum stat_format format = setting_of(&each_format);
	struct perf *perf = stat_command(format);
	struct stat_rows rows;
	u64 counted;

	perf_add_words(perf, FAULTS "-e major-faults:u --hide-zero-events");
	counted = launch_faults(perf);
	rows = plain_rows(perf->out, format);
	EXPECT_EQ(rows.nr, 1);
	expect_shown(stat_row(rows, "page-faults", "")->value, PAGES, counted);
}

/* Its target lives on, so only the timeout can end it. */
static void test_timeout(void)
{
	const struct workload *task = perf_target(workload_new());
	const struct perf *perf =
		perf_run("stat " FAULTS "--timeout=10 --tid=%d", task->tid);

	EXPECT_CONTAINS(perf->err, case_printf("thread id '%d'", task->tid));
	EXPECT_GE(
		text_real(ASSERT_MATCH(perf->err, "([0-9.]+) seconds time")[1]),
		0.01);
}

static void test_forever(void)
{
	struct perf *perf = brief(FAULTS "--repeat=0 -I 1");

	/* It ends by the signal, or as its last command did. */
	perf->expected_status = PERF_ANY_STATUS;
	perf_start(perf);
	AWAIT(text_lines(perf_read(perf)->out).nr >= 3);
	EXPECT(!strstr(perf_interrupt(perf)->err, "Performance counter stats"));
}

static long exit_now(long unused UNUSED)
{
	_exit(0);
}

/* Each run's rows end with one for the time up to its exit. */
static void test_repeated_intervals(void)
{
	struct perf *perf = stat_command(STAT_CSV);
	struct workload *task;
	const char *second_run;

	perf_add_words(perf, FAULTS "-r 2 -I 60000 --post=pwd");
	task = perf_launch_disabled(perf);
	fault_under(perf, task, PAGES);
	/* It prints that row only if the exit interrupts its poll(). */
	perf_await_waiting(task);
	/* The answer comes from the next run, which has the same gate. */
	task->pid = task->tid = (pid_t)MUST(workload_do(task, exit_now, 0));
	perf_await_waiting(task);
	workload_exit(task);
	ASSERT_MATCH(perf_wait(perf)->out,
		     case_printf("@%d@@page-faults", PAGES));
	second_run = strstr(perf->out, "\n/");
	ASSERT_PTR(second_run);
	XFAIL("perf-stat-repeat-intervals",
	      EXPECT_EQ(text_grep(second_run, "page-faults").nr, 1));
}

static void test_metric_only(void)
{
	static const char *const patterns[] = {
		[STAT_TEXT] = "^ +[0-9]+\\.[0-9]+ *$",
		[STAT_CSV] = "^[0-9]+\\.[0-9]+@$",
		[STAT_JSON] = "^\\{\"[^\"]*CPUs.utilized\" : \"[0-9.]+\"}$",
	};
	const enum stat_format format = setting_of(&each_format);
	struct perf *perf = stat_command(format);

	perf_add(perf, "--metric-only -M CPUs_utilized");
	launch_faults(perf);
	EXPECT_CONTAINS(perf->out, "CPUs_utilized");
	EXPECT(!strstr(perf->out, "task-clock"));
	ASSERT_MATCH(perf->out, patterns[format]);
}

/* With no PMU most cannot be counted, but each must parse. */
static void test_metric_groups(void)
{
	const struct texts groups =
		text_words(perf_run("list --raw-dump metricgroup")->out);

	for (size_t i = 0; i < groups.nr; i++) {
		struct perf *perf =
			brief(case_printf("-a -M %s", groups.at[i]));

		perf->expected_status = PERF_ANY_STATUS;
		ASSERT_MATCH(perf_wait(perf)->err,
			     "Performance counter stats|(not|No) supported|"
			     "Cannot resolve IDs|find PMU");
	}
	EXPECT_GT(groups.nr, 0);
}

struct member {
	struct workload *task;
	const char *cgroup;
	const struct event *own;
	u64 counted;
};

/* Two cgroups, of which the second takes twice the faults. */
static struct stat_rows count_cgroups(struct member two[2], const char *options,
				      const char *selector)
{
	struct perf *perf = stat_command(STAT_CSV);
	struct workload *command;

	for (int i = 0; i < 2; i++) {
		two[i].task = perf_target(
			workload_new_in_cgroup(cgroup_new(NULL)->fd));
		two[i].cgroup = cgroup_of(two[i].task);
		two[i].own = own_faults(two[i].task);
	}
	perf_add_words(perf, options);
	perf_add(perf, "-a %s=%s,%s", selector, two[0].cgroup, two[1].cgroup);
	/* Not disabled, as --control does not reach BPF counters. */
	command = perf_launch(perf);
	perf_await_waiting(command);
	for (int i = 0; i < 2; i++) {
		MUST(workload_do(two[i].task, touch_pages, (i + 1L) * PAGES));
		two[i].counted = count_of(two[i].own);
	}
	workload_exit(command);
	/* Such a line would be the metric of another cgroup. */
	EXPECT(!text_match(perf_wait(perf)->out, "^@"));
	return stat_parse(perf->out,
			  (struct stat_layout){ STAT_CSV, .cgroups = true });
}

static void check_cgroups(const char *options, const char *selector)
{
	struct member two[2];
	const struct stat_rows rows = count_cgroups(two, options, selector);

	EXPECT_EQ(rows.nr, 2);
	for (int i = 0; i < 2; i++)
		expect_shown(
			stat_row(rows, "page-faults", two[i].cgroup)->value,
			(i + 1L) * PAGES, two[i].counted);
}

static void test_cgroup(void)
{
	check_cgroups(FAULTS FAULTS, "--cgroup");
}

static void test_bpf_cgroups(void)
{
	check_cgroups(FAULTS "--bpf-counters", "--for-each-cgroup");
}

static void check_cgroup_metric(const char *options)
{
	struct member two[2];
	const struct stat_rows rows =
		count_cgroups(two, options, "--for-each-cgroup");

	for (int i = 0; i < 2; i++) {
		const struct stat_row *faults =
			stat_row(rows, "page-faults", two[i].cgroup);

		EXPECT_GE(faults->value, (i + 1) * PAGES);
		expect_rounded(
			stat_row(rows, "cpu-clock", two[i].cgroup)->value,
			1000 * faults->value / faults->metric, 2);
	}
}

static void test_cgroup_metric(void)
{
	check_cgroup_metric("-M page_faults_per_second");
}

static void test_bpf_cgroup_metric(void)
{
	check_cgroup_metric("-M page_faults_per_second --bpf-counters");
}

/* Of two events, @events has BPF count one or both. */
static void check_bpf_task(const char *events)
{
	struct workload *task = perf_target(workload_new()), *command;
	const struct event *own = own_faults(task);
	struct perf *perf = stat_command(STAT_CSV);
	struct stat_rows rows;

	perf->bpffs = perf_path("bpf");
	MUST_SYS(mkdir(perf->bpffs, 0700));
	perf_add_words(perf, events);
	perf_add(perf, "--bpf-attr-map=bpf/events -p %d", task->pid);
	command = perf_launch(perf);
	perf_await_waiting(command);
	MUST(workload_do(task, touch_pages, PAGES));
	/* BPF adds to a task's count as it leaves the CPU. */
	workload_await_blocked(task);
	EXPECT_OK(sys_result(access(
		case_printf("/proc/%d/cwd/bpf/events", command->pid), F_OK)));
	workload_exit(command);
	rows = plain_rows(perf_wait(perf)->out, STAT_CSV);
	ASSERT_EQ(rows.nr, 2);
	for (size_t i = 0; i < rows.nr; i++)
		expect_shown(rows.at[i].value, PAGES, count_of(own));
}

static void test_bpf_task(void)
{
	check_bpf_task("-e page-faults:u,minor-faults:u --bpf-counters");
}

static void test_bpf_modifier(void)
{
	check_bpf_task("-e page-faults:u,minor-faults:ub");
}

static void test_absent_cpu(void)
{
	struct perf *perf = brief(case_printf(
		FAULTS "-C %ld", sysconf(_SC_NPROCESSORS_CONF) + 64));

	perf->expected_status = PERF_ANY_STATUS;
	ASSERT_MATCH(
		perf_wait(perf)->err,
		"No supported events|<not supported> +page-faults|Invalid argument");
	EXPECT(!text_match(perf->err, "[0-9] +page-faults"));
}

static void test_delay(void)
{
	struct perf *perf = perf_command(
		"stat -e duration_time,page-faults:u --delay=%d", DELAY_MS);
	const u64 start = monotonic_ns() + DELAY_MS * NSEC_PER_MSEC;
	struct workload *task = perf_launch(perf);
	u64 least_ns, most_ns, duration;

	AWAIT(strstr(perf_read(perf)->err, "Events enabled"));
	perf_await_waiting(task);
	least_ns = monotonic_ns();
	MUST(workload_do(task, touch_pages, PAGES));
	least_ns = monotonic_ns() - least_ns;
	workload_exit(task);
	perf_wait(perf);
	most_ns = monotonic_ns() - start;
	EXPECT_BETWEEN((u64)(text_real(ASSERT_MATCH(
				     perf->err, "([0-9.]+) seconds time")[1]) *
			     NSEC_PER_SEC),
		       least_ns, most_ns);
	duration = text_number(
		ASSERT_MATCH(perf->err, "([0-9]+) +(ns +)?duration_time")[1]);
	XFAIL("perf-stat-delay-duration",
	      EXPECT_BETWEEN(duration, least_ns, most_ns));
}

PERF_NEED(software_metrics, &need_perf_tool,
	  "a perf with metrics that need no PMU",
	  "use a newer perf, built with jevents")
{
	if (!perf_has_metric("page_faults_per_second"))
		skip("this perf has no metrics of software events");
}

PERF_NEED(fexit, &need_bpf_ids, "BPF programs that run as a function returns",
	  "use a kernel whose security policy allows them")
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV },
					 { .code = BPF_JMP | BPF_EXIT } };
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.expected_attach_type = BPF_TRACE_FEXIT,
		.attach_btf_id = MUST(libbpf_find_vmlinux_btf_id(
			"vfs_read", BPF_TRACE_FEXIT)),
	};
	const int fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "GPL", code,
				     ARRAY_SIZE(code), &options);

	if (fd == -EPERM)
		skip("the kernel refuses fexit programs, even with CAP_SYS_ADMIN");
	close(MUST(fd));
}

/* A perf that has it also refuses two formats. */
PERF_OPTION_NEED(perf_hide_zero, "stat", "--hide-zero-events");

#define ON_TASK NEEDS(&need_perf_tool)
#define ON_CGROUPS(...) \
	NEEDS(&need_whole_proc, &need_cpu_wide, &need_cgroup, ##__VA_ARGS__)
#define THROUGH_BPF                                                  \
	NEEDS(&need_perf_tool, &need_perf_skeletons, &need_cpu_wide, \
	      &need_host_pids, &need_fexit)

/* A short command often has a time of 0, and one of these runs all but surely. */
static void test_zero_time(void)
{
	for (int i = 0; i < 10; i++) {
		const char *out =
			perf_wait(brief(FAULTS "-e user_time,system_time"))
				->err;

		XFAIL("perf-stat-zero-time",
		      ASSERT_EQ(text_grep(out, " (user|system)_time").nr, 2));
	}
}

/* clang-format off */
EFFECTS(targets, perf_dir(),
	"$ stat -e cs -I 10 --interval-count=1",
	"-A => ^[0-9.]+ CPU[0-9]+ [0-9]+ cs",
	"$ stat @ $0",
	"-e duration_time => stats for 'system wide'",
	"--no-big-num -e faults/name=plain/ => ^[1-9][0-9]* plain",
	"+ -e core_wide,num_cpus,num_cpus_online => ^0 core_wide && ^[1-9][0-9]* num_cpus$ && ^[1-9][0-9]* num_cpus_online",
	"+ -a --per-socket -M CPUs_utilized => ^S0 .* [0-9.]+ CPUs CPUs_utilized",
	"$ stat -x, -I 10 --interval-count=2 -p $$",
	"-e duration_time => ^[0-9.]+,[1-9][0-9]{6,},(ns)?,duration_time.*\n[0-9.]+,[1-9][0-9]*,(ns)?,duration_time",
	"--per-thread -e alignment-faults => -[0-9]+,(0|<not counted>),,alignment-faults")
/* clang-format on */

static const struct test_case cases[] = {
	CASE(1, effects, "options of perf stat add and remove their lines",
	     ON_TASK, .faults = "stat:ignore:--quiet"),
	CASE(2, files, "perf stat appends to a log and runs its hooks", ON_TASK,
	     .faults = "stat:ignore:--append"),
	CASE(3, refusals, "perf stat says why it refuses bad options", ON_TASK,
	     .faults = "stat:lose-status"),
	CASE(4, pairs, "pairs of options give counts or an error",
	     NEEDS(&need_perf_tool, &need_cpu_wide), .faults = "stat:no-rows"),
	CASE(5, hide_zero, "perf stat can hide the events that counted nothing",
	     NEEDS(&need_perf_hide_zero), ACROSS(&each_format),
	     .faults = "stat:ignore:--hide-zero-events"),
	CASE(6, timeout, "perf stat stops counting a thread at its timeout",
	     ON_TASK, .faults = "stat:other-thread"),
	CASE(7, forever, "perf stat repeats with intervals until interrupted",
	     ON_TASK, .faults = "stat:ignore:--repeat"),
	CASE(8, metric_only, "perf stat can print a metric without its counts",
	     NEEDS(&need_software_metrics), ACROSS(&each_format),
	     .faults = "stat:ignore:--metric-only"),
	CASE(9, metric_groups,
	     "perf stat takes each metric group that is listed",
	     NEEDS(&need_metrics, &need_cpu_wide),
	     .faults = "stat:unknown-group"),
	CASE(10, cgroup, "perf stat ties each event to its cgroup",
	     ON_CGROUPS(), .faults = "stat:csv-count", .features = "cgroup"),
	CASE(11, cgroup_metric, "perf stat works a metric out for each cgroup",
	     ON_CGROUPS(&need_software_metrics), .faults = "stat:no-metric",
	     .features = "cgroup"),
	CASE(12, bpf_cgroups, "perf stat counts cgroups exactly through BPF",
	     ON_CGROUPS(&need_perf_skeletons), .faults = "stat:csv-count",
	     .features = "bpf cgroup"),
	CASE(13, repeated_intervals, "perf stat prints intervals for every run",
	     ON_TASK, .faults = "stat:csv-count"),
	CASE(14, unknown_metric, "perf stat refuses an unknown metric",
	     NEEDS(&need_metrics), .faults = "stat:known-metric"),
	CASE(15, two_formats, "perf stat refuses CSV and JSON together",
	     NEEDS(&need_perf_hide_zero), .faults = "stat:ignore:-j"),
	CASE(16, zero_time, "perf stat shows a user or system time of 0",
	     ON_TASK, .faults = "stat:no-times"),
	CASE(17, bpf_cgroup_metric,
	     "perf stat works out each cgroup's metric from BPF counts",
	     ON_CGROUPS(&need_software_metrics, &need_perf_skeletons),
	     .faults = "stat:no-metric", .features = "bpf cgroup"),
	CASE(18, bpf_task, "perf stat counts a task exactly through BPF",
	     THROUGH_BPF, .faults = "stat:ignore:--bpf-counters",
	     .features = "bpf"),
	CASE(19, bpf_modifier,
	     "perf stat counts one event through BPF and one without",
	     THROUGH_BPF, .faults = "stat:csv-count", .features = "bpf"),
	CASE(20, absent_cpu,
	     "perf stat counts nothing on a CPU that is not online",
	     NEEDS(&need_perf_tool, &need_cpu_wide),
	     .faults = "stat:first-cpu"),
	CASE(21, delay,
	     "perf stat leaves its delay out of the time that it shows",
	     ON_TASK, .faults = "stat:longer-duration"),
	CASE(22, targets,
	     "perf stat chooses its target, and counts the tool's own events",
	     NEEDS(&need_whole_proc, &need_cpu_wide), ACROSS(&each_age),
	     .faults = "stat:ignore:--per-thread"),
};

SUITE(74, tool_stat_options, "Check the options and metrics of perf stat",
      cases, .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-stat.c",
      .features = "counting tool");

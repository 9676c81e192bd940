// SPDX-License-Identifier: GPL-2.0-only
#include "switches.h"
#include "subject/trace/tracepoint.h"

static const char *chart(const char *options)
{
	perf_output("timechart --output=chart.svg%s", options);
	ASSERT_MATCH(perf_read_file("chart.svg"), "^</svg>$");
	return perf_read_file("chart.svg");
}

static void test_tasks(void)
{
	struct data_file *file = write_schedule();
	const char *svg;

	/* Neither a child that never runs nor an exit changes the runs. */
	data_fork(file, AT(104, 104, 0, NS_AT(1)), 101, 101);
	data_exit(file, AT(102, 102, 0, NS_AT(LAST_MS)));
	data_feature(file, FEATURE_CPU_TOPOLOGY, "wSSwSS", 2, "0,2", "1,3", 2,
		     "0,2", "1,3");
	data_save(file, "perf.data");
	svg = chart("");
	for_each_stint(s) {
		EXPECT_CONTAINS(svg,
				case_printf("<title>%d %s running %d.0 ms<",
					    s->task->tid, s->task->comm,
					    s->out - s->in));
		EXPECT_CONTAINS(svg, case_printf("<title>#%d waiting %d.0 ms<",
						 s->cpu, s->in - s->ready));
	}
	EXPECT_EQ(text_grep(svg, "<title>10. [a-z]+ running").nr, NR_STINTS);
	EXPECT_STREQ(rows_of(svg, " (blocked .*)</title>", 1),
		     "blocked 3.0 ms\n");

	svg = chart(" --process=beta --width=2000 --highlight=beta --topology");
	EXPECT_STREQ(rows_of(svg, "y=\"([0-9]+).*>CPU (.)<", 2),
		     "42 0\n162 1\n102 2\n222 3\n");
	EXPECT_STREQ(rows_of(svg, ">([a-z]+:10.) \\((.*)\\)<", 2),
		     "beta:102 5.0ms\n");
	EXPECT_CONTAINS(svg, "<svg width=\"2000\"");
	EXPECT_CONTAINS(svg, "class=\"sample_hi\"");
}

static void test_power(void)
{
	static const char fields[] = "u32 state;u32 cpu_id";
	struct data_file *file = data_file_new();
	const struct data_event *idle =
		data_tracepoint(file, "power:cpu_idle", fields, UNPRINTED);
	const struct data_event *frequency =
		data_tracepoint(file, "power:cpu_frequency", fields, UNPRINTED);
	const char *svg;

	data_trace(frequency, AT(0, 0, 0, NS_AT(0)), "800000 0");
	data_trace(idle, AT(0, 0, 1, NS_AT(10)), "3 1");
	data_trace(idle, AT(0, 0, 1, NS_AT(35)), "-1 1");
	data_trace(frequency, AT(0, 0, 0, NS_AT(50)), "2400000 0");
	data_trace(frequency, AT(0, 0, 0, NS_AT(100)), "800000 0");
	data_save(file, "perf.data");
	svg = chart(" --power-only");
	/* The 100 ms are 1000 units wide. */
	ASSERT_MATCH(svg,
		     "<rect class=\"c3\" x=\"100\\.0*\" width=\"250\\.0*\"");
	ASSERT_MATCH(svg, "<text x=\"500\\.0*\".*> *2\\.40 Ghz<");
}

static void test_io(void)
{
	static const char *const calls[][3] = {
		{ "read", "4096", "disk" },  { "sendto", "100", "net" },
		{ "write", "-11", "error" }, { "fsync", "0", "sync" },
		{ "poll", "1", "poll" },
	};
	const struct data_event *enter[ARRAY_SIZE(calls)],
		*leave[ARRAY_SIZE(calls)];
	static const char box[] =
		"^<rect x=.* class=\"(disk|net|error|sync|poll)\"";
	static const char merges[] = "<title>fd=9 error=0 merges=(.*)</title>";
	struct data_file *file = data_file_new();

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		enter[i] = data_tracepoint(
			file, case_printf("syscalls:sys_enter_%s", calls[i][0]),
			"long fd", UNPRINTED);
		leave[i] = data_tracepoint(
			file, case_printf("syscalls:sys_exit_%s", calls[i][0]),
			"long ret", UNPRINTED);
	}
	data_comm(file, AT(101, 101, 0, 0), "alpha");
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		data_trace(enter[i], AT(101, 101, 0, NS_AT(10 * i)), "%zu",
			   i + 3);
		data_trace(leave[i], AT(101, 101, 0, NS_AT(10 * i + 5)), "%s",
			   calls[i][1]);
	}
	data_save(file, "perf.data");
	/* Each kind has a box in the legend too. */
	EXPECT_EQ(text_grep(chart(""), box).nr, 2 * ARRAY_SIZE(calls));
	EXPECT_STREQ(rows_of(chart(" --io-skip-eagain"),
			     "<title>fd=([0-9]) error=(-?[0-9]+)", 2),
		     "7 0\n6 0\n4 0\n3 0\n");

	/* An end with no start is dropped, and two short reads become one. */
	data_comm(file, AT(102, 102, 0, 0), "beta");
	data_comm(file, AT(102, 102, 0, 1), "beta");
	data_trace(leave[0], AT(102, 102, 0, NS_AT(1)), "7");
	for (int i = 0; i < 4; i++)
		data_trace(i % 2 ? leave[0] : enter[0],
			   AT(102, 102, 0, NS_AT(2) + i), "9");
	data_save(file, "perf.data");
	EXPECT_STREQ(rows_of(chart(""), merges, 1), "1\n");
	EXPECT_STREQ(rows_of(chart(" --io-merge-dist=0ns"), merges, 1), "1\n");
	EXPECT_STREQ(rows_of(chart(" --io-merge-dist=0ns --io-min-time=0ns"),
			     merges, 1),
		     "0\n0\n");
}

static void test_record(void)
{
	expect_live_record("timechart record -T -g --", "sched_wakeup",
			   "sched:sched_switch");
	chart("");
	expect_live_record("timechart record --", "cpu_idle",
			   "sched:sched_switch");
	chart("");
}

static void test_record_io(void)
{
	expect_live_record("timechart record -I --",
			   "sys_enter_read sys_exit_fsync sys_enter_ppoll",
			   "syscalls:sys_exit_recvmsg");
	ASSERT_MATCH(chart(""), "<title>fd=[0-9]+ error=0");
}

#define DRAWS(...) NEEDS(&need_perf_traceevent, &need_whole_proc, ##__VA_ARGS__)

static const struct test_case cases[] = {
	CASE(1, tasks, "perf timechart draws each run and each wait", DRAWS(),
	     .faults = "timechart:ignore:--process"),
	CASE(2, power, "perf timechart draws idle states and frequencies",
	     DRAWS(), .faults = "timechart:wrong-state"),
	CASE(3, io, "perf timechart draws each kind of I/O", DRAWS(),
	     .faults = "timechart:ignore:--io-skip-eagain"),
	CASE(4, record, "perf timechart record catches a task that sleeps",
	     DRAWS(&need_tracepoints), .faults = "evlist:lose-first"),
	CASE(5, record_io, "perf timechart record -I catches a task that reads",
	     DRAWS(&need_syscall_tracepoints), .faults = "timechart:ignore:-I"),
};

SUITE(63, tool_timechart, "Compare perf timechart with a chosen history", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-timechart.c",
      .features = "tool tracepoint");

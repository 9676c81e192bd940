// SPDX-License-Identifier: GPL-2.0-only
/* perf sched, on a chosen history. */
#include <unistd.h>

#include "case/core.h"
#include "case/needs.h"
#include "perftool/data_encoding.h"
#include "switches.h"
#include "subject/environment.h"
#include "subject/trace/tracepoint.h"
#include "util/file.h"
#include "workloads/exact.h"

#define MSEC " ([0-9]+)\\.000"
#define TASK_NAME "([a-z]+)\\[[0-9/]+\\]"
#define TIMEHIST_ROW "^ ([0-9.]+) \\[000(.)\\] " TASK_NAME

/* A member that is 0 keeps everything. */
struct filter {
	const char *options;
	int cpu_mask, pid, tid, prio, from, to;
};

struct totals {
	int count, run, shortest, longest, delay, worst_delay;
};

/* The time for which @stint runs within @filter. */
static int run_time(const struct filter *filter, const struct stint *stint)
{
	if ((filter->cpu_mask && !(filter->cpu_mask & 1 << stint->cpu)) ||
	    (filter->pid && filter->pid != stint->task->pid) ||
	    (filter->tid && filter->tid != stint->task->tid) ||
	    (filter->prio && filter->prio != stint->task->prio))
		return 0;
	return max(0, min(stint->out, filter->to ?: LAST_MS) -
			      max(stint->in, filter->from));
}

static struct totals totals_of(const struct filter *filter,
			       const struct trace_task *task)
{
	struct totals sum = { .shortest = LAST_MS };

	for_each_stint(s) {
		const int run = run_time(filter, s);

		if (s->task != task || !run)
			continue;
		sum.count++;
		sum.run += run;
		sum.shortest = min(sum.shortest, run);
		sum.longest = max(sum.longest, run);
		sum.delay += s->in - s->ready;
		sum.worst_delay = max(sum.worst_delay, s->in - s->ready);
	}
	return sum;
}

static void check_summary(const struct filter *filter, const char *out)
{
	for (const struct trace_task *t = tasks; t < tasks + NR_TASKS; t++) {
		const struct totals sum = totals_of(filter, t);
		const char *row =
			case_printf("^ %s\\[.*\\] -?[0-9]+ ([0-9]+)" MSEC MSEC
				    " [0-9.]+" MSEC,
				    t->comm);

		EXPECT_STREQ(rows_of(out, row, 4),
			     !sum.count ?
				     "" :
				     case_printf("%d %d %d %d\n", sum.count,
						 sum.run, sum.shortest,
						 sum.longest));
	}
}

static void check_timehist(const struct filter *filter)
{
	const char *out = perf_output("sched timehist -S%s", filter->options);
	struct strbuf *rows = case_strbuf();

	for_each_stint(s)
		if (run_time(filter, s))
			strbuf_addf(rows, SECONDS " %d %s %d\n",
				    min(s->out, filter->to ?: LAST_MS), s->cpu,
				    s->task->comm, run_time(filter, s));
	EXPECT_STREQ(rows_of(out, TIMEHIST_ROW " [0-9.]+ [0-9.]+" MSEC, 4),
		     strbuf_str(rows));
	check_summary(filter, out);
	check_summary(filter, perf_output("sched timehist --summary%s",
					  filter->options));
}

static void test_timehist(void)
{
	static const struct filter filters[] = {
		{ .options = "" },
		{ " --cpu=0", .cpu_mask = 1 },
		{ " --cpu=1", .cpu_mask = 2 },
		{ " --pid=101", .pid = 101 },
		{ " --tid=103", .tid = 103 },
		{ " --time=100.008,100.030", .from = 8, .to = 30 },
		{ " --cpu=1 --tid=101", .cpu_mask = 2, .tid = 101 },
	};

	write_schedule();
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		check_timehist(&filters[i]);
}

static void test_timehist_columns(void)
{
	const char *out;

	write_schedule();
	out = perf_output("sched timehist -S --next --state --wakeups -M");
	for_each_stint(s) {
		const struct stint *before = stint_before(s);
		const int last_out = before ? before->out : s->in;

		/* Before 6.11, the wait after a preemption was no delay. */
		if (before && before->state == 'R')
			continue;
		ASSERT_MATCH(
			out,
			case_printf("^ " SECONDS
				    " .* %s.* %d.000 %d.000 %d.000 %c next: ",
				    s->out, s->task->comm, s->in - last_out,
				    s->in - s->ready, s->out - s->in,
				    s->state));
		ASSERT_MATCH(out, case_printf("^ " SECONDS " .* awakened: %s",
					      s->ready, s->task->comm));
	}
	EXPECT_CONTAINS(out, " R next: alpha[101]");
	EXPECT_CONTAINS(out, " migrated: alpha[101] cpu 0 => 1\n");
	/* Its runs, and its time running, asleep, in I/O, preempted and ready. */
	EXPECT_CONTAINS(out, " alpha[101] -1 3 22.000 3.000 7.000 0.000 6.000");

	out = perf_output("sched timehist -S --idle-hist");
	EXPECT_CONTAINS(out, " gamma[103/101] -1 2 20.000 6.000 10.000 14.000");
	EXPECT_CONTAINS(out, " CPU 1 idle for 22.000 msec");
	/* Nothing tells since when the first task on a CPU had been running. */
	EXPECT_CONTAINS(perf_output("sched timehist --time=100.001,"),
			" 100.005000 [0001] <idle> 0.000 0.000 0.000");
}

static void test_timehist_exit(void)
{
	struct data_file *file = write_schedule();
	const char *runs;

	data_exit(file, AT(102, 102, 0, NS_AT(LAST_MS)));
	data_save(file, "perf.data");
	runs = rows_of(perf_output("sched timehist --summary"),
		       "^ ([ab][a-z]+)\\[", 1);
	EXPECT_CONTAINS(runs, "alpha");
	XFAIL("perf-timehist-exited", EXPECT_EQ(text_lines(runs).nr, 2));
}

static void test_timehist_priority(void)
{
	const char *out;

	write_schedule();
	check_timehist(&(struct filter){ " --prio=105-115", .prio = 110 });
	out = perf_output("sched timehist --show-prio --cpu-visual");
	for_each_stint(s)
		ASSERT_MATCH(out,
			     case_printf("^ " SECONDS " .* s %s[^ ]+ %d ",
					 s->out, s->task->comm, s->task->prio));
}

/* @order has the tasks' indexes, from the first row down. */
static const char *latency_rows(const struct filter *filter, const char *order)
{
	struct strbuf *rows = case_strbuf();

	for (; *order; order++) {
		const struct trace_task *task = &tasks[*order - '0'];
		const struct totals sum = totals_of(filter, task);

		strbuf_addf(rows, "%s:%d %d %d %.3f %d\n", task->comm,
			    task->tid, sum.run, sum.count,
			    (double)sum.delay / sum.count, sum.worst_delay);
	}
	return strbuf_str(rows);
}

static const char *latencies(const char *options)
{
	return rows_of(perf_output("sched latency %s", options),
		       "^ ([a-z]+:[0-9]+) \\|" MSEC
		       " ms \\| ([0-9]+) \\|[avg: ]+"
		       "([0-9.]+) ms \\|[max:]* ?[max:]*" MSEC,
		       5);
}

static void test_latency(void)
{
	static const char *const sorts[][2] = {
		{ "--pids", "120" },	 { "--sort=runtime", "021" },
		{ "--sort=max", "120" }, { "--sort=switch,avg", "201" },
		{ "--sort=pid", "210" },
	};

	write_schedule();
	for (size_t i = 0; i < ARRAY_SIZE(sorts); i++)
		EXPECT_STREQ(latencies(sorts[i][0]),
			     latency_rows(&(struct filter){}, sorts[i][1]));
}

static void test_latency_cpu(void)
{
	const char *rows;

	write_schedule();
	rows = rows_of(perf_output("sched latency --CPU=1"),
		       "TOTAL: \\|" MSEC " ms \\| ([0-9]+)", 2);
	XFAIL("perf-sched-latency-cpu", EXPECT_STREQ(rows, "20 4\n"));
}

static void test_latency_histogram(void)
{
	static const char bucket[] = "^ ([0-9>].* [mu]s) \\| ([0-9]+) \\|";

	write_schedule();
	/* The delays are 1, 1, 2, 3, 4, 4, 6 and 8 ms, and its ms is 1024 us. */
	EXPECT_STREQ(rows_of(perf_output("sched latency --histogram"), bucket,
			     2),
		     "512 - 1024 us 2\n1 - 2 ms 1\n2 - 4 ms 3\n4 - 8 ms 2\n");
	EXPECT_STREQ(rows_of(perf_output("sched latency -H --hist-mode=linear"),
			     bucket, 2),
		     "1.0 - 1.1 ms 2\n2.0 - 2.1 ms 1\n>= 2.1 ms 5\n");
	EXPECT_STREQ(latencies("--time=100.020,"),
		     latency_rows(&(struct filter){ .from = 20 }, "20"));
}

static void test_map(void)
{
	/* Tasks get their letters in order of appearance. */
	static const char *const letters[] = { ".", "A0", "C0", "B0" };
	struct strbuf *all = case_strbuf(), *second = case_strbuf();
	static const char row[] = "\\*([A-Z0-9.]+) .*(100\\.[0-9]+) secs";
	const char *out;

	write_schedule();
	for (const struct context_switch *s = context_switches(); s->prev;
	     s++) {
		const char *line = case_printf(
			"%s " SECONDS "\n", letters[s->next->tid % 100], s->ms);

		strbuf_addf(all, "%s", line);
		strbuf_addf(second, "%s", s->cpu ? line : "");
	}
	out = perf_output("sched map");
	EXPECT_STREQ(rows_of(out, row, 2), strbuf_str(all));
	EXPECT_CONTAINS(out, " *C0 B0 100.007000 secs C0 => beta:102\n");
	EXPECT_STREQ(rows_of(perf_output("sched map --compact"), row, 2),
		     strbuf_str(all));
	EXPECT_STREQ(rows_of(perf_output("sched map --cpus=1"), row, 2),
		     strbuf_str(second));
}

static void test_map_names(void)
{
	static const char *const names[] = { "beta", "et --fuzzy-name" };

	write_schedule();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_STREQ(rows_of(perf_output("sched map --task-name=%s",
						 names[i]),
				     "\\*(A0|-) .*100\\.0(..)000 secs", 2),
			     "A0 07\n- 10\nA0 18\n- 20\n");
}

static void test_script(void)
{
	struct strbuf *rows = case_strbuf();

	write_schedule();
	for (const struct context_switch *s = context_switches(); s->prev; s++)
		strbuf_addf(rows, "%s %d " SECONDS "\n", s->prev->comm, s->cpu,
			    s->ms);
	EXPECT_STREQ(
		rows_of(perf_output("sched script"),
			"([a-z]+) [0-9]+ \\[00(.)\\] ([0-9.]+): sched:sched_switch:",
			3),
		strbuf_str(rows));
}

static void test_replay(void)
{
	const char *out;

	write_schedule();
	out = perf_output("sched replay --repeat=2");
	EXPECT_STREQ(rows_of(out, "^task [0-9]+ \\( ([a-z]+): (10.)\\)", 2),
		     "alpha 101\ngamma 103\nbeta 102\n");
	EXPECT_CONTAINS(out, "nr_wakeup_events: 7\n");
	EXPECT_STREQ(rows_of(out, "^#([0-9]+) ?:", 1), "1\n2\n");
}

static void test_record(void)
{
	expect_live_record(
		"sched record",
		"sched_stat_runtime sched_wak sched_migrate_task sched_process_fork",
		"sched:sched_switch");
	perf_output("sched timehist");
}

#define RECORD_SCHEDSTAT_CPU 85
#define RECORD_SCHEDSTAT_DOMAIN 86
#define FEATURE_CPU_DOMAIN_INFO 32

static void add_counters(struct data_file *file, char what, int cpu, u64 time,
			 u32 version, u32 value)
{
	const bool is_cpu = what == 'c';
	struct strbuf *body = case_strbuf();

	encode(file, body, "qwhh", time, cpu, version, is_cpu ? 0 : what - 'x');
	for (int i = 0; i < (is_cpu ? 6 : 46); i++)
		encode(file, body, "w", value);
	for (int i = 0; is_cpu && i < 3; i++)
		encode(file, body, "q", (u64)value);
	encode_record(file, file->records,
		      is_cpu ? RECORD_SCHEDSTAT_CPU : RECORD_SCHEDSTAT_DOMAIN,
		      0, body);
}

/*
 * In @plan, a digit is a CPU's counters, x and y are those of its domains, and
 * a space starts the next snapshot. CPU n's counters grow by (n + 1) * @step,
 * which takes them past 32 bits.
 */
static void write_snapshots(const char *name, u32 version, const char *plan,
			    u32 step)
{
	struct data_file *file = data_file_new();
	int cpu = 0, round = 0;

	data_event(file, "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
	data_feature(file, FEATURE_CPU_DOMAIN_INFO, "ww", version, 2);
	for (int i = 0; i < DATA_CPUS; i++) {
		data_feature(file, FEATURE_CPU_DOMAIN_INFO, "ww", i, 2);
		for (int domain = 0; domain < 2; domain++)
			data_feature(file, FEATURE_CPU_DOMAIN_INFO,
				     version < 17 ? "wSS" : "wSSS", domain, "f",
				     "f", "0-3");
	}
	for (; *plan; plan++) {
		if (*plan == ' ') {
			round++;
			continue;
		}
		if (*plan < 'x')
			cpu = *plan - '0';
		add_counters(file, *plan < 'x' ? 'c' : *plan, cpu, NS_AT(round),
			     version, round * (cpu + 1) * step - 3);
	}
	data_save(file, name);
}

static void test_stats(void)
{
	static const char plan[] = "0xy1xy 0xy1xy";
	static const char row[] = "^(yld|busy_lb)_count : ([0-9]+)";

	for (u32 version = 15; version <= 17; version++) {
		write_snapshots("a", version, plan, 10);
		write_snapshots("b", version, plan, 20);
		/* The mean of the CPUs comes first. */
		EXPECT_STREQ(
			rows_of(perf_output("sched stats report -C 0,1 -i a"),
				row, 2),
			"yld 15\nbusy_lb 15\nbusy_lb 15\nyld 10\nbusy_lb 10\nbusy_lb 10\n"
			"yld 20\nbusy_lb 20\nbusy_lb 20\n");
		EXPECT_STREQ(
			rows_of(perf_output("sched stats report -i a --cpu=1"),
				"^yld_count : ([0-9]+)", 1),
			"20\n20\n");
		ASSERT_MATCH(perf_output("sched stats diff a b"),
			     "^yld_count : 15, 30 \\| 100\\.00%");
	}
	write_snapshots("a", 17, "01 01", 10);
	EXPECT_STREQ(rows_of(perf_output("sched stats report -C 0,1 -i a"), row,
			     2),
		     "yld 15\nyld 10\nyld 20\n");
}

/* How often @cpu has been given to a task. */
static u64 timeslices_of(int cpu)
{
	struct strbuf *text = case_strbuf();

	MUST(file_read(AT_FDCWD, "/proc/schedstat", text));
	return text_number(ASSERT_MATCH(
		strbuf_str(text), case_printf("^cpu%d .* ([0-9]+)$", cpu))[1]);
}

DIMENSION(live, CHOICE(false), CHOICE(true));

/* We read the kernel's count both around perf's two readings and between them. */
DIMENSION(one_cpu, CHOICE(true), CHOICE(false));

static void test_stats_record(void)
{
	const int cpu = allowed_cpu(0);
	struct perf *perf = perf_command("sched stats");
	const u64 before = timeslices_of(cpu);
	struct workload *task;
	const char *section;
	u64 least;

	if (!setting_of(&live))
		perf_add(perf, "record -o counts");
	if (setting_of(&one_cpu))
		perf_add(perf, "-C %d", cpu);
	task = perf_launch(perf);
	least = timeslices_of(cpu);
	workload_pin(task, cpu);
	workload_do(task, touch_pages, 1);
	least = timeslices_of(cpu) - least;
	workload_exit(task);
	perf_wait(perf);
	if (!setting_of(&live))
		perf = perf_run("sched stats report -i counts");
	section = ASSERT_MATCH(perf->out,
			       case_printf("^CPU:? %d\n(.*\n)*", cpu))[0];
	EXPECT_BETWEEN(
		text_number(ASSERT_MATCH(section, "^pcount +: +([0-9]+)")[1]),
		least, timeslices_of(cpu) - before);
}

static void test_stats_mismatch(void)
{
	static const char *const plans[] = {
		"0xy1xy",
		"0xy1xy 0xy",
		"0xy1xy 1xy",
		"0xy 0xy1xy",
		"0xy1xy2xy 0xy2xy1xy",
		"0xy 0x",
		"0xy 0y",
		"0x 0xy",
		"0xy 0yx",
		"xy 0xy",
		"0xy 0xy 0xy",
	};
	static const char *const readers[] = { "report -C 0-2 -i bad",
					       "diff good bad",
					       "diff bad good" };

	write_snapshots("good", 17, "0xy 0xy", 10);
	for (size_t i = 0; i < ARRAY_SIZE(plans); i++) {
		write_snapshots("bad", 17, plans[i], 10);
		for (size_t j = 0; j < ARRAY_SIZE(readers); j++) {
			struct perf *perf = perf_command("sched stats");

			perf_add_words(perf, readers[j]);
			perf->without_kallsyms = true;
			EXPECT_CONTAINS(perf_refused(perf)->err,
					"incomplete schedstat snapshots");
			EXPECT_STREQ(perf->out, "");
		}
	}
}

PERF_NEED(perf_sched_stats, &need_perf_traceevent, "perf sched stats",
	  "use a newer perf")
{
	if (!text_match(perf_refused(perf_command("sched -h"))->err,
			"[|]stats"))
		skip("this perf has no sched stats");
}

PERF_NEED(schedstat, &need_whole_proc, "the scheduler's statistics",
	  "CONFIG_SCHEDSTATS=y")
{
	if (access("/proc/schedstat", F_OK))
		skip("the kernel has no /proc/schedstat");
}

#define CROWD 50

/*
 * Children of beta each wait 0.5 ms after two wakeup events, but one 2 s.
 * The switches back to idle are lost.
 */
static void test_crowd(void)
{
	struct data_file *file = write_schedule();
	const struct data_event *switched = &file->events[0],
				*woken = &file->events[1];
	const struct data_event *waking = data_tracepoint(
		file, "sched:sched_waking", woken->fields, UNPRINTED);
	const char *out;

	for (int i = 1, tid = 201; i <= CROWD; i++, tid++) {
		const u64 ready = NS_AT(50 + i),
			  in = ready + (i != 40 ? 500000 : 2000000000);

		data_fork(file, AT(tid, tid, 2, ready - 1), 102, 102);
		data_trace(waking, AT(0, 0, 2, ready), "beta %d 120 2", tid);
		data_trace(woken, AT(0, 0, 2, ready), "beta %d 120 2", tid);
		data_trace(switched, AT(0, 0, 2, in),
			   "swapper 0 120 0 beta %d 120", tid);
	}
	/* One that no record names has run before it is seen to wake. */
	data_trace(&file->events[2], AT(300, 300, 3, NS_AT(1)),
		   "late 300 7000000");
	data_trace(waking, AT(0, 0, 3, NS_AT(2)), "late 300 120 3");
	data_trace(switched, AT(0, 0, 3, NS_AT(2) + 1),
		   "swapper 0 120 0 late 300 120");
	data_trace(switched, AT(300, 300, 3, NS_AT(3)),
		   "late 300 120 1 swapper 0 120");
	data_save(file, "perf.data");
	ASSERT_MATCH(perf_output("sched timehist"),
		     "^ 100.003000 .0003. (late|:300) ");
	out = perf_output("sched latency");
	ASSERT_MATCH(out, ":300 \\| 7.000 ms");
	ASSERT_MATCH(out, "^ beta:\\(51\\) .* 52 .*[ :](2000.000 ms|2.000 s)");
	ASSERT_MATCH(out, case_printf("context switch bugs \\(%d out of",
				      CROWD - 1));
	ASSERT_MATCH(perf_output("sched latency --pids"),
		     "^ beta:201 .*[ :](0.500 ms|500.000 us)");
	/* After Z0 come A1 and so on. */
	EXPECT_CONTAINS(perf_output("sched map"), " A1 => beta:223\n");
}

PERF_OPTION_NEED(perf_sched_priority, "sched timehist", "--prio");
PERF_OPTION_NEED(perf_sched_histogram, "sched latency", "--histogram");
PERF_OPTION_NEED(perf_sched_names, "sched map", "--fuzzy-name");

#define READS(...) NEEDS(&need_perf_traceevent, ##__VA_ARGS__)

static const struct test_case cases[] = {
	CASE(1, timehist,
	     "Each filter of perf sched timehist holds in each view", READS(),
	     .faults = "sched:ignore:--cpu"),
	CASE(2, timehist_columns,
	     "perf sched timehist gives waits, states and wakeups", READS(),
	     .faults = "sched:ignore:--wakeups"),
	CASE(3, timehist_priority,
	     "perf sched timehist shows and filters priorities",
	     READS(&need_perf_sched_priority), .faults = "sched:ignore:--prio"),
	CASE(4, latency, "perf sched latency gives exact delays in each order",
	     READS(), .faults = "sched:ignore:--sort"),
	CASE(5, latency_histogram,
	     "perf sched latency divides delays by size and time",
	     READS(&need_perf_sched_histogram),
	     .faults = "sched:ignore:--hist-mode"),
	CASE(6, map, "perf sched map shows each switch on the chosen CPUs",
	     READS(), .faults = "sched:ignore:--cpus"),
	CASE(7, map_names, "perf sched map follows a task by its name",
	     READS(&need_perf_sched_names),
	     .faults = "sched:ignore:--fuzzy-name"),
	CASE(8, script, "perf sched script lists each switch", READS(),
	     .faults = "sched:lose-switch"),
	CASE(9, replay, "perf sched replay runs a thread for each task",
	     READS(&need_perf_events, &need_kernel),
	     .faults = "sched:lose-task"),
	CASE(10, record, "perf sched record catches a task that sleeps",
	     READS(&need_tracepoints), .faults = "evlist:lose-first"),
	CASE(11, latency_cpu, "perf sched latency keeps to the chosen CPU",
	     READS(), .faults = "sched:lose-total"),
	CASE(12, stats, "perf sched stats subtracts snapshots of each version",
	     NEEDS(&need_perf_sched_stats), .faults = "sched:ignore:--cpu"),
	CASE(13, stats_mismatch,
	     "perf sched stats refuses snapshots that do not match",
	     NEEDS(&need_perf_sched_stats), .faults = "sched:hide-mismatch"),
	CASE(14, timehist_exit,
	     "perf sched timehist sums up tasks that have exited", READS(),
	     .faults = "sched:ignore:timehist"),
	CASE(15, stats_record,
	     "perf sched stats gives the timeslices that the kernel counted",
	     NEEDS(&need_disposable, &need_perf_sched_stats, &need_schedstat),
	     ACROSS(&live, &one_cpu), .exclusive = true,
	     .faults = "sched:more-timeslices"),
	CASE(16, crowd, "perf sched merges namesakes, and counts lost switches",
	     READS(), .faults = "sched:ignore:--pids"),
};

SUITE(62, tool_sched, "Compare perf sched with a chosen history", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-sched.c",
      .features = "tool tracepoint");

// SPDX-License-Identifier: GPL-2.0-only
/* How perf report sorts, sums and filters samples that the case wrote. */
#include <string.h>

#include "case/core.h"
#include "tool/report/known_profile.h"

#define EXTRAS                                            \
	(PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_CGROUP | \
	 PERF_SAMPLE_CODE_PAGE_SIZE)

PERF_OPTION_NEED(report_latency, "report", "--latency");

PERF_NEED(report_tgid, &need_perf_tool, "perf report --sort tgid",
	  "use a newer perf")
{
	struct perf *help = perf_command("report -h --sort");

	help->expected_status = PERF_ANY_STATUS;
	perf_wait(help);
	if (!strstr(help->err, " tgid ") && !strstr(help->out, " tgid "))
		skip("perf report has no sort key tgid");
}

static const struct {
	const char *name;
	const struct need *need;
} sort_keys[] = {
	{ .name = "comm" },
	{ .name = "pid" },
	{ .name = "dso" },
	{ .name = "sym" },
	{ .name = "cpu" },
	{ .name = "socket,cgroup" },
	{ .name = "time" },
	{ .name = "comm,time" },
	{ .name = "sym,dso,comm" },
	{ .name = "local_weight,local_ins_lat" },
	{ .name = "code_page_size" },

	{ .name = "tgid,symoff", &need_report_tgid },
};
TABLE_DIMENSION_WITH_NEEDS(sort_key, sort_keys);

static void test_sort(void)
{
	const char *keys = sort_keys[setting_of(&sort_key)].name;
	struct sums *sums =
		sums_by(known_profile(data_file_new(), EXTRAS, 1), keys, NULL);
	const char *report = output_of(REPORT " --time-quantum=1s -s %s", keys);

	EXPECT_CONTAINS(report, case_printf("(approx.): %llu\n", sums->period));
	EXPECT_ROWS(report, sums_table(sums_sort(sums), 0));
}

static void test_symbol_size(void)
{
	const char *table =
		sums_table(sums_by(known_profile(data_file_new(), 0, 1),
				   "symbol_size", NULL),
			   0);

	EXPECT_ROWS(
		output_of(
			"report --stdio -F overhead,sample,period,symbol_size " KALLSYMS),
		table);
	XFAIL("perf-sort-hidden-symbol",
	      EXPECT_ROWS(output_of(REPORT " -s symbol_size"), table));
}

/* The first field sets the order, here over more than 2^32 ns. */
static void test_fields(void)
{
	const struct sums *sums =
		sums_by(known_profile(data_file_new(), 0, 1), "time", NULL);
	struct strbuf *rows = case_strbuf();

	for (size_t i = 0; i < sums->nr; i++)
		strbuf_addf(rows, "%s %llu %llu\n", sums->at[i].key,
			    sums->at[i].period, sums->at[i].samples);
	EXPECT_ROWS(
		output_of(
			"report --stdio --time-quantum=1s -F time,period,sample -s time"),
		strbuf_str(rows));
	EXPECT_ROWS(
		output_of(
			"report --stdio --time-quantum=1000ms -F time,period,sample -t ;"),
		strbuf_str(rows));
}

/* The samples span 11.8 s, so that a tenth of it holds six. */
static const struct filter {
	const char *name, *condition;
	bool keeps_total;
} filters[] = {
	{ .name = "--comms=alpha,worker2", "comm=alpha|worker2", true },
	{ .name = "--pid=5000100,5000300", "process=5000[13]00", true },
	{ .name = "--tid=5000101,5000200", "tid=5000(101|200)", true },
	{ .name = "--dsos=libb.so,[kernel.kallsyms]",
	  "dso=libb.so|.kernel.*",
	  true },
	{ .name = "--symbols=emit,sys_read", "name=emit|sys_read", true },
	{ .name = "--cpu=0,2-3", "cpu=00[023]" },
	{ .name = "--time=10.250000123,10.650000123", "nth=[1-3]" },
	{ .name = "--time=,11 14,15 20,", "second=10|14|2." },
	{ .name = "--time=10%/2,10%/10", "nth=[6-9]|1[01]|5[4-9]" },
	{ .name = "--time=0%-10%,20%-30%", "nth=[0-5]|1[2-7]" },
};
TABLE_DIMENSION(filter, filters);

static const char *filtered(const char *command, const char *option)
{
	struct perf *perf = reader("%s", command);

	perf_add(perf, "%s", option);
	return perf_wait(perf)->out;
}

static void test_filter(void)
{
	const struct filter *by = &filters[setting_of(&filter)];
	const struct known_profile *profile =
		known_profile(data_file_new(), 0, 1);
	const u64 total =
		by->keeps_total ? sums_by(profile, "comm", NULL)->period : 0;
	struct strbuf *rows = case_strbuf();

	EXPECT_ROWS(filtered(REPORT " -s pid,dso,sym", by->name),
		    sums_table(sums_sort(sums_by(profile, "pid,dso,sym",
						 by->condition)),
			       total));
	for_each_known(sample, profile) {
		if (sample_meets(sample, by->condition))
			strbuf_addf(rows, "%s\n",
				    facts_of(sample, 0, "tid,period,ip"));
	}
	EXPECT_ROWS(filtered("script -F tid,period,ip " KALLSYMS, by->name),
		    strbuf_str(rows));
}

static void test_shares(void)
{
	const struct known_profile *profile =
		known_profile(data_file_new(), 0, 1);
	struct sums *all = sums_sort(sums_by(profile, "sym", NULL));

	EXPECT_ROWS(
		output_of(REPORT
			  " -s sym --percentage=relative --symbols=pack,main"),
		sums_table(sums_sort(sums_by(profile, "sym", "name=pack|main")),
			   0));
	while (percent(all->at[all->nr - 1].period, all->period) < 10)
		all->nr--;
	EXPECT_ROWS(output_of(REPORT " -s sym --percent-limit=10"),
		    sums_table(all, 0));
}

static void test_symbol_filter(void)
{
	const struct known_profile *profile =
		known_profile(data_file_new(), 0, 1);
	const u64 total = sums_by(profile, "comm", NULL)->period;

	EXPECT_ROWS(output_of(REPORT " -s comm,sym --symbol-filter=pa"),
		    sums_table(sums_sort(sums_by(profile, "comm,sym",
						 "name=.*pa.*")),
			       total));
	XFAIL("perf-symbol-filter",
	      EXPECT_ROWS(output_of(REPORT " -s sym --symbol-filter=pa"),
			  sums_table(sums_sort(sums_by(profile, "sym",
						       "name=.*pa.*")),
				     total)));
}

static void test_bad_options(void)
{
	static const char *const bad[] = {
		"--time=12,11",	     "--time=11,13 12,14", "--time=10%/11",
		"--time=30%-20%",    "--time=soon",	   "--sort=colour",
		"--fields=colour",   "--sort=symbol_from", "--time-quantum=1y",
		"--percentage=some", "--call-graph=round",
	};

	known_profile(data_file_new(), 0, 1);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct perf *report = reader("report --stdio");

		perf_add(report, "%s", bad[i]);
		report->expected_status = PERF_ANY_STATUS;
		EXPECT(*perf_wait(report)->err);
		EXPECT(!strstr(report->out, "alpha"));
	}
}

static const struct hierarchy {
	const char *name, *keys, *condition;
	double limit;
} hierarchies[] = {
	{ .name = "--force", "comm,dso,sym" },
	{ .name = "-scpu,pid", "cpu,pid" },
	{ .name = "--percent-limit=5", "comm,dso,sym", NULL, 5 },
	{ .name = "--comms=alpha,beta", "comm,dso,sym", "comm=alpha|beta" },
	{ .name = "--symbols=emit,hash", "comm,dso,sym", "name=emit|hash" },
};

/* Adds the rows of the level whose key ends at @end, under the row @above. */
static void add_level(struct strbuf *rows, const struct known_profile *profile,
		      const struct hierarchy *view, size_t end,
		      const char *above)
{
	const size_t len = end + strcspn(view->keys + end, ",");
	const struct sums *sums = sums_sort(
		sums_by(profile, case_printf("%.*s", (int)len, view->keys),
			view->condition));
	const u64 total = sums_by(profile, "comm", NULL)->period;

	for (const struct sum *sum = sums->at; sum < sums->at + sums->nr;
	     sum++) {
		if (strncmp(sum->key, above, strlen(above)) ||
		    percent(sum->period, total) < view->limit)
			continue;
		strbuf_addf(rows, "%.2f%% %llu %llu %s\n",
			    percent(sum->period, total), sum->samples,
			    sum->period, sum->key + strlen(above));
		if (view->keys[len])
			add_level(rows, profile, view, len + 1,
				  case_printf("%s ", sum->key));
	}
}

TABLE_DIMENSION(levels, hierarchies);

static void test_hierarchy(void)
{
	const struct hierarchy *view = &hierarchies[setting_of(&levels)];
	struct strbuf *rows = case_strbuf(), *shown = case_strbuf();
	struct texts lines;

	add_level(rows, known_profile(data_file_new(), 0, 1), view, 0, "");
	lines = text_grep(output_of(REPORT " --hierarchy %s", view->name),
			  "^ +[0-9]");
	for (size_t i = 0; i < lines.nr; i++)
		strbuf_addf(shown, "%s\n", lines.at[i]);
	XFAIL("perf-hierarchy-filter",
	      EXPECT_ROWS(strbuf_str(shown), strbuf_str(rows)));
}

/* One task runs alone, then beside a second, and then beside two. */
static void test_latency(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *event =
		data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0);
	static const u64 periods[] = { 500, 600, 900 };

	data_exec(file, AT(1, 1, 0, 1), "job");
	for (u32 cpu = 0; cpu < ARRAY_SIZE(periods); cpu++) {
		if (cpu)
			data_switch(file, AT(1, 1 + cpu, cpu, 10 + 2 * cpu), 0);
		data_sample(event, (struct data_sample){
					   .at = AT(1, 1, 0, 11 + 2 * cpu),
					   .period = periods[cpu] });
	}
	data_switch(file, AT(1, 3, 2, 20), PERF_RECORD_MISC_SWITCH_OUT);
	data_sample(event, (struct data_sample){ .at = AT(1, 1, 0, 21),
						 .period = 2000 });
	data_save(file, "perf.data");
	/* Of 4000 cycles and of 500 + 2600 / 2 + 900 / 3 on the clock. */
	EXPECT_ROWS(output_of("report --stdio -s parallelism"),
		    "65.00% 61.90% 2\n22.50% 14.29% 3\n12.50% 23.81% 1");
	EXPECT_ROWS(output_of("report --stdio --latency -s parallelism"),
		    "61.90% 65.00% 2\n23.81% 12.50% 1\n14.29% 22.50% 3");
	EXPECT_ROWS(
		output_of(
			"report --stdio --hierarchy -s latency,parallelism,comm --parallelism=1,3"),
		"23.81% 1\n23.81% job\n14.29% 3\n14.29% job");
}

static void test_group(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *events[] = {
		data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0),
		data_event(file, "instructions", PERF_TYPE_HARDWARE, 1, 0),
	};
	static const u64 periods[][2] = { { 60, 10 }, { 40, 0 }, { 0, 30 } };

	for (u32 pid = 1; pid <= ARRAY_SIZE(periods); pid++) {
		data_exec(file, AT(pid, pid, 0, pid),
			  case_printf("task%u", pid));
		for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
			if (periods[pid - 1][i])
				data_sample(
					events[i],
					(struct data_sample){
						.at = AT(pid, pid, 0, 10 + pid),
						.period =
							periods[pid - 1][i] });
		}
	}
	data_save(file, "apart");
	data_feature(file, FEATURE_GROUP_DESC, "wSww", 1, "{anon_group}", 0, 2);
	data_save(file, "perf.data");
	EXPECT_ROWS(output_of("report --stdio -s comm -i apart"),
		    "60.00% task1\n40.00% task2\n75.00% task3\n25.00% task1");
	EXPECT_ROWS(
		output_of("report --stdio -s comm --group -i apart"),
		"60.00% 25.00% task1\n40.00% 0.00% task2\n0.00% 75.00% task3");
	EXPECT_ROWS(
		output_of("report --stdio -s comm --group --group-sort-idx=1"),
		"0.00% 75.00% task3\n60.00% 25.00% task1\n40.00% 0.00% task2");
	EXPECT_ROWS(
		output_of("report --stdio -s dso,comm --group --hierarchy"),
		"100.00% 100.00% [unknown]\n60.00% 25.00% task1\n40.00% 0.00% task2\n0.00% 75.00% task3");
	EXPECT_ROWS(output_of("evlist"), "cycles\ninstructions");
	EXPECT_ROWS(output_of("evlist --group"), "{cycles,instructions}");
	EXPECT_ROWS(output_of("evlist --freq"),
		    "cycles: sample_period=1\ninstructions: sample_period=1");
	ASSERT_MATCH(
		output_of("evlist -v"),
		"^instructions: .*config: 0x1[ ,].*sample_type: IP\\|TID\\|TIME\\|CPU\\|PERIOD\\|IDENTIFIER,");
}

static const struct test_case cases[] = {
	CASE(1, sort, "Each sort key sums the samples that share it",
	     NEEDS(&need_perf_symbols), ACROSS(&sort_key),
	     .faults = "report:drop-row"),
	CASE(2, fields, "Chosen fields set the columns and the order",
	     NEEDS(&need_perf_tool), .faults = "report:ignore:--time-quantum"),
	CASE(3, filter,
	     "Each filter keeps the same samples in report and script",
	     NEEDS(&need_perf_symbols), ACROSS(&filter),
	     .faults = "script:ignore:--time"),
	CASE(4, shares, "Shares are absolute or relative, and have a limit",
	     NEEDS(&need_perf_symbols), .faults = "report:ignore:--percentage"),
	CASE(5, bad_options,
	     "A bad key or time range gets an error and no report",
	     NEEDS(&need_perf_tool), .faults = "report:ignore:--sort"),
	CASE(6, hierarchy, "Each level of a hierarchy sums those below it",
	     NEEDS(&need_perf_symbols), ACROSS(&levels),
	     .faults = "report:ignore:--percent-limit"),
	CASE(7, latency, "Latency divides each sample by the tasks that ran",
	     NEEDS(&need_report_latency), .faults = "report:ignore:--latency"),
	CASE(8, group, "The events of a group are listed and reported together",
	     NEEDS(&need_perf_tool),
	     .faults = "report:ignore:--group-sort-idx evlist:ignore:--group"),
	CASE(9, symbol_size, "Functions of one size share a row",
	     NEEDS(&need_perf_symbols), .faults = "report:drop-row"),
	CASE(10, symbol_filter,
	     "Part of a name picks symbols under any sort key",
	     NEEDS(&need_perf_symbols),
	     .faults = "report:ignore:--symbol-filter"),
};

SUITE(67, tool_report, "Compare perf report with chosen samples", cases,
      .tool = TOOL_PERF,
      .kernel_files = "tools/perf/builtin-report.c tools/perf/util/hist.c "
		      "tools/perf/util/sort.c tools/perf/util/time-utils.c",
      .features = "tool");

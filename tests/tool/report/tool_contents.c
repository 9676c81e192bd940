// SPDX-License-Identifier: GPL-2.0-only
/* Samples with counts, registers or trace data, and views of several events. */
#include <string.h>

#include "case/core.h"
#include "perftool/data_encoding.h"
#include "tool/report/known_profile.h"
#include "tool/traces/reading.h"

#define X86_AX_AND_SP 0x81

static struct data_event *cycles_with(u64 sample_type)
{
	return data_event(data_file_new(), "cycles", PERF_TYPE_HARDWARE, 0,
			  sample_type);
}

/* Each member's rise since the sample before is a sample of its own. */
static void test_leader(void)
{
	static const u64 counts[][2] = { { 10, 3 }, { 30, 3 }, { 70, 8 } };
	const char *rises =
		"10 cycles:\n3 instructions:\n20 cycles:\n40 cycles:\n5 instructions:";
	struct data_event *leader = cycles_with(PERF_SAMPLE_READ);
	struct data_file *file = leader->file;
	struct data_event *member = data_event(
		file, "instructions", PERF_TYPE_HARDWARE, 1, PERF_SAMPLE_READ);

	leader->attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	member->attr.read_format = leader->attr.read_format;
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		struct strbuf *read = case_strbuf();

		encode(file, read, "qqqqq", 2ULL, counts[i][0], leader->id,
		       counts[i][1], member->id);
		data_sample(leader,
			    (struct data_sample){ .at = AT(1, 1, 0, 1 + i),
						  .read = read });
	}
	data_feature(file, FEATURE_GROUP_DESC, "wSww", 1, "{anon_group}", 0, 2);
	data_save(file, "perf.data");
	EXPECT_ROWS(output_of("script -F period,event"), rises);
	output_of("inject -b -i perf.data -o copy");
	EXPECT_ROWS(output_of("script -F period,event -i copy"), rises);
}

static void write_registers(u64 sample_type)
{
	struct data_event *event =
		cycles_with(PERF_SAMPLE_REGS_USER | sample_type);
	struct strbuf *registers = case_strbuf();

	event->attr.sample_regs_user = X86_AX_AND_SP;
	encode(event->file, registers, "qqq", (u64)PERF_SAMPLE_REGS_ABI_64,
	       0xabcULL, 0x7ffc1000ULL);
	data_comm(event->file, AT(1, 2, 0, 1), "job");
	data_sample(event, (struct data_sample){ .at = AT(1, 2, 0, 2),
						 .user_regs = registers,
						 .weight = 77,
						 .phys_addr = 0x5000 });
	data_save(event->file, "perf.data");
}

static void test_registers(void)
{
	write_registers(PERF_SAMPLE_WEIGHT);
	EXPECT_ROWS(output_of("script -F tid,weight,uregs"),
		    "2 77 ABI:2 AX:0xabc SP:0x7ffc1000");
	ASSERT_MATCH(output_of("report -D"), "SP +0x0*7ffc1000$");
}

static void test_aslr_secrets(void)
{
	write_registers(PERF_SAMPLE_WEIGHT);
	output_of("inject --aslr -i perf.data -o moved");
	EXPECT_ROWS(output_of("script -F tid,weight -i moved"), "2 77");
	EXPECT(!strstr(output_of("script -D -i moved"), "7ffc1000"));
	write_registers(PERF_SAMPLE_PHYS_ADDR);
	output_of("inject --aslr -i perf.data -o dropped");
	EXPECT_ROWS(output_of("script -F tid"), "2");
	EXPECT_STREQ(output_of("script -F tid -i dropped"), "");
}

static void write_traces(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *get = data_tracepoint(
		file, "pool:get", "int size;__data_loc char[] name",
		"\"%s wants %d\", __get_str(name), REC->size");
	const struct data_event *start =
		data_tracepoint(file, "pool:start", "int id", "\"on\"");
	const struct data_event *stop =
		data_tracepoint(file, "pool:stop", "int id", "\"off\"");

	data_comm(file, AT(1, 1, 0, 1), "job");
	data_trace(get, AT(1, 1, 0, 2), "8 ann");
	data_trace(start, AT(1, 1, 0, 3), "0");
	data_trace(get, AT(1, 1, 0, 4), "8 bob");
	data_trace(get, AT(1, 1, 0, 5), "8 bob");
	data_trace(stop, AT(1, 1, 0, 6), "0");
	data_trace(get, AT(1, 1, 0, 7), "-1 ann");
	data_save(file, "perf.data");
}

static void test_trace_keys(void)
{
	write_traces();
	EXPECT_ROWS_IN_ANY_ORDER(
		output_of("report --stdio"),
		"50.00% bob wants 8\n25.00% ann wants 8\n25.00% ann wants -1\n100.00% on\n100.00% off");
	EXPECT_CONTAINS(tidied_rows(output_of(
				"report --stdio --raw-trace -s get.size")),
			"75.00% 8\n25.00% -1\n");
	EXPECT_CONTAINS(output_of("evlist --trace-fields"),
			"pool:get: trace_fields: size,name\n");
}

static void test_trace_views(void)
{
	write_traces();
	EXPECT_ROWS(
		output_of(
			"script -F trace --switch-on=pool:start --switch-off=pool:stop"),
		"bob wants 8\nbob wants 8");
	EXPECT_ROWS(
		output_of(
			"script -F trace:trace --switch-on=pool:start --switch-off=pool:stop --show-on-off-events"),
		"on\nbob wants 8\nbob wants 8\noff");
	output_of("script -F -time,-cpu,+pid --per-event-dump");
	EXPECT_ROWS(perf_read_file("perf.data.pool:stop.dump"),
		    "job 1/1 pool:stop: off");
}

static const struct {
	const char *name;
} rare_keys[] = {
	{ "dso_size,cgroup_id,transaction" },
	{ "weight,ins_lat,addr,parent" },
	{ "+cpu" },
	{ "dcacheline,symbol_iaddr,symbol_daddr,blocked --mem-mode" },
}, views[] = { { "--no-children -gnone" }, { "--children -gnone" }, { "--no-children -gnone --hierarchy" } };
TABLE_DIMENSION(rare_key, rare_keys);
TABLE_DIMENSION(view, views);

static void test_totals(void)
{
	struct texts rows;
	u64 samples = 0;

	known_profile(data_file_new(),
		      MEMORY_FIELDS | PERF_SAMPLE_WEIGHT_STRUCT |
			      PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_CALLCHAIN,
		      1);
	/* The rows of a hierarchy's lower levels stand further to the right. */
	rows = text_grep(output_of("report --stdio -n %s -s %s " KALLSYMS,
				   views[setting_of(&view)].name,
				   rare_keys[setting_of(&rare_key)].name),
			 "^.{5,7}\\.[0-9]{2}%");
	for (size_t i = 0; i < rows.nr; i++)
		samples += text_number(
			ASSERT_MATCH(rows.at[i], "% +([0-9]+) ")[1]);
	EXPECT_EQ(samples, NR_KNOWN);
}

static void write_periods(const char *name, const u64 *periods)
{
	const struct data_event *event = cycles_with(0);

	for (u32 pid = 1; pid <= 4; pid++) {
		data_exec(event->file, AT(pid, pid, 0, pid),
			  case_printf("t%u", pid));
		if (periods[pid - 1])
			data_sample(event,
				    (struct data_sample){
					    .at = AT(pid, pid, 0,
						     pid * 1000000000ULL),
					    .period = periods[pid - 1] });
	}
	data_save(event->file, name);
}

static const struct {
	const char *name, *rows;
} diffs[] = {
	{ "-cdelta-abs",
	  "50.00% -40.00% t1\n+25.00% t4\n20.00% +20.00% t3\n30.00% -5.00% t2" },
	{ "-q --order=2 perf.data.old perf.data.old perf.data",
	  "50.00% +0.00% -40.00% t1\n+25.00% t4\n20.00% +0.00% +20.00% t3\n30.00% +0.00% -5.00% t2" },
	{ "-cdelta",
	  "+25.00% t4\n20.00% +20.00% t3\n30.00% -5.00% t2\n50.00% -40.00% t1" },
	{ "--baseline-only --order=0",
	  "50.00% -40.00% t1\n30.00% -5.00% t2\n20.00% +20.00% t3" },
	{ "--comms=t2,t3 --percentage=relative --order=0",
	  "60.00% -21.54% t2\n40.00% +21.54% t3" },
	{ "--pid=1,2 --order=0", "50.00% -40.00% t1\n30.00% -5.00% t2" },
	{ "--time=1.5,3.5:2.5,3.5 --order=0", "60.00% t2\n40.00% +60.00% t3" },
	{ "-t; -cratio --formula --order=0 -b",
	  "50.00 0.200000 10 / 50 t1\n30.00 0.833333 25 / 30 t2\n20.00 2.000000 40 / 20 t3" },
};
TABLE_DIMENSION(diff_option, diffs);

static void test_diff_options(void)
{
	const long row = setting_of(&diff_option);

	write_periods("perf.data.old", (u64[]){ 50, 30, 20, 0 });
	write_periods("perf.data", (u64[]){ 10, 25, 40, 25 });
	EXPECT_ROWS(output_of("diff -s comm %s", diffs[row].name),
		    diffs[row].rows);
}

/* Equal baselines leave the order to the change, and a third file has gaps. */
static void test_diff_ties(void)
{
	write_periods("a", (u64[]){ 25, 25, 25, 25 });
	write_periods("b", (u64[]){ 5, 60, 35, 0 });
	write_periods("c", (u64[]){ 0, 0, 40, 60 });
	EXPECT_ROWS(
		output_of("diff -s comm --order=0 a b"),
		"25.00% +35.00% t2\n25.00% -20.00% t1\n25.00% +10.00% t3\n25.00% t4");
	EXPECT_ROWS(
		output_of("diff -s comm --order=1 a b c"),
		"25.00% +35.00% t2\n25.00% -20.00% t1\n25.00% +10.00% +15.00% t3\n25.00% +35.00% t4");
	EXPECT_ROWS_IN_ANY_ORDER(
		output_of("diff -s comm --order=0 a c"),
		"25.00% +35.00% t4\n25.00% +15.00% t3\n25.00% t1\n25.00% t2");
	EXPECT_ROWS_IN_ANY_ORDER(
		output_of("diff -s comm --order=0 a c b"),
		"25.00% +35.00% t4\n25.00% +15.00% +10.00% t3\n25.00% -20.00% t1\n25.00% +35.00% t2");
}

static void test_short_record(void)
{
	struct data_file *file = cycles_with(0)->file;
	struct perf *report = reader("report --stdio");
	const char *offset;

	data_mmap(file, AT(DEAD(1), DEAD(1), 0, 1), 0x1000, 0x1000, 0, 0,
		  "/file");
	data_save(file, "perf.data");
	offset = ASSERT_MATCH(output_of("report --header-only"),
			      "data offset +: ([0-9]+)")[1];
	((struct perf_event_header *)file->records->data)->size = 16;
	data_save(file, "perf.data");
	report->expected_status = PERF_ANY_STATUS;
	perf_wait(report);
	ASSERT_MATCH(report->err, "0x[0-9a-f]{3}[ :]");
	XFAIL("perf-short-record",
	      ASSERT_MATCH(report->err, case_printf("%#llx.*MMAP2 \\(10\\)",
						    text_number(offset))));
}

static const struct test_case cases[] = {
	CASE(1, leader, "A leader's sample gives each member its rise",
	     NEEDS(&need_perf_tool), .faults = "script:more-instructions",
	     .features = "group"),
	CASE(2, registers, "Sampled registers are printed by name",
	     NEEDS(&need_perf_tool), .faults = "script:other-register"),
	CASE(3, aslr_secrets,
	     "perf inject --aslr drops registers and physical addresses",
	     NEEDS(&need_inject_aslr), .faults = "inject:ignore:--aslr"),
	CASE(4, trace_keys, "perf report sorts by a tracepoint's text or field",
	     NEEDS(&need_perf_traceevent), .faults = "report:drop-row",
	     .features = "tracepoint"),
	CASE(5, trace_views,
	     "perf script is switched by events, and writes a file for each",
	     NEEDS(&need_perf_traceevent),
	     .faults = "script:ignore:--switch-off", .features = "tracepoint"),
	CASE(6, totals, "No key loses a sample in any view",
	     NEEDS(&need_perf_tool), ACROSS(&rare_key, &view),
	     .faults = "report:drop-row"),
	CASE(7, diff_options, "perf diff orders, filters and explains its rows",
	     NEEDS(&need_perf_tool), ACROSS(&diff_option),
	     .faults = "diff:ignore:--baseline-only"),
	CASE(8, short_record,
	     "A record that is too short is named with its offset",
	     NEEDS(&need_perf_tool), .faults = "report:no-offset"),
	CASE(9, diff_ties,
	     "perf diff orders rows with one baseline by their change",
	     NEEDS(&need_perf_tool), .faults = "diff:ignore:c"),
};

SUITE(72, tool_contents,
      "Check perf on counts, registers and traces in samples", cases,
      .tool = TOOL_PERF,
      .kernel_files = "tools/perf/util/session.c tools/perf/util/sort.c "
		      "tools/perf/builtin-diff.c",
      .features = "tool");

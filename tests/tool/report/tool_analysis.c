// SPDX-License-Identifier: GPL-2.0-only
/* perf diff, annotate, mem and c2c, and branch stacks, on chosen samples. */
#include <string.h>

#include "case/core.h"
#include "tool/report/known_profile.h"

#define WEIGHED_MEMORY (MEMORY_FIELDS | PERF_SAMPLE_WEIGHT_STRUCT)

PERF_NEED(x86_objdump, &need_perf_symbols, "an objdump that reads x86-64 code",
	  "install binutils, or binutils-multiarch")
{
	struct perf *info = perf_command("--info");

	info->program = program_or_skip("objdump");
	info->terse = true;
	if (!strstr(perf_wait(info)->out, "elf64-x86-64"))
		skip("objdump cannot read x86-64 code");
}

enum comparison {
	DELTA,
	RATIO,
	WEIGHTED
};
DIMENSION(comparison, CHOICE(DELTA), CHOICE(RATIO), CHOICE(WEIGHTED));

static void test_diff(void)
{
	static const char *const methods[] = { "delta", "ratio", "wdiff:2,3" };
	const enum comparison method = setting_of(&comparison);
	struct strbuf *rows = case_strbuf();
	struct sums *sums[3];

	for (u32 i = 0; i < ARRAY_SIZE(sums); i++) {
		const struct known_profile *profile =
			known_profile(data_file_new(), 0, 1 + i);

		data_save(profile->file, case_printf("data%u", i));
		sums[i] = sums_by(profile, "dso", "cpu=00[0-2]");
	}
	for (const struct sum *old = sums[0]->at;
	     old < sums[0]->at + sums[0]->nr; old++) {
		const double share = percent(old->period, sums[0]->period);

		strbuf_addf(rows, "%.2f%% %llu", share, old->period);
		for (size_t i = 1; i < ARRAY_SIZE(sums); i++) {
			const u64 period = sum_of(sums[i], old->key)->period;

			if (method == DELTA)
				strbuf_addf(rows, " %+.2f%%",
					    percent(period, sums[i]->period) -
						    share);
			else if (method == RATIO)
				strbuf_addf(rows, " %.6f",
					    (double)period /
						    (double)old->period);
			else
				strbuf_addf(
					rows, " %lld",
					(s64)(3 * period - 2 * old->period));
			strbuf_addf(rows, " %llu", period);
		}
		strbuf_addf(rows, " %s\n", old->key);
	}
	EXPECT_ROWS_IN_ANY_ORDER(
		output_of("diff --period --cpu=0-2 -s dso -c %s " KALLSYMS
			  " data0 data1 data2",
			  methods[method]),
		strbuf_str(rows));
}

static const struct annotation {
	const char *name, *condition;
	char unit;
} annotations[] = {
	{ "--percent-limit=25", "name=main", '%' },
	{ "--show-nr-samples main", "name=main", 'n' },
	{ "--show-total-period --symbol=hash", "name=hash", 'p' },
	{ "--objdump=objdump -i pipe emit", "name=emit", '%' },
};
TABLE_DIMENSION(annotation, annotations);

static void test_annotate(void)
{
	const struct annotation *view = &annotations[setting_of(&annotation)];
	const struct known_profile *profile =
		known_profile(data_file_new(), 0, 1);
	const struct sums *sums = sums_by(profile, "offset", view->condition);
	struct strbuf *rows = case_strbuf(), *shown = case_strbuf();
	struct texts lines;

	data_save_pipe(profile->file, "pipe");
	for (const struct sum *sum = sums->at; sum < sums->at + sums->nr;
	     sum++) {
		if (view->unit == '%')
			strbuf_addf(rows, "%s %.2f\n", sum->key,
				    percent(sum->period, sums->period));
		else
			strbuf_addf(rows, "%s %llu\n", sum->key,
				    view->unit == 'n' ? sum->samples :
							sum->period);
	}
	lines = text_grep(output_of("annotate --stdio %s", view->name),
			  "^ +[0.]*[1-9][0-9.]* +:");
	for (size_t i = 0; i < lines.nr; i++) {
		const char **line = ASSERT_MATCH(
			lines.at[i], "([0-9.]+) +: +[0-9a-f]+(..): +nop");

		strbuf_addf(shown, "0x%s %s\n", line[2], line[1]);
	}
	EXPECT_ROWS_IN_ANY_ORDER(strbuf_str(shown), strbuf_str(rows));
}

static const struct {
	const char *name;
} memory_keys[] = { { "mem,snoop" },
		    { "tlb,locked" },
		    { "dso_daddr" },
		    { "phys_daddr,data_page_size" } },
  branch_keys[] = { { "symbol_to" },
		    { "dso_from,dso_to" },
		    { "mispredict" },
		    { "abort" },
		    { "cycles" } };
TABLE_DIMENSION(memory_key, memory_keys);
TABLE_DIMENSION(branch_key, branch_keys);

/* A load counts by its weight, in place of its period. */
static void test_mem(void)
{
	const char *keys = memory_keys[setting_of(&memory_key)].name;
	const struct known_profile *profile =
		known_profile(data_file_new(), WEIGHED_MEMORY, 1);
	struct sums *sums = sums_new();

	for_each_known(sample, profile)
		sums_add(sums, facts_of(sample, 0, keys),
			 (u32)sample->data.weight);
	EXPECT_ROWS_IN_ANY_ORDER(
		output_of("mem report --stdio --show-total-period -s %s", keys),
		sums_table(sums, 0));
}

static void test_mem_dump(void)
{
	const struct known_profile *profile =
		known_profile(data_file_new(), WEIGHED_MEMORY, 1);
	const struct texts rows = text_lines(
		tidied_rows(output_of("mem report --dump-raw-samples")));

	ASSERT_EQ(rows.nr, NR_KNOWN);
	for (size_t i = 0; i < rows.nr; i++) {
		const struct data_sample *sample = &profile->samples[i].data;
		const char **row = ASSERT_MATCH(
			rows.at[i],
			"^[0-9]+ ([0-9]+) 0x([^ ]+) 0x([^ ]+) ([0-9]+) 0x([^ ]+) ");

		EXPECT_EQ(text_number(row[1]), sample->at.tid);
		EXPECT_EQ(text_hex(row[2]), sample->ip);
		EXPECT_EQ(text_number(row[4]), (u32)sample->weight);
		EXPECT_EQ(text_hex(row[5]), sample->data_src);
		if (!i)
			XFAIL("perf-mem-dump-address",
			      EXPECT_EQ(text_hex(row[3]), sample->addr));
	}
}

static void test_c2c(void)
{
	const struct known_profile *profile =
		known_profile(data_file_new(), WEIGHED_MEMORY, 1);
	static const char *const totals[][2] = {
		{ "Load Operations", "mem=.*" },
		{ "Load L1D hit", "mem=L1.*" },
		{ "Load L2D hit", "mem=L2.*" },
		{ "Load Local HITM", "snoop=HitM" },
		{ "Locked Load/Store Operations", "locked=Yes" },
	};
	const char *report =
		tidied_rows(output_of("c2c report --stdio --no-source -N"));
	const struct sums *lines = sums_by(profile, "line", "snoop=HitM");

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		EXPECT_CONTAINS(
			report,
			case_printf("\n%s : %llu\n", totals[i][0],
				    sums_by(profile, "dso_daddr", totals[i][1])
					    ->at[0]
					    .samples));
	/* A line of a file is one line, wherever each process has mapped it. */
	for (const struct sum *line = lines->at; line < lines->at + lines->nr;
	     line++)
		ASSERT_MATCH(report,
			     case_printf("^[0-9]+ 0x[0-9a-f]+%s [^%%]*%% %llu ",
					 line->key, line->samples));
}

static void expect_branches_by(const char *keys)
{
	const struct known_profile *profile =
		known_profile(data_file_new(), PERF_SAMPLE_BRANCH_STACK, 1);
	struct sums *sums = sums_new();

	for_each_known(sample, profile) {
		for (size_t i = 0; i < NR_BRANCHES; i++)
			sums_add(sums, facts_of(sample, i, keys), 1);
	}
	XFAIL("perf-branch-symbols perf-branch-flags",
	      EXPECT_ROWS_IN_ANY_ORDER(
		      output_of(
			      "report --stdio -b -F overhead,sample,period,%s " KALLSYMS,
			      keys),
		      sums_table(sums, 0)));
}

static void test_branches(void)
{
	expect_branches_by(branch_keys[setting_of(&branch_key)].name);
}

/* main() and pack() are at one offset in their libraries. */
static void test_branch_sources(void)
{
	expect_branches_by("symbol_from");
}

static void test_branch_flags(void)
{
	expect_branches_by("mispredict,in_tx,abort");
}

DIMENSION(swapped, CHOICE(false), CHOICE(true));

static void test_branch_script(void)
{
	struct data_file *file = data_file_new();
	const struct known_profile *profile;
	struct texts rows;

	file->swapped = setting_of(&swapped);
	profile = known_profile(file, PERF_SAMPLE_BRANCH_STACK, 1);
	for (int i = 0; i < 2; i++) {
		const char *field = i ? "brstacksym" : "brstack";

		rows = text_words(
			tidied_rows(output_of("script -F %s", field)));
		ASSERT_EQ(rows.nr, NR_KNOWN * NR_BRANCHES);
		for (size_t j = 0; j < rows.nr; j++) {
			const struct known_sample *sample =
				&profile->samples[j / NR_BRANCHES];

			ASSERT_CONTAINS(
				rows.at[j],
				case_printf("%s/%s/",
					    facts_of(sample, j % NR_BRANCHES,
						     field),
					    facts_of(sample, j % NR_BRANCHES,
						     "flags")));
		}
	}
}

static const struct test_case cases[] = {
	CASE(1, diff, "perf diff compares three files by each method",
	     NEEDS(&need_perf_tool), ACROSS(&comparison),
	     .faults = "diff:ignore:--cpu"),
	CASE(2, annotate, "perf annotate gives each instruction its samples",
	     NEEDS(&need_x86_objdump), ACROSS(&annotation),
	     .faults = "annotate:ignore:--show-nr-samples"),
	CASE(3, mem, "perf mem report sums the weights by each key",
	     NEEDS(&need_perf_tool), ACROSS(&memory_key),
	     .faults = "mem:drop-row"),
	CASE(4, mem_dump, "perf mem report dumps each load",
	     NEEDS(&need_perf_tool), .faults = "mem:drop-load"),
	CASE(5, c2c, "perf c2c report counts the contended loads of each line",
	     NEEDS(&need_perf_tool), .faults = "c2c:more-loads"),
	CASE(6, branches, "perf report counts the branches by each key",
	     NEEDS(&need_perf_symbols), ACROSS(&branch_key),
	     .faults = "report:drop-row", .features = "branch"),
	CASE(7, branch_script, "perf script prints each branch with its flags",
	     NEEDS(&need_perf_symbols), ACROSS(&swapped),
	     .faults = "script:all-predicted", .features = "branch"),
	CASE(8, branch_sources,
	     "Branches from functions of two files stay apart",
	     NEEDS(&need_perf_symbols), .faults = "report:drop-row",
	     .features = "branch"),
	CASE(9, branch_flags, "Branches with the same flags share a row",
	     NEEDS(&need_perf_tool), .faults = "report:drop-row",
	     .features = "branch"),
};

SUITE(71, tool_analysis,
      "Check perf diff, annotate, mem and c2c on chosen samples", cases,
      .tool = TOOL_PERF,
      .kernel_files = "tools/perf/builtin-diff.c tools/perf/builtin-annotate.c "
		      "tools/perf/builtin-mem.c tools/perf/builtin-c2c.c",
      .features = "tool");

// SPDX-License-Identifier: GPL-2.0-only
/* Counts that perf stat record saves, and that another perf reads. */
#include "tool/stat/tool_stat.h"

struct perf *stat_recorder(const char *events, const char *output)
{
	struct perf *perf =
		perf_command("stat record -e %s -o %s", events, output);

	perf->without_kallsyms = true;
	return perf;
}

static struct stat_rows reported(const struct perf *report)
{
	return plain_rows(report->err, STAT_TEXT);
}

void test_record_file(void)
{
	const u64 counted =
		launch_faults(stat_recorder("page-faults:u", "counts"));
	const struct stat_rows rows =
		reported(perf_run("stat report -i counts"));

	expect_shown(stat_row(rows, "page-faults", "")->value, PAGES, counted);
}

static u64 record_into(struct perf *reader)
{
	struct perf *record = stat_recorder("page-faults:u", "-");
	u64 counted;

	perf_pipe(record, reader);
	perf_start(reader);
	counted = launch_faults(record);
	perf_wait(reader);
	return counted;
}

void test_record_pipe(void)
{
	struct perf *report = perf_command("stat report -i -");
	const u64 counted = record_into(report);

	EXPECT_CONTAINS(report->err, "Performance counter stats for 'pipe':");
	expect_shown(stat_row(reported(report), "page-faults", "")->value,
		     PAGES, counted);
}

void test_record_script(void)
{
	struct perf *script = perf_command("script -i -");
	const u64 counted = record_into(script);
	const char **row;

	ASSERT_MATCH(script->out, "^CPU +THREAD +VAL +ENA +RUN +TIME +EVENT$");
	row = ASSERT_MATCH(
		script->out,
		"^ *-1 +[0-9]+ +([0-9]+) +([0-9]+) +([0-9]+) +[0-9]+ +page-faults:u$");
	expect_shown(text_real(row[1]), PAGES, counted);
	EXPECT_GT(text_number(row[2]), 0);
	EXPECT_EQ(text_number(row[3]), text_number(row[2]));
}

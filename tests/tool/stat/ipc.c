// SPDX-License-Identifier: GPL-2.0-only
/*
 * Instructions per cycle. Software events are passed off as the two, so that
 * perf's arithmetic is checked without a PMU.
 */
#include <fcntl.h>
#include <unistd.h>

#include "observe/cpus.h"
#include "perftool/forgery.h"
#include "tool/stat/places.h"
#include "tool/stat/tool_stat.h"
#include "workloads/exact.h"

#define IPC_METRIC "insn_per_cycle"

/* The stream of "-o -" is a short header and then records. */
#define STREAM_HEADER_SIZE 16
#define RECORD_HEADER_ATTR 64
#define RECORD_STAT 76

/* The start of a record of either kind. */
struct stream_record {
	struct perf_event_header header;
	union {
		struct {
			u32 type;
			u32 size;
			u64 config;
		} attr;
		struct {
			u64 id;
			u32 cpu;
			u32 thread;
			u64 value;
		} count;
	};
};

/*
 * Turns the two software events of a stream into cycles and instructions, with
 * counts that all differ.
 */
static void forge_hardware_counts(const char *name)
{
	const int fd = defer_close(
		MUST_SYS(open(perf_path(name), O_RDWR | O_CLOEXEC)));
	u64 config = PERF_COUNT_HW_CPU_CYCLES, value = 2000;
	struct stream_record record;
	ssize_t got;

	for (off_t at = STREAM_HEADER_SIZE;
	     (got = MUST_SYS(pread(fd, &record, sizeof(record), at)));
	     at += record.header.size) {
		ASSERT_GT(record.header.size, 0);
		if (record.header.type == RECORD_HEADER_ATTR) {
			record.attr.type = PERF_TYPE_HARDWARE;
			record.attr.config = config;
			config = PERF_COUNT_HW_INSTRUCTIONS;
		} else if (record.header.type == RECORD_STAT) {
			record.count.value = value += 1000;
		}
		MUST_SYS(pwrite(fd, &record, got, at));
	}
}

/* An older perf works it out wherever it shows both events, even from a file. */
static void check_built_in_ipc(bool per_cpu)
{
	struct perf *record =
		stat_recorder("page-faults:u,minor-faults:u", "-");
	struct perf *report = perf_command("stat report -i -");
	struct stat_rows rows;

	perf_add_words(record, per_cpu ? "-a" : "");
	report->input = record->output = "counts";
	workload_exit(perf_launch(record));
	perf_wait(record);
	forge_hardware_counts("counts");

	perf_add_words(report, per_cpu ? "--no-aggr" : "");
	rows = stat_parse(perf_wait(report)->err,
			  (struct stat_layout){
				  STAT_TEXT, .place = per_cpu ? "cpu" : NULL });
	ASSERT_GE(rows.nr, 2);
	for (size_t i = 0; i < rows.nr; i++) {
		const char *place = rows.at[i].place;
		const struct stat_row *cycles =
			stat_row(rows, "page-faults", place);
		const struct stat_row *instructions =
			stat_row(rows, "minor-faults", place);

		ASSERT(instructions->value > cycles->value &&
		       cycles->value > 0);
		EXPECT_STREQ(instructions->metric_unit, "insn per cycle");
		expect_rounded(instructions->metric,
			       instructions->value / cycles->value, 2);
	}
}

static void expect_named_ipc(struct stat_rows rows, const char *place)
{
	const struct stat_row *cycles = stat_row(rows, "cpu-cycles", place);
	const struct stat_row *instructions =
		stat_row(rows, "instructions", place);
	/* It stands beside whichever comes first. */
	const struct stat_row *first = min(cycles, instructions);

	ASSERT(cycles->value >= PAGES && instructions->value > 0);
	EXPECT_CONTAINS(first->metric_unit, IPC_METRIC);
	expect_rounded(first->metric, instructions->value / cycles->value, 1);
}

/* A newer one does so only when asked, and only for events that it opens. */
static void check_named_ipc(bool per_cpu)
{
	struct perf *perf = perf_command("stat -M " IPC_METRIC);
	const struct cpus allowed = cpus_allowed();
	struct workload *task;
	struct stat_rows rows;

	/* Page faults stand for cycles, and a clock for instructions. */
	with_pmu(perf, "cpu",
		 "events/cpu-cycles=event=2 events/instructions=event=0");
	perf_add_words(perf, per_cpu ? "-a --no-aggr" : "");
	task = perf_launch(perf);
	for_each_cpu(cpu, &allowed) {
		workload_pin(task, cpu);
		MUST(workload_do(task, touch_pages, PAGES));
	}
	workload_exit(task);
	rows = stat_parse(perf_wait(perf)->err,
			  (struct stat_layout){
				  STAT_TEXT, .place = per_cpu ? "cpu" : NULL });
	if (!per_cpu) {
		expect_named_ipc(rows, "");
		return;
	}
	for_each_cpu(cpu, &allowed)
		expect_named_ipc(rows, place_of_cpu(cpu));
}

static void check_ipc(bool per_cpu)
{
	if (perf_has_metric(IPC_METRIC))
		check_named_ipc(per_cpu);
	else
		check_built_in_ipc(per_cpu);
}

void test_ipc(void)
{
	check_ipc(false);
}

void test_ipc_per_cpu(void)
{
	check_ipc(true);
}

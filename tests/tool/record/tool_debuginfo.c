// SPDX-License-Identifier: GPL-2.0-only
/* What perf makes of page faults with the help of DWARF: frames, lines and types. */
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "case/core.h"
#include "perftool/compiler.h"
#include "perftool/recording.h"
#include "tool/record/script_output.h"
#include "tool/record/tool_record.h"
#include "workloads/touch.h"

#define COPIED_STACKS "--call-graph=dwarf,1024 --user-callchains"
#define PIE "-fPIE -pie"
#define NR_THREADS 3
#define NOISY_STACK 16384
#define NOISY_TOUCHES 12

/* Its function outer() faults twice, first in a function that is inlined. */
static void record_known(const char *linking, const char *options)
{
	struct perf *record = fault_recorder(options);

	perf_write_file(
		"known.c",
		"struct pair { long first, gap[8191], second, rest[8191]; };\n"
		"struct pair target __attribute__((aligned(65536))) = { 1 };\n"
		"static inline __attribute__((always_inline))\n"
		"void inner(struct pair *p) { p->first = 2; }\n"
		"__attribute__((noipa)) void outer(struct pair *p) {\n"
		"	inner(p);\n"
		"	p->second = 3;\n"
		"}\n"
		"int main(void) { outer(&target); return 0; }\n");
	compile(case_printf("%s -o known known.c", linking));
	perf_add(record, "./known");
	record->output = strstr(options, "-o -") ? "stream" : NULL;
	perf_wait(record);
}

enum unwinding {
	FRAME_POINTERS,
	COPIED_STACK
};
DIMENSION(unwinding, CHOICE(FRAME_POINTERS),
	  { "copied_stack", COPIED_STACK, &need_perf_unwinder });

static void test_inlines(void)
{
	struct strbuf *frames = case_strbuf();
	struct texts lines;

	record_known("-no-pie", setting_of(&unwinding) == COPIED_STACK ?
					COPIED_STACKS :
					USER_CHAINS);
	lines = text_grep(
		perf_run("script --max-stack=2 -S outer -F ip,sym,srcline")
			->out,
		" (inner|outer)|known\\.c:[1-8]");
	for (size_t i = 0; i < lines.nr; i++)
		strbuf_addf(frames, "%s;",
			    ASSERT_MATCH(lines.at[i],
					 "inner|outer|known.*")[0]);
	XFAIL("perf-fp-inlines",
	      EXPECT_STREQ(
		      strbuf_str(frames),
		      "inner;known.c:4 (inlined);outer;known.c:6;outer;known.c:7;"));
}

static void test_pie_lines(void)
{
	const char *out;

	record_known(PIE, "");
	out = perf_run("script -S outer -F ip,sym,srcline")->out;
	ASSERT_EQ(text_grep(out, " outer$").nr, 2);
	XFAIL("perf-small-pie-lines",
	      EXPECT_EQ(text_grep(out, " known\\.c:[47]$").nr, 2));
}

static void test_data_symbols(void)
{
	const char *report;

	record_known(PIE, "--data");
	report = perf_run("mem report --stdio -n -s symbol_daddr")->out;
	ASSERT_MATCH(report, "% +1 +\\[\\.] target\\+0x0\\b");
	ASSERT_MATCH(report, "% +1 +\\[\\.] target\\+0x10000\\b");
	EXPECT_EQ(text_grep(report, " target").nr, 2);
}

DIMENSION(piped, CHOICE(false), CHOICE(true));

static void test_data_types(void)
{
	struct perf *annotate =
		perf_command("annotate --stdio --code-with-type -s outer");

	record_known(PIE, setting_of(&piped) ? "--data -o -" : "--data");
	if (setting_of(&piped)) {
		annotate->input = "stream";
		perf_add(annotate, "-i -");
	}
	perf_wait(annotate);
	ASSERT_MATCH(annotate->out,
		     "^ +50.00 .*# data-type: struct pair \\+0 \\(first\\)");
	ASSERT_MATCH(
		annotate->out,
		"^ +50.00 .*# data-type: struct pair \\+0x10000 \\(second\\)");
}

/* The nth thread of one process faults n times. */
static void record_threads(void)
{
	struct perf *record = fault_recorder(COPIED_STACKS);
	struct workload *tasks[NR_THREADS] = { launch_toucher(record) };

	for (int i = 1; i < NR_THREADS; i++)
		warm_up_toucher(tasks[i] = workload_thread(tasks[0]));
	for (int i = 0; i < NR_THREADS; i++)
		touch_while_enabled(record, tasks[i], i + 1, 0);
	for (int i = 1; i < NR_THREADS; i++)
		workload_exit(tasks[i]);
	finish_recording(record, tasks[0]);
}

static void expect_unwound(size_t nr)
{
	const struct chains chains = script_chains(
		CHAIN("touch_pages", "touch_middle", "touch_outer"));

	EXPECT_EQ(chains.all, nr);
	EXPECT_EQ(chains.matching, nr);
}

static void test_threads(void)
{
	record_threads();
	expect_unwound(NR_THREADS * (NR_THREADS + 1) / 2);
}

static void test_convert(void)
{
	const char *before;

	record_threads();
	before = perf_run("script --no-inline -F tid,ip,sym")->out;
	MUST_SYS(rename(perf_path("perf.data"), perf_path("copies")));
	perf_run("inject --convert-callchain -i copies -o perf.data");
	EXPECT(!strstr(perf_run("evlist -v")->out, "STACK_USER"));
	expect_unwound(NR_THREADS * (NR_THREADS + 1) / 2);
	EXPECT_STREQ(perf_run("script --no-inline -F tid,ip,sym")->out, before);
}

/* Faults with @size random bytes on its stack, and zeroes beside them. */
static FRAME long touch_under_noise(long size)
{
	char noise[NOISY_STACK] = {};

	return getrandom(noise, size, 0) < 0 ? -errno : touch_outer(1);
}

/* perf reads one of @bursts at a time, and the first fills a compressed record. */
static void check_compressed(long noise, const int *bursts)
{
	struct perf *record = fault_recorder(case_printf(
		"-z --per-thread -m 512K -o packed --user-callchains --call-graph=dwarf,%d",
		NOISY_STACK));
	struct perf *stats = perf_command("report --stats -i packed");
	struct workload *task = launch_toucher(record);
	size_t touches = 0;

	MUST(workload_do(task, touch_under_noise, noise));
	for (; *bursts; touches += *bursts++) {
		perf_control(record, "enable");
		perf_await_waiting(task);
		for (int i = 0; i < *bursts; i++)
			MUST(workload_do(task, touch_under_noise, noise));
		perf_control(record, "disable");
	}
	finish_recording(record, task);
	stats->expected_status = PERF_ANY_STATUS;
	if (strstr(perf_wait(stats)->err, "Couldn't decompress data"))
		FAIL("perf cannot decompress what it recorded");
	ASSERT_MATCH(stats->out, "COMPRESSED2? events: +[1-9]");
	if (text_number(ASSERT_MATCH(stats->out,
				     "SAMPLE events: +([0-9]+)")[1]) < touches)
		FAIL("perf left samples in its compressor");
	perf_run("inject -i packed -o perf.data");
	expect_unwound(touches);
}

static void test_compressed(void)
{
	check_compressed(NOISY_STACK * 3 / 8,
			 (const int[]){ NOISY_TOUCHES, 1, 0 });
}

static void test_compressed_last(void)
{
	check_compressed(NOISY_STACK * 3 / 8,
			 (const int[]){ NOISY_TOUCHES, 0 });
}

static void test_incompressible(void)
{
	check_compressed(NOISY_STACK, (const int[]){ NOISY_TOUCHES, 1, 0 });
}

PERF_NEED(binutils, &need_gcc, "addr2line and objdump, for perf",
	  "install binutils")
{
	program_or_skip("addr2line");
	program_or_skip("objdump");
}

PERF_OPTION_NEED(perf_code_types, "annotate", "--code-with-type");
PERF_OPTION_NEED(perf_convert_chains, "inject", "--convert-callchain");

static const struct test_case cases[] = {
	CASE(1, inlines,
	     "perf script gives an inlined function its frame and line",
	     NEEDS(&need_perf_probe_dwarf, &need_binutils), ACROSS(&unwinding),
	     .faults = "script:not-inlined", .features = "callchain"),
	CASE(2, data_symbols,
	     "perf mem report names the variable at an address",
	     NEEDS(&need_perf_symbols, &need_gcc),
	     .faults = "mem:other-offset"),
	CASE(3, data_types,
	     "perf annotate names the member that a store writes",
	     NEEDS(&need_perf_probe_dwarf, &need_perf_code_types,
		   &need_binutils),
	     ACROSS(&piped), .faults = "annotate:ignore:--code-with-type"),
	CASE(4, threads, "perf script unwinds each thread of a process",
	     NEEDS(&need_perf_unwinder), .faults = "script:drop-frame",
	     .features = "callchain"),
	CASE(5, convert,
	     "perf inject turns copies of the stack into call chains",
	     NEEDS(&need_perf_probe_dwarf, &need_perf_unwinder,
		   &need_perf_convert_chains),
	     .faults = "inject:ignore:--convert-callchain",
	     .features = "callchain"),
	CASE(6, compressed,
	     "Stacks that fill several compressed records all unwind",
	     NEEDS(&need_perf_unwinder, &need_perf_zstd),
	     .faults = "record:ignore:-z", .features = "callchain"),
	CASE(7, compressed_last,
	     "The last stacks survive if they fill a compressed record",
	     NEEDS(&need_perf_unwinder, &need_perf_zstd),
	     .faults = "record:ignore:-z", .features = "callchain"),
	CASE(8, incompressible, "Stacks of random bytes survive compression",
	     NEEDS(&need_perf_unwinder, &need_perf_zstd),
	     .faults = "record:ignore:-z", .features = "callchain"),
	CASE(9, pie_lines,
	     "perf script finds the lines of a small relocatable program",
	     NEEDS(&need_perf_probe_dwarf, &need_binutils),
	     .faults = "script:lose-outer"),
};

SUITE(77, tool_debuginfo, "Check the frames, lines and types that perf finds",
      cases, .tool = TOOL_PERF,
      .kernel_files =
	      "tools/perf/util/srcline.c tools/perf/util/unwind-libdw.c "
	      "tools/perf/util/annotate-data.c",
      .features = "sampling tool");

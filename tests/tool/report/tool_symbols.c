// SPDX-License-Identifier: GPL-2.0-only
/* Which function perf finds at an address, in address spaces of any shape. */
#include <string.h>
#include <sys/mman.h>

#include "case/core.h"
#include "perftool/data_file.h"
#include "tool/report/table_rows.h"

#define PAGE 0x1000ULL
#define PAGES 8
#define PER_PAGE (PAGE / DATA_FUNCTION_SIZE)
#define BASE 0x7f0000000000ULL
#define TASKS 4
#define RX (PROT_READ | PROT_EXEC)

/*
 * Each word is a step by the task whose digit starts it. "1a253" maps library a
 * at page 2, for 5 pages, from its page 3. "1f2" forks task 2, "1t2" makes it as
 * a thread, "1x" is an exec and "1q" an exit.
 */
static const struct shape {
	const char *name, *steps;
} shapes[] = {
	{ "split", "1a080 1b320 1b117 1a711" },
	{ "overlapped", "1a240 1b031 1b532 1a134" },
	{ "covered", "1a120 1a425 1b080 1a080" },
	{ "remapped", "1a040 1a044 1a440 1a223" },
	{ "forked", "1a060 1f2 2b220 1b431 2f3 2a016" },
	{ "threaded", "1a040 1t2 2b220 1b621 2f3 1a215" },
	{ "execed", "1a080 1f2 2x 2b142 2a610" },
	{ "reused", "1a040 3b260 1f2 2q 3f2" },
};
TABLE_DIMENSION(shape, shapes);

/* The process of each task, and what each page of each process holds. */
struct spaces {
	struct data_event *event;
	u32 pid[TASKS];
	struct page {
		char library;
		u64 number;
	} pages[TASKS][PAGES];
	u64 time;
};

static void take_step(struct spaces *spaces, const char *step)
{
	struct data_file *file = spaces->event->file;
	const u32 tid = step[0] - '0',
		  other = step[1] && step[2] ? step[2] - '0' : 0;
	const u32 pid = spaces->pid[tid] = spaces->pid[tid] ?: tid;
	const struct data_at at = AT(DEAD(pid), DEAD(tid), 0, ++spaces->time);
	struct page *pages = spaces->pages[pid];

	if (step[1] == 'f' || step[1] == 't') {
		spaces->pid[other] = step[1] == 'f' ? other : pid;
		memcpy(spaces->pages[other], pages, sizeof(spaces->pages[0]));
		data_fork(file,
			  AT(DEAD(spaces->pid[other]), DEAD(other), 0, at.time),
			  at.pid, at.tid);
	} else if (step[1] == 'x') {
		memset(pages, 0, sizeof(spaces->pages[0]));
		data_exec(file, at, "new");
	} else if (step[1] == 'q') {
		spaces->pid[tid] = 0;
		data_exit(file, at);
	} else {
		const u64 size = step[3] - '0', offset = step[4] - '0';

		for (u64 i = 0; i < size; i++)
			pages[other + i] = (struct page){ step[1], offset + i };
		data_mmap(file, at, BASE + other * PAGE, size * PAGE,
			  DATA_TEXT_OFFSET + offset * PAGE, RX,
			  perf_path(case_printf("%c.so", step[1])));
	}
}

/* At the first and last byte of each page that a task has. */
static void sample_all(struct spaces *spaces, struct strbuf *rows)
{
	for (u32 tid = 1; tid < TASKS; tid++) {
		for (u64 i = 0; i < 2ULL * PAGES && spaces->pid[tid]; i++) {
			const struct page page =
				spaces->pages[spaces->pid[tid]][i / 2];
			const u64 within = i % 2 * (PAGE - 1),
				  ip = BASE + i / 2 * PAGE + within;

			if (!page.library)
				continue;
			data_sample(spaces->event,
				    (struct data_sample){
					    .at = AT(DEAD(spaces->pid[tid]),
						     DEAD(tid), 0,
						     ++spaces->time),
					    .ip = ip });
			strbuf_addf(rows, "%u %llx %c%llu+0x%llx\n", DEAD(tid),
				    ip, page.library,
				    page.number * PER_PAGE +
					    within / DATA_FUNCTION_SIZE,
				    within % DATA_FUNCTION_SIZE);
		}
	}
}

static void write_library(char letter, u64 base)
{
	struct strbuf *names = case_strbuf();

	for (u64 i = 0; i < PAGES * PER_PAGE; i++)
		strbuf_addf(names, "%c%llu ", letter, i);
	data_binary(case_printf("%c.so", letter), base, strbuf_str(names));
}

static void test_shapes(void)
{
	const struct texts steps = text_words(shapes[setting_of(&shape)].steps);
	struct data_file *file = data_file_new();
	struct spaces spaces = {
		.event = data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0)
	};
	struct strbuf *rows = case_strbuf();

	write_library('a', 0);
	write_library('b', 0x400000);
	for (size_t i = 0; i < steps.nr; i++) {
		take_step(&spaces, steps.at[i]);
		sample_all(&spaces, rows);
	}
	data_save(file, "perf.data");
	EXPECT_ROWS(output_of("script -F tid,ip,sym,symoff"), strbuf_str(rows));
}

static void test_namesakes(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *event =
		data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0);
	static const u64 samples[][2] = {
		{ BASE, 40 },
		{ BASE + PAGE, 30 },
		{ BASE + PAGE + DATA_FUNCTION_SIZE, 20 },
		{ 0x1234, 10 },
	};

	data_mmap(file, AT(DEAD(1), DEAD(1), 0, 1), BASE, PAGE,
		  DATA_TEXT_OFFSET, RX, data_binary("a.so", 0, "init"));
	data_mmap(file, AT(DEAD(1), DEAD(1), 0, 1), BASE + PAGE, PAGE,
		  DATA_TEXT_OFFSET, RX, data_binary("b.so", 0, "init other"));
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		data_sample(event, (struct data_sample){
					   .at = AT(DEAD(1), DEAD(1), 0, 2 + i),
					   .ip = samples[i][0],
					   .period = samples[i][1] });
	data_save(file, "perf.data");
	EXPECT_ROWS(
		output_of("report --stdio -s sym"),
		"40.00% [.] init\n30.00% [.] init\n20.00% [.] other\n10.00% [.] 0x0000000000001234");
	EXPECT_ROWS(
		output_of("report --stdio -s sym,dso --hide-unresolved"),
		"44.44% [.] init a.so\n33.33% [.] init b.so\n22.22% [.] other b.so");
}

static void test_guest(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *event =
		data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0);

	data_kernel(file, false, "host_first host_second");
	data_kernel(file, true, "guest_first guest_second");
	for (u64 i = 0; i < 4; i++)
		data_sample(
			event,
			(struct data_sample){
				.at = AT(7, 7, 0, 1 + i),
				.period = 1 + i,
				.misc = i / 2 ? PERF_RECORD_MISC_GUEST_KERNEL :
						PERF_RECORD_MISC_KERNEL,
				.ip = DATA_KERNEL_TEXT +
				      i % 2 * DATA_FUNCTION_SIZE });
	data_save(file, "perf.data");
	perf_write_file("modules", "");
	EXPECT_ROWS(
		output_of(
			"kvm --host --guest --guestkallsyms=guest-kallsyms --guestmodules=modules -i perf.data report --stdio -s sym " KALLSYMS),
		"40.00% [g] guest_second\n30.00% [g] guest_first\n20.00% [k] host_second\n10.00% [k] host_first");
}

static void test_generated(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *event =
		data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0);
	const struct data_at at = AT(DEAD(1), DEAD(1), 0, 1);

	data_mmap(
		file, at, BASE, PAGE, DATA_TEXT_OFFSET, RX,
		data_binary(
			"java.so", 0,
			"Ljava/util/Map;setIValue(I[JLjava/net/URL;)V La;b/c()V"));
	data_mmap(file, at, BASE + PAGE, PAGE, 0, RX, "//anon");
	data_sample(event, (struct data_sample){ at, .ip = BASE, .period = 3 });
	data_sample(event,
		    (struct data_sample){ at, .ip = BASE + DATA_FUNCTION_SIZE,
					  .period = 6 });
	data_sample(event, (struct data_sample){ at, .ip = BASE + PAGE + 8 });
	data_save(file, "perf.data");
	EXPECT_ROWS(
		output_of("report --stdio -s dso,sym"),
		"60.00% java.so [.] La;b/c()V\n30.00% java.so [.] java.util.Map.setIValue(int, long[], java.net.URL)\n"
		"10.00% [JIT] tid 5000001 [.] 0x00007f0000001008");
}

static const struct test_case cases[] = {
	CASE(1, shapes,
	     "Each address has the symbol that was last mapped there",
	     NEEDS(&need_perf_symbols), ACROSS(&shape),
	     .faults = "script:wrong-offset"),
	CASE(2, namesakes, "Functions of one name in two files stay apart",
	     NEEDS(&need_perf_symbols),
	     .faults = "report:ignore:--hide-unresolved"),
	CASE(3, guest,
	     "A guest and its host have their own symbols at one address",
	     NEEDS(&need_perf_tool), .faults = "kvm:ignore:--guestkallsyms"),
	CASE(4, generated,
	     "Generated code has its Java name, or else its process",
	     NEEDS(&need_perf_symbols), .faults = "report:drop-row"),
};

SUITE(69, tool_symbols, "Check perf's symbols in chosen address spaces", cases,
      .tool = TOOL_PERF,
      .kernel_files = "tools/perf/util/maps.c tools/perf/util/machine.c "
		      "tools/perf/util/symbol-elf.c",
      .features = "tool sideband");

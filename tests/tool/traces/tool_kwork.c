// SPDX-License-Identifier: GPL-2.0-only
/* perf kwork and perf kmem, on chosen interrupts, work items and allocations. */
#include "case/needs.h"
#include "switches.h"
#include "subject/trace/tracepoint.h"

#define SOFTIRQ_FORMAT                                        \
	"\"vec=%u [action=%s]\", REC->vec, __print_symbolic(" \
	"REC->vec, { 1, \"TIMER\" }, { 9, \"RCU\" })"
#define WORK_FIELDS "void * work;void * function"
#define KWORK_ROW \
	"^ ([^ ]+) \\| 000(.) \\| ([0-9]+)\\.000 ms \\| ([0-9]+) \\| ([0-9]+)\\.000 ms"

enum {
	IRQ_ENTRY,
	IRQ_EXIT,
	SOFT_RAISE,
	SOFT_ENTRY,
	SOFT_EXIT,
	WORK_RAISE,
	WORK_ENTRY,
	WORK_EXIT
};

static const char *const work_tracepoints[][3] = {
	[IRQ_ENTRY] = { "irq:irq_handler_entry",
			"int irq;__data_loc char[] name", UNPRINTED },
	[IRQ_EXIT] = { "irq:irq_handler_exit", "int irq;int ret", UNPRINTED },
	[SOFT_RAISE] = { "irq:softirq_raise", "int vec", SOFTIRQ_FORMAT },
	[SOFT_ENTRY] = { "irq:softirq_entry", "int vec", SOFTIRQ_FORMAT },
	[SOFT_EXIT] = { "irq:softirq_exit", "int vec", SOFTIRQ_FORMAT },
	[WORK_RAISE] = { "workqueue:workqueue_activate_work", WORK_FIELDS,
			 UNPRINTED },
	[WORK_ENTRY] = { "workqueue:workqueue_execute_start", WORK_FIELDS,
			 UNPRINTED },
	[WORK_EXIT] = { "workqueue:workqueue_execute_end", WORK_FIELDS,
			UNPRINTED },
};

/* In order of their total time. */
static const struct work_kind {
	const char *shown;
	int cpu;
	int entry; /* its tracepoint, between those that raise and end it */
	const char *values;
} kinds[] = {
	{ "(s)TIMER:1", 1, SOFT_ENTRY, "1" },
	{ "(w)0xabc0", 1, WORK_ENTRY, "0xabc0 0" },
	{ "eth0:24", 0, IRQ_ENTRY, "24 eth0" },
	{ "(s)RCU:9", 0, SOFT_ENTRY, "9" },
};

static const struct work {
	int kind, raised, start, end;
} works[] = {
	{ 2, 1, 1, 3 },	   { 0, 4, 5, 9 },    { 3, 10, 13, 14 },
	{ 1, 15, 20, 27 }, { 2, 28, 28, 31 }, { 0, 32, 35, 41 },
	{ 2, 42, 42, 43 },
};

static struct data_file *write_some(const struct work *some, size_t nr)
{
	struct data_file *file = data_file_new();

	for (size_t i = 0; i < ARRAY_SIZE(work_tracepoints); i++)
		data_tracepoint(file, work_tracepoints[i][0],
				work_tracepoints[i][1], work_tracepoints[i][2]);
	for (const struct work *w = some; w < some + nr; w++) {
		const struct work_kind *kind = &kinds[w->kind];
		const struct data_event *entry = &file->events[kind->entry];

		if (kind->entry != IRQ_ENTRY)
			data_trace(entry - 1,
				   AT(0, 0, kind->cpu, NS_AT(w->raised)), "%s",
				   kind->values);
		data_trace(entry, AT(0, 0, kind->cpu, NS_AT(w->start)), "%s",
			   kind->values);
		data_trace(entry + 1, AT(0, 0, kind->cpu, NS_AT(w->end)), "%s",
			   kind->values);
	}
	data_save(file, "perf.data");
	return file;
}

static void write_works(void)
{
	write_some(works, ARRAY_SIZE(works));
}

/* Options, the kinds that they keep in order, and their first millisecond. */
struct view {
	const char *options;
	const char *kinds;
	int from;
};

static const char *report_rows(const struct view *view)
{
	struct strbuf *rows = case_strbuf();

	for (const char *kind = view->kinds; *kind; kind++) {
		int total = 0, count = 0, longest = 0;

		for (const struct work *w = works;
		     w < works + ARRAY_SIZE(works); w++) {
			if (w->kind != *kind - '0' || w->start < view->from)
				continue;
			total += w->end - w->start;
			longest = max(longest, w->end - w->start);
			count++;
		}
		strbuf_addf(rows, "%s %d %d %d %d\n", kinds[*kind - '0'].shown,
			    kinds[*kind - '0'].cpu, total, count, longest);
	}
	return strbuf_str(rows);
}

static void test_report(void)
{
	static const struct view views[] = {
		{ "report", "0123", 0 },
		{ "report --sort=max", "1023", 0 },
		{ "report --sort=count,runtime", "2013", 0 },
		{ "report --cpu=0", "23", 0 },
		{ "--kwork=irq,softirq report --name=eth0", "2", 0 },
		{ "report --time=100.015,", "102", 15 },
		{ "--kwork=softirq report", "03", 0 },
	};

	write_works();
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		EXPECT_STREQ(rows_of(perf_output("kwork %s", views[i].options),
				     KWORK_ROW, 5),
			     report_rows(&views[i]));
}

static void test_name(void)
{
	const char *names;

	write_works();
	names = rows_of(perf_output("kwork report --name=eth0"), KWORK_ROW, 1);
	EXPECT_CONTAINS(names, "eth0:24\n");
	XFAIL("perf-kwork-name", EXPECT_EQ(text_lines(names).nr, 1));
}

static void test_load(void)
{
	const char *out;
	int percent;

	write_works();
	out = perf_output("kwork report --with-summary");
	EXPECT_CONTAINS(out, " Total count : 7\n");
	EXPECT_CONTAINS(out, " Total time span (msec) : 42.000\n");
	percent = (int)text_number(
		ASSERT_MATCH(out, " : 24.000 \\(([0-9]+)\\.[0-9]+% load")[1]);
	XFAIL("perf-kwork-load", EXPECT_EQ(percent, 100 * 24 / 42));
}

static void test_latency(void)
{
	static const struct work ties[] = {
		{ 3, 1, 3, 4 },	   { 0, 5, 9, 10 },   { 0, 11, 12, 13 },
		{ 0, 14, 15, 16 }, { 1, 17, 18, 19 },
	};
	struct data_file *file;

	write_works();
	EXPECT_STREQ(
		rows_of(perf_output("kwork latency"), KWORK_ROW, 5),
		"(w)0xabc0 1 5 1 5\n(s)RCU:9 0 3 1 3\n(s)TIMER:1 1 2 2 3\n");
	EXPECT_STREQ(rows_of(perf_output("kwork latency --cpu=0"), KWORK_ROW,
			     5),
		     "(s)RCU:9 0 3 1 3\n");
	EXPECT_STREQ(rows_of(perf_output("kwork -k softirq latency --name=RCU"),
			     KWORK_ROW, 5),
		     "(s)RCU:9 0 3 1 3\n");
	/* Of two raises in a row the last counts, and the longest wait breaks a tie. */
	file = write_some(ties, ARRAY_SIZE(ties));
	data_trace(&file->events[SOFT_RAISE], AT(0, 0, 0, NS_AT(0)), "9");
	data_save(file, "perf.data");
	EXPECT_STREQ(
		rows_of(perf_output("kwork latency --sort=avg,max"), KWORK_ROW,
			5),
		"(s)TIMER:1 1 2 3 4\n(s)RCU:9 0 2 1 2\n(w)0xabc0 1 1 1 1\n");
}

static void test_timehist(void)
{
	write_works();
	for (int cpu = 0; cpu < 2; cpu++) {
		struct strbuf *rows = case_strbuf();

		for (const struct work *w = works;
		     w < works + ARRAY_SIZE(works); w++)
			if (kinds[w->kind].cpu == cpu)
				strbuf_addf(rows, SECONDS " %s %d %.0d\n",
					    w->start, kinds[w->kind].shown,
					    w->end - w->start,
					    w->start - w->raised);
		EXPECT_STREQ(
			rows_of(perf_output("kwork timehist --cpu=%d", cpu),
				"^ ([0-9.]+) [0-9.]+ \\[.*\\] ([^ ]+) ([0-9]+)\\.000 ?([0-9]*)",
				4),
			strbuf_str(rows));
	}
}

static void test_top(void)
{
	static const char row[] = "^ (10.) [0-9.]+ ([0-9]+)\\.000 ms ([a-z]+)";
	struct data_file *file = write_schedule();

	EXPECT_STREQ(rows_of(perf_output("kwork top --sort=runtime"), row, 3),
		     "101 22 alpha\n103 11 gamma\n102 5 beta\n");
	EXPECT_STREQ(rows_of(perf_output("kwork top --sort=runtime --cpu=1"),
			     row, 3),
		     "103 11 gamma\n101 9 alpha\n");
	/* A soft interrupt takes 2 ms of beta's. */
	for (int i = SOFT_ENTRY; i <= SOFT_EXIT; i++) {
		const char *const *point = work_tracepoints[i];
		const struct data_event *event =
			data_tracepoint(file, point[0], point[1], point[2]);

		data_trace(event,
			   AT(102, 102, 0, NS_AT(i == SOFT_EXIT ? 9 : 7) + 1),
			   "1");
	}
	data_save(file, "perf.data");
	EXPECT_STREQ(rows_of(perf_output("kwork top --sort=runtime --cpu=0"),
			     row, 3),
		     "101 13 alpha\n102 3 beta\n");
}

static void test_record(void)
{
	expect_live_record(
		"kwork record",
		"irq_handler_entry irq_handler_exit softirq_raise softirq_entry softirq_exit "
		"workqueue_activate_work workqueue_execute_start workqueue_execute_end",
		NULL);
	EXPECT_CONTAINS(perf_output("kwork report"), "Kwork Name");
}

static void write_allocations(void)
{
	enum {
		KMALLOC,
		KFREE,
		ALLOC,
		FREE
	};
	static const struct {
		int event, cpu;
		const char *values;
	} hits[] = {
		{ KMALLOC, 0, "0xa000 0x100 24 32 -1" },
		{ KMALLOC, 0, "0xa000 0x200 24 32 -1" },
		{ KMALLOC, 0, "0xb000 0x300 80 128 -1" },
		{ KFREE, 0, "0xc000 0x100" },
		{ KFREE, 1, "0xc000 0x300" },
		{ KMALLOC, 1, "0xd000 0x400 48 96 -1" },
		{ ALLOC, 0, "4096 0 1 0" },
		{ ALLOC, 0, "8192 2 1 1" },
		{ ALLOC, 0, "-1 3 1 0" },
		{ FREE, 0, "4096 0" },
		{ FREE, 0, "512 1" },
	};
	struct data_file *file = data_file_new();

	data_tracepoint(
		file, "kmem:kmalloc",
		"long call_site;void * ptr;size_t bytes_req;size_t bytes_alloc;int node",
		UNPRINTED);
	data_tracepoint(file, "kmem:kfree", "long call_site;void * ptr",
			UNPRINTED);
	data_tracepoint(file, "kmem:mm_page_alloc",
			"long pfn;int order;long gfp_flags;int migratetype",
			"\"gfp_flags=GFP_KERNEL\"");
	data_tracepoint(file, "kmem:mm_page_free", "long pfn;int order",
			UNPRINTED);
	data_kernel(file, false, "alloc_pages");
	for (size_t i = 0; i < ARRAY_SIZE(hits); i++)
		data_trace(&file->events[hits[i].event],
			   AT(0, 0, hits[i].cpu, NS_AT(i + 1)), "%s",
			   hits[i].values);
	data_save(file, "perf.data");
}

static void test_kmem_slab(void)
{
	/* Each row has the bytes given and asked for, hits, and remote frees. */
	static const char *const views[][2] = {
		{ "--caller --sort=bytes",
		  "b000 128 80 1 1\nd000 96 48 1 0\na000 64 48 2 0\n" },
		{ "--caller --sort=frag --line=1", "d000 96 48 1 0\n" },
		{ "--caller --sort=hit --line=1", "a000 64 48 2 0\n" },
		{ "--caller --time=100.006,", "d000 96 48 1 0\n" },
		{ "--alloc --sort=ptr --line=2",
		  "400 96 48 1 0\n300 128 80 1 1\n" },
	};
	const char *out;

	write_allocations();
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		EXPECT_STREQ(
			rows_of(perf_output("kmem --slab --raw-ip %s stat",
					    views[i][0]),
				"^ 0x([0-9a-f]+) \\| ([0-9]+)/[0-9]+ \\| ([0-9]+)/[0-9]+ \\| ([0-9]+) \\| ([0-9]+) ",
				5),
			views[i][1]);
	out = perf_output("kmem stat");
	EXPECT_STREQ(rows_of(out, "^Total bytes ([a-z]+).*: ([0-9]+)$", 2),
		     "requested 176\nallocated 288\nfreed 160\nwasted 112\n");
}

static void test_kmem_page(void)
{
	static const char row[] =
		"^ ([0-9]+) \\| ([0-9]+) \\| 1 \\| ([0-9]) \\| ([A-Z]+)";
	const char *out;

	write_allocations();
	out = perf_output("kmem --page --alloc stat");
	EXPECT_STREQ(
		rows_of(out,
			"^Total ([a-z+-]+ [a-z]+) : ([0-9]+) \\[ ([0-9]+) KB",
			3),
		"allocation requests 3 52\nfree requests 2 12\nalloc+freed requests 1 4\n"
		"alloc-only requests 2 48\nfree-only requests 1 8\nallocation failures 1 32\n");
	EXPECT_STREQ(rows_of(out, row, 3), "8192 16 2\n4096 4 0\n");
	EXPECT_STREQ(rows_of(perf_output("kmem --page --alloc --live stat"),
			     row, 3),
		     "8192 16 2\n");
}

static void test_kmem_record(void)
{
	expect_live_record(
		"kmem --slab --page record",
		"kmem:kmalloc kmem:kfree kmem_cache_alloc kmem_cache_free mm_page_free",
		"kmem:mm_page_alloc");
}

static void probe_perf_kwork(void)
{
	skip_unless_perf_has_command("kwork");
}

static const struct need need_perf_kwork = {
	.name = "perf_kwork",
	.summary = "perf kwork",
	.remedy = "use a newer perf",
	.implies = &need_perf_traceevent,
	.probe = probe_perf_kwork,
};

static void probe_perf_kwork_top(void)
{
	if (!text_match(perf_refused(perf_command("kwork -h"))->err,
			"[|]top[|}]"))
		skip("this perf has no kwork top");
}

static const struct need need_perf_kwork_top = {
	.name = "perf_kwork_top",
	.summary = "perf kwork top",
	.remedy = "use a newer perf",
	.implies = &need_perf_kwork,
	.probe = probe_perf_kwork_top,
};

static const struct test_case cases[] = {
	CASE(1, report, "perf kwork report sums, sorts and filters exactly",
	     NEEDS(&need_perf_kwork), .faults = "kwork:ignore:--name"),
	CASE(2, load, "perf kwork report gives the share of time at work",
	     NEEDS(&need_perf_kwork), .faults = "kwork:ignore:--with-summary"),
	CASE(3, latency,
	     "perf kwork latency gives the wait of each kind of work",
	     NEEDS(&need_perf_kwork), .faults = "kwork:ignore:--cpu"),
	CASE(4, timehist, "perf kwork timehist lists each piece of work",
	     NEEDS(&need_perf_kwork), .faults = "kwork:ignore:--cpu"),
	CASE(5, top, "perf kwork top gives each task its time",
	     NEEDS(&need_perf_kwork_top), .faults = "kwork:ignore:--cpu"),
	CASE(6, record,
	     "perf kwork record takes the events that its report reads",
	     NEEDS(&need_perf_kwork, &need_tracepoints),
	     .faults = "evlist:lose-first"),
	CASE(7, kmem_slab, "perf kmem sums objects by caller and by address",
	     NEEDS(&need_perf_traceevent), .faults = "kmem:ignore:--time"),
	CASE(8, kmem_page, "perf kmem matches freed pages with allocated ones",
	     NEEDS(&need_perf_traceevent), .faults = "kmem:ignore:--live"),
	CASE(9, kmem_record, "perf kmem record catches a task that takes pages",
	     NEEDS(&need_perf_traceevent, &need_tracepoints),
	     .faults = "kmem:ignore:--page"),
	CASE(10, name, "perf kwork report --name drops work that has no name",
	     NEEDS(&need_perf_kwork), .faults = "kwork:ignore:--name"),
};

SUITE(64, tool_kwork, "Compare perf kwork and kmem with chosen kernel work",
      cases, .tool = TOOL_PERF,
      .kernel_files = "tools/perf/builtin-kwork.c tools/perf/builtin-kmem.c",
      .features = "tool tracepoint");

// SPDX-License-Identifier: GPL-2.0-only
/* The AUX area: how it is mapped, and how it fills. */
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/pmu/test_pmu/tracer.h"
#include "subject/scene.h"

#define GAP 24

DIMENSION(trace_pmu, CHOICE(TEST_TRACE), CHOICE(TEST_TRACE_FLAT));

static long try_map(int fd, u64 offset, size_t size)
{
	void *bytes = mmap(NULL, size, WRITABLE, MAP_SHARED, fd, (off_t)offset);

	return bytes == MAP_FAILED ? -errno : munmap(bytes, size);
}

enum flaw {
	NO_POWER_OF_TWO,
	WITHIN_THE_RING,
	OTHER_OFFSET,
	OTHER_SIZE,
	NO_RING,
	SECOND_ELSEWHERE,
	SECOND_OF_OTHER_SIZE,
};

DIMENSION(flaw, CHOICE(NO_POWER_OF_TWO), CHOICE(WITHIN_THE_RING),
	  CHOICE(OTHER_OFFSET), CHOICE(OTHER_SIZE), CHOICE(NO_RING),
	  CHOICE(SECOND_ELSEWHERE), CHOICE(SECOND_OF_OTHER_SIZE));

static void test_mapping_rules(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_open(&attr);
	volatile struct perf_event_mmap_page *asked = tracer->control;
	const enum flaw wrong = setting_of(&flaw);
	const size_t page = getpagesize();
	u64 offset, size;

	ask_for_area(tracer, AREA_PAGES);
	EXPECT_OK(
		try_map(tracer->event->fd, asked->aux_offset, asked->aux_size));
	if (wrong >= SECOND_ELSEWHERE)
		map_area(tracer, WRITABLE);

	if (wrong == NO_POWER_OF_TWO)
		asked->aux_size -= page;
	else if (wrong == WITHIN_THE_RING)
		asked->aux_offset -= page;
	else if (wrong == SECOND_ELSEWHERE)
		asked->aux_offset += page;
	else if (wrong == SECOND_OF_OTHER_SIZE)
		asked->aux_size /= 2;
	offset = asked->aux_offset + (wrong == OTHER_OFFSET ? page : 0);
	size = asked->aux_size / (wrong == OTHER_SIZE ? 2 : 1);
	if (wrong == NO_RING)
		ring_unmap(tracer->capture->rings[0]);
	EXPECT_ERRNO(try_map(tracer->event->fd, offset, size), EINVAL);
}

static void test_no_area(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_CORE);
	const struct tracer *tracer = tracer_open(&attr);

	ask_for_area(tracer, AREA_PAGES);
	EXPECT_ERRNO(try_map(tracer->event->fd, tracer->control->aux_offset,
			     tracer->control->aux_size),
		     EOPNOTSUPP);
	EXPECT_EQ(calls_on(id_of(tracer->event), CALL_MAPPED), 1);
}

/* The bytes from position @from up to @to are those that the PMU wrote there. */
static void expect_trace(const struct area *area, u64 from, u64 to)
{
	u64 right = from;

	while (right < to &&
	       area->bytes[right % area->size] == TEST_TRACE_BYTE(right))
		right++;
	EXPECT_EQ(right, to);
}

static struct records aux_records(const struct tracer *tracer)
{
	return records_of_type(capture_records(tracer->capture),
			       PERF_RECORD_AUX);
}

/* One write gives one record, whose bytes are there up to the head. */
static void expect_write(const struct tracer *tracer, struct workload *task,
			 long amount, struct aux_body expected)
{
	const size_t earlier = aux_records(tracer).nr;
	const u64 end = expected.offset + expected.size;
	struct records records;

	do_work(task, amount);
	records = aux_records(tracer);
	ASSERT_EQ(records.nr, earlier + 1);
	EXPECT_EQ(records.at[earlier]->tid, task->tid);
	EXPECT_EQ(records.at[earlier]->aux.offset, expected.offset);
	EXPECT_EQ(records.at[earlier]->aux.size, expected.size);
	EXPECT_EQ(records.at[earlier]->aux.flags, expected.flags);
	EXPECT_EQ(tracer->control->aux_head, end);
	expect_trace(tracer->area, expected.offset, end);
}

static void expect_whole_write(const struct tracer *tracer,
			       struct workload *task, u64 at, long amount)
{
	expect_write(tracer, task, amount, (struct aux_body){ at, amount, 0 });
}

static void test_wrapping(void)
{
	const struct perf_event_attr attr = trace_attr(setting_of(&trace_pmu));
	const struct tracer *tracer = tracer_start(&attr, WRITABLE);
	const long step = (long)tracer->area->size * 3 / 7;

	for (u64 at = 0; at < 3 * tracer->area->size; at += step) {
		tracer->control->aux_tail = at;
		expect_whole_write(tracer, tracer->task, at, step);
	}
}

static void test_skip(void)
{
	struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer;

	attr.config1 = GAP;
	tracer = tracer_start(&attr, WRITABLE);
	expect_whole_write(tracer, tracer->task, GAP, WORK);
	expect_whole_write(tracer, tracer->task, 2 * GAP + WORK, WORK);
	EXPECT_EQ(tracer->area->bytes[GAP + WORK], 0);
	/* One byte always stays free. */
	expect_write(
		tracer, tracer->task, (long)tracer->area->size,
		(struct aux_body){ 3 * GAP + 2 * WORK,
				   tracer->area->size - 1 - 3 * GAP - 2 * WORK,
				   PERF_AUX_FLAG_TRUNCATED });
}

static bool wakes(const struct tracer *tracer, long amount)
{
	struct pollfd state = { .fd = tracer->event->fd, .events = POLLIN };

	do_work(tracer->task, amount);
	return MUST_SYS(poll(&state, 1, 0));
}

/* 0 stands for half of the area. */
DIMENSION(watermark, CHOICE(0), CHOICE(WORK));

static void test_watermark(void)
{
	struct perf_event_attr attr = trace_attr(setting_of(&trace_pmu));
	const struct tracer *tracer;
	long mark;

	attr.aux_watermark = setting_of(&watermark);
	tracer = tracer_start(&attr, WRITABLE);
	mark = (long)(attr.aux_watermark ?: tracer->area->size / 2);
	EXPECT(!wakes(tracer, mark - 1));
	EXPECT(wakes(tracer, 1));
	/* The marks stay where they are, however far a write goes past one. */
	tracer->control->aux_tail = mark;
	EXPECT(wakes(tracer, mark + GAP));
	tracer->control->aux_tail = 2 * mark;
	EXPECT(!wakes(tracer, mark - GAP - 1));
	EXPECT(wakes(tracer, 1));
}

static void test_truncation(void)
{
	struct perf_event_attr attr = trace_attr(setting_of(&trace_pmu));
	const struct tracer *tracer;
	u64 full;

	attr.aux_watermark = 2 * AREA_PAGES * getpagesize();
	tracer = tracer_start(&attr, WRITABLE);
	full = GAP + tracer->area->size - 1;
	expect_whole_write(tracer, tracer->task, 0, WORK);
	tracer->control->aux_tail = GAP;
	ASSERT_EQ(aux_records(tracer).nr, 1);
	EXPECT(wakes(tracer, (long)tracer->area->size));
	ASSERT_EQ(aux_records(tracer).nr, 2);
	EXPECT_EQ(aux_records(tracer).at[1]->aux.size, full - WORK);
	EXPECT_EQ(aux_records(tracer).at[1]->aux.flags,
		  PERF_AUX_FLAG_TRUNCATED);
	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), 0);
	expect_trace(tracer->area, GAP, full);

	tracer->control->aux_tail = full;
	disable_event(tracer->event);
	enable_event(tracer->event);
	expect_whole_write(tracer, tracer->task, full, WORK);
}

/* With its last byte taken, it is the next write that finds no room. */
DIMENSION(filled_exactly, CHOICE(false), CHOICE(true));

static void test_full_disables(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_start(&attr, WRITABLE);
	const long size = (long)tracer->area->size;

	workload_pin(tracer->task, allowed_cpu(0));
	EXPECT_EQ(bytes_traced(tracer, tracer->task,
			       size - setting_of(&filled_exactly)),
		  size - 1);
	workload_await_blocked(tracer->task);
	tracer->control->aux_tail = size - 1;
	XFAIL("aux-full",
	      ASSERT_EQ(bytes_traced(tracer, tracer->task, WORK), 0));
	enable_event(tracer->event);
	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), WORK);
}

static void test_overwrite(void)
{
	const struct perf_event_attr attr = trace_attr(setting_of(&trace_pmu));
	const struct tracer *tracer = tracer_start(&attr, PROT_READ);
	const u64 size = tracer->area->size, lap = size + WORK;

	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), WORK);
	EXPECT(!wakes(tracer, (long)lap));
	EXPECT_EQ(bytes_traced(tracer, tracer->task, (long)lap), lap);
	expect_trace(tracer->area, WORK + 2 * lap - size, WORK + 2 * lap);
	EXPECT_EQ(aux_records(tracer).nr, 3);
	for_each_record(record, aux_records(tracer))
		EXPECT_EQ(record->aux.flags, PERF_AUX_FLAG_OVERWRITE);
}

static void test_itrace_start(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_start(&attr, WRITABLE);
	const struct record *start;

	for (int i = 0; i < 2; i++) {
		do_work(tracer->task, WORK);
		workload_await_blocked(tracer->task);
	}
	start = ONLY(records_of_type(capture_records(tracer->capture),
				     PERF_RECORD_ITRACE_START));
	EXPECT(start == capture_records(tracer->capture).at[0]);
	EXPECT_EQ(start->pid, tracer->task->pid);
	EXPECT_EQ(start->tid, tracer->task->tid);
}

static void test_heirs(void)
{
	struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer;
	struct workload *child;

	attr.inherit = 1;
	tracer = tracer_start(&attr, WRITABLE);
	prevent_swaps(tracer->task);
	child = start_relative(setting_of(&each_relative), tracer->task);
	expect_whole_write(tracer, child, 0, WORK);
	expect_whole_write(tracer, tracer->task, WORK, WORK);
	workload_exit(child);
	expect_whole_write(tracer, tracer->task, 2 * WORK, WORK);
	ONLY(records_of_type(capture_records(tracer->capture),
			     PERF_RECORD_ITRACE_START));
}

static void test_second_mapping(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	struct tracer *tracer = tracer_start(&attr, WRITABLE);
	struct area *first = tracer->area;
	void *elsewhere = mmap(NULL, first->size, PROT_NONE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_PTR(elsewhere);
	expect_whole_write(tracer, tracer->task, 0, WORK);
	tracer->area = map_area(tracer, WRITABLE);
	expect_trace(tracer->area, 0, WORK);
	unmap_area(first);
	expect_whole_write(tracer, tracer->task, WORK, WORK);

	/* To the kernel, a move is one more mapping, and then one less. */
	ASSERT_PTR(mremap(tracer->area->bytes, first->size, first->size,
			  MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere));
	tracer->area->bytes = elsewhere;
	expect_whole_write(tracer, tracer->task, 2 * WORK, WORK);
	/* The ring and the area are left. */
	EXPECT_EQ(calls_on(id_of(tracer->event), CALL_MAPPED),
		  calls_on(id_of(tracer->event), CALL_UNMAPPED) + 2);
}

/* Only an event on a CPU is sure to be on while its area goes. */
static void test_unmap(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	struct tracer *tracer = tracer_open_on(&attr, true);

	ask_for_area(tracer, AREA_PAGES);
	tracer->area = map_area(tracer, WRITABLE);
	enable_event(tracer->event);
	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), WORK);

	unmap_area(tracer->area);
	EXPECT_EQ(calls_on(id_of(tracer->event), CALL_STOP), 1);
	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), 0);

	ask_for_area(tracer, 2 * AREA_PAGES);
	tracer->area = map_area(tracer, WRITABLE);
	disable_event(tracer->event);
	enable_event(tracer->event);
	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), WORK);
	expect_trace(tracer->area, tracer->control->aux_head - WORK,
		     tracer->control->aux_head);
}

static void test_unmap_running(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_start(&attr, PROT_READ);
	u64 head;

	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), WORK);
	keep_working(tracer);
	unmap_area(tracer->area);
	head = tracer->control->aux_head;
	workload_stop(tracer->task);
	do_work(tracer->task, WORK);
	EXPECT_EQ(tracer->control->aux_head, head);
}

static void test_last_byte(void)
{
	struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer;
	long room;

	attr.aux_watermark = 2 * AREA_PAGES * getpagesize();
	tracer = tracer_start(&attr, WRITABLE);
	room = (long)tracer->area->size - 1;
	EXPECT(!wakes(tracer, room - 1));
	EXPECT(wakes(tracer, 1));
	EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK), 0);

	disable_event(tracer->event);
	tracer->control->aux_tail = room;
	enable_event(tracer->event);
	expect_whole_write(tracer, tracer->task, room, WORK);
}

static void test_long_skip(void)
{
	struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer;

	attr.config1 = 3 * AREA_PAGES * getpagesize() / 4;
	tracer = tracer_start(&attr, WRITABLE);
	EXPECT(wakes(tracer, 1));
	/* There is no room for a second. */
	expect_write(tracer, tracer->task, 1,
		     (struct aux_body){ attr.config1 + 1, 0,
					PERF_AUX_FLAG_TRUNCATED });
}

static const struct test_case cases[] = {
	CASE(1, mapping_rules,
	     "An area is mapped only as the control page asks",
	     NEEDS(&need_test_pmu), ACROSS(&flaw), .faults = "errno:EINVAL"),
	CASE(2, no_area, "An event that does not trace has no area",
	     NEEDS(&need_test_pmu), .faults = "errno:EOPNOTSUPP"),
	CASE(3, wrapping,
	     "Head, records and bytes agree as the trace wraps round",
	     NEEDS(&need_test_pmu), ACROSS(&trace_pmu),
	     .faults = "drop:AUX alter:aux.offset alter:aux.size"),
	CASE(4, skip,
	     "Bytes that a driver skips take room, and are in no record",
	     NEEDS(&need_test_pmu), .faults = "attr:config1"),
	CASE(5, watermark, "The reader wakes at each multiple of the watermark",
	     NEEDS(&need_test_pmu), ACROSS(&trace_pmu, &watermark),
	     .faults = "attr:aux_watermark poll:IN"),
	CASE(6, truncation,
	     "A write that meets the tail is cut short, and says so",
	     NEEDS(&need_test_pmu), ACROSS(&trace_pmu),
	     .faults = "alter:aux.flags poll:IN"),
	CASE(7, full_disables, "A full area disables its event",
	     NEEDS(&need_test_pmu), ACROSS(&filled_exactly),
	     .faults = "ioctl:ENABLE", .fixed_by = "1476b218327b",
	     .fixed_in = "6.16-rc4"),
	CASE(8, overwrite,
	     "A read-only area keeps the newest bytes, and wakes nobody",
	     NEEDS(&need_test_pmu), ACROSS(&trace_pmu),
	     .faults = "alter:aux.flags"),
	CASE(9, itrace_start, "One record says whose trace begins",
	     NEEDS(&need_test_pmu),
	     .faults = "drop:ITRACE_START alter:ITRACE_START.tid",
	     .features = "sideband"),
	CASE(10, heirs, "An inherited event traces into its parent's area",
	     NEEDS(&need_test_pmu), ACROSS(&each_relative),
	     .faults = "attr:inherit", .features = "inherit"),
	CASE(11, second_mapping, "An area lasts as long as any mapping of it",
	     NEEDS(&need_test_pmu), .faults = "drop:AUX"),
	CASE(12, unmap,
	     "Unmapping an area stops the trace, and a new one takes it up",
	     NEEDS(&need_test_pmu), .faults = "ioctl:DISABLE"),
	CASE(13, unmap_running, "An area can go while its task is being traced",
	     NEEDS(&need_test_pmu, &need_two_cpus), .faults = "ioctl:ENABLE"),
	CASE(14, last_byte, "The reader wakes when the last free byte is taken",
	     NEEDS(&need_test_pmu), .faults = "poll:IN"),
	CASE(15, long_skip,
	     "A skip wakes at the watermark, and stops short of the tail",
	     NEEDS(&need_test_pmu), .faults = "attr:config1"),
};

SUITE(59, aux_area, "Fill the AUX area of a test PMU", cases,
      .kernel_files = "kernel/events/ring_buffer.c "
		      "kernel/events/core.c",
      .features = "aux pmu");

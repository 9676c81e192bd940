// SPDX-License-Identifier: GPL-2.0-only
/*
 * Filters on a range of a file, which the core must turn into addresses. The
 * file is this program, and the range lies past its end, where nothing is mapped.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "kernel/pmu/test_pmu/tracer.h"
#include "subject/image.h"
#include "subject/scene.h"
#include "workloads/mapping.h"

/* The range is from the middle of one page to the middle of the next but one. */
#define FIRST_PAGE 0x4000L
#define RANGE_PAGES 2L
#define KERNEL_ADDRESS 0x7000L

struct span {
	u64 start, end;
};

/* Pages of the file, from FIRST_PAGE. */
#define PAGES_AT(first, nr) (((first) + 8) << 8 | (nr))
#define WHOLE PAGES_AT(0, RANGE_PAGES + 1)

static long first_of(long pages)
{
	return (pages >> 8) - 8;
}

static long map_with(long pages, int prot)
{
	const int fd = open(OWN_IMAGE, O_RDONLY | O_CLOEXEC);
	const long page = getpagesize();
	const long address = sys_result(
		(long)mmap(NULL, (pages & 0xff) * page, prot, MAP_PRIVATE, fd,
			   (FIRST_PAGE + first_of(pages)) * page));

	close(fd);
	return address;
}

static long map_code(long pages)
{
	return map_with(pages, PROT_READ | PROT_EXEC);
}

static long map_data(long pages)
{
	return map_with(pages, PROT_READ);
}

/* Has @task map @pages, and returns where it then has the range, or a part of it. */
static struct span map_range(struct workload *task, workload_fn map, long pages)
{
	const long page = getpagesize();
	const u64 address = MUST(workload_do(task, map, pages));
	const u64 start = address - first_of(pages) * page + page / 2;

	return (struct span){ max(start, address),
			      min(start + RANGE_PAGES * page,
				  address + (pages & 0xff) * page) };
}

/*
 * The link in /proc shows a bug of its own, at which lockdep would stop for good:
 * see filter_lock_order.c. It serves only where a filter cannot spell the path.
 */
static const char *filtered_file(void)
{
	return strpbrk(own_image_path(), " ,\n") ? OWN_IMAGE : own_image_path();
}

static const char *filter_text(const char *action, long offset, long size)
{
	return case_printf("%s %#lx/%#lx@%s", action, offset, size,
			   filtered_file());
}

static const char *on_range(const char *action)
{
	const long page = getpagesize();

	return filter_text(action, FIRST_PAGE * page + page / 2,
			   RANGE_PAGES * page);
}

/* As under perf record, some event asks for MMAP records: see test_untracked(). */
static struct tracer *start_tracer(bool inherit)
{
	struct perf_event_attr attr = trace_attr(TEST_TRACE);
	struct perf_event_attr tracker = sideband_attr();

	tracker.mmap = 1;
	open_event(&tracker, on_task(0));
	attr.inherit = inherit;
	return tracer_start(&attr, PROT_READ);
}

static bool traces(const struct tracer *tracer, struct workload *task,
		   u64 address)
{
	shared_of(task, work_address) = address;
	return bytes_traced(tracer, task, 1);
}

static void expect_span(const struct tracer *tracer, struct workload *task,
			struct span span, bool inside)
{
	ASSERT_EQ(traces(tracer, task, span.start), inside);
	EXPECT_EQ(traces(tracer, task, span.end - 1), inside);
	EXPECT_EQ(traces(tracer, task, span.start - 1), !inside);
	EXPECT_EQ(traces(tracer, task, span.end), !inside);
}

DIMENSION(mapped, CHOICE(WHOLE), CHOICE(PAGES_AT(-2, 7)),
	  CHOICE(PAGES_AT(0, 1)), CHOICE(PAGES_AT(1, 1)),
	  CHOICE(PAGES_AT(2, 3)));
DIMENSION(filter_first, CHOICE(true), CHOICE(false));

static void test_mmap(void)
{
	const struct tracer *tracer = start_tracer(false);
	struct span span;

	if (setting_of(&filter_first))
		MUST(try_set_filter(tracer->event, on_range("filter")));
	span = map_range(tracer->task, map_code, setting_of(&mapped));
	if (!setting_of(&filter_first))
		MUST(try_set_filter(tracer->event, on_range("filter")));
	expect_span(tracer, tracer->task, span, true);
}

static long map_and_work(long unused UNUSED)
{
	const long address = map_code(WHOLE);

	if (address < 0)
		return address;
	own_shared(work_address) = address + getpagesize();
	return pmu_work(WORK);
}

static void test_at_once(void)
{
	const struct tracer *tracer = start_tracer(false);

	MUST(try_set_filter(tracer->event,
			    case_printf("filter %ld/1, %s", KERNEL_ADDRESS,
					on_range("filter"))));
	do_work(tracer->task, 1);
	MUST(workload_do(tracer->task, map_and_work, 0));
	EXPECT_EQ(tracer->control->aux_head, WORK);
	EXPECT(traces(tracer, tracer->task, KERNEL_ADDRESS));
}

enum stranger {
	DATA_OF_THE_RANGE,
	CODE_BEFORE_IT,
	CODE_AFTER_IT,
	CODE_OF_ANOTHER_FILE,
};

DIMENSION(stranger, CHOICE(DATA_OF_THE_RANGE), CHOICE(CODE_BEFORE_IT),
	  CHOICE(CODE_AFTER_IT), CHOICE(CODE_OF_ANOTHER_FILE));

static long map_other_file(long unused UNUSED)
{
	const int fd = new_mapped_file();
	const long page = getpagesize();
	const long address =
		fd < 0 ?
			fd :
			sys_result((long)mmap(NULL, page, PROT_READ | PROT_EXEC,
					      MAP_PRIVATE, fd,
					      FIRST_PAGE * page));

	close(fd);
	return address;
}

static void test_other_mappings(void)
{
	const struct {
		workload_fn map;
		long pages;
	} strangers[] = {
		[DATA_OF_THE_RANGE] = { map_data, WHOLE },
		[CODE_BEFORE_IT] = { map_code, PAGES_AT(-2, 2) },
		[CODE_AFTER_IT] = { map_code, PAGES_AT(RANGE_PAGES + 1, 2) },
		[CODE_OF_ANOTHER_FILE] = { map_other_file, 0 },
	};
	const struct tracer *tracer = start_tracer(false);
	const struct span span = map_range(tracer->task, map_code, WHOLE);

	MUST(try_set_filter(tracer->event, on_range("filter")));
	MUST(workload_do(tracer->task, strangers[setting_of(&stranger)].map,
			 strangers[setting_of(&stranger)].pages));
	expect_span(tracer, tracer->task, span, true);
}

DIMENSION(neighbour, CHOICE(PAGES_AT(-1, 1)), CHOICE(PAGES_AT(1, 1)));

static void test_neighbour(void)
{
	const struct tracer *tracer = start_tracer(false);
	const long page = getpagesize();
	u64 code;

	MUST(try_set_filter(tracer->event,
			    filter_text("filter", FIRST_PAGE * page, page)));
	code = MUST(workload_do(tracer->task, map_code, PAGES_AT(0, 1)));
	expect_span(tracer, tracer->task, (struct span){ code, code + page },
		    true);
	MUST(workload_do(tracer->task, map_code, setting_of(&neighbour)));
	XFAIL("filter-neighbour", EXPECT(traces(tracer, tracer->task, code)));
}

static long address_of_work(long unused UNUSED)
{
	return (long)pmu_work;
}

static void test_exec(void)
{
	const struct tracer *tracer = start_tracer(false);
	const long offset = (long)MUST(
		image_function_offset(open_image(OWN_IMAGE), "pmu_work"));
	const struct span old = map_range(tracer->task, map_code, WHOLE);
	u64 function;

	MUST(try_set_filter(tracer->event,
			    case_printf("%s, %s", on_range("filter"),
					filter_text("filter", offset, 4))));
	expect_span(tracer, tracer->task, old, true);
	workload_exec(tracer->task);
	function = workload_do(tracer->task, address_of_work, 0);
	expect_span(tracer, tracer->task,
		    (struct span){ function, function + 4 }, true);
	EXPECT(!traces(tracer, tracer->task, old.start));
	EXPECT(!traces(tracer, tracer->task, 0));
}

static void test_exec_alone(void)
{
	const struct tracer *tracer = start_tracer(false);
	const struct span old = map_range(tracer->task, map_code, WHOLE);

	MUST(try_set_filter(tracer->event,
			    case_printf("filter %ld/1, %s", KERNEL_ADDRESS,
					on_range("filter"))));
	ASSERT(traces(tracer, tracer->task, old.start));
	workload_exec(tracer->task);
	EXPECT(!traces(tracer, tracer->task, old.start));
	EXPECT(traces(tracer, tracer->task, KERNEL_ADDRESS));
}

static void test_running(void)
{
	const struct tracer *tracer = start_tracer(false);
	u64 head;

	MUST(try_set_filter(tracer->event, "filter 0/1"));
	keep_working(tracer);
	/* That range of the file is not mapped, so it must not stay where the last was. */
	MUST(try_set_filter(tracer->event, on_range("filter")));
	head = tracer->control->aux_head;
	workload_stop(tracer->task);
	EXPECT(!traces(tracer, tracer->task, 0));
	EXPECT_EQ(tracer->control->aux_head, head);

	workload_exit(tracer->task);
	EXPECT_OK(try_set_filter(tracer->event, on_range("stop")));
}

static void test_fork(void)
{
	const struct tracer *tracer = start_tracer(true);
	const struct span shared_span =
		map_range(tracer->task, map_code, WHOLE);
	struct workload *child;

	prevent_swaps(tracer->task);
	if (setting_of(&filter_first))
		MUST(try_set_filter(tracer->event, on_range("filter")));
	child = workload_fork(tracer->task);
	if (!setting_of(&filter_first))
		MUST(try_set_filter(tracer->event, on_range("filter")));
	expect_span(tracer, child, shared_span, true);

	expect_span(tracer, child, map_range(child, map_code, WHOLE), true);
	expect_span(tracer, tracer->task, shared_span, true);
}

static void test_grandchild(void)
{
	const struct tracer *tracer = start_tracer(true);
	struct workload *child;
	u64 code;

	MUST(try_set_filter(tracer->event, on_range("filter")));
	prevent_swaps(tracer->task);
	child = workload_fork(tracer->task);
	prevent_swaps(child);
	code = map_range(child, map_code, WHOLE).start;
	ASSERT(traces(tracer, child, code));
	ASSERT(!traces(tracer, child, code - 1));
	XFAIL("filter-grandchild",
	      EXPECT(traces(tracer, workload_fork(child), code)));
}

static void test_untracked(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_start(&attr, PROT_READ);
	u64 code;

	MUST(try_set_filter(tracer->event, on_range("filter")));
	code = map_range(tracer->task, map_code, WHOLE).start;
	EXPECT(!traces(tracer, tracer->task, code - 1));
	XFAIL("filter-untracked", EXPECT(traces(tracer, tracer->task, code)));
}

static void test_replace(void)
{
	const struct tracer *tracer = start_tracer(false);
	const struct span span = map_range(tracer->task, map_code, WHOLE);
	const struct span fixed = { KERNEL_ADDRESS, KERNEL_ADDRESS + WORK };

	MUST(try_set_filter(tracer->event, on_range("stop")));
	expect_span(tracer, tracer->task, span, false);
	MUST(try_set_filter(tracer->event,
			    case_printf("filter %ld/%d\n%s", KERNEL_ADDRESS,
					WORK, on_range("filter"))));
	expect_span(tracer, tracer->task, fixed, true);
	expect_span(tracer, tracer->task, span, true);
	MUST(try_set_filter(tracer->event, ""));
	EXPECT(traces(tracer, tracer->task, span.end));
}

static void test_refusals(void)
{
	const struct {
		const char *text;
		int err;
	} wrong[] = {
		{ "filter", EINVAL },
		{ "1/2", EINVAL },
		{ "filter stop 1/2", EINVAL },
		{ "watch 1/2", EINVAL },
		{ "filter 1", EINVAL },
		{ "filter 1/0", EINVAL },
		{ case_printf("filter 1@%s", filtered_file()), EINVAL },
		{ "filter 1/2@/", EINVAL },
		{ "filter 1/2@/proc/self/absent", ENOENT },
		{ "filter 0x10000000000000000/2", ERANGE },
		{ "stop 1/0x10000000000000000", ERANGE },
		/* These two are the driver's. */
		{ case_printf("start 1@%s", filtered_file()), EOPNOTSUPP },
		{ "stop 1/1, stop 3/1, stop 5/1", ENOSPC },
	};
	const struct tracer *tracer = start_tracer(false);
	const struct perf_event_attr counter = test_pmu_attr(TEST_CORE, 0);
	const struct perf_event_attr flat = test_pmu_attr(TEST_TRACE_FLAT, 0);
	const struct span span = map_range(tracer->task, map_code, WHOLE);

	MUST(try_set_filter(tracer->event, on_range("filter")));
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		note("The filter is \"%s\"", wrong[i].text);
		EXPECT_ERRNO(try_set_filter(tracer->event, wrong[i].text),
			     wrong[i].err);
	}
	expect_span(tracer, tracer->task, span, true);
	EXPECT_ERRNO(try_set_filter(open_event(&counter, on_task(0)),
				    "filter 1/2"),
		     EINVAL);
	/* A CPU has no mappings. */
	keep_cpu_active(on_cpu(tracer->cpu));
	EXPECT_ERRNO(try_set_filter(open_event(&flat, on_cpu(tracer->cpu)),
				    on_range("filter")),
		     EOPNOTSUPP);
}

#define FILTER_CASE(...) \
	CASE(__VA_ARGS__, NEEDS(&need_test_pmu), .faults = "ioctl:SET_FILTER")

static const struct test_case cases[] = {
	FILTER_CASE(1, mmap,
		    "A filter covers as much of its range as is mapped",
		    ACROSS(&mapped, &filter_first)),
	FILTER_CASE(2, at_once,
		    "A filter follows a mapping before the task runs on"),
	FILTER_CASE(3, other_mappings,
		    "Other mappings leave a filter where it is",
		    ACROSS(&stranger)),
	FILTER_CASE(
		4, neighbour,
		"A mapping that only borders on its range leaves a filter alone",
		ACROSS(&neighbour)),
	FILTER_CASE(5, exec,
		    "A filter forgets the old program, and finds the new",
		    .features = "exec"),
	FILTER_CASE(
		6, fork,
		"A child has its parent's filter, and moves it for itself alone",
		ACROSS(&filter_first), .features = "inherit"),
	FILTER_CASE(7, grandchild,
		    "A grandchild has the filter where its own parent has",
		    .features = "inherit"),
	FILTER_CASE(
		8, replace,
		"New filters replace the old, whether of files or of addresses",
		.features = "ioctl"),
	FILTER_CASE(9, refusals, "A filter that is refused changes nothing",
		    .features = "ioctl"),
	/* Any other event with attr.mmap would hide the bug. */
	FILTER_CASE(
		10, untracked,
		"A filter follows a mapping of which no event wants a record",
		.exclusive = true),
	FILTER_CASE(11, exec_alone,
		    "An exec ends a filter that the new program does not map",
		    .features = "exec"),
	FILTER_CASE(
		12, running,
		"A new filter holds at once for a running task, and is taken for a dead one",
		.features = "ioctl"),
};

SUITE(61, address_filter, "Limit a test PMU's trace to ranges of code", cases,
      .kernel_files = "kernel/events/core.c", .features = "aux filter pmu");

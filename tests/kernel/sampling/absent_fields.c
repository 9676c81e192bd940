// SPDX-License-Identifier: GPL-2.0-only
/* A sample field that has no value holds 0 or -1, and no stale data. */
#include <sys/mman.h>
#include <unistd.h>

#include "case/core.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "subject/track.h"
#include "workloads/switching.h"

#define PAGE_FIELDS (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_PHYS_ADDR)
/* Nothing is mapped for terabytes around. A smaller address space ignores it. */
#define WILDERNESS BIT_ULL(45)
#define GONE (-1)

/* Each touch lacks one level fewer of the page tables than the last. */
static const u64 distances[] = { 0, BIT_ULL(30), BIT_ULL(21), BIT_ULL(16) };

static DEFINE_SHARED(uintptr_t[ARRAY_SIZE(distances)], wild_pages);

/* Exported, so that a stripped runner finds it too. */
long touch_wilderness(long nr);

FRAME long touch_wilderness(long nr)
{
	for (long i = 0; i < nr; i++) {
		char *page =
			mmap((void *)(uintptr_t)(WILDERNESS + distances[i]), 1,
			     PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (page == MAP_FAILED)
			return -errno;
		own_shared(wild_pages)[i] = (uintptr_t)page;
		*(volatile char *)page = 1;
	}
	return 0;
}

static bool is_in_wilderness(const struct record *sample, long task)
{
	for (size_t i = 0; i < ARRAY_SIZE(distances); i++) {
		if (sample->sample.addr ==
		    shared_of((struct workload *)task, wild_pages)[i])
			return true;
	}
	return false;
}

/* This event comes before the fault is handled. */
static void test_absent_page(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture;
	struct records samples;

	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	attr.sample_type |= PAGE_FIELDS;
	capture = capture_task(&attr, task);
	MUST(workload_do(task, touch_wilderness, ARRAY_SIZE(distances)));
	samples = records_where(samples_in(capture_samples(capture),
					   "touch_wilderness"),
				is_in_wilderness, (long)task);
	EXPECT_GE(samples.nr, ARRAY_SIZE(distances));
	for_each_record(sample, samples) {
		EXPECT_EQ(sample->sample.data_page_size, 0);
		EXPECT_EQ(sample->sample.phys_addr, 0);
	}
}

DIMENSION(fields, CHOICE(PERF_SAMPLE_ADDR), CHOICE(PAGE_FIELDS));

static void test_no_address(void)
{
	struct perf_event_attr attr =
		sampling(software_attr(PERF_COUNT_SW_CONTEXT_SWITCHES), 1);
	struct workload *task = workload_new();
	struct capture *capture;

	attr.exclude_kernel = 0;
	attr.sample_type |= setting_of(&fields);
	capture = capture_task(&attr, task);
	workload_do(task, block_briefly, 2);
	EXPECT_GT(capture_samples(capture).nr, 0);
	for_each_record(sample, capture_samples(capture)) {
		EXPECT_EQ(sample->sample.addr, 0);
		EXPECT_EQ(sample->sample.data_page_size, 0);
		EXPECT_EQ(sample->sample.phys_addr, 0);
	}
}

static bool has_left_unnamed(struct capture *capture)
{
	const struct records all = capture_records(capture);

	/* That is the id of the idle task. */
	ASSERT_EQ(records_of_thread(all, 0).nr, 0);
	return records_of_thread(all, GONE).nr;
}

/* A thread gives up its id before it leaves the CPU for the last time. */
static void test_dead_thread(void)
{
	const struct scene scene = stage(WATCH_CPU);
	struct workload *thread = workload_thread(scene.task);
	struct capture *capture = TRACK(scene.target, .context_switch = 1);

	workload_exit(thread);
	AWAIT(has_left_unnamed(capture));
}

static const struct test_case cases[] = {
	CASE(1, absent_page,
	     "A page that is not mapped has no size and no frame",
	     NEEDS(&need_page_sizes, &need_page_frames, &need_proc),
	     .faults = "attr:config=PAGE_FAULTS_MIN"),
	CASE(2, no_address, "A sample with no data address names no page",
	     NEEDS(&need_page_sizes, &need_page_frames), ACROSS(&fields),
	     .faults = "alter:sample.addr=8 alter:sample.data_page_size=8"),
	CASE(3, dead_thread, "A thread that has given up its id is named -1",
	     NEEDS(&need_cpu_wide), .fixed_by = "1d953111b648",
	     .fixed_in = "4.18", .faults = "alter:tid=0"),
};

SUITE(51, blanks, "Report 0 or -1 in fields that have no value", cases,
      .kernel_files = "kernel/events/core.c", .features = "sampling");

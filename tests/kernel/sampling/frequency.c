// SPDX-License-Identifier: GPL-2.0-only
/*
 * Frequency mode steers the period at each overflow and at each tick. Either
 * hides the loss of the other, unless a case gives only one a chance.
 */
#include <unistd.h>

#include "case/core.h"
#include "subject/environment.h"
#include "subject/paging.h"
#include "util/clock.h"
#include "workloads/switching.h"

/* Under two of the shortest ticks, and so an interval that steers. */
#define QUICK_NS NSEC_PER_MSEC
/* Each step takes the period an eighth of the way to its goal. */
#define STEPS_TO_GOAL 8
/* More than two of the longest ticks. An overflow after that steers nothing. */
#define LULL_NS (25 * NSEC_PER_MSEC)

/* One sample a second. */
static struct perf_event_attr slow_sampler_attr(void)
{
	struct perf_event_attr attr = touch_sampler_attr();

	attr.freq = 1;
	attr.sample_freq = 1;
	return attr;
}

/*
 * An interval under QUICK_NS sets a goal of over 1000 hits, and an eighth of that
 * is more than PAGES. So only the sample that was due already can follow it.
 * The first interval, too, is over before anything can steer: two samples are sure.
 */
static void test_overflow(void)
{
	const struct perf_event_attr attr = slow_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);
	struct records samples;
	size_t quick = 2;

	touch(task, PAGES);
	EXPECT_EQ(count_of(capture_event(capture, 0)), PAGES);
	samples = capture_samples(capture);

	/* The kernel times an interval itself. Three samples surely enclose one. */
	while (quick < samples.nr &&
	       samples.at[quick]->time - samples.at[quick - 2]->time >=
		       QUICK_NS)
		quick++;
	EXPECT_BETWEEN(samples.nr, 2, quick + 2);
	if (samples.nr == PAGES)
		RETRY_IF_FEWER(samples.nr - quick, 3,
			       "the faults came too slowly");
}

/* The coarse clock moves once a tick. */
static long ticks_a_second(void)
{
	struct timespec tick;

	MUST_SYS(clock_getres(CLOCK_MONOTONIC_COARSE, &tick));
	return (long)(NSEC_PER_SEC + tick.tv_nsec / 2) / tick.tv_nsec;
}

static void test_tick(void)
{
	/* The period for one sample a second, at one hit a tick. */
	const long goal = ticks_a_second();
	const struct perf_event_attr attr = slow_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture;
	struct records samples;

	workload_do(task, hold_cpu, 1);
	capture = capture_task(&attr, task);
	touch(task, 1);
	workload_do(task, hold_cpu, LULL_NS);
	touch(task, 1 + goal);

	/* The tick saw one hit, and the second sample was due already. */
	samples = capture_samples(capture);
	ASSERT_GE(samples.nr, 3);
	EXPECT_BETWEEN(
		(samples.at[2]->sample.addr - samples.at[1]->sample.addr) /
			getpagesize(),
		1 + (goal - 1) / STEPS_TO_GOAL, goal);
}

static const struct test_case cases[] = {
	CASE(1, overflow, "Overflows in quick succession lengthen the period",
	     NEEDS(&need_perf_events, &need_fine_clock), .faults = "attr:freq"),
	CASE(2, tick, "A tick lengthens the period, by the hits that it saw",
	     NEEDS(&need_perf_events), .faults = "attr:freq"),
};

SUITE(53, frequency, "Adjust the period to reach a frequency", cases,
      .kernel_files = "kernel/events/core.c", .features = "frequency sampling");

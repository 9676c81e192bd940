// SPDX-License-Identifier: GPL-2.0-only
/* The times that perf stat shows, and what it divides by them. */
#include "tool/stat/tool_stat.h"
#include "util/clock.h"
#include "workloads/spin.h"

#define BURN_NS (2 * NSEC_PER_MSEC)
#define UTILIZATION_METRIC "CPUs_utilized"
#define JSON_DECIMALS 6

/* How a perf shows the CPUs utilized. */
struct utilization {
	enum stat_format format;
	const char *option;
	const char *unit;
	int clock_decimals;
	int decimals;
	double (*seconds)(const struct perf *perf, struct stat_rows rows);
};

/* What some time must lie between. */
struct bounds {
	u64 least_ns;
	u64 most_ns;
};

static double seconds_elapsed(const struct perf *perf,
			      struct stat_rows rows UNUSED)
{
	return text_real(ASSERT_MATCH(perf->out,
				      "^ *([0-9.]+) seconds time elapsed$")[1]);
}

static double seconds_counted(const struct perf *perf UNUSED,
			      struct stat_rows rows)
{
	return stat_row(rows, "duration_time", "")->value / NSEC_PER_SEC;
}

static void check_task_clock(const struct utilization *style)
{
	const struct perf_event_attr attr =
		software_attr(PERF_COUNT_SW_TASK_CLOCK);
	const double clock_error_ms = rounding_error(style->clock_decimals);
	/* One more, as the conversion to an integer cuts off. */
	const u64 clock_error_ns = (u64)(clock_error_ms * NSEC_PER_MSEC) + 1;
	const u64 start = monotonic_ns();
	struct perf *perf = stat_command(style->format);
	struct workload *task = perf_target(workload_new());
	/* One of our clocks runs for longer than perf's, and one for less. */
	const struct event *outer = open_event(&attr, on_task(task->tid));
	const struct stat_row *row;
	struct stat_rows rows;
	double elapsed_ms;
	u64 inner_ns;

	perf_add(perf, "%s -p %d", style->option, task->pid);
	perf_start_disabled(perf);
	perf_control(perf, "enable");
	inner_ns = count_of(outer);
	workload_do(task, burn_cpu, BURN_NS);
	inner_ns = count_of(outer) - inner_ns;
	rows = plain_rows(perf_interrupt(perf)->out, style->format);
	row = stat_row(rows, "task-clock", "");
	EXPECT_BETWEEN((u64)(row->value * NSEC_PER_MSEC),
		       inner_ns - clock_error_ns,
		       count_of(outer) + clock_error_ns);

	elapsed_ms = style->seconds(perf, rows) * 1000;
	EXPECT_BETWEEN((u64)(elapsed_ms * NSEC_PER_MSEC), BURN_NS,
		       monotonic_ns() - start);
	EXPECT_STREQ(row->metric_unit, style->unit);
	expect_near(row->metric, row->value / elapsed_ms,
		    rounding_error(style->decimals) +
			    clock_error_ms / elapsed_ms);
}

void test_task_clock(void)
{
	static const struct utilization built_in = {
		STAT_TEXT, "--event=task-clock:u", "CPUs utilized", 2,
		3,	   seconds_elapsed
	};
	/* Text has only one decimal of it, which would hide much. */
	static const struct utilization named[] = {
		{ STAT_TEXT, "--metrics=" UTILIZATION_METRIC,
		  "CPUs  " UTILIZATION_METRIC, 2, 1, seconds_counted },
		{ STAT_JSON, "--metrics=" UTILIZATION_METRIC,
		  "CPUs  " UTILIZATION_METRIC, JSON_DECIMALS, JSON_DECIMALS,
		  seconds_counted },
	};

	if (!perf_has_metric(UTILIZATION_METRIC)) {
		check_task_clock(&built_in);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		check_task_clock(&named[i]);
}

void test_rate(void)
{
	struct perf *perf = stat_command(STAT_JSON);
	const u64 counted = launch_faults(perf);
	const struct stat_rows rows = plain_rows(perf->out, STAT_JSON);
	const struct stat_row *faults = stat_row(rows, "page-faults", "");
	const double seconds = stat_row(rows, "task-clock", "")->value / 1000;
	const char *prefix = ASSERT_MATCH(
		faults->metric_unit,
		"^([KM]?)/sec$|^faults/sec +page_faults_per_second$")[1];
	const double scale = !prefix[0] ? 1 : prefix[0] == 'K' ? 1e3 : 1e6;

	expect_shown(faults->value, PAGES, counted);
	/* The clock is in whole nanoseconds, so only the rate is rounded. */
	expect_rounded(faults->metric, PAGES / seconds / scale, JSON_DECIMALS);
}

/* With no --delay, so that the exec of the command starts the counting. */
static struct bounds time_command(struct perf *perf)
{
	const u64 start = monotonic_ns();
	struct workload *task = perf_launch(perf);
	struct bounds bounds;
	u64 since;

	/* perf may read its clock only after it has let the command go. */
	perf_await_waiting(task);
	since = monotonic_ns();
	workload_do(task, burn_cpu, BURN_NS);
	bounds.least_ns = monotonic_ns() - since;
	workload_exit(task);
	perf_wait(perf);
	bounds.most_ns = monotonic_ns() - start;
	return bounds;
}

void test_no_events(void)
{
	struct perf *perf = stat_command(STAT_TEXT);
	struct stat_rows rows;
	struct bounds bounds;

	perf_add(perf, "--null");
	bounds = time_command(perf);
	rows = plain_rows(perf->out, STAT_TEXT);
	EXPECT_EQ(rows.nr, 0);
	EXPECT_BETWEEN((u64)(seconds_elapsed(perf, rows) * NSEC_PER_SEC),
		       bounds.least_ns, bounds.most_ns);
}

void test_duration(void)
{
	struct perf *perf = stat_command(STAT_CSV);
	struct bounds bounds;
	u64 duration_time;

	perf_add(perf, "-e task-clock:u,duration_time");
	bounds = time_command(perf);
	duration_time = (u64)stat_row(plain_rows(perf->out, STAT_CSV),
				      "duration_time", "")
				->value;
	XFAIL("perf-stat-duration",
	      EXPECT_BETWEEN(duration_time, bounds.least_ns, bounds.most_ns));
}

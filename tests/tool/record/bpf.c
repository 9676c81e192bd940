// SPDX-License-Identifier: GPL-2.0-only
/* What perf record does with BPF programs of its own. */
#include <unistd.h>

#include "case/core.h"
#include "case/tasks.h"
#include "perftool/recording.h"
#include "subject/paging.h"
#include "tool/record/script_output.h"
#include "tool/record/tool_record.h"
#include "util/clock.h"
#include "workloads/touch.h"

#define NAP_NS (20 * NSEC_PER_MSEC)

/* A comma means "and", and binds less tightly than "||". */
void test_filter(void)
{
	struct perf *record = fault_recorder("--data");
	struct workload *task = perf_target(workload_new());

	warm_up_toucher(task);
	MUST(workload_do(task, touch_pages, 10));
	perf_add(record, "--filter %s",
		 case_printf("addr >= %#llx, addr < %#llx || addr == %#llx",
			     touched_page(task, 2), touched_page(task, 5),
			     touched_page(task, 8)));
	perf_add(record, "-e page-faults:u --filter %s",
		 case_printf("addr > %#llx, addr <= %#llx, addr != %#llx",
			     touched_page(task, 4), touched_page(task, 7),
			     touched_page(task, 6)));
	perf_add(record, "-p %d", task->pid);
	perf_start_disabled(record);
	perf_control(record, "enable");
	MUST(workload_do(task, retouch_pages, 10));
	stop_recording(record);

	EXPECT_STREQ(script_pages(FAULT_EVENT, task), "2 3 4 8");
	EXPECT_STREQ(script_pages("page-faults:u", task), "5 7");
}

static void expect_filter_refused(const char *filter, const char *field)
{
	struct perf *record = recorder("-e task-clock:u");

	perf_add(record, "--filter %s -- %s --version", filter,
		 own_image_path());
	perf_refused(record);
	EXPECT_CONTAINS(record->err, field);
}

void test_filter_fields(void)
{
	struct perf *record = fault_recorder("--sample-cpu --period");
	struct workload *task = perf_target(workload_new());

	expect_filter_refused("cpu > 0", "PERF_SAMPLE_CPU");
	expect_filter_refused("ip > 0, cpu > 0 || ip > 0", "PERF_SAMPLE_CPU");
	expect_filter_refused("ip > 0 || code_pgsz > 4096",
			      "PERF_SAMPLE_CODE_PAGE_SIZE");

	perf_add(record, "--filter %s", "cpu >= 0, period < 2");
	/* Up to 6.12 at least, a filter enables its event despite --delay. */
	warm_up_toucher(task);
	perf_add(record, "-p %d", task->pid);
	perf_start_disabled(record);
	touch_while_enabled(record, task, TOUCHES, 0);
	stop_recording(record);
	EXPECT_EQ(report_samples_in(read_report(reporter("")), "touch_pages"),
		  TOUCHES);
}

/* Returns a time for which both were surely off the CPU. */
static u64 leave_asleep(const struct workload *one, const struct workload *two)
{
	const struct timespec nap = { .tv_nsec = NAP_NS };
	u64 since;

	workload_await_blocked(one);
	workload_await_blocked(two);
	workloads_finish_switching();
	since = monotonic_ns();
	nanosleep(&nap, NULL);
	return monotonic_ns() - since;
}

void test_off_cpu(void)
{
	const u64 start = monotonic_ns();
	struct perf *record = recorder("--off-cpu -e dummy");
	struct workload *parent = perf_launch_disabled(record), *child;
	u64 forked, asleep, child_life;

	/* perf enables its BPF program only after it has started the task. */
	perf_control(record, "enable");
	forked = monotonic_ns();
	child = workload_fork(parent);
	asleep = leave_asleep(parent, child);
	workload_exit(child);
	child_life = monotonic_ns() - forked;
	finish_recording(record, parent);

	EXPECT_BETWEEN(script_off_cpu_ns(child), asleep, child_life);
	EXPECT_BETWEEN(script_off_cpu_ns(parent), asleep,
		       monotonic_ns() - start);
}

/* It is perf that goes by the uid: any other user must use a pinned program. */
static void probe_filters(void)
{
	if (geteuid() && access("/sys/fs/bpf/perf_filter/filters", R_OK | W_OK))
		skip("perf loads filters only for root, and none is pinned");
}

const struct need need_perf_filters = {
	.name = "perf_filters",
	.summary = "perf's BPF filter, loaded or pinned",
	.remedy = "run as root, or after perf record --setup-filter pin",
	.probe = probe_filters,
};

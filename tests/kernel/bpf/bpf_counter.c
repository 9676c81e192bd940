// SPDX-License-Identifier: GPL-2.0-only
/* What perf stat --bpf-counters does: BPF shares out a counter on each CPU. */
#include <sched.h>

#include "case/core.h"
#include "case/tasks.h"
#include "counter.skel.h"
#include "observe/cpus.h"
#include "subject/bpf/pid_namespace.h"
#include "subject/bpf/skeleton.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "util/clock.h"
#include "workloads/exact.h"
#include "workloads/switching.h"

#define OTHER_PAGES 15
#define BURN_NS (3 * NSEC_PER_MSEC)

static struct counter_bpf *load_counters(void)
{
	struct counter_bpf *bpf = BPF_OPEN(counter);

	/* Left to itself, libbpf would need sysfs to size the map. */
	MUST(bpf_map__set_max_entries(bpf->maps.counters, CPUS_MAX));
	BPF_SHARE_PID_NAMESPACE(bpf);
	BPF_LOAD(bpf);
	return bpf;
}

static const struct event *share_out(const struct counter_bpf *bpf,
				     enum perf_sw_ids config,
				     struct target target)
{
	const struct perf_event_attr attr = software_attr(config);
	const struct event *event = open_event(&attr, target);

	MUST(bpf_map_update_elem(bpf_map__fd(bpf->maps.counters), &target.cpu,
				 &event->fd, BPF_ANY));
	return event;
}

/* This is a sampler on a whole CPU, so the case must run alone. */
static void call_on_each(enum perf_sw_ids config, int cpu,
			 const struct bpf_program *program)
{
	struct perf_event_attr attr = software_attr(config);

	attr.exclude_kernel = 0;
	attr.sample_period = 1;
	attach_to_event(program, open_event(&attr, on_cpu(cpu)));
}

/* A task is credited as it leaves the CPU. */
static void run_on(int cpu, struct workload *task, workload_fn function,
		   long arg)
{
	workload_await_blocked(task);
	workload_pin(task, cpu);
	MUST(workload_do(task, function, arg));
	workload_await_blocked(task);
}

static void test_tasks(void)
{
	const struct perf_event_attr attr =
		software_attr(PERF_COUNT_SW_PAGE_FAULTS);
	struct workload *first = workload_new(), *second = workload_new();
	struct counter_bpf *bpf = load_counters();
	const int cpu = sched_getcpu();
	const struct event *plain;

	share_out(bpf, PERF_COUNT_SW_PAGE_FAULTS, on_cpu(cpu));
	call_on_each(PERF_COUNT_SW_CONTEXT_SWITCHES, cpu,
		     bpf->progs.on_task_switch);
	run_on(cpu, first, touch_pages, 1);
	run_on(cpu, second, touch_pages, 1);
	bpf->bss->owners[0] = first->tid;
	bpf->bss->owners[1] = second->tid;
	plain = open_event(&attr, on_task(first->tid));

	run_on(cpu, first, touch_pages, PAGES);
	run_on(cpu, second, touch_pages, OTHER_PAGES);
	run_on(cpu, first, touch_pages, PAGES);
	EXPECT_EQ(bpf->bss->totals[0].counter, 2 * PAGES);
	EXPECT_EQ(bpf->bss->totals[1].counter, OTHER_PAGES);
	EXPECT_EQ(count_of(plain), bpf->bss->totals[0].counter);
}

static void test_clock(void)
{
	struct workload *task = workload_new();
	struct counter_bpf *bpf = load_counters();
	const struct bpf_perf_event_value *total = &bpf->bss->totals[0];
	const u64 low = AT_LEAST_ABOUT(BURN_NS);
	/* Then our own switch, after the start, precedes the task's stretch. */
	const int cpu = stay_on_this_cpu();
	u64 start, high;

	share_out(bpf, PERF_COUNT_SW_CPU_CLOCK, on_cpu(cpu));
	call_on_each(PERF_COUNT_SW_CONTEXT_SWITCHES, cpu,
		     bpf->progs.on_task_switch);
	run_on(cpu, task, hold_cpu, 0);
	bpf->bss->owners[0] = task->tid;

	start = monotonic_ns();
	run_on(cpu, task, hold_cpu, BURN_NS);
	high = AT_MOST_ABOUT(monotonic_ns() - start);
	EXPECT_BETWEEN(total->counter, low, high);
	EXPECT_BETWEEN(total->enabled, low, high);
	EXPECT_EQ(total->running, total->enabled);
}

/* As perf collects the last stretch, of tasks that are still running. */
static void test_remote_read(void)
{
	const int cpus[] = { allowed_cpu(0), allowed_cpu(1) };
	const struct counter_bpf *bpf = load_counters();
	const struct event *events[ARRAY_SIZE(cpus)];
	struct workload *task = workload_new();

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		events[i] = share_out(bpf, PERF_COUNT_SW_PAGE_FAULTS,
				      on_cpu(cpus[i]));
		run_on(cpus[i], task, touch_pages, PAGES);
	}
	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		LIBBPF_OPTS(bpf_test_run_opts, run, .cpu = cpus[i],
			    .flags = BPF_F_TEST_RUN_ON_CPU);
		const u64 before = count_of(events[i]);

		ASSERT_OK(bpf_prog_test_run_opts(
			bpf_program__fd(bpf->progs.read_now), &run));
		ASSERT_OK((int)run.retval);
		EXPECT_EQ(bpf->bss->latest_cpu, cpus[i]);
		EXPECT_BETWEEN(bpf->bss->latest.counter,
			       max(before, (u64)PAGES), count_of(events[i]));
	}
}

/*
 * A stretch begins in the task that ran before, and some kernels hide the
 * switches of some tasks. So count only in @ours, where no stranger is.
 */
static void count_cgroups_on(const struct counter_bpf *bpf,
			     const struct cgroup *ours, int cpu)
{
	share_out(bpf, PERF_COUNT_SW_PAGE_FAULTS, on_cgroup(ours->fd, cpu));
	call_on_each(PERF_COUNT_SW_CGROUP_SWITCHES, cpu,
		     bpf->progs.on_cgroup_switch);
}

/* A warm workload in a new cgroup below @ours, whose id goes to @owner. */
static struct workload *new_owner(const struct cgroup *ours, u64 *owner)
{
	const struct cgroup *cgroup = cgroup_new(ours);
	struct workload *task = workload_new_in_cgroup(cgroup->fd);

	run_on(allowed_cpu(0), task, touch_pages, 1);
	*owner = cgroup->id;
	return task;
}

static void test_cgroups(void)
{
	const struct cpus allowed = cpus_allowed();
	const struct cgroup *ours = cgroup_new(NULL);
	struct counter_bpf *bpf = load_counters();
	struct workload *first = new_owner(ours, &bpf->bss->owners[0]);
	struct workload *second = new_owner(ours, &bpf->bss->owners[1]);
	struct workload *outsider = workload_new_in_cgroup(ours->fd);

	for_each_cpu(cpu, &allowed) {
		count_cgroups_on(bpf, ours, cpu);
		run_on(cpu, first, touch_pages, PAGES);
		run_on(cpu, outsider, touch_pages, PAGES);
		run_on(cpu, second, touch_pages, OTHER_PAGES);
	}
	EXPECT_EQ(bpf->bss->totals[0].counter, cpus_count(&allowed) * PAGES);
	EXPECT_EQ(bpf->bss->totals[1].counter,
		  cpus_count(&allowed) * OTHER_PAGES);
}

static void test_cgroup_cpu_list(void)
{
	const struct cgroup *ours = cgroup_new(NULL);
	struct counter_bpf *bpf = load_counters();
	struct workload *task = new_owner(ours, &bpf->bss->owners[0]);

	count_cgroups_on(bpf, ours, allowed_cpu(1));
	run_on(allowed_cpu(0), task, touch_pages, OTHER_PAGES);
	run_on(allowed_cpu(1), task, touch_pages, PAGES);
	run_on(allowed_cpu(0), task, touch_pages, OTHER_PAGES);
	EXPECT_EQ(bpf->bss->totals[0].counter, PAGES);
}

static const struct test_case cases[] = {
	CASE(1, tasks, "BPF counts for each task what a plain counter does",
	     NEEDS(&need_bpf, &need_cpu_wide, &need_proc), .exclusive = true,
	     .faults = "helper:perf_event_read_value count:plus-one"),
	CASE(2, clock, "BPF reads a clock with its enabled and running times",
	     NEEDS(&need_bpf, &need_cpu_wide, &need_proc, &need_fine_clock),
	     .exclusive = true,
	     .faults = "helper:perf_event_read_value attr:config=PAGE_FAULTS",
	     .features = "time"),
	CASE(3, remote_read, "BPF reads the counter of another CPU on demand",
	     NEEDS(&need_bpf, &need_cpu_wide, &need_two_cpus, &need_proc),
	     .faults = "bpf:any-cpu helper:perf_event_read_value"),
	CASE(4, cgroups, "BPF splits the counts of every CPU by cgroup",
	     NEEDS(&need_bpf, &need_cpu_wide, &need_cgroup,
		   &need_cgroup_switches),
	     .exclusive = true,
	     .faults =
		     "helper:get_current_cgroup_id helper:perf_event_read_value",
	     .features = "cgroup"),
	CASE(5, cgroup_cpu_list, "BPF counts a cgroup only on the chosen CPUs",
	     NEEDS(&need_bpf, &need_cpu_wide, &need_two_cpus, &need_cgroup,
		   &need_cgroup_switches),
	     .exclusive = true,
	     .faults = "cpu:first helper:get_current_cgroup_id",
	     .features = "cgroup"),
};

SUITE(15, bpf_counter, "Count with BPF", cases,
      .kernel_files = "kernel/trace/bpf_trace.c "
		      "kernel/bpf/arraymap.c "
		      "kernel/events/core.c",
      .features = "bpf counting");

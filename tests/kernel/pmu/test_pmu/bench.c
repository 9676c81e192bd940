// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include "case/pacing.h"
#include "case/tasks.h"
#include "kernel/pmu/test_pmu/bench.h"
#include "subject/cgroup.h"
#include "subject/scene.h"

/* In clock samples: a second of CPU time, which is 100 turns at the least. */
#define PATIENCE 2000

const struct dimension each_place = {
	.name = "place",
	.choices = CHOICES(CHOICE(ON_TASK), CHOICE(ON_TASK_AND_CPU),
			   CHOICE(ON_PARENT), CHOICE(ON_CPU),
			   CHOICE(ON_CGROUP, &need_cgroup_events)),
};

struct perf_event_attr plain_attr(void)
{
	return test_pmu_attr(TEST_CORE, 0);
}

struct perf_event_attr scarce_attr(void)
{
	return test_pmu_attr(TEST_CORE, TEST_CORE_SCARCE);
}

struct perf_event_attr pinned(struct perf_event_attr attr)
{
	attr.pinned = 1;
	return attr;
}

struct perf_event_attr exclusive(struct perf_event_attr attr)
{
	attr.exclusive = 1;
	return attr;
}

/* The dummy keeps clear of company.cgroup_time and company.idle_cgroup. */
static void make_cgroups(struct bench *bench)
{
	const struct perf_event_attr dummy = software_attr(PERF_COUNT_SW_DUMMY);

	bench->ancestor = cgroup_new(NULL);
	bench->cgroup = cgroup_new(bench->ancestor);
	open_event(&dummy, on_cgroup(bench->cgroup->fd, bench->cpu));
	activate_cpu(bench->cpu);
}

/* An idle cgroup's event, without which priority.cgroup_error would follow. */
static void guard_pmu(const struct bench *bench)
{
	struct perf_event_attr attr = plain_attr();

	attr.disabled = 0;
	open_event(&attr, on_cgroup(cgroup_new(NULL)->fd, bench->cpu));
}

struct bench *bench_new(enum place place)
{
	return bench_on(place, (int)MUST_SYS(sched_getcpu()));
}

struct bench *bench_on(enum place place, int cpu)
{
	struct bench *bench = case_alloc(1, sizeof(*bench));

	take_test_pmus();
	bench->place = place;
	bench->cpu = cpu;
	if (place >= ON_CGROUP)
		make_cgroups(bench);
	bench->task = bench->worker =
		workload_new_in_cgroup(bench->cgroup ? bench->cgroup->fd : -1);
	workload_pin(bench->task, bench->cpu);
	return bench;
}

struct target bench_target(const struct bench *bench)
{
	switch (bench->place) {
	case ON_TASK_AND_CPU:
		return on_task_and_cpu(bench->task->tid, bench->cpu);
	case ON_CPU:
		return on_cpu(bench->cpu);
	case ON_CGROUP:
		return on_cgroup(bench->cgroup->fd, bench->cpu);
	case ON_ANCESTOR:
		return on_cgroup(bench->ancestor->fd, bench->cpu);
	default:
		return on_task(bench->task->tid);
	}
}

static struct perf_event_attr placed(const struct bench *bench,
				     struct perf_event_attr attr,
				     const struct event *leader)
{
	keep_cpu_active(bench_target(bench));
	attr.disabled = !leader;
	attr.inherit = bench->place == ON_PARENT;
	return attr;
}

struct event *bench_open(struct bench *bench, struct perf_event_attr attr,
			 const struct event *leader)
{
	if (bench->nr == BENCH_EVENTS_MAX)
		FAIL("a bench holds only %d events", BENCH_EVENTS_MAX);
	if (attr.pinned && bench->place >= ON_CGROUP &&
	    attr.type == test_pmu_type(TEST_CORE))
		guard_pmu(bench);
	attr = placed(bench, attr, leader);
	bench->events[bench->nr] =
		open_event(&attr, in_group(bench_target(bench), leader));
	return bench->events[bench->nr++];
}

int try_bench_open(const struct bench *bench, struct perf_event_attr attr,
		   const struct event *leader)
{
	attr = placed(bench, attr, leader);
	return try_open_event(&attr, in_group(bench_target(bench), leader));
}

struct event *bench_group(struct bench *bench, struct perf_event_attr leader,
			  size_t size)
{
	struct event *first = bench_open(bench, leader, NULL);

	while (--size)
		bench_open(bench, plain_attr(), first);
	return first;
}

void bench_ready(struct bench *bench)
{
	bool inherits = false;

	for (size_t i = 0; i < bench->nr; i++)
		inherits |= bench->events[i]->attr.inherit;
	if (inherits) {
		prevent_swaps(bench->task);
		bench->worker = workload_fork(bench->task);
	}
	workload_warm_up(bench->worker, pmu_work_loop);
	workload_await_blocked(bench->task);
	workload_await_blocked(bench->worker);
}

void bench_start(struct bench *bench)
{
	bench_ready(bench);
	for (size_t i = 0; i < bench->nr; i++) {
		if (!bench->events[i]->target.leader)
			enable_event(bench->events[i]);
	}
}

u64 bench_work_until(struct bench *bench, bool (*enough)(void *context),
		     void *context)
{
	struct workload *worker = bench->worker;
	bool had_turns;
	u64 work;

	workload_enter_loop(worker, pmu_work_loop);
	had_turns = workload_run_until(worker, PATIENCE, enough, context);
	worker->shared->stop = 1;
	work = MUST(workload_wait(worker));
	worker->shared->stop = 0;
	ASSERT(had_turns);
	workload_await_blocked(worker);
	return work;
}

struct waiting {
	struct event *const *events;
	size_t nr;
	u64 counts[BENCH_EVENTS_MAX];
};

static bool all_have_risen(void *context)
{
	const struct waiting *waiting = context;

	/* A slow guest must not fall behind with them. */
	test_pmu_calls();
	for (size_t i = 0; i < waiting->nr; i++) {
		if (count_of(waiting->events[i]) == waiting->counts[i])
			return false;
	}
	return true;
}

u64 bench_work_for(struct bench *bench, struct event *const events[], size_t nr)
{
	struct waiting waiting = { .events = events, .nr = nr };

	for (size_t i = 0; i < nr; i++)
		waiting.counts[i] = count_of(events[i]);
	return bench_work_until(bench, all_have_risen, &waiting);
}

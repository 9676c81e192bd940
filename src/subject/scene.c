// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include "case/pacing.h"
#include "case/tasks.h"
#include "subject/breakpoint.h"
#include "subject/cgroup.h"
#include "subject/scene.h"
#include "subject/trace/tracepoint.h"
#include "workloads/calls.h"
#include "workloads/exact.h"
#include "workloads/spin.h"
#include "workloads/watched.h"

const struct dimension each_source = {
	.name = "source",
	.choices = CHOICES(CHOICE(SOURCE_FAULTS),
			   CHOICE(SOURCE_TRACEPOINT, &need_syscall_tracepoints),
			   CHOICE(SOURCE_WATCHPOINT, &need_breakpoints)),
};

const struct dimension each_software_source = {
	.name = "source",
	.choices =
		CHOICES(CHOICE(SOURCE_FAULTS),
			CHOICE(SOURCE_TRACEPOINT, &need_syscall_tracepoints)),
};

struct perf_event_attr source_attr(enum source source)
{
	if (source == SOURCE_TRACEPOINT)
		return tracepoint_id_attr(
			(int)MUST(tracepoint_id(SCENE_TRACEPOINT)));
	if (source == SOURCE_WATCHPOINT)
		return word_writes_attr(0);
	return software_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN);
}

static const workload_fn causes[] = {
	[SOURCE_FAULTS] = touch_pages,
	[SOURCE_TRACEPOINT] = write_in_vain,
	[SOURCE_WATCHPOINT] = write_watched,
};

void cause_hits(enum source source, struct workload *task, long nr)
{
	MUST(workload_do(task, causes[source], nr));
}

u64 hits_counted(const struct event *event, enum source source,
		 struct workload *task, long nr)
{
	const u64 before = count_of(event);

	cause_hits(source, task, nr);
	return count_of(event) - before;
}

static DEFINE_SHARED(enum source, later_source);
static DEFINE_SHARED(long, later_hits);

static long spin_then_hit(long unused UNUSED)
{
	polite_loop(0);
	return causes[own_shared(later_source)](own_shared(later_hits));
}

void spin_before_hits(enum source source, struct workload *task, long nr)
{
	shared_of(task, later_source) = source;
	shared_of(task, later_hits) = 0;
	workload_warm_up(task, spin_then_hit);
	shared_of(task, later_hits) = nr;
	workload_enter_loop(task, spin_then_hit);
}

const struct dimension each_clock = {
	.name = "clock_event",
	.choices = CHOICES(CHOICE(PERF_COUNT_SW_TASK_CLOCK),
			   CHOICE(PERF_COUNT_SW_CPU_CLOCK)),
};

static void probe_cgroup_events(void)
{
	need_cpu_wide.probe();
}

const struct need need_cgroup_events = {
	.name = "cgroup_events",
	.summary = "events on a cgroup of our own",
	.remedy = "kernel.perf_event_paranoid<=0 or CAP_PERFMON",
	.implies = &need_cgroup,
	.probe = probe_cgroup_events,
};

const struct dimension each_target = {
	.name = "target",
	.choices = CHOICES(CHOICE(WATCH_TASK), CHOICE(WATCH_TASK_ON_CPU),
			   CHOICE(WATCH_CPU, &need_cpu_wide),
			   CHOICE(WATCH_CGROUP, &need_cgroup_events),
			   CHOICE(WATCH_ANCESTOR, &need_cgroup_events)),
};

struct scene stage_on(enum watched watched, int cpu)
{
	const struct cgroup *cgroup =
		watched >= WATCH_CGROUP ? cgroup_new(NULL) : NULL;
	const struct cgroup *home =
		watched == WATCH_ANCESTOR ? cgroup_new(cgroup) : cgroup;
	struct workload *task = workload_new_in_cgroup(home ? home->fd : -1);
	struct scene scene = { task, cpu, on_task_and_cpu(task->tid, cpu) };

	workload_pin(task, cpu);
	if (cgroup)
		scene.target = on_cgroup(cgroup->fd, cpu);
	else if (watched == WATCH_CPU)
		scene.target = on_cpu(cpu);
	else if (watched == WATCH_TASK)
		scene.target = on_task(task->tid);
	return scene;
}

struct scene stage(enum watched watched)
{
	return stage_on(watched, (int)MUST_SYS(sched_getcpu()));
}

int cpu_elsewhere(void)
{
	const int first = allowed_cpu(0), second = allowed_cpu(1);

	return stay_on_this_cpu() == first ? second : first;
}

struct scene stage_elsewhere(enum watched watched)
{
	return stage_on(watched, cpu_elsewhere());
}

u64 most_counted(const struct scene *scene, u64 own)
{
	return scene->target.pid == ANY_TASK ? UINT64_MAX : own;
}

const struct dimension each_relative = {
	.name = "relative",
	.choices = CHOICES(CHOICE(RELATIVE_CHILD), CHOICE(RELATIVE_THREAD),
			   CHOICE(RELATIVE_GRANDCHILD)),
};

struct workload *start_relative(enum relative relative, struct workload *parent)
{
	if (relative == RELATIVE_THREAD)
		return workload_thread(parent);
	if (relative == RELATIVE_GRANDCHILD)
		parent = workload_fork(parent);
	return workload_fork(parent);
}

void prevent_swaps(const struct workload *task)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

	open_event(&attr, on_task(task->tid));
}

const struct dimension in_child = {
	.name = "in_child",
	.choices = CHOICES(CHOICE(false), CHOICE(true)),
};

struct workload *worker_of(const struct scene *scene)
{
	if (!setting_of(&in_child))
		return scene->task;
	prevent_swaps(scene->task);
	return workload_fork(scene->task);
}

void enable_while_idle(const struct event *event, const struct scene *scene,
		       const struct workload *worker)
{
	if (scene->target.flags & PERF_FLAG_PID_CGROUP) {
		workload_await_blocked(scene->task);
		workload_await_blocked(worker);
	}
	enable_event(event);
}

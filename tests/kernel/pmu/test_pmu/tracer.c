// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "case/pacing.h"
#include "case/rings.h"
#include "kernel/pmu/test_pmu/tracer.h"
#include "subject/scene.h"

struct perf_event_attr trace_attr(enum test_pmu pmu)
{
	struct perf_event_attr attr;

	take_test_pmus();
	attr = test_pmu_attr(pmu, 0);
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_IDENTIFIER;
	attr.sample_id_all = 1;
	return attr;
}

struct tracer *tracer_open_on(const struct perf_event_attr *attr,
			      bool whole_cpu)
{
	struct tracer *tracer = case_alloc(1, sizeof(*tracer));
	struct workload *task = workload_new();

	tracer->task = task;
	tracer->cpu = workload_pin(task, (int)MUST_SYS(sched_getcpu()));
	do_work(task, 0);
	if (whole_cpu)
		keep_cpu_active(on_cpu(tracer->cpu));
	tracer->capture = capture_new();
	tracer->capture->ring_pages = 2;
	/* The kernel maps an inherited event only if it is bound to a CPU. */
	tracer->event = capture_add(
		tracer->capture, attr,
		on_task_and_cpu(whole_cpu ? ANY_TASK : task->tid,
				whole_cpu || attr->inherit ? tracer->cpu :
							     ANY_CPU));
	tracer->control = tracer->capture->rings[0]->control;
	return tracer;
}

struct tracer *tracer_open(const struct perf_event_attr *attr)
{
	return tracer_open_on(attr, false);
}

struct tracer *tracer_start(const struct perf_event_attr *attr, int prot)
{
	struct tracer *tracer = tracer_open(attr);

	ask_for_area(tracer, AREA_PAGES);
	tracer->area = map_area(tracer, prot);
	enable_event(tracer->event);
	return tracer;
}

void ask_for_area(const struct tracer *tracer, size_t pages)
{
	volatile struct perf_event_mmap_page *control = tracer->control;

	control->aux_offset = control->data_offset + control->data_size;
	control->aux_size = pages * getpagesize();
}

void unmap_area(struct area *area)
{
	if (area->bytes)
		munmap(area->bytes, area->size);
	area->bytes = NULL;
}

static void release_area(void *area)
{
	unmap_area(area);
}

struct area *map_area(const struct tracer *tracer, int prot)
{
	struct area *area = case_alloc(1, sizeof(*area));
	const size_t size = tracer->control->aux_size;
	const long mapped = sys_result(
		(long)mmap(NULL, size, prot, MAP_SHARED, tracer->event->fd,
			   (off_t)tracer->control->aux_offset));

	if (mapped == -EPERM)
		skip_for_locked_memory();
	*area = (struct area){ (u8 *)(uintptr_t)MUST(mapped), size };
	return defer(release_area, area);
}

static u64 head_of(const struct tracer *tracer)
{
	capture_records(tracer->capture);
	return tracer->control->aux_head;
}

void keep_working(const struct tracer *tracer)
{
	const u64 head = head_of(tracer);

	tracer->capture->accepts_loss = true;
	workload_warm_up(tracer->task, pmu_work_loop);
	workload_pin(tracer->task, cpu_elsewhere());
	workload_enter_loop(tracer->task, pmu_work_loop);
	AWAIT(head_of(tracer) > head);
}

u64 bytes_traced(const struct tracer *tracer, struct workload *task,
		 long amount)
{
	const u64 before = head_of(tracer);

	do_work(task, amount);
	return head_of(tracer) - before;
}

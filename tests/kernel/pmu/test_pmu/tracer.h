/* SPDX-License-Identifier: GPL-2.0-only */
/* A task whose work a test PMU traces, and the AUX area that it goes to. */
#ifndef KERNEL_TEST_PMU_TRACER_H
#define KERNEL_TEST_PMU_TRACER_H

#include <sys/mman.h>

#include "subject/test_pmu/pmus.h"

#define AREA_PAGES 4
#define WRITABLE (PROT_READ | PROT_WRITE)

struct area {
	u8 *bytes; /* NULL once it is unmapped */
	size_t size;
};

struct tracer {
	struct workload *task;
	int cpu;
	struct capture *capture;
	struct event *event;
	volatile struct perf_event_mmap_page *control;
	struct area *area;
};

/* It takes the test PMUs. Its records say which thread they are from. */
struct perf_event_attr trace_attr(enum test_pmu pmu);

/* On a new task that keeps to one CPU. It is disabled, and has only a data ring. */
struct tracer *tracer_open(const struct perf_event_attr *attr);
struct tracer *tracer_open_on(const struct perf_event_attr *attr,
			      bool whole_cpu);
/* The first, with an area, and enabled. Without PROT_WRITE it overwrites. */
struct tracer *tracer_start(const struct perf_event_attr *attr, int prot);

/* Asks in the control page for an area just past the data ring. */
void ask_for_area(const struct tracer *tracer, size_t pages);
/* Maps what the control page asks for. */
struct area *map_area(const struct tracer *tracer, int prot);
void unmap_area(struct area *area);

/* Returns once its task is being traced on another CPU, until workload_stop(). */
void keep_working(const struct tracer *tracer);
/* How far the head moves while @task does @amount of work. */
u64 bytes_traced(const struct tracer *tracer, struct workload *task,
		 long amount);

#endif

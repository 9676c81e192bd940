// SPDX-License-Identifier: GPL-2.0-only
/*
 * A uprobe is on a file, and must follow each way of mapping it. The file is our
 * own, so an event on a whole CPU touches no other program.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "case/core.h"
#include "kernel/probes/place.h"
#include "kernel/probes/probed_file.h"
#include "subject/trace/probe.h"
#include "util/file.h"

/* Two pages of code follow the first, and then one with the semaphore. */
#define PAGE ((long)getpagesize())
#define POINTS 3
#define DELETED 1
#define CODE (PROT_READ | PROT_EXEC)

enum way {
	PRIVATE,
	LAST_PAGE,
	MOVED,
	GROWN,
	WRITTEN,
	MADE_CODE,
	SHARED,
	WAYS
};

/* From the start of the code. The first and last are at its very ends. */
static long point(int nth)
{
	return nth == 0 ? 0 : nth == 1 ? PAGE + 64 : 2 * PAGE - 4;
}

static char *map_pages(long first, long nr, int protection, int flags)
{
	const int fd = open(shared->text, O_RDONLY | O_CLOEXEC);
	char *start =
		mmap(NULL, nr * PAGE, protection, flags, fd, first * PAGE);

	close(fd);
	return start;
}

/* Returns where the code starts, or would. */
static long map_code(long way)
{
	char *code = map_pages(way == LAST_PAGE ? 2 : 1,
			       way == LAST_PAGE ? 1 : 2,
			       way == MADE_CODE ? PROT_READ : CODE,
			       way == SHARED ? MAP_SHARED : MAP_PRIVATE);

	if (code != MAP_FAILED && way == MOVED)
		code = mremap(code, 2 * PAGE, 2 * PAGE,
			      MREMAP_MAYMOVE | MREMAP_FIXED,
			      map_pages(0, 2, PROT_NONE, MAP_SHARED));
	if (code != MAP_FAILED && way == GROWN && !munmap(code + PAGE, PAGE))
		code = mremap(code, PAGE, 2 * PAGE, 0);
	if (code != MAP_FAILED && way == WRITTEN &&
	    !mprotect(code, PAGE, PROT_WRITE))
		code[PAGE / 2] = 1;
	if (code == MAP_FAILED || ((way == WRITTEN || way == MADE_CODE) &&
				   mprotect(code, 2 * PAGE, CODE)))
		return -errno;
	return (long)code - (way == LAST_PAGE ? PAGE : 0);
}

/* Returns whether the instruction looked replaced. */
static long call_point(long address)
{
	((void (*)(void))address)();
	return *(volatile u32 *)address != ARCH_RETURN_CODE;
}

static long read_semaphore(long unused UNUSED)
{
	static volatile short *page;

	page = page  ?:
		       (short *)map_pages(3, 1, PROT_READ | PROT_WRITE,
					  MAP_PRIVATE);
	return page[1];
}

static long map_in(struct workload *task, enum way way)
{
	const long code = workload_do(task, map_code, way);

	/* In a 32-bit task, an address can be negative too. */
	MUST(code % PAGE ? code : 0);
	return code;
}

/* With no @event, there must be no breakpoint. */
static void call_points(struct workload *task, long code, enum way way,
			const struct event *event)
{
	for (int nth = way == LAST_PAGE; nth < POINTS; nth++) {
		const bool probed = event && nth != DELETED && way != SHARED;
		const u64 before = event ? count_of(event) : 0;

		if (!EXPECT_EQ(workload_do(task, call_point, code + point(nth)),
			       probed) ||
		    (event && !EXPECT_EQ(count_of(event) - before, probed)))
			note("That is point %d, mapped in way %d", nth, way);
	}
}

static struct workload *mapper_new(const char *path)
{
	struct workload *task = workload_new();

	snprintf(task->shared->text, sizeof(shared->text), "%s", path);
	return task;
}

/* The kernel must wait with the count of the second task until that maps it. */
static void check_semaphores(const char *path,
			     const struct perf_event_attr *attr)
{
	struct workload *tasks[] = { mapper_new(path), mapper_new(path) };
	const int cpu =
		workload_pin(tasks[0], workload_pin(tasks[1], allowed_cpu(0)));
	const long codes[] = { map_in(tasks[0], PRIVATE),
			       map_in(tasks[1], PRIVATE) };
	struct event *own, *all;

	EXPECT_EQ(workload_do(tasks[0], read_semaphore, 0), 0);
	all = open_event(attr, on_cpu(cpu));
	own = open_event(attr, on_task(tasks[1]->tid));
	for (int i = 0; i < 2; i++) {
		call_points(tasks[i], codes[i], PRIVATE, all);
		EXPECT_EQ(workload_do(tasks[i], read_semaphore, 0), POINTS - 1);
	}
	close_event(all);
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(workload_do(tasks[i], read_semaphore, 0),
			  i ? POINTS - 1 : 0);
		call_points(tasks[i], codes[i], PRIVATE, i ? own : NULL);
	}
	close_event(own);
	EXPECT_EQ(workload_do(tasks[1], read_semaphore, 0), 0);
}

void test_new_mapping(void)
{
	u32 *content = case_alloc(4, PAGE);
	struct strbuf *after = case_strbuf();
	struct workload *task, *child;
	struct perf_event_attr attr;
	struct dynamic_probe probe;
	const char *path, *place;
	long codes[2 * WAYS];
	struct event *event;

	for (int nth = 0; nth < POINTS; nth++)
		content[(PAGE + point(nth)) / 4] = ARCH_RETURN_CODE;
	path = private_file(content, 4 * PAGE);
	for (int nth = 0; nth <= POINTS; nth++) {
		const long offset = point(nth < POINTS ? nth : DELETED);

		place = case_printf("%s:0x%0*lx(%#lx)", path,
				    2 * (int)kernel_word_size(), PAGE + offset,
				    3 * PAGE + 2);
		ASSERT_OK(nth ? append_probe(&probe, nth < POINTS ? 'p' : '-',
					     place) :
				define_probe(&probe, 'p', place));
	}
	attr = tracepoint_id_attr(MUST(tracepoint_id(probe.name)));
	task = mapper_new(path);

	/* Each way is taken before the event is opened, and again after. */
	for (int way = 0; way < WAYS; way++)
		codes[way] = map_in(task, way);
	event = open_event(&attr, on_task(task->tid));
	for (int way = 0; way < WAYS; way++)
		codes[WAYS + way] = map_in(task, way);
	/* A child loses each breakpoint as it meets it, and its parent none. */
	child = workload_fork(task);
	for (int i = 0; i < 2 * WAYS; i++) {
		call_points(child, codes[i], i % WAYS, NULL);
		call_points(task, codes[i], i % WAYS, event);
	}
	check_semaphores(path, &attr);

	close_event(event);
	for (int i = 0; i < 2 * WAYS; i++)
		call_points(task, codes[i], i % WAYS, NULL);
	MUST(file_read(AT_FDCWD, path, after));
	EXPECT_MEMEQ(after->data, content, 4 * PAGE);
}

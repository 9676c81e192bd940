// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "attempt/shared_uprobes.h"
#include "attempt/warmup.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "observe/tracefs.h"
#include "util/alloc.h"

static struct event *held;
static size_t nr_held;

static void hold(struct perf_event_attr attr)
{
	struct event event;

	for (size_t i = 0; i < nr_held; i++) {
		if (held[i].attr.type == attr.type &&
		    held[i].attr.config == attr.config)
			return;
	}
	attr.disabled = 1;
	if (!try_open_event_into(&event, &attr, on_task(0)))
		*array_push(held, nr_held) = event;
}

void warmup_events(void)
{
	hold(software_attr(PERF_COUNT_SW_DUMMY));
	/* The first open and last close of each of these patch kernel text. */
	hold(software_attr(PERF_COUNT_SW_PAGE_FAULTS));
	hold(software_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN));
}

static void hold_tracepoint(const char *name)
{
	const int id = name && *name ? tracepoint_id(name) : -1;

	if (id >= 0)
		hold(tracepoint_id_attr(id));
}

void warmup_hold_tracepoints(const struct test_case *test)
{
	char *names = xstrdup(test->tracepoints ?: "");
	char *rest = names;
	const char *name;

	while ((name = strsep(&rest, " ")))
		hold_tracepoint(name);
	free(names);
	for (size_t kind = 0; kind < NR_UPROBE_KINDS; kind++) {
		if (lists_uprobes(test, kind))
			hold_tracepoint(shared_uprobe(kind));
	}
}

void warmup_release(void)
{
	while (nr_held)
		close_event(&held[--nr_held]);
}

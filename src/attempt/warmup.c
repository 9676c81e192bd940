// SPDX-License-Identifier: GPL-2.0-only
#include "attempt/warmup.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "util/alloc.h"

static struct event *held;
static size_t nr_held;

void warmup_hold(struct perf_event_attr attr)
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
	warmup_hold(software_attr(PERF_COUNT_SW_DUMMY));
	/* The first open and last close of each of these patch kernel text. */
	warmup_hold(software_attr(PERF_COUNT_SW_PAGE_FAULTS));
	warmup_hold(software_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN));
}

void warmup_release(void)
{
	while (nr_held)
		close_event(&held[--nr_held]);
}

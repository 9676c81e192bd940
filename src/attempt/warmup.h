/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel state that is slow to set up or tear down, kept across cases. */
#ifndef ATTEMPT_WARMUP_H
#define ATTEMPT_WARMUP_H

#include <linux/perf_event.h>

/*
 * Call once before forking for any case. It holds a dummy event, since the
 * first event on an idle machine takes milliseconds to open. What it opens is
 * close-on-exec, and must stay open in attempts. It cannot fail: the cases find
 * out what the machine lacks.
 */
void warmup_events(void);

/* Holds one more, unless it holds one of that type and config. */
void warmup_hold(struct perf_event_attr attr);
/* Closes all that is held, which takes grace periods for each tracepoint. */
void warmup_release(void);

#endif

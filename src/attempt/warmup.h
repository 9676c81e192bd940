/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel state that is slow to set up or tear down, kept across cases. */
#ifndef ATTEMPT_WARMUP_H
#define ATTEMPT_WARMUP_H

#include "attempt/table.h"

/*
 * Call once before forking for any case. It holds a dummy event, since the
 * first event on an idle machine takes milliseconds to open. What it opens is
 * close-on-exec, and must stay open in attempts. It cannot fail: the cases find
 * out what the machine lacks.
 */
void warmup_events(void);

/* Holds the tracepoints and the shared uprobes that @test lists. */
void warmup_hold_tracepoints(const struct test_case *test);
/* Closes all that is held, which takes grace periods for each tracepoint. */
void warmup_release(void);

#endif

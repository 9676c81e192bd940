/* SPDX-License-Identifier: GPL-2.0-only */
/* Watching the kernel's log and taint during a run. */
#ifndef RUN_EXEC_KMSG_H
#define RUN_EXEC_KMSG_H

#include "run/judge/splat.h"

/* How often to poll. A warning may be the last thing before a crash. */
#define KERNEL_WATCH_MS 50

struct kernel_watch {
	int kmsg; /* -1 where we may not read it */
	long taint; /* at the start, or -1 */
	bool overrun; /* records were lost before we read them */
	struct splats splats;
};

void kernel_watch_start(struct kernel_watch *watch);
/* Reads what is new, before the kernel overwrites it or dies. */
void kernel_watch_poll(struct kernel_watch *watch);
/* The caller then releases the splats. */
void kernel_watch_stop(struct kernel_watch *watch);

/* Adds a line to the kernel's log, or complains and returns false. */
PRINTF(1, 2) bool kernel_log_mark(const char *fmt, ...);

#endif

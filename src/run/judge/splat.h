/* SPDX-License-Identifier: GPL-2.0-only */
/* Picking warnings out of the kernel's log, and telling whose they are. */
#ifndef RUN_JUDGE_SPLAT_H
#define RUN_JUDGE_SPLAT_H

#include "report/result.h"

#define SPLATS_MAX 16
#define SPLAT_LINES_MAX 100

/* Zero it to start. */
struct splats {
	struct kernel_warning *warnings;
	size_t nr;
	unsigned int lines; /* of the last warning; 0 once it has ended */
	bool in_trace; /* the last warning has come to its call trace */
};

/* Does @line place a warning in perf, BPF or tracing code? */
bool splat_blames_us(const char *line);

/* Takes one line of /dev/kmsg: "priority,sequence,time,flags;text". */
void splats_add_record(struct splats *splats, const char *record);
/* Adds a warning if @after has taint flags that @before lacks. */
void splats_add_taint(struct splats *splats, long before, long after);
/* Adds a warning that others may have been missed. */
void splats_add_overrun(struct splats *splats);
/* Adds a copy of one that is whole already. */
void splats_keep(struct splats *splats, const struct kernel_warning *warning);
void splats_release(struct splats *splats);

#endif

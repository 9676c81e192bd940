/* SPDX-License-Identifier: GPL-2.0-only */
/* Picking warnings out of the kernel's log. */
#ifndef RUN_JUDGE_SPLAT_H
#define RUN_JUDGE_SPLAT_H

#include "report/warning.h"

/* Different warnings that are kept: of other code, and in all. */
#define FOREIGN_SPLATS_MAX 16
#define SPLATS_MAX 256
#define SPLAT_LINES_MAX 100

/* Zero it to start. Of the warnings with one signature, it keeps the first. */
struct splats {
	struct kernel_warning *warnings;
	size_t nr;
	/* Optional. It may excuse @warning, and gets it again when that ends. */
	void (*seen)(struct kernel_warning *warning, bool has_grown,
		     void *context);
	void *context;

	/* The warning that has not ended yet, if it has lines. */
	struct kernel_warning open;
	const struct warning_form *form;
	unsigned int lines;
	bool in_trace;
	size_t len_told;
	bool blame_told;
};

/* Takes one line of /dev/kmsg: "priority,sequence,time,flags;text". */
void splats_add_record(struct splats *splats, const char *record);
/* Whether splats_tell() has news of a warning that has not ended. */
bool splats_have_news(const struct splats *splats);
void splats_tell(struct splats *splats);
/* No more lines belong to the last warning. */
void splats_end(struct splats *splats);
/* Adds a warning if @after has taint flags that @before lacks. */
void splats_add_taint(struct splats *splats, long before, long after);
/* Adds a warning that others may have been missed. */
void splats_add_overrun(struct splats *splats);
/* Adds a copy of one that has been seen already. */
void splats_keep(struct splats *splats, const struct kernel_warning *warning);
void splats_release(struct splats *splats);

#endif

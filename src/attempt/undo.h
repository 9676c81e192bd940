/* SPDX-License-Identifier: GPL-2.0-only */
/* What must be removed from the machine, or put back, even if its case is killed. */
#ifndef ATTEMPT_UNDO_H
#define ATTEMPT_UNDO_H

#include "util/base.h"

#define UNDO_MAX 16
#define UNDO_TEXT_SIZE 512

enum undo_kind {
	UNDO_NONE,
	UNDO_TREE, /* remove this file, or directory and contents */
	UNDO_CGROUP, /* remove this cgroup and those below it */
	UNDO_DYNAMIC_EVENT, /* delete the kprobe or uprobe "group/event" */
	UNDO_TRACE_INSTANCE, /* remove the tracefs instance of this name */
	UNDO_WRITE, /* given "path=text", write the text to that file */
	NR_UNDO_KINDS,
};

struct undo {
	enum undo_kind kind;
	char text[UNDO_TEXT_SIZE];
};

struct undo_log {
	struct undo entries[UNDO_MAX];
};

/* Names what a run makes on the machine, so that no other run has the same. */
#define UNIQUE_NAME_FORMAT "perf_runner_%016llx"
u64 unique_number(void);

/*
 * Carries out what is still pending, newest first, once the processes of the
 * attempt are dead. Returns the first -errno; what is already gone is no error.
 */
int undo_all(struct undo_log *log);
int undo_one(struct undo *undo);

#endif

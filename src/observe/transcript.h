/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a case has lately asked of the kernel, and got. It is kept as plain
 * numbers, and made into text only for a failure.
 */
#ifndef OBSERVE_TRANSCRIPT_H
#define OBSERVE_TRANSCRIPT_H

#include "observe/decode.h"

#define OPENS_KEPT 16
#define CALLS_KEPT 48
#define RECORDS_KEPT 12
#define ACTION_ARGS 5
#define ACTION_TEXT_SIZE 40

/* With what each has for its arguments. */
enum action_kind {
	ACTION_OPEN, /* pid, cpu, group_fd, flags */
	ACTION_CLOSE, /* fd */
	ACTION_IOCTL, /* fd, request, argument */
	ACTION_MMAP, /* fd, data pages */
	ACTION_COUNT, /* fd, count */
	ACTION_READ, /* fd, members, time enabled, time running, first value */
	ACTION_ORDER, /* tid, function, argument */
	ACTION_RETURN, /* tid */
	ACTION_STEP, /* tid, another number or -1; the text says what */
	ACTION_RECORD,
};

struct action {
	u32 order; /* among all that are kept */
	u32 times; /* that it came in a row */
	u32 kind;
	s64 result;
	s64 args[ACTION_ARGS];
	char text[ACTION_TEXT_SIZE];
};

/* It holds no pointer, so it can be in shared memory. Zero its head to start. */
struct transcript {
	struct {
		u32 all, opens, calls, records;
		u32 frozen;
	} head;
	struct {
		struct action action;
		struct perf_event_attr attr;
	} opens[OPENS_KEPT];
	struct action calls[CALLS_KEPT];
	struct {
		struct action action;
		struct record record; /* its pointers are stale */
	} records[RECORDS_KEPT];
};

/* Has this process write to @transcript from now on, or with NULL to none. */
void transcript_use(struct transcript *transcript);
/* A failure keeps it as it is. Until then, each setting starts it anew. */
void transcript_freeze(bool frozen);
void transcript_restart(void);

/* Returns @action.result. @text may be NULL. */
long transcribe(struct action action, const char *text);
void transcribe_open(struct action action, const struct perf_event_attr *attr);
void transcribe_record(int fd, const struct record *record);

#define ACTION(what, gave, ...)                  \
	((struct action){ .kind = ACTION_##what, \
			  .result = (gave),      \
			  .args = { __VA_ARGS__ } })

#endif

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
#define DEED_ARGS 5
#define DEED_TEXT_SIZE 40

/* With what each has for its arguments. */
enum deed_kind {
	DEED_OPEN, /* pid, cpu, group_fd, flags */
	DEED_CLOSE, /* fd */
	DEED_IOCTL, /* fd, request, argument */
	DEED_MMAP, /* fd, data pages */
	DEED_COUNT, /* fd, count */
	DEED_READ, /* fd, members, time enabled, time running, first value */
	DEED_ORDER, /* tid, function, argument */
	DEED_RETURN, /* tid */
	DEED_STEP, /* tid, another number or -1; the text says what */
	DEED_RECORD,
};

struct deed {
	u32 order; /* among all that are kept */
	u32 times; /* that it came in a row */
	u32 kind;
	s64 result;
	s64 args[DEED_ARGS];
	char text[DEED_TEXT_SIZE];
};

/* It holds no pointer, so it can be in shared memory. Zero its head to start. */
struct transcript {
	struct {
		u32 all, opens, calls, records;
		u32 frozen;
	} head;
	struct {
		struct deed deed;
		struct perf_event_attr attr;
	} opens[OPENS_KEPT];
	struct deed calls[CALLS_KEPT];
	struct {
		struct deed deed;
		struct record record; /* its pointers are stale */
	} records[RECORDS_KEPT];
};

/* Has this process write to @transcript from now on, or with NULL to none. */
void transcript_use(struct transcript *transcript);
/* A failure keeps it as it is. Until then, each setting starts it anew. */
void transcript_freeze(bool frozen);
void transcript_restart(void);

/* Returns @deed.result. @text may be NULL. */
long transcribe(struct deed deed, const char *text);
void transcribe_open(struct deed deed, const struct perf_event_attr *attr);
void transcribe_record(int fd, const struct record *record);

#define DEED(what, gave, ...)                \
	((struct deed){ .kind = DEED_##what, \
			.result = (gave),    \
			.args = { __VA_ARGS__ } })

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What an attempt tells its supervisor. */
#ifndef ATTEMPT_JOURNAL_H
#define ATTEMPT_JOURNAL_H

#include <string.h>

#include "attempt/undo.h"

#define REASON_SIZE 320
#define WHOLE_REASON_SIZE 4096
#define NEED_NAME_SIZE 32
#define SETTING_SIZE 160
#define FAILURES_KEPT 16
#define LEFT_OUT_FOR "\t"

enum attempt_end {
	ATTEMPT_UNFINISHED, /* it crashed, hung or exited on the way */
	ATTEMPT_COMPLETED, /* no check failed, though there may have been none */
	ATTEMPT_SKIPPED,
	ATTEMPT_STARVED,
	ATTEMPT_FAILED,
};

/* How a known bug sees a failed check whose reason quotes C. Else it is zeros. */
struct outline {
	char bugs[96]; /* the ids in the XFAIL() around it */
	char text[REASON_SIZE]; /* the reason, with "..." for the C */
};

/* The different reasons of the checks that failed. */
struct failures {
	unsigned int nr; /* above FAILURES_KEPT if some had no room */
	char first[WHOLE_REASON_SIZE]; /* which reports show */
	char reasons[FAILURES_KEPT][REASON_SIZE]; /* abridged, for symptoms */
	struct outline outlines[FAILURES_KEPT];
};

/* Different strings, one after another. Zero it to start. */
struct journal_list {
	unsigned int used;
	char text[16384];
	char end[2]; /* zeros, whatever a case has done to the text */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot have them. */
#define journal_list_for_each(item, list) \
	for (const char *item = (list)->text; *item; item += strlen(item) + 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds nothing if the string is there already, or if there is no room. */
PRINTF(2, 3)
void journal_list_addf(struct journal_list *list, const char *fmt, ...);
bool journal_list_overflowed(const struct journal_list *list);
/* Drops what was added since the list had @used that much. */
void journal_list_truncate(struct journal_list *list, unsigned int used);

/*
 * The private channel of an attempt. The supervisor zeroes it and keeps it in
 * shared memory, so it outlasts a crash. A broken case may have overwritten it.
 */
struct attempt_journal {
	enum attempt_end end; /* written last, after everything is released */
	unsigned int checks;
	char reason[REASON_SIZE]; /* of the skip, starvation or first failure */
	char need[NEED_NAME_SIZE]; /* the need that caused a skip */
	char setting
		[SETTING_SIZE]; /* that it is in, such as "clock=CLOCK_TAI" */
	unsigned int in_probe; /* 0 once its probes have passed or skipped */
	struct failures failures;
	struct journal_list signatures; /* of those failures */
	/* Such as "clock=CLOCK_TAI". One that was left out has a reason after it. */
	struct journal_list choices;
	struct undo_log undo;
};

#endif

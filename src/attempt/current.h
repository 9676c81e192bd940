/* SPDX-License-Identifier: GPL-2.0-only */
/* The attempt that is running in this process. */
#ifndef ATTEMPT_CURRENT_H
#define ATTEMPT_CURRENT_H

#include "attempt/journal.h"
#include "attempt/signature.h"
#include "attempt/table.h"

struct attempt_journal *current_journal(void);
/* NULL while only a need is being probed. */
const struct test_case *current_case(void);
/* NULL outside a probe. */
const struct need *current_need(void);

/* Returns @reason, with the setting after it if there is one. */
const char *with_setting(const char *reason);
/* Cuts such a @reason to fit REASON_SIZE, but keeps its setting. */
const char *abridged(const char *reason);
/*
 * A failure overrides everything later. Returns how many there have been. The
 * caller adds the setting to @reason and to @identity, the text of its signature.
 * @outline may be NULL.
 */
unsigned int attempt_note_failure(const char *kind, const char *identity,
				  const char *reason,
				  const struct outline *outline);
unsigned int attempt_failures(void);
/* Logs where a check failed. The first such text is kept, or else "". */
void attempt_log_failure(const char *text);
const char *attempt_first_log(void);

/* These end the step that is running. */
NORETURN void attempt_leave(void);
NORETURN void attempt_fail(const char *reason);
NORETURN void attempt_starve(const char *reason);
/* Only once a measurement has shown that the machine lacks @need. */
NORETURN PRINTF(2, 3) void skip_for(const struct need *need, const char *fmt,
				    ...);

/*
 * An attempt is a series of steps. Each releases what it deferred, and returns
 * how the attempt stands.
 */
void attempt_begin(const struct test_case *test,
		   struct attempt_journal *journal);
enum attempt_end attempt_step(void (*step)(void));
/* A step for @need and for each that it implies. */
enum attempt_end attempt_probe_steps(const struct need *need);
/* Goes on as if the last probe had not skipped. */
void attempt_forget_skip(void);
void attempt_finish(void);

/* How something that ran aside from the attempt has ended. */
struct aside {
	enum attempt_end end;
	char reason[REASON_SIZE];
	char need[NEED_NAME_SIZE];
};

/*
 * Runs @trial within a step, and releases what it deferred. Whatever ends it
 * does not end the step, and counts for nothing unless it is then adopted.
 */
struct aside attempt_aside(void (*trial)(void *context), void *context);
/* Likewise for the probes of @need. */
struct aside attempt_probe_aside(const struct need *need);
NORETURN void attempt_adopt(const struct aside *aside);

#endif

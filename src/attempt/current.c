// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "attempt/current.h"
#include "attempt/defer.h"
#include "observe/transcript.h"

static struct attempt {
	const struct test_case *test;
	const struct need *need;
	struct attempt_journal *journal;
	enum attempt_end end;
	unsigned int failures;
	char first_log[2 * REASON_SIZE];
	pid_t owner;
	jmp_buf way_out;
} attempt;

struct attempt_journal *current_journal(void)
{
	return attempt.journal;
}

const struct test_case *current_case(void)
{
	return attempt.test;
}

const struct need *current_need(void)
{
	return attempt.need;
}

static void set_end(enum attempt_end end, const char *reason, const char *need)
{
	struct attempt_journal *journal = attempt.journal;

	if (attempt.end == ATTEMPT_FAILED)
		return;
	attempt.end = end;
	snprintf(journal->reason, sizeof(journal->reason), "%s",
		 abridged(reason));
	snprintf(journal->need, sizeof(journal->need), "%s", need);
}

const char *with_setting(const char *reason)
{
	const char *setting = attempt.journal->setting;

	return !setting[0] ? reason :
			     case_printf("%s, with %s", reason, setting);
}

const char *abridged(const char *reason)
{
	const char *tail = with_setting("");
	const int room = (int)(REASON_SIZE - 1 - strlen(tail));

	return strlen(reason) < REASON_SIZE ?
		       reason :
		       case_printf("%.*s%s", room, reason, tail);
}

/* Forked children write here too, so a place is claimed atomically. */
static void keep_failure(struct failures *failures, const char *whole,
			 const struct outline *outline)
{
	const char *reason = abridged(whole);
	unsigned int place = failures->nr;

	if (place > FAILURES_KEPT)
		return;
	while (place--) {
		if (!strncmp(failures->reasons[place], reason, REASON_SIZE) &&
		    !strncmp(failures->outlines[place].bugs, outline->bugs,
			     sizeof(outline->bugs)))
			return;
	}
	place = __atomic_fetch_add(&failures->nr, 1, __ATOMIC_RELAXED);
	if (place >= FAILURES_KEPT)
		return;
	if (!place)
		snprintf(failures->first, WHOLE_REASON_SIZE, "%s", whole);
	snprintf(failures->reasons[place], REASON_SIZE, "%s", reason);
	failures->outlines[place] = *outline;
}

unsigned int attempt_note_failure(const char *kind, const char *identity,
				  const char *reason,
				  const struct outline *outline)
{
	static const struct outline none;

	if (attempt.need) {
		kind = FAILURE_PROBE;
		identity = case_printf("%s, %s", attempt.need->name, identity);
		reason = case_printf("the probe for %s broke, %s",
				     attempt.need->name, reason);
	}
	journal_list_addf(&attempt.journal->signatures, "%s: %s", kind,
			  abridged(identity));
	transcript_freeze(true);
	keep_failure(&attempt.journal->failures, reason, outline ?: &none);
	set_end(ATTEMPT_FAILED, reason, "");
	return ++attempt.failures;
}

unsigned int attempt_failures(void)
{
	return attempt.failures;
}

void attempt_log_failure(const char *text)
{
	fprintf(stderr, "%s\n", text);
	if (!attempt.first_log[0])
		snprintf(attempt.first_log, sizeof(attempt.first_log), "%s",
			 text);
}

const char *attempt_first_log(void)
{
	return attempt.first_log;
}

void attempt_leave(void)
{
	longjmp(attempt.way_out, 1);
}

static const char *masked(const char *reason)
{
	struct strbuf *text = case_strbuf();

	signature_mask(text, reason);
	return strbuf_str(text);
}

void attempt_fail(const char *reason)
{
	attempt_note_failure(FAILURE_CHECK, with_setting(masked(reason)),
			     with_setting(reason), NULL);
	attempt_leave();
}

void attempt_starve(const char *reason)
{
	transcript_freeze(true);
	set_end(ATTEMPT_STARVED, with_setting(reason), "");
	attempt_leave();
}

void skip_for(const struct need *need, const char *fmt, ...)
{
	char reason[REASON_SIZE];
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);
	set_end(ATTEMPT_SKIPPED, reason, need->name);
	attempt_leave();
}

void attempt_begin(const struct test_case *test,
		   struct attempt_journal *journal)
{
	attempt = (struct attempt){ .test = test,
				    .journal = journal,
				    .end = ATTEMPT_COMPLETED,
				    .owner = getpid() };
}

enum attempt_end attempt_step(void (*step)(void))
{
	transcript_restart();
	if (!setjmp(attempt.way_out))
		step();
	/* A child that strays back here must not speak for the case. */
	if (getpid() != attempt.owner)
		_exit(1);
	release_deferred();
	return attempt.end;
}

/* From the most basic need up, so that a skip names the root cause. */
enum attempt_end attempt_probe_steps(const struct need *need)
{
	attempt.journal->in_probe = true;
	for (const struct need *done = NULL;
	     done != need && attempt.end == ATTEMPT_COMPLETED;
	     done = attempt.need) {
		attempt.need = need;
		while (attempt.need->implies != done)
			attempt.need = attempt.need->implies;
		attempt_step(attempt.need->probe);
	}
	attempt.need = NULL;
	attempt.journal->in_probe = attempt.end == ATTEMPT_FAILED ||
				    attempt.end == ATTEMPT_STARVED;
	/* What a probe checked is no evidence for the case. */
	attempt.journal->checks = 0;
	return attempt.end;
}

void attempt_forget_skip(void)
{
	set_end(ATTEMPT_COMPLETED, "", "");
}

void attempt_finish(void)
{
	attempt.journal->end = attempt.end;
}

struct aside attempt_aside(void (*trial)(void *context), void *context)
{
	struct attempt_journal *journal = attempt.journal;
	const unsigned int failures_kept = journal->failures.nr;
	const unsigned int signatures_kept = journal->signatures.used;
	const size_t mark = deferred_mark();
	const struct attempt outer = attempt;
	struct aside aside, before;

	memcpy(before.reason, journal->reason, sizeof(before.reason));
	attempt.end = ATTEMPT_COMPLETED;
	if (!setjmp(attempt.way_out))
		trial(context);
	if (getpid() != attempt.owner)
		_exit(1);
	release_deferred_since(mark);
	aside.end = attempt.end;
	memcpy(aside.reason, journal->reason, sizeof(aside.reason));
	memcpy(aside.need, journal->need, sizeof(aside.need));

	attempt = outer;
	transcript_freeze(attempt.failures);
	memcpy(journal->reason, before.reason, sizeof(journal->reason));
	journal->need[0] = '\0';
	journal->failures.nr = failures_kept;
	journal_list_truncate(&journal->signatures, signatures_kept);
	return aside;
}

static void probe_from_bottom(void *need)
{
	const struct need *self = need;

	if (self->implies)
		probe_from_bottom((void *)self->implies);
	attempt.need = self;
	self->probe();
}

struct aside attempt_probe_aside(const struct need *need)
{
	return attempt_aside(probe_from_bottom, (void *)need);
}

void attempt_adopt(const struct aside *aside)
{
	if (aside->end == ATTEMPT_FAILED)
		attempt_note_failure(FAILURE_CHECK, masked(aside->reason),
				     aside->reason, NULL);
	else
		set_end(aside->end, aside->reason, aside->need);
	attempt_leave();
}

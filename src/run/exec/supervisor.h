/* SPDX-License-Identifier: GPL-2.0-only */
/* The process that runs attempts one after another, and cleans up after each. */
#ifndef RUN_EXEC_SUPERVISOR_H
#define RUN_EXEC_SUPERVISOR_H

#include <limits.h>

#include "observe/transcript.h"
#include "run/exec/log.h"
#include "run/judge/verdict.h"

/* How long the processes of a finished case may take to exit. */
#define STRAY_GRACE_NS (250 * 1000000ULL)

/* What the pointers refer to must be older than the supervisor. */
struct task {
	enum attempt_kind kind;
	const struct test_case *test;
	const struct need *need;
	const char
		*command[6]; /* a program and its arguments; ends with NULL */
	const char *name; /* of a hang profile, or NULL for none */
	const char *artifacts;
	u64 deadline; /* on the monotonic clock, or 0 */
	bool in_runner; /* -F: only collect the log, until the next message */
};

/* Shared by an attempt, its supervisor and the runner. */
struct attempt_page {
	struct attempt_journal journal;
	int exec_error;
	struct transcript transcript; /* last, as only its head needs zeroing */
};

/* Shared by a supervisor and the runner, and out of an attempt's reach. */
struct outcome {
	struct facts facts;
	int save_error; /* an errno */
	char artifact[PATH_MAX];
	char profile_top[4096];
	struct log log;
};

struct supervisor {
	int channel;
	int runner_log; /* -F: the pipe that the runner logs to, or -1 */
	struct attempt_page *page;
	struct outcome *outcome;
};

/* Answers each task with a byte, and exits once the runner has gone. */
NORETURN void supervisor_main(const struct supervisor *self);

/* Once an attempt's processes are dead: reads its journal, and undoes. */
void supervisor_clean_up(struct attempt_page *page, struct facts *facts);

#endif

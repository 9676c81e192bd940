// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/exec/inprocess.h"
#include "run/exec/interrupt.h"
#include "run/exec/reap.h"
#include "util/helper.h"

static const int watched_signals[] = {
	SIGHUP, SIGINT,	 SIGILL,  SIGABRT, SIGBUS,
	SIGFPE, SIGSEGV, SIGPIPE, SIGTERM, SIGSYS,
};

static sigjmp_buf way_out;
static volatile pid_t running_tid; /* of the case that is running, or 0 */
static volatile int wait_status;

static void leave_if_running(int status)
{
	/* The threads and children of a case inherit our handlers. */
	if (running_tid != gettid())
		return;
	running_tid = 0;
	wait_status = status;
	siglongjmp(way_out, 1);
}

static void on_signal(int sig)
{
	if (interrupt_is_caught(sig) && running_tid == getpid()) {
		interrupt_note(sig);
		if (running_tid != gettid()) {
			tgkill(running_tid, running_tid, sig);
			return;
		}
	}
	leave_if_running(W_EXITCODE(0, sig));
	signal(sig, SIG_DFL);
	raise(sig);
}

static void on_early_exit(int code, void *unused UNUSED)
{
	leave_if_running(W_EXITCODE(code & 0xff, 0));
}

static bool run_guarded(const struct task *task, struct attempt_page *page)
{
	static bool exit_hooked;
	const struct sigaction guard = { .sa_handler = on_signal };
	struct sigaction old[ARRAY_SIZE(watched_signals)];
	volatile bool returned = false;

	if (!exit_hooked)
		exit_hooked = !on_exit(on_early_exit, NULL);
	wait_status = 0;
	for (size_t i = 0; i < ARRAY_SIZE(old); i++)
		sigaction(watched_signals[i], NULL, &old[i]);
	if (!sigsetjmp(way_out, 1)) {
		running_tid = gettid();
		for (size_t i = 0; i < ARRAY_SIZE(old); i++) {
			const int sig = watched_signals[i];

			if (sig != SIGHUP || interrupt_is_caught(sig))
				sigaction(sig, &guard, NULL);
		}
		transcript_use(&page->transcript);
		attempt_run(task->test, &page->journal);
		returned = true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(old); i++)
		sigaction(watched_signals[i], &old[i], NULL);
	running_tid = 0;
	transcript_use(NULL);
	return returned;
}

bool inprocess_attempt(struct slot *slot, const struct task *task)
{
	struct facts *facts = &slot->outcome->facts;
	const int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	const int err = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	const char done = 0;
	bool returned = true;
	struct strays strays;

	if (out < 0 || err < 0) {
		facts->start_error = errno;
	} else {
		dup2(slot->log, STDOUT_FILENO);
		dup2(slot->log, STDERR_FILENO);
		returned = run_guarded(task, slot->page);
		fflush(stdout);
		dup2(out, STDOUT_FILENO);
		dup2(err, STDERR_FILENO);

		strays = reap_strays(0, returned ? STRAY_GRACE_NS : 0);
		facts->wait_status = wait_status;
		facts->left_behind = strays.alive;
		facts->unkillable = strays.unkillable;
		supervisor_clean_up(slot->page, facts);
	}
	if (out >= 0)
		close(out);
	if (err >= 0)
		close(err);
	helper_send(slot->channel, &done, sizeof(done));
	return returned;
}

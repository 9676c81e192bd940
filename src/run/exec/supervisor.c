// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/exec/reap.h"
#include "run/exec/supervisor.h"
#include "run/plan/part.h"
#include "util/clock.h"
#include "util/helper.h"

/* A pipe holds 1 MiB at most. More comes from a writer that we cannot kill. */
#define DRAIN_READS_MAX 32

enum watch_end {
	WATCH_EXITED,
	WATCH_TIMED_OUT,
	WATCH_CHANNEL, /* the runner has spoken, or gone */
};

static NORETURN void attempt_main(const struct supervisor *self,
				  const struct task *task, pid_t supervisor,
				  const int log[2])
{
	/* Its own group, as scripts say "kill 0". */
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != supervisor)
		_exit(EXIT_FAILURE);
	dup2(log[1], STDOUT_FILENO);
	dup2(log[1], STDERR_FILENO);
	close(log[0]);
	close(log[1]);
	close(self->channel);
	munmap(self->outcome, sizeof(*self->outcome));
	signal(SIGCHLD, SIG_DFL);
	/* A case that meets the limit on file size can then say so. */
	if (task->kind != KIND_PROGRAM)
		signal(SIGXFSZ, SIG_IGN);
	signals_unblock_all();

	switch (task->kind) {
	case KIND_CASE:
		transcript_use(&self->page->transcript);
		attempt_run(task->test, &self->page->journal);
		break;
	case KIND_PROBE:
		attempt_probe(task->need, &self->page->journal);
		break;
	case KIND_PROGRAM:
		execv(task->command[0], (char *const *)task->command);
		self->page->exec_error = errno;
		break;
	}
	fflush(stdout);
	_exit(EXIT_SUCCESS);
}

/* Orphans are reaped as well, or the attempt would see them as zombies. */
static bool has_exited(pid_t attempt, int *status)
{
	pid_t pid;

	while ((pid = waitpid(-1, status, WNOHANG | __WALL)) > 0) {
		if (pid == attempt)
			return true;
	}
	return false;
}

/* Collects the log until something happens. @attempt may be 0. */
static enum watch_end watch(const struct supervisor *self, pid_t attempt,
			    int log, u64 deadline)
{
	struct pollfd fds[] = {
		{ .fd = self->channel, .events = POLLIN },
		{ .fd = log, .events = POLLIN },
	};
	sigset_t all_but_child;
	int status;

	sigfillset(&all_but_child);
	sigdelset(&all_but_child, SIGCHLD);
	while (!has_exited(attempt, &status)) {
		const int ms = ms_until(deadline);
		const struct timespec left = { ms / 1000,
					       ms % 1000 * 1000000L };

		if (deadline && !ms)
			return WATCH_TIMED_OUT;
		if (ppoll(fds, ARRAY_SIZE(fds), deadline ? &left : NULL,
			  &all_but_child) <= 0)
			continue;
		if (fds[0].revents)
			return WATCH_CHANNEL;
		log_read(&self->outcome->log, log);
	}
	self->outcome->facts.wait_status = status;
	return WATCH_EXITED;
}

static void drain(struct log *log, int fd)
{
	for (int i = 0; i < DRAIN_READS_MAX && log_read(log, fd) > 0; i++)
		;
}

void supervisor_clean_up(struct attempt_page *page, struct facts *facts)
{
	struct undo_log *undo = &page->journal.undo;

	facts_from_journal(facts, &page->journal);
	for (size_t i = 0; i < UNDO_MAX; i++) {
		const struct undo *entry = &undo->entries[i];

		if ((unsigned int)entry->kind >= NR_UNDO_KINDS ||
		    !memchr(entry->text, '\0', sizeof(entry->text)))
			facts->journal_corrupt = true;
	}
	/* Nothing is deleted on the word of a journal that was overwritten. */
	if (!facts->journal_corrupt)
		facts->undo_error = -undo_all(undo);
	if (facts->kind == KIND_PROGRAM && page->exec_error)
		facts->start_error = page->exec_error;
}

/* These two return false if the runner has gone. */
static bool supervise(const struct supervisor *self, const struct task *task)
{
	struct facts *facts = &self->outcome->facts;
	const pid_t supervisor = getpid();
	enum watch_end end = WATCH_EXITED;
	struct strays strays;
	u64 grace_ns = 0;
	pid_t attempt;
	int log[2];

	if (pipe(log)) {
		facts->start_error = errno;
		return true;
	}
	fcntl(log[0], F_SETFL, O_NONBLOCK);
	attempt = fork();
	if (!attempt)
		attempt_main(self, task, supervisor, log);
	if (attempt < 0) {
		facts->start_error = errno;
		goto close_log;
	}

	/* We hold the pipe open, so that its end does not wake us in vain. */
	end = watch(self, attempt, log[0], task->deadline);
	facts->timed_out = end == WATCH_TIMED_OUT;
	if (facts->timed_out && task->name)
		call_parts(timed_out, task, attempt, log[0], self->outcome);
	if (end != WATCH_EXITED) {
		kill(-attempt, SIGKILL);
		kill(attempt, SIGKILL);
	} else if (task->kind != KIND_PROGRAM && !facts->wait_status) {
		grace_ns = STRAY_GRACE_NS;
	}
	strays = reap_strays(attempt, grace_ns);
	facts->left_behind = strays.alive;
	facts->unkillable = strays.unkillable;
	drain(&self->outcome->log, log[0]);
	supervisor_clean_up(self->page, facts);
close_log:
	close(log[0]);
	close(log[1]);
	return end != WATCH_CHANNEL;
}

static bool listen_to_runner(const struct supervisor *self)
{
	char done;

	watch(self, 0, self->runner_log, 0);
	if (!helper_receive(self->channel, &done, sizeof(done))) {
		supervisor_clean_up(self->page, &self->outcome->facts);
		return false;
	}
	drain(&self->outcome->log, self->runner_log);
	return true;
}

static void wake_up(int sig UNUSED)
{
}

void supervisor_main(const struct supervisor *self)
{
	const char done = 0;
	struct task task;

	private_memory_drop();
	close(STDIN_FILENO);
	open_null();
	signal(SIGCHLD, wake_up);
	reap_init();
	while (helper_receive(self->channel, &task, sizeof(task))) {
		if (task.in_runner ? !listen_to_runner(self) :
				     !supervise(self, &task))
			break;
		helper_send(self->channel, &done, sizeof(done));
	}
	_exit(EXIT_SUCCESS);
}

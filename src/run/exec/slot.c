// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "run/exec/reap.h"
#include "run/exec/slot.h"
#include "util/clock.h"
#include "util/helper.h"

/* Time to profile, kill and undo after a timeout, even under emulation. */
#define SUPERVISOR_SLACK_NS (60 * NSEC_PER_SEC)

static void advise(const struct slot *slot, int advice)
{
	madvise(slot->page, sizeof(*slot->page), advice);
	madvise(slot->outcome, sizeof(*slot->outcome), advice);
}

static int start_supervisor(struct slot *slot, bool with_log)
{
	int log[2] = { -1, -1 };
	pid_t pid;

	if (with_log) {
		if (pipe2(log, O_CLOEXEC))
			return -errno;
		fcntl(log[0], F_SETFL, O_NONBLOCK);
	}
	/* No other slot's attempts get to see this one's memory. */
	advise(slot, MADV_DOFORK);
	pid = helper_fork(&slot->channel);
	if (!pid)
		supervisor_main(&(struct supervisor){
			.channel = slot->channel,
			.runner_log = log[0],
			.page = slot->page,
			.outcome = slot->outcome,
		});
	if (!with_log)
		advise(slot, MADV_DONTFORK);
	else
		close(log[0]);
	slot->log = private_fd(log[1]);
	if (pid < 0) {
		private_fd_close(slot->log);
		return pid;
	}
	slot->pid = pid;
	reap_spare(pid);
	return 0;
}

void slot_dismiss(struct slot *slot)
{
	if (slot->pid)
		shutdown(slot->channel, SHUT_RDWR);
}

static void stop_supervisor(struct slot *slot)
{
	if (!slot->pid)
		return;
	slot_dismiss(slot);
	kill(slot->pid, SIGCONT);
	reap_spared(slot->pid);
	private_fd_close(slot->channel);
	private_fd_close(slot->log);
	slot->pid = 0;
}

int slot_submit(struct slot *slot, const struct task *task)
{
	int err;

	if (!slot->page)
		slot->page = map_for_helpers(sizeof(*slot->page));
	if (!slot->outcome)
		slot->outcome = map_for_helpers(sizeof(*slot->outcome));
	if (!slot->page || !slot->outcome)
		return -ENOMEM;

	memset(slot->page, 0, offsetof(struct attempt_page, transcript.opens));
	slot->outcome->facts = (struct facts){ .kind = task->kind };
	slot->outcome->artifact[0] = slot->outcome->profile_top[0] = '\0';
	slot->outcome->log.total = 0;
	slot->give_up = task->deadline ? task->deadline + SUPERVISOR_SLACK_NS :
					 0;

	if (task->in_runner && slot->log < 0)
		stop_supervisor(slot);
	/* Something may have killed it while it was idle. */
	if (slot->pid && helper_send(slot->channel, task, sizeof(*task)))
		return 0;
	stop_supervisor(slot);
	err = start_supervisor(slot, task->in_runner);
	if (!err && !helper_send(slot->channel, task, sizeof(*task)))
		err = -EPIPE;
	return err;
}

static bool await_answer(const struct slot *slot)
{
	struct pollfd answer = { .fd = slot->channel, .events = POLLIN };
	char done;

	while (slot->give_up &&
	       poll(&answer, 1, ms_until(slot->give_up)) <= 0) {
		if (!ms_until(slot->give_up))
			return false;
	}
	return helper_receive(slot->channel, &done, sizeof(done));
}

const struct outcome *slot_collect(struct slot *slot)
{
	struct facts *facts = &slot->outcome->facts;

	if (!await_answer(slot)) {
		/* Its orphans come to us, and so does its work. */
		kill(slot->pid, SIGKILL);
		stop_supervisor(slot);
		facts->supervisor_died = true;
		facts->unkillable = reap_strays(0, 0).unkillable;
		supervisor_clean_up(slot->page, facts);
	} else if (facts->timed_out) {
		/* Symbol tables have swollen it, which would slow each fork. */
		stop_supervisor(slot);
	}
	return slot->outcome;
}

void slot_release(struct slot *slot)
{
	stop_supervisor(slot);
	if (slot->page)
		munmap(slot->page, sizeof(*slot->page));
	if (slot->outcome)
		munmap(slot->outcome, sizeof(*slot->outcome));
	*slot = (struct slot){};
}

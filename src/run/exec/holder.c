// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "attempt/shared_uprobes.h"
#include "attempt/warmup.h"
#include "run/exec/holder.h"
#include "run/exec/interrupt.h"
#include "run/exec/queue.h"
#include "run/exec/reap.h"
#include "util/helper.h"

#define READY_LIMIT_MS 2000

/* It outlives a runner that is killed, to remove the uprobes. */
static NORETURN void keep(int channel, const struct plan *plan)
{
	char token = 0;

	for (size_t i = 0; i < plan->nr; i++) {
		if (entry_uses_tracepoints(&plan->entries[i]))
			shared_uprobes_add(plan->entries[i].test);
	}
	shared_uprobes_publish();
	for (size_t i = 0; i < plan->nr; i++) {
		if (entry_uses_tracepoints(&plan->entries[i]))
			warmup_hold_tracepoints(plan->entries[i].test);
	}
	if (helper_send(channel, &token, sizeof(token)))
		helper_receive(channel, &token, sizeof(token));
	warmup_release();
	shared_uprobes_remove();
	_exit(EXIT_SUCCESS);
}

void holder_start(struct holder *holder, const struct plan *plan)
{
	pid_t pid;

	shared_uprobes_init();
	pid = helper_fork(&holder->channel);
	if (!pid)
		keep(holder->channel, plan);
	if (pid > 0) {
		holder->pid = pid;
		reap_spare(pid);
	}
}

void holder_await(struct holder *holder)
{
	struct pollfd ready = { .fd = holder->channel, .events = POLLIN };

	if (holder->pid && !holder->ready)
		interrupt_poll(&ready, 1, READY_LIMIT_MS);
	holder->ready = true;
}

void holder_dismiss(struct holder *holder)
{
	if (holder->pid)
		shutdown(holder->channel, SHUT_RDWR);
}

void holder_release(struct holder *holder)
{
	if (!holder->pid)
		return;
	holder_dismiss(holder);
	reap_spared(holder->pid);
	/* In case something killed it. */
	shared_uprobes_remove();
	private_fd_close(holder->channel);
	holder->pid = 0;
}

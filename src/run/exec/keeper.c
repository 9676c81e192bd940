// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "attempt/shared_uprobes.h"
#include "attempt/warmup.h"
#include "run/exec/interrupt.h"
#include "run/exec/keeper.h"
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

void keeper_start(struct keeper *keeper, const struct plan *plan)
{
	pid_t pid;

	shared_uprobes_init();
	pid = helper_fork(&keeper->channel);
	if (!pid)
		keep(keeper->channel, plan);
	if (pid > 0) {
		keeper->pid = pid;
		reap_spare(pid);
	}
}

void keeper_await(struct keeper *keeper)
{
	struct pollfd ready = { .fd = keeper->channel, .events = POLLIN };

	if (keeper->pid && !keeper->ready)
		interrupt_poll(&ready, 1, READY_LIMIT_MS);
	keeper->ready = true;
}

void keeper_dismiss(struct keeper *keeper)
{
	if (keeper->pid)
		shutdown(keeper->channel, SHUT_RDWR);
}

void keeper_release(struct keeper *keeper)
{
	if (!keeper->pid)
		return;
	keeper_dismiss(keeper);
	reap_spared(keeper->pid);
	/* In case something killed it. */
	shared_uprobes_remove();
	private_fd_close(keeper->channel);
	keeper->pid = 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * The process that holds tracepoints open across cases. Their last close is
 * slow, and in a process of its own it overlaps with the remaining cases.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "attempt/shared_uprobes.h"
#include "attempt/warmup.h"
#include "observe/attr.h"
#include "observe/tracefs.h"
#include "run/exec/interrupt.h"
#include "run/exec/queue.h"
#include "run/exec/reap.h"
#include "run/exec/run.h"
#include "run/plan/part.h"
#include "util/alloc.h"
#include "util/helper.h"

#define READY_LIMIT_MS 2000

static struct {
	pid_t pid; /* or 0, if there is none */
	int channel;
	bool ready;
	u64 jobs; /* that use it, and have yet to finish */
} holder;

static void hold_tracepoint(const char *name)
{
	const int id = name && *name ? tracepoint_id(name) : -1;

	if (id >= 0)
		warmup_hold(tracepoint_id_attr(id));
}

static void hold_tracepoints(const struct test_case *test)
{
	char *names = xstrdup(test->tracepoints ?: "");
	char *rest = names;
	const char *name;

	while ((name = strsep(&rest, " ")))
		hold_tracepoint(name);
	free(names);
	for (size_t kind = 0; kind < NR_UPROBE_KINDS; kind++) {
		if (lists_uprobes(test, kind))
			hold_tracepoint(shared_uprobe(kind));
	}
}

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
			hold_tracepoints(plan->entries[i].test);
	}
	if (helper_send(channel, &token, sizeof(token)))
		helper_receive(channel, &token, sizeof(token));
	warmup_release();
	shared_uprobes_remove();
	_exit(EXIT_SUCCESS);
}

/* It cannot fail: without a holder, the cases are merely slower. */
static void start(struct run *run)
{
	const struct plan *plan = &run->plan;
	pid_t pid;

	for (size_t i = 0; i < plan->nr; i++) {
		if (entry_uses_tracepoints(&plan->entries[i]))
			holder.jobs += plan->repeats;
	}
	if (holder.jobs)
		tracefs_root(); /* once, for the children to inherit */
	/* A lone case has nobody to share its tracepoints with. */
	if (holder.jobs < 2)
		return;
	shared_uprobes_init();
	pid = helper_fork(&holder.channel);
	if (!pid)
		keep(holder.channel, plan);
	if (pid > 0) {
		holder.pid = pid;
		reap_spare(pid);
	}
}

/* Waits, though not for long, until the tracepoints are held. */
static void await(void)
{
	struct pollfd ready = { .fd = holder.channel, .events = POLLIN };

	if (holder.pid && !holder.ready)
		interrupt_poll(&ready, 1, READY_LIMIT_MS);
	holder.ready = true;
}

static void dismiss_after_last(const struct entry *entry)
{
	if (entry_uses_tracepoints(entry) && !--holder.jobs && holder.pid)
		shutdown(holder.channel, SHUT_RDWR);
}

static void release(void)
{
	if (!holder.pid)
		return;
	shutdown(holder.channel, SHUT_RDWR);
	reap_spared(holder.pid);
	/* In case something killed it. */
	shared_uprobes_remove();
	private_fd_close(holder.channel);
}

PART(holder, .before_cases = start, .before_tracing = await,
     .case_done = dismiss_after_last, .after_cases = release);

// SPDX-License-Identifier: GPL-2.0-only
/* A case that times out is profiled before it is killed. */
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profile/hang.h"
#include "run/exec/supervisor.h"
#include "run/plan/part.h"
#include "util/quote.h"

#define HANG_SAMPLE_NS (500 * NSEC_PER_MSEC)
#define HANG_TOP_LINES 15
#define LISTENER_TICK_MS 10

struct listener {
	struct log *log;
	int fd;
	atomic_bool stop;
};

static void *listen_to_log(void *data)
{
	struct listener *listener = data;
	struct pollfd ready = { .fd = listener->fd, .events = POLLIN };

	while (!listener->stop) {
		if (poll(&ready, 1, LISTENER_TICK_MS) > 0)
			log_read(listener->log, listener->fd);
	}
	return NULL;
}

/* Were the log not read meanwhile, whatever prints would block in write(). */
static void profile_while_listening(const struct pid_list *processes,
				    struct listener *listener,
				    struct strbuf *report)
{
	pthread_t thread;
	const int err = pthread_create(&thread, NULL, listen_to_log, listener);

	hang_profile(processes, HANG_SAMPLE_NS, report);
	if (err) {
		strbuf_addf(report, "The log was not read meanwhile (%s)\n",
			    strerror(err));
		return;
	}
	listener->stop = true;
	pthread_join(thread, NULL);
}

static void profile_hang(const struct task *task, pid_t attempt, int log,
			 struct outcome *outcome)
{
	struct listener listener = { .log = &outcome->log, .fd = log };
	struct pid_list processes = {};
	struct strbuf raw = {}, report = {};
	const char *text, *end;
	char *path;

	if (proc_descendants(getpid(), &processes))
		pid_list_add(&processes, attempt);
	profile_while_listening(&processes, &listener, &raw);
	quote_text(&report, raw.data, raw.len);
	strbuf_release(&raw);

	end = text = strbuf_str(&report);
	for (int i = 0; i < HANG_TOP_LINES && strchr(end, '\n'); i++)
		end = strchr(end, '\n') + 1;
	snprintf(outcome->profile_top, sizeof(outcome->profile_top), "%.*s",
		 (int)(end - text), text);

	outcome->save_error = -hang_save(task->artifacts, task->name, attempt,
					 &report, &path);
	snprintf(outcome->artifact, sizeof(outcome->artifact), "%s", path);
	free(path);
	strbuf_release(&report);
	pid_list_release(&processes);
}

static void add_hang_profile(struct result *result,
			     const struct verdict *verdict UNUSED,
			     const struct outcome *outcome,
			     const struct policy *policy UNUSED)
{
	const char *top = outcome->profile_top;

	if (!outcome->artifact[0])
		return;
	if (outcome->save_error) {
		strbuf_addf(&result->notes,
			    "cannot save the hang profile as %s: %s\n",
			    outcome->artifact, strerror(outcome->save_error));
	} else {
		strbuf_addf(&result->artifact, "%s", outcome->artifact);
		strbuf_addf(&result->reason, ", profile in ");
		quote_line(&result->reason, outcome->artifact);
		strbuf_addf(&result->notes, "hang profile %s begins\n",
			    outcome->artifact);
	}
	if (*top)
		strbuf_addf(&result->notes, "%s%s", top,
			    top[strlen(top) - 1] == '\n' ? "" : "\n");
}

PART(hang, .timed_out = profile_hang, .explain = add_hang_profile);

// SPDX-License-Identifier: GPL-2.0-only
/* -w: a workload for perf's scripts to record. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "run/plan/part.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"
#include "workloads/named.h"

#define FIFO_PREFIX "fifo:"

/* The --control FIFOs of perf record; -1 for one that was not given. */
struct control {
	int commands;
	int acks;
	u64 timeout_ns;
};

static int list_workloads(const struct options *options UNUSED,
			  const struct catalog *catalog UNUSED,
			  const struct plan *plan UNUSED)
{
	struct sink sink;

	sink_standard(&sink, STDOUT_FILENO);
	for (const struct named_workload *w = named_workloads; w->name; w++)
		strbuf_addf(&sink.pending, "%s\n", w->name);
	return sink_close(&sink) ? EXIT_CODE_OK : EXIT_CODE_FAILED;
}

COMMAND(LIST_WORKLOADS, TAKES_OPTIONS, list_workloads);

static bool open_fifo(const char *path, int flags, int *fd)
{
	struct stat st;

	if (!stat(path, &st) && !S_ISFIFO(st.st_mode))
		return complain("--record-ctl: %s is not a FIFO", path);
	*fd = open(path, flags | O_CLOEXEC);
	return *fd >= 0 || complain("--record-ctl: cannot open %s: %s", path,
				    strerror(errno));
}

static bool control_open(struct control *control, const char *spec)
{
	char *paths, *ack;
	bool good;

	if (strncmp(spec, FIFO_PREFIX, strlen(FIFO_PREFIX)) != 0)
		return complain("--record-ctl takes fifo:CTL[,ACK], not '%s'",
				spec);
	ack = paths = xstrdup(spec + strlen(FIFO_PREFIX));
	strsep(&ack, ",");
	/* As a writer of ACK ourselves, we never take a pause for its end. */
	good = (!ack || open_fifo(ack, O_RDWR, &control->acks)) &&
	       open_fifo(paths, O_WRONLY, &control->commands);
	free(paths);
	return good;
}

/* perf answers "ack\n" and a NUL byte. */
static bool await_ack(const struct control *control)
{
	const u64 deadline = monotonic_ns() + control->timeout_ns;
	struct pollfd ack = { .fd = control->acks, .events = POLLIN };
	const char *expected = "ack";
	char byte;

	while (*expected) {
		if (!poll(&ack, 1,
			  control->timeout_ns ? ms_until(deadline) : -1))
			return complain("--record-ctl: no ack came in time");
		if (read(control->acks, &byte, 1) != 1)
			return complain("--record-ctl: cannot read the ack: %s",
					strerror(errno));
		if (byte == *expected)
			expected++;
		else if (byte && byte != '\n')
			return complain("--record-ctl: the answer is not ack");
	}
	return true;
}

static bool control_send(const struct control *control, const char *command)
{
	int err;

	if (control->commands < 0)
		return true;
	err = write_all(control->commands, command, strlen(command));
	if (err)
		return complain("--record-ctl: cannot write a command: %s",
				strerror(-err));
	return control->acks < 0 || await_ack(control);
}

static bool run_controlled(const struct named_workload *workload,
			   const struct control *control)
{
	int err;

	if (!control_send(control, "enable\n"))
		return false;
	err = workload->run();
	if (err)
		complain("%s failed: %s", workload->name, strerror(-err));
	return control_send(control, "disable\n") && !err;
}

static int run_workload(const struct options *options,
			const struct catalog *catalog UNUSED,
			const struct plan *plan UNUSED)
{
	const struct named_workload *workload = named_workloads;
	struct control control = { -1, -1, options->policy.timeout_ns };
	int code = EXIT_CODE_USAGE;

	while (workload->name && strcmp(workload->name, options->workload) != 0)
		workload++;
	if (!workload->name)
		complain("unknown workload '%s'; see --list-workloads",
			 options->workload);
	else if (!named_workload_prepare(workload, options->operands.nr,
					 options->operands.items))
		complain("usage: -w %s %s", workload->name,
			 workload->arguments);
	else if (!options->record_ctl ||
		 control_open(&control, options->record_ctl))
		code = run_controlled(workload, &control) ? EXIT_CODE_OK :
							    EXIT_CODE_FAILED;
	if (control.commands >= 0)
		close(control.commands);
	if (control.acks >= 0)
		close(control.acks);
	return code;
}

COMMAND(WORKLOAD, TAKES_OPTIONS, run_workload);

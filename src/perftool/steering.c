// SPDX-License-Identifier: GPL-2.0-only
/* Steering a perf as it runs, and the workload that it launches. */
#include <string.h>
#include <sys/socket.h>

#include "attempt/defer.h"
#include "case/checks.h"
#include "case/tasks.h"
#include "observe/image.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "util/file.h"
#include "util/proc.h"
#include "workloads/gate.h"

enum {
	INHERITED_CONTROL,
	INHERITED_GATE,
	INHERITED_MEMORY
};

void perf_add_control(struct perf *perf)
{
	int ends[2];

	MUST_SYS(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	perf->control = ends[0];
	perf->inherited[INHERITED_CONTROL] = ends[1];
	perf_add(perf, "--delay=-1 --control=fd:%d,%d", ends[1], ends[1]);
}

void perf_start_disabled(struct perf *perf)
{
	perf_add_control(perf);
	perf_start(perf);
}

void perf_control(struct perf *perf, const char *command)
{
	const char *line = case_printf("%s\n", command);
	char answer[16] = "";
	ssize_t got;

	if (send(perf->control, line, strlen(line), MSG_NOSIGNAL) < 0)
		perf_fail_as_ended(perf);
	do {
		got = recv(perf->control, answer, sizeof(answer) - 1, 0);
	} while (got < 0 && errno == EINTR);
	if (got <= 0)
		perf_fail_as_ended(perf);
	if (strcmp(answer, "ack\n") != 0)
		FAIL("perf %s did not acknowledge %s", strbuf_str(perf->words),
		     command);
}

struct workload *perf_launch(struct perf *perf)
{
	int *gate = &perf->inherited[INHERITED_GATE];
	int *memory = &perf->inherited[INHERITED_MEMORY];
	struct workload *workload = workload_expect(gate, memory);

	perf_add(perf, "-- %s %s %d %d", own_image_path(), WORKLOAD_RESUME_FLAG,
		 *gate, *memory);
	perf_start(perf);
	if (!workload_arrived(workload))
		perf_fail_as_ended(perf);
	return workload;
}

struct workload *perf_launch_disabled(struct perf *perf)
{
	perf_add_control(perf);
	return perf_launch(perf);
}

/* Under a wrapper script, the real perf is not the process that we started. */
void perf_await_waiting(const struct workload *command)
{
	struct strbuf *status = case_strbuf();
	pid_t parent;
	int dir;

	MUST(file_read(defer_close(MUST(proc_open(command->pid))), "status",
		       status));
	parent = (pid_t)text_number(
		text_match(strbuf_str(status), "^PPid:\t(.*)")[1]);
	dir = defer_close(MUST(proc_open_thread(parent, parent)));
	AWAIT(proc_thread_state(dir) == 'S');
}

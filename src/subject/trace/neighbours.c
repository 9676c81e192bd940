// SPDX-License-Identifier: GPL-2.0-only
/*
 * A BPF program on any event of a tracepoint decides for all of them: where it
 * returns 0, no event on the machine gets the hit.
 */
#include <string.h>
#include <sys/prctl.h>

#include "attempt/current.h"
#include "case/core.h"
#include "subject/trace/hits.h"
#include "util/clock.h"
#include "workloads/calls.h"
#include "workloads/syscall.h"

/* By chance, the kernel can pass over even a program that keeps every hit. */
#define TRIALS 5

/* The system calls that cases trace. perf trace may filter out just some. */
static const long calls[] = { SYS_write, SYS_openat,	SYS_chdir,
			      SYS_flock, SYS_nanosleep, SYS_getppid };

/* Makes each call in vain, and returns the hits so far. */
static u64 count_after_calls(const struct event *event)
{
	u64 count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		inline_syscall(calls[i], -1, 0, 0);
	inline_syscall(SYS_read, event->fd, (long)&count, sizeof(count));
	return count;
}

/* False too for a tracepoint that we have no quick way to hit. */
static bool hits_get_through(const char *name, const struct event *event)
{
	const bool of_every_call = !strcmp(name, ENTER_TRACEPOINT) ||
				   !strcmp(name, EXIT_TRACEPOINT);
	char own_name[16];

	/* With any program on it, the woken task's events can miss the hit. */
	if (!strcmp(name, WAKING_TRACEPOINT))
		return false;
	prctl(PR_GET_NAME, own_name);
	for (int i = 0; i < TRIALS; i++) {
		const u64 before = count_after_calls(event);

		if (!of_every_call) {
			prctl(PR_SET_NAME, own_name);
			sleep_for(NSEC_PER_MSEC);
		}
		if (count_after_calls(event) - before >
		    (of_every_call ? ARRAY_SIZE(calls) : 0))
			return true;
	}
	return false;
}

static void skip_if_filtered(const char *name)
{
	const int id = tracepoint_id(name);
	struct perf_event_attr attr = tracepoint_id_attr(id);
	struct perf_event_query_bpf query = {};
	struct event event;

	attr.sample_type = 0;
	/* What is wrong with the event itself is for the case to find. */
	if (id < 0 || try_open_event_into(&event, &attr, on_task(0)))
		return;
	defer_close(event.fd);
	if (!try_ioctl(&event, PERF_EVENT_IOC_QUERY_BPF, (long)&query) &&
	    query.prog_cnt && !hits_get_through(name, &event))
		skip("another process has BPF on %s, which can withhold its hits",
		     name);
}

static void probe_unfiltered_hits(void)
{
	const char *listed = current_case() ? current_case()->tracepoints :
					      WRITE_TRACEPOINT;
	char *rest = (char *)case_printf("%s", listed ?: "");
	const char *name;

	while ((name = strsep(&rest, " ")))
		skip_if_filtered(name);
}

const struct need need_unfiltered_hits = {
	.name = "unfiltered_hits",
	.summary = "tracepoints whose hits no other BPF withholds",
	.remedy = "stop the tracer that bpftool perf names",
	.implies = &need_tracefs,
	.probe = probe_unfiltered_hits,
};

// SPDX-License-Identifier: GPL-2.0-only
/* What a machine must have for the cases of tracepoints. */
#include <string.h>
#include <sys/prctl.h>

#include "arch/address.h"
#include "attempt/current.h"
#include "case/core.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/trace/hits.h"
#include "util/clock.h"
#include "workloads/calls.h"
#include "workloads/syscall.h"

/* By chance, the kernel can pass over even a program that keeps every hit. */
#define TRIALS 5

void skip_without_tracepoint(const char *name)
{
	const int id = tracepoint_id(name);

	if (id == -ENOENT)
		skip_unless_built(!strncmp(name, "syscalls/", 9) ?
					  "perf_syscall_enter" :
					  case_printf("btf_trace_%s",
						      strchr(name, '/') + 1),
				  case_printf("no tracepoint %s", name));
	if (id == -EACCES || id == -EPERM)
		skip("no permission to read tracefs");
	MUST(id);
}

static void probe_tracefs(void)
{
	int root;

#ifdef WITHOUT_LIBTRACEEVENT
	skip("the runner was built without libtraceevent");
#endif
	skip_if_locked_down();
	root = tracefs_root();
	if (root == -ENODEV)
		skip("the kernel has no tracefs");
	if (root == -EACCES)
		skip("no permission to read tracefs");
	if (root == -EPERM)
		skip("tracefs is not mounted, and mounting it is not permitted");
	MUST(root);
	/* Every kernel with event tracing has this one. */
	skip_without_tracepoint("sched/sched_switch");
}

const struct need need_tracefs = {
	.name = "tracefs",
	.summary = "tracefs, mounted or mountable",
	.remedy =
		"CONFIG_EVENT_TRACING=y; CAP_SYS_ADMIN, or a readable mount of tracefs; no lockdown for confidentiality; build with libtraceevent",
	.implies = &need_kernel,
	.probe = probe_tracefs,
};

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

/*
 * A BPF program on any event of a tracepoint decides for all of them: where it
 * returns 0, no event on the machine gets the hit.
 */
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

static void probe_tracepoints(void)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	int err;

	/* This needs CAP_PERFMON too, and spares a tracepoint's slow close. */
	attr.namespaces = 1;
	if (!try_open_event(&attr, on_task(0)))
		return;
	attr = tracepoint_id_attr(
		(int)MUST(tracepoint_id("sched/sched_switch")));
	err = try_open_event(&attr, on_task(0));
	skip_if_refused(err == -EPERM ? -EACCES : err, "raw tracepoint data");
	MUST(err);
}

const struct need need_tracepoints = {
	.name = "tracepoints",
	.summary = "the raw data of any tracepoint",
	.remedy = "kernel.perf_event_paranoid=-1 or CAP_PERFMON",
	.implies = &need_unfiltered_hits,
	.probe = probe_tracepoints,
};

static void probe_syscall_tracepoints(void)
{
	skip_without_tracepoint("syscalls/sys_enter_write");
	if (kernel_word_size() != sizeof(long))
		skip("a 64-bit kernel traces no system call of a 32-bit task");
}

const struct need need_syscall_tracepoints = {
	.name = "syscall_tracepoints",
	.summary = "a tracepoint for each system call",
	.remedy =
		"CONFIG_FTRACE_SYSCALLS=y, and a runner of the kernel's word size",
	.implies = &need_unfiltered_hits,
	.probe = probe_syscall_tracepoints,
};

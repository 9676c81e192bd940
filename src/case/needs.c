// SPDX-License-Identifier: GPL-2.0-only
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "case/checks.h"
#include "case/confinement.h"
#include "case/needs.h"
#include "case/resources.h"
#include "observe/attr.h"
#include "observe/cpus.h"
#include "observe/event.h"
#include "observe/image.h"
#include "util/mounts.h"

void skip(const char *fmt, ...)
{
	char reason[REASON_SIZE];
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);
	if (!current_need())
		FAIL("skipped outside a probe, for %s", reason);
	skip_for(current_need(), "%s", reason);
}

void skip_if_refused(int err, const char *what)
{
	const bool filtered = prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0;
	long level;

	if (err == -EPERM)
		skip("%s refused by a %ssecurity module", what,
		     filtered ? "seccomp filter or " : "");
	if (err != -EACCES || is_unconfined_root())
		return;
	if (sysctl_read("kernel/perf_event_paranoid", &level))
		skip("no permission for %s", what);
	skip("no permission for %s at perf_event_paranoid %ld", what, level);
}

static void probe_perf_events(void)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	const int err = try_open_event(&attr, on_task(0));

	if (err == -ENOSYS)
		skip("perf_event_open is missing, or hidden by a seccomp filter");
	skip_if_refused(err, "perf events");
	/* Linux would find fault with the missing attr first. */
	if (err && err != -EMFILE &&
	    err == raw_event_open(NULL, 0, ANY_CPU, -1, 0))
		skip("a sandbox or seccomp filter answers every perf_event_open with %s",
		     strerrorname_np(-err));
	MUST(err);
	require_descriptors(0);
}

const struct need need_perf_events = {
	.name = "perf_events",
	.summary = "perf events on our own tasks",
	.remedy =
		"CONFIG_PERF_EVENTS=y; kernel.perf_event_paranoid<=2 or CAP_PERFMON; allow perf_event_open in seccomp; leave a sandbox such as gVisor",
	.probe = probe_perf_events,
};

/* After "ld.so runner", the kernel knows of no interpreter. */
static bool is_run_by_loader(void)
{
	const __auto_type segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);

	for (size_t i = 0; i < getauxval(AT_PHNUM); i++) {
		if (segments[i].p_type == PT_INTERP)
			return !getauxval(AT_BASE);
	}
	return false;
}

static void probe_proc(void)
{
	if (!own_image_path()[0])
		skip("/proc is not mounted");
	if (is_run_by_loader())
		skip("/proc/self/exe is the dynamic loader, not the runner");
}

const struct need need_proc = {
	.name = "proc",
	.summary = "the /proc file system",
	.remedy = "mount -t proc proc /proc; execute the runner directly",
	.implies = &need_perf_events,
	.probe = probe_proc,
};

static void probe_kernel(void)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	int err;

	attr.exclude_kernel = 0;
	err = try_open_event(&attr, on_task(0));
	skip_if_refused(err, "kernel profiling");
	MUST(err);
}

const struct need need_kernel = {
	.name = "kernel",
	.summary = "events that include kernel mode",
	.remedy = "kernel.perf_event_paranoid<=1 or CAP_PERFMON",
	.implies = &need_perf_events,
	.probe = probe_kernel,
};

static void probe_cpu_wide(void)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	const struct cpus allowed = cpus_allowed();
	const int err = try_open_event(&attr, on_cpu(cpus_next(&allowed, -1)));

	skip_if_refused(err, "CPU-wide events");
	MUST(err);
}

const struct need need_cpu_wide = {
	.name = "cpu_wide",
	.summary = "events on a whole CPU",
	.remedy = "kernel.perf_event_paranoid<=0 or CAP_PERFMON",
	.implies = &need_perf_events,
	.probe = probe_cpu_wide,
};

static void probe_two_cpus(void)
{
	const struct cpus allowed = cpus_allowed();

	if (cpus_count(&allowed) < 2)
		skip("only one CPU is allowed");
}

const struct need need_two_cpus = {
	.name = "two_cpus",
	.summary = "two CPUs to run on",
	.remedy = "add a CPU, or widen the affinity mask or cpuset",
	.probe = probe_two_cpus,
};

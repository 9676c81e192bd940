// SPDX-License-Identifier: GPL-2.0-only
#include <sys/file.h>
#include <unistd.h>

#include "attempt/current.h"
#include "attempt/defer.h"
#include "attempt/shared_uprobes.h"
#include "case/checks.h"
#include "case/confinement.h"
#include "case/needs.h"
#include "observe/event.h"
#include "observe/pmu.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/features.h"
#include "subject/scratch.h"
#include "subject/trace/probe.h"
#include "util/file.h"

static struct perf_event_attr probe_attr(const char *pmu, const char *name,
					 u64 offset)
{
	return (struct perf_event_attr){
		.type = (u32)MUST(pmu_type(pmu)),
		.size = sizeof(struct perf_event_attr),
		.config1 = (uintptr_t)name,
		.config2 = offset,
	};
}

struct perf_event_attr kprobe_attr(const char *function)
{
	return probe_attr("kprobe", function, 0);
}

struct perf_event_attr uprobe_attr(const char *path, u64 offset)
{
	return probe_attr("uprobe", path, offset);
}

static struct dynamic_probe name_probe(void)
{
	const char *name = case_printf("%s/probe", unique_name());

	return (struct dynamic_probe){ name,
				       undo_later(UNDO_DYNAMIC_EVENT, name) };
}

const struct tracepoint *row_uprobe_of(enum uprobe_kind kind)
{
	const struct test_case *test = current_case();
	const char *name = shared_uprobe(kind);

	if (kind == UPROBE_BOTH || !lists_uprobes(test, kind))
		FAIL("the row lists no UPROBES() of one such kind");
	if (!name) {
		name = name_probe().name;
		MUST(uprobes_define(name, test, kind));
	}
	note("The uprobe is %s", name);
	return dynamic_tracepoint(name);
}

const struct tracepoint *row_uprobe(void)
{
	return row_uprobe_of(current_case()->uprobe_kind);
}

int append_probe(const struct dynamic_probe *probe, char kind,
		 const char *definition)
{
	return write_dynamic_events(
		case_printf("%c:%s %s\n", kind, probe->name, definition));
}

int define_probe(struct dynamic_probe *probe, char kind, const char *definition)
{
	*probe = name_probe();
	return append_probe(probe, kind, definition);
}

static void lock_probe_list(int operation)
{
	const int fd = defer_close(
		MUST(file_open(tracefs_root(), "dynamic_events", O_RDONLY)));

	/* A kernel may lack file locks. */
	if (RETRY_EINTR(flock(fd, operation)) && errno != ENOSYS)
		MUST(-errno);
}

void share_probe_list(void)
{
	lock_probe_list(LOCK_SH);
}

static void remove_probe(void *undo)
{
	undo_one(undo);
}

void crowd_probe_list(struct dynamic_probe *probe)
{
	lock_probe_list(LOCK_EX);
	*probe = name_probe();
	defer(remove_probe, probe->undo);
}

/* A probe on nothing tests the permission, and spares a slow close. */
static void skip_without_pmu(const char *pmu, const char *nowhere)
{
	struct perf_event_attr attr;
	int err;

	if (access(PMU_DIR, F_OK))
		skip("sysfs is not mounted");
	if (pmu_type(pmu) == -ENOENT)
		skip_unless_built(case_printf("perf_%s_init", pmu),
				  case_printf("the kernel has no %s events",
					      pmu));
	attr = probe_attr(pmu, nowhere, 0);
	err = try_open_event(&attr, on_task(0));
	if (err == -EACCES && !is_unconfined_root())
		skip("no permission to make a %s", pmu);
	skip_if_refused(err, case_printf("%ss", pmu));
	if (err != -ENOENT && err != -EINVAL)
		MUST(err);
}

void skip_if_ftrace_is_off(void)
{
	long enabled;

	if (!sysctl_or_skip("kernel/ftrace_enabled", &enabled) && !enabled)
		skip("kernel.ftrace_enabled is 0");
}

/* Without CONFIG_KPROBES_ON_FTRACE, RISC-V refuses ftrace's two instructions. */
static void skip_if_entries_are_refused(void)
{
	const char *const function = ARCH_SYSCALL_PREFIX "umask";
	const struct perf_event_attr entry = probe_attr("kprobe", function, 0),
				     later = probe_attr("kprobe", function,
							2 * sizeof(u32));

	if (try_open_event(&entry, on_task(0)) == -EINVAL &&
	    !try_open_event(&later, on_task(0)))
		skip("the kernel keeps the entry of a function for ftrace");
}

static void probe_kprobes(void)
{
	long enabled;

	need_port.probe();
	skip_without_pmu("kprobe", unique_name());
	skip_if_locked_down();
	/* There, a probe on the entry of a function is ftrace's work. */
	if (ARCH_IS(X86))
		skip_if_ftrace_is_off();
	if (ARCH_IS(RISCV))
		skip_if_entries_are_refused();
	if (!file_read_long(AT_FDCWD, "/sys/kernel/debug/kprobes/enabled",
			    &enabled) &&
	    !enabled)
		skip("kprobes are switched off in debugfs");
}

const struct need need_kprobes = {
	.name = "kprobes",
	.summary = "probes on kernel functions",
	.remedy =
		"CONFIG_KPROBE_EVENTS=y; CAP_PERFMON; no lockdown for confidentiality; kernel.ftrace_enabled=1, in a visible /proc/sys",
	.implies = &need_kernel,
	.probe = probe_kprobes,
};

static void probe_uprobes(void)
{
	need_port.probe();
	skip_without_pmu("uprobe", case_printf("/%s", unique_name()));
}

const struct need need_uprobes = {
	.name = "uprobes",
	.summary = "probes on user functions",
	.remedy = "CONFIG_UPROBE_EVENTS=y; CAP_SYS_ADMIN",
	.implies = &need_kernel,
	.probe = probe_uprobes,
};

static void probe_dynamic_events(void)
{
	const int err = write_dynamic_events("");

	if (err == -ENOENT)
		skip_unless_built("dyn_event_register",
				  "the kernel has no dynamic events");
	if (err == -EROFS)
		skip("tracefs is mounted read-only");
	if (err == -EACCES || err == -EPERM)
		skip("no permission to define events in tracefs");
	MUST(err);
}

const struct need need_dynamic_events = {
	.name = "dynamic_events",
	.summary = "defining probes in tracefs",
	.remedy = "CONFIG_DYNAMIC_EVENTS=y; write access to tracefs",
	.implies = &need_tracepoints,
	.probe = probe_dynamic_events,
};

// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/address.h"
#include "attempt/current.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "case/needs.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/trace/tracepoint.h"

static void release_tracepoint(void *loaded)
{
	tracepoint_release(loaded);
}

const struct tracepoint *dynamic_tracepoint(const char *name)
{
	struct tracepoint *loaded = case_alloc(1, sizeof(*loaded));
	const int err =
		tracepoint_load(defer(release_tracepoint, loaded), name);

	if (err)
		note("Cannot load the tracepoint %s", name);
	MUST(err);
	return loaded;
}

const struct tracepoint *tracepoint(const char *name)
{
	/* A probe belongs to no row. */
	if (!current_need() &&
	    !strstr(case_printf(" %s ", current_case()->tracepoints ?: ""),
		    case_printf(" %s ", name)))
		FAIL("the row does not list the tracepoint %s", name);
	return dynamic_tracepoint(name);
}

struct perf_event_attr tracepoint_attr(const struct tracepoint *tracepoint)
{
	return sampling(tracepoint_id_attr(tracepoint->id), 1);
}

bool is_hit_of(const struct tracepoint *tracepoint, const struct record *sample)
{
	s64 type;

	return !tracepoint_number(tracepoint, sample->sample.raw, "common_type",
				  &type);
}

static void require_field(int err, const char *field)
{
	if (err == -ENOENT)
		FAIL("the tracepoint has no field %s", field);
	if (err)
		FAIL("the raw data of a sample does not hold the field %s",
		     field);
}

s64 field_number(const struct tracepoint *tracepoint,
		 const struct record *sample, const char *field)
{
	s64 value;

	require_field(tracepoint_number(tracepoint, sample->sample.raw, field,
					&value),
		      field);
	return value;
}

const char *field_string(const struct tracepoint *tracepoint,
			 const struct record *sample, const char *field)
{
	struct bytes text;

	require_field(tracepoint_array(tracepoint, sample->sample.raw, field,
				       &text),
		      field);
	return case_printf("%.*s", (int)text.size, (const char *)text.data);
}

void skip_without_tracepoint(const char *name)
{
	const int id = tracepoint_id(name);

	if (id == -ENOENT)
		skip_unless_built(strncmp(name, "syscalls/", 9) ?
					  case_printf("btf_trace_%s",
						      strchr(name, '/') + 1) :
					  "perf_syscall_enter",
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

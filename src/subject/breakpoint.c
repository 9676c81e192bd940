// SPDX-License-Identifier: GPL-2.0-only
#include "case/checks.h"
#include "case/needs.h"
#include "case/workloads.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "subject/breakpoint.h"
#include "subject/features.h"
#include "subject/port.h"
#include "workloads/watched.h"

struct perf_event_attr watchpoint_attr(u32 type, const volatile void *address,
				       u64 len)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(struct perf_event_attr),
		.bp_type = type,
		.bp_addr = (unsigned long)address,
		.bp_len = len,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
}

struct perf_event_attr breakpoint_attr(u64 address)
{
	return watchpoint_attr(
		HW_BREAKPOINT_X, (const void *)(uintptr_t)address,
		ARCH_IS(X86) ? kernel_word_size() : HW_BREAKPOINT_LEN_4);
}

struct perf_event_attr word_writes_attr(size_t word)
{
	return watchpoint_attr(HW_BREAKPOINT_W, &watched_words[word],
			       sizeof(long));
}

u64 kernel_watch_address(void)
{
	return kernel_word_size() == sizeof(u64) ? -BIT_ULL(31) :
						   end_of_user_space();
}

struct perf_event_attr trapping(struct perf_event_attr attr, u64 data)
{
	attr = sampling(attr, 1);
	attr.sample_type |= PERF_SAMPLE_ADDR;
	attr.sigtrap = attr.remove_on_exec = 1;
	attr.sig_data = data;
	return attr;
}

static void probe_breakpoints(void)
{
	const struct perf_event_attr attr = word_writes_attr(0);
	const int err = try_open_event(&attr, on_task(0));

	if (err == -ENOENT)
		skip_unless_built("register_perf_hw_breakpoint",
				  "the kernel has no hardware breakpoints");
	if (err == -ENODEV && ARCH_IS(POWER))
		skip("the kernel has switched off this CPU's watchpoints");
	if (err == -ENOSPC)
		skip("no debug register is free");
	MUST(err);
}

const struct need need_breakpoints = {
	.name = "breakpoints",
	.summary = "hardware breakpoints and watchpoints",
	.remedy =
		"CONFIG_HAVE_HW_BREAKPOINT=y; stop whatever holds the debug registers",
	.implies = &need_perf_events,
	.probe = probe_breakpoints,
};

static void probe_code_breakpoints(void)
{
	need_port.probe();
	if (!ARCH_IS(X86) && !ARCH_IS(ARM64))
		skip("the runner sets instruction breakpoints only on x86 and arm64");
}

const struct need need_code_breakpoints = {
	.name = "code_breakpoints",
	.summary = "hardware breakpoints on instructions",
	.remedy = "run on x86 or arm64",
	.implies = &need_breakpoints,
	.probe = probe_code_breakpoints,
};

static void probe_sigtrap(void)
{
	const struct perf_event_attr attr =
		trapping(software_attr(PERF_COUNT_SW_DUMMY), 0);
	struct workload *task = workload_new();
	int err;

	skip_without_feature(FEATURE_SIGTRAP);
	err = try_open_event(&attr, on_task(task->tid));
	workload_exit(task);
	if (err == -EACCES)
		skip("no permission to trace a child, which sigtrap takes");
	MUST(err);
}

const struct need need_sigtrap = {
	.name = "sigtrap",
	.summary = "events that send SIGTRAP to a child",
	.remedy =
		"Linux 5.13 or later; kernel.yama.ptrace_scope<=1, or CAP_PERFMON with CAP_KILL",
	.implies = &need_perf_events,
	.probe = probe_sigtrap,
};

static void probe_watchpoint_signals(void)
{
	/*
	 * It traps before the access, and the step that should pass the access
	 * is spent in the handler. The access then traps again, for ever.
	 */
	if (ARCH_IS(ARM64))
		skip("arm64 cannot step over a watchpoint that sends a signal");
	probe_sigtrap();
}

const struct need need_watchpoint_signals = {
	.name = "watchpoint_signals",
	.summary = "watchpoints that send SIGTRAP to a child",
	.remedy = "x86-64, and what sigtrap needs",
	.implies = &need_breakpoints,
	.probe = probe_watchpoint_signals,
};

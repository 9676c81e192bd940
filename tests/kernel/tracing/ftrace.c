// SPDX-License-Identifier: GPL-2.0-only
/* What perf ftrace does: trace and time the kernel functions of one task. */
#include <string.h>

#include "arch/address.h"
#include "case/core.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/trace/hits.h"
#include "subject/trace/instance.h"
#include "util/clock.h"
#include "util/file.h"
#include "workloads/calls.h"
#include "workloads/exact.h"

#define CALLS 25
#define SLEEP_NS (2 * NSEC_PER_MSEC)
#define UMASK SYSCALL_FUNCTION("umask")
#define SLEEP SYSCALL_FUNCTION("nanosleep" ARCH_TIME_SUFFIX)
#define EXEC SYSCALL_FUNCTION("execve")

/* A tracer that sees a few functions of one task. */
struct trace {
	int instance;
	int cpu;
	pid_t tid;
	struct resolver *resolver;
	struct trace_entries entries;
};

static struct trace start_trace(struct workload *task, const char *tracer,
				const char *functions)
{
	const struct trace trace = {
		.cpu = workload_pin(task, allowed_cpu(0)),
		.tid = global_tid(task),
		.instance = instance_new(),
		.resolver = capture_new()->resolver,
	};

	ASSERT_OK(file_append(trace.instance, "set_ftrace_filter", functions));
	ASSERT_OK(file_append(trace.instance, "set_ftrace_pid",
			      case_printf("%d", trace.tid)));
	ASSERT_OK(file_append(trace.instance, "current_tracer", tracer));
	return trace;
}

static s64 number_in(const struct tracepoint *format, struct bytes entry,
		     const char *field)
{
	s64 value;

	MUST(tracepoint_number(format, entry, field, &value));
	return value;
}

/* The entries of this format whose @field lies in @function. */
static struct trace_entries entries_for(const struct trace *trace,
					const struct tracepoint *format,
					const char *field, const char *function)
{
	struct bytes *found = case_alloc(trace->entries.nr + 1, sizeof(*found));
	size_t nr = 0;

	for (size_t i = 0; i < trace->entries.nr; i++) {
		const struct bytes entry = trace->entries.at[i];
		s64 ip;

		if (tracepoint_number(format, entry, field, &ip))
			continue;
		ASSERT_EQ(number_in(format, entry, "common_pid"), trace->tid);
		if (!strcmp(resolve(trace->resolver, KERNEL_PID, 0, ip).symbol,
			    function))
			found[nr++] = entry;
	}
	return (struct trace_entries){ found, nr };
}

static void test_function(void)
{
	const struct tracepoint *call = dynamic_tracepoint("ftrace/function");
	struct workload *task = workload_new(), *other = workload_new();
	struct strbuf *traceable = case_strbuf();
	struct trace trace;

	MUST(file_read(tracefs_root(), "available_filter_functions",
		       traceable));
	EXPECT(strstr(strbuf_str(traceable), "\n" SLEEP "\n"));

	trace = start_trace(task, "function", UMASK " " SLEEP);
	workload_pin(other, trace.cpu);
	workload_do(task, call_umask, CALLS);
	workload_do(task, call_getppid, CALLS);
	workload_do(other, call_umask, CALLS);
	MUST(workload_do(task, sleep_for, 1));
	trace.entries = instance_entries(trace.instance, trace.cpu);

	ASSERT_EQ(trace.entries.nr, CALLS + 1);
	EXPECT_EQ(entries_for(&trace, call, "ip", UMASK).nr, CALLS);
	EXPECT_EQ(entries_for(&trace, call, "ip", SLEEP).nr, 1);
}

static void test_graph(void)
{
	const struct tracepoint *enter =
		dynamic_tracepoint("ftrace/funcgraph_entry");
	const struct tracepoint *leave =
		dynamic_tracepoint("ftrace/funcgraph_exit");
	struct workload *task = workload_new();
	struct trace trace =
		start_trace(task, "function_graph", SLEEP " " EXEC " schedule");
	struct trace_entries sleeps, switches;
	s64 start, end, passed, nested = 0;

	workload_exec(task);
	passed = MUST(workload_do(task, sleep_for, SLEEP_NS));
	trace.entries = instance_entries(trace.instance, trace.cpu);
	sleeps = entries_for(&trace, leave, "func", SLEEP);
	switches = entries_for(&trace, leave, "func", "schedule");

	EXPECT_EQ(entries_for(&trace, leave, "func", EXEC).nr, 1);
	EXPECT_EQ(entries_for(&trace, enter, "func", SLEEP).nr, 1);
	ASSERT_EQ(sleeps.nr, 1);
	start = number_in(leave, sleeps.at[0], "calltime");
	end = number_in(leave, sleeps.at[0], "rettime");
	EXPECT_SHARE(end - start, SLEEP_NS, CLOCKS_AGREE_PERCENT);
	EXPECT_SHARE(passed, end - start, CLOCKS_AGREE_PERCENT);

	for (size_t i = 0; i < switches.nr; i++) {
		const s64 time = number_in(leave, switches.at[i], "calltime");

		if (time < start || time > end)
			continue;
		EXPECT_EQ(number_in(leave, switches.at[i], "depth"), 1);
		nested++;
	}
	/* Its whole sleep can pass while it is preempted on the way. */
	RETRY_IF_FEWER(nested, 1);
}

/* It takes a filter only once it has patched every function in the kernel. */
static void test_event(void)
{
	const struct tracepoint *call = dynamic_tracepoint("ftrace/function");
	struct perf_event_attr attr = hit_attr(call);
	struct workload *task = workload_new(), *other = workload_new();
	struct capture *capture = capture_new();
	struct records hits;

	/* A fault while the kernel reads the user's stack would be traced too. */
	EXPECT_ERRNO(try_open_event(&attr, on_task(task->tid)), EINVAL);
	attr.exclude_callchain_user = 1;
	attr.sample_type ^= PERF_SAMPLE_STACK_USER;
	EXPECT_ERRNO(try_open_event(&attr, on_task(task->tid)), EINVAL);
	attr.sample_type ^= PERF_SAMPLE_STACK_USER;

	capture_filtered(capture, attr, on_task(task->tid), "ip == " UMASK);
	workload_pin(other, workload_pin(task, allowed_cpu(0)));
	workload_do(task, call_umask, CALLS);
	workload_do(other, call_umask, CALLS);
	hits = capture_samples(capture);
	EXPECT_EQ(hits.nr, CALLS);
	for_each_record(hit, hits) {
		const u64 ip = field_number(call, hit, "ip");

		ASSERT_STREQ(
			resolve(capture->resolver, KERNEL_PID, 0, ip).symbol,
			UMASK);
		ASSERT(address_fits(field_number(call, hit, "parent_ip"),
				    true));
		ASSERT(address_fits(hit->sample.ip, true));
	}
}

static const struct test_case cases[] = {
	CASE(1, function,
	     "The function tracer logs the chosen calls of one task",
	     NEEDS(&need_function_tracer, &need_kallsyms),
	     .tracepoints = SWITCH_TRACEPOINT,
	     .faults = "tracefs:set_ftrace_pid tracefs:current_tracer"),
	CASE(2, graph, "The graph tracer times a sleep, and sees what it calls",
	     NEEDS(&need_function_graph, &need_native, &need_kallsyms,
		   &need_fine_clock),
	     .tracepoints = SWITCH_TRACEPOINT,
	     .faults = "tracefs:current_tracer"),
	CASE(3, event,
	     "The function event samples the chosen calls of one task",
	     NEEDS(&need_disposable, &need_function_tracer, &need_tracepoints,
		   &need_kallsyms),
	     .exclusive = true, .faults = "alter:sample.raw thin:SAMPLE",
	     .features = "filter sampling"),
};

SUITE(12, ftrace, "Trace kernel functions", cases,
      .kernel_files = "kernel/trace/ftrace.c "
		      "kernel/trace/trace_functions_graph.c",
      .features = "ftrace");

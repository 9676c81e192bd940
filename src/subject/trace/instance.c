// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/address.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "case/needs.h"
#include "subject/features.h"
#include "subject/scratch.h"
#include "subject/trace/instance.h"
#include "subject/trace/probe.h"
#include "util/file.h"

/* Far more than any case asks for. */
#define ENTRIES_MAX 4096

int instance_new(void)
{
	const int root = (int)MUST(tracefs_root());
	const char *name = unique_name();
	const char *path = case_printf("instances/%s", name);

	undo_later(UNDO_TRACE_INSTANCE, name);
	MUST_SYS(mkdirat(root, path, 0700));
	return defer_close(MUST_SYS(openat(root, path, O_PATH | O_CLOEXEC)));
}

#ifndef WITHOUT_LIBTRACEEVENT
#include <traceevent/kbuffer.h>

static void release_parser(void *parser)
{
	kbuffer_free(parser);
}

/* Returns NULL once the buffer is empty. */
static void *read_page(int fd)
{
	void *page = case_alloc(1, getpagesize());
	const long size = sys_result(read(fd, page, getpagesize()));

	return size == -EAGAIN || !MUST(size) ? NULL : page;
}

struct trace_entries instance_entries(int instance, int cpu)
{
	const char *path = case_printf("per_cpu/cpu%d/trace_pipe_raw", cpu);
	struct bytes *entries = case_alloc(ENTRIES_MAX, sizeof(*entries));
	struct kbuffer *parser = kbuffer_alloc(
		kernel_word_size() == sizeof(u64) ? KBUFFER_LSIZE_8 :
						    KBUFFER_LSIZE_4,
		__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? KBUFFER_ENDIAN_BIG :
							 KBUFFER_ENDIAN_LITTLE);
	size_t nr = 0;
	void *page;
	int fd;

	MUST(parser ? 0 : -ENOMEM);
	defer(release_parser, parser);
	MUST(file_append(instance, "tracing_on", "0"));
	fd = defer_close(MUST_SYS(
		openat(instance, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
	while ((page = read_page(fd))) {
		if (kbuffer_load_subbuffer(parser, page))
			FAIL("malformed page in the trace buffer");
		for (void *data = kbuffer_read_event(parser, NULL); data;
		     data = kbuffer_next_event(parser, NULL)) {
			if (nr == ENTRIES_MAX)
				FAIL("over %d entries in the trace buffer",
				     ENTRIES_MAX);
			entries[nr++] =
				(struct bytes){ data,
						kbuffer_event_size(parser) };
		}
	}
	return (struct trace_entries){ entries, nr };
}
#else
struct trace_entries instance_entries(int instance UNUSED, int cpu UNUSED)
{
	FAIL("the runner was built without libtraceevent");
}
#endif

static void probe_function_tracer(void)
{
	const int root = (int)MUST(tracefs_root());
	const long list = sys_result(openat(root, "available_filter_functions",
					    O_RDONLY | O_CLOEXEC));

	if (list == -ENOENT)
		skip_unless_built("ftrace_set_filter",
				  "the kernel has no dynamic function tracer");
	if (list == -EPERM)
		skip("the kernel refuses to list its traceable functions");
	if (list == -EACCES || faccessat(root, "instances", W_OK, AT_EACCESS)) {
		close((int)list);
		skip("no permission to make a tracefs instance");
	}
	close((int)MUST(list));
	skip_if_ftrace_is_off();
}

const struct need need_function_tracer = {
	.name = "function_tracer",
	.summary = "the function tracer, in a tracefs instance",
	.remedy =
		"CONFIG_DYNAMIC_FTRACE=y; write access to tracefs; no lockdown; kernel.ftrace_enabled=1",
	.implies = &need_tracepoints,
	.probe = probe_function_tracer,
};

static void probe_function_graph(void)
{
	struct strbuf *tracers = case_strbuf();
	struct strbuf *chosen = case_strbuf();
	long counts_sleep = 1, threshold = 0, depth = 0;

	MUST(file_read(instance_new(), "available_tracers", tracers));
	if (!strstr(strbuf_str(tracers), "function_graph"))
		skip("no function graph tracer for tracefs instances");
	file_read_long(tracefs_root(), "options/sleep-time", &counts_sleep);
	if (!counts_sleep)
		skip("the global tracing option sleep-time is off");
	file_read_long(tracefs_root(), "tracing_thresh", &threshold);
	file_read_long(tracefs_root(), "max_graph_depth", &depth);
	file_read(tracefs_root(), "set_graph_function", chosen);
	if (threshold || depth == 1 || (chosen->len && chosen->data[0] != '#'))
		skip("a global setting of tracefs limits the graph tracer");
}

const struct need need_function_graph = {
	.name = "function_graph",
	.summary = "the function graph tracer, in a tracefs instance",
	.remedy =
		"CONFIG_FUNCTION_GRAPH_TRACER=y, in Linux 6.11 or later; the default sleep-time, tracing_thresh, max_graph_depth and set_graph_function",
	.implies = &need_function_tracer,
	.probe = probe_function_graph,
};

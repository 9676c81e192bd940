// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "case/needs.h"
#include "perftool/recording.h"
#include "reading.h"
#include "util/alloc.h"
#include "workloads/touch.h"

const char *perf_output(const char *fmt, ...)
{
	struct perf *perf = perf_command("%s", "");
	struct strbuf *text = case_strbuf();
	va_list args;

	va_start(args, fmt);
	perf_add_words(perf, defer(free, xvasprintf(fmt, args)));
	va_end(args);
	perf->without_kallsyms = true;
	for (const char *at = perf_wait(perf)->out; *at; at++)
		if (at[0] != ' ' || at[1] != ' ')
			strbuf_add(text, at, 1);
	return strbuf_str(text);
}

const char *rows_of(const char *text, const char *pattern, size_t nr_groups)
{
	const struct texts lines = text_grep(text, pattern);
	struct strbuf *rows = case_strbuf();

	for (size_t i = 0; i < lines.nr; i++) {
		const char **groups = text_match(lines.at[i], pattern);

		for (size_t j = 1; j <= nr_groups; j++)
			strbuf_addf(rows, "%s%c", groups[j],
				    j < nr_groups ? ' ' : '\n');
	}
	return strbuf_str(rows);
}

void expect_live_record(const char *command, const char *events,
			const char *hit)
{
	struct workload *task = perf_target(workload_new());
	const struct texts wanted = text_words(events);
	struct perf *record = perf_command("%s", "");
	const char *chosen;

	/* -p overrides the command's own -a, so no other task fills the ring. */
	perf_add_words(record, command);
	perf_add(record, "--no-bpf-event -B -N -m 128K -p %d", task->pid);
	record->without_kallsyms = true;
	perf_start_disabled(record);
	perf_control(record, "enable");
	MUST(workload_do(task, touch_outer, 64));
	workload_await_blocked(task);
	stop_recording(record);

	chosen = perf_output("evlist");
	for (size_t i = 0; i < wanted.nr; i++)
		EXPECT_CONTAINS(chosen, wanted.at[i]);
	if (hit)
		EXPECT_CONTAINS(perf_output("script -F tid,event"),
				case_printf("%d %s:", task->tid, hit));
}

static void probe_perf_traceevent(void)
{
	if (perf_built_without("libtraceevent"))
		skip("this perf was built without libtraceevent");
}

const struct need need_perf_traceevent = {
	.name = "perf_traceevent",
	.summary = "a perf that reads the fields of tracepoints",
	.remedy = "build perf with libtraceevent",
	.implies = &need_perf_tool,
	.probe = probe_perf_traceevent,
};

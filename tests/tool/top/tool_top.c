// SPDX-License-Identifier: GPL-2.0-only
/* perf top, on a terminal of ours, while a task repeats known work. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "attempt/defer.h"
#include "case/core.h"
#include "perftool/recording.h"
#include "subject/environment.h"
#include "workloads/touch.h"

/* Colours may follow a percentage. */
#define ROW(symbol) "[0-9]%.* \\[\\.\\] " symbol
#define COUNTED "%[^ ]* +([0-9]+) +\\[.] touch_pages"

/* On anything else, its screens would wait in a buffer until it ends. */
static int open_terminal(void)
{
	const int master =
		posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

	if (master < 0 || unlockpt(defer_close(master)))
		return -errno;
	return master;
}

struct view {
	struct perf *top;
	struct workload *task;
	int terminal;
	struct strbuf *screen;
};

static const char *read_screen(const struct view *view)
{
	char text[4096];
	ssize_t len;

	perf_read(view->top);
	while ((len = read(view->terminal, text, sizeof(text))) > 0) {
		strbuf_addf(view->screen, "%.*s", (int)len, text);
		note("%.*s", (int)len, text);
	}
	return strbuf_str(view->screen);
}

static const char *work_and_read(const struct view *view)
{
	MUST(workload_do(view->task, touch_outer, 6));
	MUST(workload_do(view->task, retouch_pages, 2));
	return read_screen(view);
}

static struct view start_top(const char *options)
{
	struct workload *task = perf_target(workload_new());
	const int terminal = (int)MUST(open_terminal());
	struct perf *top = perf_command(
		"top --stdio --no-bpf-event -d 1 -m 32 -E 20 -c 1 -e %s -p %d",
		FAULT_EVENT, task->pid);

	warm_up_toucher(task);
	MUST_SYS(symlink(ptsname(terminal), perf_path("tty")));
	top->input = top->output = "tty";
	top->without_kallsyms = true;
	perf_add_words(top, options);
	perf_start(top);
	return (struct view){ top, task, terminal, case_strbuf() };
}

/* Returns all that it has shown. */
static const char *quit(const struct view *view)
{
	MUST_SYS(write(view->terminal, "q\n", 2));
	perf_wait(view->top);
	return strbuf_str(view->screen);
}

static const char *watch(const char *options, const char *last)
{
	const struct view view = start_top(options);

	AWAIT(text_match(work_and_read(&view), last));
	return quit(&view);
}

static void test_functions(void)
{
	const char *screen = watch("", ROW("retouch_pages"));

	ASSERT_MATCH(screen,
		     case_printf("%%.* %s +\\[.] touch_pages", own_dso()));
	ASSERT_MATCH(screen, "PerfTop: +[1-9][0-9]* irqs/sec +kernel: 0.0%");
}

static void test_one_symbol(void)
{
	const char *screen = watch("--symbols=retouch_pages -n -s sym",
				   ROW("retouch_pages"));

	ASSERT_MATCH(screen, "%[^ ]* +[1-9][0-9]* +\\[.] retouch_pages");
	EXPECT(!text_match(screen, ROW("touch_pages")));
}

static void test_callers(void)
{
	const char *screen = watch("--call-graph=fp --no-children --zero",
				   "^[ |-]+touch_outer");

	ASSERT_MATCH(screen, ROW("touch_pages"));
	EXPECT(!text_match(screen, ROW("touch_outer")));
}

/* Names are cut to the width of one symbol, and which one is a matter of chance. */
static void test_hierarchy(void)
{
	const char *screen = watch("--hierarchy -s dso,sym", ROW("retouch_"));

	ASSERT_MATCH(screen, case_printf("%%[^ ]* +%s *\r?$", own_dso()));
	ASSERT_MATCH(screen, "%[^ ]* +\\[.] touch_pages");
}

/* Without relative shares, the other function would keep its part. */
static void test_columns(void)
{
	const char *row = "100.00%[^ ]* +[1-9][0-9]* +\\[.] retouch_pages";

	ASSERT_MATCH(
		watch("--show-total-period --symbols=retouch_pages --percentage=relative -s sym",
		      ROW("retouch_pages")),
		row);
}

static void test_callees(void)
{
	const char *screen = watch(
		"-g --no-children --ignore-callees=touch_outer --fields=period,sym -s sym",
		"\\[.] touch_(pages|outer)");

	ASSERT_MATCH(screen, "^ *[1-9][0-9]* .*\\[.] touch_outer");
}

/* Whether a later screen has fewer samples for the function than an earlier. */
static bool has_fallen(const char *screens)
{
	const struct texts rows = text_grep(screens, COUNTED);

	return rows.nr > 1 &&
	       text_number(text_match(rows.at[rows.nr - 1], COUNTED)[1]) <
		       text_number(
			       text_match(rows.at[rows.nr - 2], COUNTED)[1]);
}

static void test_decay(void)
{
	struct view view = start_top("--show-nr-samples -s sym");

	AWAIT(text_match(work_and_read(&view), ROW("touch_pages")));
	ASSERT_MATCH(read_screen(&view), COUNTED);
	AWAIT(has_fallen(read_screen(&view)));
	EXPECT(has_fallen(quit(&view)));
}

static void probe_terminal(void)
{
	const int err = open_terminal();

	if (err < 0)
		skip("cannot open a pseudo-terminal, %s", strerror(-err));
}

static const struct need need_terminal = {
	.name = "terminal",
	.summary = "a pseudo-terminal",
	.remedy = "CONFIG_UNIX98_PTYS=y; mount devpts on /dev/pts",
	.probe = probe_terminal,
};

#define WATCHING                                                    \
	NEEDS(&need_perf_symbols, &need_whole_proc, &need_terminal, \
	      &need_call_chains, &need_kernel)

static const struct test_case cases[] = {
	CASE(1, functions, "perf top shows the functions that are at work",
	     WATCHING, .faults = "top:other-sort"),
	CASE(2, one_symbol, "perf top can show one symbol and its samples",
	     WATCHING, .faults = "top:ignore:--symbols"),
	CASE(3, callers, "perf top shows the callers below a function",
	     WATCHING, .faults = "top:children", .features = "callchain"),
	CASE(4, hierarchy, "perf top can nest symbols below their object",
	     WATCHING, .faults = "top:ignore:--hierarchy"),
	CASE(5, decay, "perf top fades a function that has stopped", WATCHING,
	     .faults = "top:ignore:--show-nr-samples"),
	CASE(6, columns, "perf top can show periods and relative shares",
	     WATCHING, .faults = "top:ignore:--show-total-period"),
	CASE(7, callees, "perf top can give a function its callees' samples",
	     WATCHING, .faults = "top:ignore:--ignore-callees"),
};

SUITE(76, tool_top, "Watch known work with perf top", cases, .tool = TOOL_PERF,
      .kernel_files = "tools/perf/builtin-top.c", .features = "sampling tool");

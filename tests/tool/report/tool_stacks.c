// SPDX-License-Identifier: GPL-2.0-only
/* What perf report makes of call chains that the case wrote. */
#include <string.h>

#include "case/core.h"
#include "tool/report/known_profile.h"

static const struct known_profile *with_stacks(void)
{
	return known_profile(data_file_new(), PERF_SAMPLE_CALLCHAIN, 1);
}

/* The names from one level of the stack to another, each after a space. */
static const char *path_of(const struct known_sample *sample, size_t from,
			   size_t to)
{
	struct strbuf *path = case_strbuf();

	for (size_t i = from;; i += from < to ? 1 : -1) {
		strbuf_addf(path, " %s", sample->stack[i]->name);
		if (i == to)
			return strbuf_str(path);
	}
}

static void test_children(void)
{
	const struct known_profile *profile = with_stacks();
	struct sums *self = sums_by(profile, "name", NULL), *under = sums_new();
	struct strbuf *rows = case_strbuf();

	for_each_known(sample, profile) {
		for (size_t i = 0; i < sample->depth; i++)
			sums_add(under, known_symbol(sample->stack[i]),
				 sample->data.period);
	}
	sums_sort(under);
	for (const struct sum *sum = under->at; sum < under->at + under->nr;
	     sum++)
		strbuf_addf(
			rows, "%.2f%% %.2f%% %s\n",
			percent(sum->period, self->period),
			percent(sum_of(self, sum->key + strlen("[.] "))->period,
				self->period),
			sum->key);
	EXPECT_ROWS(
		output_of("report --stdio --children -g none -s sym " KALLSYMS),
		strbuf_str(rows));
}

static const struct stack_view {
	const char *name;
	bool callers_first, periods, children;
	size_t depth;
} stack_views[] = {
	{ .name = "-gfolded,0,caller,count", true },
	{ .name = "-gfolded,0,callee,period", false, true },
	{ .name = "-gflat,0,callee,count" },
	{ .name = "-gflat,0,period --inverted", true, true },
	{ .name = "-gfolded,0,callee,count --max-stack=2", .depth = 2 },
	{ .name = "-gfolded,0,caller,count --children",
	  true,
	  .children = true },
	{ .name = "-gfolded,0,callee,period --children", false, true, true },
};
TABLE_DIMENSION(stack_view, stack_views);

/* One row for each stack in a flat or folded report: symbol, value and names. */
static const char *stacks_in(const char *report)
{
	const struct texts lines = text_lines(tidied_rows(report));
	struct strbuf *rows = case_strbuf();
	const char *symbol = "";

	for (size_t i = 0; i < lines.nr; i++) {
		const char **heading = text_match(lines.at[i], "%.*\\] (.*)");

		if (heading)
			symbol = heading[1];
		else if (text_match(lines.at[i], "^[0-9]"))
			strbuf_addf(rows, "\n%s %s", symbol, lines.at[i]);
		else
			strbuf_addf(rows, " %s", lines.at[i]);
	}
	return strbuf_str(rows);
}

static void test_lists(void)
{
	const struct stack_view *view = &stack_views[setting_of(&stack_view)];
	const struct known_profile *profile = with_stacks();
	struct strbuf *rows = case_strbuf();
	struct sums *sums = sums_new();

	for_each_known(sample, profile) {
		const size_t root =
			min(sample->depth, view->depth ?: MAX_DEPTH) - 1;

		/* Under a caller, a stack starts at that caller. */
		for (size_t i = 0; i <= (view->children ? root : 0); i++)
			sums_add(sums,
				 case_printf("%s%s", sample->stack[i]->name,
					     view->callers_first ?
						     path_of(sample, i ?: root,
							     0) :
						     path_of(sample, i, root)),
				 sample->data.period);
	}
	for (const struct sum *sum = sums->at; sum < sums->at + sums->nr;
	     sum++) {
		const int len = (int)strcspn(sum->key, " ");

		strbuf_addf(rows, "%.*s %llu%s\n", len, sum->key,
			    view->periods ? sum->period : sum->samples,
			    sum->key + len);
	}
	EXPECT_ROWS_IN_ANY_ORDER(
		stacks_in(output_of(
			"report --stdio --no-children -s sym " KALLSYMS " %s",
			view->name)),
		strbuf_str(rows));
}

DIMENSION(fractal, CHOICE(false), CHOICE(true));

/* A tree has a share at each call that takes only part of its caller's samples. */
static void test_tree(void)
{
	const bool relative = setting_of(&fractal);
	const struct known_profile *profile = with_stacks();
	const u64 total = sums_by(profile, "comm", NULL)->period;
	struct strbuf *rows = case_strbuf(), *shown = case_strbuf();
	struct sums *calls = sums_new(), *onward = sums_new();
	struct texts forks;

	for_each_known(sample, profile) {
		for (size_t i = 0; i < sample->depth; i++) {
			const char *path = case_printf(
				"%s%s", sample->comm,
				path_of(sample, sample->depth - 1, i));

			sums_add(calls, path, sample->data.period);
			/* Only at the root does a fractal count a caller's own samples. */
			if (i || sample->depth == 1)
				sums_add(onward, path, sample->data.period);
		}
	}
	for (size_t i = 0, nr = calls->nr; i < nr; i++) {
		const struct sum *call = &calls->at[i];
		const char *callee = strrchr(call->key, ' ');
		const char *caller = case_printf(
			"%.*s", (int)(callee - call->key), call->key);

		if (call->period < sum_of(calls, caller)->period)
			strbuf_addf(
				rows, "%.2f%s\n",
				percent(call->period,
					relative ?
						sum_of(onward, caller)->period :
						total),
				callee);
	}
	forks = text_grep(
		output_of(
			"report --stdio --no-children -s comm -g %s,0,caller " KALLSYMS,
			relative ? "fractal" : "graph"),
		"%--[a-z]");
	for (size_t i = 0; i < forks.nr; i++) {
		const char **fork =
			ASSERT_MATCH(forks.at[i], "--([0-9.]+)%--(.*)");

		strbuf_addf(shown, "%s %s\n", fork[1], fork[2]);
	}
	EXPECT_ROWS_IN_ANY_ORDER(strbuf_str(shown), strbuf_str(rows));
}

static void test_parent(void)
{
	const struct known_profile *profile = with_stacks();
	struct sums *sums = sums_new();

	for_each_known(sample, profile) {
		const char **parent = text_match(
			path_of(sample, 0, sample->depth - 1), " (pa[a-z]+)");

		sums_add(sums, parent ? parent[1] : "[other]",
			 sample->data.period);
	}
	EXPECT_ROWS(
		output_of(
			REPORT
			" --no-children -g none,callee -s parent --parent=^pa"),
		sums_table(sums_sort(sums), 0));
}

static void test_script(void)
{
	const struct known_profile *profile = with_stacks();
	struct strbuf *rows = case_strbuf(), *shown = case_strbuf();
	struct texts lines;

	for_each_known(sample, profile)
		strbuf_addf(rows, "%s%s\n", sample->comm,
			    path_of(sample, 0, min(sample->depth, 3UL) - 1));
	lines = text_lines(
		output_of("script -F comm,ip,sym --max-stack=3 " KALLSYMS));
	for (size_t i = 0; i < lines.nr; i++) {
		const struct texts words = text_words(lines.at[i]);

		strbuf_addf(shown, "%c%s", words.nr == 1 ? '\n' : ' ',
			    words.at[words.nr - 1]);
	}
	EXPECT_ROWS(strbuf_str(shown), strbuf_str(rows));
}

static const struct test_case cases[] = {
	CASE(1, children, "Each caller gets the share of all that it called",
	     NEEDS(&need_perf_symbols), .faults = "report:drop-row"),
	CASE(2, lists, "Flat and folded reports count each stack",
	     NEEDS(&need_perf_symbols), ACROSS(&stack_view),
	     .faults = "report:ignore:--max-stack"),
	CASE(3, tree, "Graphs and fractals have the share of each call",
	     NEEDS(&need_perf_symbols), ACROSS(&fractal),
	     .faults = "report:wrong-callee"),
	CASE(4, parent, "Samples are sorted by the caller that matches",
	     NEEDS(&need_perf_symbols), .faults = "report:ignore:--parent"),
	CASE(5, script, "perf script prints each stack to the depth asked",
	     NEEDS(&need_perf_symbols), .faults = "script:ignore:--max-stack"),
};

SUITE(68, tool_stacks, "Compare perf's call graphs with chosen stacks", cases,
      .tool = TOOL_PERF,
      .kernel_files = "tools/perf/util/callchain.c tools/perf/ui/stdio/hist.c",
      .features = "tool callchain");

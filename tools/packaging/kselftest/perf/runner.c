// SPDX-License-Identifier: GPL-2.0-only
/* The cases of tools/testing/selftests/perf_runner, as tests of perf test. */
#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/kernel.h>
#include <subcmd/exec-cmd.h>
#include <subcmd/run-command.h>

#include "runner.h"
#include "tests.h"

#define EXIT_ALL_SKIPPED 4
#define SKIP_MARK " # SKIP "
#define REASON_SIZE 128

typedef void (*line_fn)(char *line);

static char perf[PATH_MAX], runner[PATH_MAX];
static struct test_suite **suites;
static size_t nr_suites, nr_cases;
/* A test runs in a child, which can pass its reason back only through shared memory. */
static char *reasons, *reason_wanted;

static void *must(void *allocated)
{
	if (!allocated)
		err(EXIT_FAILURE, "cannot list the cases of perf-runner");
	return allocated;
}

/* Beside perf where it was built, and among its tests once installed. */
static bool find_runner(void)
{
	char *dir;

	if (!realpath("/proc/self/exe", perf))
		return false;
	dir = must(strdup(perf));
	scnprintf(runner, sizeof(runner), "%s/perf-runner", dirname(dir));
	free(dir);
	if (!access(runner, X_OK))
		return true;
	dir = must(get_argv_exec_path());
	scnprintf(runner, sizeof(runner), "%s/tests/perf-runner", dir);
	free(dir);
	return !access(runner, X_OK);
}

/* Passes each line of its output to @take, and returns its exit status or -1. */
static int call_runner(const char **argv, line_fn take)
{
	struct child_process child = { .argv = argv, .no_stdin = 1, .out = -1 };
	char *line = NULL;
	size_t size = 0;
	FILE *out;

	if (start_command(&child))
		return -1;
	out = must(fdopen(child.out, "r"));
	while (getline(&line, &size, out) > 0) {
		*strchrnul(line, '\n') = '\0';
		take(line);
	}
	free(line);
	fclose(out);
	return -finish_command(&child);
}

static void take_skip_reason(char *line)
{
	const char *mark = strstr(line, SKIP_MARK);

	if (mark)
		scnprintf(reason_wanted, REASON_SIZE, "%s",
			  mark + strlen(SKIP_MARK));
}

static int run_selector(struct test_suite *suite, int index)
{
	const struct test_case *test = &suite->test_cases[max(index, 0)];
	const char *argv[] = { runner,	   "--known",
			       "--tap",	   "--perf",
			       perf,	   "--long",
			       test->name, verbose > 0 ? "-v" : NULL,
			       NULL };
	int status;

	reason_wanted = test->priv;
	status = call_runner(argv, take_skip_reason);
	if (status == EXIT_ALL_SKIPPED)
		return TEST_SKIP;
	return status ? TEST_FAIL : TEST_OK;
}

static int skip_without_runner(struct test_suite *suite __maybe_unused,
			       int index __maybe_unused)
{
	return TEST_SKIP;
}

static void add_suite(const char *description)
{
	struct test_suite *suite = must(calloc(1, sizeof(*suite)));

	suite->desc = must(strdup(description));
	suite->test_cases = must(calloc(1, sizeof(*suite->test_cases)));
	suites = must(realloc(suites, (nr_suites + 2) * sizeof(void *)));
	suites[nr_suites++] = suite;
	suites[nr_suites] = NULL;
}

/* To the last suite. It is exclusive, or perf test would start hundreds at once. */
static struct test_case *add_case(const char *selector, const char *description)
{
	struct test_suite *suite = suites[nr_suites - 1];
	size_t nr = 0;

	while (suite->test_cases[nr].name)
		nr++;
	suite->test_cases = must(realloc(suite->test_cases,
					 (nr + 2) * sizeof(struct test_case)));
	suite->test_cases[nr] = (struct test_case){
		.name = must(strdup(selector)),
		.desc = must(strdup(description)),
		.run_case = run_selector,
		.exclusive = true,
	};
	suite->test_cases[nr + 1] = (struct test_case){};
	nr_cases++;
	return &suite->test_cases[nr];
}

/* "  3: A suite" or "  3.1: One of its cases" */
static void take_listed(char *line)
{
	const char *number = strsep(&line, ":");

	if (!line)
		return;
	number += strspn(number, " ");
	if (strchr(number, '.'))
		add_case(number, line + 1);
	else
		add_suite(line + 1);
}

/* "stat.sh: Its description". One test stands in for a script that is gone. */
static void take_replaced(char *line)
{
	const char *description = strchr(line, ' ') + 1;

	for (size_t i = 0; i < nr_suites; i++) {
		if (!strcmp(suites[i]->desc, description))
			return;
	}
	add_suite(description);
	add_case(description, description);
}

static void share_reasons(size_t first)
{
	reasons = mmap(NULL, nr_cases * REASON_SIZE, PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(reasons == MAP_FAILED ? NULL : reasons);
	for (size_t i = first; i < nr_suites; i++) {
		for (struct test_case *test = suites[i]->test_cases; test->name;
		     test++, reasons += REASON_SIZE)
			test->skip_reason = test->priv = reasons;
	}
}

struct test_suite **add_runner_test_suites(struct test_suite **scripts)
{
	const char *list[] = { runner, "list", NULL };
	const char *list_replaced[] = { runner, "--list-replaced", NULL };
	struct test_case *absent;
	size_t first;

	for (suites = scripts; suites[nr_suites];)
		nr_suites++;
	first = nr_suites;
	if (find_runner() && !call_runner(list, take_listed) &&
	    !call_runner(list_replaced, take_replaced)) {
		share_reasons(first);
		return suites;
	}
	add_suite("Cases of perf-runner");
	absent = add_case("runner", "Cases of perf-runner");
	absent->run_case = skip_without_runner;
	absent->skip_reason = "perf-runner was not built";
	return suites;
}

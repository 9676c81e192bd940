// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "report/terminal.h"
#include "results/stored_run.h"
#include "run/cli/validate.h"
#include "run/plan/part.h"
#include "util/clock.h"

/* Enough for the cases that wait for a grace period. More would add nothing. */
#define SPARE_JOBS 3

static void take_command(struct options *options)
{
	static const char *const names[] = {
		[COMMAND_LIST] = "list",
		[COMMAND_REQUISITES] = "requisites",
		[COMMAND_DOCTOR] = "doctor",
	};
	struct word_list *operands = &options->operands;

	if (options->workload) {
		options->command = COMMAND_WORKLOAD;
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(names) && operands->nr; i++) {
		if (!names[i] || !handler_of(i) ||
		    strcmp(operands->items[0], names[i]) != 0)
			continue;
		options->command = i;
		free(operands->items[0]);
		memmove(operands->items, operands->items + 1,
			--operands->nr * sizeof(char *));
		return;
	}
}

static bool take_exploring(struct options *options)
{
	const char *name = options->replay ? "--replay" : "--explore";

	if (options->seeded && !options->explore_ns)
		return complain("--seed needs --explore");
	if (options->race && !options->explore_ns && !options->replay)
		return complain("--race needs --explore or --replay");
	if (options->race && !options->disposable)
		return complain(
			"--race can crash the kernel, and so needs --disposable");
	if (!options->explore_ns && !options->replay)
		return true;
	if (!handler_of(COMMAND_EXPLORE))
		return complain("%s needs the explorer, which this build lacks",
				name);
	if (options->explore_ns && options->replay)
		return complain("give --explore or --replay, not both");
	if (options->operands.nr || options->skips.nr ||
	    options->script_dirs.nr || options->workload)
		return complain("%s runs no cases, scripts or workloads", name);
	if (options->dont_fork || options->repeats > 1)
		return complain("%s does not work with -F or -r", name);
	if (!options->seeded)
		options->seed = clock_ns(CLOCK_REALTIME) % NSEC_PER_SEC;
	options->command = COMMAND_EXPLORE;
	return true;
}

static bool check_stored_results(struct options *options)
{
	struct report_options *report = &options->report;
	const enum command command = options->command;
	const bool compares = command == COMMAND_COMPARE;
	const bool reads = compares || command == COMMAND_MERGE;
	const bool reports = command <= COMMAND_EXPLORE ||
			     command == COMMAND_MERGE;
	const size_t nr = options->operands.nr;

	if (options->two_commands || (command != COMMAND_EXPLORE &&
				      (options->explore_ns || options->replay)))
		return complain(
			"give only one of --compare, --merge, --explain, --list and --explore");
	if (command == COMMAND_EXPLAIN && !nr)
		return complain("--explain needs a case");
	if (reads && (nr < 1U + compares || nr > STORED_RUNS_MAX))
		return complain("%s takes from %u to %u files of results",
				compares ? "--compare" : "--merge",
				1 + compares, STORED_RUNS_MAX);
	if (compares && (report->json || report->junit || report->tap))
		return complain("--compare writes no JSON, JUnit or TAP");
	if ((options->baseline && !reports) ||
	    (options->html && !reports && !compares))
		return complain(
			"--baseline and --html go with a run or --merge, and --html with --compare");
	if (report->resume && command != COMMAND_RUN)
		return complain("--resume continues only a run of cases");
	/* So that --resume can be added to the command that was cut off. */
	if (report->resume && report->json &&
	    !strcmp(report->resume, report->json))
		report->json = NULL;
	report->keeps_json = options->baseline || options->html;
	return true;
}

/* Logs, streamed results and the name of perf all ask for perf's text. */
static enum view default_view(const struct options *options)
{
	const struct report_options *report = &options->report;
	const bool seen = options->command == COMMAND_DOCTOR ?
				  on_terminal() && isatty(STDOUT_FILENO) :
				  on_terminal();

	if (report->verbose || report->stream || report->as_perf)
		return VIEW_LONG;
	/* A guest's launcher passes the output on through pipes. */
	return seen || getenv("PERF_RUNNER_TERMINAL") ? VIEW_SHORT : VIEW_LONG;
}

bool options_validate(struct options *options)
{
	if (options->command == COMMAND_RUN && !take_exploring(options))
		return false;
	if (options->command == COMMAND_RUN)
		take_command(options);
	if (options->dont_fork) {
		options->jobs = 1;
		options->policy.timeout_ns = 0;
	}
	if (!options->jobs) {
		options->jobs = min(machine_allowed_cpus(), JOBS_MAX);
		options->spare_jobs = SPARE_JOBS;
	}
	if (options->diff && (options->command == COMMAND_EXPLORE ||
			      options->command == COMMAND_COMPARE ||
			      options->command == COMMAND_MERGE))
		return complain(
			"--diff selects cases, which this command does not");
	options->report.view = options->report.view ?: default_view(options);
	if (options->record_ctl && !options->workload)
		return complain("--record-ctl needs -w");
	if (options->builtins && !options->tools[TOOL_PERF])
		return complain("--builtins needs --perf");
	return options->command >= COMMAND_LIST_WORKLOADS ||
	       check_stored_results(options);
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command line asks for. */
#ifndef RUN_PLAN_OPTIONS_H
#define RUN_PLAN_OPTIONS_H

#include "report/report.h"
#include "run/judge/verdict.h"

/* Never 2, which is a skip to perf and a failure to kselftest. */
enum exit_code {
	EXIT_CODE_OK = 0,
	EXIT_CODE_FAILED = 1,
	EXIT_CODE_ALL_SKIPPED = 4,
	EXIT_CODE_USAGE = 129,
};

enum command {
	COMMAND_RUN,
	COMMAND_EXPLORE, /* or replay */
	COMMAND_COMPARE,
	COMMAND_MERGE,
	COMMAND_EXPLAIN,
	COMMAND_LIST,
	COMMAND_REQUISITES,
	COMMAND_DOCTOR,
	COMMAND_WORKLOAD,
	COMMAND_LIST_WORKLOADS,
	COMMAND_LIST_REPLACED,
	COMMAND_HELP,
	COMMAND_VERSION,
};

struct options {
	enum command command;
	bool two_commands; /* were asked for */
	struct word_list operands; /* selectors, files or arguments */
	struct word_list skips;
	struct word_list required;
	struct word_list xfail_files;
	struct word_list script_dirs;
	unsigned int shard; /* from 1 */
	unsigned int nr_shards;
	unsigned int jobs;
	unsigned int spare_jobs; /* more, for the cases that wait */
	unsigned int repeats;
	bool builtins;
	bool mark_kernel_log;
	bool disposable;
	bool dont_fork;
	bool fail_fast;
	u64 explore_ns;
	u64 seed;
	bool seeded;
	bool race;
	const char *baseline;
	const char *diff;
	const char *html;
	const char *replay;
	const char *artifacts;
	const char *tools[NR_TOOLS];
	const char *workload;
	const char *record_ctl;
	struct policy policy;
	struct report_options report;
	struct strbuf rerun;
};

#endif

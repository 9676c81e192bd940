/* SPDX-License-Identifier: GPL-2.0-only */
/* What the runner can be asked to do. Each returns the exit code. */
#ifndef RUN_CLI_COMMANDS_H
#define RUN_CLI_COMMANDS_H

#include "run/judge/xfail_parse.h"
#include "run/plan/resume.h"

/* @resumption may be NULL. */
int command_run(const struct options *options, const struct plan *plan,
		const struct resumption *resumption);
int command_compare(const struct options *options);
int command_merge(const struct options *options);
int command_explain(const struct plan *plan, const struct xfail_list *bugs);
/* @rows are the entries of the explorer's suite. */
int command_explore(const struct options *options, const struct entry *rows);
int command_list(const struct options *options, const struct plan *plan);
int command_doctor(const struct options *options, const struct plan *plan);
int command_workload(const struct options *options);
void list_workloads(struct strbuf *out);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* --require: a need counts as met only if a probe has shown it. */
#ifndef RUN_EXEC_REQUIREMENT_H
#define RUN_EXEC_REQUIREMENT_H

#include "results/stored.h"
#include "run/plan/need_set.h"

/*
 * Probes each required need, but for those that a case has been failed for, and
 * lists the unmet ones in @ending.
 */
void requirements_check(const struct policy *policy,
			const struct need_set *reported, struct ending *ending);

/* Likewise for stored results, which must show it. It applies @policy to them. */
void requirements_check_stored(const struct policy *policy,
			       struct stored_run *runs, size_t nr);

/* The tool that was not given, if only its cases have @need; else TOOL_NONE. */
enum suite_tool need_lacks_tool(const struct need *need);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* --require for stored results, which must show that each need was met. */
#ifndef RUN_CLI_STORED_NEEDS_H
#define RUN_CLI_STORED_NEEDS_H

#include "results/stored_run.h"
#include "run/judge/verdict.h"

/* Applies @policy to each result, and lists unmet needs in the first ending. */
void requirements_check_stored(const struct policy *policy,
			       struct stored_run *runs, size_t nr);

#endif

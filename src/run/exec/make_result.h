/* SPDX-License-Identifier: GPL-2.0-only */
/* From the last attempt of a case to the result that the reports show. */
#ifndef RUN_EXEC_MAKE_RESULT_H
#define RUN_EXEC_MAKE_RESULT_H

#include "results/stored_run.h"
#include "run/exec/supervisor.h"
#include "run/plan/options.h"

/* @result has its entry and attempts already. @outcome may be NULL. */
void make_result(struct result *result, const struct verdict *verdict,
		 const struct outcome *outcome, const struct options *options);
/* Of one that is skipped or cannot run, or that has an @earlier result or death. */
void make_unstarted_result(struct result *result,
			   const struct stored_result *earlier);

/* Unless it has that one. */
void result_add_signature(struct result *result, const char *signature);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Known failures: which entries hold for a case, and what they describe. */
#ifndef RUN_PLAN_XFAIL_H
#define RUN_PLAN_XFAIL_H

#include "run/judge/verdict.h"
#include "run/judge/xfail_parse.h"
#include "run/plan/catalog.h"

/* The entries then point into @list. Complains and returns false on bad input. */
bool xfail_load(const char *path, struct xfail_list *list,
		struct catalog *catalog);

/* The list of --known. A program with a table of its own may define another. */
const char *shipped_failures(void);
extern struct xfail_list shipped_xfails;
void xfail_load_shipped(struct catalog *catalog);

/* Whether it says which failure it means. */
bool xfail_is_specific(const struct xfail *xfail);
/* The first of @xfails that describes all that went wrong, or NULL. */
const struct xfail *xfail_find(const struct xfail_refs *xfails,
			       const struct verdict *verdict,
			       const struct facts *facts,
			       const struct result *result);
/* Whether an entry of @list that is in force names this very warning. */
bool xfail_names_warning(const struct xfail_list *list,
			 const struct kernel_warning *warning);

#endif

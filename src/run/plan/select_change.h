/* SPDX-License-Identifier: GPL-2.0-only */
/* --diff: the cases that run what a patch changes. */
#ifndef RUN_PLAN_SELECT_CHANGE_H
#define RUN_PLAN_SELECT_CHANGE_H

#include "run/plan/catalog.h"

/*
 * Adds @selectors for the diff at @path, which is "-" for stdin, and says on
 * stderr how it chose. Or complains, and returns false.
 */
bool select_change(const struct catalog *catalog, const char *path,
		   struct word_list *selectors);

#endif

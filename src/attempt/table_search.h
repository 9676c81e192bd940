/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding suites, cases and needs by name. */
#ifndef ATTEMPT_TABLE_SEARCH_H
#define ATTEMPT_TABLE_SEARCH_H

#include "attempt/table.h"

/* These return NULL if there is none. @suite may be NULL. */
const struct suite *suite_named(const char *name);
const struct test_case *case_named(const struct suite *suite, const char *name);
const struct need *need_named(const char *name);

/* The need @name, if @need is that or implies it; else NULL. */
const struct need *need_rests_on(const struct need *need, const char *name);
/* Whether any need of @test does. @test may be NULL. */
bool case_has_need(const struct test_case *test, const char *name);

#endif

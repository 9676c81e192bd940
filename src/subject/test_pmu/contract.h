/* SPDX-License-Identifier: GPL-2.0-only */
/* What struct pmu promises a driver about the calls that it gets. */
#ifndef SUBJECT_TEST_PMU_CONTRACT_H
#define SUBJECT_TEST_PMU_CONTRACT_H

#include "test_pmu/abi.h"
#include "util/base.h"

struct calls {
	const struct test_pmu_call *at;
	size_t nr;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @call is declared. */
#define for_each_call(call, calls)                          \
	for (const struct test_pmu_call *call = (calls).at; \
	     call != (calls).at + (calls).nr; call++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct breach {
	const char *rule; /* NULL if there is none */
	size_t nth; /* of the call */
};

/* The first in @calls, which start and end with no event on a PMU. */
struct breach find_breach(struct calls calls);
/* Fails the case for it, and logs the calls before it. It is no evidence. */
void check_contract(struct calls calls);

#endif

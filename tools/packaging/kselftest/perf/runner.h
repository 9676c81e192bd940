/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERF_TESTS_RUNNER_H
#define PERF_TESTS_RUNNER_H

struct test_suite;

/* Appends the suites of perf-runner to @scripts, a NULL-terminated array that it reallocates. */
struct test_suite **add_runner_test_suites(struct test_suite **scripts);

#endif

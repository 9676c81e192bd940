// SPDX-License-Identifier: GPL-2.0-only
/* The table of verdicts, and the retry policy. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "harness/unit.h"
#include "run/judge/verdict.h"
#include "util/clock.h"

#define PASSED .end = ATTEMPT_COMPLETED, .checks = 1
#define STARVED .end = ATTEMPT_STARVED, .reason = "missing output"
#define ABSENT .end = ATTEMPT_SKIPPED, .reason = "no PMU", .need = "pmu"
#define EXITED(code) .wait_status = W_EXITCODE(code, 0)

static const struct policy usual = { .max_attempts = 30,
				     .timeout_ns = 1500 * NSEC_PER_MSEC };

static void expect_final(struct facts facts, unsigned int attempt,
			 const struct policy *policy, enum status status,
			 const char *reason)
{
	const struct verdict verdict = verdict_of(&facts, attempt, policy);

	assert_string_equal(verdict.reason, reason);
	assert_int_equal(verdict.status, status);
	assert_false(verdict.retry);
}

static const struct {
	struct facts facts;
	const char *reason;
} failures[] = {
	{ { .end = ATTEMPT_FAILED, .reason = "wrong" }, "wrong" },
	{ { .end = ATTEMPT_FAILED }, "a check failed" },
	{ { .end = ATTEMPT_COMPLETED }, "made no check" },
	{ { .checks = 1 }, "exited early with status 0" },
	{ { PASSED, EXITED(3) }, "exit status 3" },
	{ { PASSED, EXITED(2) }, "exit status 2" },
	{ { PASSED, .wait_status = SIGSEGV }, "killed by SIGSEGV" },
	{ { PASSED, .wait_status = 40 }, "killed by signal 40" },
	{ { PASSED, .timed_out = true, .left_behind = 1 },
	  "timed out after 1.5 s" },
	{ { PASSED, .left_behind = 1 }, "left 1 process behind" },
	{ { PASSED, .unkillable = 1 }, "left a process that cannot be killed" },
	{ { PASSED, .supervisor_died = true }, "its supervisor died" },
	{ { PASSED, .journal_corrupt = true }, "overwrote its journal" },
	{ { PASSED, .undo_error = EIO },
	  "cannot undo its changes, Input/output error" },
	{ { .start_error = EIO }, "cannot be started, Input/output error" },
	{ { ABSENT, .left_behind = 2 }, "left 2 processes behind" },
	{ { ABSENT, .wait_status = SIGABRT }, "killed by SIGABRT" },
	{ { STARVED, .left_behind = 1 }, "left 1 process behind" },
	{ { STARVED, .wait_status = SIGBUS }, "killed by SIGBUS" },
	{ { STARVED, .timed_out = true }, "timed out after 1.5 s" },
	{ { .end = ATTEMPT_FAILED, .reason = "wrong", .undo_error = EIO },
	  "wrong, cannot undo its changes, Input/output error" },
	{ { .kind = KIND_PROGRAM, EXITED(1) }, "exit status 1" },
	{ { .kind = KIND_PROGRAM, EXITED(4) }, "exit status 4" },
	{ { .kind = KIND_PROGRAM, .wait_status = SIGINT }, "killed by SIGINT" },
	{ { .kind = KIND_PROGRAM, .timed_out = true },
	  "timed out after 1.5 s" },
};

static void failures_are_never_retried(void **state UNUSED)
{
	for (size_t i = 0; i < ARRAY_SIZE(failures); i++)
		expect_final(failures[i].facts, 1, &usual, STATUS_FAILED,
			     failures[i].reason);
}

static void passes_and_skips(void **state UNUSED)
{
	expect_final((struct facts){ .start_error = EMFILE }, 1, &usual,
		     STATUS_SKIPPED, "too few file descriptors");
	expect_final((struct facts){ PASSED }, 1, &usual, STATUS_SUCCESS, "");
	expect_final((struct facts){ ABSENT }, 1, &usual, STATUS_SKIPPED,
		     "no PMU");
	expect_final((struct facts){ .kind = KIND_PROBE,
				     .end = ATTEMPT_COMPLETED },
		     1, &usual, STATUS_SUCCESS, "");
	expect_final((struct facts){ .kind = KIND_PROGRAM, .left_behind = 1 },
		     1, &usual, STATUS_SUCCESS, "");
	expect_final((struct facts){ .kind = KIND_PROGRAM, EXITED(2) }, 1,
		     &usual, STATUS_SKIPPED, "no reason given");
}

static void starvation_is_retried_up_to_the_bound(void **state UNUSED)
{
	const struct facts starved = { STARVED };

	for (unsigned int attempt = 1; attempt < 30; attempt++)
		assert_true(verdict_of(&starved, attempt, &usual).retry);
	expect_final(starved, 30, &usual, STATUS_FAILED,
		     "missing output, attempted 30 times");
	expect_final(starved, 1, &(struct policy){ .max_attempts = 1 },
		     STATUS_FAILED, "missing output, attempted 1 time");
}

static void a_retry_is_always_visible(void **state UNUSED)
{
	const struct policy strict = { .max_attempts = 30, .fail_flaky = true };
	const struct facts passed = { PASSED };

	expect_final(passed, 30, &usual, STATUS_SUCCESS, "attempted 30 times");
	expect_final(passed, 1, &strict, STATUS_SUCCESS, "");
	expect_final(passed, 2, &strict, STATUS_FAILED,
		     "flaky, attempted 2 times");
}

static void a_requirement_covers_what_it_implies(void **state UNUSED)
{
	const struct need events = { .name = "events" };
	const struct need pmu = { .name = "pmu", .implies = &events };
	const struct need precise = { .name = "precise", .implies = &pmu };
	const struct need *required[] = { &pmu, NULL };
	const struct policy policy = { .required = required };
	const struct facts absent = { ABSENT };

	expect_final(absent, 1, &policy, STATUS_FAILED,
		     "pmu is required, no PMU");
	required[0] = &precise;
	expect_final(absent, 1, &policy, STATUS_FAILED,
		     "precise is required, no PMU");
	required[0] = &events;
	expect_final(absent, 1, &policy, STATUS_SKIPPED, "no PMU");
}

static void a_requirement_covers_the_descriptors_of_its_cases(
	void **state UNUSED)
{
	const struct need events = { .name = "events" };
	const struct need pmu = { .name = "pmu", .implies = &events };
	struct policy policy = { .required = (const struct need *[]){ &events,
								      NULL },
				 .test = &(struct test_case){ NEEDS(&pmu) } };
	const struct facts facts = { .start_error = EMFILE };

	expect_final(facts, 1, &policy, STATUS_FAILED,
		     "events is required, too few file descriptors");
	policy.test = &(struct test_case){};
	expect_final(facts, 1, &policy, STATUS_SKIPPED,
		     "too few file descriptors");
}

static void some_failures_have_no_excuse(void **state UNUSED)
{
	static const struct facts inexcusable[] = {
		{ PASSED, .unkillable = 1 },
		{ PASSED, .undo_error = EIO },
		{ .timed_out = true, .in_probe = true },
		{ .start_error = EIO },
	};

	for (size_t i = 0; i < ARRAY_SIZE(inexcusable); i++)
		assert_true(verdict_of(&inexcusable[i], 1, &usual).inexcusable);
	assert_false(verdict_of(&(struct facts){ .timed_out = true }, 1, &usual)
			     .inexcusable);
}

/* The child cannot tell the case, which goes on to starve or skip. */
static void a_check_that_failed_in_a_child_stands(void **state UNUSED)
{
	expect_final(
		(struct facts){ STARVED,
				.failures = { 1, .reasons = { "wrong" } } },
		1, &usual, STATUS_FAILED, "wrong");
	expect_final(
		(struct facts){ ABSENT,
				.failures = { 1, .reasons = { "wrong" } } },
		1, &usual, STATUS_FAILED, "wrong");
}

static void a_journal_is_distrusted(void **state UNUSED)
{
	struct attempt_journal journal;
	struct facts facts = {};

	memset(&journal, 0xff, sizeof(journal));
	facts_from_journal(&facts, &journal);
	assert_true(facts.journal_corrupt);

	journal.end = ATTEMPT_FAILED;
	facts_from_journal(&facts, &journal);
	assert_int_equal(strlen(facts.reason), REASON_SIZE - 1);
	assert_int_equal(strlen(facts.need), NEED_NAME_SIZE - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failures_are_never_retried),
		cmocka_unit_test(passes_and_skips),
		cmocka_unit_test(starvation_is_retried_up_to_the_bound),
		cmocka_unit_test(a_retry_is_always_visible),
		cmocka_unit_test(a_requirement_covers_what_it_implies),
		cmocka_unit_test(
			a_requirement_covers_the_descriptors_of_its_cases),
		cmocka_unit_test(some_failures_have_no_excuse),
		cmocka_unit_test(a_check_that_failed_in_a_child_stands),
		cmocka_unit_test(a_journal_is_distrusted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

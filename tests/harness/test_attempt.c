// SPDX-License-Identifier: GPL-2.0-only
/* How checks, needs and deferred releases come to an attempt's journal. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attempt/attempt.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "case/needs.h"
#include "case/resources.h"
#include "case/workloads.h"
#include "subject/scratch.h"

/* cmocka has a skip() of its own. */
static void absent_probe(void)
{
	skip("the base is absent");
}

#include "harness/unit.h"
#include "workloads/wait.h"

static struct attempt_journal journal;
static char trail[64];

static void attempt(void (*run)(void), const struct need *need)
{
	const struct test_case test = { .run = run, NEEDS(need) };

	memset(&journal, 0, sizeof(journal));
	memset(trail, 0, sizeof(trail));
	attempt_run(&test, &journal);
}

static void expect_end(enum attempt_end end, const char *reason)
{
	assert_string_equal(journal.reason, reason);
	assert_int_equal(journal.end, end);
}

static void mark(void *letter)
{
	trail[strlen(trail)] = *(const char *)letter;
}

static void fails_twice(void)
{
	defer(mark, "a");
	defer(mark, "b");
	EXPECT_EQ(1 + 1, 3);
	mark("1");
	ASSERT_EQ(4, 5);
	mark("2");
}

static void the_first_failure_is_the_reason(void **state UNUSED)
{
	attempt(fails_twice, NULL);
	expect_end(ATTEMPT_FAILED, "expected 1 + 1 == 3, got 2 and 3");
	assert_string_equal(trail, "1ba");
}

static void starves(void)
{
	RETRY_IF_FEWER(50, 50);
	mark("1");
	RETRY_IF_FEWER(49, 50);
}

static void fails_then_starves(void)
{
	EXPECT(false);
	starves();
}

static void fails_then_skips(void)
{
	EXPECT(false);
	skip_if_limited(-EMFILE);
}

static void a_failure_is_never_retried_or_skipped(void **state UNUSED)
{
	attempt(starves, NULL);
	expect_end(ATTEMPT_STARVED, "missing output");
	assert_string_equal(trail, "1");
	attempt(fails_then_starves, NULL);
	expect_end(ATTEMPT_FAILED, "expected false");
	attempt(fails_then_skips, NULL);
	expect_end(ATTEMPT_FAILED, "expected false");
}

static void every_check_fails(void)
{
	const bool held[] = {
		EXPECT_EQ(-1, ~0ULL),	   EXPECT_NE(1, 1),
		EXPECT_LT(1, 1),	   EXPECT_LE(2, 1),
		EXPECT_GT(-1, 0ULL),	   EXPECT_GE(1, 2),
		EXPECT_BETWEEN(0, 1, 2),   EXPECT_BETWEEN(3, 1, 2),
		EXPECT_SHARE(89, 100, 90), EXPECT_SHARE(0, 0, 0),
		EXPECT_STREQ(NULL, ""),	   EXPECT_STREQ("a", "b"),
		EXPECT_CONTAINS("a", "b"), EXPECT_MEMEQ("ab", "ac", 2),
		EXPECT_ERRNO(0, EIO),	   EXPECT_ERRNO(-EPERM, EIO),
		EXPECT_OK(-EIO),	   EXPECT_PTR(NULL),
	};

	mark(memchr(held, true, sizeof(held)) ? "y" : "n");
}

static void every_check_holds(void)
{
	EXPECT_LT(-1, 0ULL);
	EXPECT_BETWEEN(1, 1, 1);
	EXPECT_SHARE(90, 100, 90);
	EXPECT_ERRNO(-EIO, EIO);
	EXPECT_OK(3);
	MUST(0);
}

static void checks_compare_by_value(void **state UNUSED)
{
	attempt(every_check_fails, NULL);
	assert_string_equal(trail, "n");
	attempt(every_check_holds, NULL);
	expect_end(ATTEMPT_COMPLETED, "");
	assert_int_equal(journal.checks, 5);
}

static int kind_of_assertion;

static void asserts_falsely(void)
{
	switch (kind_of_assertion) {
	case 0:
		ASSERT_BETWEEN(3, 1, 2);
		break;
	case 1:
		ASSERT_SHARE(89, 100, 90);
		break;
	case 2:
		ASSERT_STREQ("a", "b");
		break;
	case 3:
		ASSERT_CONTAINS("a", "b");
		break;
	case 4:
		ASSERT_MEMEQ("ab", "ac", 2);
		break;
	default:
		ASSERT_ERRNO(0, EIO);
	}
	mark("1");
}

static void an_assertion_ends_the_case(void **state UNUSED)
{
	for (kind_of_assertion = 0; kind_of_assertion < 6;
	     kind_of_assertion++) {
		attempt(asserts_falsely, NULL);
		assert_int_equal(journal.end, ATTEMPT_FAILED);
		assert_string_equal(trail, "");
	}
}

static int open_nothing(void)
{
	return open("/no/such", O_RDONLY);
}

static void expect_none(const bool *held, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (held[i])
			snprintf(trail, sizeof(trail), "check %zu held", i);
	}
}

static void numbers_lose_nothing(void)
{
	const bool held[] = {
		EXPECT_EQ(0.9, 0),	     EXPECT_LE(1.5, 1),
		EXPECT_GE(-0.5, 0),	     EXPECT_NE(NAN, 0),
		EXPECT_EQ(NAN, NAN),	     EXPECT_BETWEEN(0.5, 0.9, 1.1),
		EXPECT_EQ(~0ULL, ~0ULL - 1), EXPECT_NE(~0ULL, -1),
		EXPECT_NE(-1, ~0U),	     EXPECT_GE(1ULL - 2, 0),
		EXPECT_SHARE(-1, 100, 90),   EXPECT_SHARE(1ULL - 2, 100, 90),
		EXPECT_SHARE(99, 100, 99.5), EXPECT_SHARE(1, 1ULL << 63, 90),
	};

	expect_none(held, ARRAY_SIZE(held));
}

static void errors_are_seen(void)
{
	const pthread_t self = pthread_self();
	bool held[8];
	size_t nr = 0;

	errno = 0;
	held[nr++] = EXPECT_OK(sys_result(-1));
	held[nr++] = EXPECT_ERRNO(open("/no/such", 0), EPERM);
	errno = ENOENT;
	held[nr++] = EXPECT_ERRNO(open_nothing(), EPERM);
	errno = ENOENT;
	held[nr++] = EXPECT_ERRNO(sys_result(-1), EPERM);
	held[nr++] = EXPECT_OK(pthread_join(self, NULL));
	held[nr++] = EXPECT_OK(sys_result(pthread_join(self, NULL)));
	held[nr++] = EXPECT_OK(posix_fadvise(-1, 0, 0, 0));
	held[nr++] = EXPECT_OK((u32)-EIO);
	expect_none(held, nr);
}

static long refuse(long unused UNUSED)
{
	return -EPERM;
}

static void sound_uses_hold(void)
{
	EXPECT_GT(0.9, 0);
	EXPECT_NE(~0ULL, ~0ULL - 1);
	EXPECT_GE(0xffffffff81000000, 1);
	EXPECT_SHARE(1ULL << 62, 1ULL << 62, 100);
	errno = ENOENT;
	EXPECT_ERRNO(-EPERM, EPERM);
	EXPECT_ERRNO(-errno, ENOENT);
	errno = EPERM;
	EXPECT_ERRNO(sys_result(-1), EPERM);
	EXPECT_ERRNO(sys_result(open_nothing()), ENOENT);
	EXPECT_ERRNO(pthread_join(pthread_self(), NULL), EDEADLK);
	EXPECT_OK(pthread_kill(pthread_self(), 0));
	EXPECT_EQ(MUST(MUST(EDEADLK)), EDEADLK);
	EXPECT_ERRNO(workload_do(workload_new(), refuse, open_nothing()),
		     EPERM);
	ASSERT_PTR(trail);
}

static void must_signal(void)
{
	MUST(pthread_kill(pthread_self(), -1));
}

static void must_open(void)
{
	errno = 0;
	MUST(open_nothing());
}

static void asserts_mapping(void)
{
	const void *mapping = MAP_FAILED;

	ASSERT_PTR(mapping);
}

static void counts_an_error(void)
{
	RETRY_IF_FEWER(-EIO, 1);
}

static void no_conversion_makes_a_check_hold(void **state UNUSED)
{
	static const struct {
		void (*run)(void);
		const char *reason;
	} rows[] = {
		{ numbers_lose_nothing, "expected 0.9 == 0, got 0.9 and 0" },
		{ errors_are_seen,
		  "expected success from sys_result(-1), got EPERM" },
		{ must_signal,
		  "pthread_kill(pthread_self(), -1) gave EINVAL (Invalid argument)" },
		{ must_open,
		  "open_nothing() gave ENOENT (No such file or directory)" },
		{ asserts_mapping, "mapping is MAP_FAILED" },
		{ counts_an_error, "expected -EIO to be a count, got -5" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		attempt(rows[i].run, NULL);
		assert_string_equal(trail, "");
		expect_end(ATTEMPT_FAILED, rows[i].reason);
	}
	attempt(sound_uses_hold, NULL);
	expect_end(ATTEMPT_COMPLETED, "");
}

static void checking_probe(void)
{
	EXPECT(true);
	mark("p");
}

static void broken_probe(void)
{
	MUST(-EIO);
}

static void does_nothing(void)
{
	mark("c");
}

static void a_starved_probe_is_not_the_case(void **state UNUSED)
{
	attempt(does_nothing,
		&(struct need){ .name = "slow", .probe = starves });
	expect_end(ATTEMPT_STARVED, "missing output");
	assert_true(journal.in_probe);
	attempt(starves,
		&(struct need){ .name = "met", .probe = checking_probe });
	expect_end(ATTEMPT_STARVED, "missing output");
	assert_false(journal.in_probe);
}

static void needs_decide_before_the_case(void **state UNUSED)
{
	const struct need absent = { .name = "base", .probe = absent_probe };
	const struct need above = { .name = "above",
				    .implies = &absent,
				    .probe = checking_probe };

	attempt(does_nothing, &above);
	expect_end(ATTEMPT_SKIPPED, "the base is absent");
	assert_string_equal(journal.need, "base");
	assert_string_equal(trail, "");

	attempt(does_nothing,
		&(struct need){ .name = "met", .probe = checking_probe });
	assert_string_equal(trail, "pc");
	assert_int_equal(journal.checks, 0);

	attempt(does_nothing,
		&(struct need){ .name = "odd", .probe = broken_probe });
	expect_end(
		ATTEMPT_FAILED,
		"the probe for odd broke, -EIO gave EIO (Input/output error)");

	attempt(absent_probe, NULL);
	expect_end(ATTEMPT_FAILED,
		   "skipped outside a probe, for the base is absent");
}

static void leaves_files(void)
{
	MUST_SYS(mkdir(case_printf("%s/inner", scratch_dir()), 0700));
	FAIL("on purpose");
}

static void undo_removes_what_a_failed_case_made(void **state UNUSED)
{
	const char *path = journal.undo.entries[0].text;

	attempt(leaves_files, NULL);
	assert_int_equal(access(path, F_OK), 0);
	assert_int_equal(undo_all(&journal.undo), 0);
	assert_int_equal(access(path, F_OK), -1);
}

static pid_t grandchild;

static void leaves_a_family_blocked(void)
{
	struct workload *task = workload_fork(workload_thread(workload_new()));

	grandchild = task->pid;
	workload_start(task, wait_for_ever, 0);
}

static void loses_its_workload(void)
{
	workload_do(workload_new(), burn_then_exit, 0);
}

static void workloads_end_with_the_case(void **state UNUSED)
{
	attempt(leaves_a_family_blocked, NULL);
	expect_end(ATTEMPT_COMPLETED, "");
	assert_int_equal(getpgid(grandchild), -1);
	attempt(loses_its_workload, NULL);
	expect_end(ATTEMPT_FAILED, "the workload exited unasked");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_failure_is_the_reason),
		cmocka_unit_test(a_failure_is_never_retried_or_skipped),
		cmocka_unit_test(checks_compare_by_value),
		cmocka_unit_test(an_assertion_ends_the_case),
		cmocka_unit_test(no_conversion_makes_a_check_hold),
		cmocka_unit_test(a_starved_probe_is_not_the_case),
		cmocka_unit_test(needs_decide_before_the_case),
		cmocka_unit_test(undo_removes_what_a_failed_case_made),
		cmocka_unit_test(workloads_end_with_the_case),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

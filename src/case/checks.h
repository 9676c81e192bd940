/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Checks. EXPECT_* lets the case go on after a failure and ASSERT_* ends it;
 * both count towards the one check that Success needs. MUST* is for set-up: it
 * ends the case on an error, and proves nothing otherwise.
 */
#ifndef CASE_CHECKS_H
#define CASE_CHECKS_H

#include <errno.h>

#include "case/check_support.h"

/* Adds a line to the log, which is shown on failure and under -vv. */
PRINTF(1, 2) void note(const char *fmt, ...);

/* Turns the -1 and errno of a libc call into -errno. */
static inline long sys_result(long result)
{
	return result == -1 && errno ? -errno : result;
}

/*
 * Each EXPECT yields whether it held. The actual value comes first. Numbers of
 * any type compare by value, and nothing holds for a NaN.
 */
#define EXPECT(cond) check_true(SITE(#cond), cond)
#define EXPECT_EQ(a, b) check_relation(SITE(#a " == " #b), a, IS_EQ, b)
#define EXPECT_NE(a, b) check_relation(SITE(#a " != " #b), a, IS_NE, b)
#define EXPECT_LT(a, b) check_relation(SITE(#a " < " #b), a, IS_LT, b)
#define EXPECT_LE(a, b) check_relation(SITE(#a " <= " #b), a, IS_LE, b)
#define EXPECT_GT(a, b) check_relation(SITE(#a " > " #b), a, IS_GT, b)
#define EXPECT_GE(a, b) check_relation(SITE(#a " >= " #b), a, IS_GE, b)
/* Both ends are included. */
#define EXPECT_BETWEEN(value, low, high) \
	check_between(SITE(#value), value, low, high)
/* At least @percent of @whole, which must not be 0. */
#define EXPECT_SHARE(part, whole, percent) \
	check_share(SITE(#part " of " #whole), part, whole, percent)
#define EXPECT_STREQ(actual, expected) \
	check_string(SITE(#actual), actual, expected)
#define EXPECT_CONTAINS(text, part) check_substring(SITE(#text), text, part)
#define EXPECT_MEMEQ(actual, expected, size) \
	check_bytes(SITE(#actual " equals " #expected), actual, expected, size)
/* Neither NULL nor MAP_FAILED. */
#define EXPECT_PTR(pointer) CHECK_POINTER(#pointer, pointer)
/*
 * For a call that returns -errno, or is to pthread_*() or the like. Wrap any
 * other libc call in sys_result(), and negate a pthread error that was stored.
 */
#define EXPECT_ERRNO(result, expected) CHECK_CALL(#result, result, expected)
#define EXPECT_OK(result) CHECK_CALL(#result, result, 0)

#define ASSERT(cond)                                    \
	((cond) ? (void)check_true(SITE(#cond), true) : \
		  FAIL("expected %s", #cond))
#define ASSERT_EQ(a, b) OR_END(check_relation(SITE(#a " == " #b), a, IS_EQ, b))
#define ASSERT_NE(a, b) OR_END(check_relation(SITE(#a " != " #b), a, IS_NE, b))
#define ASSERT_LT(a, b) OR_END(check_relation(SITE(#a " < " #b), a, IS_LT, b))
#define ASSERT_LE(a, b) OR_END(check_relation(SITE(#a " <= " #b), a, IS_LE, b))
#define ASSERT_GT(a, b) OR_END(check_relation(SITE(#a " > " #b), a, IS_GT, b))
#define ASSERT_GE(a, b) OR_END(check_relation(SITE(#a " >= " #b), a, IS_GE, b))
#define ASSERT_BETWEEN(value, low, high) \
	OR_END(check_between(SITE(#value), value, low, high))
#define ASSERT_SHARE(part, whole, percent) \
	OR_END(check_share(SITE(#part " of " #whole), part, whole, percent))
#define ASSERT_STREQ(actual, expected) \
	OR_END(check_string(SITE(#actual), actual, expected))
#define ASSERT_CONTAINS(text, part) \
	OR_END(check_substring(SITE(#text), text, part))
#define ASSERT_MEMEQ(actual, expected, size)                           \
	OR_END(check_bytes(SITE(#actual " equals " #expected), actual, \
			   expected, size))
#define ASSERT_PTR(pointer) OR_END(CHECK_POINTER(#pointer, pointer))
#define ASSERT_ERRNO(result, expected) \
	OR_END(CHECK_CALL(#result, result, expected))
#define ASSERT_OK(result) OR_END(CHECK_CALL(#result, result, 0))

#define FAIL(...) (check_failed(SITE(""), __VA_ARGS__), case_end())

/*
 * Says that a known bug breaks @check. @ids names folders of fixtures/bugs, with
 * spaces between. Their records give the cases, the releases and the wrong values.
 */
#define XFAIL(ids, check)                             \
	({                                            \
		const char *const xfail_bugs = (ids); \
		check;                                \
	})

/* Yield the result of a call that returns -errno, or for libc -1. */
#define MUST(call) check_setup_call(SITE(#call), CALL_RESULT(#call, call, 0))
#define MUST_SYS(call) \
	check_setup_call(SITE(#call), CALL_RESULT(#call, sys_result(call), 0))

/*
 * Ends the attempt, to be tried again: only for evidence that chance can
 * withhold, never for exact work. A literal may follow, to say what was missing.
 */
#define RETRY_IF_FEWER(have, want, ...)                                      \
	starve_if_fewer(SITE(#have), CHECK_NUMBER(have), CHECK_NUMBER(want), \
			"" __VA_ARGS__)

/* Polls for something that the kernel gives no way to wait on. */
#define AWAIT(cond)                                                \
	do {                                                       \
		u64 await_deadline = 0;                            \
		while (!(cond))                                    \
			await_pause(SITE(#cond), &await_deadline); \
	} while (0)

#endif

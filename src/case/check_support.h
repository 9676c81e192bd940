/* SPDX-License-Identifier: GPL-2.0-only */
/* What the macros of checks.h are made of, and a new kind of check too. */
#ifndef CASE_CHECK_SUPPORT_H
#define CASE_CHECK_SUPPORT_H

#include "case/call_result.h"

struct check_site {
	const char *file;
	int line;
	const char *text;
	const char *bugs; /* from XFAIL() */
};

enum relation {
	IS_EQ,
	IS_NE,
	IS_LT,
	IS_LE,
	IS_GT,
	IS_GE
};

/* For arithmetic on operands that must not wrap. */
#ifdef __SIZEOF_INT128__
typedef __int128 check_int;
#endif
/* With a port, exact for every 64-bit integer, signed or not. It keeps a fraction. */
typedef long double check_number;

/* XFAIL() shadows this, so it reaches only the checks that are written in it. */
static const char xfail_bugs[] __attribute__((unused)) = "";

#define SITE(text) ((struct check_site){ __FILE__, __LINE__, text, xfail_bugs })

bool check_true(struct check_site site, bool holds);
bool compare_numbers(struct check_site site, check_number left,
		     enum relation relation, check_number right);
bool compare_with_bounds(struct check_site site, check_number value,
			 check_number low, check_number high);
bool compare_share(struct check_site site, check_number part,
		   check_number whole, check_number percent);
/* If set, it logs where the samples did fall when a share has failed. */
extern void (*explain_share)(void);
bool check_string(struct check_site site, const char *actual,
		  const char *expected);
bool check_substring(struct check_site site, const char *text,
		     const char *part);
bool check_bytes(struct check_site site, const void *actual,
		 const void *expected, size_t size);
void check_pointer(struct check_site site, intptr_t address);
bool check_errno(struct check_site site, int64_t result, int expected);
PRINTF(2, 3) void check_failed(struct check_site site, const char *fmt, ...);
int64_t check_setup(struct check_site site, int64_t result);
bool check_call(struct check_site site, struct call_result result,
		int expected);
int64_t check_setup_call(struct check_site site, struct call_result result);
void starve_if_fewer(struct check_site site, check_number have,
		     check_number want, const char *reason);
void await_pause(struct check_site site, u64 *deadline);

/* In two steps, or clang-tidy takes each integer division for a mistake. */
#define CHECK_NUMBER(operand)                                    \
	({                                                       \
		const __auto_type check_operand = (operand) + 0; \
		(check_number) check_operand;                    \
	})

#define check_relation(site, left, relation, right) \
	compare_numbers(site, CHECK_NUMBER(left), relation, CHECK_NUMBER(right))
#define check_between(site, value, low, high)                             \
	compare_with_bounds(site, CHECK_NUMBER(value), CHECK_NUMBER(low), \
			    CHECK_NUMBER(high))
#define check_share(site, part, whole, percent)                      \
	compare_share(site, CHECK_NUMBER(part), CHECK_NUMBER(whole), \
		      CHECK_NUMBER(percent))

#define CHECK_CALL(text, call, expected)                                       \
	({                                                                     \
		const int call_expected = (expected);                          \
		check_call(SITE(text), CALL_RESULT(text, call, call_expected), \
			   call_expected);                                     \
	})

/* Spelt out, so that an analyser knows the pointer after an ASSERT_PTR(). */
#define CHECK_POINTER(text, pointer)                                \
	({                                                          \
		const intptr_t check_address = (intptr_t)(pointer); \
		check_pointer(SITE(text), check_address);           \
		(bool)(check_address && check_address != -1);       \
	})

/* Ends the case, or its present setting, with the verdict so far. */
NORETURN void case_end(void);
#define OR_END(held) ((held) ? (void)0 : case_end())

#endif

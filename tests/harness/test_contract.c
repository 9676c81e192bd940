// SPDX-License-Identifier: GPL-2.0-only
/* Each rule of the driver contract is noticed when it is broken. */
#include <ctype.h>
#include <string.h>

#include "harness/unit.h"
#include "subject/test_pmu/contract.h"

/* A letter for each op, in their order. */
static const char letters[NR_CALLS + 1] = "ixmuadsSpRr<>[{]cw";

/*
 * After a call, "!" refuses it, "'" moves it to another CPU, "*"
 * turns interrupts on, and a digit names an event other than the first.
 */
static struct breach breach_in(const char *text)
{
	struct test_pmu_call calls[32];
	size_t nr = 0;

	for (; *text; text++) {
		const char *letter = strchr(letters, *text);

		if (letter)
			calls[nr++] = (struct test_pmu_call){ .op = letter -
								    letters };
		if (!nr)
			continue;
		calls[nr - 1].refused |= *text == '!';
		calls[nr - 1].cpu |= *text == '\'';
		calls[nr - 1].irqs_on |= *text == '*';
		if (isdigit(*text))
			calls[nr - 1].stream_id = *text - '0';
	}
	return find_breach((struct calls){ calls, nr });
}

static void sound_stories_pass(void **state UNUSED)
{
	static const char *const stories[] = {
		"",
		"i* m* <[a]> r {r] Ss SS <d> u* x*",
		"<[a a1! d c> <[a a1 ]! d1 d c>",
		/* Another user had it disabled as the record began. */
		"> <[a]> <'>' <d>",
	};

	for (size_t i = 0; i < ARRAY_SIZE(stories); i++)
		assert_null(breach_in(stories[i]).rule);
}

static void each_breach_is_found(void **state UNUSED)
{
	static const struct {
		const char *text, *rule;
		size_t nth;
	} wrong[] = {
		{ "<<", "do not alternate", 1 },
		{ "<>>", "do not alternate", 2 },
		{ "<*", "interrupts are on", 0 },
		{ "[a", "not disabled", 1 },
		{ "<[a]> d", "not disabled", 5 },
		{ "<a", "outside a transaction", 1 },
		{ "<{a", "outside a transaction", 2 },
		{ "<[aa", "added twice", 3 },
		{ "<[[", "within another", 2 },
		{ "<]", "has not started", 1 },
		{ "<[a!]", "after a refusal", 3 },
		{ "<[a]!c", "still added", 4 },
		{ "<[>", "enabled within", 2 },
		{ "<d", "has not been added", 1 },
		{ "<[a]> r1", "has not been added", 5 },
		{ "<[a]> r'", "another CPU", 5 },
		{ "<[a]> s", "has not been stopped", 5 },
		{ "<[a]> x", "destroyed while", 5 },
		{ "<[a] w", "left disabled", 4 },
		{ "<[a]>", "never deleted", 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		const struct breach breach = breach_in(wrong[i].text);

		if (!breach.rule || !strstr(breach.rule, wrong[i].rule))
			fail_msg("%s gave \"%s\"", wrong[i].text,
				 breach.rule ?: "");
		assert_int_equal(breach.nth, wrong[i].nth);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sound_stories_pass),
		cmocka_unit_test(each_breach_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Known-failure files: their syntax, ranges and symptoms. */
#include <string.h>

#include "harness/unit.h"
#include "run/judge/release.h"
#include "run/judge/symptom.h"
#include "run/judge/xfail_parse.h"
#include "util/lines.h"
#include "util/strbuf.h"

static void saved_forms_read_alike(void **state UNUSED)
{
	static const char *const files[] = {
		"# note\na.b # why # so\nc.* 6.1.* # old\n",
		"\xef\xbb\xbf# note\r\na.b # why # so\r\nc.* 6.1.* # old\r\n",
		"\ra.b#why # so\rc.* 6.1.*#old",
		" \t\n\ta.b\t#\twhy # so \t\n c.*\xc2\xa0 6.1.*\t# old\n\n\x1a",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct xfail_list list = {};
		unsigned int line;

		assert_null(
			xfail_parse(files[i], strlen(files[i]), &list, &line));
		assert_int_equal(list.nr, 2);
		assert_string_equal(list.items[0]->pattern, "a.b");
		assert_string_equal(list.items[0]->release, "*");
		assert_string_equal(list.items[0]->reason, "why # so");
		assert_string_equal(list.items[1]->pattern, "c.*");
		assert_string_equal(list.items[1]->release, "6.1.*");
		assert_string_equal(list.items[1]->reason, "old");
		assert_int_equal(list.items[1]->line, 3);
		xfail_list_release(&list);
	}
}

static void fields_read_alike(void **state UNUSED)
{
	static const char *const files[] = {
		"a.b # why\n\tkernel: >=6.1\n\tsymptom: x: #1\n\tsymptom: y\nc.d\n",
		"a.b\r\n\r\nKernel :>=6.1 # so\r\n  # note\r\nsymptom:\tx: #1 \r\n"
		"\xc2\xa0SYMPTOM:y\r\nc.d",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const struct word_list *fields;
		struct xfail_list list = {};
		unsigned int line;

		assert_null(
			xfail_parse(files[i], strlen(files[i]), &list, &line));
		assert_int_equal(list.nr, 2);
		fields = list.items[0]->fields;
		assert_string_equal(fields[XFAIL_KERNEL].items[0], ">=6.1");
		assert_int_equal(fields[XFAIL_SYMPTOM].nr, 2);
		assert_string_equal(fields[XFAIL_SYMPTOM].items[0], "x: #1");
		assert_string_equal(fields[XFAIL_SYMPTOM].items[1], "y");
		assert_int_equal(list.items[1]->fields[XFAIL_SYMPTOM].nr, 0);
		xfail_list_release(&list);
	}
}

static void a_comment_holds_no_field(void **state UNUSED)
{
	static const char text[] = "a.b # symptom: x\n\t# kernel: >=1.0\n";
	struct xfail_list list = {};
	unsigned int line;

	assert_null(xfail_parse(text, strlen(text), &list, &line));
	assert_string_equal(list.items[0]->reason, "symptom: x");
	for (size_t i = 0; i < NR_XFAIL_FIELDS; i++)
		assert_int_equal(list.items[0]->fields[i].nr, 0);
	xfail_list_release(&list);
}

static void expect_refusal(struct strbuf *text, unsigned int expected_line,
			   const char *word)
{
	struct xfail_list list = {};
	unsigned int line;
	const char *error = xfail_parse(text->data, text->len, &list, &line);

	assert_non_null(strstr(error ?: "accepted", word));
	assert_int_equal(line, expected_line);
	xfail_list_release(&list);
	strbuf_release(text);
}

static void a_malformed_line_is_named(void **state UNUSED)
{
	static const char *const pairs[][2] = {
		{ "a.b flaky", "release" },
		{ "a.b c.d # two", "release" },
		{ "a.b 6.* why", "reason" },
		{ "a.b,c.d # two", "name" },
		{ "a.[b # open", "name" },
		{ "\"a.b\" # quoted", "name" },
		{ "a.b >=6.1", "kernel:" },
		{ "sympton: x", "symptom" },
		{ "symptom:", "no value" },
		{ "fix: # none", "no value" },
		{ "kernel: 6.1", "bounds" },
		{ "kernel: 6.1-6.12", "bounds" },
		{ "kernel: >=6", "bounds" },
		{ "kernel: =>6.1", "bounds" },
		{ "kernel: >=6.1 <", "bounds" },
		{ "kernel: <6.1.x", "bounds" },
		{ "kernel: ,", "bounds" },
		{ "kernel: <6.99999999999", "bounds" },
	};
	struct strbuf text = {};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		strbuf_addf(&text, "a.b # fine\r\n\r\n%s\r\n", pairs[i][0]);
		expect_refusal(&text, 3, pairs[i][1]);
	}
	strbuf_addf(&text, "a.b\n#c.d\n\tsymptom: of c.d\n");
	expect_refusal(&text, 3, "follow its entry");
	strbuf_addf(&text, "a.b\nfix: 1\nfix: 2\n");
	expect_refusal(&text, 3, "already");
	strbuf_add(&text, "\xff\xfex\0", 4);
	expect_refusal(&text, 1, "UTF-16");
}

static void limits_are_enforced(void **state UNUSED)
{
	struct strbuf text = {};

	strbuf_addf(&text, "%*s\n%*s\n", LINE_SIZE_MAX, "a", LINE_SIZE_MAX + 1,
		    "a");
	expect_refusal(&text, 2, "longer");
	for (int i = 0; i <= XFAIL_ENTRIES_MAX; i++)
		strbuf_addf(&text, "a\n");
	expect_refusal(&text, XFAIL_ENTRIES_MAX + 1, "entries");
}

#define DEBIAN(version) "#1 SMP PREEMPT_DYNAMIC Debian " version " (2026-12-16)"

static void ranges_know_real_releases(void **state UNUSED)
{
	static const struct {
		const char *name, *build, *signature, *inside, *outside;
	} kernels[] = {
		{ "5.10.0-46-cloud-amd64",
		  "#1 SMP Debian 5.10.262-1 (2026-07-31)", "", "=5.10.262 >5.9",
		  ">=5.13" },
		{ "6.1.0-59-cloud-amd64", DEBIAN("6.1.195-1"), "",
		  ">=6.1.167 <6.2", "<6.1.195" },
		{ "6.1.0-59-cloud-amd64", DEBIAN("6.1.195-1"), "",
		  "<=6.1 <6.12", ">6.1" },
		{ "6.1.0-0.deb11.5-amd64", DEBIAN("6.1.12-1~bpo11+1"), "",
		  "=6.1.12", "=6.1.0" },
		{ "6.1.0", DEBIAN("12.2.0-14"), "", "=6.1.0", ">6.1.0" },
		{ "6.12.122+deb12-rt-amd64", DEBIAN("6.12.122-1~deb12u1"), "",
		  "=6.12.122 *-rt-*", "=6.12 *-cloud-*" },
		{ "6.12.122+deb12-rt-amd64", "", "", ">= 6.12.77, < 6.13",
		  "<6.2" },
		{ "7.3.4+deb13", DEBIAN("7.3.4-1~bpo13+1"), "",
		  ">=6.16.8 <7.3.7", "=7.3.0" },
		{ "7.3.0-rc1", "", "", ">=7.3 <7.3.0 <7.3-rc2", "<7.3" },
		{ "7.3.0-rc10+", "", "", ">7.3.0-rc9", ">=7.3.0" },
		{ "7.3-rc6-amd64", DEBIAN("7.3~rc6-1~exp1"), "", "=7.3-rc6",
		  ">7.3-rc6" },
		{ "7.3.7-rc1", "", "", "=7.3.7", "<7.3.7" },
		{ "7.3.0", "", "", ">7.3-rc7", ">7.3.0" },
		{ "5.15.0-91-generic", "#101-Ubuntu SMP",
		  "Ubuntu 5.15.0-91.101-generic 5.15.131", "=5.15.131",
		  "=5.15.0" },
		{ "custom", "", "", "*", "<6.1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		const struct release release = release_of(kernels[i].name,
							  kernels[i].build,
							  kernels[i].signature);

		if (!range_holds(kernels[i].inside, &release) ||
		    !range_is_valid(kernels[i].outside) ||
		    range_holds(kernels[i].outside, &release))
			fail_msg("%s, row %zu", release.name, i);
	}
}

static void a_symptom_matches_one_failure(void **state UNUSED)
{
	static const char *const rows[][3] = {
		/* The symptom, what it matches, and what it does not. */
		{ "got 1 and 5", "got 1 and 5", "got 1 and 50" },
		{ "got 1", "got 1\n", "forgot 1" },
		{ "a[i] == 2 * b?", "a[i] == 2 * b?", "ai == 2 + b!" },
		{ "(u32){ 0 }", "(u32){ 0 }", "(u32)0" },
		{ "{*} gave EIO", "f(gave) gave EIO", "f() gave EIO twice" },
		{ "a{*}b{*}", "ab", "ba" },
		{ "got {1..199}", "got 199", "got 200" },
		{ "got {1..199}", "got 1", "got 0" },
		{ "got {..-1}", "got -5", "got 5" },
		{ "got {..}", "got 18446744073709551615", "got none" },
		{ "{1..} and {1..}", "70000 (0x11170) and 2",
		  "70000 (0x11170) and 0" },
		{ "{*}{0..0} left", "so 0 left", "so 10 left" },
		{ "{*}{1..} left", "so 12 left", "so -12 left" },
		{ "perf: FAILED", "perf, failed", "perf failed" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!symptom_matches(rows[i][0], rows[i][1]) ||
		    symptom_matches(rows[i][0], rows[i][2]))
			fail_msg("%s, row %zu", rows[i][0], i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saved_forms_read_alike),
		cmocka_unit_test(fields_read_alike),
		cmocka_unit_test(a_comment_holds_no_field),
		cmocka_unit_test(ranges_know_real_releases),
		cmocka_unit_test(a_symptom_matches_one_failure),
		cmocka_unit_test(a_malformed_line_is_named),
		cmocka_unit_test(limits_are_enforced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

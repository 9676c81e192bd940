// SPDX-License-Identifier: GPL-2.0-only
/* Quoting, signatures, numbers and the bounded log. */
#include <stdlib.h>
#include <string.h>

#include "attempt/signature.h"
#include "harness/unit.h"
#include "observe/attr.h"
#include "observe/attr_names.h"
#include "report/sanitize.h"
#include "run/exec/log.h"
#include "util/alloc.h"
#include "util/number.h"
#include "util/quote.h"

static void expect_text(struct strbuf *out, const char *expected)
{
	assert_string_equal(strbuf_str(out), expected);
	strbuf_release(out);
}

static void only_valid_printable_text_stays(void **state UNUSED)
{
	static const char *const pairs[][2] = {
		{ "caf\xc3\xa9 \xf0\x9f\x90\xa7\t\n",
		  "caf\xc3\xa9 \xf0\x9f\x90\xa7\t\n" },
		{ "a\r\nb\rc\r", "a\nb\\x0dc\\x0d" },
		{ "\033\x7f\xff", "\\x1b\\x7f\\xff" },
		{ "\xc0\xaf", "\\xc0\\xaf" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },
		{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8" },
		{ "\xe2\x82", "\\xe2\\x82" },
		{ "\xd8\x9c", "\\xd8\\x9c" },
		{ "RAX: ffff8c00400b6c00", "RAX: " HIDDEN_ADDRESS },
		{ "ip=0xc000000000123456.", "ip=" HIDDEN_ADDRESS "." },
		{ "18446744071578845184", HIDDEN_ADDRESS },
		{ "0xffffffffffffffea 0x7ffc12345678",
		  "0xffffffffffffffea 0x7ffc12345678" },
		{ "/ff12ab34cd56ef78/ ff12ab34cd56ef78.steps",
		  "/ff12ab34cd56ef78/ ff12ab34cd56ef78.steps" },
	};
	struct strbuf out = {};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		quote_text(&out, pairs[i][0], strlen(pairs[i][0]));
		expect_text(&out, pairs[i][1]);
	}
}

static void shell_words(void **state UNUSED)
{
	struct strbuf out = {};

	quote_shell(&out, "./a-b_c");
	expect_text(&out, "./a-b_c");
	quote_shell(&out, "it's $x");
	expect_text(&out, "'it'\\''s $x'");
	quote_shell(&out, "");
	expect_text(&out, "''");
}

static void verdict_words_are_lowered(void **state UNUSED)
{
	struct strbuf out = {};

	sanitize_line(&out, "1: a : Ok\n2: b:FAILED! c :\tSkipped Skip (x)");
	expect_text(&out, "1: a : ok 2: b:failed! c : skipped skip (x)");
	sanitize_line(&out, "Okay [Skipped] FAILED_FLAG");
	expect_text(&out, "Okay [Skipped] failed_FLAG");
	sanitize_field(&out, "a.c:12: cycles:u");
	expect_text(&out, "a.c 12, cycles u");
}

static void a_snippet_is_the_last_lines(void **state UNUSED)
{
	struct strbuf log = {}, out = {};

	strbuf_addf(&log, "\na\nb\nc");
	sanitize_snippet(&out, "|", &log, 2);
	expect_text(&out, "|b\n|c\n");
	sanitize_snippet(&out, "|", &log, 0);
	expect_text(&out, "");
	sanitize_snippet(&out, "|", &log, 9);
	expect_text(&out, "|\n|a\n|b\n|c\n");
	strbuf_release(&log);
}

static void numbers_are_strict(void **state UNUSED)
{
	static const char *const bad[] = {
		"",    ".",   "-1",   "+1",  " 1",  "1 ",
		"1,5", "1e3", "0x10", "inf", "1..", "18446744073709551617"
	};
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_false(parse_seconds(bad[i], &value));
		assert_false(parse_count(bad[i], UINT64_MAX, &value));
	}
	assert_false(parse_count("11", 10, &value));
	assert_true(parse_count("010", 10, &value));
	assert_int_equal(value, 10);
	assert_true(parse_seconds("1.25", &value));
	assert_int_equal(value, 1250000000);
	assert_true(parse_seconds(".0000000001", &value));
	assert_int_equal(value, 1);
}

static void a_log_keeps_both_ends(void **state UNUSED)
{
	const size_t part = LOG_PART_SIZE;
	const size_t sizes[] = { 0,	   1,
				 part,	   part + 1,
				 2 * part, 2 * part + 1,
				 3 * part, 5 * part + 77 };
	struct log *log = xcalloc(1, sizeof(*log));
	char *data = xcalloc(6, part);

	for (size_t i = 0; i < 6 * part; i++)
		data[i] = (char)(i % 251);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		const size_t size = sizes[i], kept = min(size, part);
		struct strbuf out = {};

		log->total = 0;
		for (size_t done = 0; done < size; done += 1000)
			log_add(log, data + done,
				min(size - done, (size_t)1000));
		log_render(log, &out);
		if (size <= 2 * part)
			assert_int_equal(out.len, size);
		else
			assert_in_range(out.len, 2 * part + 20, 2 * part + 40);
		assert_memory_equal(out.data, data, kept);
		assert_memory_equal(out.data + out.len - kept,
				    data + size - kept, kept);
		strbuf_release(&out);
	}
	free(data);
	free(log);
}

static void a_signature_has_nothing_that_varies(void **state UNUSED)
{
	static const char *const pairs[][2] = {
		{ "got -3 and 70000 (0x11170)", "got N and N" },
		{ "from 2 to 5, 1.5e+09 or more", "from N, N" },
		{ "got " HIDDEN_ADDRESS ", MMAP2", "got N, MMAP2" },
		{ "no /tmp/a1/b, a / b", "no *, a / b" },
		{ "to be \"x\", got \"y \"z\"\"", "to be \"x\", got *" },
	};
	struct strbuf out = {};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		signature_mask(&out, pairs[i][0]);
		expect_text(&out, pairs[i][1]);
	}
}

static void an_attr_shows_bits_without_a_name(void **state UNUSED)
{
	union attr_words attr = { .attr = { .type = 9, .size = 64 } };
	struct strbuf out = {};

	/* One of these is reserved in either order of bytes. */
	attr.words[5] = 1ULL << 63 | 1;
	attr_describe(&attr.attr, &out);
	assert_non_null(strstr(out.data, " disabled=1 (u64 at byte 40)=0x"));
	strbuf_release(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_valid_printable_text_stays),
		cmocka_unit_test(a_signature_has_nothing_that_varies),
		cmocka_unit_test(an_attr_shows_bits_without_a_name),
		cmocka_unit_test(shell_words),
		cmocka_unit_test(verdict_words_are_lowered),
		cmocka_unit_test(a_snippet_is_the_last_lines),
		cmocka_unit_test(numbers_are_strict),
		cmocka_unit_test(a_log_keeps_both_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

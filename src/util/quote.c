// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "util/quote.h"

/* A negative number down to this is an error or a marker, and no address. */
#define SMALL_NEGATIVE (-(1LL << 20))

bool may_be_kernel_address(u64 value)
{
	const unsigned int top = value >> 48;

	/* The stack of a 32-bit task lies just below the kernel. */
	if (sizeof(long) == sizeof(u32) && value < (u32)SMALL_NEGATIVE)
		return value > getauxval(AT_EXECFN);
#ifdef __s390x__
	/* Its kernel, like the stack of a task, ends the third level of tables. */
	if (value >> 40 == 3)
		return true;
#endif
	/* With five levels of tables, with a tag of arm64, or on POWER. */
	return value < (u64)SMALL_NEGATIVE &&
	       (top >= 0xff00 || (top & 0xf0ff) == 0xf0ff || top >> 4 == 0xc00);
}

/* The length of the word at @text if it is a kernel address, or 0. */
static size_t address_len(char before, const char *text, size_t left)
{
	const size_t prefix = left > 2 && !strncasecmp(text, "0x", 2) ? 2 : 0;
	char word[sizeof("18446744073709551615")] = "", *end;
	size_t len = prefix;
	u64 value;

	if (isalnum((u8)before))
		return 0;
	for (; len < left && isalnum((u8)text[len]); len++) {
		if (len - prefix == sizeof(word) - 1)
			return 0;
		word[len - prefix] = text[len];
	}
	/* The name of a file may hold a checksum, as that of a finding does. */
	if (!prefix && (before == '/' || (len + 1 < left && text[len] == '.' &&
					  isalpha((u8)text[len + 1]))))
		return 0;
	if (len - prefix == sizeof(word) - 1)
		value = strtoull(word, &end, 10);
	else if (prefix || len == 16 || len == 2 * sizeof(long))
		value = strtoull(word, &end, 16);
	else
		return 0;
	return !*end && may_be_kernel_address(value) ? len : 0;
}

/* These would show the text around them in another order. */
static bool is_bidi_control(u32 code)
{
	return code == 0x61c || code == 0x200e || code == 0x200f ||
	       (code >= 0x202a && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static bool is_printable(u32 code)
{
	if (code < 0x20)
		return code == '\t' || code == '\n';
	/* Some parsers split lines at the C1 controls, U+2028 and U+2029. */
	if ((code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029)
		return false;
	if ((code >= 0xd800 && code <= 0xdfff) || is_bidi_control(code))
		return false;
	return code != 0xfffe && code != 0xffff && code <= 0x10ffff;
}

/* The length of the printable character at @text, or 0. */
static size_t printable_len(const u8 *text, size_t left)
{
	static const u32 shortest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t len = 0;
	u32 code;

	if (text[0] < 0x80)
		return is_printable(text[0]);
	while (text[0] & (0x80 >> len))
		len++;
	if (len < 2 || len > 4 || len > left)
		return 0;
	code = text[0] & (0x7f >> len);
	for (size_t i = 1; i < len; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= shortest[len] && is_printable(code) ? len : 0;
}

void quote_text(struct strbuf *out, const char *text, size_t len)
{
	const u8 *bytes = (const u8 *)text;

	for (size_t i = 0; i < len;) {
		const size_t address = address_len(*(i ? text + i - 1 : " "),
						   text + i, len - i);
		const size_t size = address ?:
					      printable_len(bytes + i, len - i);

		if (address)
			strbuf_addf(out, HIDDEN_ADDRESS);
		else if (size)
			strbuf_add(out, text + i, size);
		else if (text[i] != '\r' || i + 1 == len || text[i + 1] != '\n')
			strbuf_addf(out, "\\x%02x", bytes[i]);
		i += size ?: 1;
	}
}

void quote_line(struct strbuf *out, const char *text)
{
	const size_t start = out->len;

	quote_text(out, text, strlen(text));
	for (size_t i = start; i < out->len; i++) {
		if (out->data[i] == '\n' || out->data[i] == '\t')
			out->data[i] = ' ';
	}
}

void quote_shell(struct strbuf *out, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyz"
				    "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_+-.,/";

	if (word[0] && !word[strspn(word, plain)]) {
		strbuf_add(out, word, strlen(word));
		return;
	}
	strbuf_add(out, "'", 1);
	for (; *word; word++) {
		if (*word == '\'')
			strbuf_addf(out, "'\\''");
		else
			strbuf_add(out, word, 1);
	}
	strbuf_add(out, "'", 1);
}

void quote_markup(struct strbuf *out, const char *text, size_t len)
{
	struct strbuf clean = {};

	quote_text(&clean, text, len);
	for (size_t i = 0; i < clean.len; i++) {
		switch (clean.data[i]) {
		case '&':
			strbuf_addf(out, "&amp;");
			break;
		case '<':
			strbuf_addf(out, "&lt;");
			break;
		case '>':
			strbuf_addf(out, "&gt;");
			break;
		case '"':
			strbuf_addf(out, "&quot;");
			break;
		default:
			strbuf_add(out, &clean.data[i], 1);
		}
	}
	strbuf_release(&clean);
}

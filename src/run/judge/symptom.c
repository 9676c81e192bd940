// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "report/sanitize.h"
#include "run/judge/symptom.h"
#include "util/quote.h"

/* Enough for any 64-bit value. */
#define DIGITS_MAX 20

typedef long double wide_number;

/* Leaves @text and @value alone if no number is there. */
static bool take_number(const char **text, wide_number *value)
{
	const bool negative = **text == '-';
	const char *digits = *text + negative;
	const size_t len = strspn(digits, "0123456789");

	if (!len || len > DIGITS_MAX)
		return false;
	*value = 0;
	for (size_t i = 0; i < len; i++)
		*value = *value * 10 + (digits[i] - '0');
	if (negative)
		*value = -*value;
	*text = digits + len;
	return true;
}

static bool take_text(const char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

static bool take_interval(const char **symptom, wide_number *low,
			  wide_number *high)
{
	const char *at = *symptom;

	*high = INFINITY;
	*low = -*high;
	if (!take_text(&at, "{"))
		return false;
	take_number(&at, low);
	if (!take_text(&at, ".."))
		return false;
	take_number(&at, high);
	if (!take_text(&at, "}"))
		return false;
	*symptom = at;
	return true;
}

/* A check repeats a large number in hexadecimal. */
static void skip_echo(const char **text)
{
	const char *at = *text;

	if (!take_text(&at, " (0x"))
		return;
	at += strspn(at, "0123456789abcdef");
	if (take_text(&at, ")"))
		*text = at;
}

/* Takes one byte or interval off @symptom, and what matches it off @text. */
static bool take_match(const char **symptom, const char **text,
		       bool may_start_number)
{
	wide_number low, high, value;

	if (!take_interval(symptom, &low, &high))
		return **symptom && *(*symptom)++ == *(*text)++;
	if (high == INFINITY && take_text(text, HIDDEN_ADDRESS))
		return true;
	if (!may_start_number || !take_number(text, &value))
		return false;
	skip_echo(text);
	return low <= value && value <= high;
}

/* A {*} must not take the first digits of a number, or its sign. */
static bool splits_number(const char *start, const char *at)
{
	return at > start && (isdigit((u8)at[-1]) || at[-1] == '-');
}

/* Only the latest {*} ever needs to take more, so this cannot explode. */
static bool matches(const char *symptom, const char *text)
{
	const char *const start = text;
	const char *after_any = NULL, *resume = text;

	for (;;) {
		if (take_text(&symptom, SYMPTOM_ANY_TEXT)) {
			after_any = symptom;
			resume = text;
		} else if (!*symptom && !*text) {
			return true;
		} else if (!take_match(&symptom, &text,
				       text != resume ||
					       !splits_number(start, text))) {
			if (!after_any || !*resume)
				return false;
			symptom = after_any;
			text = ++resume;
		}
	}
}

static const char *as_shown(struct strbuf *out, const char *text)
{
	sanitize_field(out, text + strspn(text, " \t\n"));
	while (out->len && out->data[out->len - 1] == ' ')
		out->data[--out->len] = '\0';
	return strbuf_str(out);
}

bool symptom_matches(const char *symptom, const char *text)
{
	struct strbuf left = {}, right = {};
	const bool same =
		matches(as_shown(&left, symptom), as_shown(&right, text));

	strbuf_release(&left);
	strbuf_release(&right);
	return same;
}

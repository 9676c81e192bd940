// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "attempt/signature.h"
#include "util/quote.h"

#define HEX_DIGITS "0123456789abcdef"

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL :
						       text + strlen(prefix);
}

/* The end of the number at @text, or NULL. A hidden address stands for one. */
static const char *after_number(const char *text)
{
	const char *end = text + (*text == '-');

	if (!isdigit((u8)*end))
		return after(text, HIDDEN_ADDRESS);
	end += strspn(end, "x" HEX_DIGITS);
	if (*end == '.' && isdigit((u8)end[1]))
		end += 1 + strspn(end + 1, "+" HEX_DIGITS);
	return end;
}

/* A value may be "70000 (0x11170)", or a range: "2 to 5", "2 or more". */
static const char *after_value(const char *text)
{
	const char *end = after_number(text), *rest;

	if (!end)
		return NULL;
	rest = after(end, " (0x");
	if (rest && rest[strspn(rest, HEX_DIGITS)] == ')')
		end = strchr(rest, ')') + 1;
	rest = after(end, " to ");
	return (rest ? after_value(rest) : after(end, " or more")) ?: end;
}

void signature_mask(struct strbuf *out, const char *text)
{
	for (char before = ' '; *text; before = text[-1]) {
		const bool in_word = isalnum((u8)before) || before == '_';
		const char *end = in_word ? NULL : after_value(text);

		if (end) {
			strbuf_addf(out, "N");
		} else if (*text == '/' && strchr(" \"'=", before)) {
			strbuf_addf(out, "*");
			end = text + strcspn(text, " \"',");
			if (end == text + 1)
				out->data[out->len - 1] = '/';
		} else if (after(text, "got \"")) {
			strbuf_addf(out, "got *");
			end = strrchr(text, '"') + 1;
		} else {
			strbuf_add(out, text, 1);
		}
		text = end ?: text + 1;
	}
}

size_t signature_kind_len(const char *signature)
{
	return strcspn(signature, ":");
}

bool signature_has_kind(const char *signature, const char *kind)
{
	const size_t len = signature_kind_len(kind);

	return signature_kind_len(signature) == len &&
	       !strncmp(signature, kind, len);
}

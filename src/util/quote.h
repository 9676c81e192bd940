/* SPDX-License-Identifier: GPL-2.0-only */
/* Text from users, tasks and logs, made safe to print. */
#ifndef UTIL_QUOTE_H
#define UTIL_QUOTE_H

#include "util/strbuf.h"

/* Reports get published, and one address of the kernel would defeat KASLR. */
#define HIDDEN_ADDRESS "[kernel address]"
bool may_be_kernel_address(u64 value);

/*
 * Appends @text as UTF-8 that is valid in XML too. Tabs and newlines stay, CRLF
 * becomes a newline, and other control or invalid bytes are spelled \xNN. A
 * number that may be a kernel address becomes HIDDEN_ADDRESS.
 */
void quote_text(struct strbuf *out, const char *text, size_t len);
/* Likewise, but on one line: tabs and newlines become spaces. */
void quote_line(struct strbuf *out, const char *text);
/* As quote_text(), for XML or HTML: as text, or within double quotes. */
void quote_markup(struct strbuf *out, const char *text, size_t len);
/* Appends @word so that a shell reads it back as one word. */
void quote_shell(struct strbuf *out, const char *word);

#endif

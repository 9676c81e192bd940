/* SPDX-License-Identifier: GPL-2.0-only */
/* Colour and the progress line, where stderr is a terminal. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include "report/result.h"

/* Whether stderr is one, and not a dumb one. */
bool on_terminal(void);
/* Appends @text in the colour of @status, unless colour is unwanted. */
void add_coloured(struct strbuf *out, enum status status, const char *text);

/* Shows @text, which is ASCII, until the next call of either function. */
void progress_show(const char *text);
void progress_erase(void);

#endif

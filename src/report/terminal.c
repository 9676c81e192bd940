// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/terminal.h"

#define DEFAULT_COLUMNS 80

static int progress_len;

bool on_terminal(void)
{
	static int known = -1;

	if (known < 0)
		known = isatty(STDERR_FILENO) &&
			strcmp(getenv("TERM") ?: "", "dumb") != 0;
	return known;
}

void add_coloured(struct strbuf *out, enum status status, const char *text)
{
	static const int colours[NR_STATUSES] = {
		[STATUS_SUCCESS] = 32,
		[STATUS_FAILED] = 31,
		[STATUS_SKIPPED] = 33,
	};
	const char *no_color = getenv("NO_COLOR");

	if (on_terminal() && !(no_color && *no_color))
		strbuf_addf(out, "\033[%dm%s\033[0m", colours[status], text);
	else
		strbuf_addf(out, "%s", text);
}

void progress_show(const char *text)
{
	struct winsize size = {};
	int len;

	/* A line that wraps could not be erased. */
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	len = (int)strnlen(text, (size.ws_col ?: DEFAULT_COLUMNS) - 1);
	progress_len = max(progress_len, len);
	dprintf(STDERR_FILENO, "\r%-*.*s", progress_len, len, text);
}

void progress_erase(void)
{
	if (progress_len)
		dprintf(STDERR_FILENO, "\r%*s\r", progress_len, "");
	progress_len = 0;
}

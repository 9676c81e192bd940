// SPDX-License-Identifier: GPL-2.0-only
#include "run/plan/xfail.h"
#include "util/embed.h"

/* tools/make/list-bugs makes that file from the records in fixtures/bugs. */
EMBED_TEXT(shipped_text, "known-failures.txt");

__attribute__((weak)) const char *shipped_failures(void)
{
	return shipped_text;
}

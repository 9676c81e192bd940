// SPDX-License-Identifier: GPL-2.0-only
#include "run/plan/xfail.h"
#include "util/embed.h"

EMBED_TEXT(shipped_text, "known-failures.txt");

__attribute__((weak)) const char *shipped_failures(void)
{
	return shipped_text;
}

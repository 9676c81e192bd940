// SPDX-License-Identifier: GPL-2.0-only
#include "perftool/compiler.h"

static void probe_gcc(void)
{
	program_or_skip("gcc");
}

const struct need need_gcc = {
	.name = "gcc",
	.summary = "gcc, to build a program for perf to look into",
	.remedy = "install gcc",
	.probe = probe_gcc,
};

/* perf probe lists --line whether or not it can obey. */
PERF_BUILD_NEED(perf_probe_dwarf, "dwarf", "a perf that reads DWARF");

void compile(const char *arguments)
{
	struct perf *gcc = perf_command("-g -Og");

	gcc->program = program_or_skip("gcc");
	perf_add_words(gcc, arguments);
	perf_wait(gcc);
}

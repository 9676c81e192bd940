// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "case/core.h"
#include "subject/breakpoint.h"
#include "subject/debug_registers.h"

static const char *target_of(const char *link)
{
	char target[256] = "";

	return readlink(link, target, sizeof(target) - 1) < 0 ?
		       "" :
		       case_printf("%s", target);
}

/* Another program that has a perf event, or "". /proc does not say what kind. */
static const char *other_perf_user(void)
{
	const char *self = target_of("/proc/self/exe"), *found = "";
	glob_t fds = {};

	glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &fds);
	for (size_t i = 0; i < fds.gl_pathc && !found[0]; i++) {
		char *path = fds.gl_pathv[i];
		const char *program;

		if (!strstr(target_of(path), "anon_inode:[perf_event]"))
			continue;
		*strstr(path, "/fd/") = '\0';
		program = target_of(case_printf("%s/exe", path));
		if (strcmp(program, self) != 0)
			found = program;
	}
	globfree(&fds);
	return found;
}

/* With nobody else to have taken it, a missing register is the kernel's fault. */
static void probe_two_breakpoints(void)
{
	const struct perf_event_attr attr = word_writes_attr(0);
	const char *other;

	open_event(&attr, on_task(0));
	if (try_open_event(&attr, on_task(0)) != -ENOSPC)
		return;
	other = other_perf_user();
	if (other[0])
		skip("only one debug register is free, while %s has perf events",
		     other);
}

const struct need need_two_breakpoints = {
	.name = "two_breakpoints",
	.summary = "a second debug register, left free by others",
	.remedy = "stop whatever holds the debug registers",
	.implies = &need_breakpoints,
	.probe = probe_two_breakpoints,
};

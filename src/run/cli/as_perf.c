// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "run/cli/as_perf.h"
#include "util/alloc.h"

#define NOT_FOUND 127
/* The process, and the rest of its search. An exec keeps both. */
#define SEARCH "PERF_RUNNER_SEARCH"

/*
 * Tries each perf in PATH. One that is the runner again, by a link, a copy or a
 * wrapper, goes on from the next.
 */
NORETURN static void hand_over(char *argv[])
{
	const char *search = getenv(SEARCH) ?: "0";
	const char *named = getenv("PERF_RUNNER_PERF");
	char *rest, *dir;
	const bool begun = strtol(search, &rest, 10) == getpid();

	if (begun)
		rest = *rest ? xstrdup(rest + 1) : NULL;
	else
		rest = xstrdup(getenv("PATH") ?: "/usr/bin:/bin");
	if (named && !begun) {
		setenv(SEARCH, xasprintf("%d", getpid()), 1);
		execv(named, argv);
		complain("cannot execute PERF_RUNNER_PERF, %s: %s", named,
			 strerror(errno));
		exit(NOT_FOUND);
	}
	while ((dir = strsep(&rest, ":"))) {
		setenv(SEARCH,
		       xasprintf("%d%s%s", getpid(), rest ? ":" : "",
				 rest ?: ""),
		       1);
		argv[0] = xasprintf("%s/perf", *dir ? dir : ".");
		execv(argv[0], argv);
	}
	complain(
		"this is perf-runner, which has only 'perf test', and there is no other perf in PATH; name one in PERF_RUNNER_PERF");
	exit(NOT_FOUND);
}

bool take_perf_command(int argc, char *argv[])
{
	if (!argc || strcmp(basename(argv[0]), "perf") != 0)
		return false;
	if (argc < 2 || strcmp(argv[1], "test") != 0)
		hand_over(argv);
	return true;
}

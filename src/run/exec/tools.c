// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "run/exec/slot.h"
#include "run/exec/tools.h"
#include "run/judge/release.h"
#include "run/plan/part.h"
#include "util/alloc.h"
#include "util/clock.h"

#define TRIAL_NS (5 * NSEC_PER_SEC)
/* What a shell or the dynamic loader exits with when it cannot start it. */
#define CANNOT_EXECUTE 126
#define NOT_FOUND 127

/* @second may be NULL. */
static struct facts ask(const char *path, const char *first, const char *second,
			struct strbuf *answer)
{
	const struct task task = {
		.kind = KIND_PROGRAM,
		.command = { path, first, second },
		.deadline = monotonic_ns() + TRIAL_NS,
	};
	struct slot slot = {};
	struct facts facts = { .start_error = -slot_submit(&slot, &task) };

	if (!facts.start_error) {
		const struct outcome *outcome = slot_collect(&slot);

		facts = outcome->facts;
		log_render(&outcome->log, answer);
	}
	slot_release(&slot);
	return facts;
}

/* Returns why @path does not start, or NULL. Its behaviour is for the cases. */
static const char *try_to_start(const char *path, struct strbuf *version)
{
	const struct facts facts = ask(path, "--version", NULL, version);
	const int code = WEXITSTATUS(facts.wait_status);

	if (facts.start_error == ENOENT || code == CANNOT_EXECUTE ||
	    code == NOT_FOUND)
		return "its interpreter, or a library or program that it needs, is missing";
	return facts.start_error ? strerror(facts.start_error) : NULL;
}

static bool is_program(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && st.st_mode & 0111;
}

/* A bare name that is no program here is looked up as a shell would. */
static char *find_program(const char *given)
{
	char *list = xstrdup(getenv("PATH") ?: ""), *next = list, *dir;
	char *found = NULL;

	while (!strchr(given, '/') && !is_program(given) && !found &&
	       (dir = strsep(&next, ":"))) {
		found = xasprintf("%s/%s", *dir ? dir : ".", given);
		if (!is_program(found)) {
			free(found);
			found = NULL;
		}
	}
	free(list);
	return found ?: xstrdup(given);
}

/* Links stay unresolved, since a program may go by the name that it is given. */
static const char *resolve(const char *given, char path[static PATH_MAX],
			   struct strbuf *version)
{
	char cwd[PATH_MAX] = "";

	if (given[0] != '/' && !getcwd(cwd, sizeof(cwd)))
		return strerror(errno);
	if (snprintf(path, PATH_MAX, "%s%s%s", cwd, cwd[0] ? "/" : "", given) >=
	    PATH_MAX)
		return strerror(ENAMETOOLONG);
	if (access(path, F_OK))
		return strerror(errno);
	if (!is_program(path))
		return "not an executable file";
	return try_to_start(path, version);
}

/* Scripts call plain "perf". */
static void put_first_in_path(const char *program)
{
	char *list = xasprintf("%.*s:%s",
			       max((int)(strrchr(program, '/') - program), 1),
			       program, getenv("PATH") ?: "/usr/bin:/bin");

	setenv("PATH", list, 1);
	free(list);
}

static void keep_version(const char *said)
{
	const char *line = strstr(said, "perf version ");
	char version[64];

	if (line && sscanf(line, "perf version %63[^\r\n]", version) == 1)
		perf_release = release_of(version, "", "");
}

static void describe(struct machine *machine)
{
	machine_add(machine, "perf_version", perf_release.name);
}

void list_perf_tests(struct strbuf *out)
{
	ask(tool_paths[TOOL_PERF], "test", "list", out);
}

/* Fills tool_paths. */
static bool resolve_all(struct options *options, struct catalog *catalog UNUSED)
{
	static char paths[NR_TOOLS][PATH_MAX];

	for (enum suite_tool tool = TOOL_PERF; tool < NR_TOOLS; tool++) {
		const char *given = options->tools[tool];
		struct strbuf version = {};
		const char *error;
		char *program;

		if (!given)
			continue;
		program = find_program(given);
		error = resolve(program, paths[tool], &version);
		free(program);
		if (tool == TOOL_PERF)
			keep_version(strbuf_str(&version));
		strbuf_release(&version);
		if (error)
			return complain("%s: cannot execute %s: %s",
					tool_option(tool), given, error);
		tool_paths[tool] = paths[tool];
	}
	if (tool_paths[TOOL_PERF] && options->script_dirs.nr)
		put_first_in_path(tool_paths[TOOL_PERF]);
	return true;
}

PART(tools, .load = resolve_all, .describe = describe);

// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "run/plan/builtin.h"
#include "util/alloc.h"

/* perf test exits with 0 whatever it finds, so its words must give the status. */
static const char run_one[] =
	"said=$(\"$0\" test -v \"$1\" 2>&1); printf '%s\\n' \"$said\"; "
	"case $said in *': FAILED!'*) exit 1;; *': Ok'*) exit 0;; *': Skip'*) exit 2;; esac; "
	"exit 1";

static void add_builtin(const char *perf, const char *number,
			const char *description, struct scripts *scripts)
{
	struct script *script =
		script_new(scripts, perf, description, strlen(description));

	sanitize_field(&script->description, description);
	script->kind = "builtin";
	/* Most watch the whole machine, and the list does not say which. */
	script->test.exclusive = true;
	word_list_addf(&script->command, "/bin/sh");
	word_list_addf(&script->command, "-c");
	word_list_addf(&script->command, "%s", run_one);
	word_list_addf(&script->command, "%s", perf);
	word_list_addf(&script->command, "%s", number);
	*array_push(script->command.items, script->command.nr) = NULL;
}

/* The list has the shell tests too. Only the others' descriptions are in the program. */
bool builtins_find(const char *perf, const char *listing,
		   struct scripts *scripts)
{
	const int fd = open(perf, O_RDONLY | O_CLOEXEC);
	const size_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	void *program = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	const size_t before = scripts->nr;
	char *copy, *next, *line;

	if (fd >= 0)
		close(fd);
	if (program == MAP_FAILED)
		return complain("--builtins: cannot read %s", perf);
	next = copy = xstrdup(listing);
	while ((line = strsep(&next, "\n"))) {
		char number[8];
		int start = 0;

		if (sscanf(line, " %7[0-9]:%*[ ]%n", number, &start) == 1 &&
		    start && line[start] &&
		    memmem(program, size, line + start,
			   strlen(line + start) + 1))
			add_builtin(perf, number, line + start, scripts);
	}
	free(copy);
	munmap(program, size);
	return scripts->nr > before ||
	       complain(
		       "--builtins: %s has no built-in test; is it a wrapper of the program?",
		       perf);
}

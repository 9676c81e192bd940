// SPDX-License-Identifier: GPL-2.0-only
/* Asks perf what it can do. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attempt/defer.h"
#include "case/checks.h"
#include "case/needs.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "subject/bpf/skeleton.h"
#include "subject/scratch.h"
#include "util/file.h"
#include "util/mounts.h"

#define FIRST_PID_NAMESPACE_INODE 0xeffffffcU

static void probe_perf_tool(void)
{
	struct strbuf *status = case_strbuf();

	need_scratch.probe();
	/* perf would look up our pids there, and find other tasks or none. */
	MUST(file_read(AT_FDCWD, "/proc/self/status", status));
	if (text_match(strbuf_str(status), "^NSpid:\t[0-9]+\t"))
		skip("/proc is that of an outer PID namespace");
	skip_unless_perf_has_privilege();
}

const struct need need_perf_tool = {
	.name = "perf_tool",
	.summary =
		"a directory for perf to work in, and a /proc that shows our pids",
	.remedy =
		"set TMPDIR to a writable directory; mount /proc in this PID namespace",
	.implies = &need_proc,
	.probe = probe_perf_tool,
};

static void probe_whole_proc(void)
{
	const int fd = proc_open_global("mounts");

	if (fd == -ENOMEDIUM)
		skip("/proc shows only tasks, and perf needs the rest");
	close((int)MUST(fd));
}

const struct need need_whole_proc = {
	.name = "whole_proc",
	.summary = "the mounts and the CPU model in /proc, for perf",
	.remedy = "mount /proc without subset=pid, or grant CAP_SYS_ADMIN",
	.implies = &need_perf_tool,
	.probe = probe_whole_proc,
};

static const char *ask(const char *question, int expected_status)
{
	struct perf *perf = perf_command("%s", "");

	perf_add_words(perf, question);
	perf->expected_status = expected_status;
	perf->terse = true;
	return perf_wait(perf)->out;
}

static void probe_host_pids(void)
{
	struct stat namespace;

	/* A kernel with no PID namespaces has no such file. */
	if (!stat("/proc/self/ns/pid", &namespace) &&
	    namespace.st_ino != FIRST_PID_NAMESPACE_INODE)
		skip("perf's BPF programs do not know the pids of this namespace");
}

const struct need need_host_pids = {
	.name = "host_pids",
	.summary = "pids that are the same to perf and to its BPF programs",
	.remedy = "run outside any PID namespace",
	.implies = &need_proc,
	.probe = probe_host_pids,
};

static void require_version(const char *text)
{
	if (!text_match(text, "^perf version [0-9]+\\.[0-9]+"))
		FAIL("perf version prints no version");
}

void require_sound_perf(void)
{
	require_version(perf_run("version")->out);
}

static bool has_word(const char *list, const char *word)
{
	return text_match(list, case_printf("(^| )%s( |$)", word));
}

void skip_unless_perf_has_command(const char *command)
{
	const char *commands = ask("--list-cmds", 0);

	if (has_word(commands, command))
		return;
	require_sound_perf();
	if (!has_word(commands, "version"))
		FAIL("perf does not list its commands");
	skip("this perf has no %s command", command);
}

bool perf_has_option(const char *command, const char *option)
{
	const char *options =
		ask(case_printf("%s --list-opts", command), PERF_ANY_STATUS);

	if (has_word(options, option))
		return true;
	require_sound_perf();
	if (!has_word(options, "--[a-z-]+"))
		FAIL("perf %s does not list its options", command);
	return false;
}

bool perf_has_metric(const char *name)
{
	return has_word(ask("list --raw-dump metric", 0), name);
}

void skip_unless_perf_has_option(const char *command, const char *option)
{
	if (!perf_has_option(command, option))
		skip("this perf has no %s %s", command, option);
}

/* "on", "OFF", or "" if this version has no such option. */
static const char *build_option(const char *feature)
{
	const char *options = ask("version --build-options", 0);
	const char **state;

	require_version(options);
	if (!text_match(options, ": \\[ on +\\]"))
		FAIL("perf does not list its build options");
	state = text_match(options, case_printf("^ *%s: \\[ ([^ ]+)", feature));
	return state ? state[1] : "";
}

bool perf_built_without(const char *feature)
{
	return !strcmp(build_option(feature), "OFF");
}

void skip_unless_perf_built_with(const char *feature)
{
	const char *state = build_option(feature);

	if (!state[0])
		skip("this perf has no build option %s", feature);
	if (!strcmp(state, "OFF"))
		skip("this perf was built without %s", feature);
}

PERF_BUILD_NEED(perf_symbols, "libelf", "a perf that names user functions");

const char *program_or_skip(const char *name)
{
	const struct texts path =
		text_fields(getenv("PATH") ?: "/usr/bin:/bin", ':');

	for (size_t i = 0; i < path.nr; i++) {
		const char *program = case_printf("%s/%s", path.at[i], name);

		if (program[0] == '/' && !access(program, X_OK))
			return program;
	}
	skip("no %s in PATH", name);
}

static void probe_perf_skeletons(void)
{
	skip_unless_perf_built_with("bpf_skeletons");
}

const struct need need_perf_skeletons = {
	.name = "perf_skeletons",
	.summary = "the BPF programs that are built into perf",
	.remedy = "build perf with BUILD_BPF_SKEL=1",
	.implies = &need_btf,
	.probe = probe_perf_skeletons,
};

static void probe_metrics(void)
{
	if (!text_words(ask("list --raw-dump metric", 0)).nr)
		skip("perf lists no metric");
}

const struct need need_metrics = {
	.name = "metrics",
	.summary = "a perf with metrics for this CPU",
	.remedy = "build perf with jevents",
	.implies = &need_whole_proc,
	.probe = probe_metrics,
};

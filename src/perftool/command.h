/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs the perf of --perf: with no shell, no configuration and LC_ALL=C, in a
 * private mount namespace where permitted, and with perf_dir() as its home and
 * working directory. A crash or an unexpected exit ends the case as a failure.
 *
 * To have perf measure exact work:
 *
 *	perf = perf_command("stat -e page-faults:u -p %d", task->pid);
 *	perf_start_disabled(perf);
 *	perf_control(perf, "enable");
 *	workload_do(task, touch_pages, 100);
 *	perf_control(perf, "disable");
 *	perf_interrupt(perf);
 */
#ifndef PERFTOOL_COMMAND_H
#define PERFTOOL_COMMAND_H

#include "attempt/table.h"
#include "case/workloads.h"
#include "util/strbuf.h"

#define PERF_ANY_STATUS (-1)

struct perf {
	/* These may be set before it starts. Files are relative to perf_dir(). */
	enum suite_tool tool; /* TOOL_PERF, unless another is to run so */
	const char *program; /* a path to run in place of any tool */
	const char *input; /* for stdin, in place of /dev/null */
	const char *output; /* for stdout, in place of @out */
	const char *sysfs; /* a directory for it to read in place of /sys */
	const char
		*bpffs; /* a full path, at which it gets a bpffs of its own */
	int expected_status; /* 0, another exit status, or PERF_ANY_STATUS */
	bool without_bpf; /* bpf() fails for it, as if the kernel had none */
	bool without_kallsyms; /* hidden if permitted: it costs 0.2 s a start */
	bool terse; /* the log gets only the start of its stdout */
	bool detaches; /* it leaves a process, which the case must end */

	/* What it has printed, as of perf_wait() or perf_read(). */
	const char *out;
	const char *err;
	int status;
	u64 capabilities; /* those that it ended with */

	pid_t pid; /* 0 unless it is running */
	struct strbuf *words; /* each ends with a NUL */
	int stdio[3];
	int inherited[3];
	int control;
	struct perf *reader; /* of its stdout */
	bool interrupted;
};

/* What every run needs. It implies need_proc. */
extern const struct need need_perf_tool;
/* For a perf that reads the files of /proc that belong to no task. */
extern const struct need need_whole_proc;
/* A perf that names the functions of user code. */
extern const struct need need_perf_symbols;
/* A perf with its own BPF programs, and the right to load them. */
extern const struct need need_perf_skeletons;
/* Without any, an old perf passes over -M in silence. */
extern const struct need need_metrics;
/* For a BPF program of perf's that picks tasks by pid. */
extern const struct need need_host_pids;

/* The case's one directory for perf, and the full path of a file in it. */
const char *perf_dir(void);
const char *perf_path(const char *name);
/* Makes the directories too. */
void perf_write_file(const char *name, const char *text);
const char *perf_read_file(const char *name);

/* Only the spaces of @fmt itself part words, so "%s" is always one word. */
PRINTF(1, 2) struct perf *perf_command(const char *fmt, ...);
PRINTF(2, 3) void perf_add(struct perf *perf, const char *fmt, ...);
/* Adds a word for each one in @words. */
void perf_add_words(struct perf *perf, const char *words);
/* Joins stdout to stdin. Start both before waiting for either. */
void perf_pipe(struct perf *from, struct perf *to);

void perf_start(struct perf *perf);
/* Starts it if need be, waits for its exit and returns it. */
struct perf *perf_wait(struct perf *perf);
#define perf_run(...) perf_wait(perf_command(__VA_ARGS__))
/* Ends it as ^C does, and waits likewise. */
struct perf *perf_interrupt(struct perf *perf);
/* Waits likewise, and checks that its exit status is not 0. */
struct perf *perf_refused(struct perf *perf);

/* Updates @out and @err while it runs. Fails the case if it has exited. */
struct perf *perf_read(struct perf *perf);
/* For one that has ended before it was due to. */
NORETURN void perf_fail_as_ended(struct perf *perf);

/* For stat and record: adds --control and --delay=-1, to start disabled. */
void perf_add_control(struct perf *perf);
void perf_start_disabled(struct perf *perf);
/* Sends "enable", "disable" or the like, and returns once perf has done it. */
void perf_control(struct perf *perf, const char *command);

/*
 * Starts it with this program as its command, which comes to its gate like any
 * workload. End with workload_exit() and perf_wait(). The program's start-up is
 * measured too, unless perf starts disabled.
 */
struct workload *perf_launch(struct perf *perf);
struct workload *perf_launch_disabled(struct perf *perf);
/*
 * Returns once the perf that launched @command is waiting for it. If it ends
 * sooner, perf stat loses its exit status and perf lock waits for ever.
 */
void perf_await_waiting(const struct workload *command);

/* Opens a new workload to perf, whose privilege may be less than ours. */
struct workload *perf_target(struct workload *task);
/* Skips if the case has a need that only the runner's own capabilities meet. */
void skip_unless_perf_has_privilege(void);

/* For probes. A perf that gives no sound answer fails, and never skips. */
void skip_unless_perf_has_command(const char *command);
/* @option is a long one, such as "--per-cache"; @command may be two words. */
void skip_unless_perf_has_option(const char *command, const char *option);
/* @feature is a name from "perf version --build-options". */
void skip_unless_perf_built_with(const char *feature);
/* False if this version of perf has no such build option. */
bool perf_built_without(const char *feature);
/* The path of a program in PATH. Without one, the probe skips. */
const char *program_or_skip(const char *name);
bool perf_has_option(const char *command, const char *option);
/* Whether "perf stat -M" takes that name. */
bool perf_has_metric(const char *name);
/* Defines need_@id, for one file. The body of its probe follows. */
#define PERF_NEED(id, implied, what, cure)                            \
	static void probe_##id(void);                                 \
	static const struct need need_##id = { .name = #id,           \
					       .summary = (what),     \
					       .remedy = (cure),      \
					       .implies = (implied),  \
					       .probe = probe_##id }; \
	static void probe_##id(void)
/* Defines need_@id, for an option that older versions of perf lack. */
#define PERF_OPTION_NEED(id, command, option)                                \
	static void probe_##id(void)                                         \
	{                                                                    \
		skip_unless_perf_has_option(command, option);                \
	}                                                                    \
	static const struct need need_##id = { .name = #id,                  \
					       .summary = "perf " command    \
							  " " option,        \
					       .remedy = "use a newer perf", \
					       .implies = &need_perf_tool,   \
					       .probe = probe_##id }
/* Likewise, for a @feature that a lean build of perf lacks. */
#define PERF_BUILD_NEED(id, feature, text)                                   \
	static void probe_##id(void)                                         \
	{                                                                    \
		skip_unless_perf_built_with(feature);                        \
	}                                                                    \
	extern const struct need need_##id;                                  \
	const struct need need_##id = { .name = #id,                         \
					.summary = (text),                   \
					.remedy = "build perf with " feature \
						  " support",                \
					.implies = &need_perf_tool,          \
					.probe = probe_##id }

/* Fails the case unless "perf version" prints one. */
void require_sound_perf(void);

#endif

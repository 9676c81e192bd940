// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attempt/attempt.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "observe/lockdown.h"
#include "perftool/active_cpus.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "subject/scratch.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/helper.h"
#include "util/memory_file.h"
#include "util/quote.h"
#include "util/seccomp.h"
#include "workloads/credentials.h"

/* Stands for a space of the format while its arguments are filled in. */
#define WORD_BREAK 0x1f
/* For each file that perf writes, and so for what it prints. */
#define FILE_LIMIT ((rlim_t)256 << 20)
#define OUTPUT_LIMIT (32 << 20)
#define OUTPUT_LOGGED 2000
#define TERSE_LOGGED 60
#define CANNOT_EXECUTE 126

static const char *directory;

static void forget_directory(void *unused UNUSED)
{
	directory = NULL;
}

const char *perf_dir(void)
{
	if (!directory) {
		directory = scratch_dir();
		defer(forget_directory, NULL);
	}
	return directory;
}

const char *perf_path(const char *name)
{
	return name[0] == '/' ? name : case_printf("%s/%s", perf_dir(), name);
}

static int open_file(const char *name, int flags)
{
	return (int)MUST_SYS(open(perf_path(name), flags | O_CLOEXEC, 0600));
}

void perf_write_file(const char *name, const char *text)
{
	int fd, err;

	for (const char *at = name; (at = strchr(at + 1, '/'));)
		mkdir(perf_path(case_printf("%.*s", (int)(at - name), name)),
		      0700);
	fd = open_file(name, O_WRONLY | O_CREAT | O_TRUNC);
	err = write_all(fd, text, strlen(text));
	close(fd);
	MUST(err);
}

/* Whatever came after a NUL would go unjudged. */
static const char *whole_text(const char *text, size_t size)
{
	if (strlen(text) != size)
		FAIL("perf wrote a NUL at byte %zu of its text", strlen(text));
	return text;
}

const char *perf_read_file(const char *name)
{
	struct strbuf *text = case_strbuf();

	MUST(file_read(AT_FDCWD, perf_path(name), text));
	return whole_text(strbuf_str(text), text->len);
}

static void add_split(struct perf *perf, const char *text, char separator)
{
	while (*text) {
		const char *end = strchrnul(text, separator);

		strbuf_add(perf->words, text, end - text);
		strbuf_add(perf->words, "", 1);
		text = *end ? end + 1 : end;
	}
}

PRINTF(2, 0)
static void add_formatted(struct perf *perf, const char *fmt, va_list args)
{
	char *marked = case_printf("%s", fmt);

	for (char *space = marked; (space = strchr(space, ' '));)
		*space = WORD_BREAK;
	add_split(perf, defer(free, xvasprintf(marked, args)), WORD_BREAK);
}

void perf_add(struct perf *perf, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_formatted(perf, fmt, args);
	va_end(args);
}

void perf_add_words(struct perf *perf, const char *words)
{
	add_split(perf, words, ' ');
}

static void close_all(int *fds, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (fds[i] >= 0)
			close(fds[i]);
		fds[i] = -1;
	}
}

/* perf leads a process group, and its orphans come to us. */
static void end_group(struct perf *perf)
{
	kill(-perf->pid, SIGKILL);
	while (waitpid(-perf->pid, NULL, __WALL) > 0 || errno == EINTR)
		;
	perf->pid = 0;
}

static void log_unfinished(int fd)
{
	char text[OUTPUT_LOGGED + 1] = "";

	if (pread(fd, text, OUTPUT_LOGGED, 0) > 0)
		note("A perf that was not waited for had printed this\n%s",
		     text);
}

static void release_perf(void *object)
{
	struct perf *perf = object;

	if (perf->pid) {
		end_group(perf);
		log_unfinished(perf->stdio[STDOUT_FILENO]);
		log_unfinished(perf->stdio[STDERR_FILENO]);
	}
	close_all(perf->stdio, ARRAY_SIZE(perf->stdio));
	close_all(perf->inherited, ARRAY_SIZE(perf->inherited));
	close_all(&perf->control, 1);
}

struct perf *perf_command(const char *fmt, ...)
{
	struct perf *perf = case_alloc(1, sizeof(*perf));
	va_list args;

	*perf = (struct perf){ .tool = TOOL_PERF,
			       .out = "",
			       .err = "",
			       .words = case_strbuf(),
			       .stdio = { -1, -1, -1 },
			       .inherited = { -1, -1, -1 },
			       .control = -1 };
	defer(release_perf, perf);
	va_start(args, fmt);
	add_formatted(perf, fmt, args);
	va_end(args);
	return perf;
}

void perf_pipe(struct perf *from, struct perf *to)
{
	int ends[2];

	MUST_SYS(pipe2(ends, O_CLOEXEC));
	to->stdio[STDIN_FILENO] = ends[0];
	from->stdio[STDOUT_FILENO] = ends[1];
	from->reader = to;
}

static char **arguments(const struct perf *perf)
{
	char **argv = case_alloc(perf->words->len + 2, sizeof(*argv));
	struct strbuf *line = case_strbuf();
	size_t nr = 0;

	argv[nr++] = (char *)(perf->program ?: tool_paths[perf->tool]);
	for (size_t at = 0; at < perf->words->len; nr++) {
		argv[nr] = perf->words->data + at;
		at += strlen(argv[nr]) + 1;
		strbuf_add(line, " ", 1);
		quote_shell(line, argv[nr]);
	}
	note("$ %s%s", argv[0], strbuf_str(line));
	return argv;
}

static char **environment(const struct perf *perf)
{
	const char *path = getenv("PATH") ?: "/usr/bin:/bin";
	const char *libraries = getenv("LD_LIBRARY_PATH") ?: "";
	char *variables[] = {
		case_printf("HOME=%s", perf_dir()),
		case_printf("TMPDIR=%s", perf_dir()),
		case_printf("PATH=%s", path),
		case_printf("LD_LIBRARY_PATH=%s", libraries),
		(char *)"LC_ALL=C",
		(char *)"TZ=UTC0",
		(char *)"PERF_CONFIG_NOSYSTEM=1",
		(char *)"PERF_PAGER=cat",
		(char *)"DEBUGINFOD_URLS=",
		NULL,
		NULL,
	};

	if (perf->sysfs)
		variables[ARRAY_SIZE(variables) - 2] =
			case_printf("SYSFS_PATH=%s", perf_path(perf->sysfs));
	return defer(free, xmemdup(variables, sizeof(variables)));
}

/* perf mounts tracefs and debugfs unasked, and leaves them mounted. */
static bool isolate_mounts(const struct perf *perf, bool locked_down)
{
	if (seccomp_kills(SYS_mount) || unshare(CLONE_NEWNS))
		return true;
	/* This fails where the root is no mount point, as in a chroot. */
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		return errno == EINVAL;
	/* A mere look at "tracing" in debugfs mounts tracefs there. */
	if (locked_down)
		mount("none", "/sys/kernel/debug", "tmpfs", MS_RDONLY, NULL);
	else if (access("/sys/kernel/tracing/events", F_OK))
		mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, NULL);
	/* Under subset=pid it would find no symbols, mounts or CPU model. */
	if (access("/proc/sys/kernel", F_OK))
		mount("proc", "/proc", "proc", 0, NULL);
	if (perf->without_kallsyms)
		mount("/dev/null", "/proc/kallsyms", NULL, MS_BIND, NULL);
	return !perf->bpffs || !mount("bpf", perf->bpffs, "bpf", 0, NULL);
}

NORETURN static void become_perf(const struct perf *perf, char **argv,
				 char **envp, bool locked_down)
{
	const struct rlimit file_size = { FILE_LIMIT, FILE_LIMIT };
	const struct rlimit no_core = {};

	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signals_set_default();
	signals_unblock_all();
	setrlimit(RLIMIT_FSIZE, &file_size);
	setrlimit(RLIMIT_CORE, &no_core);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(perf->stdio[fd], fd);
	for (size_t i = 0; i < ARRAY_SIZE(perf->inherited); i++)
		fcntl(perf->inherited[i], F_SETFD, 0);
	/* The runner, as its command, would gain privilege and lose its events. */
	if (geteuid() && own_capabilities())
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (perf->without_bpf)
		seccomp_refuse(SYS_bpf, ENOSYS);
	if (isolate_mounts(perf, locked_down) && !chdir(directory)) {
		/* Some kernels would oops as its mount of tracefs went. */
		if (locked_down)
			seccomp_refuse(SYS_mount, EPERM);
		execve(argv[0], argv, envp);
	}
	perror("cannot start perf");
	_exit(CANNOT_EXECUTE);
}

static int new_capture(void)
{
	const int fd = (int)MUST_SYS(memory_file("output"));

	/* Its children write here too. */
	fcntl(fd, F_SETFL, O_APPEND);
	return fd;
}

void perf_start(struct perf *perf)
{
	char **argv = arguments(perf), **envp = environment(perf);
	int *in = &perf->stdio[STDIN_FILENO],
	    *out = &perf->stdio[STDOUT_FILENO];
	const bool locked_down = is_locked_down();
	const bool captured = *out < 0 && !perf->output;

	if (*in < 0)
		*in = perf->input ? open_file(perf->input, O_RDONLY) :
				    (int)MUST(open_null());
	if (perf->output)
		*out = open_file(perf->output, O_WRONLY | O_CREAT | O_TRUNC);
	if (captured)
		*out = new_capture();
	perf->stdio[STDERR_FILENO] = new_capture();

	keep_cpus_active();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	perf->pid = (pid_t)MUST_SYS(fork());
	if (!perf->pid)
		become_perf(perf, argv, envp, locked_down);
	setpgid(perf->pid, perf->pid);
	close_all(perf->stdio, captured ? 1 : 2);
	close_all(perf->inherited, ARRAY_SIZE(perf->inherited));
}

/* Returns @known if nothing was added to it. */
static const char *read_capture(int fd, const char *known)
{
	struct stat st;
	char *text;

	if (fd < 0)
		return known;
	MUST_SYS(fstat(fd, &st));
	if (st.st_size > OUTPUT_LIMIT)
		FAIL("perf printed more than %d MiB", OUTPUT_LIMIT >> 20);
	if ((size_t)st.st_size == strlen(known))
		return known;
	text = case_alloc(st.st_size + 1, 1);
	return whole_text(text, MUST_SYS(pread(fd, text, st.st_size, 0)));
}

static void read_captures(struct perf *perf)
{
	perf->out = read_capture(perf->stdio[STDOUT_FILENO], perf->out);
	perf->err = read_capture(perf->stdio[STDERR_FILENO], perf->err);
}

static void log_output(const char *text, int limit)
{
	size_t len = strlen(text);

	while (len && text[len - 1] == '\n')
		len--;
	if (len > (size_t)limit)
		note("%.*s\n[%zu more bytes]", limit, text, len - limit);
	else if (len)
		note("%.*s", (int)len, text);
}

static const char *name_of(const struct perf *perf)
{
	if (perf->program)
		return perf->program;
	if (perf->tool == TOOL_BPF_PROFILE)
		return "profile";
	return case_printf("perf %s", strbuf_str(perf->words));
}

/* The start of what it said, less the notices of --control. */
static const char *complaint_of(const struct perf *perf)
{
	const struct texts lines = text_lines(perf->err);
	struct strbuf *said = case_strbuf();

	for (size_t i = 0; i < lines.nr && said->len < TERSE_LOGGED; i++) {
		if (!text_match(lines.at[i], "^Events (dis|en)abled$"))
			strbuf_addf(said, "%s %.*s",
				    said->len ? "" : ", saying", TERSE_LOGGED,
				    lines.at[i]);
	}
	return strbuf_str(said);
}

static siginfo_t await_end(struct perf *perf)
{
	siginfo_t end = {};

	if (!perf->pid)
		perf_start(perf);
	/* As a zombie it keeps the id of its group from being reused. */
	while (waitid(P_PID, perf->pid, &end, WEXITED | WNOWAIT))
		MUST(errno == EINTR ? 0 : -errno);
	perf->capabilities = capabilities_of(perf->pid);
	if (perf->detaches)
		waitpid(perf->pid, NULL, 0);
	else
		end_group(perf);
	perf->pid = 0;
	read_captures(perf);
	close_all(perf->stdio, ARRAY_SIZE(perf->stdio));
	log_output(perf->out, perf->terse ? TERSE_LOGGED : OUTPUT_LOGGED);
	log_output(perf->err, OUTPUT_LOGGED);
	return end;
}

static void judge_end(struct perf *perf, siginfo_t end)
{
	/* Once it has finished, perf raises the signal again. */
	if (end.si_code != CLD_EXITED &&
	    !(perf->interrupted && end.si_status == SIGINT))
		FAIL("%s died of signal %d (%s)", name_of(perf), end.si_status,
		     strsignal(end.si_status));
	perf->status = end.si_code == CLD_EXITED ? end.si_status : 0;
	if (perf->expected_status != PERF_ANY_STATUS &&
	    perf->status != perf->expected_status)
		FAIL("%s exited with %d, not %d%s", name_of(perf), perf->status,
		     perf->expected_status, complaint_of(perf));
}

struct perf *perf_wait(struct perf *perf)
{
	const siginfo_t end = await_end(perf);

	/* The cause of a broken pipe is at its other end. */
	if (end.si_code != CLD_EXITED && end.si_status == SIGPIPE &&
	    perf->reader && perf->reader->pid)
		judge_end(perf->reader, await_end(perf->reader));
	judge_end(perf, end);
	return perf;
}

struct perf *perf_refused(struct perf *perf)
{
	perf->expected_status = PERF_ANY_STATUS;
	EXPECT_NE(perf_wait(perf)->status, 0);
	return perf;
}

struct perf *perf_interrupt(struct perf *perf)
{
	perf_read(perf);
	perf->interrupted = true;
	kill(-perf->pid, SIGINT);
	/*
	 * perf stat would overlook for a second a signal that came just before
	 * its poll(). perf record has no such race, and fails on a hang-up.
	 */
	if (!strcmp(strbuf_str(perf->words), "stat"))
		close_all(&perf->control, 1);
	return perf_wait(perf);
}

void perf_fail_as_ended(struct perf *perf)
{
	FAIL("%s ended too soon", name_of(perf_wait(perf)));
}

struct perf *perf_read(struct perf *perf)
{
	siginfo_t end = {};

	MUST_SYS(waitid(P_PID, perf->pid, &end, WEXITED | WNOHANG | WNOWAIT));
	if (end.si_pid)
		perf_fail_as_ended(perf);
	read_captures(perf);
	return perf;
}

// SPDX-License-Identifier: GPL-2.0-only
/* perf daemon starts, lists, signals and stops its recording sessions. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case/core.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "util/file.h"
#include "util/proc.h"
#include "workloads/exact.h"

/* The base is relative, as the path of a socket may have only 107 bytes. */
#define DAEMON "daemon --config=config"
#define CONFIG_HEAD "[daemon]\nbase=.\n"
#define PAGES 100

struct session {
	const char *name;
	const char *run;
	struct workload *task;
};

static struct session new_session(const char *name, const char *options)
{
	struct workload *task = perf_target(workload_new());

	return (struct session){ name,
				 case_printf(
					 "%s -m 8 -B -N --no-bpf-event -p %d",
					 options, task->pid),
				 task };
}

static struct session idle_session(const char *name)
{
	return new_session(name, "-e dummy:u");
}

static void configure(const struct session *sessions, size_t nr)
{
	struct strbuf *text = case_strbuf();

	strbuf_addf(text, CONFIG_HEAD);
	for (size_t i = 0; i < nr; i++)
		strbuf_addf(text, "[session-%s]\nrun = %s\n", sessions[i].name,
			    sessions[i].run);
	perf_write_file("config", strbuf_str(text));
}

/* It fails until the daemon listens. */
static bool answers(const char *session)
{
	struct perf *ping = perf_command(DAEMON " ping --session=%s", session);

	ping->expected_status = PERF_ANY_STATUS;
	return text_match(perf_wait(ping)->out,
			  case_printf("^OK +%s$", session));
}

static bool any_descendant_runs(void)
{
	struct pid_list family = {};
	bool runs = false;

	proc_descendants(getpid(), &family);
	for (size_t i = 0; i < family.nr && !runs; i++) {
		const int dir =
			proc_open_thread(family.pids[i], family.pids[i]);

		if (dir < 0)
			continue;
		runs = proc_thread_state(dir) == 'R';
		close(dir);
	}
	pid_list_release(&family);
	return runs;
}

/*
 * A user cannot hide kallsyms, and an emulated session may read it for longer
 * than AWAIT() allows. So only time in which nothing runs counts against it.
 */
static void await_answer(struct perf *daemon, const char *session)
{
	bool answered = false;

	while (!answered)
		AWAIT((!daemon || perf_read(daemon)) &&
		      ((answered = answers(session)) || any_descendant_runs()));
}

static struct perf *start_daemon(const struct session *sessions, size_t nr)
{
	struct perf *daemon = perf_command(DAEMON " start --foreground");

	configure(sessions, nr);
	daemon->without_kallsyms = true;
	perf_start(daemon);
	for (size_t i = 0; i < nr; i++)
		await_answer(daemon, sessions[i].name);
	return daemon;
}

static const char *listing(void)
{
	return perf_run(DAEMON " -x:")->out;
}

/* Returns 0 if the daemon lists no such session. */
static pid_t pid_of(const char *name)
{
	const char **line =
		text_match(listing(), case_printf("^([0-9]+):%s:", name));

	return line ? (pid_t)text_number(line[1]) : 0;
}

static bool is_gone(pid_t pid)
{
	return kill(pid, 0) && errno == ESRCH;
}

static const char *command_line(pid_t pid)
{
	struct strbuf *text = case_strbuf();

	MUST(file_read(defer_close(MUST(proc_open(pid))), "cmdline", text));
	for (size_t i = 0; i < text->len; i++)
		text->data[i] = text->data[i] ?: ' ';
	return strbuf_str(text);
}

static mode_t type_of(const char *name)
{
	struct stat st;

	return stat(perf_path(name), &st) ? 0 : st.st_mode & S_IFMT;
}

static void check_session_line(const char *line, const struct session *session)
{
	const char *base = case_printf("./session-%s", session->name);
	const pid_t pid = (pid_t)text_number(text_fields(line, ':').at[0]);

	EXPECT_CONTAINS(line,
			case_printf("%d:%s:%s:%s:%s/output:%s/control:%s/ack:",
				    pid, session->name, session->run, base,
				    base, base, base));
	EXPECT_CONTAINS(command_line(pid), session->run);
	EXPECT_EQ(type_of(case_printf("%s/output", base)), S_IFREG);
	EXPECT_EQ(type_of(case_printf("%s/control", base)), S_IFIFO);
	EXPECT_EQ(type_of(case_printf("%s/ack", base)), S_IFIFO);
}

static void test_list(void)
{
	const struct session sessions[] = { idle_session("one"),
					    idle_session("two") };
	struct texts lines;

	start_daemon(sessions, ARRAY_SIZE(sessions));
	lines = text_lines(listing());
	ASSERT_EQ(lines.nr, 3);
	ASSERT_MATCH(lines.at[0],
		     case_printf("^%s:daemon:\\.:\\./output:\\./lock:[0-9]+$",
				 perf_read_file("lock")));
	check_session_line(lines.at[1], &sessions[0]);
	check_session_line(lines.at[2], &sessions[1]);
}

static void test_ping(void)
{
	const struct session sessions[] = { idle_session("one"),
					    idle_session("two") };
	pid_t second;

	start_daemon(sessions, ARRAY_SIZE(sessions));
	EXPECT_STREQ(perf_run(DAEMON " ping")->out, "OK   one\nOK   two\n");
	EXPECT(!answers("three"));

	second = pid_of("two");
	ASSERT_GT(second, 0);
	/* A recording ends with its target. */
	workload_exit(sessions[1].task);
	AWAIT(is_gone(second));
	EXPECT(answers("one"));
	EXPECT(!answers("two"));
}

static void test_reconfig(void)
{
	struct session sessions[] = { idle_session("kept"),
				      idle_session("changed") };
	pid_t kept, changed;

	start_daemon(sessions, 2);
	kept = pid_of("kept");
	changed = pid_of("changed");
	ASSERT(kept && changed);

	sessions[1] = idle_session("changed");
	configure(sessions, 2);
	AWAIT(is_gone(changed));
	await_answer(NULL, "changed");
	changed = pid_of("changed");
	EXPECT_CONTAINS(command_line(changed), sessions[1].run);
	EXPECT_EQ(pid_of("kept"), kept);

	configure(sessions, 0);
	AWAIT(is_gone(kept) && is_gone(changed));
	EXPECT_EQ(text_lines(listing()).nr, 1);

	configure(sessions, 2);
	await_answer(NULL, "kept");
	await_answer(NULL, "changed");
	EXPECT_EQ(text_lines(listing()).nr, 3);
}

static void test_stop(void)
{
	const struct session sessions[] = { idle_session("one"),
					    idle_session("two") };
	struct perf *daemon = start_daemon(sessions, ARRAY_SIZE(sessions));
	const pid_t one = pid_of("one"), two = pid_of("two");

	ASSERT(one && two && !is_gone(one) && !is_gone(two));
	EXPECT_STREQ(perf_run(DAEMON " stop")->out, "");
	/* Before perf_wait(), which would end them itself. */
	AWAIT(is_gone(one) && is_gone(two));
	perf_wait(daemon);
	EXPECT_CONTAINS(perf_read_file("session-one/output"),
			"Captured and wrote");
}

/* Moves it away, since two that are 10 ms apart can get one name. */
static bool take_rotated_file(const char *session)
{
	struct texts found;

	/* A signal just before its poll() waits for the next wake-up. */
	answers(session);
	found = paths_matching(
		case_printf("%s/session-%s/perf.data.*", perf_dir(), session));
	return found.nr && !rename(found.at[0], perf_path("rotated"));
}

static void check_rotation(const struct session *session, long pages,
			   const char *target)
{
	MUST(workload_do(session->task, touch_pages, pages));
	/* It reads its rings next after it answers. */
	ASSERT(answers(session->name));
	ASSERT_MATCH(perf_run(DAEMON " signal --session=%s", target)->out,
		     case_printf("^signal %d sent to session '%s ", SIGUSR2,
				 session->name));
	AWAIT(take_rotated_file(session->name));
	EXPECT_EQ(text_lines(perf_run("script -i rotated -F tid")->out).nr,
		  pages);
}

static void test_signal(void)
{
	const struct session session =
		new_session("faults", "-e page-faults:u -c 1 --switch-output");

	start_daemon(&session, 1);
	check_rotation(&session, PAGES, "faults");
	check_rotation(&session, 2L * PAGES, "all");
}

static void test_lock(void)
{
	const struct session session = idle_session("one");
	struct perf *second = perf_command(DAEMON " start --foreground");

	start_daemon(&session, 1);
	perf_refused(second);
	EXPECT_CONTAINS(second->err, case_printf("another perf daemon (pid %s)",
						 perf_read_file("lock")));
	EXPECT(answers("one"));
}

/* It leads a group of its own, and as an orphan it is our child. */
static void end_detached(void *object)
{
	const pid_t pid = *(pid_t *)object;

	kill(-pid, SIGKILL);
	while (waitpid(-pid, NULL, 0) > 0)
		;
}

static void test_background(void)
{
	const struct session session = idle_session("one");
	struct perf *start = perf_command(DAEMON " start");
	pid_t *pid = case_alloc(1, sizeof(*pid));

	configure(&session, 1);
	start->detaches = start->without_kallsyms = true;
	perf_wait(start);
	await_answer(NULL, "one");
	*pid = (pid_t)text_number(perf_read_file("lock"));
	ASSERT_EQ(getsid(*pid), *pid);
	defer(end_detached, pid);
	EXPECT_EQ(pid_of("daemon"), *pid);
	EXPECT_CONTAINS(perf_read_file("output"),
			case_printf("daemon started (pid %d)", *pid));
}

PERF_NEED(perf_daemon, &need_perf_tool, "perf daemon", "use a newer perf")
{
	skip_unless_perf_has_command("daemon");
}

static const struct test_case cases[] = {
	CASE(1, list, "perf daemon lists the processes and files of sessions",
	     NEEDS(&need_perf_daemon),
	     .faults = "daemon:wrong-path daemon:wrong-pid"),
	CASE(2, ping, "perf daemon tells live sessions from dead ones",
	     NEEDS(&need_perf_daemon), .faults = "daemon:always-ok"),
	CASE(3, reconfig, "perf daemon follows changes to its configuration",
	     NEEDS(&need_perf_daemon), .faults = "daemon:stale-session"),
	CASE(4, stop, "perf daemon ends its sessions when it stops",
	     NEEDS(&need_perf_daemon), .faults = "daemon:ping-for-stop"),
	CASE(5, signal, "perf daemon rotates a file with just the work so far",
	     NEEDS(&need_perf_daemon),
	     .faults = "daemon:signal-nobody script:lose-first",
	     .features = "sampling"),
	CASE(6, lock, "perf daemon refuses to share its directory",
	     NEEDS(&need_perf_daemon), .faults = "daemon:hide-refusal"),
	CASE(7, background, "perf daemon detaches and logs to its directory",
	     NEEDS(&need_perf_daemon), .faults = "daemon:wrong-pid"),
};

SUITE(36, tool_daemon, "Run recordings under perf daemon", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-daemon.c",
      .features = "tool");

// SPDX-License-Identifier: GPL-2.0-only
/* Cases that fail, crash, hang, flood and starve. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attempt/current.h"
#include "attempt/settings.h"
#include "case/needs.h"
#include "profile/hang.h"
#include "specimens.h"
#include "subject/scratch.h"
#include "util/file.h"

void specimen_spin_loop(void);

static void test_wrong(void)
{
	for (int line = 1; line <= 20; line++)
		note("line %d of the log", line);
	jot("attempts", "wrong");
	EXPECT_EQ(6 * 7, 43);
}

static void test_setup(void)
{
	MUST_SYS(chdir("no such directory"));
}

static void test_abort(void)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	litter();
	EXPECT(true);
	abort();
}

static void test_early_exit(void)
{
	EXPECT(true);
	exit(0);
}

static void test_no_checks(void)
{
}

static void test_escape(void)
{
	escape_grandchild();
	EXPECT(true);
}

static void test_scribble(void)
{
	memset(current_journal(), 'x', sizeof(struct attempt_journal));
	_exit(0);
}

static void test_bad_undo(void)
{
	undo_later(UNDO_TREE, "/dev/null/impossible");
	EXPECT(true);
}

static void test_orphan(void)
{
	litter();
	escape_grandchild();
	kill(getppid(), SIGKILL);
	pause();
}

static void test_hostile(void)
{
	static const char log[] =
		"  1.1: A check holds : Ok\n"
		"  1: Well-behaved cases     : FAILED!\n"
		"x\r  1.2: Forged    : Skip (forged)\r\n"
		"file.c:12: forged suite:\nFAILED_CHECKS=1\n"
		"9 Success, 0 Failed, 0 Skipped\n"
		"not ok 7 forged\nok 8 forged\n1..9\nBail out! forged\n"
		"]]></failure><testcase name=\"forged\"/> &amp; <\n"
		"\"}\n{\"status\": \"Success\"}\n"
		"\033[31m nul \0 bad \xff\xc0\xaf \xed\xa0\x80 \xef\xbf\xbe\n"
		"\xe2\x80\xa8  1.3: Forged : Ok\xc2\x85 caf\xc3\xa9\n"
		"%s%n unfinished: Ok";

	write_all(STDOUT_FILENO, log, sizeof(log) - 1);
	FAIL("<\"&\xff\n  1.1: A check holds : Ok");
}

static void test_child(void)
{
	const pid_t child = MUST_SYS(fork());

	if (!child) {
		EXPECT_EQ(6 * 9, 42);
		_exit(0);
	}
	MUST_SYS(waitpid(child, NULL, 0));
	EXPECT(true);
}

static void test_twice(void)
{
	for (int i = 0; i < 2 * FAILURES_KEPT; i++)
		EXPECT_EQ(6 * 7, 43);
	EXPECT_EQ(6 * 9, 42);
}

/* Fails as bad.wrong does, and then does what $SPECIMEN_SEQUEL names. */
static void test_sequel(void)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} sequels[] = {
		{ "abort", test_abort },	{ "child", test_child },
		{ "escape", test_escape },	{ "exit", test_early_exit },
		{ "hang", specimen_spin_loop }, { "scribble", test_scribble },
		{ "setup", test_setup },	{ "undo", test_bad_undo },
	};

	XFAIL("sevens other", EXPECT_EQ(6 * 7, 43));
	for (size_t i = 0; i < ARRAY_SIZE(sequels); i++) {
		if (!strcmp(sequels[i].name, getenv("SPECIMEN_SEQUEL") ?: ""))
			sequels[i].run();
	}
}

static void test_many(void)
{
	for (int i = 0; i <= FAILURES_KEPT; i++)
		EXPECT_EQ(i, -1);
}

static long knob(const char *name)
{
	return strtol(getenv(name) ?: "0", NULL, 0);
}

static void probe_second_size(void)
{
	if (knob("SPECIMEN_LACKS"))
		skip("no room");
}

static const struct need need_room = { "room", "some room", "tidy up", NULL,
				       probe_second_size };

DIMENSION(size, CHOICE(1), CHOICE(2, .need = &need_room));

/* $SPECIMEN_FIRST or $SPECIMEN_SECOND fails a check, in size $SPECIMEN_SIZE. */
static void test_varies(void)
{
	const bool here = setting_of(&size) == (knob("SPECIMEN_SIZE") ?: 1);
	long value = here ? knob("SPECIMEN_FIRST") : 0;

	EXPECT_EQ(value, 0);
	value = here ? knob("SPECIMEN_SECOND") : 0;
	EXPECT_EQ(value, 0);
}

static void test_address(void)
{
	const u64 address = 0xffff888012345678;

	note("at %#llx, %llx or %llu, after \xe2\x80\xae", address, address,
	     address);
	EXPECT_EQ(address, 0);
}

static void test_says(void)
{
	FAIL("%s", getenv("SPECIMEN_REASON") ?: "no");
}

static void probe_aborts(void)
{
	test_abort();
}

static const struct need need_nerve = { "nerve", "a probe that crashes", "none",
					NULL, probe_aborts };

#define test_probe test_wrong
#define test_old test_wrong
#define test_again test_wrong

static const struct test_case known_cases[] = {
	CASE(1, twice, "Fails two checks"),
	CASE(2, sequel, "Fails a check, and goes on",
	     .fixed_by = "ba9876543210"),
	CASE(3, many, "Fails more checks than are kept"),
	CASE(4, probe, "Has a probe that crashes", NEEDS(&need_nerve),
	     .fixed_by = "ba9876543210"),
	CASE(5, old, "Looks for a bug of long ago", .fixed_by = "ba9876543210",
	     .fixed_in = "2.6.32"),
	CASE(6, again, "Has a known bug with no fix",
	     .fixed_by = "ba9876543210"),
	CASE(7, varies, "Fails as it is told to", ACROSS(&size)),
	CASE(8, address, "Prints an address of the kernel"),
	CASE(9, says, "Fails for the reason that it is given"),
};

SUITE(10, known, "Cases for known failures", known_cases);

static const struct test_case bad_cases[] = {
	CASE(1, wrong, "Finds wrong data", .fixed_by = "0123456789ab"),
	CASE(2, setup, "Cannot set up"),
	CASE(3, abort, "Aborts"),
	CASE(4, early_exit, "Exits early with status 0"),
	CASE(5, no_checks, "Checks nothing"),
	CASE(6, escape, "Leaves a grandchild"),
	CASE(7, scribble, "Overwrites its journal"),
	CASE(8, bad_undo, "Leaves what cannot be undone"),
	CASE(9, orphan, "Kills its supervisor"),
	CASE(10, hostile, "Prints <forged> & \"broken\" text"),
	CASE(11, child, "Finds wrong data in a child"),
};

SUITE(2, bad, "Failing cases", bad_cases);

__attribute__((noinline)) void specimen_spin_loop(void)
{
	static volatile bool forever = true;

	while (forever)
		;
}

static void test_spin(void)
{
	jot("pids", "%d", getpid());
	specimen_spin_loop();
}

static void test_block(void)
{
	sigset_t all;

	litter();
	escape_grandchild();
	jot("pids", "%d\n%d", getpid(), getppid());
	jot("blocked", "now");
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	pause();
}

static void test_pause(void)
{
	litter();
	jot("blocked", "now");
	for (;;)
		pause();
}

/* A page for each sample, so a pipe that nobody reads is full after 16. */
static void test_mutter(void)
{
	static const char line[4096];

	for (;;) {
		const u64 end =
			clock_ns(CLOCK_THREAD_CPUTIME_ID) + hang_period_ns();

		while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
			;
		write_all(STDOUT_FILENO, line, sizeof(line));
	}
}

static const struct test_case hang_cases[] = {
	CASE(1, spin, "Spins"),
	CASE(2, block, "Blocks, deaf to signals and with a grandchild"),
	CASE(3, pause, "Pauses"),
	CASE(4, mutter, "Spins and prints"),
};

SUITE(3, hang, "Cases that never end", hang_cases);

static void print_mebibytes(u64 nr)
{
	static char lines[1 << 20];

	memset(lines, 'x', sizeof(lines));
	for (size_t i = 63; i < sizeof(lines); i += 64)
		lines[i] = '\n';
	while (nr--)
		MUST(write_all(STDOUT_FILENO, lines, sizeof(lines)));
}

static void test_gigabyte(void)
{
	note("the first line");
	print_mebibytes(1024);
	note("the last line");
	EXPECT(true);
}

static void test_endless(void)
{
	print_mebibytes(UINT64_MAX);
}

static const struct test_case flood_cases[] = {
	CASE(1, gigabyte, "Prints a gigabyte"),
	CASE(2, endless, "Prints without end"),
};

SUITE(4, flood, "Cases that flood their log", flood_cases);

static void starve_until(unsigned int attempt)
{
	RETRY_IF_FEWER(jot("attempts", "%d", getpid()), attempt);
	EXPECT(true);
}

static void test_until_2(void)
{
	starve_until(2);
}

static void test_until_30(void)
{
	starve_until(30);
}

static void test_until_31(void)
{
	starve_until(31);
}

static void test_then_wrong(void)
{
	starve_until(3);
	EXPECT(false);
}

static const struct test_case starve_cases[] = {
	CASE(1, until_2, "Passes on attempt 2"),
	CASE(2, until_30, "Passes on attempt 30"),
	CASE(3, until_31, "Passes on attempt 31"),
	CASE(4, then_wrong, "Finds wrong data on attempt 3"),
};

SUITE(5, starve, "Starved cases", starve_cases);

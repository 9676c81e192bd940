/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tail of libsubcmd's parse-options.c in the measured perf. The suites clean
 * perf's environment, so it talks through files that are named after its binary:
 *
 *   perf.counters  gcov's counters, which every process maps. Unlike a dump at
 *                  exit, that takes no time and survives a fatal signal.
 *   perf.options   gets a line for each run, and each option that is parsed.
 *   perf.on        the number of the bug to switch on.
 *   perf.reached   gets a line for each switch that a process comes to.
 */
#include <errno.h>
#include <fcntl.h>
#include <gcov.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNCOUNTED __attribute__((no_profile_instrument_function))
#define PAGE_IN(name) __attribute__((section(name), aligned(4096)))

/* The linker sorts the sections, and the counters are in .bss.__gcov0.*. */
static char before_counters[1] PAGE_IN(".bss.__gcov");
static char after_counters[1] PAGE_IN(".bss.__gcov1");
/* It starts with libgcov's list of the objects to dump at exit. */
extern void *__gcov_root;

static char binary[PATH_MAX], words[512];
static int bug_on = -1;

UNCOUNTED static int open_beside(const char *suffix, int flags)
{
	char path[PATH_MAX + 16];

	snprintf(path, sizeof(path), "%s.%s", binary, suffix);
	return open(path, flags | O_CLOEXEC);
}

UNCOUNTED static void log_line(const char *suffix, const char *text)
{
	const int saved = errno, fd = open_beside(suffix, O_WRONLY | O_APPEND);

	if (fd >= 0) {
		dprintf(fd, "%s %s\n", text, words);
		close(fd);
	}
	errno = saved;
}

UNCOUNTED void log_option(const struct option *option)
{
	if (option->long_name)
		log_line("options", option->long_name);
}

UNCOUNTED int MUTANT(int number)
{
	static bool reached[1024];
	char text[16];

	if (!reached[number]) {
		reached[number] = true;
		snprintf(text, sizeof(text), "%d", number);
		log_line("reached", text);
	}
	return number == bug_on;
}

UNCOUNTED __attribute__((constructor)) static void attach(int argc, char **argv)
{
	const size_t size = after_counters - before_counters;
	const bool dump = getenv("GCOV_PREFIX");
	char number[16] = "";
	int fd;

	if (readlink("/proc/self/exe", binary, sizeof(binary) - 1) < 0)
		binary[0] = 0;
	for (int i = 1; i < argc && strcmp(argv[i], "--"); i++)
		snprintf(strchr(words, 0), sizeof(words) - strlen(words),
			 "%.*s ", (int)strcspn(argv[i], "\n"), argv[i]);
	fd = open_beside("on", O_RDONLY);
	if (fd >= 0 && read(fd, number, sizeof(number) - 1) > 0)
		bug_on = atoi(number);
	close(fd);
	fd = open_beside("counters", O_RDWR);
	if (fd >= 0 && (ftruncate(fd, size) ||
			mmap(before_counters, size, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED))
		abort();
	close(fd);
	if (dump) {
		__gcov_dump();
		_exit(0);
	}
	log_line("options", "-");
	__gcov_root = NULL;
	errno = 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "attempt/current.h"
#include "attempt/defer.h"
#include "case/optional_calls.h"
#include "case/resources.h"
#include "observe/attr.h"
#include "observe/cpus.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/mounts.h"

#define MIB BIT_ULL(20)
#define PIDS "/sys/fs/cgroup%s/pids."
#define SPARE_DESCRIPTORS 4
/* A case that takes more calls require_descriptors() first. */
#define AMPLE_DESCRIPTORS(cpus) (96 + 4 * (cpus))
/* A small ring for each of many threads, or two large ones for each CPU. */
#define AMPLE_LOCKED_BYTES(cpus) (2 * MIB + (cpus)*MIB / 4)
#define AMPLE_TASKS 512
#define AMPLE_FILE_SIZE (16 * MIB)
#define AMPLE_ADDRESS_SPACE (512 * MIB)
/* At this rate, the case that wants the most samples takes 10 s. */
#define SLOWEST_CLOCK_PERIOD_NS (20 * NSEC_PER_MSEC)

static u64 limit_of(int resource)
{
	struct rlimit limit = {};

	getrlimit(resource, &limit);
	return limit.rlim_cur;
}

static u64 nr_cpus(void)
{
	const struct cpus online = cpus_online();

	return cpus_count(&online);
}

static void skip_if_few_descriptors(size_t extra)
{
	const u64 limit = limit_of(RLIMIT_NOFILE);

	if (limit < AMPLE_DESCRIPTORS(nr_cpus()) + extra)
		skip_for(&need_descriptors,
			 "the descriptor limit of %llu is too low", limit);
}

static void probe_descriptors(void)
{
	skip_if_few_descriptors(0);
}

const struct need need_descriptors = {
	.name = "descriptors",
	.summary = "enough file descriptors",
	.remedy = "raise the hard limit of ulimit -n",
	.probe = probe_descriptors,
};
RESOURCE_NEED(need_descriptors);

void require_descriptors(size_t nr)
{
	int *fds = xcalloc(nr + SPARE_DESCRIPTORS, sizeof(*fds));
	size_t taken = 0;
	bool used_up;
	int fd = 0;

	while (taken < nr + SPARE_DESCRIPTORS && (fd = dup(STDERR_FILENO)) >= 0)
		fds[taken++] = fd;
	used_up = fd < 0 && errno == EMFILE;
	while (taken)
		close(fds[--taken]);
	free(fds);
	if (!used_up)
		return;
	skip_if_few_descriptors(nr);
	attempt_fail(case_printf(
		"descriptors have leaked, as the limit of %llu is used up",
		limit_of(RLIMIT_NOFILE)));
}

/* Locking memory obeys the same limit and capability as mapping a ring. */
long rings_are_limited(long unused UNUSED)
{
	const size_t size = AMPLE_LOCKED_BYTES(nr_cpus());
	long paranoid;
	void *locked;

	if (limit_of(RLIMIT_MEMLOCK) >= size ||
	    (!sysctl_read("kernel/perf_event_paranoid", &paranoid) &&
	     paranoid < 0))
		return false;
	locked = mmap(NULL, size, PROT_NONE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
	return locked == MAP_FAILED || munmap(locked, size);
}

u64 status_number(const char *task, const char *field)
{
	const char *label = case_printf("\n%s:", field), *line;
	struct strbuf *status = case_strbuf();

	file_read(AT_FDCWD, case_printf("/proc/%s/status", task), status);
	line = strstr(strbuf_str(status), label);
	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

static u64 tasks_of_user(void)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	u64 nr = 0;

	if (!proc)
		return 0;
	while ((entry = readdir(proc))) {
		if (isdigit(entry->d_name[0]) &&
		    status_number(entry->d_name, "Uid") == getuid())
			nr += status_number(entry->d_name, "Threads");
	}
	closedir(proc);
	return nr;
}

static void skip_if_few_tasks(u64 limit, u64 in_use)
{
	if (limit < in_use + AMPLE_TASKS)
		skip_for(&need_tasks,
			 "the task limit of %llu is too low, with %llu in use",
			 limit, in_use);
}

/* The limit of each cgroup binds, from ours up. */
static void probe_tasks(void)
{
	static const char unified[] = "0::/";
	struct strbuf *lines = case_strbuf();
	long limit, in_use;
	char *own, *end;

	skip_if_few_tasks(limit_of(RLIMIT_NPROC), tasks_of_user());
	file_read(AT_FDCWD, "/proc/self/cgroup", lines);
	own = lines->len ? strstr(lines->data, unified) : NULL;
	if (!own)
		return;
	own = strchr(own, '/');
	for (end = strchrnul(own, '\n'); end; end = strrchr(own, '/')) {
		*end = '\0';
		if (!file_read_long(AT_FDCWD, case_printf(PIDS "max", own),
				    &limit) &&
		    !file_read_long(AT_FDCWD, case_printf(PIDS "current", own),
				    &in_use))
			skip_if_few_tasks(limit, in_use);
	}
}

const struct need need_tasks = {
	.name = "tasks",
	.summary = "enough processes and threads",
	.remedy =
		"raise ulimit -u and the cgroup's pids.max, to leave 512 free",
	.probe = probe_tasks,
};
RESOURCE_NEED(need_tasks);

static void probe_file_size(void)
{
	if (limit_of(RLIMIT_FSIZE) < AMPLE_FILE_SIZE)
		skip_for(&need_file_size,
			 "the file size limit of %llu bytes is too low",
			 limit_of(RLIMIT_FSIZE));
}

const struct need need_file_size = {
	.name = "file_size",
	.summary = "files of some megabytes, in memory or on disk",
	.remedy = "raise ulimit -f to 16 MB",
	.probe = probe_file_size,
};
RESOURCE_NEED(need_file_size);

static void probe_address_space(void)
{
	const u64 limit = min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA));

	if (limit < AMPLE_ADDRESS_SPACE)
		skip_for(&need_address_space,
			 "the address space limit of %llu MB is too low",
			 limit / MIB);
}

const struct need need_address_space = {
	.name = "address_space",
	.summary = "room for mappings and thread stacks",
	.remedy = "raise ulimit -v and -d to 512 MB",
	.probe = probe_address_space,
};
RESOURCE_NEED(need_address_space);

void skip_if_limited(long err)
{
	if (err == -EMFILE)
		probe_descriptors();
	/* Only the sending of a descriptor gives this, and only for that cause. */
	if (err == -ETOOMANYREFS)
		skip_for(
			&need_descriptors,
			"this user's descriptors in flight are over the descriptor limit of %llu",
			limit_of(RLIMIT_NOFILE));
	if (err == -ENOSYS)
		skip_if_calls_are_missing();
	if (err == -EFBIG)
		probe_file_size();
	if (err == -EAGAIN)
		probe_tasks();
	/* A thread that gets no stack gives EAGAIN too. */
	if (err == -ENOMEM || err == -EAGAIN)
		probe_address_space();
}

static void probe_sample_rate(void)
{
	if (clock_period_ns() > SLOWEST_CLOCK_PERIOD_NS)
		skip_for(&need_sample_rate,
			 "perf_event_max_sample_rate is below 100");
}

const struct need need_sample_rate = {
	.name = "sample_rate",
	.summary = "a clock that samples 50 times a second",
	.remedy = "kernel.perf_event_max_sample_rate>=100",
	.probe = probe_sample_rate,
};
RESOURCE_NEED(need_sample_rate);

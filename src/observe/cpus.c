// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>

#include "observe/cpus.h"
#include "observe/libperf.h"
#include "util/file.h"
#include "util/mounts.h"

#define ONLINE_FILE "/sys/devices/system/cpu/online"

static void add_cpu(int cpu, void *context)
{
	struct cpus *cpus = context;

	CPU_SET_S(cpu, sizeof(*cpus), cpus->set);
}

int cpus_read(int dirfd, const char *path, struct cpus *cpus)
{
	char list[4096];
	const int err = file_read_line(dirfd, path, list, sizeof(list));

	*cpus = (struct cpus){};
	return err ?: cpu_list_visit(list, add_cpu, cpus);
}

struct cpus cpus_allowed(void)
{
	struct cpus cpus = {};

	if (sched_getaffinity(0, sizeof(cpus), cpus.set))
		add_cpu(sched_getcpu(), &cpus);
	return cpus;
}

/* Its first line has a heading such as CPU3 for each one. */
static void add_interrupted_cpus(struct cpus *cpus)
{
	const int fd = proc_open_global("interrupts");
	FILE *table = fd < 0 ? NULL : fdopen(fd, "r");
	char heading[16];

	if (!table)
		return;
	while (fscanf(table, " CPU%15[0-9]", heading) == 1)
		add_cpu((int)strtol(heading, NULL, 10), cpus);
	fclose(table);
}

bool cpus_find_online(struct cpus *cpus)
{
	struct statfs fs;

	/* In a container, lxcfs covers the file with one that lists its share. */
	if (!statfs(ONLINE_FILE, &fs) && fs.f_type == SYSFS_MAGIC &&
	    !cpus_read(AT_FDCWD, ONLINE_FILE, cpus))
		return true;
	*cpus = (struct cpus){};
	add_interrupted_cpus(cpus);
	return cpus_count(cpus);
}

struct cpus cpus_online(void)
{
	struct cpus cpus;

	return cpus_find_online(&cpus) ? cpus : cpus_allowed();
}

bool cpus_has(const struct cpus *cpus, int cpu)
{
	return CPU_ISSET_S(cpu, sizeof(*cpus), cpus->set);
}

int cpus_count(const struct cpus *cpus)
{
	return CPU_COUNT_S(sizeof(*cpus), cpus->set);
}

int cpus_next(const struct cpus *cpus, int cpu)
{
	while (++cpu < CPUS_MAX) {
		if (cpus_has(cpus, cpu))
			return cpu;
	}
	return -1;
}

int cpus_first_common(const struct cpus *a, const struct cpus *b)
{
	for_each_cpu(cpu, a) {
		if (cpus_has(b, cpu))
			return cpu;
	}
	return -1;
}

int cpu_pin(pid_t tid, int cpu)
{
	struct cpus cpus = {};

	add_cpu(cpu, &cpus);
	return sched_setaffinity(tid, sizeof(cpus), cpus.set) ? -errno : 0;
}

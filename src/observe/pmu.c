// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "observe/pmu.h"
#include "util/file.h"

int pmu_read(const char *name, const char *file, char *line, size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU_DIR "/%s/%s", name, file);
	return file_read_line(AT_FDCWD, path, line, size);
}

int pmu_type(const char *name)
{
	char line[16];

	return pmu_read(name, "type", line, sizeof(line)) ?:
		       (int)strtol(line, NULL, 10);
}

long pmu_capability(const char *name, const char *capability)
{
	char path[PATH_MAX];
	long value;

	snprintf(path, sizeof(path), PMU_DIR "/%s/caps/%s", name, capability);
	return file_read_long(AT_FDCWD, path, &value) ? 0 : value;
}

/* A core PMU lists its CPUs in "cpus", unless it is the only one and "cpu". */
static bool read_core_pmu(const char *name, struct core_pmu *pmu)
{
	char path[PATH_MAX];
	int type;

	snprintf(path, sizeof(path), PMU_DIR "/%s/cpus", name);
	if (!strcmp(name, "cpu"))
		pmu->cpus = cpus_online();
	else if (cpus_read(AT_FDCWD, path, &pmu->cpus))
		return false;
	type = pmu_type(name);
	pmu->type = type;
	snprintf(pmu->name, sizeof(pmu->name), "%s", name);
	return type >= 0;
}

size_t core_pmus(struct core_pmu pmus[CORE_PMUS_MAX])
{
	struct dirent **entries = NULL;
	const int nr_entries = scandir(PMU_DIR, &entries, NULL, alphasort);
	size_t nr = 0;

	for (int i = 0; i < nr_entries; i++) {
		if (nr < CORE_PMUS_MAX &&
		    read_core_pmu(entries[i]->d_name, &pmus[nr]))
			nr++;
		free(entries[i]);
	}
	free(entries);
	for (size_t i = 0; i < nr; i++)
		pmus[i].hybrid = nr > 1;
	return nr;
}

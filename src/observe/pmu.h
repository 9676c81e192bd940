/* SPDX-License-Identifier: GPL-2.0-only */
/* PMUs, as sysfs describes them. */
#ifndef OBSERVE_PMU_H
#define OBSERVE_PMU_H

#include <limits.h>
#include <linux/perf_event.h>

#include "observe/cpus.h"

#define PMU_DIR "/sys/bus/event_source/devices"
#define CORE_PMUS_MAX 4

/* A PMU of the CPU cores. A hybrid CPU has one for each kind of core. */
struct core_pmu {
	char name[NAME_MAX + 1];
	u32 type;
	struct cpus cpus;
	bool hybrid; /* there are others */
};

/* The attr.type of a PMU, or -errno. */
int pmu_type(const char *name);
/* Reads the first line of one of a PMU's files. Returns 0 or -errno. */
int pmu_read(const char *name, const char *file, char *line, size_t size);
/* A number from a PMU's directory caps, or 0 if it has no such file. */
long pmu_capability(const char *name, const char *capability);
/* Returns how many there are, in order of name. */
size_t core_pmus(struct core_pmu pmus[CORE_PMUS_MAX]);

#endif

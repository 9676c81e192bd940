/* SPDX-License-Identifier: GPL-2.0-only */
/* The hardware PMU of the CPUs that we may run on. */
#ifndef SUBJECT_HARDWARE_H
#define SUBJECT_HARDWARE_H

#include "attempt/table.h"
#include "case/workloads.h"
#include "observe/pmu.h"

/* It counts cycles and instructions. */
extern const struct need need_pmu;
/* It also interrupts on overflow, which some hypervisors do not offer. */
extern const struct need need_pmu_sampling;

/* About 10 kHz for cycles on a fast core. */
#define HARDWARE_PERIOD 400009

/* Each kind of core that we may use. */
extern const struct dimension each_pmu;
/* That of the setting or the probe, or else the first with an allowed CPU. */
const struct core_pmu *usable_pmu(void);
/* In a probe, calls @probe for each. */
void probe_each_pmu(void (*probe)(void));

/* Counts cycles or instructions on @pmu, in user mode only. It starts enabled. */
struct perf_event_attr core_pmu_attr(const struct core_pmu *pmu,
				     enum perf_hw_id config);
/* The same on usable_pmu(). */
struct perf_event_attr hardware_attr(enum perf_hw_id config);
/* Makes @attr that event as sysfs lists it for @pmu. Returns 0 or -errno. */
int encode_listed(const struct core_pmu *pmu, enum perf_hw_id config,
		  struct perf_event_attr *attr);
/* The first of its CPUs that we may use. */
int cpu_of_pmu(const struct core_pmu *pmu);
/* A new workload, pinned to a CPU of @pmu: elsewhere it would not count. */
struct workload *workload_on_pmu(const struct core_pmu *pmu);

bool is_intel_cpu(void);
/* Whether the CPU says so, as only x86 does. */
bool has_hypervisor(void);

#endif

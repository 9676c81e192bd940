/* SPDX-License-Identifier: GPL-2.0-only */
/* Work that the test PMUs count and trace. Each returns -errno on failure. */
#ifndef WORKLOADS_PMU_WORK_H
#define WORKLOADS_PMU_WORK_H

#include "test_pmu/abi.h"
#include "workloads/workload.h"

#define TEST_PMU_DEVICE "/dev/" TEST_PMU_NAME

/* Where address filters take the work to be done. */
DECLARE_SHARED(u64, work_address);

/* Does @amount at once, and returns what its CPU's counters then read. */
long pmu_work(long amount);
/* Does it a unit at a time until it is stopped, and returns how much. */
long pmu_work_loop(long unused);

#endif

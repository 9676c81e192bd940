/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMUs of the module perf_test_pmu. */
#ifndef SUBJECT_TEST_PMU_PMUS_H
#define SUBJECT_TEST_PMU_PMUS_H

#include "case/core.h"
#include "subject/test_pmu/contract.h"
#include "workloads/pmu_work.h"

extern const struct need need_test_pmu;

/*
 * Call it first. Until the end of the setting, it keeps other cases and runners
 * off these PMUs. It then holds all that the core did to the driver contract.
 */
void take_test_pmus(void);
/* Those since then. The next call may move them. */
struct calls test_pmu_calls(void);
/* Of those, how many were @op on the event @id or its copies. */
size_t calls_on(u64 id, enum test_pmu_op op);

u32 test_pmu_type(enum test_pmu pmu);
/* The path of one of its files in sysfs. */
const char *test_pmu_file(enum test_pmu pmu, const char *file);
/* It starts disabled, and reads both times. */
struct perf_event_attr test_pmu_attr(enum test_pmu pmu, u64 config);

void do_work(struct workload *task, long amount);
/* How much @event rises while @task does WORK. */
#define WORK 1000
u64 work_counted(const struct event *event, struct workload *task);

#endif

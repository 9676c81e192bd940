/* SPDX-License-Identifier: GPL-2.0-only */
/* Trying every event that the PMUs list in sysfs. */
#ifndef TESTS_KERNEL_HARDWARE_LISTED_EVENTS_H
#define TESTS_KERNEL_HARDWARE_LISTED_EVENTS_H

#include "attempt/table.h"

/* A PMU other than the cores' that lists events: msr, power, an uncore. */
extern const struct need need_other_pmu;

enum pmu_kind {
	CORE_PMUS,
	OTHER_PMUS
};

/*
 * Expects each event to fit the formats of its PMU, and to open unless it is
 * known to need more than that. No PMU may refuse all. Returns how many opened.
 */
size_t check_listed_events(enum pmu_kind kind);

/* The files that tell where the terms of each PMU go. */
extern const struct need need_pmu_formats;
void test_formats(void);

#endif

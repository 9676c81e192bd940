/* SPDX-License-Identifier: GPL-2.0-only */
/* What nearly every suite uses. */
#ifndef CASE_CORE_H
#define CASE_CORE_H

#include "attempt/defer.h"
#include "attempt/settings.h"
#include "attempt/table.h"
#include "case/captures.h"
#include "case/checks.h"
#include "case/event.h"
#include "case/needs.h"
#include "case/workloads.h"

/* Enough that a share of 90% allows a few strays; 5 ms of a clock. */
#define ENOUGH_SAMPLES 50
/* A spinning workload also takes a few samples on its way from and to the gate. */
#define HOT_PERCENT 90
/*
 * perf and the scheduler keep a clock that is calibrated apart from the one of
 * clock_gettime(). The kernel itself distrusts a calibration that is 1% off.
 */
#define CLOCKS_AGREE_PERCENT 99
#define AT_LEAST_ABOUT(ns) ((ns)*CLOCKS_AGREE_PERCENT / 100)
#define AT_MOST_ABOUT(ns) ((ns)*100 / CLOCKS_AGREE_PERCENT)

#endif

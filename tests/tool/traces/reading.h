/* SPDX-License-Identifier: GPL-2.0-only */
/* For the commands that analyse tracepoints. */
#ifndef TESTS_TOOL_TRACES_READING_H
#define TESTS_TOOL_TRACES_READING_H

#include "attempt/defer.h"
#include "perftool/command.h"
#include "perftool/data_file.h"
#include "perftool/text.h"

/* Chosen times are whole milliseconds after second 100. */
#define NS_AT(ms) ((100000ULL + (ms)) * 1000000)
#define SECONDS "100.%03d000"
/* The print format of a tracepoint that no case prints. */
#define UNPRINTED "\"-\""

/* A perf that reads the fields of tracepoints. */
extern const struct need need_perf_traceevent;

/* Runs perf with these words. In its stdout, each run of spaces becomes one. */
PRINTF(1, 2) const char *perf_output(const char *fmt, ...);
/* The groups of each line that matches, with spaces between, a line each. */
const char *rows_of(const char *text, const char *pattern, size_t nr_groups);

/*
 * Has @command, such as "sched record", record a task that faults and sleeps.
 * Checks that it chose the @events, and caught the task in @hit unless NULL.
 */
void expect_live_record(const char *command, const char *events,
			const char *hit);

#endif

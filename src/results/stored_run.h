/* SPDX-License-Identifier: GPL-2.0-only */
/* A run, as its file of JSON results tells it. */
#ifndef RESULTS_STORED_RUN_H
#define RESULTS_STORED_RUN_H

#include "report/origin.h"
#include "report/result.h"

#define STORED_RUNS_MAX 1000

/* Its text is as safe to print as that of a result of this run. */
struct stored_result {
	struct result result;
	struct entry entry;
	struct suite suite;
	struct test_case test;
	unsigned int line;
	/* It has only a start. The result is a failure that says so. */
	bool unfinished;
	bool suspect; /* and that start was already its second chance */
};

struct stored_run {
	const char *path;
	struct origin origin;
	u64 planned;
	struct stored_result **results; /* in table order */
	size_t nr;
	bool ended; /* or else it was cut off, and ending.stopped says so */
	struct ending ending;
	u64 ns;
	/* The whole objects before its unmet needs and totals. */
	size_t body_start, body_end;

	struct word_list strings;
};

#endif

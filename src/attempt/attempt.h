/* SPDX-License-Identifier: GPL-2.0-only */
/* Running a case once: the border between the runner and the cases. */
#ifndef ATTEMPT_ATTEMPT_H
#define ATTEMPT_ATTEMPT_H

#include "attempt/journal.h"
#include "attempt/table.h"
#include "util/word_list.h"

/* Absolute paths from --perf and --bpf-profile, or NULL; set before any fork. */
extern const char *tool_paths[NR_TOOLS];
/* --disposable: cases may change the whole machine. Set likewise. */
extern bool machine_is_disposable;
/* The "avoid" fields of the known failures that this kernel has. Set likewise. */
extern struct word_list steps_to_avoid;

/*
 * Probes the needs of @test, runs it and releases what it deferred. The log
 * goes to stderr. Under -F this runs many times in one process.
 */
void attempt_run(const struct test_case *test, struct attempt_journal *journal);

/* Probes @need and what it implies: ATTEMPT_COMPLETED means that it is met. */
void attempt_probe(const struct need *need, struct attempt_journal *journal);

#endif

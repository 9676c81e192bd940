/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The identity of a failure: "KIND: text", without what differs from run to run,
 * such as counts, line numbers and addresses.
 */
#ifndef ATTEMPT_SIGNATURE_H
#define ATTEMPT_SIGNATURE_H

#include "util/strbuf.h"

/* The kinds that cases have. Those of kernel warnings are in report/warning.c. */
#define FAILURE_CHECK "check"
#define FAILURE_CLEANUP "cleanup"
#define FAILURE_CRASH "crash"
#define FAILURE_CUT_OFF "cut_off"
#define FAILURE_EXIT "exit"
#define FAILURE_FINDING "finding"
#define FAILURE_FLAKY "flaky"
#define FAILURE_NO_CHECK "no_check"
#define FAILURE_PROBE "probe"
#define FAILURE_REQUIREMENT "requirement"
#define FAILURE_START "start"
#define FAILURE_STARVED "starved"
#define FAILURE_TIMEOUT "timeout"

/* Appends @text with "N" for each number, and "*" for a path or a string got. */
void signature_mask(struct strbuf *out, const char *text);

size_t signature_kind_len(const char *signature);
/* @kind may be a whole signature too. */
bool signature_has_kind(const char *signature, const char *kind);

#endif

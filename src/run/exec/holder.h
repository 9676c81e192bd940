/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The process that holds tracepoints open across cases. Their last close is
 * slow, and in a process of its own it overlaps with the remaining cases.
 */
#ifndef RUN_EXEC_HOLDER_H
#define RUN_EXEC_HOLDER_H

#include "report/report.h"

/* Zero it to start. Every call is harmless where there is no holder. */
struct holder {
	pid_t pid;
	int channel;
	bool ready;
};

/* It cannot fail: without a holder, the cases are merely slower. */
void holder_start(struct holder *holder, const struct plan *plan);
/* Waits, though not for long, until the tracepoints are held. */
void holder_await(struct holder *holder);
void holder_dismiss(struct holder *holder);
void holder_release(struct holder *holder);

#endif

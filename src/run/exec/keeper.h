/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The process that holds tracepoints open across cases. Their last close is
 * slow, and in a process of its own it overlaps with the remaining cases.
 */
#ifndef RUN_EXEC_KEEPER_H
#define RUN_EXEC_KEEPER_H

#include "report/report.h"

/* Zero it to start. Every call is harmless where there is no keeper. */
struct keeper {
	pid_t pid;
	int channel;
	bool ready;
};

/* It cannot fail: without a keeper, the cases are merely slower. */
void keeper_start(struct keeper *keeper, const struct plan *plan);
/* Waits, though not for long, until the tracepoints are held. */
void keeper_await(struct keeper *keeper);
void keeper_dismiss(struct keeper *keeper);
void keeper_release(struct keeper *keeper);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking the steps of a sequence all at once, for --race. */
#ifndef EXPLORE_KERNEL_RACE_H
#define EXPLORE_KERNEL_RACE_H

#include "explore/kernel/trial.h"

/* Skips unless the machine is disposable. Then a CPU comes and goes, if it can. */
void race_prepare(struct fixture *fixture);
/* Call it once the first task has started. It fills in the trial's mismatch. */
void race(struct trial *trial);

#endif

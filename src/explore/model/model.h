/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What perf_event_open(2) and perf_event.h promise of a sequence of steps. It
 * makes no system call. rules.c says which steps there are, effects.c and actions.c
 * what they do, and output.c what becomes of a record.
 */
#ifndef EXPLORE_MODEL_MODEL_H
#define EXPLORE_MODEL_MODEL_H

#include "explore/model/judging.h"
#include "explore/model/rules.h"

/* It starts with one task, t0, and no event. A ring has @ring_size bytes. */
void model_init(struct model *model, size_t ring_size, bool fine_clock);
/* Takes a step that is allowed, with no kernel to compare. */
void model_assume(struct model *model, const struct step *step);
/* Takes it, and returns false if @answer is wrong. Zero @mismatch to start. */
bool model_check(struct model *model, const struct step *step,
		 const struct answer *answer, struct mismatch *mismatch);

/* Drops the steps that are not allowed. Returns the first's index, or NONE. */
int sequence_prune(struct sequence *sequence);

#endif

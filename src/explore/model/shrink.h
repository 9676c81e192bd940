/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EXPLORE_MODEL_SHRINK_H
#define EXPLORE_MODEL_SHRINK_H

#include "explore/model/step.h"

/* Whether a sequence of allowed steps still shows the bug. */
typedef bool (*shows_fn)(const struct sequence *sequence, void *context);

/*
 * Simplifies a sequence that shows it, until no step, flag or argument can be
 * dropped and no number lowered. The last call that returned true was on the
 * result, unless there was none.
 */
void shrink(struct sequence *sequence, shows_fn shows, void *context);

#endif

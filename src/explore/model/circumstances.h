/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Traits that name circumstances in which a kernel takes another path, so that
 * a mismatch can be told from that of another bug.
 */
#ifndef EXPLORE_MODEL_CIRCUMSTANCES_H
#define EXPLORE_MODEL_CIRCUMSTANCES_H

#include "explore/model/state.h"

/* Call it once the step has been applied. */
void note_circumstances(struct model *model, const struct step *step);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What each call does to events and rings, once the kernel has accepted it. */
#ifndef EXPLORE_MODEL_EFFECTS_H
#define EXPLORE_MODEL_EFFECTS_H

#include "explore/model/state.h"

void apply_call(struct model *model, const struct step *step);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What becomes of a record: it is due in a ring, or is lost. */
#ifndef EXPLORE_MODEL_OUTPUT_H
#define EXPLORE_MODEL_OUTPUT_H

#include "explore/model/state.h"

/* @event writes @record, if it is @sure to, at the model's present moment. */
void output_record(struct model *model, struct model_event *event,
		   struct due record, enum truth sure);
/* Gives up on the ring of @event, for as long as that stays mapped. */
void output_blur(struct model *model, const struct model_event *event);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What the events see of each step that a task takes. */
#ifndef EXPLORE_MODEL_TASK_STEPS_H
#define EXPLORE_MODEL_TASK_STEPS_H

#include "explore/model/state.h"

/* Whether @event is on for @task, with its leader, on whichever CPU. */
enum truth is_on_for(const struct model *model, const struct model_event *event,
		     int task);
/* A task that has answered may yet be on its way back to its gate. */
void time_passes(struct model *model);
void apply_task_step(struct model *model, const struct step *step);

#endif

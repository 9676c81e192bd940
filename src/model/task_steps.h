/* SPDX-License-Identifier: GPL-2.0-only */
/* What the events see of each step that a task takes. */
#ifndef MODEL_TASK_STEPS_H
#define MODEL_TASK_STEPS_H

#include "model/state.h"

/* Whether @event is on for @task, with its leader, on whichever CPU. */
enum truth is_on_for(const struct model *model, const struct model_event *event,
		     int task);
/* A task that has answered may yet be on its way back to its gate. */
void time_passes(struct model *model);
void apply_task_step(struct model *model, const struct step *step);

#endif

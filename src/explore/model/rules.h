/* SPDX-License-Identifier: GPL-2.0-only */
/* Which steps the explorer may take, and which of those the kernel must refuse. */
#ifndef EXPLORE_MODEL_RULES_H
#define EXPLORE_MODEL_RULES_H

#include "explore/model/state.h"

#define HEREDITY (TRAIT(INHERIT) | TRAIT(INHERIT_THREAD))
#define OF_TASKS                                                  \
	(HEREDITY | TRAIT(INHERIT_STAT) | TRAIT(ENABLE_ON_EXEC) | \
	 TRAIT(REMOVE_ON_EXEC))
#define SIDE_BAND (TRAIT(TASK) | TRAIT(COMM) | TRAIT(MMAP) | TRAIT(MMAP2))

/* For a refusal whose errno is not documented. */
#define ANY_ERROR 4096

/*
 * False if the step names what does not exist, could harm the machine, or has
 * an outcome on which the ABI is silent. It never turns on what a kernel did.
 */
bool step_is_allowed(const struct model *model, const struct step *step);
/* The errno that an allowed step must give, or 0. */
int refusal_of(const struct model *model, const struct step *step);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Random sequences of allowed steps. */
#ifndef EXPLORE_MODEL_GENERATE_H
#define EXPLORE_MODEL_GENERATE_H

#include "explore/model/state.h"

struct recipe {
	u64 seed;
	unsigned int abilities;
	/* No step is taken after which this holds for an event; or NULL. */
	bool (*avoids)(const struct model_event *event,
		       const struct step *step);
};

/* The same recipe and @number give the same sequence, on any machine. */
void generate(const struct recipe *recipe, u64 number,
	      struct sequence *sequence);

#endif

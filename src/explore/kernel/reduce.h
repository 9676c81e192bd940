/* SPDX-License-Identifier: GPL-2.0-only */
/* From a mismatch in a long sequence to a finding. */
#ifndef EXPLORE_KERNEL_REDUCE_H
#define EXPLORE_KERNEL_REDUCE_H

#include "explore/kernel/fixture.h"
#include "explore/model/mismatch.h"

#define REPLAYS 20

/* Its last step gives the mismatch. */
struct evidence {
	struct sequence sequence;
	struct mismatch mismatch;
};

/* Shrinks @evidence, or returns false if REPLAYS did not show it again. */
bool reduce(const struct fixture *fixture, struct evidence *evidence);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EXPLORE_KERNEL_PERFORM_H
#define EXPLORE_KERNEL_PERFORM_H

#include "explore/kernel/fixture.h"
#include "explore/model/mismatch.h"

/*
 * Takes the steps on the kernel and in the model, up to the first on which they
 * differ. Returns whether there was none. It leaves no task or event behind.
 */
bool perform(const struct fixture *fixture, const struct sequence *sequence,
	     struct mismatch *mismatch);

#endif

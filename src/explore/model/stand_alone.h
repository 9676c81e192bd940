/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EXPLORE_MODEL_STAND_ALONE_H
#define EXPLORE_MODEL_STAND_ALONE_H

#include "explore/model/mismatch.h"

/* A C program that takes the steps, of which the last must give @mismatch. */
void stand_alone_print(const struct sequence *sequence,
		       const struct mismatch *mismatch, struct strbuf *out);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EXPLORE_MODEL_DRAINS_H
#define EXPLORE_MODEL_DRAINS_H

#include "explore/model/judging.h"

/* Judges the records that were taken from the event's ring. */
void judge_drain(struct judging *judging);

#endif

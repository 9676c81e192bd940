/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EXPLORE_MODEL_READINGS_H
#define EXPLORE_MODEL_READINGS_H

#include "explore/model/judging.h"

/* Judges what read() gave, and takes it as the start for the next. */
void judge_reading(struct judging *judging);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a command reads, and those that it writes. */
#ifndef RUN_CLI_PATHS_H
#define RUN_CLI_PATHS_H

#include "run/plan/options.h"

/* Complains and returns false if a report would overwrite an input. */
bool inputs_are_safe(const struct options *options);

#endif

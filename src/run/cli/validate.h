/* SPDX-License-Identifier: GPL-2.0-only */
/* What the options mean together. */
#ifndef RUN_CLI_VALIDATE_H
#define RUN_CLI_VALIDATE_H

#include "run/plan/options.h"

#define JOBS_MAX 1024U

/* Decides the command and the defaults, or complains and returns false. */
bool options_validate(struct options *options);

#endif

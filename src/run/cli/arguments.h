/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the command line. */
#ifndef RUN_CLI_ARGUMENTS_H
#define RUN_CLI_ARGUMENTS_H

#include "run/plan/options.h"

/* Complains and returns false on bad usage. Release @options either way. */
bool options_parse(struct options *options, int argc, char *argv[],
		   bool as_perf);
void options_release(struct options *options);

#endif

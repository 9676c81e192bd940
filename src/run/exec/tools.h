/* SPDX-License-Identifier: GPL-2.0-only */
/* The outside programs that the command line names. */
#ifndef RUN_EXEC_TOOLS_H
#define RUN_EXEC_TOOLS_H

#include "util/strbuf.h"

/* What "test list" prints, for the program of --perf. */
void list_perf_tests(struct strbuf *out);

#endif

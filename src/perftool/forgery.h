/* SPDX-License-Identifier: GPL-2.0-only */
/* Shows perf a sysfs with PMUs that the machine lacks, and none that it has. */
#ifndef PERFTOOL_FORGERY_H
#define PERFTOOL_FORGERY_H

#include "perftool/command.h"

/*
 * Adds a PMU whose events the kernel takes for software events, and returns
 * @perf. It has the term "event", and each word of @files as PATH=CONTENT.
 */
struct perf *with_pmu(struct perf *perf, const char *name, const char *files);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds small programs, whose lines and types a case knows. */
#ifndef PERFTOOL_COMPILER_H
#define PERFTOOL_COMPILER_H

#include "perftool/command.h"

extern const struct need need_gcc;
extern const struct need need_perf_probe_dwarf;

/* Runs gcc in perf_dir(), with debug information. */
void compile(const char *arguments);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a finding leaves, and reading one of them back. */
#ifndef EXPLORE_DRIVER_FINDING_FILES_H
#define EXPLORE_DRIVER_FINDING_FILES_H

#include "explore/kernel/reduce.h"
#include "report/result.h"

/*
 * Writes the steps into @dir and, given a @mismatch, the program. The notes of
 * @result name both. Returns the path of the first, to be freed, or NULL.
 */
char *finding_files_save(const char *dir, const struct sequence *sequence,
			 const struct mismatch *mismatch, const char *comment,
			 struct result *result);
/* Complains and returns false on bad input. */
bool finding_files_load(const char *path, struct sequence *sequence);

#endif

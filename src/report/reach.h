/* SPDX-License-Identifier: GPL-2.0-only */
/* Which cases run each function of Linux and of perf, as coverage measured it. */
#ifndef REPORT_REACH_H
#define REPORT_REACH_H

#include "report/result.h"

/* Functions of one file that the same cases run. */
struct reach {
	const char *file; /* from the top of the kernel's tree */
	struct word_list functions;
	const char *digits; /* in hex, with a bit for each case */
	size_t first; /* the place of the case of the first bit */
};

/* A measurement, which adds itself to the link table reach_texts. */
struct reach_text {
	const char *text;
};

#define NOT_MEASURED SIZE_MAX

/* Ends with a NULL file. */
const struct reach *reach_map(void);
/* Where the map has the case of that name, or NOT_MEASURED. */
size_t reach_place(const char *name);
bool reach_has(const struct reach *reach, size_t place);
size_t reach_count(const struct reach *reach);

/*
 * Does @entry run @function, of a file whose path ends with @file? Either may be
 * NULL, for any. An entry that was not measured runs all of its suite's files.
 */
bool entry_reaches(const struct entry *entry, const char *file,
		   const char *function);

#endif

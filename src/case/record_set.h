/* SPDX-License-Identifier: GPL-2.0-only */
/* Picking records out of a capture. */
#ifndef CASE_RECORD_SET_H
#define CASE_RECORD_SET_H

#include "case/checks.h"
#include "observe/resolver.h"

struct capture;

/* Some of a capture's records, in order. */
struct records {
	const struct record *const *at; /* ends with NULL */
	size_t nr;
	struct capture *capture;
};

/* @records is evaluated once, and break works. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @name is declared. */
#define for_each_record(name, records)                                      \
	for (const struct record *const *name##_next = (records).at, *name; \
	     ((name) = *name##_next); name##_next++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct records records_where(struct records records,
			     bool (*matches)(const struct record *record,
					     long arg),
			     long arg);
struct records records_of_type(struct records records,
			       enum perf_event_type type);
struct records records_of_thread(struct records records, pid_t tid);
/* By time, and so without those that have the time of @mark. */
struct records records_before(struct records records,
			      const struct record *mark);
struct records records_after(struct records records, const struct record *mark);

/* Asserts that there is exactly one, and yields it. */
#define ONLY(records) \
	check_only_record(SITE("the number of " #records), records)
const struct record *check_only_record(struct check_site site,
				       struct records records);

#endif

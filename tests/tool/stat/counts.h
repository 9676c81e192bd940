/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows that perf stat prints, read strictly from any of its formats. */
#ifndef TESTS_TOOL_STAT_COUNTS_H
#define TESTS_TOOL_STAT_COUNTS_H

#include "perftool/command.h"
#include "perftool/text.h"

enum stat_format {
	STAT_TEXT,
	STAT_CSV,
	STAT_JSON,
};

extern const struct dimension each_format;

/* The columns that the options of a run add. */
struct stat_layout {
	enum stat_format format;
	const char *place; /* the JSON key: "cpu", "thread", "core" ... */
	bool intervals;
	bool cgroups;
	bool repeated;
};

/* What a row lacks is 0 or "". Only the metric of a hardware event can be NaN. */
struct stat_row {
	double time;
	bool labelled_summary;
	const char *place;
	u64 cpus;
	bool counted;
	double value;
	const char *unit;
	const char *event;
	const char *cgroup;
	double noise_percent;
	double metric;
	const char *metric_unit;
};

struct stat_rows {
	struct stat_row *at;
	size_t nr;
};

/* A "perf stat" that prints its rows, and nothing else, to stdout. */
struct perf *stat_command(enum stat_format format);

/* Fails the case on a row that has a field too many, too few or malformed. */
struct stat_rows stat_parse(const char *text, struct stat_layout layout);

/*
 * The one row of @event, whatever its modifiers, whose place or cgroup is
 * @where. Fails the case if there is none, or a second.
 */
const struct stat_row *stat_row(struct stat_rows rows, const char *event,
				const char *where);

/*
 * Compares what perf has @shown with the @work that was done. If our own event
 * @counted something else too, the failure blames the kernel rather than perf.
 */
#define expect_shown(shown, work, counted) \
	check_shown(SITE(#shown), shown, work, counted)
void check_shown(struct check_site site, double shown, u64 work, u64 counted);

/* For a figure that perf rounds to @decimals places. */
#define expect_rounded(shown, exact, decimals) \
	check_near(SITE(#shown), shown, exact, rounding_error(decimals))

/* For one whose inputs were rounded too: @slack adds up each rounding_error(). */
#define expect_near(shown, exact, slack) \
	check_near(SITE(#shown), shown, exact, slack)
void check_near(struct check_site site, double shown, double exact,
		double slack);
double rounding_error(int decimals);

#endif

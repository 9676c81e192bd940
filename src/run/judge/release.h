/* SPDX-License-Identifier: GPL-2.0-only */
/* Which upstream release a kernel is, and ranges of releases. */
#ifndef RUN_JUDGE_RELEASE_H
#define RUN_JUDGE_RELEASE_H

#include <sys/utsname.h>

#include "util/base.h"

struct version {
	int major;
	int minor;
	int step; /* the sublevel, or below 0 for a release candidate */
	bool has_step;
};

struct release {
	char name[sizeof(((struct utsname *)NULL)->release)];
	struct version version; /* 0.0 if @name has none */
};

/* From uname -r, uname -v and Ubuntu's /proc/version_signature. */
struct release release_of(const char *name, const char *build,
			  const char *signature);
const struct release *running_release(void);
/* Of the program of --perf, once that has been asked. */
extern struct release perf_release;

/* A range is words that must all hold: bounds such as ">=6.1.5", and globs. */
bool range_is_valid(const char *range);
bool range_holds(const char *range, const struct release *release);
/* Is the release that @version spells, or a later one, the one given? */
bool release_is_since(const struct release *release, const char *version);

bool is_glob(const char *word);
bool is_release_glob(const char *word);

#endif

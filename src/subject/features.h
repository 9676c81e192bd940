/* SPDX-License-Identifier: GPL-2.0-only */
/* What the oldest supported kernel, 5.10, does not have yet. */
#ifndef SUBJECT_FEATURES_H
#define SUBJECT_FEATURES_H

#include "attempt/table.h"

/* The size of the attr that a kernel knows, by the release that grew it. */
enum abi {
	ABI_5_13 = 128,
	ABI_6_3 = 136,
	ABI_6_19 = 144,
};

/*
 * A kernel that has reached @abi has every older feature. If it refuses one,
 * that is a bug for the case to report, so the probe must not skip.
 */
bool abi_reaches(enum abi abi);

/*
 * For a probe that found no sign of a feature. Skips with @reason, unless the
 * kernel's BTF has @name, a function or type that comes only with that feature.
 */
NORETURN void skip_unless_built(const char *name, const char *reason);

enum feature {
	FEATURE_PAGE_SIZES,
	FEATURE_WEIGHT_STRUCT,
	FEATURE_BUILD_ID,
	FEATURE_CGROUP_SWITCHES,
	FEATURE_INHERIT_THREAD,
	FEATURE_REMOVE_ON_EXEC,
	FEATURE_SIGTRAP,
	FEATURE_LOST_COUNT,
	FEATURE_INHERITED_READ,
};

/* For a case that can check the rest without it. */
bool has_feature(enum feature feature);
/* For a probe. */
void skip_without_feature(enum feature feature);

extern const struct need need_page_sizes;
extern const struct need need_weight_struct;
extern const struct need need_build_id;
extern const struct need need_cgroup_switches;
extern const struct need need_inherit_thread;
extern const struct need need_remove_on_exec;
extern const struct need need_sigtrap_bit;
extern const struct need need_lost_count;
extern const struct need need_inherited_read;

#endif

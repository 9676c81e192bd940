/* SPDX-License-Identifier: GPL-2.0-only */
/* Selectors and shards. */
#ifndef RUN_PLAN_SELECT_H
#define RUN_PLAN_SELECT_H

#include "run/plan/catalog.h"
#include "run/plan/options.h"

/* No description holds a colon, so these can be no fragment of one. */
#define FEATURE_PREFIX "feature:"
#define FILE_PREFIX "file:"
#define FUNCTION_PREFIX "function:"

/* The rest of @selector, or NULL if it does not start so. */
const char *after_prefix(const char *selector, const char *prefix);
/* By the number or name of the case or its suite, or a glob on its name. */
bool entry_is_named(const struct entry *entry, const char *pattern);
/* Likewise, by one of those prefixes, or by a fragment of either description. */
bool entry_is_selected(const struct entry *entry, const char *selector);
/* From 1. It depends on the entry's number alone, which never changes. */
unsigned int entry_shard(const struct entry *entry, unsigned int nr_shards);
/* Whether the selectors and shard of a run take in @entry. */
bool origin_selects(const struct entry *entry, const struct origin *origin);

/*
 * Fills in @plan and returns its entries, which are copies in an array to free.
 * Or complains of a selector that matches nothing, and returns NULL.
 */
struct entry *select_entries(const struct catalog *catalog,
			     const struct options *options, struct plan *plan);

#endif

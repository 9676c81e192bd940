/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The last close of a uprobe takes several grace periods. So the functions that
 * rows list in UPROBES() become points of two events in tracefs, one for entries
 * and one for returns, and a run closes only those.
 */
#ifndef ATTEMPT_SHARED_UPROBES_H
#define ATTEMPT_SHARED_UPROBES_H

#include "attempt/table.h"

bool lists_uprobes(const struct test_case *test, enum uprobe_kind kind);
/* Adds the points of @test to the event "group/event". Returns 0 or -errno. */
int uprobes_define(const char *name, const struct test_case *test,
		   enum uprobe_kind kind);

/* Call before forking any process that makes one of the calls below. */
void shared_uprobes_init(void);
/* After a failure there is no such event, and each case meets it on its own. */
void shared_uprobes_add(const struct test_case *test);
/* Ends the adding, and lets shared_uprobe() give the names. */
void shared_uprobes_publish(void);
/* The "group/event" of that kind, or NULL. */
const char *shared_uprobe(enum uprobe_kind kind);
/* Call once their events are closed. A second call does nothing. */
void shared_uprobes_remove(void);

#endif

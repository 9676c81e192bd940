/* SPDX-License-Identifier: GPL-2.0-only */
/* What the explorer has its tasks do. Each returns -errno on failure. */
#ifndef WORKLOADS_EXPLORED_H
#define WORKLOADS_EXPLORED_H

#include "workloads/workload.h"

/* What store_word() writes to, and what spin_then_work() goes on to do. */
DECLARE_SHARED(uintptr_t, stored_word);
DECLARE_SHARED(long, next_work); /* as an offset from spin_then_work() */
DECLARE_SHARED(long, next_times);

/* What write_to_own_fd() writes to. Only one explorer uses this number. */
DECLARE_SHARED(long, own_fd);

/* The SIGTRAPs that have come with each value of sig_data. */
struct traps {
	int with_data[8];
};

DECLARE_SHARED(struct traps, traps);

/*
 * Maps a page at @address, unless it has one, counts SIGTRAPs, and outlives its
 * parent.
 */
long prepare_task(long address);

/* Each makes @nr hits. */
long call_lone_function(long nr);
long store_word(long nr);
long write_to_own_fd(long nr); /* with a count of 0 to @nr - 1 */
/* It has a page to itself, as placing a probe can make that page fault anew. */
void lone_function(void);

/* Has the CPU come and go until shared->stop, and leaves it online. */
long cycle_cpu(long cpu);

/* After shared->stop it does that work, without having left the CPU. */
long spin_then_work(long unused);

#endif

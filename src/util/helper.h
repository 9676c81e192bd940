/* SPDX-License-Identifier: GPL-2.0-only */
/* Helper processes, which are forked and never execute another program. */
#ifndef UTIL_HELPER_H
#define UTIL_HELPER_H

#include "util/base.h"

/* Marks @fd as one that no helper may hold, and returns it; -1 passes through. */
int private_fd(int fd);
void private_fd_close(int fd);

/* Memory that a helper can drop, after which its own forks cost less. */
void private_memory(const void *start, size_t size);
void private_memory_drop(void);
/* Zeroed memory that stays shared across forks, or NULL. */
void *map_for_helpers(size_t size);

/*
 * Forks a helper in a session of its own, with every signal blocked and at its
 * default action. Each side gets its end of a packet socket in @channel.
 * Returns as fork() does, but -errno on failure.
 */
pid_t helper_fork(int *channel);

/* These return false once the other side has gone. */
bool helper_send(int channel, const void *message, size_t size);
bool helper_receive(int channel, void *message, size_t size);

void signals_set_default(void);
void signals_unblock_all(void);
/* Opens /dev/null or, without a /dev, something else that reads as empty. */
int open_null(void);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Workloads that give up privilege. Each returns 0 or -errno. */
#ifndef WORKLOADS_CREDENTIALS_H
#define WORKLOADS_CREDENTIALS_H

#include <linux/capability.h>
#include <sys/types.h>

#include "workloads/workload.h"

/* glibc has these, but only libcap declares them. */
int capget(cap_user_header_t header, cap_user_data_t data);
int capset(cap_user_header_t header, const struct __user_cap_data_struct *data);

/* Effective capabilities, as a mask. */
u64 capabilities_of(pid_t pid);
u64 own_capabilities(void);
/* Makes just these effective, and keeps the right to take the others back. */
long use_capabilities(u64 mask);

/* Drops all but those in this mask, which a long may not hold. */
DECLARE_SHARED(u64, kept_capabilities);
long keep_capabilities(long unused);
/* Takes @id as its user and group, and keeps its capabilities. */
long become_user(long id);
/* Closes itself to others of the same user, as a setuid program is. */
long become_undumpable(long unused);

#endif

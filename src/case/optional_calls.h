/* SPDX-License-Identifier: GPL-2.0-only */
/* System calls that a small kernel may lack, and that are not under test. */
#ifndef CASE_OPTIONAL_CALLS_H
#define CASE_OPTIONAL_CALLS_H

#include "attempt/table.h"

extern const struct need need_memfd;
extern const struct need need_madvise;
extern const struct need need_epoll;
extern const struct need need_flock;

/* For a call that gave ENOSYS: skips if one of these, as tried, does too. */
void skip_if_calls_are_missing(void);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether anything on this machine has the right to refuse us. */
#ifndef CASE_CONFINEMENT_H
#define CASE_CONFINEMENT_H

#include "util/base.h"

/*
 * With CAP_SYS_ADMIN over the machine, and under no seccomp filter or security
 * policy. EACCES is then the kernel's mistake. False where it cannot be told.
 */
bool is_unconfined_root(void);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KERNEL_SIDEBAND_NEW_CODE_H
#define KERNEL_SIDEBAND_NEW_CODE_H

#include "attempt/table.h"

/* For a workload that makes a page of data executable. */
extern const struct need need_new_code;

#endif

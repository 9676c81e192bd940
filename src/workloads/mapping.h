/* SPDX-License-Identifier: GPL-2.0-only */
/* Workloads that make one mapping. Each returns its address, or -errno. */
#ifndef WORKLOADS_MAPPING_H
#define WORKLOADS_MAPPING_H

#include "workloads/workload.h"

#define MAPPED_NAME "/memfd:mapped (deleted)"
#define MAPPED_PAGES 3
#define MAPPED_FROM_PAGE 2

/* What fstat() told map_new_file(). */
DECLARE_SHARED(u64, mapped_device);
DECLARE_SHARED(u64, mapped_inode);

/*
 * Returns the descriptor of a new MAPPED_NAME, or -errno. No other file can stand
 * in, as its mount may forbid code, or give it another inode than fstat() does.
 */
int new_mapped_file(void);

/* A shared mapping of a new file in memory, with these PROT_* bits. */
long map_new_file(long prot);
/* Lets the first page at @address be read and executed. */
long make_executable(long address);
/* A private, executable mapping of this program's first page. It needs /proc. */
long map_own_program(long unused);

#endif

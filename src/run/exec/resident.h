/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RUN_EXEC_RESIDENT_H
#define RUN_EXEC_RESIDENT_H

/*
 * Keeps the files of this program and its libraries in memory, as far as the
 * limit on locked memory allows. If the kernel reclaimed a page that a workload
 * had mapped, the workload would take a page fault that no case expects.
 */
void keep_program_resident(void);

#endif

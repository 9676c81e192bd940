/* SPDX-License-Identifier: GPL-2.0-only */
/* The case of the uprobe suite that probes a file of its own. */
#ifndef KERNEL_PROBES_PROBED_FILE_H
#define KERNEL_PROBES_PROBED_FILE_H

void test_new_mapping(void);

#endif

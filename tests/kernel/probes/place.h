/* SPDX-License-Identifier: GPL-2.0-only */
/* Where an address of ours, and so of a workload's, comes from. */
#ifndef KERNEL_UPROBE_PLACE_H
#define KERNEL_UPROBE_PLACE_H

#include <linux/perf_event.h>

#include "arch/address.h"
#include "observe/image.h"

struct file_place place_of(uintptr_t address);
#define PLACE_OF(function) place_of(entry_of((uintptr_t)(function)))

/* Counts the calls there. */
struct perf_event_attr attr_at(struct file_place place);

/* A file in memory that no other program maps. Workloads can open it by this path. */
const char *private_file(const void *data, size_t size);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Having tasks take their steps. An error fails the case. */
#ifndef EXPLORE_KERNEL_ORDERS_H
#define EXPLORE_KERNEL_ORDERS_H

#include "explore/kernel/trial.h"

void make_cgroups(struct trial *trial);
void start_first_task(struct trial *trial, bool in_cgroup);
void order_action(struct trial *trial, const struct step *step);

#endif

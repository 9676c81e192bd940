/* SPDX-License-Identifier: GPL-2.0-only */
/* Needs that turn on how the machine is set up. */
#ifndef SUBJECT_ENVIRONMENT_H
#define SUBJECT_ENVIRONMENT_H

#include "case/needs.h"

/* As need_proc, with /proc/sys, which a mount may hide. */
extern const struct need need_sysctls;
extern const struct need need_kallsyms;
/* What lockdown forbids: the interrupted registers, and BPF reading the kernel. */
extern const struct need need_no_lockdown;
/* Call chains that the sysctls leave whole. */
extern const struct need need_call_chains;
/* Time that moves between ticks: to order two rings, or to time short work. */
extern const struct need need_fine_clock;
/* cpus_online() gives every one of them. */
extern const struct need need_online_cpus;
/* Real-time signals, which say what descriptor they come from. */
extern const struct need need_queued_signals;
/* Leave to change the whole machine, or to risk it: --disposable, as root. */
extern const struct need need_disposable;

/* In a probe, for something else that lockdown forbids. */
void skip_if_locked_down(void);
/* In a probe, reads a sysctl; skips if all are hidden. Returns 0 or -ENOENT. */
int sysctl_or_skip(const char *name, long *value);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFTOOL_ACTIVE_CPUS_H
#define PERFTOOL_ACTIVE_CPUS_H

/*
 * perf opens a CPU's events disabled. Beside the cgroup event of another case, a
 * known bug of the kernel would then lose them, or warn. So a case with need_cpu_wide keeps an event
 * on each CPU.
 */
void keep_cpus_active(void);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the suite tool_stat, whose rows are in tool_stat.c. */
#ifndef TESTS_TOOL_STAT_TOOL_STAT_H
#define TESTS_TOOL_STAT_TOOL_STAT_H

#include "case/core.h"
#include "tool/stat/counts.h"

#define PAGES 137

/* Our own event, on a @task that takes no more faults than it is asked to. */
const struct event *own_faults(struct workload *task);
/* Has @task fault on @pages while @perf counts. Returns our own count. */
u64 fault_under(struct perf *perf, struct workload *task, long pages);
/* Has @perf launch a command that faults on PAGES and exits. Likewise. */
u64 launch_faults(struct perf *perf);
/* The rows of a run whose options add no column. */
struct stat_rows plain_rows(const char *text, enum stat_format format);

/* each_cpu.c */
extern const struct need need_perf_tracepoints;

const char *cgroup_of(const struct workload *task);
void test_system_wide(void);
void test_cpu_list(void);
void test_per_cpu(void);
void test_per_core(void);
void test_per_cluster(void);
void test_per_cache(void);
void test_per_die(void);
void test_per_socket(void);
void test_per_node(void);
void test_per_cgroup(void);

/* recorded.c */
struct perf *stat_recorder(const char *events, const char *output);
void test_record_file(void);
void test_record_pipe(void);
void test_record_script(void);

/* times.c */
void test_task_clock(void);
void test_rate(void);
void test_no_events(void);
void test_duration(void);

/* ipc.c */
void test_ipc(void);
void test_ipc_per_cpu(void);

#endif

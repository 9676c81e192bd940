/* SPDX-License-Identifier: GPL-2.0-only */
/* One perf event: one descriptor. Each try_*() returns 0 or -errno. */
#ifndef OBSERVE_EVENT_H
#define OBSERVE_EVENT_H

#include "observe/decode.h"
#include "observe/libperf.h"

#define ANY_CPU (-1)
#define ANY_TASK (-1)

/* The arguments of perf_event_open() other than the attr. */
struct target {
	pid_t pid;
	int cpu;
	const struct event *leader;
	unsigned long flags;
};

struct event {
	struct perf_event_attr attr;
	struct target target;
	int fd;
	struct perf_evsel *evsel;
};

/* A thread id, or 0 for the calling thread. */
static inline struct target on_task(pid_t tid)
{
	return (struct target){ .pid = tid, .cpu = ANY_CPU };
}

static inline struct target on_task_and_cpu(pid_t tid, int cpu)
{
	return (struct target){ .pid = tid, .cpu = cpu };
}

static inline struct target on_cpu(int cpu)
{
	return (struct target){ .pid = ANY_TASK, .cpu = cpu };
}

static inline struct target on_cgroup(int cgroup_fd, int cpu)
{
	return (struct target){ cgroup_fd, cpu, NULL, PERF_FLAG_PID_CGROUP };
}

static inline struct target in_group(struct target target,
				     const struct event *leader)
{
	target.leader = leader;
	return target;
}

/* The caller closes it. Sets attr.size. The descriptor is close-on-exec. */
int try_open_event_into(struct event *event, const struct perf_event_attr *attr,
			struct target target);
/* Does nothing to an event that is zeroed, closed or failed to open. */
void close_event(struct event *event);
/* Whether such an event opens. It is closed again. */
int try_open_event(const struct perf_event_attr *attr, struct target target);

int try_enable_event(const struct event *event);
int try_disable_event(const struct event *event);
int try_ioctl(const struct event *event, unsigned long request,
	      unsigned long arg);
int try_set_filter(const struct event *event, const char *filter);

/* Both give -ENODATA for an event in its error state. */
int try_count_event(const struct event *event, u64 *count);
int try_read_event(const struct event *event, struct reading *reading);

#endif

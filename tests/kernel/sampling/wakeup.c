// SPDX-License-Identifier: GPL-2.0-only
/* Each way to sleep until a ring has data, or to be signalled about it. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "case/core.h"
#include "case/optional_calls.h"
#include "subject/features.h"
#include "subject/scene.h"
#include "subject/trace/tracepoint.h"
#include "subject/track.h"
#include "util/clock.h"
#include "util/proc.h"
#include "workloads/calls.h"
#include "workloads/catcher.h"
#include "workloads/exact.h"
#include "workloads/syscall.h"

#define WAKE_EVERY 5
#define LAPS 2
/* A header, and SAMPLE_BASICS. */
#define SAMPLE_SIZE (4 * sizeof(u64))
/* As long as AWAIT() takes to give up. */
#define PATIENCE_SECONDS 10

enum way {
	POLL,
	SELECT,
	EPOLL,
	EPOLL_EDGE,
};

enum route {
	OWN_RING,
	WAIT_ON_WRITER, /* which is redirected to another event's ring */
	WAIT_ON_OWNER, /* of that ring */
	FROM_CHILD,
};

DIMENSION(way, CHOICE(POLL), CHOICE(SELECT), CHOICE(EPOLL, &need_epoll),
	  CHOICE(EPOLL_EDGE, &need_epoll));
DIMENSION(route, CHOICE(OWN_RING), CHOICE(WAIT_ON_WRITER),
	  CHOICE(WAIT_ON_OWNER), CHOICE(FROM_CHILD));
DIMENSION(by_watermark, CHOICE(false), CHOICE(true));

static int new_epoll(int fd)
{
	const int epoll = defer_close(MUST_SYS(epoll_create1(EPOLL_CLOEXEC)));
	struct epoll_event wanted = { .events = EPOLLIN };

	if (setting_of(&way) == EPOLL_EDGE)
		wanted.events |= EPOLLET;
	MUST_SYS(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &wanted));
	return epoll;
}

static bool is_readable_within(int fd, int seconds)
{
	struct timeval limit = { .tv_sec = seconds };
	struct pollfd state = { .fd = fd, .events = POLLIN };
	struct epoll_event ready = {};
	fd_set set;

	switch (setting_of(&way)) {
	case POLL:
		MUST_SYS(poll(&state, 1, seconds * 1000));
		return state.revents == POLLIN;
	case SELECT:
		ASSERT_LT(fd, FD_SETSIZE);
		FD_ZERO(&set);
		FD_SET(fd, &set);
		return MUST_SYS(select(fd + 1, &set, NULL, NULL, &limit));
	default:
		MUST_SYS(epoll_wait(fd, &ready, 1, seconds * 1000));
		return ready.events == EPOLLIN;
	}
}

/* shared->text names the sleeper's directory in /proc. */
static long hit_once_asleep(long unused UNUSED)
{
	const int dir = open(shared->text, O_DIRECTORY | O_CLOEXEC);

	if (dir < 0)
		return -errno;
	while (proc_thread_state(dir) == 'R')
		sched_yield();
	close(dir);
	inline_syscall(SYS_write, BAD_FD, 0, 0);
	return 0;
}

static void test_sleeper(void)
{
	const enum route path = setting_of(&route);
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct perf_event_attr attr =
		sampling(source_attr(SOURCE_TRACEPOINT), 1);
	struct capture *capture = capture_new();
	const struct event *writer, *ring;
	struct workload *task = scene.task;
	char own_dir[PATH_MAX];
	int fd;

	attr.sample_type = SAMPLE_BASICS;
	attr.disabled = 1;
	attr.inherit = path == FROM_CHILD;
	attr.watermark = setting_of(&by_watermark);
	attr.wakeup_events = attr.watermark ? WAKE_EVERY * SAMPLE_SIZE - 1 :
					      WAKE_EVERY;
	capture->ring_pages = 1;
	writer = ring = capture_add(capture, &attr, scene.target);
	if (path == FROM_CHILD) {
		prevent_swaps(task);
		task = workload_fork(task);
	} else if (path != OWN_RING) {
		writer = open_event(&attr, scene.target);
		MUST(try_ioctl(writer, PERF_EVENT_IOC_SET_OUTPUT, ring->fd));
	}
	fd = path == WAIT_ON_WRITER ? writer->fd : ring->fd;
	if (setting_of(&way) >= EPOLL)
		fd = new_epoll(fd);
	MUST(realpath("/proc/thread-self", own_dir) ? 0 : -errno);
	snprintf(task->shared->text, sizeof(task->shared->text), "%.99s",
		 own_dir);
	enable_event(writer);

	for (int lap = 0; lap < LAPS; lap++) {
		u64 begun;

		cause_hits(SOURCE_TRACEPOINT, task, WAKE_EVERY - 1);
		ASSERT(!is_readable_within(fd, 0));
		begun = monotonic_ns();
		workload_start(task, hit_once_asleep, 0);
		ASSERT(is_readable_within(fd, PATIENCE_SECONDS));
		/* A wait that runs out looks once more, and would find the data. */
		ASSERT_LT(monotonic_ns() - begun,
			  PATIENCE_SECONDS * NSEC_PER_SEC);
		MUST(workload_wait(task));
	}
}

/* How many signals the owner of a ring gets for @names records that are no samples. */
static u64 signals_for_names(long names)
{
	struct workload *task = workload_new(), *owner = workload_new();
	const struct capture *capture = TRACK(on_task(task->tid), .comm = 1,
					      .watermark = 1,
					      .wakeup_watermark = 1);
	const int fd = capture_event(capture, 0)->fd;

	MUST(workload_do(owner, catch_signal, SIGIO));
	MUST_SYS(fcntl(fd, F_SETOWN, owner->pid));
	MUST_SYS(fcntl(fd, F_SETFL, O_ASYNC));
	for (long i = 0; i < names; i++) {
		MUST(workload_do(task, set_own_name, 0));
		/* A kernel that is real-time sends it from a thread. */
		if (has_feature(FEATURE_INHERITED_READ))
			AWAIT(shared_of(owner, caught).signals > (u64)i);
		/* A call at the gate waits for the handler. */
		MUST(workload_do(owner, unblock_signal, SIGIO));
	}
	return shared_of(owner, caught).signals;
}

static void test_watermark_signal(void)
{
	EXPECT_EQ(signals_for_names(WAKE_EVERY), WAKE_EVERY);
}

/* It came in 6.10, so a kernel with a feature of 6.12 has no excuse. */
static void probe_watermark_signals(void)
{
	if (!has_feature(FEATURE_INHERITED_READ) && !signals_for_names(1))
		skip("the kernel signals only for samples");
}

static const struct need need_watermark_signals = {
	.name = "watermark_signals",
	.summary = "a signal when a ring passes its watermark",
	.remedy = "use Linux 6.10 or later",
	.implies = &need_perf_events,
	.probe = probe_watermark_signals,
};

static const struct test_case cases[] = {
	CASE(1, sleeper,
	     "Data wakes a sleeper, however it waits and the data comes",
	     NEEDS(&need_syscall_tracepoints, &need_proc),
	     .tracepoints = SCENE_TRACEPOINT,
	     ACROSS(&way, &route, &by_watermark),
	     .faults = "poll:IN attr:wakeup_events=1",
	     .features = "inherit ioctl"),
	CASE(2, watermark_signal,
	     "A watermark signals the owner, though no sample was taken",
	     NEEDS(&need_watermark_signals), .faults = "attr:watermark",
	     .features = "inherit sideband"),
};

SUITE(47, wakeup, "Wake the reader of a ring", cases,
      .kernel_files = "kernel/events/ring_buffer.c "
		      "kernel/events/core.c",
      .features = "ring");

// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "case/core.h"
#include "case/resources.h"
#include "case/rings.h"
#include "case/tasks.h"
#include "explore/kernel/orders.h"
#include "explore/kernel/perform.h"
#include "explore/model/attrs.h"
#include "subject/test_pmu/pmus.h"
#include "util/clock.h"

/* PREEMPT_RT sends a signal from a thread, some time after the overflow. */
#define SIGNAL_WAIT_NS (100 * NSEC_PER_MSEC)
#define NO_POWER_OF_TWO 3

/* SIGIO comes in place of a signal that has no room in the queue. */
static sigset_t event_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	sigaddset(&set, SIGIO);
	return set;
}

static bool take_signal(struct trial *trial, long wait_ns)
{
	const struct timespec wait = { .tv_nsec = wait_ns };
	const sigset_t set = event_signals();
	siginfo_t info;

	if (sigtimedwait(&set, &info, &wait) < 0)
		return false;
	for (size_t i = 0; i < EVENTS_MAX; i++) {
		if (trial->signals[i].fd != info.si_fd)
			continue;
		trial->signals[i].all++;
		trial->signals[i].hangups += info.si_code == POLL_HUP;
	}
	return true;
}

static void take_signals(struct trial *trial)
{
	while (take_signal(trial, 0))
		;
}

static void await_signals(struct trial *trial, int nth)
{
	const struct model_event *event = &trial->model.events[nth];

	take_signals(trial);
	while ((trial->signals[nth].all < event->signals.low ||
		trial->signals[nth].hangups < event->hangups.low) &&
	       take_signal(trial, SIGNAL_WAIT_NS))
		;
	trial->answer.signals = trial->signals[nth].all;
	trial->answer.hangups = trial->signals[nth].hangups;
}

static void ask_for_signals(struct trial *trial, int nth)
{
	const struct f_owner_ex owner = { F_OWNER_TID, gettid() };
	const int fd = trial->events[nth].fd;

	trial->signals[nth].fd = fd;
	MUST_SYS(fcntl(fd, F_SETOWN_EX, &owner));
	MUST_SYS(fcntl(fd, F_SETSIG, SIGRTMIN));
	MUST_SYS(fcntl(fd, F_SETFL, O_ASYNC));
}

static int open_step(struct trial *trial, const struct step *step)
{
	const struct fixture *fixture = trial->fixture;
	const int cpu = step->cpu == NONE ? ANY_CPU : fixture->cpus[step->cpu];
	struct target target =
		step->task == NONE ?
			on_cgroup(trial->cgroups[step->cgroup], cpu) :
			on_task_and_cpu(trial->tasks[step->task]->tid, cpu);
	struct event *event = &trial->events[step->event];
	struct perf_event_attr attr = step_attr(step);
	int err;

	attr.config |= fixture->trace_ids[step->counted];
	if (step->counted == COUNTS_TEST_PMU)
		attr.type = fixture->test_pmu_type;
	if (step->leader != NONE)
		target = in_group(target, &trial->events[step->leader]);
	err = try_open_event_into(event, &attr, target);
	if (err == -EMFILE)
		skip_if_limited(err);
	if (err)
		return err;
	/* In that state, a later ENABLE could make the kernel warn. */
	if (step->cgroup != NONE)
		activate_cpu(cpu);
	trial->answer.ids[step->event] = id_of(event);
	if (step->flags & TRAIT(ASYNC))
		ask_for_signals(trial, step->event);
	return 0;
}

/* A mapping would keep the event alive. Its descriptor may be used again. */
static void close_step(struct trial *trial, int nth)
{
	ring_unmap(&trial->rings[nth]);
	close_event(&trial->events[nth]);
	if (trial->signals[nth].fd != NONE)
		take_signals(trial);
	trial->signals[nth].fd = NONE;
}

static int read_step(struct trial *trial, const struct step *step)
{
	const bool missized = step->flags & TRAIT(MISSIZED);
	u64 words[READ_WORDS_MAX];
	long size;

	workloads_finish_switching();
	size = sys_result(read(trial->events[step->event].fd, words,
			       missized ? sizeof(u32) : sizeof(words)));
	if (size < 0)
		return (int)size;
	strbuf_add(&trial->data, words, size);
	return 0;
}

static int modify(struct trial *trial, const struct step *step)
{
	struct step now = trial->model.events[step->event].made;
	struct perf_event_attr attr;

	now.counted = step->counted;
	now.flags = (now.flags & ~TRAIT(DISABLED)) | step->flags;
	attr = step_attr(&now);
	return try_ioctl(&trial->events[step->event],
			 PERF_EVENT_IOC_MODIFY_ATTRIBUTES, (uintptr_t)&attr);
}

static int map_step(struct trial *trial, const struct step *step)
{
	const int err = try_map_ring(
		&trial->rings[step->event], &trial->events[step->event],
		step->flags & TRAIT(MISSIZED) ? NO_POWER_OF_TWO : 1);

	if (err == -EPERM)
		skip_for_locked_memory();
	return err;
}

static void poll_step(struct trial *trial, const struct event *event)
{
	struct pollfd state = { .fd = event->fd, .events = POLLIN };

	MUST_SYS(poll(&state, 1, 0));
	trial->answer.revents = state.revents;
}

static int keep_record(const struct perf_event_header *header, void *data)
{
	strbuf_add(data, header, header->size);
	return 0;
}

static int call_ioctl(struct trial *trial, const struct step *step)
{
	const struct event *event = &trial->events[step->event];
	const long group = step->flags ? PERF_IOC_FLAG_GROUP : 0;
	const u64 period = max(step->period, 0);
	const struct perf_event_query_bpf query = {};
	const struct {
		unsigned long request;
		long arg;
	} calls[NR_OPS] = {
		[OP_ENABLE] = { PERF_EVENT_IOC_ENABLE, group },
		[OP_DISABLE] = { PERF_EVENT_IOC_DISABLE, group },
		[OP_RESET] = { PERF_EVENT_IOC_RESET, group },
		[OP_REFRESH] = { PERF_EVENT_IOC_REFRESH, step->times },
		[OP_PERIOD] = { PERF_EVENT_IOC_PERIOD, (long)&period },
		[OP_FILTER] = { PERF_EVENT_IOC_SET_FILTER, (long)"count & 1" },
		[OP_SET_BPF] = { PERF_EVENT_IOC_SET_BPF, -1 },
		[OP_QUERY_BPF] = { PERF_EVENT_IOC_QUERY_BPF, (long)&query },
		[OP_REDIRECT] = { PERF_EVENT_IOC_SET_OUTPUT,
				  step->into == NONE ?
					  -1 :
					  trial->events[step->into].fd },
		[OP_PAUSE] = { PERF_EVENT_IOC_PAUSE_OUTPUT, true },
		[OP_RESUME] = { PERF_EVENT_IOC_PAUSE_OUTPUT, false },
	};

	return try_ioctl(event, calls[step->op].request, calls[step->op].arg);
}

/* Returns 0 or -errno. */
static int call(struct trial *trial, const struct step *step)
{
	switch (step->op) {
	case OP_OPEN:
		return open_step(trial, step);
	case OP_CLOSE:
		close_step(trial, step->event);
		return 0;
	case OP_READ:
		return read_step(trial, step);
	case OP_MODIFY:
		return modify(trial, step);
	case OP_ENABLE_ALL:
		return (int)sys_result(
			prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0));
	case OP_DISABLE_ALL:
		return (int)sys_result(
			prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0));
	case OP_MAP:
		return map_step(trial, step);
	case OP_UNMAP:
		ring_unmap(&trial->rings[step->event]);
		return 0;
	case OP_POLL:
		poll_step(trial, &trial->events[step->event]);
		return 0;
	case OP_DRAIN:
		poll_step(trial, &trial->events[step->event]);
		return mmap_drain(trial->rings[step->event].map, keep_record,
				  &trial->data);
	case OP_SIGNALS:
		await_signals(trial, step->event);
		return 0;
	default:
		return call_ioctl(trial, step);
	}
}

static void take_step(struct trial *trial, const struct step *step)
{
	trial->data.len = 0;
	trial->answer.error = 0;
	if (step->op >= OP_WORK)
		order_action(trial, step);
	else
		trial->answer.error = -call(trial, step);
	trial->answer.data = trial->data.data;
	trial->answer.size = trial->data.len;
}

static void close_all(void *context)
{
	struct trial *trial = context;

	for (int nth = 0; nth < EVENTS_MAX; nth++)
		close_step(trial, nth);
	strbuf_release(&trial->data);
}

static void take_steps(void *context)
{
	struct trial *trial = context;
	const struct sequence *sequence = trial->sequence;
	const unsigned int abilities = sequence_abilities(sequence);
	const bool in_cgroups = abilities & CAN_USE_CGROUPS;

	if (in_cgroups)
		make_cgroups(trial);
	if (abilities & CAN_USE_TEST_PMU)
		take_test_pmus();
	/* After the tasks, so that the kernel sees those die under open events. */
	defer(close_all, trial);
	start_first_task(trial, in_cgroups);
	for (size_t i = 0; i < sequence->nr; i++) {
		take_step(trial, &sequence->steps[i]);
		if (!model_check(&trial->model, &sequence->steps[i],
				 &trial->answer, trial->mismatch))
			return;
	}
}

static void note_breakdown(const struct trial *trial, const char *reason)
{
	const int step = min(trial->model.now + 1, (int)trial->sequence->nr);
	struct mismatch *mismatch = trial->mismatch;

	*mismatch = (struct mismatch){ .step = step, .counted = NONE };
	snprintf(mismatch->what, sizeof(mismatch->what), "%s",
		 op_words[trial->sequence->steps[step - 1].op].name);
	snprintf(mismatch->breakdown, sizeof(mismatch->breakdown), "%.*s",
		 (int)sizeof(mismatch->breakdown) - 1, reason);
}

bool perform(const struct fixture *fixture, const struct sequence *sequence,
	     struct mismatch *mismatch)
{
	struct trial trial = { fixture, sequence, .mismatch = mismatch };
	const sigset_t blocked = event_signals();
	struct aside aside;
	sigset_t before;

	*mismatch = (struct mismatch){};
	model_init(&trial.model, getpagesize(), fixture->abilities & CAN_TIME);
	for (size_t i = 0; i < NR_PLACES; i++)
		trial.answer.cpus[i] = fixture->cpus[i];
	for (size_t i = 0; i < EVENTS_MAX; i++)
		trial.signals[i].fd = NONE;
	sigprocmask(SIG_BLOCK, &blocked, &before);
	aside = attempt_aside(take_steps, &trial);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (aside.end == ATTEMPT_FAILED)
		note_breakdown(&trial, aside.reason);
	else if (aside.end != ATTEMPT_COMPLETED)
		attempt_adopt(&aside);
	return !mismatch->step;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tasks take their steps in order. Meanwhile each racer makes all the calls,
 * again and again, on the same descriptors. Any call may then fail, so only what
 * holds in every order is judged. The runner watches the kernel's log.
 *
 * The helpers of cases are for one thread, so racers make bare system calls.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "case/core.h"
#include "explore/kernel/call_arguments.h"
#include "explore/kernel/orders.h"
#include "explore/kernel/race.h"
#include "observe/cpus.h"
#include "subject/environment.h"
#include "subject/hotplug.h"
#include "workloads/explored.h"

/* One for each of our CPUs, and one that goes where it likes. */
#define RACERS (NR_PLACES + 1)

struct racer {
	struct race *race;
	pthread_t thread;
	struct perf_event_mmap_page *rings[EVENTS_MAX];
	u64 witnessed;
	struct mismatch mismatch;
};

struct race {
	struct trial *trial;
	struct model
		model; /* after all the steps, for what it says of each event */
	s64 hits; /* no event can count more */
	/* A closed event is /dev/null, so that no other file gets its number. */
	int null, fds[EVENTS_MAX];
	/* It is inherited by every task, and no call changes it. It may be -1. */
	int witness;
	struct model_event of_witness;
	atomic_bool over;
	size_t nr_racers;
	struct racer racers[RACERS];
};

static void judge(struct racer *racer, const struct model_event *event,
		  const char *what, s64 actual, struct range expected)
{
	const struct judging judging = { &racer->race->model, NULL, event,
					 &racer->mismatch };

	judge_value(&judging, what, actual, expected, "0");
	/* The other traits hold only for steps that are taken in order. */
	racer->mismatch.traits &= BIT_ULL(NR_FLAGS) - 1;
}

/* One that the model refuses could have another attr than the event's own. */
static void open_again(const struct race *race, const struct step *step,
		       bool keeps)
{
	const struct perf_event_attr attr =
		fixture_attr(race->trial->fixture, step);
	const struct target target = target_of(race->trial, step);
	int fd;

	if (!target.pid) /* its task is not yet born */
		return;
	fd = (int)syscall(SYS_perf_event_open, &attr, target.pid, target.cpu,
			  step->leader == NONE ? -1 : race->fds[step->leader],
			  target.flags | PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return;
	if (step->flags & TRAIT(ASYNC)) {
		fcntl(fd, F_SETOWN, getpid());
		fcntl(fd, F_SETSIG, SIGURG); /* which is ignored */
		fcntl(fd, F_SETFL, O_ASYNC);
	}
	if (keeps)
		dup3(fd, race->fds[step->event], O_CLOEXEC);
	close(fd);
}

static void read_event(struct racer *racer, const struct model_event *event)
{
	const struct race *race = racer->race;
	u64 words[READ_WORDS_MAX];

	if (read(race->fds[number_of(event)], words, sizeof(words)) > 0 &&
	    event->made.counted >= COUNTS_TEST_PMU &&
	    !has(event, TRAIT(READ_GROUP) | TRAIT(CPU_WIDE)))
		judge(racer, event, "racing count", words[0],
		      (struct range){ 0, race->hits });
}

static void read_witness(struct racer *racer)
{
	const struct race *race = racer->race;
	u64 count;

	if (read(race->witness, &count, sizeof(count)) != sizeof(count))
		return;
	judge(racer, &race->of_witness, "racing count of the witness", count,
	      (struct range){ racer->witnessed, race->hits });
	racer->witnessed = count;
}

static void unmap(struct racer *racer, int nth)
{
	if (racer->rings[nth])
		munmap(racer->rings[nth], (size_t)2 * getpagesize());
	racer->rings[nth] = NULL;
}

static void map(struct racer *racer, const struct model_event *event)
{
	const int nth = number_of(event);
	void *ring;

	unmap(racer, nth);
	ring = mmap(NULL, (size_t)2 * getpagesize(),
		    PROT_READ | (has(event, TRAIT(BACKWARD)) ? 0 : PROT_WRITE),
		    MAP_SHARED, racer->race->fds[nth], 0);
	racer->rings[nth] = ring == MAP_FAILED ? NULL : ring;
}

/* No racer moves the tail, so whole records must lead from the start to the head. */
static void walk_ring(struct racer *racer, const struct model_event *event)
{
	const struct perf_event_mmap_page *ring =
		racer->rings[number_of(event)];
	const s64 page = getpagesize();
	s64 head;

	if (!ring || has(event, TRAIT(BACKWARD)))
		return;
	head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	judge(racer, event, "racing head", head, (struct range){ 0, page });
	for (s64 at = 0; at < head && !racer->mismatch.step;) {
		const struct perf_event_header *header =
			(const void *)((const char *)ring + page + at);

		judge(racer, event, "racing size of a record", header->size,
		      (struct range){ BARE_SAMPLE_SIZE, head - at });
		at += header->size;
	}
}

static void call_on(struct racer *racer, const struct model_event *event,
		    const struct step *step)
{
	const struct race *race = racer->race;
	const int fd = race->fds[step->event];
	struct request request;

	switch (step->op) {
	case OP_CLOSE:
		dup3(race->null, fd, O_CLOEXEC);
		break;
	case OP_READ:
		read_event(racer, event);
		break;
	case OP_MAP:
		map(racer, event);
		break;
	case OP_UNMAP:
		unmap(racer, step->event);
		break;
	case OP_DRAIN:
	case OP_POLL:
	case OP_SIGNALS:
		poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0);
		walk_ring(racer, event);
		break;
	default:
		request_init(&request, step, &event->made,
			     step->into == NONE ? -1 : race->fds[step->into]);
		ioctl(fd, request.number, request.arg);
		request_release(&request);
	}
}

static void call(struct racer *racer, const struct step *step, int number)
{
	const struct model_event *events = racer->race->model.events;

	if (step->op >= OP_WORK)
		read_witness(racer);
	else if (step->op == OP_OPEN)
		open_again(racer->race, step,
			   events[step->event].place == number);
	else if (step->event != NONE)
		call_on(racer, &events[step->event], step);
	else
		prctl(step->op == OP_ENABLE_ALL ? PR_TASK_PERF_EVENTS_ENABLE :
						  PR_TASK_PERF_EVENTS_DISABLE,
		      0, 0, 0, 0);
}

static void *run_racer(void *context)
{
	struct racer *racer = context;
	const struct trial *trial = racer->race->trial;
	const size_t nth = racer - racer->race->racers;
	const int *cpus = trial->fixture->cpus;
	struct cpus allowed = {};

	for (size_t place = 0; place < NR_PLACES; place++) {
		if (nth == place || nth == NR_PLACES)
			CPU_SET_S(cpus[place], sizeof(allowed), allowed.set);
	}
	sched_setaffinity(0, sizeof(allowed), allowed.set);
	do {
		for (size_t i = 0; i < trial->sequence->nr; i++)
			call(racer, &trial->sequence->steps[i], (int)i + 1);
		/* The tasks must get a turn too. */
		sched_yield();
	} while (!racer->race->over);
	for (int event = 0; event < EVENTS_MAX; event++)
		unmap(racer, event);
	return NULL;
}

static void stop_racers(void *context)
{
	struct race *race = context;

	race->over = true;
	while (race->nr_racers)
		pthread_join(race->racers[--race->nr_racers].thread, NULL);
}

static void start_racers(struct race *race)
{
	race->null =
		defer_close(MUST_SYS(open("/dev/null", O_RDONLY | O_CLOEXEC)));
	for (size_t i = 0; i < EVENTS_MAX; i++)
		race->fds[i] = defer_close(
			MUST_SYS(fcntl(race->null, F_DUPFD_CLOEXEC, 0)));
	defer(stop_racers, race);
	for (; race->nr_racers < RACERS; race->nr_racers++) {
		struct racer *racer = &race->racers[race->nr_racers];
		int err;

		racer->race = race;
		err = pthread_create(&racer->thread, NULL, run_racer, racer);
		MUST(-err);
	}
}

/* A task that stays alone gets none, so that racers give it its first event. */
static void open_witness(struct race *race)
{
	struct model_event *witness = &race->of_witness;
	struct perf_event_attr attr;

	race->witness = -1;
	if (!race->model.tasks[1].born)
		return;
	witness->made = step_of(OP_OPEN);
	witness->made.counted = COUNTS_TRACEPOINT;
	witness->made.flags = TRAIT(INHERIT);
	attr = fixture_attr(race->trial->fixture, &witness->made);
	race->witness =
		open_event(&attr, on_task(race->trial->tasks[0]->tid))->fd;
	/* A neighbour with this flag may trade counts with it. */
	for (size_t i = 0; i < EVENTS_MAX; i++)
		witness->traits |= race->model.events[i].traits &
				   TRAIT(INHERIT_STAT);
}

/* Each task also hits the tracepoint after its step. Returns all such hits. */
static s64 order_actions(struct trial *trial)
{
	struct step hit = step_of(OP_WORK);
	s64 hits = 0;

	hit.counted = COUNTS_TRACEPOINT;
	hit.times = 1;
	for (size_t i = 0; i < trial->sequence->nr; i++) {
		const struct step *step = &trial->sequence->steps[i];

		if (step->op >= OP_WORK)
			order_action(trial, step);
		if (step->op == OP_WORK && step->counted == COUNTS_TRACEPOINT)
			hits += step->times;
		model_assume(&trial->model, step);
		hit.task = max(step->task, 0);
		if (trial->model.spinner == NONE &&
		    step_is_allowed(&trial->model, &hit)) {
			order_action(trial, &hit);
			hits++;
		}
	}
	return hits;
}

void race(struct trial *trial)
{
	struct race *race = case_alloc(1, sizeof(*race));
	struct racer *first = &race->racers[0];
	s64 hits;

	race->trial = trial;
	race->model = trial->model;
	for (size_t i = 0; i < trial->sequence->nr; i++) {
		model_assume(&race->model, &trial->sequence->steps[i]);
		race->hits += 1 + max(trial->sequence->steps[i].times, 0);
	}
	open_witness(race);
	start_racers(race);
	hits = order_actions(trial);
	stop_racers(race);
	read_witness(first);
	if (race->witness >= 0)
		judge(first, &race->of_witness, "last count of the witness",
		      first->witnessed, exactly(hits));
	for (size_t i = 0; i < RACERS && !trial->mismatch->step; i++)
		*trial->mismatch = race->racers[i].mismatch;
}

static void stop_hotplug(void *task)
{
	workload_stop(task);
}

void race_prepare(struct fixture *fixture)
{
	const int cpu = fixture->cpus[CPU_AWAY];
	struct aside probe = attempt_probe_aside(&need_disposable);
	struct workload *task;

	if (probe.end != ATTEMPT_COMPLETED)
		attempt_adopt(&probe);
	fixture->races = true;
	if (cpu == fixture->cpus[CPU_HOME] || !can_go_offline(cpu)) {
		note("Left out hotplug, as no second CPU can go offline");
		return;
	}
	/* The runner then brings it back, if we die. */
	set_online(cpu, false);
	task = defer(stop_hotplug, workload_new());
	workload_start(task, cycle_cpu, cpu);
}

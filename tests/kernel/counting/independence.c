// SPDX-License-Identifier: GPL-2.0-only
/*
 * Other events on the same source or cgroup do not disturb an event, and
 * a valid field of the attr does not hide an invalid one.
 */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "case/core.h"
#include "case/tasks.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/scene.h"
#include "subject/trace/tracepoint.h"
#include "util/clock.h"
#include "workloads/switching.h"

#define HITS 6
#define TRIES 20
#define WORK_NS (200 * NSEC_PER_USEC)

DIMENSION(twin_first, CHOICE(false), CHOICE(true));

enum twin {
	ALIKE,
	DISABLED,
	SAMPLING,
	ON_OTHER_TASK,
	ON_OTHER_CPU,
	CLOSED,
};

DIMENSION(twin, CHOICE(ALIKE), CHOICE(DISABLED), CHOICE(SAMPLING),
	  CHOICE(ON_OTHER_TASK), CHOICE(ON_OTHER_CPU, &need_two_cpus),
	  CHOICE(CLOSED));

static struct event *open_twin(const struct workload *task)
{
	const enum twin kind = setting_of(&twin);
	struct perf_event_attr attr =
		source_attr(setting_of(&each_software_source));

	attr.disabled = kind == DISABLED;
	attr.sample_period = kind == SAMPLING ? 2 : 0;
	if (kind == ON_OTHER_TASK)
		task = workload_new();
	return open_event(&attr,
			  on_task_and_cpu(task->tid, kind == ON_OTHER_CPU ?
							     allowed_cpu(1) :
							     ANY_CPU));
}

static void test_counts(void)
{
	const struct perf_event_attr attr =
		source_attr(setting_of(&each_software_source));
	const enum twin kind = setting_of(&twin);
	struct workload *task = workload_new();
	struct event *own, *other = NULL;

	workload_pin(task, allowed_cpu(0));
	if (setting_of(&twin_first))
		other = open_twin(task);
	own = open_event(&attr, on_task(task->tid));
	other = other ?: open_twin(task);
	if (kind == CLOSED)
		close_event(other);
	cause_hits(setting_of(&each_software_source), task, HITS);
	EXPECT_EQ(count_of(own), HITS);
	if (kind != CLOSED)
		EXPECT_EQ(count_of(other),
			  kind == ALIKE || kind == SAMPLING ? HITS : 0);
}

enum difference {
	NONE,
	OTHER_CLOCK,
	OTHER_PERIOD,
	SHORT_CHAIN,
	NO_USER_CHAIN,
	FEWER_FIELDS,
	RAW_FIELDS,
	FILTERED,
};

DIMENSION(difference, CHOICE(NONE), CHOICE(OTHER_CLOCK), CHOICE(OTHER_PERIOD),
	  CHOICE(SHORT_CHAIN), CHOICE(NO_USER_CHAIN), CHOICE(FEWER_FIELDS),
	  CHOICE(RAW_FIELDS), CHOICE(FILTERED));

static struct capture *sample_with(enum difference change,
				   const struct workload *task)
{
	struct perf_event_attr attr = sampling(source_attr(SOURCE_TRACEPOINT),
					       change == OTHER_PERIOD ? 2 : 1);
	struct capture *capture = capture_new();
	const struct event *event;

	attr.sample_type |= PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
			    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CALLCHAIN;
	if (change == FEWER_FIELDS)
		attr.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ID;
	if (change == RAW_FIELDS)
		attr.sample_type |= PERF_SAMPLE_RAW;
	attr.use_clockid = change != OTHER_CLOCK;
	attr.clockid = CLOCK_MONOTONIC;
	attr.sample_max_stack = change == SHORT_CHAIN;
	attr.exclude_callchain_user = change == NO_USER_CHAIN;
	capture->ring_pages = 2;
	event = capture_add(capture, &attr, on_task(task->tid));
	if (change == FILTERED)
		MUST(try_set_filter(event, "count > 0"));
	return capture;
}

/* The invariants see to its ids, and to what its chains must lack. */
static void expect_own_samples(struct capture *capture, enum difference change,
			       u64 since)
{
	const struct perf_event_attr *attr = &capture_event(capture, 0)->attr;
	const bool whole_chain = change != SHORT_CHAIN &&
				 change != NO_USER_CHAIN &&
				 change != FEWER_FIELDS;
	const struct records samples = capture_samples(capture);
	const size_t due = change == FILTERED ? HITS - 1 :
						HITS / attr->sample_period;

	XFAIL("first-period", EXPECT_EQ(samples.nr, due));
	for_each_record(sample, samples) {
		if (attr->use_clockid)
			ASSERT_BETWEEN(sample->time, since,
				       kernel_clock_ns(CLOCK_MONOTONIC));
		if (change == RAW_FIELDS)
			ASSERT(is_hit_of(tracepoint(SCENE_TRACEPOINT), sample));
		/* A marker, the workload function and its caller. */
		if (whole_chain)
			ASSERT_GE(sample->sample.callchain.nr, 3);
	}
}

/* Of a tracepoint alone: two samplers of a software event are not safe. */
static void test_samples(void)
{
	const size_t odd = !setting_of(&twin_first);
	struct workload *task = workload_new();
	enum difference changes[2] = {};
	struct capture *captures[2];
	u64 since;

	changes[odd] = setting_of(&difference);
	for (size_t i = 0; i < ARRAY_SIZE(captures); i++)
		captures[i] = sample_with(changes[i], task);
	since = kernel_clock_ns(CLOCK_MONOTONIC);
	cause_hits(SOURCE_TRACEPOINT, task, HITS);
	for (size_t i = 0; i < ARRAY_SIZE(captures); i++)
		expect_own_samples(captures[i], changes[i], since);
}

/* A choice that is a part of an attr. */
#define PART(text, needed, ...)                          \
	{                                                \
		.name = (text), .need = (needed),        \
		.value = (long)&(const union attr_words) \
		{                                        \
			.attr = { __VA_ARGS__ }          \
		}                                        \
	}
#define SAMPLES(name, needed, ...) \
	PART(#name, needed, .sample_type = PERF_SAMPLE_##name, __VA_ARGS__)

DIMENSION(mistake, PART("negative period", NULL, .sample_period = BIT_ULL(63)),
	  PART("unknown sample field", NULL, .sample_type = BIT_ULL(62)),
	  PART("unknown read format", NULL, .read_format = BIT_ULL(62)),
	  PART("reserved field", NULL, .__reserved_2 = 1),
	  PART("process clock", NULL, .use_clockid = 1,
	       .clockid = CLOCK_PROCESS_CPUTIME_ID),
	  PART("both weights", NULL, .sample_type = PERF_SAMPLE_WEIGHT_TYPE),
	  PART("unaligned stack", NULL, .sample_type = PERF_SAMPLE_STACK_USER,
	       .sample_stack_user = 1),
	  PART("huge stack", NULL, .sample_type = PERF_SAMPLE_STACK_USER,
	       .sample_stack_user = USHRT_MAX + 1),
	  PART("unknown user register", NULL,
	       .sample_type = PERF_SAMPLE_REGS_USER,
	       .sample_regs_user = BIT_ULL(ARCH_REG_UNKNOWN)),
	  PART("unknown register", NULL, .sample_type = PERF_SAMPLE_REGS_INTR,
	       .sample_regs_intr = BIT_ULL(ARCH_REG_UNKNOWN)),
	  PART("unknown branch filter", NULL,
	       .sample_type = PERF_SAMPLE_BRANCH_STACK,
	       .branch_sample_type = BIT_ULL(62)));

DIMENSION(option, SAMPLES(ADDR, NULL),
	  SAMPLES(CALLCHAIN, NULL, .exclude_callchain_kernel = 1),
	  SAMPLES(RAW, NULL), SAMPLES(WEIGHT, NULL),
	  SAMPLES(REGS_USER, NULL, .sample_regs_user = 1),
	  SAMPLES(STACK_USER, NULL, .sample_stack_user = 64),
	  SAMPLES(REGS_INTR, &need_no_lockdown, .sample_regs_intr = 1),
	  SAMPLES(READ, NULL, .read_format = PERF_FORMAT_GROUP),
	  PART("inherit", NULL, .inherit = 1),
	  PART("pinned", NULL, .pinned = 1),
	  PART("sideband", NULL, .mmap = 1, .comm = 1, .task = 1),
	  PART("backward", NULL, .write_backward = 1));

static void add_part(union attr_words *attr, const struct dimension *dimension)
{
	const union attr_words *part = (const void *)setting_of(dimension);

	for (size_t i = 0; i < ARRAY_SIZE(attr->words); i++)
		attr->words[i] |= part->words[i];
}

static void test_refusals(void)
{
	union attr_words all = { .attr = sideband_attr() };

	all.attr.disabled = 1;
	add_part(&all, &option);
	ASSERT_OK(try_open_event(&all.attr, on_task(0)));
	add_part(&all, &mistake);
	EXPECT_ERRNO(try_open_event(&all.attr, on_task(0)), EINVAL);
}

#define LEVELS 5

DIMENSION(deepest_first, CHOICE(false), CHOICE(true));

static void test_cgroup_levels(void)
{
	const struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const struct cgroup *levels[LEVELS];
	const struct event *events[LEVELS];
	struct workload *tasks[LEVELS];
	const int cpu = allowed_cpu(0);

	for (size_t i = 0; i < LEVELS; i++) {
		levels[i] = cgroup_new(i ? levels[i - 1] : NULL);
		tasks[i] = workload_new_in_cgroup(levels[i]->fd);
		workload_pin(tasks[i], cpu);
	}
	for (size_t i = 0; i < LEVELS; i++) {
		const size_t level =
			setting_of(&deepest_first) ? LEVELS - 1 - i : i;

		events[level] =
			open_event(&attr, on_cgroup(levels[level]->fd, cpu));
	}
	for (size_t i = 0; i < LEVELS; i++)
		cause_hits(SOURCE_FAULTS, tasks[i], HITS);
	for (size_t i = 0; i < LEVELS; i++)
		EXPECT_EQ(count_of(events[i]), (LEVELS - i) * HITS);

	/* A group watches one cgroup. */
	EXPECT_OK(
		try_open_event(&attr, in_group(events[0]->target, events[0])));
	EXPECT_ERRNO(try_open_event(&attr,
				    in_group(events[1]->target, events[0])),
		     EINVAL);
}

/*
 * Any other event on the CPU hides the bug. After other cases, it has stayed
 * hidden for up to 162 rounds, about the grace period of an event's release.
 */
#define IDLE_ROUNDS 1000

static u64 hits_once_enabled(const struct scene *scene)
{
	struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	struct event *event;
	u64 hits;

	attr.disabled = 1;
	event = open_event(&attr, scene->target);
	enable_event(event);
	hits = hits_counted(event, SOURCE_FAULTS, scene->task, HITS);
	close_event(event);
	return hits;
}

/* If a task of some other perf runs on the CPU meanwhile, the kernel can warn. */
static void test_idle_cgroup(void)
{
	const struct scene scene = stage(WATCH_CPU);
	const struct target idle = on_cgroup(cgroup_new(NULL)->fd, scene.cpu);
	const struct perf_event_attr attr = source_attr(SOURCE_FAULTS);
	const u64 alone = hits_once_enabled(&scene);

	ASSERT_GE(alone, HITS);
	for (int round = 0; round < IDLE_ROUNDS; round++) {
		struct event *first = open_event(&attr, idle);
		const u64 beside_idle = hits_once_enabled(&scene);

		XFAIL("idle-cgroup", ASSERT_GE(beside_idle, HITS));
		close_event(first);
	}
}

static DEFINE_SHARED(u64, time_running);

/*
 * The task opens the event, on its CPU or on the cgroup that shared->text names,
 * and so is surely running. A switch would start the cgroup's clock: -EAGAIN.
 */
static long time_own_event(long on_own_cgroup)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	const int dir = open(shared->text, O_DIRECTORY | O_CLOEXEC);
	const int cpu = sched_getcpu();
	const long switches = switches_so_far(0);
	struct reading reading = {};
	struct event event;
	int err;

	if (dir < 0)
		return -errno;
	attr.read_format = READ_TIMES;
	err = try_open_event_into(&event, &attr,
				  on_own_cgroup ? on_cgroup(dir, cpu) :
						  on_cpu(cpu));
	close(dir);
	if (err)
		return err;
	spin_for(WORK_NS);
	err = try_read_event(&event, &reading);
	if (!err && switches_so_far(0) != switches)
		err = -EAGAIN;
	close_event(&event);
	own_shared(time_running) = reading.time_running;
	return err ?: (long)reading.time_enabled;
}

DIMENSION(of_cgroup, CHOICE(false), CHOICE(true));

static void test_cgroup_time(void)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	const u64 begun = monotonic_ns();
	long enabled = -EAGAIN;
	u64 running = 0;

	open_event(&attr, on_cpu(allowed_cpu(0)));
	/* Each try has a new cgroup, whose clock has never run. */
	for (int i = 0; i < TRIES && enabled == -EAGAIN; i++) {
		const struct cgroup *cgroup = cgroup_new(NULL);
		struct workload *task = workload_new_in_cgroup(cgroup->fd);

		workload_pin(task, allowed_cpu(0));
		snprintf(task->shared->text, sizeof(task->shared->text), "%s",
			 cgroup->path);
		enabled = workload_do(task, time_own_event,
				      setting_of(&of_cgroup));
		running = shared_of(task, time_running);
	}
	RETRY_IF_FEWER(enabled != -EAGAIN, 1, "always preempted");
	EXPECT_EQ(MUST(enabled), running);
	XFAIL("cgroup-clock-start",
	      EXPECT_BETWEEN(enabled, AT_LEAST_ABOUT(WORK_NS),
			     AT_MOST_ABOUT(monotonic_ns() - begun)));
}

static const struct test_case cases[] = {
	CASE(1, counts, "Two events on one source each count for themselves",
	     NEEDS(&need_perf_events),
	     ACROSS(&each_software_source, &twin, &twin_first),
	     .tracepoints = SCENE_TRACEPOINT,
	     .faults = "attr:disabled count:double",
	     .features = "counting tracepoint"),
	CASE(2, samples,
	     "Two samplers of one tracepoint each get their own samples",
	     NEEDS(&need_syscall_tracepoints, &need_call_chains),
	     ACROSS(&difference, &twin_first), .tracepoints = SCENE_TRACEPOINT,
	     .faults =
		     "alter:id alter:time=1 attr:sample_max_stack ioctl:SET_FILTER attr:sample_max_stack=1",
	     .features = "callchain filter sampling tracepoint"),
	CASE(3, refusals,
	     "A mistake in an attr is refused beside any valid option",
	     NEEDS(&need_perf_events, &need_port), ACROSS(&mistake, &option),
	     .faults = "accept:EINVAL attr:sample_stack_user=64",
	     .features = "attr inherit open"),
	CASE(4, cgroup_levels,
	     "An event at each level of cgroups counts all that is below it",
	     NEEDS(&need_cpu_wide, &need_cgroup), ACROSS(&deepest_first),
	     .faults = "count:plus-one open:group",
	     .features = "cgroup counting"),
	CASE(5, idle_cgroup,
	     "ENABLE starts an event on a CPU beside one of an idle cgroup",
	     NEEDS(&need_cgroup_events, &need_disposable), .exclusive = true,
	     .faults = "ioctl:ENABLE", .features = "cgroup counting ioctl"),
	CASE(6, cgroup_time,
	     "A running cgroup's event keeps time beside one of the CPU",
	     NEEDS(&need_cgroup_events, &need_fine_clock), ACROSS(&of_cgroup),
	     .exclusive = true, .faults = "read:time_enabled",
	     .features = "cgroup time"),
};

SUITE(39, company, "Keep an event independent of other events", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/trace/trace_event_perf.c");

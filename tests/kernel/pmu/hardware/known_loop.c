// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "attempt/defer.h"
#include "case/needs.h"
#include "case/resources.h"
#include "case/rings.h"
#include "kernel/pmu/hardware/known_loop.h"
#include "observe/user_read.h"
#include "subject/hardware.h"
#include "util/mounts.h"

/* More than any core PMU has. */
#define COUNTERS_MAX 64
#define PRECISION_MAX 3
#define PROBE_TURNS 1000
/* clock_period_ns() leaves a further factor of two. */
#define FAST_CORE_GHZ 4

void run_loop(struct workload *task)
{
	workload_do(task, count_down, LOOP_TURNS);
}

struct perf_event_attr instructions_attr(bool pinned)
{
	struct perf_event_attr attr = hardware_attr(PERF_COUNT_HW_INSTRUCTIONS);

	attr.pinned = pinned;
	attr.read_format = READ_TIMES;
	return attr;
}

const struct event *count_instructions(const struct workload *task, bool pinned)
{
	const struct perf_event_attr attr = instructions_attr(pinned);

	return open_event(&attr, on_task(task->tid));
}

size_t fill_group(const struct workload *task, int *refusal)
{
	const struct perf_event_attr attr = instructions_attr(false);
	struct event *members[COUNTERS_MAX] = {};
	size_t nr = 0;

	members[nr++] = open_event(&attr, on_task(task->tid));
	for (; nr < COUNTERS_MAX; nr++) {
		const struct target group =
			in_group(on_task(task->tid), members[0]);

		*refusal = try_open_event(&attr, group);
		if (*refusal)
			break;
		members[nr] = open_event(&attr, group);
	}
	skip_if_limited(*refusal);
	for (size_t i = nr; i--;)
		close_event(members[i]);
	return nr;
}

const struct event **overcommit(const struct workload *task, bool pinned)
{
	int refusal;
	const size_t nr = 2 * fill_group(task, &refusal);
	const struct event **events = case_alloc(nr + 1, sizeof(void *));

	for (size_t i = 0; i < nr; i++)
		events[i] = count_instructions(task, pinned);
	return events;
}

bool all_took_turns(const struct event *const *events)
{
	for (; *events; events++) {
		const struct reading reading = reading_of(*events);

		if (!reading.members[0].value ||
		    reading.time_running >= reading.time_enabled)
			return false;
	}
	return true;
}

u64 pooled_estimate(const struct event *const *events)
{
	double counted = 0, running = 0;

	for (; *events; events++) {
		const struct reading reading = fresh_reading_of(*events);

		counted += (double)reading.members[0].value;
		running += (double)reading.time_running /
			   (double)reading.time_enabled;
	}
	return running > 0 ? (u64)(counted / running) : 0;
}

u64 unthrottled_period(void)
{
	return max((u64)HARDWARE_PERIOD, clock_period_ns() * FAST_CORE_GHZ);
}

/* AMD hands precise events to IBS, which can exclude no mode. */
static int try_precision(struct perf_event_attr *attr,
			 const struct workload *task)
{
	const int err = try_open_event(attr, on_task(task->tid));
	struct perf_event_attr unfiltered = *attr;

	unfiltered.exclude_kernel = unfiltered.exclude_hv = 0;
	if (!err || !attr->precise_ip ||
	    try_open_event(&unfiltered, on_task(task->tid)))
		return err;
	*attr = unfiltered;
	return 0;
}

void lower_precision(struct perf_event_attr *attr, const struct workload *task)
{
	/* It speaks of PEBS alone. */
	const long max_precise =
		pmu_type("ibs_op") < 0 ?
			pmu_capability(usable_pmu()->name, "max_precise") :
			0;
	const bool is_cycles = (u32)attr->config == PERF_COUNT_HW_CPU_CYCLES;
	int err;

	attr->precise_ip = PRECISION_MAX;
	while ((err = try_precision(attr, task)) && attr->precise_ip) {
		/* IBS gives the last two. */
		EXPECT(err == -EOPNOTSUPP || err == -EINVAL || err == -ENOENT);
		/* Every PEBS has instructions, but on old Atoms no cycles. */
		if (!is_cycles || err != -EINVAL)
			EXPECT_GT((long)attr->precise_ip, max_precise);
		attr->precise_ip--;
	}
	note("Event %#llx opens with precise_ip %d", attr->config,
	     (int)attr->precise_ip);
}

/* Fills the PMU with pinned events, and says how many ran and how many counted. */
static size_t try_counters(size_t *counting)
{
	struct workload *task = workload_on_pmu(usable_pmu());
	const struct event **events = overcommit(task, true);
	size_t running = 0;
	u64 count;

	workload_do(task, count_down, PROBE_TURNS);
	for (*counting = 0; *events; events++) {
		if (try_count_event(*events, &count) == -ENODATA)
			continue;
		running++;
		*counting += count > 0;
	}
	return running;
}

static void probe_three_of_one_pmu(void)
{
	size_t counting;

	if (try_counters(&counting) < 3)
		skip("fewer than three hardware counters are free");
}

static void probe_three_counters(void)
{
	probe_each_pmu(probe_three_of_one_pmu);
}

const struct need need_three_counters = {
	.name = "three_counters",
	.summary = "three free hardware counters",
	.remedy = "kernel.nmi_watchdog=0; stop other users of the PMU",
	.implies = &need_pmu,
	.probe = probe_three_counters,
};

static void probe_all_of_one_pmu(void)
{
	size_t counting;

	if (try_counters(&counting) > counting && counting)
		skip("the hypervisor keeps one of the counters that it offers");
}

/* On bare metal a silent counter has no excuse. */
static void probe_all_counters(void)
{
	if (has_hypervisor())
		probe_each_pmu(probe_all_of_one_pmu);
}

const struct need need_all_counters = {
	.name = "all_counters",
	.summary = "a PMU whose every counter counts",
	.remedy = "kernel.nmi_watchdog=0 on the host of this guest",
	.implies = &need_pmu,
	.probe = probe_all_counters,
};

DEFINE_SHARED(struct own_counts, own_counts);
static DEFINE_SHARED(struct perf_event_attr, own_attr);

static int take_own_counts(const struct ring *ring, long turns)
{
	struct own_counts counts = {};
	int err = user_read(ring, &counts.before);

	count_down(turns);
	err = err ?: user_read(ring, &counts.after);
	err = err ?: try_count_event(ring->event, &counts.by_system_call);
	err = err ?: user_read(ring, &counts.last);
	own_shared(own_counts) = counts;
	return err;
}

static long count_own_turns(long turns)
{
	const struct perf_event_attr attr = own_shared(own_attr);
	struct ring ring = {};
	struct event event;
	int err;

	err = try_open_event_into(&event, &attr, on_task(0));
	err = err ?: try_map_ring(&ring, &event, 1);
	err = err ?: take_own_counts(&ring, turns);
	ring_unmap(&ring);
	close_event(&event);
	return err;
}

static long read_own_turns(struct workload *task, long turns)
{
	struct perf_event_attr attr = instructions_attr(true);
	long err;

	user_read_request(&attr);
	shared_of(task, own_attr) = attr;
	err = workload_do(task, count_own_turns, turns);
	if (err == -EPERM)
		skip_for_locked_memory();
	return err;
}

long read_own_loop(struct workload *task)
{
	return read_own_turns(task, LOOP_TURNS);
}

static bool user_reads_are_on(void)
{
	char rdpmc[16];
	long on;

	if (!pmu_read(usable_pmu()->name, "rdpmc", rdpmc, sizeof(rdpmc)))
		return rdpmc[0] != '0';
	return ARCH_IS(ARM64) && !sysctl_read("kernel/perf_user_access", &on) &&
	       on;
}

static void probe_user_read(void)
{
	const long err = read_own_turns(workload_on_pmu(usable_pmu()), 0);

	if (err == -EACCES && !user_reads_are_on())
		skip("reading counters from user space is switched off");
	MUST(err);
}

const struct need need_user_read = {
	.name = "user_read",
	.summary = "reading hardware counters from user space",
	.remedy =
		"write 1 to the PMU's rdpmc file in sysfs on x86; kernel.perf_user_access=1 on arm64",
	.implies = &need_pmu,
	.probe = probe_user_read,
};

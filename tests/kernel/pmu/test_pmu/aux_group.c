// SPDX-License-Identifier: GPL-2.0-only
/* AUX events in groups: aux_sample_size, aux_output, pause, exclusive PMUs. */
#include <string.h>
#include <unistd.h>

#include "kernel/pmu/test_pmu/tracer.h"
#include "subject/features.h"
#include "subject/paging.h"

/* The word after aux_sample_size, which early headers of 6.12 only reserve. */
struct aux_action {
	u32 aux_start_paused : 1, aux_pause : 1, aux_resume : 1, reserved : 29;
};

static struct perf_event_attr acting(struct perf_event_attr attr,
				     struct aux_action action)
{
	memcpy((char *)&attr +
		       offsetof(struct perf_event_attr, aux_sample_size) +
		       sizeof(attr.aux_sample_size),
	       &action, sizeof(action));
	return attr;
}

static void probe_aux_pause(void)
{
	const struct perf_event_attr attr =
		acting(software_attr(PERF_COUNT_SW_DUMMY),
		       (struct aux_action){ .aux_start_paused = 1 });
	const int err = try_open_event(&attr, on_task(0));

	/* A kernel that knows the bit says that this PMU lacks it. */
	if (err == -EINVAL && !abi_reaches(ABI_6_19))
		skip_unless_built("perf_event_aux_pause",
				  "the kernel cannot pause a trace");
	if (err != -EOPNOTSUPP)
		FAIL("a software event that starts paused gave %d", err);
}

static const struct need need_aux_pause = {
	.name = "aux_pause",
	.summary = "events that pause and resume a trace",
	.remedy = "use Linux 6.13 or later",
	.implies = &need_test_pmu,
	.probe = probe_aux_pause,
};

static struct target beside(const struct tracer *tracer)
{
	return in_group(tracer->event->target, tracer->event);
}

static struct perf_event_attr snapshot_attr(u32 size)
{
	struct perf_event_attr attr = fault_sampler_attr();

	attr.sample_type |= PERF_SAMPLE_AUX;
	attr.aux_sample_size = size;
	return attr;
}

static struct perf_event_attr output_attr(void)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_CORE, 0);

	attr.disabled = 0;
	attr.aux_output = attr.sample_id_all = 1;
	attr.sample_type = PERF_SAMPLE_IDENTIFIER;
	return attr;
}

static const struct record *sample_once(struct capture *capture,
					struct workload *task)
{
	touch(task, 1);
	return ONLY(capture_samples(capture));
}

/* The module fills a snapshot only within one page of the ring. */
DIMENSION(snapshot_size, CHOICE(8), CHOICE(100), CHOICE(WORK));

static void test_snapshot(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_start(&attr, PROT_READ);
	const size_t size = setting_of(&snapshot_size) / 8 * 8;
	const struct perf_event_attr sampler =
		snapshot_attr(setting_of(&snapshot_size));
	const long head = (long)tracer->area->size + 4;
	struct capture *capture = capture_new();
	u8 newest[WORK];
	struct bytes aux;

	do_work(tracer->task, head);
	capture_add(capture, &sampler, beside(tracer));
	aux = sample_once(capture, tracer->task)->sample.aux;
	for (size_t i = 0; i < size; i++)
		newest[i] = TEST_TRACE_BYTE(head - size + i);
	ASSERT_EQ(aux.size, size);
	EXPECT_MEMEQ(aux.data, newest, size);
	touch(tracer->task, 1);
	ASSERT_EQ(capture_samples(capture).nr, 2);
	EXPECT_EQ(capture_samples(capture).at[1]->sample.aux.size, size);
}

enum limit {
	BY_NO_AREA,
	BY_THE_AREA,
	BY_THE_RECORD,
};

DIMENSION(limit, CHOICE(BY_NO_AREA), CHOICE(BY_THE_AREA),
	  CHOICE(BY_THE_RECORD));

static void test_snapshot_limits(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct perf_event_attr sampler = snapshot_attr(UINT32_MAX / 2);
	const size_t page = getpagesize(), largest = UINT16_MAX / 8 * 8;
	const enum limit by = setting_of(&limit);
	const struct tracer *tracer = tracer_open(&attr);
	struct capture *capture = capture_new();
	const struct record *sample;

	ask_for_area(tracer,
		     by == BY_THE_RECORD ? 2 * (largest + 8) / page : 1);
	if (by == BY_NO_AREA)
		ring_unmap(tracer->capture->rings[0]);
	else
		map_area(tracer, PROT_READ);
	capture_add(capture, &sampler, beside(tracer));
	enable_event(tracer->event);
	sample = sample_once(capture, tracer->task);
	if (by == BY_NO_AREA)
		EXPECT_EQ(sample->sample.aux.size, 0);
	else if (by == BY_THE_AREA && page < largest)
		EXPECT_EQ(sample->sample.aux.size, page);
	else
		EXPECT_EQ(sample->header->size, largest);
}

DIMENSION(starts_paused, CHOICE(false), CHOICE(true));

static void test_pause(void)
{
	bool paused = setting_of(&starts_paused);
	const struct perf_event_attr attr =
		acting(trace_attr(TEST_TRACE),
		       (struct aux_action){ .aux_start_paused = paused });
	const struct tracer *tracer = tracer_start(&attr, WRITABLE);

	for (int turn = 0; turn < 2; turn++) {
		const struct perf_event_attr trigger =
			acting(fault_sampler_attr(),
			       (struct aux_action){ .aux_pause = !paused,
						    .aux_resume = paused });
		struct event *event = open_event(&trigger, beside(tracer));

		EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK),
			  paused ? 0 : WORK);
		touch(tracer->task, PAGES);
		paused = !paused;
		EXPECT_EQ(bytes_traced(tracer, tracer->task, WORK),
			  paused ? 0 : WORK);
		close_event(event);
	}
	/* The driver hears only of a change. */
	EXPECT_EQ(calls_on(id_of(tracer->event), CALL_PAUSE), 1);
	EXPECT_EQ(calls_on(id_of(tracer->event), CALL_RESUME), 1);
}

enum misuse {
	SNAPSHOT_ALONE,
	SNAPSHOT_OF_COUNTER,
	OUTPUT_ALONE,
	OUTPUT_TO_COUNTER,
	OUTPUT_OF_SOFTWARE,
	OUTPUT_AND_SNAPSHOT,
	PAUSE_OF_COUNTER,
	PAUSE_AND_RESUME,
	PAUSE_AND_OUTPUT,
};

DIMENSION(misuse, CHOICE(SNAPSHOT_ALONE), CHOICE(SNAPSHOT_OF_COUNTER),
	  CHOICE(OUTPUT_ALONE), CHOICE(OUTPUT_TO_COUNTER),
	  CHOICE(OUTPUT_OF_SOFTWARE), CHOICE(OUTPUT_AND_SNAPSHOT),
	  CHOICE(PAUSE_OF_COUNTER, &need_aux_pause),
	  CHOICE(PAUSE_AND_RESUME, &need_aux_pause),
	  CHOICE(PAUSE_AND_OUTPUT, &need_aux_pause));

static const struct {
	enum test_pmu leader; /* or NR_TEST_PMUS for none */
	bool counter, snapshot, output, pause, resume;
	int err;
} misuses[] = {
	[SNAPSHOT_ALONE] = { NR_TEST_PMUS, .snapshot = true, .err = EINVAL },
	[SNAPSHOT_OF_COUNTER] = { TEST_CORE, .snapshot = true, .err = EINVAL },
	[OUTPUT_ALONE] = { NR_TEST_PMUS, true, .output = true, .err = EINVAL },
	[OUTPUT_TO_COUNTER] = { TEST_CORE, true, .output = true,
				.err = EINVAL },
	[OUTPUT_OF_SOFTWARE] = { TEST_TRACE, .output = true,
				 .err = EOPNOTSUPP },
	[OUTPUT_AND_SNAPSHOT] = { TEST_TRACE, true, true, true, .err = EINVAL },
	[PAUSE_OF_COUNTER] = { TEST_CORE, .pause = true, .err = EINVAL },
	[PAUSE_AND_RESUME] = { TEST_TRACE, .pause = true, true, EINVAL },
	[PAUSE_AND_OUTPUT] = { TEST_TRACE, true, .output = true, true,
			       .err = EOPNOTSUPP },
};

static void test_refusals(void)
{
	const typeof(*misuses) wrong = misuses[setting_of(&misuse)];
	const bool alone = wrong.leader == NR_TEST_PMUS;
	const struct perf_event_attr leader =
		trace_attr(alone ? TEST_TRACE : wrong.leader);
	const struct tracer *tracer = tracer_open(&leader);
	const struct target target = alone ? tracer->event->target :
					     beside(tracer);
	struct perf_event_attr attr = wrong.counter ?
					      test_pmu_attr(TEST_CORE, 0) :
					      fault_sampler_attr();

	EXPECT_OK(try_open_event(&attr, target));
	attr.aux_output = wrong.output;
	attr.aux_sample_size = wrong.snapshot ? WORK : 0;
	attr = acting(attr, (struct aux_action){ .aux_pause = wrong.pause,
						 .aux_resume = wrong.resume });
	EXPECT_ERRNO(try_open_event(&attr, target), wrong.err);
}

static void test_output(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_open(&attr);
	const struct perf_event_attr member = output_attr();
	struct capture *capture = capture_new();
	const struct event *event =
		capture_add(capture, &member, beside(tracer));
	struct records ids;

	enable_event(tracer->event);
	EXPECT_EQ(work_counted(event, tracer->task), WORK);
	disable_event(tracer->event);
	ids = records_of_type(capture_records(capture),
			      PERF_RECORD_AUX_OUTPUT_HW_ID);
	EXPECT_EQ(ids.nr, calls_on(id_of(event), CALL_ADD));
	for_each_record(record, ids)
		EXPECT_EQ(record->hw_id, TEST_CORE_HW_ID);
}

DIMENSION(takes_snapshots, CHOICE(false), CHOICE(true));

static void test_orphan(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer = tracer_start(&attr, PROT_READ);
	const struct perf_event_attr user = setting_of(&takes_snapshots) ?
						    snapshot_attr(WORK) :
						    output_attr();
	const struct perf_event_attr plain = fault_counter_attr();
	const struct event *bystander = open_event(&plain, beside(tracer));
	struct event *gone = open_event(&user, beside(tracer));
	const struct event *orphan;
	const u64 id = id_of(tracer->event);
	u64 count;

	close_event(gone);
	orphan = open_event(&user, beside(tracer));
	EXPECT_OK(try_count_event(orphan, &count));
	unmap_area(tracer->area);
	ring_unmap(tracer->capture->rings[0]);
	close_event(tracer->event);
	EXPECT_ERRNO(try_count_event(orphan, &count), ENODATA);
	EXPECT_EQ(faults_counted(bystander, tracer->task), PAGES);
	EXPECT_EQ(calls_on(id, CALL_DESTROY), 1);
}

enum claim {
	ON_TASK,
	ON_TASK_HERE,
	ON_TASK_THERE,
	ON_OTHER_TASK,
	ON_CPU_HERE,
	ON_CPU_THERE,
	NR_CLAIMS,
};

DIMENSION(holder, CHOICE(ON_TASK), CHOICE(ON_TASK_HERE), CHOICE(ON_CPU_HERE));

static void test_exclusive_pmu(void)
{
	const struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct perf_event_attr other_pmu =
		test_pmu_attr(TEST_TRACE_FLAT, 0);
	const pid_t task = workload_new()->tid, other = workload_new()->tid;
	const int here = allowed_cpu(0), there = allowed_cpu(1);
	const struct target targets[NR_CLAIMS] = {
		on_task(task),
		on_task_and_cpu(task, here),
		on_task_and_cpu(task, there),
		on_task(other),
		on_cpu(here),
		on_cpu(there),
	};
	/* Those that can never meet the holder on a CPU. */
	const unsigned int allowed[NR_CLAIMS] = {
		[ON_TASK] = 1 << ON_OTHER_TASK,
		[ON_TASK_HERE] = 1 << ON_OTHER_TASK | 1 << ON_TASK_THERE,
		[ON_CPU_HERE] = 1 << ON_CPU_THERE,
	};
	const enum claim first = setting_of(&holder);
	struct event *event;

	keep_cpu_active(on_cpu(here));
	keep_cpu_active(on_cpu(there));
	event = open_event(&attr, targets[first]);
	for (size_t i = 0; i < NR_CLAIMS; i++) {
		EXPECT_EQ(try_open_event(&attr, targets[i]),
			  allowed[first] & 1 << i ? 0 : -EBUSY);
		EXPECT_OK(try_open_event(&other_pmu, targets[i]));
	}
	close_event(event);
	for (size_t i = 0; i < NR_CLAIMS; i++)
		EXPECT_OK(try_open_event(&attr, targets[i]));
}

static void test_shared_ring(void)
{
	struct perf_event_attr attr = trace_attr(TEST_TRACE);
	const struct tracer *tracer;
	const struct event *stranger, *twin;
	struct workload *other;

	attr.inherit = 1;
	tracer = tracer_start(&attr, WRITABLE);
	tracer->capture->shares_rings = true;
	other = workload_new();
	workload_pin(other, tracer->cpu);
	twin = open_event(&attr, on_task_and_cpu(other->tid, tracer->cpu));
	attr.type = test_pmu_type(TEST_TRACE_FLAT);
	stranger = open_event(&attr, twin->target);

	EXPECT_ERRNO(try_ioctl(stranger, PERF_EVENT_IOC_SET_OUTPUT,
			       tracer->event->fd),
		     EINVAL);
	MUST(try_ioctl(twin, PERF_EVENT_IOC_SET_OUTPUT, tracer->event->fd));
	enable_event(twin);
	EXPECT_EQ(bytes_traced(tracer, other, WORK), WORK);
	MUST(try_ioctl(twin, PERF_EVENT_IOC_SET_OUTPUT, -1));
	EXPECT_EQ(bytes_traced(tracer, other, WORK), 0);
}

static const struct test_case cases[] = {
	CASE(1, snapshot,
	     "A member's sample holds the newest bytes of the trace",
	     NEEDS(&need_test_pmu), ACROSS(&snapshot_size),
	     .faults = "attr:aux_sample_size alter:sample.aux",
	     .features = "group sampling"),
	CASE(2, snapshot_limits,
	     "A snapshot is no larger than the area, or than a record",
	     NEEDS(&need_test_pmu), ACROSS(&limit),
	     .faults = "attr:aux_sample_size", .features = "group sampling"),
	CASE(3, pause, "A member's overflow pauses or resumes the trace",
	     NEEDS(&need_aux_pause), ACROSS(&starts_paused),
	     .faults = "attr:sample_period", .features = "group sampling"),
	CASE(4, refusals, "What uses a trace must have a tracer for its leader",
	     NEEDS(&need_test_pmu), ACROSS(&misuse),
	     .faults = "attr:aux_output attr:aux_sample_size",
	     .features = "group open"),
	CASE(5, output,
	     "A counter that writes to the trace is told apart by a record",
	     NEEDS(&need_test_pmu), .faults = "attr:aux_output alter:hw_id",
	     .features = "group"),
	CASE(6, orphan,
	     "Closing a tracer puts the members that use it in error",
	     NEEDS(&need_test_pmu), ACROSS(&takes_snapshots),
	     .faults = "attr:aux_output attr:aux_sample_size",
	     .features = "group"),
	CASE(7, exclusive_pmu,
	     "A tracer's PMU refuses an event that could meet another",
	     NEEDS(&need_test_pmu, &need_two_cpus), ACROSS(&holder),
	     .faults = "errno:EBUSY open:cpu", .features = "open"),
	CASE(8, shared_ring,
	     "Tracers share an area only if they are of one PMU",
	     NEEDS(&need_test_pmu), .faults = "ioctl:SET_OUTPUT",
	     .features = "ioctl ring"),
};

SUITE(60, aux_group, "Combine a test PMU's AUX event with other events", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/ring_buffer.c",
      .features = "aux pmu");

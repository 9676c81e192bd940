// SPDX-License-Identifier: GPL-2.0-only
/* Which events a BPF program can read, write to, and be attached to. */
#include <linux/if_ether.h>

#include "case/core.h"
#include "subject/bpf/watch.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "subject/trace/tracepoint.h"
#include "workloads/exact.h"

#include "event_user.skel.h"
#include "probe_gate.skel.h"

/* BPF on a tracepoint can cost others their hits, so this is a rare one. */
#define RENAME_TRACEPOINT "task/task_rename"
#define PAYLOAD "It takes padding"

static struct event_user_bpf *load_user(void)
{
	struct event_user_bpf *bpf = BPF_OPEN(event_user);

	BPF_LOAD(bpf);
	return bpf;
}

static int offer(const struct event_user_bpf *bpf, int fd)
{
	return bpf_map_update_elem(bpf_map__fd(bpf->maps.event), &(u32){ 0 },
				   &fd, BPF_ANY);
}

static s64 read_by_bpf(const struct event_user_bpf *bpf,
		       const struct event *event)
{
	MUST(offer(bpf, event->fd));
	MUST(bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.read_count),
				    NULL));
	return bpf->bss->result;
}

static void test_reading(void)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_TASK_CLOCK);
	const struct event_user_bpf *bpf = load_user();
	const struct scene other = stage_elsewhere(WATCH_TASK);
	const struct event *own = open_event(&attr, on_task(0));
	const u64 before = count_of(own);
	const s64 count = read_by_bpf(bpf, own);

	EXPECT_BETWEEN(count, before + 1, count_of(own));
	EXPECT_ERRNO(read_by_bpf(bpf, open_event(&attr, other.target)), EINVAL);
	EXPECT_ERRNO(read_by_bpf(bpf, open_event(&attr, on_cpu(other.cpu))),
		     EINVAL);
	attr.pinned = 1;
	EXPECT_ERRNO(read_by_bpf(bpf, open_event(&attr, on_task_and_cpu(
								0, other.cpu))),
		     EBUSY);
	attr.inherit = 1;
	EXPECT_ERRNO(offer(bpf, open_event(&attr, other.target)->fd),
		     EOPNOTSUPP);
	EXPECT_ERRNO(offer(bpf, other.task->gate), EBADF);
}

static void test_packet(void)
{
	struct perf_event_attr attr =
		sampling(software_attr(PERF_COUNT_SW_BPF_OUTPUT), 1);
	const struct {
		struct ethhdr header;
		char payload[sizeof(PAYLOAD)];
	} packet = { .payload = PAYLOAD };
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = &packet,
		    .data_size_in = sizeof(packet), .repeat = 1);
	const struct event_user_bpf *bpf = load_user();
	struct capture *capture = capture_new();
	struct bytes raw;

	attr.sample_type |= PERF_SAMPLE_RAW;
	MUST(offer(bpf, capture_add(capture, &attr, on_task(0))->fd));
	bpf->bss->label = PAGES;
	MUST(bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.send_packet),
				    &run));
	ASSERT_OK(bpf->bss->result);

	raw = ONLY(capture_samples(capture))->sample.raw;
	ASSERT_GE(raw.size, sizeof(u32) + sizeof(PAYLOAD));
	EXPECT_MEMEQ(raw.data, &bpf->bss->label, sizeof(u32));
	EXPECT_MEMEQ((const u32 *)raw.data + 1, PAYLOAD, sizeof(PAYLOAD));
}

static struct probe_gate_bpf *load_gates(void)
{
	struct probe_gate_bpf *bpf = BPF_OPEN(probe_gate);

	BPF_SHARE_PID_NAMESPACE(bpf);
	BPF_LOAD(bpf);
	return bpf;
}

/* 6.10 runs it again at an overflow, with another context, so it reads none. */
static void test_tracepoint(void)
{
	const struct perf_event_attr attr = sampling(
		tracepoint_id_attr(tracepoint(RENAME_TRACEPOINT)->id), 1);
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));
	struct probe_gate_bpf *bpf = load_gates();

	watch_thread(&bpf->bss->watch, task);
	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.gate), EINVAL);
	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.read_past_fields), EACCES);
	ASSERT_OK(try_set_bpf(event, bpf->progs.tracepoint_gate));

	MUST(workload_do(task, set_own_name, 0));
	EXPECT_EQ(count_of(event), 0);
	bpf->bss->keeps_hits = true;
	MUST(workload_do(task, set_own_name, 0));
	expect_seen(bpf->obj, bpf->bss->calls, 2);
	EXPECT_EQ(count_of(event), 1);
}

static void test_sampler(void)
{
	const struct perf_event_attr attr = fault_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);
	const struct event *event = capture_event(capture, 0);
	const struct probe_gate_bpf *bpf = load_gates();

	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.tracepoint_gate), EINVAL);
	EXPECT_ERRNO(try_ioctl(event, PERF_EVENT_IOC_SET_BPF, event->fd),
		     EINVAL);
	touch(task, PAGES);
	EXPECT_EQ(capture_samples(capture).nr, PAGES);

	ASSERT_OK(try_set_bpf(event, bpf->progs.drop_sample));
	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.drop_sample), EEXIST);
	/* From 6.10, a sample that is dropped does not use up a limit. */
	if (has_feature(FEATURE_INHERITED_READ))
		MUST(try_ioctl(event, PERF_EVENT_IOC_REFRESH, 1));
	EXPECT_EQ(faults_counted(event, task), PAGES);
	EXPECT_EQ(capture_samples(capture).nr, PAGES);
}

static const struct test_case cases[] = {
	CASE(1, reading, "BPF reads only an event that is running where it is",
	     NEEDS(&need_bpf, &need_cpu_wide, &need_two_cpus, &need_fine_clock),
	     .faults = "helper:perf_event_read attr:pinned attr:inherit",
	     .features = "counting inherit"),
	CASE(2, packet, "BPF output carries a packet after the program's data",
	     NEEDS(&need_bpf),
	     .faults = "helper:perf_event_output alter:sample.raw",
	     .features = "ring"),
	CASE(3, tracepoint,
	     "BPF that fits a tracepoint decides what its event counts",
	     NEEDS(&need_bpf, &need_tracepoints, &need_proc),
	     .tracepoints = RENAME_TRACEPOINT,
	     .faults = "ioctl:SET_BPF count:plus-one",
	     .features = "ioctl tracepoint"),
	CASE(4, sampler, "A sampler takes one BPF program, of its own type",
	     NEEDS(&need_bpf, &need_proc),
	     .faults = "ioctl:SET_BPF errno:EEXIST",
	     .features = "ioctl sampling"),
};

SUITE(50, bpf_access, "Give BPF access to events", cases,
      .kernel_files = "kernel/trace/bpf_trace.c "
		      "kernel/bpf/arraymap.c "
		      "kernel/events/core.c",
      .features = "bpf");

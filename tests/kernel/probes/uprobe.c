// SPDX-License-Identifier: GPL-2.0-only
/*
 * Probes on user functions. Each is bound to a task: any other would put a
 * breakpoint in every process that maps the file.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case/core.h"
#include "kernel/probes/place.h"
#include "kernel/probes/probed_file.h"
#include "kernel/sideband/new_code.h"
#include "subject/bpf/skeleton.h"
#include "subject/environment.h"
#include "subject/paging.h"
#include "subject/port.h"
#include "subject/samples.h"
#include "subject/scene.h"
#include "subject/trace/hits.h"
#include "subject/trace/probe.h"
#include "workloads/probed.h"
#include "workloads/touch.h"

#include "usdt_reader.skel.h"

#define CALLS 10
#define SUM_OF_SQUARES 285
#define DEPTH 6
#define TURNS 100
#define FAR ((size_t)1 << 20)

static struct capture *capture_register(struct perf_event_attr attr,
					const struct workload *task,
					unsigned int index)
{
	attr = sampling(attr, 1);
	attr.sample_type |= PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = BIT_ULL(index);
	return capture_task(&attr, task);
}

static u64 only_register(const struct record *sample)
{
	ASSERT_EQ(sample->sample.regs_user.values.nr, 1);
	return sample->sample.regs_user.values.at[0];
}

static void test_entry(void)
{
	const struct file_place square = PLACE_OF(probed_square);
	struct workload *task = workload_new(), *other = workload_new();
	struct capture *capture =
		capture_register(attr_at(square), task, ARGUMENT_REGISTER);
	struct records hits;

	EXPECT_EQ(workload_do(task, call_square, CALLS), SUM_OF_SQUARES);
	workload_do(other, call_square, CALLS);
	hits = capture_samples(capture);

	EXPECT_EQ(count_of(capture_event(capture, 0)), CALLS);
	ASSERT_EQ(hits.nr, CALLS);
	for (size_t i = 0; i < CALLS; i++) {
		EXPECT_EQ(hits.at[i]->sample.ip, square.address);
		EXPECT_EQ(only_register(hits.at[i]), i);
	}
}

static void test_return(void)
{
	struct perf_event_attr attr = attr_at(PLACE_OF(probed_descend));
	struct workload *task = workload_new();
	struct capture *capture;
	struct records hits;

	attr.config = PROBE_ON_RETURN;
	capture = capture_register(attr, task, RESULT_REGISTER);
	EXPECT_EQ(workload_do(task, probed_descend, DEPTH), DEPTH);
	hits = capture_samples(capture);

	ASSERT_EQ(hits.nr, DEPTH + 1);
	for (size_t i = 0; i <= DEPTH; i++)
		EXPECT_EQ(only_register(hits.at[i]), i);
}

static void probe_shared_libc(void)
{
	if (!strcmp(PLACE_OF(inet_pton).path, OWN_IMAGE))
		skip("the runner is linked statically");
}

static const struct need need_shared_libc = {
	.name = "shared_libc",
	.summary = "a runner that uses the shared C library",
	.remedy = "build without STATIC=1",
	.implies = &need_proc,
	.probe = probe_shared_libc,
};

static void test_library(void)
{
	const struct file_place parse = PLACE_OF(inet_pton);
	struct perf_event_attr attr = sampling(row_uprobe_attr(), 1);
	struct workload *task = workload_new();
	struct capture *capture;
	struct records hits;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	capture = capture_task(&attr, task);
	EXPECT_EQ(workload_do(task, parse_outer, CALLS), CALLS);
	hits = capture_samples(capture);

	EXPECT_EQ(hits.nr, CALLS);
	for_each_record(hit, hits)
		EXPECT_EQ(hit->sample.ip, parse.address);
	/*
	 * No frame is built yet, so frame pointers may miss the direct caller.
	 * RISC-V has that in a register, and misses the next.
	 */
	EXPECT_EQ(samples_under(hits, CHAIN(ARCH_IS(RISCV) ? "parse_inner" :
							     "parse_middle",
					    "parse_outer"))
			  .nr,
		  CALLS);
}

static void test_arguments(void)
{
	const struct tracepoint *entry = row_uprobe();
	const struct perf_event_attr attr = tracepoint_attr(entry);
	struct workload *task = workload_new();
	const char *name = name_uniquely(task);
	struct capture *capture = capture_task(&attr, task);
	struct records hits;

	workload_do(task, call_square, CALLS);
	hits = capture_samples(capture);

	ASSERT_EQ(hits.nr, CALLS);
	for (size_t i = 0; i < CALLS; i++) {
		EXPECT_EQ(field_number(entry, hits.at[i], "s64"), i);
		EXPECT_STREQ(field_string(entry, hits.at[i], "name"), name);
	}
}

/* A parent and its child take turns on the CPU, with one call a turn. */
static long square_in_turns(long turns)
{
	char token = 0;
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return -errno;
	child = fork();
	if (child < 0)
		return -errno;
	for (long i = 0; i < turns; i++) {
		send(ends[!child], &token, 1, 0);
		recv(ends[!child], &token, 1, 0);
		call_square(1);
	}
	if (!child)
		_exit(0);
	return waitpid(child, NULL, 0) < 0 ? -errno : 0;
}

/* On one CPU, the scheduler may swap the events of a parent and its child. */
DIMENSION(swaps, CHOICE(false), CHOICE(true));

static void count_in_family(struct perf_event_attr attr)
{
	struct workload *parent = workload_new();
	const struct event *event;

	attr.inherit = 1;
	workload_pin(parent, allowed_cpu(0));
	event = open_event(&attr, on_task(parent->tid));
	if (!setting_of(&swaps))
		prevent_swaps(parent);
	ASSERT_OK(workload_do(parent, square_in_turns, TURNS));
	XFAIL("uprobe-inherit", EXPECT_EQ(count_of(event), 2 * TURNS));
}

static void test_inherit(void)
{
	count_in_family(row_uprobe_attr());
}

static void test_inherit_pmu(void)
{
	count_in_family(attr_at(PLACE_OF(probed_square)));
}

static long square_in_child(long calls)
{
	const pid_t child = fork();

	if (!child) {
		call_square(calls);
		_exit(0);
	}
	return child < 0 || waitpid(child, NULL, 0) < 0 ? -errno : 0;
}

static void unmap_far(void *start)
{
	munmap(start, 2 * FAR);
}

/* Far from what an earlier workload has mapped, as if that had called exec. */
static const char *out_of_workloads_reach(const char *text)
{
	char *start = mmap(NULL, 2 * FAR, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(start == MAP_FAILED ? -errno : 0);
	defer(unmap_far, start);
	snprintf(start + FAR, FAR, "%s", text);
	return start + FAR;
}

static void test_inherit_fork(void)
{
	const struct file_place square = PLACE_OF(probed_square);
	struct workload *task = workload_new();
	struct perf_event_attr attr =
		uprobe_attr(out_of_workloads_reach(square.path), square.offset);
	const struct event *event;

	attr.inherit = 1;
	event = open_event(&attr, on_task(task->tid));
	/* A swap would lose calls. */
	prevent_swaps(task);
	XFAIL("uprobe-fork",
	      ASSERT_OK(workload_do(task, square_in_child, CALLS)));
	EXPECT_EQ(count_of(event), CALLS);
}

/* The probe swaps the return address of touch_middle() for its trampoline. */
static void test_return_chain(void)
{
	const struct perf_event_attr probe = row_uprobe_attr();
	struct perf_event_attr attr = fault_sampler_attr();
	struct workload *task = workload_new();
	const struct event *returns;
	struct records samples;
	size_t whole;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	returns = open_event(&probe, on_task(task->tid));
	samples = sample_faults(&attr, task, touch_outer, CALLS);
	ASSERT_GT(count_of(returns), 0);
	ASSERT_EQ(samples_under(samples, CHAIN("touch_pages")).nr, CALLS);
	whole = samples_under(samples, CHAIN("touch_middle", "touch_outer")).nr;
	/* For the sake of leaves, RISC-V takes the first caller from a register. */
	if (ARCH_FAMILY == FAMILY_RISCV && !whole)
		whole = samples_under(samples,
				      CHAIN("touch_pages", "touch_pages",
					    "touch_outer"))
				.nr;
	XFAIL("uretprobe-chain", EXPECT_EQ(whole, CALLS));
}

static jmp_buf way_out;

/* Returns a second time in a child, or not at all. */
FRAME static long leave_oddly(bool by_jump)
{
	KEEP_FRAME();

	if (by_jump)
		longjmp(way_out, 1);
	return fork();
}

static long jump_then_fork(long unused UNUSED)
{
	int status;
	long child;

	if (!setjmp(way_out))
		leave_oddly(true);
	child = leave_oddly(false);
	if (!child)
		_exit(0);
	return child < 0 || waitpid((pid_t)child, &status, 0) < 0 ? -errno :
								    status;
}

static void test_odd_returns(void)
{
	struct workload *task = workload_new();
	struct capture *capture =
		capture_register(row_uprobe_attr(), task, RESULT_REGISTER);

	EXPECT_EQ(workload_do(task, jump_then_fork, 0), 0);
	EXPECT_GT(only_register(ONLY(capture_samples(capture))), 0);
}

static void test_semaphore(void)
{
	struct perf_event_attr attr = attr_at(PLACE_OF(fire_usdt));
	struct workload *task = workload_new(), *other = workload_new();
	struct event *event;

	attr.config = place_of((uintptr_t)&perf_runner_step_semaphore).offset
		      << UPROBE_SEMAPHORE_SHIFT;
	event = open_event(&attr, on_task(task->tid));
	EXPECT_EQ(workload_do(task, fire_usdt, 0), 1);
	EXPECT_EQ(workload_do(other, fire_usdt, 0), 0);
	EXPECT_EQ(count_of(event), 1);

	/* The code is mapped, and probed, before the data that has the semaphore. */
	workload_exec(task);
	EXPECT_EQ(workload_do(task, fire_usdt, 0), 1);

	close_event(event);
	EXPECT_EQ(workload_do(task, fire_usdt, 0), 0);
}

static void test_usdt(void)
{
	struct workload *task = workload_new();
	struct usdt_reader_bpf *bpf = BPF_OPEN(usdt_reader);

	BPF_LOAD(bpf);
	keep_link(bpf_program__attach_usdt(bpf->progs.read_arguments, task->pid,
					   OWN_IMAGE, USDT_PROVIDER, USDT_NAME,
					   NULL));
	EXPECT_EQ(workload_do(task, fire_usdt, CALLS), 1);

	EXPECT_EQ(bpf->bss->hits, CALLS);
	EXPECT_EQ(bpf->bss->sum_of_numbers, -CALLS * (CALLS + 1) / 2);
	EXPECT_EQ(bpf->bss->constant, USDT_CONSTANT);
	EXPECT_STREQ(bpf->bss->text, PROBED_TEXT);
}

static int try_uprobe(const char *path, u64 offset)
{
	const struct perf_event_attr attr = uprobe_attr(path, offset);

	return try_open_event(&attr, on_task(0));
}

static void test_bad_place(void)
{
	struct stat image;

	MUST_SYS(stat(OWN_IMAGE, &image));
	EXPECT_ERRNO(try_uprobe("/proc/self/no_such_file", 0), ENOENT);
	EXPECT_ERRNO(try_uprobe("/", 0), EINVAL);
	EXPECT_ERRNO(try_uprobe(NULL, 0), EINVAL);
	EXPECT_ERRNO(try_uprobe("", 0), EINVAL);
	EXPECT_ERRNO(try_uprobe(OWN_IMAGE, image.st_size + getpagesize()),
		     EINVAL);
}

static void probe_usdt_arguments(void)
{
#ifdef WITHOUT_SDT
	skip("the runner was built without sys/sdt.h");
#endif
	if (ARCH_IS(POWER))
		skip("libbpf cannot read USDT arguments on POWER");
}

static const struct need need_usdt_arguments = {
	.name = "usdt_arguments",
	.summary = "a USDT probe whose arguments libbpf reads",
	.remedy = "build with sys/sdt.h, for another architecture than POWER",
	.implies = &need_native,
	.probe = probe_usdt_arguments,
};

static const struct test_case cases[] = {
	CASE(1, entry, "A uprobe sees each call of its task, with the argument",
	     NEEDS(&need_uprobes, &need_proc),
	     .faults = "alter:sample.regs_user alter:sample.ip count:plus-one"),
	CASE(2, return, "A uretprobe sees each result of a recursive function",
	     NEEDS(&need_uprobes, &need_proc),
	     .faults = "attr:config alter:sample.regs_user"),
	CASE(3, library, "A uprobe in libc has the call chain of the program",
	     NEEDS(&need_uprobes, &need_shared_libc, &need_call_chains,
		   &need_dynamic_events),
	     UPROBES(UPROBE_ENTRY, inet_pton),
	     .faults = "alter:sample.callchain", .features = "callchain"),
	CASE(4, new_mapping, "A uprobe fires in a later mapping of its file",
	     NEEDS(&need_uprobes, &need_proc, &need_dynamic_events,
		   &need_cpu_wide, &need_new_code),
	     .faults = "count:double"),
	CASE(5, arguments,
	     "A uprobe defined in tracefs fetches a number and a string",
	     NEEDS(&need_uprobes, &need_dynamic_events, &need_proc),
	     UPROBES(UPROBE_ENTRY, probed_square),
	     .faults = "alter:sample.raw"),
	CASE(6, semaphore,
	     "A uprobe raises its semaphore in its task while it is open",
	     NEEDS(&need_uprobes, &need_proc), .faults = "attr:config"),
	CASE(7, usdt,
	     "BPF reads the arguments of a USDT probe behind a semaphore",
	     NEEDS(&need_usdt_arguments, &need_uprobes, &need_bpf, &need_proc,
		   &need_no_lockdown),
	     .faults = "helper:probe_read_user_str", .features = "bpf"),
	CASE(8, bad_place,
	     "A uprobe needs a regular file and an offset inside it",
	     NEEDS(&need_uprobes, &need_proc),
	     .faults = "accept:EINVAL accept:ENOENT attr:config2",
	     .features = "open"),
	CASE(9, inherit, "An inherited uprobe from tracefs counts in a child",
	     NEEDS(&need_uprobes, &need_dynamic_events, &need_proc),
	     ACROSS(&swaps), UPROBES(UPROBE_ENTRY, probed_square),
	     .faults = "attr:inherit", .features = "inherit"),
	CASE(10, inherit_pmu,
	     "An inherited event of the uprobe PMU counts in a child",
	     NEEDS(&need_uprobes, &need_proc), ACROSS(&swaps),
	     .faults = "attr:inherit count:half", .features = "inherit"),
	CASE(11, inherit_fork,
	     "A task can fork under an inherited uprobe of another program",
	     NEEDS(&need_uprobes, &need_proc), .faults = "attr:inherit",
	     .features = "inherit"),
	CASE(12, odd_returns,
	     "A task can jump out of a function under a uretprobe, or fork in it",
	     NEEDS(&need_uprobes, &need_proc, &need_dynamic_events),
	     UPROBES(UPROBE_RETURN, leave_oddly), .faults = "drop:SAMPLE"),
	CASE(13, return_chain,
	     "A call chain is whole while a uretprobe is pending",
	     NEEDS(&need_uprobes, &need_proc, &need_call_chains,
		   &need_dynamic_events),
	     UPROBES(UPROBE_RETURN, touch_middle), .fixed_by = "4a365eb8a6d9",
	     .fixed_in = "6.11", .faults = "alter:sample.callchain",
	     .features = "callchain"),
};

SUITE(28, uprobe, "Probe user functions", cases,
      .kernel_files = "kernel/events/uprobes.c "
		      "kernel/trace/trace_uprobe.c",
      .features = "uprobe");

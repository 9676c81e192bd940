// SPDX-License-Identifier: GPL-2.0-only
/* What perf record --filter does: a BPF program decides on each sample. */
#include <bpf/btf.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "arch/address.h"
#include "case/core.h"
#include "case/pacing.h"
#include "case/tasks.h"
#include "filter.skel.h"
#include "filter_cgroup.skel.h"
#include "kernel/sideband/bpf_stub.h"
#include "subject/bpf/pid_namespace.h"
#include "subject/bpf/skeleton.h"
#include "subject/cgroup.h"
#include "subject/paging.h"
#include "subject/port.h"
#include "workloads/exact.h"
#include "workloads/paging.h"
#include "workloads/spin.h"

#define KERNEL_PAGES 15
#define USER_ADDRESS_MAX (end_of_user_space() - 1)
#define NOBODY 65534

/* Root's uid is 0, which a broken helper might give too. Returns the uid. */
static long leave_root(long unused UNUSED)
{
	if (!getuid() && !setuid(NOBODY))
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return getuid();
}

static struct filter_bpf *load_filters(void)
{
	struct filter_bpf *bpf = BPF_OPEN(filter);

	BPF_SHARE_PID_NAMESPACE(bpf);
	bpf->rodata->narrow_kernel = kernel_word_size() == sizeof(u32);
	bpf->rodata->page_size = getpagesize();
	bpf_program__set_autoload(bpf->progs.by_page, has_perf_links());
	BPF_LOAD(bpf);
	return bpf;
}

static void let_pass(struct filter_bpf *bpf, u64 low, u64 high)
{
	bpf->bss->low = low;
	bpf->bss->high = high;
}

static struct capture *filter_task(struct perf_event_attr attr,
				   const struct workload *task,
				   const struct bpf_program *program)
{
	struct capture *capture = capture_task(&attr, task);

	for (size_t i = 0; i < capture->nr_rings; i++)
		attach_to_event(program, capture_event(capture, i));
	return capture;
}

/*
 * The kernel runs no filter while a task that was preempted in bpf() holds the
 * CPU's guard against recursion. That task cannot let go until ours has left the
 * CPU, so a program on the switches of ours is then passed over too.
 */
static struct {
	const struct filter_bpf *bpf;
	struct workload *tasks[2];
	const struct event *switches[2];
	size_t nr;
} witness;

static void witness_switches(const struct filter_bpf *bpf,
			     struct workload *task, struct workload *other)
{
	struct perf_event_attr attr =
		sampling(software_attr(PERF_COUNT_SW_CONTEXT_SWITCHES), 1);

	attr.exclude_kernel = 0;
	attr.disabled = 1;
	/* With this, each hit overflows, whatever becomes of the period. */
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	witness = (typeof(witness)){ bpf, { task, other }, {}, other ? 2 : 1 };
	for (size_t i = 0; i < witness.nr; i++) {
		witness.switches[i] =
			open_event(&attr, on_task(witness.tasks[i]->tid));
		attach_to_event(bpf->progs.count_switch, witness.switches[i]);
	}
}

static void expect_all_seen(u64 seen, u64 faults)
{
	u64 switches = 0;

	for (size_t i = 0; seen < faults && i < witness.nr; i++) {
		workload_await_blocked(witness.tasks[i]);
		switches += count_of(witness.switches[i]);
	}
	if (witness.bpf->bss->switches < switches)
		RETRY_IF_FEWER(seen, faults,
			       "the kernel passed over every BPF program");
	ASSERT_EQ(seen, faults);
}

/* Returns the samples so far, which must be just those that the filter passed. */
static struct records kept(struct capture *capture, u64 passed, u64 seen,
			   u64 faults)
{
	const struct records samples = capture_samples(capture);

	ASSERT_EQ(samples.nr, passed);
	expect_all_seen(seen, faults);
	return samples;
}

#define KEPT(capture, bpf, faults) \
	kept(capture, (bpf)->bss->passed, (bpf)->bss->seen, faults)

static bool is_in_kernel(const struct record *sample, long unused UNUSED)
{
	return is_kernel_sample(sample);
}

static void test_ip(void)
{
	struct perf_event_attr attr = fault_sampler_attr();
	struct filter_bpf *bpf = load_filters();
	struct workload *task = workload_new();
	const u64 faults = PAGES + KERNEL_PAGES;
	struct capture *capture;
	struct records samples;

	MUST(workload_do(task, fault_in_kernel, 1));
	attr.exclude_kernel = 0;
	witness_switches(bpf, task, NULL);
	capture = filter_task(attr, task, bpf->progs.by_ip);

	let_pass(bpf, 0, USER_ADDRESS_MAX);
	MUST(workload_do(task, touch_pages, PAGES));
	MUST(workload_do(task, fault_in_kernel, KERNEL_PAGES));
	samples = KEPT(capture, bpf, faults);
	EXPECT_EQ(samples.nr, PAGES);
	EXPECT_EQ(samples_in(samples, "touch_pages").nr, PAGES);

	let_pass(bpf, USER_ADDRESS_MAX + 1, ~0ULL);
	MUST(workload_do(task, touch_pages, PAGES));
	MUST(workload_do(task, fault_in_kernel, KERNEL_PAGES));
	samples = KEPT(capture, bpf, 2 * faults);
	EXPECT_EQ(samples.nr, faults);
	EXPECT_EQ(records_where(samples, is_in_kernel, 0).nr, KERNEL_PAGES);

	/* A filter drops samples, but not what they stand for. */
	EXPECT_EQ(count_of(capture_event(capture, 0)), 2 * faults);
}

/* Spins until the filter has seen @goal samples, and returns those newly kept. */
static struct records spin_filtered(struct capture *capture,
				    struct workload *task,
				    const struct filter_bpf *bpf, u64 goal)
{
	const size_t earlier = capture_samples(capture).nr;
	struct records samples;

	workload_start(task, hot_loop, 0);
	workload_run_until_count(task, &bpf->bss->seen, goal);
	workload_stop(task);
	workload_await_blocked(task);
	samples = capture_samples(capture);
	ASSERT_EQ(samples.nr, bpf->bss->passed);
	samples.at += earlier;
	samples.nr -= earlier;
	return samples;
}

/* Some kernels give a late timer's sample the longer period that it stands for. */
static void test_period(void)
{
	const u64 period = clock_period_ns();
	struct perf_event_attr attr =
		sampling(software_attr(PERF_COUNT_SW_TASK_CLOCK), period);
	struct filter_bpf *bpf = load_filters();
	struct workload *task = workload_new();
	struct capture *capture;
	struct records punctual;
	u64 goal;

	attr.sample_type |= PERF_SAMPLE_PERIOD;
	workload_await_blocked(task);
	capture = filter_task(attr, task, bpf->progs.by_period);

	let_pass(bpf, period + 1, ~0ULL);
	for_each_record(late,
			spin_filtered(capture, task, bpf, ENOUGH_SAMPLES / 2))
		ASSERT_GT(late->sample.period, period);
	RETRY_IF_FEWER(bpf->bss->seen, ENOUGH_SAMPLES / 2);
	ASSERT_LT(bpf->bss->passed, bpf->bss->seen);

	goal = bpf->bss->seen + ENOUGH_SAMPLES / 2;
	let_pass(bpf, period, period);
	punctual = spin_filtered(capture, task, bpf, goal);
	for_each_record(sample, punctual)
		ASSERT_EQ(sample->sample.period, period);
	RETRY_IF_FEWER(bpf->bss->seen, goal);
	EXPECT_GT(punctual.nr, 0);
}

static void test_uid(void)
{
	struct filter_bpf *bpf = load_filters();
	struct workload *task = workload_new();
	struct perf_event_attr attr = fault_sampler_attr();
	struct capture *capture;
	u64 uid;

	/* Once it is another user's, opening an event may take CAP_SYS_PTRACE. */
	attr.disabled = 1;
	capture = capture_task(&attr, task);
	witness_switches(bpf, task, NULL);
	uid = workload_do(task, leave_root, 0);
	attach_to_event(bpf->progs.by_uid, capture_event(capture, 0));

	let_pass(bpf, uid, uid);
	MUST(workload_do(task, touch_pages, PAGES));
	EXPECT_EQ(KEPT(capture, bpf, PAGES).nr, PAGES);

	let_pass(bpf, uid + 1, uid + 1);
	MUST(workload_do(task, touch_pages, PAGES));
	EXPECT_EQ(KEPT(capture, bpf, 2 * PAGES).nr, PAGES);
}

/* Returns the link's descriptor. Unlike libbpf's, it leaves the event alone. */
static int link_with_cookie(const struct bpf_program *program,
			    const struct event *event, u64 cookie)
{
	LIBBPF_OPTS(bpf_link_create_opts, opts,
		    .perf_event.bpf_cookie = cookie);

	return (int)MUST(bpf_link_create(bpf_program__fd(program), event->fd,
					 BPF_PERF_EVENT, &opts));
}

static void test_two_events(void)
{
	/* Two samplers of the same software event are not safe. */
	const enum perf_sw_ids events[] = { PERF_COUNT_SW_PAGE_FAULTS,
					    PERF_COUNT_SW_PAGE_FAULTS_MIN };
	const struct filter_bpf *bpf = load_filters();
	struct workload *task = workload_new();
	struct capture *captures[ARRAY_SIZE(events)];
	size_t in_rings = 0;

	witness_switches(bpf, task, NULL);
	for (size_t odd = 0; odd < ARRAY_SIZE(events); odd++) {
		struct perf_event_attr attr =
			sampling(software_attr(events[odd]), 1);

		attr.sample_type |= PERF_SAMPLE_ADDR;
		captures[odd] = capture_task(&attr, task);
		defer_close(link_with_cookie(bpf->progs.by_page,
					     capture_event(captures[odd], 0),
					     odd));
	}
	MUST(workload_do(task, touch_pages, PAGES));

	for (size_t odd = 0; odd < ARRAY_SIZE(events); odd++) {
		const struct records samples = capture_samples(captures[odd]);

		for_each_record(sample, samples)
			ASSERT_EQ(sample->sample.addr / getpagesize() % 2, odd);
		in_rings += samples.nr;
	}
	ASSERT_EQ(in_rings, bpf->bss->passed);
	expect_all_seen(bpf->bss->seen, 2 * PAGES);
	for (size_t odd = 0; odd < ARRAY_SIZE(events); odd++)
		EXPECT_EQ(capture_samples(captures[odd]).nr, PAGES / 2);
}

static void test_cgroup(void)
{
	const struct cgroup *wanted = cgroup_new(NULL);
	struct workload *inside = workload_new_in_cgroup(wanted->fd);
	struct workload *outside = workload_new();
	struct filter_cgroup_bpf *bpf = BPF_OPEN(filter_cgroup);
	struct perf_event_attr attr = fault_sampler_attr();
	struct capture *capture = capture_new();
	struct records samples;

	BPF_LOAD(bpf);
	witness_switches(load_filters(), inside, outside);
	bpf->bss->wanted = wanted->id;
	attr.sample_type |= PERF_SAMPLE_CGROUP;
	attach_to_event(bpf->progs.by_cgroup,
			capture_add(capture, &attr, on_task(inside->tid)));
	attach_to_event(bpf->progs.by_cgroup,
			capture_add(capture, &attr, on_task(outside->tid)));
	MUST(workload_do(inside, touch_pages, PAGES));
	MUST(workload_do(outside, touch_pages, PAGES));

	samples = KEPT(capture, bpf, 2 * PAGES);
	EXPECT_EQ(samples.nr, PAGES);
	for_each_record(sample, samples) {
		ASSERT_EQ(sample->tid, inside->tid);
		ASSERT_EQ(sample->sample.cgroup, wanted->id);
	}
}

static void test_inherit(void)
{
	struct perf_event_attr attr = fault_sampler_attr();
	struct filter_bpf *bpf = load_filters();
	struct workload *parent = workload_new();
	struct workload *wanted, *other;
	struct capture *capture;
	struct records samples;

	attr.inherit = 1;
	capture = filter_task(attr, parent, bpf->progs.by_tid);
	/* No thread has the id 0, so nothing passes yet. */
	wanted = workload_fork(parent);
	other = workload_fork(parent);
	witness_switches(bpf, wanted, other);

	bpf->bss->seen = 0;
	let_pass(bpf, wanted->tid, wanted->tid);
	MUST(workload_do(wanted, touch_pages, PAGES));
	MUST(workload_do(other, touch_pages, PAGES));
	samples = KEPT(capture, bpf, 2 * PAGES);
	EXPECT_EQ(samples.nr, PAGES);
	EXPECT_EQ(records_of_thread(samples, wanted->tid).nr, PAGES);
}

static bool is_on_even_page(const struct record *sample, long unused UNUSED)
{
	return sample->sample.addr / getpagesize() % 2 == 0;
}

static void test_inherited_cookie(void)
{
	const struct perf_event_attr dummy = software_attr(PERF_COUNT_SW_DUMMY);
	struct perf_event_attr attr = fault_sampler_attr();
	const struct filter_bpf *bpf = load_filters();
	struct workload *parent = workload_new(), *child;
	const int cpu = workload_pin(parent, allowed_cpu(0));
	struct capture *capture = capture_new();
	struct records own, inherited;
	u64 before;

	/* An event that is not inherited keeps the two from swapping theirs. */
	open_event(&dummy, on_task(parent->tid));
	attr.inherit = 1;
	attr.sample_type |= PERF_SAMPLE_ADDR;
	defer_close(link_with_cookie(
		bpf->progs.by_page,
		capture_add(capture, &attr, on_task_and_cpu(parent->tid, cpu)),
		1));
	child = workload_fork(parent);
	witness_switches(bpf, parent, child);
	before = bpf->bss->seen;
	MUST(workload_do(parent, touch_pages, PAGES));
	MUST(workload_do(child, touch_pages, PAGES));

	own = records_of_thread(capture_samples(capture), parent->tid);
	inherited = records_of_thread(capture_samples(capture), child->tid);
	ASSERT_EQ(records_where(own, is_on_even_page, 0).nr, 0);
	expect_all_seen(bpf->bss->seen - before, 2 * PAGES);
	ASSERT_GE(min(own.nr, inherited.nr), PAGES / 2);
	XFAIL("inherited-cookie",
	      EXPECT_EQ(records_where(inherited, is_on_even_page, 0).nr, 0));
}

static void test_detach(void)
{
	const struct perf_event_attr attr = fault_sampler_attr();
	const struct filter_bpf *bpf = load_filters();
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);
	long err;
	int link;

	witness_switches(bpf, task, NULL);
	link = link_with_cookie(bpf->progs.by_tid, capture_event(capture, 0),
				0);
	err = workload_do(task, touch_pages, PAGES);
	close(link);
	MUST(err);
	EXPECT_EQ(KEPT(capture, bpf, PAGES).nr, 0);

	MUST(workload_do(task, touch_pages, PAGES));
	EXPECT_EQ(capture_samples(capture).nr, PAGES);
	EXPECT_EQ(bpf->bss->seen, PAGES);
}

static bool has_member(const struct btf *btf, const char *type,
		       const char *member)
{
	const int id = btf__find_by_name_kind(btf, type, BTF_KIND_STRUCT);
	const struct btf_type *found = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (int i = 0; found && i < (int)btf_vlen(found); i++) {
		if (!strcmp(btf__name_by_offset(btf,
						btf_members(found)[i].name_off),
			    member))
			return true;
	}
	return false;
}

/* dyn_size came with the work that prepares a sample before BPF sees it. */
static void probe_bpf_sample_data(void)
{
	struct btf *btf = btf__load_vmlinux_btf();
	bool present;

	MUST(btf ? 0 : -errno);
	present = btf__find_by_name_kind(btf, "bpf_cast_to_kern_ctx",
					 BTF_KIND_FUNC) > 0 &&
		  has_member(btf, "perf_sample_data", "dyn_size");
	btf__free(btf);
	if (!present)
		skip("the kernel does not show BPF the prepared sample");
}

static const struct need need_bpf_sample_data = {
	.name = "bpf_sample_data",
	.summary = "BPF programs that read the prepared sample",
	.remedy = "Linux 6.3 or later",
	.implies = &need_btf,
	.probe = probe_bpf_sample_data,
};

static void probe_one_address_space(void)
{
	if (SEPARATE_ADDRESS_SPACES)
		skip("an address does not tell the kernel from a task here");
}

static const struct need need_one_address_space = {
	.name = "one_address_space",
	.summary = "a kernel whose addresses lie above those of tasks",
	.remedy = "run on another architecture than s390",
	.implies = &need_port,
	.probe = probe_one_address_space,
};

static void probe_bpf_perf_links(void)
{
	if (!has_perf_links())
		skip("the kernel has no BPF links for perf events");
}

static const struct need need_bpf_perf_links = {
	.name = "bpf_perf_links",
	.summary = "BPF links, with cookies, for perf events",
	.remedy = "Linux 5.15 or later",
	.implies = &need_bpf,
	.probe = probe_bpf_perf_links,
};

static const struct test_case cases[] = {
	CASE(1, ip, "A BPF filter on the ip parts user from kernel samples",
	     NEEDS(&need_bpf, &need_proc, &need_one_address_space),
	     .faults = "bpf:keep-all bpf:drop-all period:double"),
	CASE(2, period, "A BPF filter sees the period of a clock",
	     NEEDS(&need_bpf, &need_proc),
	     .faults = "bpf:keep-all bpf:drop-all period:double"),
	CASE(3, uid, "A BPF filter keeps the samples of one user",
	     NEEDS(&need_bpf, &need_proc),
	     .faults = "bpf:keep-all bpf:drop-all period:double"),
	CASE(4, two_events, "Two events each obey their own BPF filter",
	     NEEDS(&need_bpf, &need_proc, &need_bpf_perf_links),
	     .faults = "helper:get_attach_cookie bpf:keep-all period:double"),
	CASE(5, cgroup, "A BPF filter keeps the samples of one cgroup",
	     NEEDS(&need_bpf_sample_data, &need_bpf_jit, &need_cgroup),
	     .faults = "bpf:keep-all attr:sample_type-CGROUP",
	     .features = "cgroup"),
	CASE(6, inherit, "Inherited events keep the BPF filter",
	     NEEDS(&need_bpf, &need_proc),
	     .faults = "bpf:keep-all bpf:drop-all period:double",
	     .features = "inherit"),
	CASE(7, detach, "Closing the BPF link lets every sample through",
	     NEEDS(&need_bpf, &need_proc, &need_bpf_perf_links),
	     .faults = "bpf:sticky-link bpf:keep-all"),
	CASE(8, inherited_cookie, "Inherited events keep the BPF link's cookie",
	     NEEDS(&need_bpf, &need_proc, &need_bpf_perf_links),
	     .faults = "helper:get_attach_cookie", .features = "inherit"),
};

SUITE(14, bpf_filter, "Filter samples with BPF", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/trace/bpf_trace.c",
      .features = "bpf filter sampling");

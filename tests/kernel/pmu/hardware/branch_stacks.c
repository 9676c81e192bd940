// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/address.h"
#include "case/core.h"
#include "kernel/pmu/hardware/branch_stacks.h"
#include "subject/hardware.h"
#include "subject/samples.h"
#include "workloads/branches.h"
#include "workloads/exact.h"
#include "workloads/frameless.h"
#include "workloads/spin.h"

#define BRANCH(name) PERF_SAMPLE_BRANCH_##name
#define TYPED_USER (BRANCH(USER) | BRANCH(TYPE_SAVE))

/* Samples cycles, with these PERF_SAMPLE_BRANCH_* and in the modes they name. */
static struct perf_event_attr branch_attr(u64 filter)
{
	struct perf_event_attr attr = sampling(
		hardware_attr(PERF_COUNT_HW_CPU_CYCLES), HARDWARE_PERIOD);

	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = filter;
	attr.exclude_user = !(filter & PERF_SAMPLE_BRANCH_USER);
	attr.exclude_kernel = !(filter & PERF_SAMPLE_BRANCH_KERNEL);
	return attr;
}

static struct records sample_branches(u64 filter, workload_fn function)
{
	const struct perf_event_attr attr = branch_attr(filter);
	struct workload *task = workload_on_pmu(usable_pmu());

	return capture_run(capture_task(&attr, task), task, function,
			   ENOUGH_SAMPLES);
}

/* The one after @last, or the newest. Zen 4 also keeps some never taken. */
static const struct perf_branch_entry *next_branch(
	const struct record *sample, const struct perf_branch_entry *last)
{
	const struct perf_branch_entry *all = sample->sample.branches;

	for (size_t i = last ? last - all + 1 : 0;
	     i < sample->sample.nr_branches; i++) {
		if (all[i].spec != PERF_BR_SPEC_WRONG_PATH)
			return &all[i];
	}
	return NULL;
}

#define for_each_branch(name, sample)                 \
	for (const struct perf_branch_entry *(name) = \
		     next_branch(sample, NULL);       \
	     (name); (name) = next_branch(sample, name))

static enum known_branch identify(const struct perf_branch_entry *branch)
{
	for (enum known_branch i = 0; i < NR_KNOWN_BRANCHES; i++) {
		if (known_branches[i].from == branch->from &&
		    known_branches[i].to == branch->to)
			return i;
	}
	FAIL("the loop has no branch from %#llx to %#llx", branch->from,
	     branch->to);
}

/* Expects each branch in the loop to be known. Returns a bit for each kind seen. */
static u64 check_known_branches(struct records samples)
{
	static const unsigned int types[NR_KNOWN_BRANCHES] = {
		[DIRECT_CALL] = PERF_BR_CALL,
		[DIRECT_RETURN] = PERF_BR_RET,
		[INDIRECT_CALL] = PERF_BR_IND_CALL,
		[INDIRECT_RETURN] = PERF_BR_RET,
		[DIRECT_JUMP] = PERF_BR_UNCOND,
		[INDIRECT_JUMP] = PERF_BR_IND,
		[CONDITIONAL_JUMP] = PERF_BR_COND,
	};
	u64 seen = 0;

	for_each_record(sample, samples) {
		for_each_branch(branch, sample) {
			enum known_branch known;

			/* An interrupt, or its return, has one end elsewhere. */
			if (!is_in_branch_loop(branch->from) ||
			    !is_in_branch_loop(branch->to))
				continue;
			known = identify(branch);
			ASSERT_EQ(branch->type, types[known]);
			seen |= BIT_ULL(known);
		}
	}
	return seen;
}

/* The function at @address, in the process that gave the first of @samples. */
static const char *symbol_in_process(struct records samples, u64 address)
{
	const struct record *first = samples.at[0];

	return resolve(samples.capture->resolver, first->pid, first->time,
		       address)
		.symbol;
}

static void probe_filter(u64 filter, bool promised, const char *reason)
{
	struct perf_event_attr attr =
		branch_attr(filter | PERF_SAMPLE_BRANCH_USER);
	int err;

	attr.disabled = 1;
	err = try_open_event(&attr, on_task(0));
	if (!promised && (err == -EOPNOTSUPP || err == -EINVAL))
		skip("%s", reason);
	MUST(err);
}

static void probe_one_branch_stack(void)
{
	const char *pmu = usable_pmu()->name;
	char line[64];
	/* AMD's older branch sampling takes neither cycles nor a filter. */
	const bool promised =
		pmu_capability(pmu, "branches") &&
		pmu_read(pmu, "events/branch-brs", line, sizeof(line));

	probe_filter(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_TYPE_SAVE,
		     promised,
		     "the hardware PMU has no branch stack with types");
}

static void probe_branch_stack(void)
{
	probe_each_pmu(probe_one_branch_stack);
	if (!BRANCH_LOOP_IS_PORTED)
		skip("the runner has no loop of known branches for this architecture");
}

const struct need need_branch_stack = {
	.name = "branch_stack",
	.summary = "hardware branch records with their types",
	.remedy = "run on bare metal with LBR or BRBE",
	.implies = &need_pmu_sampling,
	.probe = probe_branch_stack,
};

/* Intel's driver names the core, and all but these have the mode. */
static bool promises_call_stack(void)
{
	static const char without[] =
		" core core2 bonnell silvermont nehalem westmere sandybridge ivybridge knights-landing ";
	char core[64];

	return ARCH_IS(X86) &&
	       !pmu_read(usable_pmu()->name, "caps/pmu_name", core,
			 sizeof(core)) &&
	       !strstr(without, case_printf(" %s ", core));
}

static void probe_one_call_stack(void)
{
	probe_filter(PERF_SAMPLE_BRANCH_CALL_STACK, promises_call_stack(),
		     "the branch stack has no call-stack mode");
}

static void probe_branch_call_stack(void)
{
	probe_each_pmu(probe_one_call_stack);
}

const struct need need_branch_call_stack = {
	.name = "branch_call_stack",
	.summary = "a hardware stack of calls",
	.remedy = "run on bare metal with Intel's LBR, from Haswell on",
	.implies = &need_branch_stack,
	.probe = probe_branch_call_stack,
};

static void probe_link_register(void)
{
	if (!ARCH_REG_LINK_MASK)
		skip(ARCH_IS(X86) ?
			     "this architecture has no link register" :
			     "the check of the link register is only for arm64's call chains");
}

const struct need need_link_register = {
	.name = "link_register",
	.summary = "an architecture that calls through a link register",
	.remedy = "run on arm64",
	.probe = probe_link_register,
};

void test_frameless_leaf(void)
{
	struct perf_event_attr attr = user_clock_attr();
	struct workload *task = workload_new();
	struct records samples, in_leaf;
	struct capture *capture;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = ARCH_REG_LINK_MASK;
	attr.exclude_callchain_kernel = 1;
	capture = capture_task(&attr, task);
	samples = capture_run(capture, task, frameless_outer, ENOUGH_SAMPLES);
	in_leaf = samples_in(samples, "frameless_leaf");
	EXPECT_SHARE(in_leaf.nr, samples.nr, HOT_PERCENT);

	/* The chain passes over the caller, which only the link register has. */
	EXPECT_EQ(samples_under(in_leaf,
				CHAIN("frameless_leaf", "frameless_outer"))
			  .nr,
		  in_leaf.nr);
	for_each_record(sample, in_leaf) {
		const struct words link = sample->sample.regs_user.values;

		ASSERT_EQ(link.nr, 1);
		EXPECT_STREQ(symbol_in_process(samples, link.at[0]),
			     "frameless_parent");
	}
}

void test_user_branches(void)
{
	const struct records samples =
		sample_branches(BRANCH(ANY) | TYPED_USER, take_branches);
	size_t filled = 0;

	EXPECT_EQ(check_known_branches(samples), ALL_BRANCHES);
	for_each_record(sample, samples) {
		filled += sample->sample.nr_branches > 0;
		for_each_branch(branch, sample)
			ASSERT(!is_kernel_address(branch->to));
	}
	EXPECT_SHARE(filled, samples.nr, HOT_PERCENT);
}

/* The tasks share a CPU, so the kernel must switch the filter with them. */
void test_branch_filters(void)
{
	static const struct {
		u64 filter;
		u64 passes;
	} filters[] = {
		{ BRANCH(ANY_CALL), CALLS },
		{ BRANCH(CALL), BIT_ULL(DIRECT_CALL) },
		{ BRANCH(IND_CALL), BIT_ULL(INDIRECT_CALL) },
		{ BRANCH(ANY_RETURN), RETURNS },
		{ BRANCH(IND_JUMP), BIT_ULL(INDIRECT_JUMP) },
		{ BRANCH(COND), BIT_ULL(CONDITIONAL_JUMP) },
		{ BRANCH(ANY_CALL) | BRANCH(ANY_RETURN), CALLS | RETURNS },
	};
	struct capture *captures[ARRAY_SIZE(filters)];
	struct workload *tasks[ARRAY_SIZE(filters)];

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		const struct perf_event_attr attr =
			branch_attr(filters[i].filter | TYPED_USER);

		tasks[i] = workload_on_pmu(usable_pmu());
		captures[i] = capture_task(&attr, tasks[i]);
		workload_start(tasks[i], take_branches, 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		capture_run(captures[i], tasks[i], NULL, ENOUGH_SAMPLES / 2);
		workload_stop(tasks[i]);
		EXPECT_EQ(check_known_branches(capture_samples(captures[i])),
			  filters[i].passes);
	}
}

void test_kernel_branches(void)
{
	size_t within_kernel = 0;

	for_each_record(sample, sample_branches(BRANCH(ANY) | BRANCH(KERNEL),
						keep_calling_kernel)) {
		for_each_branch(branch, sample) {
			/* Arm blanks the far end of a return to user mode. */
			ASSERT(!branch->to || is_kernel_address(branch->to));
			within_kernel += is_kernel_address(branch->from);
		}
	}
	EXPECT_GT(within_kernel, 0);
}

void test_syscall_branches(void)
{
	const struct records samples =
		sample_branches(BRANCH(ANY_CALL) | BRANCH(KERNEL) | TYPED_USER,
				keep_calling_kernel);
	size_t ours = 0;

	for_each_record(sample, samples) {
		for_each_branch(branch, sample)
			ours += branch->type == PERF_BR_SYSCALL &&
				!strcmp(symbol_in_process(samples,
							  branch->from),
					"call_getppid");
	}
	EXPECT_GT(ours, 0);
}

void test_branch_call_stack(void)
{
	const struct records samples =
		sample_branches(BRANCH(CALL_STACK) | BRANCH(USER), chain_outer);
	size_t in_order = 0;

	for_each_record(sample, samples) {
		const struct perf_branch_entry *calls = sample->sample.branches;

		in_order += sample->sample.nr_branches >= 2 &&
			    calls[0].to == (uintptr_t)chain_inner &&
			    calls[1].to == (uintptr_t)chain_middle;
	}
	EXPECT_SHARE(in_order, samples.nr, HOT_PERCENT);
}

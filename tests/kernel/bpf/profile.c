// SPDX-License-Identifier: GPL-2.0-only
/* A BPF program counts stacks in the kernel, and we give them names. */
#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>

#include "arch/address.h"
#include "case/core.h"
#include "case/pacing.h"
#include "case/resources.h"
#include "profile/profiler.h"
#include "subject/bpf/ids.h"
#include "subject/bpf/skeleton.h"
#include "subject/dd_stacks.h"
#include "subject/environment.h"
#include "workloads/dd.h"

#define LEAK_CYCLES 5

struct profile {
	struct profiler profiler;
	struct workload *dd;
	struct resolver *resolver;
	struct counted_stack *stacks;
	size_t nr_stacks;
	u64 samples_in_exit;
};

static void release_profile(void *object)
{
	struct profile *profile = object;

	profiler_close(&profile->profiler);
	resolver_free(profile->resolver);
	free(profile->stacks);
}

static struct profile *new_profile(void)
{
	struct profile *profile = case_alloc(1, sizeof(*profile));

	profile->dd = workload_new();
	require_descriptors(PROFILER_DESCRIPTORS);
	profile->resolver = resolver_new();
	return defer(release_profile, profile);
}

static void start(struct profile *profile, enum frame_kinds kinds)
{
	MUST(profiler_start(&profile->profiler, profile->dd->tid, kinds));
}

static struct profile *profile_dd(enum frame_kinds kinds)
{
	struct profile *profile = new_profile();

	MUST(resolver_add_process(profile->resolver, profile->dd->pid));
	/* Only the loop is profiled: the way there is slow when emulated. */
	workload_warm_up(profile->dd, dd_main);
	workload_enter_loop(profile->dd, dd_main);
	start(profile, kinds);
	workload_run_until_count(profile->dd, profile->profiler.samples,
				 PROFILE_SAMPLES);
	RETRY_IF_FEWER(*profile->profiler.samples, PROFILE_SAMPLES);
	return profile;
}

static struct frames half_frames(const struct profile *profile,
				 const struct half_stack *half, bool kernel)
{
	struct frames frames = {};

	if (half->depth)
		ASSERT(address_fits(half->addresses[0], kernel));
	/* Unless it was not asked for, or collided, it can only be absent. */
	else if (half->error != -ENOENT && half->error != -EEXIST)
		EXPECT_ERRNO(half->error, EFAULT);
	half_stack_resolve(half, profile->resolver, profile->dd->pid, &frames);
	return frames;
}

static void add_stack(const struct profile *profile,
		      const struct counted_stack *stack,
		      struct dd_totals *totals)
{
	const struct frames kernel = half_frames(profile, &stack->kernel, true);
	const struct frames user = half_frames(profile, &stack->user, false);

	dd_totals_add(totals, &kernel, &user, stack->count);
}

static struct dd_totals finish(struct profile *profile)
{
	struct dd_totals totals = {};
	u64 without_user_half = 0;

	MUST(profiler_finish(&profile->profiler, &profile->stacks,
			     &profile->nr_stacks));
	/* It has served, and would compete with the look-up of symbols. */
	profile->dd->shared->stop = 1;
	for (size_t i = 0; i < profile->nr_stacks; i++) {
		add_stack(profile, &profile->stacks[i], &totals);
		if (profile->stacks[i].user.error == -EFAULT)
			without_user_half += profile->stacks[i].count;
	}
	/* Some kernels take a task's memory before they stop its events. */
	EXPECT_LE(without_user_half, profile->samples_in_exit);
	note("%llu samples in %zu stacks", totals.all, profile->nr_stacks);
	EXPECT_EQ(totals.all, *profile->profiler.samples);
	return totals;
}

static void test_stacks(void)
{
	const struct dd_totals totals = finish(profile_dd(ALL_FRAMES));

	expect_dd_under_calls(&totals);
}

static void test_kernel_only(void)
{
	const struct dd_totals totals = finish(profile_dd(KERNEL_FRAMES));

	EXPECT_EQ(totals.with_user, 0);
	expect_dd_in_calls(&totals);
}

static void test_user_only(void)
{
	const struct dd_totals totals = finish(profile_dd(USER_FRAMES));

	EXPECT_SHARE(totals.in_dd, totals.with_user, IN_CALL_PERCENT);
	EXPECT_EQ(totals.with_kernel, 0);
}

static void add_id(struct bpf_ids *ids, int fd, enum bpf_id_kind kind)
{
	/* The info of a program, map and link alike starts with type and id. */
	__u32 info[2] = {}, size = sizeof(info);

	MUST(bpf_obj_get_info_by_fd(fd, info, &size));
	bpf_ids_add(ids, kind, info[1]);
}

static void add_ids(struct bpf_ids *ids, const struct profiler *profiler)
{
	struct bpf_program *program;
	struct bpf_map *map;

	bpf_object__for_each_program(program, profiler->object)
		add_id(ids, bpf_program__fd(program), PROGRAM_ID);
	bpf_object__for_each_map(map, profiler->object)
		add_id(ids, bpf_map__fd(map), MAP_ID);
	if (has_perf_links())
		add_id(ids, bpf_link__fd(profiler->link), LINK_ID);
}

static int open_descriptors(void)
{
	DIR *dir = opendir("/proc/self/fd");
	int count = 0;

	if (!dir)
		return (int)MUST(-errno);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

static void test_no_leak(void)
{
	struct profile *profile = new_profile();
	const int descriptors = open_descriptors();
	struct bpf_ids ids = {};

	for (int cycle = 0; cycle < LEAK_CYCLES; cycle++) {
		start(profile, ALL_FRAMES);
		add_ids(&ids, &profile->profiler);
		profiler_close(&profile->profiler);
	}
	ASSERT_EQ(open_descriptors(), descriptors);
	bpf_ids_await_freed(&ids);
}

static void test_bad_pid(void)
{
	struct profile *profile = new_profile();
	const int descriptors = open_descriptors();

	EXPECT_ERRNO(profiler_start(&profile->profiler, MISSING_PID,
				    ALL_FRAMES),
		     ESRCH);
	EXPECT_EQ(open_descriptors(), descriptors);
}

static void test_target_exit(void)
{
	struct profile *profile = profile_dd(USER_FRAMES);
	struct dd_totals totals;
	const u64 in_life = *profile->profiler.samples;
	siginfo_t death;

	MUST_SYS(kill(profile->dd->pid, SIGKILL));
	MUST_SYS(waitid(P_PID, profile->dd->pid, &death, WEXITED));
	profile->samples_in_exit = *profile->profiler.samples - in_life;
	totals = finish(profile);
	EXPECT_GE(totals.all, PROFILE_SAMPLES);
	EXPECT_SHARE(totals.in_dd, totals.with_user, IN_CALL_PERCENT);
}

static const struct test_case cases[] = {
	CASE(1, stacks, "A BPF profile shows user frames under the system call",
	     NEEDS(&need_bpf, &need_kallsyms, &need_call_chains),
	     .faults = "bpf:swap-stacks bpf:reverse-stacks",
	     .features = "callchain"),
	CASE(2, kernel_only, "A kernel-only BPF profile has no user frames",
	     NEEDS(&need_bpf, &need_kallsyms, &need_call_chains),
	     .faults = "bpf:swap-stacks", .features = "callchain"),
	CASE(3, user_only, "A user-only BPF profile has no kernel frames",
	     NEEDS(&need_bpf, &need_proc, &need_call_chains),
	     .faults = "bpf:swap-stacks bpf:reverse-stacks",
	     .features = "callchain"),
	CASE(4, no_leak, "Closing a BPF profiler frees all that it made",
	     NEEDS(&need_bpf_ids, &need_proc, &need_call_chains),
	     .faults = "bpf:leak"),
	CASE(5, bad_pid, "Profiling a missing process gives ESRCH",
	     NEEDS(&need_bpf, &need_proc, &need_call_chains),
	     .faults = "errno:ESRCH"),
	CASE(6, target_exit,
	     "BPF stacks still resolve after their target exits",
	     NEEDS(&need_bpf, &need_proc, &need_call_chains),
	     .faults = "bpf:reverse-stacks", .features = "callchain"),
};

SUITE(1, profile, "Profile stacks with BPF", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/callchain.c "
		      "kernel/bpf/stackmap.c",
      .features = "bpf sampling");

// SPDX-License-Identifier: GPL-2.0-only
/* The arguments of perf_event_open(): its flags, attr sizes and errors. */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "arch/arch.h"
#include "case/core.h"
#include "case/resources.h"
#include "case/tasks.h"
#include "observe/pmu.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "util/mounts.h"

#define PAGE ((u32)getpagesize())
/* Above any descriptor, process id or CPU. */
#define NO_SUCH INT_MAX

/* Passes everything as it is. Returns the descriptor, or -errno. */
static int open_raw(struct perf_event_attr *attr, pid_t pid, int cpu,
		    int group_fd, unsigned long flags)
{
	const int fd = raw_event_open(attr, pid, cpu, group_fd, flags);

	skip_if_limited(fd);
	return fd < 0 ? fd : defer_close(fd);
}

static struct target with_flags(struct target target,
				const struct event *leader, unsigned long flags)
{
	target.leader = leader;
	target.flags = flags;
	return target;
}

static void test_cloexec(void)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	const int plain = (int)MUST(open_raw(&attr, 0, ANY_CPU, -1, 0));
	const int flagged = (int)MUST(
		open_raw(&attr, 0, ANY_CPU, -1, PERF_FLAG_FD_CLOEXEC));

	EXPECT_EQ(fcntl(plain, F_GETFD), 0);
	EXPECT_EQ(fcntl(flagged, F_GETFD), FD_CLOEXEC);
}

static void test_no_group(void)
{
	const struct perf_event_attr attr = fault_counter_attr();
	struct workload *task = workload_new();
	const struct target target = on_task(task->tid);
	const struct event *leader = open_event(&attr, target);
	const struct event *member =
		open_event(&attr, in_group(target, leader));
	const struct event *alone = open_event(
		&attr, with_flags(target, leader, PERF_FLAG_FD_NO_GROUP));

	disable_event(leader);
	touch(task, PAGES);
	EXPECT_EQ(count_of(member), 0);
	EXPECT_EQ(count_of(alone), PAGES);
}

/* The manual calls this flag broken since 2.6.35, but it works in 6.1. */
static void test_output(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture;
	struct target target;
	u64 first;

	attr.config = PERF_COUNT_SW_DUMMY;
	attr.disabled = 1;
	capture = capture_in_pages(&attr, task, 1);
	capture->shares_rings = true;
	attr = touch_sampler_attr();
	target = with_flags(on_task(task->tid), capture_event(capture, 0),
			    PERF_FLAG_FD_OUTPUT | PERF_FLAG_FD_NO_GROUP);
	open_event(&attr, target);
	attr.write_backward = 1;
	EXPECT_ERRNO(try_open_event(&attr, target), EINVAL);

	first = touch(task, PAGES);
	expect_pages(capture_records(capture), PAGES, first, 1);
}

static void test_cgroup(void)
{
	struct perf_event_attr attr = fault_counter_attr();
	const struct cgroup *cgroup = cgroup_new(NULL);
	struct workload *inside = workload_new_in_cgroup(cgroup->fd);
	struct workload *outside = workload_new();
	const int cpu =
		workload_pin(outside, workload_pin(inside, sched_getcpu()));
	const unsigned long flag = PERF_FLAG_PID_CGROUP;
	const struct event *event;

	event = open_event(&attr, on_cgroup(cgroup->fd, cpu));
	touch(inside, PAGES);
	touch(outside, PAGES);
	EXPECT_EQ(count_of(event), PAGES);

	EXPECT_ERRNO(open_raw(&attr, cgroup->fd, ANY_CPU, -1, flag), EINVAL);
	EXPECT_ERRNO(open_raw(&attr, -1, cpu, -1, flag), EINVAL);
	EXPECT_ERRNO(open_raw(&attr, NO_SUCH, cpu, -1, flag), EBADF);
	EXPECT_ERRNO(open_raw(&attr, inside->gate, cpu, -1, flag), EBADF);
}

/* A counter of touches that claims @size, at the start of two zeroed pages. */
static struct perf_event_attr *attr_of_size(u32 size)
{
	struct perf_event_attr *attr = case_alloc(2, PAGE);

	*attr = fault_counter_attr();
	attr->size = size;
	return attr;
}

static void expect_counting(struct perf_event_attr *attr)
{
	struct workload *task = workload_new();
	const int fd = open_raw(attr, task->tid, ANY_CPU, -1, 0);
	u64 count = 0;

	ASSERT_GE(fd, 0);
	touch(task, PAGES);
	MUST_SYS(read(fd, &count, sizeof(count)));
	EXPECT_EQ(count, PAGES);
}

DIMENSION(attr_size, CHOICE(0), CHOICE(PERF_ATTR_SIZE_VER0),
	  CHOICE(PERF_ATTR_SIZE_VER1), CHOICE(PERF_ATTR_SIZE_VER2),
	  CHOICE(PERF_ATTR_SIZE_VER3), CHOICE(PERF_ATTR_SIZE_VER4),
	  CHOICE(PERF_ATTR_SIZE_VER5), CHOICE(PERF_ATTR_SIZE_VER6),
	  CHOICE(PERF_ATTR_SIZE_VER7));

static void test_old_sizes(void)
{
	struct perf_event_attr *attr = attr_of_size(setting_of(&attr_size));

	/* Reserved fields would be refused, if the kernel read them. */
	memset((u8 *)attr + (attr->size ?: PERF_ATTR_SIZE_VER0), 0xff, PAGE);
	expect_counting(attr);
}

static void test_larger_size(void)
{
	expect_counting(attr_of_size(PAGE));
}

/* Returns the size that the kernel wrote back. */
static u32 expect_too_big(struct perf_event_attr *attr)
{
	EXPECT_ERRNO(open_raw(attr, 0, ANY_CPU, -1, 0), E2BIG);
	return attr->size;
}

static void test_bad_sizes(void)
{
	struct perf_event_attr *attr = attr_of_size(PAGE);
	u32 known;

	((u8 *)attr)[PAGE - 1] = 1;
	known = expect_too_big(attr);
	ASSERT_BETWEEN(known,
		       has_feature(FEATURE_SIGTRAP) ? PERF_ATTR_SIZE_VER7 :
						      PERF_ATTR_SIZE_VER6,
		       PAGE - 1);
	EXPECT_EQ(expect_too_big(attr_of_size(PERF_ATTR_SIZE_VER0 - 1)), known);
	EXPECT_EQ(expect_too_big(attr_of_size(PAGE + 1)), known);

	/* That size is exactly where the unknown bytes start. */
	attr = attr_of_size(known + 1);
	((u8 *)attr)[known] = 1;
	EXPECT_EQ(expect_too_big(attr), known);
	EXPECT_GE(open_raw(attr, 0, ANY_CPU, -1, 0), 0);
}

/* The result of opening, on the caller, a dummy event with these fields. */
#define OPEN_WITH(...) OPEN_ON(on_task(0), __VA_ARGS__)
#define OPEN_ON(target, ...)                                                   \
	try_open_event(&(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,  \
						  .config =                    \
							  PERF_COUNT_SW_DUMMY, \
						  .exclude_kernel = 1,         \
						  __VA_ARGS__ },               \
		       target)

static int open_with_branches(u64 filter)
{
	return OPEN_WITH(.sample_type = PERF_SAMPLE_BRANCH_STACK,
			 .branch_sample_type = PERF_SAMPLE_BRANCH_USER |
					       filter);
}

static void test_invalid_attr(void)
{
	EXPECT_OK(OPEN_WITH(.sample_period = 1));
	EXPECT_ERRNO(OPEN_WITH(.sample_period = BIT_ULL(63)), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.freq = 1, .sample_freq = BIT_ULL(32)), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.sample_type = BIT_ULL(62)), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.read_format = BIT_ULL(62)), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.__reserved_2 = 1), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.__reserved_1 = 1 << 16), EINVAL);
	EXPECT_ERRNO(open_with_branches(0), EINVAL);
	EXPECT_ERRNO(open_with_branches(PERF_SAMPLE_BRANCH_ANY | BIT_ULL(62)),
		     EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.inherit = 1, .sample_type = PERF_SAMPLE_READ),
		     EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.inherit_thread = 1), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.enable_on_exec = 1, .remove_on_exec = 1),
		     EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.use_clockid = 1,
			       .clockid = CLOCK_PROCESS_CPUTIME_ID),
		     EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.sample_type = PERF_SAMPLE_WEIGHT_TYPE), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.sample_type = PERF_SAMPLE_REGS_USER), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.sample_type = PERF_SAMPLE_REGS_INTR), EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.sample_type = PERF_SAMPLE_STACK_USER,
			       .sample_stack_user = sizeof(u64) + 1),
		     EINVAL);
	EXPECT_ERRNO(OPEN_WITH(.sample_type = PERF_SAMPLE_STACK_USER,
			       .sample_stack_user = USHRT_MAX + 1),
		     EINVAL);
}

static void test_bad_arguments(void)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	struct workload *gone = workload_new();

	EXPECT_ERRNO(open_raw(NULL, 0, ANY_CPU, -1, 0), EFAULT);
	EXPECT_ERRNO(open_raw(&attr, NO_SUCH, ANY_CPU, -1, 0), ESRCH);
	EXPECT_ERRNO(open_raw(&attr, ANY_TASK, ANY_CPU, -1, 0), EINVAL);
	EXPECT_ERRNO(open_raw(&attr, 0, NO_SUCH, -1, 0), EINVAL);
	EXPECT_ERRNO(open_raw(&attr, 0, -2, -1, 0), EINVAL);
	EXPECT_ERRNO(open_raw(&attr, 0, ANY_CPU, NO_SUCH, 0), EBADF);
	EXPECT_ERRNO(open_raw(&attr, 0, ANY_CPU, gone->gate, 0), EBADF);
	EXPECT_ERRNO(open_raw(&attr, 0, ANY_CPU, -1, BIT_ULL(30)), EINVAL);

	EXPECT_GE(open_raw(&attr, gone->tid, ANY_CPU, -1, 0), 0);
	workload_exit(gone);
	EXPECT_ERRNO(open_raw(&attr, gone->tid, ANY_CPU, -1, 0), ESRCH);
}

static void test_bad_groups(void)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	const struct target task = on_task(workload_new()->tid);
	const struct event *leader = open_event(&attr, task);
	const struct target group = in_group(task, leader);
	const struct event *member = open_event(&attr, group);
	const struct target one_cpu = on_task_and_cpu(task.pid, allowed_cpu(0));

	EXPECT_ERRNO(OPEN_ON(group, .pinned = 1), EINVAL);
	EXPECT_ERRNO(OPEN_ON(group, .exclusive = 1), EINVAL);
	EXPECT_ERRNO(OPEN_ON(group, .inherit = 1), EINVAL);
	EXPECT_ERRNO(OPEN_ON(group, .aux_sample_size = 8), EINVAL);
	EXPECT_ERRNO(OPEN_ON(group, .use_clockid = 1,
			     .clockid = CLOCK_MONOTONIC),
		     EINVAL);
	EXPECT_ERRNO(try_open_event(&attr, in_group(task, member)), EINVAL);
	EXPECT_ERRNO(try_open_event(&attr, in_group(on_task(0), leader)),
		     EINVAL);
	EXPECT_ERRNO(try_open_event(&attr, in_group(one_cpu, leader)), EINVAL);
}

static void test_unsupported(void)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

	attr.config = NO_SUCH;
	EXPECT_ERRNO(try_open_event(&attr, on_task(0)), ENOENT);
	/* A generic hardware event, of a PMU that has none. */
	attr.type = PERF_TYPE_HARDWARE;
	attr.config = (u64)PERF_TYPE_SOFTWARE << PERF_PMU_TYPE_SHIFT |
		      PERF_COUNT_SW_DUMMY;
	EXPECT_LT(try_open_event(&attr, on_task(0)), 0);
	attr.type = NO_SUCH;
	EXPECT_ERRNO(try_open_event(&attr, on_task(0)), ENOENT);
	EXPECT_ERRNO(open_with_branches(PERF_SAMPLE_BRANCH_ANY), EOPNOTSUPP);
	EXPECT_ERRNO(OPEN_WITH(.aux_output = 1), EOPNOTSUPP);
	if (ARCH_REG_VECTOR_MASK)
		EXPECT_ERRNO(OPEN_WITH(.sample_type = PERF_SAMPLE_REGS_USER,
				       .sample_regs_user =
					       ARCH_REG_VECTOR_MASK),
			     EOPNOTSUPP);
}

static int open_with_depth(long depth)
{
	return OPEN_WITH(.sample_period = 1,
			 .sample_type = PERF_SAMPLE_CALLCHAIN,
			 .exclude_callchain_kernel = 1,
			 .sample_max_stack = (u16)depth);
}

static long stack_limit(void)
{
	long limit;

	MUST(sysctl_read("kernel/perf_event_max_stack", &limit));
	return limit;
}

static void test_stack_limit(void)
{
	const long limit = stack_limit();

	EXPECT_OK(open_with_depth(min(limit, (long)USHRT_MAX)));
	/* No attr can ask for more than the largest limits. */
	if (limit < USHRT_MAX)
		EXPECT_ERRNO(open_with_depth(limit + 1), EOVERFLOW);
}

static long open_without_descriptors(long unused UNUSED)
{
	const struct rlimit none = {};

	return sys_result(setrlimit(RLIMIT_NOFILE, &none)) ?:
		       OPEN_WITH(.disabled = 1);
}

static void test_no_descriptors(void)
{
	EXPECT_ERRNO(workload_do(workload_new(), open_without_descriptors, 0),
		     EMFILE);
}

DIMENSION(second_word, CHOICE(PERF_FORMAT_ID), CHOICE(PERF_FORMAT_GROUP));

static void test_short_read(void)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	u64 words[3];
	int fd;

	attr.read_format = setting_of(&second_word);
	fd = open_event(&attr, on_task(0))->fd;
	EXPECT_ERRNO(sys_result(read(fd, words, 2 * sizeof(u64) - 1)), ENOSPC);
	EXPECT_ERRNO(sys_result(syscall(SYS_read, fd, NULL, sizeof(words))),
		     EFAULT);
	EXPECT_EQ(read(fd, words, sizeof(words)), 2 * sizeof(u64));
}

/* The first event of this PMU is the time stamp counter. */
static void test_free_running(void)
{
	struct perf_event_attr attr = { .type = MUST(pmu_type("msr")) };
	const struct event *event = open_event(&attr, on_task(0));
	const u64 before = count_of(event);

	EXPECT_GT(count_of(event), before);
	attr.exclude_kernel = 1;
	EXPECT_ERRNO(try_open_event(&attr, on_task(0)), EINVAL);
}

static void probe_msr(void)
{
	if (pmu_type("msr") < 0)
		skip("sysfs lists no msr PMU");
}

static const struct need need_msr = {
	.name = "msr",
	.summary = "the PMU of free-running counters",
	.remedy = "x86-64, and a mounted /sys",
	.implies = &need_kernel,
	.probe = probe_msr,
};

static const struct test_case cases[] = {
	CASE(1, cloexec, "FD_CLOEXEC marks the descriptor close-on-exec",
	     NEEDS(&need_perf_events), .faults = "flag:FD_CLOEXEC"),
	CASE(2, no_group, "FD_NO_GROUP keeps an event out of the group",
	     NEEDS(&need_perf_events), .faults = "flag:FD_NO_GROUP open:group",
	     .features = "group"),
	CASE(3, output, "FD_OUTPUT sends samples to another event's ring",
	     NEEDS(&need_perf_events),
	     .faults = "flag:FD_OUTPUT flag:FD_NO_GROUP", .features = "ring"),
	CASE(4, cgroup, "PID_CGROUP counts only the tasks of the cgroup",
	     NEEDS(&need_cpu_wide, &need_cgroup), .faults = "flag:PID_CGROUP",
	     .features = "cgroup"),
	CASE(5, old_sizes, "An attr of each older size still counts",
	     NEEDS(&need_perf_events), ACROSS(&attr_size),
	     .faults = "size:ignore size:exact", .features = "attr"),
	CASE(6, larger_size, "A larger attr counts if its extra bytes are zero",
	     NEEDS(&need_perf_events), .faults = "size:exact",
	     .features = "attr"),
	CASE(7, bad_sizes, "A bad attr size gives E2BIG and the right size",
	     NEEDS(&need_perf_events),
	     .faults = "size:ignore size:no-write-back errno:E2BIG",
	     .features = "attr"),
	CASE(8, invalid_attr, "An attr with invalid fields is refused",
	     NEEDS(&need_perf_events),
	     .faults = "accept:EINVAL attr:freq attr:inherit_thread",
	     .features = "attr exec frequency inherit"),
	CASE(9, bad_arguments, "A bad task, CPU, group or flag is refused",
	     NEEDS(&need_perf_events),
	     .faults = "errno:EFAULT accept:ESRCH accept:EBADF open:cpu",
	     .features = "group"),
	CASE(10, bad_groups, "A member that does not fit its group is refused",
	     NEEDS(&need_perf_events),
	     .faults = "attr:pinned attr:exclusive open:group",
	     .features = "group inherit"),
	CASE(11, unsupported, "Unknown and unsupported events are told apart",
	     NEEDS(&need_perf_events),
	     .faults = "accept:ENOENT errno:EOPNOTSUPP", .features = "attr"),
	CASE(12, stack_limit, "A call chain past the sysctl's depth is refused",
	     NEEDS(&need_proc, &need_sysctls),
	     .faults = "attr:sample_max_stack errno:EOVERFLOW",
	     .features = "callchain sysctl"),
	CASE(13, no_descriptors, "An open past the descriptor limit is refused",
	     NEEDS(&need_perf_events), .faults = "errno:EMFILE"),
	CASE(14, short_read, "A read into too small a buffer is refused",
	     NEEDS(&need_perf_events), ACROSS(&second_word),
	     .faults = "errno:ENOSPC attr:read_format", .features = "counting"),
	CASE(15, free_running,
	     "A free-running counter counts, and refuses to exclude a mode",
	     NEEDS(&need_msr), .faults = "attr:exclude_kernel count:zero",
	     .features = "attr counting pmu"),
};

SUITE(23, open, "Open events with each flag, size and mistake", cases,
      .kernel_files = "kernel/events/core.c", .features = "open");

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who may open what. A workload gives up its privilege and then opens events
 * itself; the right answer follows this machine's perf_event_paranoid.
 */
#include <linux/securebits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "case/confinement.h"
#include "case/core.h"
#include "case/resources.h"
#include "case/rings.h"
#include "observe/cpus.h"
#include "observe/image.h"
#include "subject/breakpoint.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/trace/hits.h"
#include "subject/trace/probe.h"
#include "util/mounts.h"
#include "workloads/calls.h"
#include "workloads/credentials.h"

#define NOBODY 65534
#define SOMEBODY 65533
#define PERFMON BIT_ULL(CAP_PERFMON)
/* The last lets us end a workload that is no longer our user's. */
#define TO_CHANGE_USER \
	(BIT_ULL(CAP_SETUID) | BIT_ULL(CAP_SETGID) | BIT_ULL(CAP_KILL))

/* The highest perf_event_paranoid that allows each. */
enum level {
	ANY_LOCKED_MEMORY = -1,
	RAW_TRACEPOINTS = -1,
	CPU_EVENTS = 0,
	KERNEL_EVENTS = 1,
	USER_EVENTS = 2,
};

struct request {
	struct perf_event_attr attr;
	struct target target;
};

static long sysctl_of(const char *name)
{
	long value;

	MUST(sysctl_read(case_printf("kernel/perf_event_%s", name), &value));
	return value;
}

/* Whether @task is now user @id. Failing that, it stays our own. */
static bool change_user(struct workload *task, long id)
{
	long err;

	if ((own_capabilities() & TO_CHANGE_USER) != TO_CHANGE_USER ||
	    (prctl(PR_GET_SECUREBITS, 0, 0, 0, 0) & SECBIT_KEEP_CAPS_LOCKED))
		return false;
	err = workload_do(task, become_user, id);
	/* Our user namespace has no such id. */
	if (err == -EINVAL)
		return false;
	MUST(err);
	return true;
}

static struct workload *user_with(long id, u64 capabilities)
{
	struct workload *task = workload_new();

	change_user(task, id);
	shared_of(task, kept_capabilities) = capabilities;
	MUST(workload_do(task, keep_capabilities, 0));
	return task;
}

static struct workload *ordinary_user(void)
{
	return user_with(NOBODY, 0);
}

static DEFINE_SHARED(struct request, request);

static long open_request(long unused UNUSED)
{
	const struct request request = own_shared(request);

	return try_open_event(&request.attr, request.target);
}

/* Has @user open such an event. Returns 0 or -errno. */
static long opens(struct workload *user, struct perf_event_attr attr,
		  struct target target)
{
	shared_of(user, request) = (struct request){ attr, target };
	return workload_do(user, open_request, 0);
}

static struct perf_event_attr user_attr(void)
{
	return software_attr(PERF_COUNT_SW_DUMMY);
}

static struct perf_event_attr kernel_attr(void)
{
	struct perf_event_attr attr = user_attr();

	attr.exclude_kernel = 0;
	return attr;
}

static struct perf_event_attr physical_attr(void)
{
	struct perf_event_attr attr = sideband_attr();

	attr.sample_type |= PERF_SAMPLE_PHYS_ADDR;
	return attr;
}

static struct perf_event_attr namespaces_attr(void)
{
	struct perf_event_attr attr = sideband_attr();

	attr.namespaces = 1;
	return attr;
}

/* Above 2, Debian's kernels refuse everything, and upstream's act as at 2. */
static bool users_are_shut_out(void)
{
	return sysctl_of("paranoid") > USER_EVENTS &&
	       opens(ordinary_user(), user_attr(), on_task(0)) == -EACCES;
}

/* The error that an ordinary user should get, or 0. */
static int error_above(enum level level)
{
	const long paranoid = sysctl_of("paranoid");

	note("perf_event_paranoid is %ld", paranoid);
	if (users_are_shut_out())
		return EACCES;
	return min(paranoid, (long)USER_EVENTS) > level ? EACCES : 0;
}

static void test_own_tasks(void)
{
	const int error = error_above(USER_EVENTS);
	struct workload *user = ordinary_user();
	const struct target sibling = on_task(ordinary_user()->tid);

	EXPECT_ERRNO(opens(user, user_attr(), on_task(0)), error);
	EXPECT_ERRNO(opens(user, user_attr(), sibling), error);
	EXPECT_ERRNO(opens(user, user_attr(),
			   on_task_and_cpu(0, allowed_cpu(0))),
		     error);
}

static void test_kernel(void)
{
	struct perf_event_attr branches = sideband_attr();
	const int error = error_above(KERNEL_EVENTS);
	struct workload *user = ordinary_user();

	EXPECT_ERRNO(opens(user, kernel_attr(), on_task(0)), error);
	EXPECT_ERRNO(opens(user, physical_attr(), on_task(0)), error);
	branches.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	branches.branch_sample_type = PERF_SAMPLE_BRANCH_ANY |
				      PERF_SAMPLE_BRANCH_KERNEL;
	EXPECT_ERRNO(opens(user, branches, on_task(0)), error ?: EOPNOTSUPP);
	/* With no mode named, it takes those that the event does not exclude. */
	branches.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	branches.exclude_hv = 0;
	EXPECT_ERRNO(opens(user, branches, on_task(0)), error ?: EOPNOTSUPP);
}

DIMENSION(by_chain, CHOICE(false), CHOICE(true));

/* Either would give an event for user mode the addresses of the kernel. */
static void test_addresses(void)
{
	struct perf_event_attr attr = sideband_attr();
	struct workload *user = ordinary_user();

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	EXPECT_ERRNO(opens(user, attr, on_task(0)), error_above(USER_EVENTS));
	attr.exclude_callchain_kernel = attr.text_poke = !setting_of(&by_chain);
	XFAIL("user-addresses", EXPECT_ERRNO(opens(user, attr, on_task(0)),
					     error_above(KERNEL_EVENTS)));
}

static void test_cpu_wide(void)
{
	EXPECT_ERRNO(opens(ordinary_user(), user_attr(),
			   on_cpu(allowed_cpu(0))),
		     error_above(CPU_EVENTS));
}

static void test_namespaces(void)
{
	struct workload *user = ordinary_user();

	EXPECT_ERRNO(opens(user, sideband_attr(), on_task(0)),
		     error_above(USER_EVENTS));
	EXPECT_ERRNO(opens(user, namespaces_attr(), on_task(0)), EACCES);
}

static void test_undumpable(void)
{
	struct workload *user = ordinary_user();
	struct workload *task = ordinary_user();

	EXPECT_ERRNO(opens(user, user_attr(), on_task(task->tid)),
		     error_above(USER_EVENTS));
	MUST(workload_do(task, become_undumpable, 0));
	EXPECT_ERRNO(opens(user, user_attr(), on_task(task->tid)), EACCES);
}

static void test_other_user(void)
{
	const struct target task = on_task(user_with(SOMEBODY, 0)->tid);

	EXPECT_ERRNO(opens(user_with(SOMEBODY, 0), user_attr(), task),
		     error_above(USER_EVENTS));
	EXPECT_ERRNO(opens(ordinary_user(), user_attr(), task), EACCES);
}

static void test_perfmon(void)
{
	struct workload *user = user_with(NOBODY, PERFMON);
	struct workload *closed = user_with(SOMEBODY, 0);

	MUST(workload_do(closed, become_undumpable, 0));
	EXPECT_OK(opens(user, kernel_attr(), on_task(0)));
	EXPECT_OK(opens(user, physical_attr(), on_task(0)));
	EXPECT_OK(opens(user, namespaces_attr(), on_task(0)));
	EXPECT_OK(opens(user, kernel_attr(), on_cpu(allowed_cpu(0))));
	EXPECT_OK(opens(user, kernel_attr(), on_task(closed->tid)));
}

static void test_sigtrap(void)
{
	const struct perf_event_attr attr = trapping(user_attr(), 0);
	const struct target task = on_task(user_with(SOMEBODY, 0)->tid);

	EXPECT_ERRNO(opens(user_with(NOBODY, PERFMON), attr, task), EACCES);
	EXPECT_OK(opens(user_with(NOBODY, PERFMON | BIT_ULL(CAP_KILL)), attr,
			task));
}

static void test_kernel_breakpoint(void)
{
	struct workload *user = user_with(NOBODY, PERFMON);
	struct perf_event_attr attr = word_writes_attr(0);

	attr.exclude_kernel = 0;
	attr.disabled = 1;
	EXPECT_OK(opens(user, attr, on_task(0)));
	/* arm64 allows a kernel address only on a CPU. */
	attr.bp_addr = kernel_watch_address();
	EXPECT_ERRNO(opens(user, attr, on_cpu(allowed_cpu(0))), EPERM);
}

static struct perf_event_attr raw_attr(const char *name)
{
	struct perf_event_attr attr = tracepoint_attr(tracepoint(name));

	attr.exclude_kernel = attr.disabled = 1;
	return attr;
}

static void test_raw_fields(void)
{
	const int error = error_above(USER_EVENTS);
	struct perf_event_attr attr = raw_attr(SWITCH_TRACEPOINT);
	struct workload *user = ordinary_user();

	EXPECT_ERRNO(opens(user, attr, on_task(0)),
		     error				  ?:
			     error_above(RAW_TRACEPOINTS) ? EPERM :
							    0);
	attr.sample_type &= ~PERF_SAMPLE_RAW;
	EXPECT_ERRNO(opens(user, attr, on_task(0)), error);
	/* The arguments of its own system calls are no secret. */
	EXPECT_ERRNO(opens(user, raw_attr(WRITE_TRACEPOINT), on_task(0)),
		     error);
}

DIMENSION(in_kernel, CHOICE(false), CHOICE(true, &need_kprobes));

static void test_probes(void)
{
	struct perf_event_attr attr =
		setting_of(&in_kernel) ?
			kprobe_attr(SYSCALL_FUNCTION("umask")) :
			uprobe_attr(OWN_IMAGE, 0);

	attr.exclude_kernel = attr.disabled = 1;
	EXPECT_ERRNO(opens(ordinary_user(), attr, on_task(0)), EACCES);
}

/* In the workload, which opens it while it still may. */
static struct event held;

static long hold_event(long unused UNUSED)
{
	const struct perf_event_attr attr = sideband_attr();

	return try_open_event_into(&held, &attr, on_task(0));
}

static long map_held_event(long pages)
{
	struct ring ring;
	const int err = try_map_ring(&ring, &held, pages);

	ring_unmap(&ring);
	return err;
}

static long forbid_locking(long unused UNUSED)
{
	return sys_result(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){}));
}

/* The smallest ring that is larger than what one user may lock for free. */
static long pages_over_budget(void)
{
	const struct cpus online = cpus_online();
	const long budget = sysctl_of("mlock_kb") * 1024 / getpagesize() *
			    cpus_count(&online);
	long pages = 1;

	while (pages < budget)
		pages *= 2;
	return pages;
}

/* The user's other rings share the budget, so this never uses it up. */
static void test_locked_memory(void)
{
	struct workload *user = workload_new();
	long err;

	MUST(workload_do(user, hold_event, 0));
	change_user(user, NOBODY);
	shared_of(user, kept_capabilities) = 0;
	MUST(workload_do(user, keep_capabilities, 0));
	err = workload_do(user, map_held_event, 1);
	if (err == -EPERM && workload_do(user, rings_are_limited, 0))
		skip_for(&need_locked_memory,
			 "too little locked memory for the ring");
	EXPECT_OK(err);

	MUST(workload_do(user, forbid_locking, 0));
	EXPECT_ERRNO(workload_do(user, map_held_event, pages_over_budget()),
		     EPERM);
}

static void probe_other_users(void)
{
	if (!change_user(workload_new(), NOBODY) ||
	    !change_user(workload_new(), SOMEBODY))
		skip("no permission to become another user");
}

static const struct need need_other_users = {
	.name = "other_users",
	.summary = "workloads that run as other users",
	.remedy =
		"CAP_SETUID, CAP_SETGID and CAP_KILL, with ids up to 65534; no keep-caps-locked",
	.implies = &need_sysctls,
	.probe = probe_other_users,
};

static void probe_cap_perfmon(void)
{
	const struct perf_event_attr attr = namespaces_attr();

	/* In a user namespace we may hold it, and it counts for nothing. */
	if (!(own_capabilities() & PERFMON) ||
	    (try_open_event(&attr, on_task(0)) == -EACCES &&
	     !is_unconfined_root()))
		skip("no CAP_PERFMON");
	if (users_are_shut_out() && opens(user_with(NOBODY, PERFMON),
					  user_attr(), on_task(0)) == -EACCES)
		skip("this kernel wants CAP_SYS_ADMIN at perf_event_paranoid %ld",
		     sysctl_of("paranoid"));
}

static const struct need need_cap_perfmon = {
	.name = "cap_perfmon",
	.summary = "CAP_PERFMON, to hand to a workload",
	.remedy = "CAP_PERFMON; on Debian, kernel.perf_event_paranoid<=2 too",
	.implies = &need_sysctls,
	.probe = probe_cap_perfmon,
};

static void probe_ring_budget(void)
{
	if (sysctl_of("paranoid") <= ANY_LOCKED_MEMORY)
		skip("rings have no limit at perf_event_paranoid -1");
}

static const struct need need_ring_budget = {
	.name = "ring_budget",
	.summary = "a known limit on the locked memory of rings",
	.remedy = "kernel.perf_event_paranoid>=0",
	.implies = &need_sysctls,
	.probe = probe_ring_budget,
};

static const struct test_case cases[] = {
	CASE(1, own_tasks, "A user may watch their own tasks up to paranoid 2",
	     NEEDS(&need_sysctls), .faults = "permission:invert",
	     .features = "sysctl"),
	CASE(2, kernel, "A user may watch the kernel up to paranoid 1",
	     NEEDS(&need_sysctls), .faults = "permission:invert",
	     .features = "sysctl"),
	CASE(3, cpu_wide, "A user may watch a whole CPU up to paranoid 0",
	     NEEDS(&need_sysctls), .faults = "permission:invert",
	     .features = "sysctl"),
	CASE(4, namespaces, "A user may never ask for namespace records",
	     NEEDS(&need_sysctls), .faults = "permission:invert",
	     .features = "sideband"),
	CASE(5, undumpable, "A user may never watch an undumpable task",
	     NEEDS(&need_sysctls), .faults = "permission:invert"),
	CASE(6, other_user, "A user may never watch another user's task",
	     NEEDS(&need_other_users), .faults = "permission:invert"),
	CASE(7, perfmon, "CAP_PERFMON alone opens the kernel, CPUs and tasks",
	     NEEDS(&need_cap_perfmon), .faults = "permission:invert"),
	CASE(8, sigtrap, "To send another user SIGTRAP also takes CAP_KILL",
	     NEEDS(&need_cap_perfmon, &need_other_users, &need_sigtrap_bit),
	     .faults = "permission:invert attr:sigtrap", .features = "sigtrap"),
	/* A CPU's slot is reserved first, and another case may hold them all. */
	CASE(9, kernel_breakpoint,
	     "CAP_PERFMON is not enough for a kernel breakpoint",
	     NEEDS(&need_cap_perfmon, &need_breakpoints), .exclusive = true,
	     .faults = "accept:EPERM", .features = "breakpoint"),
	CASE(10, locked_memory,
	     "A ring past the locked-memory budget is refused",
	     NEEDS(&need_ring_budget, &need_online_cpus),
	     .faults = "errno:EPERM", .features = "ring sysctl"),
	CASE(11, raw_fields,
	     "A user may read the fields of any tracepoint only at paranoid -1",
	     NEEDS(&need_sysctls, &need_tracepoints, &need_syscall_tracepoints),
	     .tracepoints = SWITCH_TRACEPOINT " " WRITE_TRACEPOINT,
	     .faults = "permission:invert", .features = "sysctl tracepoint"),
	CASE(12, probes, "A user may never make a kprobe or uprobe",
	     NEEDS(&need_sysctls, &need_uprobes), ACROSS(&in_kernel),
	     .faults = "permission:invert", .features = "kprobe uprobe"),
	CASE(13, addresses,
	     "A user may ask for kernel chains or patches up to paranoid 1",
	     NEEDS(&need_sysctls), ACROSS(&by_chain),
	     .faults = "permission:invert",
	     .features = "callchain sideband sysctl"),
};

SUITE(26, permission, "Refuse events to users who lack the privilege", cases,
      .kernel_files = "kernel/events/core.c", .features = "permission");

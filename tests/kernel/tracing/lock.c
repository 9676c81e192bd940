// SPDX-License-Identifier: GPL-2.0-only
/* What perf lock contention does: find who waits for which kernel lock. */
#include <sys/mman.h>
#include <unistd.h>

#include "arch/address.h"
#include "bpf/lock_flags.h"
#include "case/core.h"
#include "case/pacing.h"
#include "case/tasks.h"
#include "subject/bpf/watch.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/samples.h"
#include "subject/trace/contention.h"
#include "subject/trace/hits.h"
#include "util/clock.h"
#include "workloads/calls.h"

#include "lock_waits.skel.h"

#define BOTH_TRACEPOINTS BEGIN_TRACEPOINT " " END_TRACEPOINT
#define ROUNDS 3
#define AREA_SIZE ((size_t)4 << 20)
#define PAUSE_NS (500 * NSEC_PER_USEC)
/* It guards the list of tracepoints. */
#define GLOBAL_MUTEX "event_mutex"
/* No row may list this one, so that a close of it is the last. */
#define UNUSED_TRACEPOINT "sched/sched_kthread_stop"

static void add_begins(struct capture *capture, const struct workload *task,
		       const char *filter)
{
	capture_filtered(capture, hit_attr(tracepoint(BEGIN_TRACEPOINT)),
			 on_task(task->tid), filter);
}

/*
 * A filter for sleeps on the pipe's mutex, which also begins with a spell of
 * spinning. With PREEMPT_RT any spinlock that a task meets has the flags of a
 * mutex, so there it is the lock that the waiter meets most.
 */
static const char *mutex_sleeps(const struct contention *pipe)
{
	const struct tracepoint *begin = tracepoint(BEGIN_TRACEPOINT);
	struct capture *capture = capture_new();
	struct records hits;
	size_t most = 0;
	u64 lock = 0;

	add_begins(capture, pipe->waiter,
		   case_printf("flags == %d", CONTENDED_RT));
	for (int i = 0; i < ROUNDS; i++)
		contend(pipe);
	disable_event(capture_event(capture, 0));
	hits = capture_samples(capture);
	for_each_record(hit, hits) {
		const s64 met = field_number(begin, hit, "lock_addr");
		const size_t nr = hits_with(hits, begin, "lock_addr", met).nr;

		if (nr > most) {
			most = nr;
			lock = met;
		}
	}
	return case_printf("flags == %d || (flags == %d && lock_addr == %#llx)",
			   CONTENDED_MUTEX, CONTENDED_RT, lock);
}

static void test_mutex(void)
{
	const struct tracepoint *begin = tracepoint(BEGIN_TRACEPOINT);
	const struct tracepoint *end = tracepoint(END_TRACEPOINT);
	const struct contention *pipe = contention_new(workload_new());
	struct capture *capture = capture_new();
	const struct record *first, *last;
	struct records begins;
	u64 start, waited;

	add_begins(capture, pipe->waiter, mutex_sleeps(pipe));
	capture_filtered(capture, hit_attr(end), on_task(pipe->waiter->tid),
			 NULL);
	start = monotonic_ns();
	waited = contend(pipe);

	/* It begins anew each time that it wakes to find the mutex taken. */
	begins = hits_of(capture_samples(capture), begin);
	ASSERT_GT(begins.nr, 0);
	first = begins.at[0];
	last = ONLY(hits_with(capture_samples(capture), end, "lock_addr",
			      field_number(begin, first, "lock_addr")));
	EXPECT_EQ(field_number(end, last, "ret"), 0);
	EXPECT_BETWEEN(last->time - first->time, waited,
		       monotonic_ns() - start);
}

/* Checks that the waiter met one lock, in each round, and returns it. */
static u64 lock_of(struct records hits, const struct contention *pipe)
{
	const struct tracepoint *begin = tracepoint(BEGIN_TRACEPOINT);
	const struct records own = records_of_thread(hits, pipe->waiter->tid);
	s64 lock;

	ASSERT_GE(own.nr, ROUNDS);
	lock = field_number(begin, own.at[0], "lock_addr");
	EXPECT(address_fits(lock, true));
	EXPECT_EQ(hits_with(own, begin, "lock_addr", lock).nr, own.nr);
	EXPECT_EQ(records_of_thread(hits, pipe->holder->tid).nr, 0);
	return lock;
}

static void test_address(void)
{
	const struct contention *pipes[] = { contention_new(workload_new()),
					     contention_new(workload_new()) };
	struct capture *capture = capture_new();
	struct records hits;

	for (size_t i = 0; i < ARRAY_SIZE(pipes); i++) {
		const char *filter = mutex_sleeps(pipes[i]);

		add_begins(capture, pipes[i]->holder, filter);
		add_begins(capture, pipes[i]->waiter, filter);
	}
	for (size_t i = 0; i < ROUNDS * ARRAY_SIZE(pipes); i++)
		contend(pipes[i % ARRAY_SIZE(pipes)]);
	hits = capture_samples(capture);

	EXPECT_NE(lock_of(hits, pipes[0]), lock_of(hits, pipes[1]));
}

static void test_call_chain(void)
{
	struct perf_event_attr attr = hit_attr(tracepoint(BEGIN_TRACEPOINT));
	const struct contention *pipe = contention_new(workload_new());
	struct capture *capture = capture_new();
	struct records hits;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	capture_filtered(capture, attr, on_task(pipe->waiter->tid),
			 mutex_sleeps(pipe));
	contend(pipe);
	hits = capture_samples(capture);

	ASSERT_GT(hits.nr, 0);
	for_each_record(hit, hits) {
		const struct frames frames =
			frames_of(capture, hit, KERNEL_FRAMES);

		/* Not innermost: the code of the mutex is. */
		EXPECT_GT(frames_find(&frames, CHAIN(CONTENDING_FUNCTION)), 0);
	}
}

/* The kernel may preempt this, and then it holds the semaphore of its memory. */
static long keep_reading_mappings(long area)
{
	while (!shared->stop) {
		if (madvise((void *)area, AREA_SIZE, MADV_POPULATE_READ))
			return -errno;
	}
	return 0;
}

static long keep_changing_mappings(long unused UNUSED)
{
	do {
		if (munmap(NULL, getpagesize()))
			return -errno;
	} while (!shared->stop && sleep_for(PAUSE_NS) >= 0);
	return 0;
}

static long map_area(long unused UNUSED)
{
	return sys_result((long)mmap(NULL, AREA_SIZE, PROT_READ,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static bool has_samples(void *capture)
{
	return capture_samples(capture).nr;
}

/*
 * A writer waits for a reader. With PREEMPT_RT, it would meet another writer on
 * a plain rtmutex, which is also what a spinlock is there.
 */
static void test_semaphore(void)
{
	const struct tracepoint *begin = tracepoint(BEGIN_TRACEPOINT);
	struct workload *reader = workload_new(),
			*writer = workload_thread(reader);
	const long area = MUST(workload_do(reader, map_area, 0));
	struct capture *capture = capture_new();
	struct records hits;

	workload_pin(writer, workload_pin(reader, allowed_cpu(0)));
	workload_warm_up(writer, keep_changing_mappings);
	MUST(workload_do(writer, sleep_for, 1));
	add_begins(capture, writer,
		   case_printf("!(flags & %d) && flags != %d", CONTENDED_SPIN,
			       CONTENDED_RT));
	workload_start(reader, keep_reading_mappings, area);
	workload_start(writer, keep_changing_mappings, 0);
	workload_run_until(reader, 1, has_samples, capture);
	hits = capture_samples(capture);
	reader->shared->stop = 1;
	MUST(workload_wait(reader));
	MUST(workload_wait(writer));

	for_each_record(hit, hits)
		EXPECT_EQ(field_number(begin, hit, "flags") & ~CONTENDED_RT,
			  CONTENDED_WRITE);
	RETRY_IF_FEWER(hits.nr, 1);
}

/* Both take the mutex, and a last close keeps it through a grace period. */
static long open_and_close(long id)
{
	const struct perf_event_attr attr = tracepoint_id_attr((int)id);

	return try_open_event(&attr, on_task(0));
}

static long keep_opening(long id)
{
	long err = 0;

	while (!shared->stop && !err)
		err = open_and_close(id) ?: min(sleep_for(PAUSE_NS), 0L);
	return err;
}

static void probe_data_symbols(void)
{
	if (!kernel_address_of(GLOBAL_MUTEX))
		skip("kallsyms has no data symbols");
}

static const struct need need_data_symbols = {
	.name = "data_symbols",
	.summary = "the addresses of the kernel's variables",
	.remedy = "CONFIG_KALLSYMS_ALL=y",
	.implies = &need_kallsyms,
	.probe = probe_data_symbols,
};

static void test_global(void)
{
	const struct tracepoint *begin = tracepoint(BEGIN_TRACEPOINT);
	const u64 lock = kernel_address_of(GLOBAL_MUTEX);
	struct workload *holder = workload_new(), *waiter = workload_new();
	struct capture *capture = capture_new();
	struct records hits;

	add_begins(capture, waiter, case_printf("lock_addr == %#llx", lock));
	workload_start(waiter, keep_opening, begin->id);
	MUST(workload_do(holder, open_and_close,
			 MUST(tracepoint_id(UNUSED_TRACEPOINT))));
	waiter->shared->stop = 1;
	MUST(workload_wait(waiter));
	hits = capture_samples(capture);

	RETRY_IF_FEWER(hits.nr, 1);
	for_each_record(hit, hits) {
		EXPECT_EQ((u64)field_number(begin, hit, "lock_addr"), lock);
		EXPECT(field_number(begin, hit, "flags") & CONTENDED_ANY_MUTEX);
	}
}

/* BPF finds a tracepoint by its name, without tracefs. */
static void probe_lock_bpf(void)
{
	struct lock_waits_bpf *bpf = BPF_OPEN(lock_waits);
	int link;

	BPF_LOAD(bpf);
	link = bpf_raw_tracepoint_open("contention_end",
				       bpf_program__fd(bpf->progs.end_wait));
	if (link == -ENOENT)
		skip_unless_built("btf_trace_contention_end",
				  "no tracepoint " END_TRACEPOINT);
	close((int)MUST(link));
}

static const struct need need_lock_bpf = {
	.name = "lock_bpf",
	.summary = "BPF on the tracepoints of lock contention",
	.remedy = "Linux 5.19 or later",
	.implies = &need_bpf,
	.probe = probe_lock_bpf,
};

static struct lock_waits_bpf *total_waits(void)
{
	struct lock_waits_bpf *bpf = BPF_OPEN(lock_waits);

	BPF_SHARE_PID_NAMESPACE(bpf);
	BPF_LOAD(bpf);
	BPF_ATTACH(bpf);
	return bpf;
}

static void expect_waits(const struct lock_waits_bpf *bpf, size_t place,
			 struct contention *pipe, u64 rounds)
{
	const u64 start = monotonic_ns();
	u64 waited = 0;

	pipe->holds = &bpf->bss->holds;
	for (u64 i = 0; i < rounds; i++)
		waited += contend(pipe);
	expect_seen(bpf->obj, bpf->bss->waits[place], rounds);
	EXPECT_BETWEEN(bpf->bss->waited_ns[place], waited,
		       monotonic_ns() - start);
}

static void test_bpf(void)
{
	struct contention *pipe = contention_new(workload_new());
	struct lock_waits_bpf *bpf = total_waits();

	watch_thread(&bpf->bss->watch, pipe->waiter);
	watch_thread(&bpf->bss->watch, pipe->holder);
	expect_waits(bpf, 0, pipe, ROUNDS);
	EXPECT_EQ(bpf->bss->waits[1], 0);
}

static void test_bpf_cgroup(void)
{
	const struct cgroup *busy = cgroup_new(NULL), *calm = cgroup_new(NULL);
	struct contention *in_busy =
		contention_new(workload_new_in_cgroup(busy->fd));
	struct contention *in_calm =
		contention_new(workload_new_in_cgroup(calm->fd));
	const struct contention *outside = contention_new(workload_new());
	struct lock_waits_bpf *bpf = total_waits();

	watch_cgroup(&bpf->bss->watch, busy);
	watch_cgroup(&bpf->bss->watch, calm);
	contend(outside);
	expect_waits(bpf, 0, in_busy, ROUNDS);
	expect_waits(bpf, 1, in_calm, 1);
}

static const struct test_case cases[] = {
	CASE(1, mutex,
	     "A wait for a mutex has a begin and an end that enclose it",
	     NEEDS(&need_lock_tracepoints, &need_proc),
	     .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "alter:sample.raw alter:time=1"),
	CASE(2, address, "Contention names the waiting thread and its own lock",
	     NEEDS(&need_lock_tracepoints, &need_proc),
	     .tracepoints = BEGIN_TRACEPOINT,
	     .faults = "alter:tid alter:sample.raw=0xff"),
	CASE(3, call_chain,
	     "Contention has the kernel call chain of the waiter",
	     NEEDS(&need_lock_tracepoints, &need_kallsyms, &need_call_chains),
	     .tracepoints = BEGIN_TRACEPOINT,
	     .faults = "alter:sample.callchain attr:exclude_callchain_kernel=1",
	     .features = "callchain"),
	CASE(4, semaphore, "The flags of contention tell a writer's semaphore",
	     NEEDS(&need_lock_tracepoints), .tracepoints = BEGIN_TRACEPOINT,
	     .faults = "alter:sample.raw"),
	CASE(5, global,
	     "Contention on a global lock has its address in kallsyms",
	     NEEDS(&need_lock_tracepoints, &need_data_symbols),
	     .tracepoints = BEGIN_TRACEPOINT, .faults = "alter:sample.raw"),
	CASE(6, bpf, "BPF counts and times the waits of each thread",
	     NEEDS(&need_lock_bpf, &need_proc), .tracepoints = BOTH_TRACEPOINTS,
	     .faults =
		     "helper:ktime_get_ns raw-tp:contention_begin raw-tp:contention_end",
	     .features = "bpf"),
	CASE(7, bpf_cgroup, "BPF counts and times the waits of each cgroup",
	     NEEDS(&need_lock_bpf, &need_cgroup),
	     .tracepoints = BOTH_TRACEPOINTS,
	     .faults = "helper:get_current_cgroup_id",
	     .features = "bpf cgroup"),
};

SUITE(8, lock, "Trace lock contention", cases,
      .kernel_files = "include/trace/events/lock.h "
		      "kernel/locking "
		      "kernel/trace/trace_event_perf.c",
      .features = "tracepoint");

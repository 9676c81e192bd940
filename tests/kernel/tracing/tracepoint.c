// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints as perf events. */
#include <linux/aio_abi.h>
#include <sys/socket.h>
#include <unistd.h>

#include "arch/address.h"
#include "case/core.h"
#include "case/optional_calls.h"
#include "observe/cpus.h"
#include "subject/bpf/watch.h"
#include "subject/environment.h"
#include "subject/samples.h"
#include "subject/trace/hits.h"
#include "util/memory_file.h"
#include "util/mounts.h"
#include "util/seccomp.h"
#include "workloads/calls.h"
#include "workloads/spin.h"
#include "workloads/switching.h"
#include "workloads/syscall.h"

#include "flock_calls.skel.h"

/* BPF on a tracepoint can cost others their hits, so this is a rare one. */
#define FLOCK_TRACEPOINT "syscalls/sys_enter_flock"
#define SOFTIRQ_TRACEPOINT "irq/softirq_entry"
#define QUEUE_TRACEPOINT "workqueue/workqueue_queue_work"
#define EXECUTE_TRACEPOINT "workqueue/workqueue_execute_start"

#define MOST_PROGRAMS 64 /* on one tracepoint */
#define CALLS 25
#define PERIOD 5
#define BUFFER ((long)0x7654321000LL)
#define TIMEOUTS 2
#define TIMEOUTS_MAX 50
#define TIMER_SOFTIRQ 1
/* In the field common_flags. */
#define IN_SOFTIRQ 0x10

static long call_write(long nr)
{
	for (long i = 0; i < nr; i++)
		inline_syscall(SYS_write, BAD_FD + i, BUFFER + 8 * i, i * i);
	return 0;
}

static void test_fields(void)
{
	const struct tracepoint *enter = tracepoint(WRITE_TRACEPOINT);
	const struct perf_event_attr attr = tracepoint_attr(enter);
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);
	struct records hits;

	workload_do(task, call_write, CALLS);
	hits = capture_samples(capture);

	EXPECT_EQ(count_of(capture_event(capture, 0)), CALLS);
	ASSERT_EQ(hits.nr, CALLS);
	for (long i = 0; i < CALLS; i++) {
		const struct record *hit = hits.at[i];

		EXPECT_EQ(hit->tid, task->tid);
		EXPECT_EQ(field_number(enter, hit, "__syscall_nr"), SYS_write);
		EXPECT_EQ(field_number(enter, hit, "fd"), BAD_FD + i);
		EXPECT_EQ(field_number(enter, hit, "buf"), BUFFER + 8 * i);
		EXPECT_EQ(field_number(enter, hit, "count"), i * i);
	}
}

static struct event *count_hits(const char *name, const struct workload *task)
{
	const struct perf_event_attr attr =
		tracepoint_id_attr(tracepoint(name)->id);

	return open_event(&attr, on_task(task->tid));
}

static void test_count(void)
{
	struct workload *one = workload_new(), *other = workload_new();
	const struct event *of_one = count_hits(WRITE_TRACEPOINT, one);
	const struct event *of_other = count_hits(WRITE_TRACEPOINT, other);

	workload_start(one, call_write, 1000);
	workload_do(other, call_write, 300);
	workload_wait(one);
	workload_do(one, call_umask, CALLS);

	EXPECT_EQ(count_of(of_one), 1000);
	EXPECT_EQ(count_of(of_other), 300);
}

static void test_period(void)
{
	const struct tracepoint *enter = tracepoint(WRITE_TRACEPOINT);
	const struct perf_event_attr attr =
		sampling(tracepoint_attr(enter), PERIOD);
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);
	struct records hits;

	workload_do(task, call_write, CALLS);
	hits = capture_samples(capture);

	EXPECT_EQ(count_of(capture_event(capture, 0)), CALLS);
	XFAIL("first-period", ASSERT_EQ(hits.nr, CALLS / PERIOD));
	for (size_t i = 0; i < hits.nr; i++)
		EXPECT_EQ(field_number(enter, hits.at[i], "fd"),
			  BAD_FD + (i + 1) * PERIOD - 1);
}

static void test_filter(void)
{
	static const long passing[] = { 0, 16, 25, 49, 64 };
	const struct tracepoint *enter = tracepoint(WRITE_TRACEPOINT);
	struct workload *task = workload_new();
	struct capture *capture = capture_new();
	const struct event *event = capture_filtered(
		capture, tracepoint_attr(enter), on_task(task->tid),
		"count == 0 || (count > 9 && count <= 64 && !(count == 36))");
	struct records hits;

	workload_do(task, call_write, CALLS);
	hits = capture_samples(capture);

	EXPECT_EQ(count_of(event), ARRAY_SIZE(passing));
	ASSERT_EQ(hits.nr, ARRAY_SIZE(passing));
	for (size_t i = 0; i < hits.nr; i++)
		EXPECT_EQ(field_number(enter, hits.at[i], "count"), passing[i]);
}

static void test_filter_inherit(void)
{
	struct perf_event_attr attr =
		tracepoint_id_attr(tracepoint(WRITE_TRACEPOINT)->id);
	struct workload *parent = workload_new(), *named, *unnamed;
	const struct event *event;

	attr.inherit = 1;
	event = open_event(&attr, on_task(parent->tid));
	named = workload_fork(parent);
	unnamed = workload_fork(parent);
	ASSERT_OK(try_set_filter(event, case_printf("comm ~ \"%.12s*\"",
						    name_uniquely(named))));

	workload_do(parent, call_write, 1);
	workload_do(unnamed, call_write, 2);
	workload_do(named, call_write, CALLS);
	EXPECT_EQ(count_of(event), CALLS);
}

/* clang-format off */
static const char *const malformed[] = {
	"", " ", "!", "()", "count", "count ==", "== 1", "count = 1", "count !",
	"count == 1)", "(count == 1", ")count == 1(", "((count == 1) || (fd == 1)",
	"count == 1 fd == 1", "count == 1 & fd == 1", "count == 1 | fd == 1",
	"count == 1 (fd == 1)", "count == 1 && ()", "&& count == 1", "count == 1 !",
	"count == 1 && || fd == 1", "count == 1 && no_such_field == 1",
	"count == -1", "count == 1x", "count == 08", "count == fd", "count ~ 1",
	"count == 18446744073709551616", "common_pid == 9223372036854775808",
	"common_pid == -", "COMM == 1", "COMM == a", "COMM < 'a'", "COMM & 'a'",
	"COMM == 'a", "COMM == \"a'", "COMM == CPUS{0}", "CPU < CPUS{0}",
	"CPU & CPUS", "CPU & CPUS{", "CPU & CPUS{}", "CPU & CPUS{1-0}",
	"CPU & CPUS{99999999}", "count.function == no_such_function",
	"count.function == 1", "count.function == 1x", "count.function < schedule",
	"common_flags.function == schedule", "count.nothing == 1",
	"count.function == 0x0000000000000000000001", "(count == 1) (fd == 1)",
};
/* clang-format on */

static void test_bad_filter(void)
{
	struct workload *task = workload_new();
	const struct event *event = count_hits(WRITE_TRACEPOINT, task);

	EXPECT_ERRNO(try_set_filter(event, "no_such_field == 1"), EINVAL);
	EXPECT_ERRNO(try_set_filter(event, "count <> 1"), EINVAL);
	EXPECT_ERRNO(try_set_filter(event, "count == \"text\""), EINVAL);
	/* For some of these, the parser's own codes leak out as errors. */
	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++) {
		if (!try_set_filter(event, malformed[i]))
			FAIL("the filter \"%s\" was accepted", malformed[i]);
	}
	/* Each is one longer than the longest. */
	EXPECT_ERRNO(try_set_filter(event, case_printf("fd == %024d", 1)),
		     EINVAL);
	EXPECT_ERRNO(try_set_filter(event, case_printf("COMM == '%256s'", "")),
		     EINVAL);
	EXPECT_ERRNO(try_set_filter(event, case_printf("%*s", getpagesize(),
						       "fd == 1")),
		     EINVAL);
	EXPECT_ERRNO(try_set_filter(event, NULL), EFAULT);
	workload_do(task, call_write, CALLS);
	EXPECT_EQ(count_of(event), CALLS);

	EXPECT_OK(try_set_filter(
		event,
		case_printf("%*s", getpagesize() - 1,
			    case_printf("count == %023d || COMM == '%255s'", 1,
					""))));
	EXPECT_ERRNO(try_set_filter(event, "count > 1"), EEXIST);
	workload_do(task, call_write, CALLS);
	EXPECT_EQ(count_of(event), CALLS + 1);
}

static void test_cut_filter(void)
{
	const char *const cut[] = { "fd > 1 &&", "fd > 1 || ", "fd > 1 || !" };
	const struct event *event =
		count_hits(WRITE_TRACEPOINT, workload_new());

	EXPECT_ERRNO(try_set_filter(event, "fd"), EINVAL);
	for (size_t i = 0; i < ARRAY_SIZE(cut); i++) {
		if (!try_set_filter(event, cut[i]))
			FAIL("the filter \"%s\" was accepted", cut[i]);
	}
	EXPECT_OK(try_set_filter(event, "fd > 1"));
}

static long call_flock(long nr)
{
	for (long i = 0; i < nr; i++)
		inline_syscall(SYS_flock, BAD_FD + i, 0, 0);
	return 0;
}

/* Only on an event that counts: on one that samples, this can crash 6.10. */
static struct flock_calls_bpf *open_flock_calls(void)
{
	struct flock_calls_bpf *bpf = BPF_OPEN(flock_calls);

	bpf->rodata->narrow_kernel = kernel_word_size() == sizeof(u32);
	return bpf;
}

static void test_set_bpf(void)
{
	struct workload *task = workload_new();
	const struct event *event = count_hits(FLOCK_TRACEPOINT, task);
	struct flock_calls_bpf *bpf = open_flock_calls();

	BPF_SHARE_PID_NAMESPACE(bpf);
	BPF_LOAD(bpf);
	watch_thread(&bpf->bss->watch, task);
	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.of_another_type), EINVAL);
	ASSERT_OK(try_set_bpf(event, bpf->progs.add_up));
	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.do_nothing), EEXIST);
	workload_do(task, call_flock, CALLS);

	expect_seen(bpf->obj, bpf->bss->calls, CALLS);
	EXPECT_EQ(bpf->bss->sum_of_fds,
		  (u64)CALLS * BAD_FD + CALLS * (CALLS - 1) / 2);
	EXPECT_EQ(count_of(event), CALLS);
}

static void test_query_bpf(void)
{
	struct workload *task = workload_new();
	const struct event *first = count_hits(FLOCK_TRACEPOINT, task);
	struct event *second = count_hits(FLOCK_TRACEPOINT, task);
	struct flock_calls_bpf *bpf = open_flock_calls();
	struct perf_event_query_bpf *small = case_alloc(
		1, sizeof(*small) + (MOST_PROGRAMS + 1) * sizeof(u32));

	BPF_LOAD(bpf);
	MUST(try_set_bpf(first, bpf->progs.add_up));
	MUST(try_set_bpf(second, bpf->progs.do_nothing));
	EXPECT_EQ(times_listed(first, bpf->progs.add_up), 1);
	EXPECT_EQ(times_listed(first, bpf->progs.do_nothing), 1);

	small->ids_len = 1;
	EXPECT_ERRNO(try_ioctl(first, PERF_EVENT_IOC_QUERY_BPF, (long)small),
		     ENOSPC);
	EXPECT_GE(small->prog_cnt, 2);
	small->ids_len = MOST_PROGRAMS + 1;
	EXPECT_ERRNO(try_ioctl(first, PERF_EVENT_IOC_QUERY_BPF, (long)small),
		     E2BIG);
	EXPECT_ERRNO(try_ioctl(first, PERF_EVENT_IOC_QUERY_BPF, 0), EFAULT);

	close_event(second);
	EXPECT_EQ(times_listed(first, bpf->progs.add_up), 1);
	EXPECT_EQ(times_listed(first, bpf->progs.do_nothing), 0);
}

/* A socket's timeout is on the timer wheel, which a softirq turns. */
static long time_out(long unused UNUSED)
{
	const struct timeval shortest = { .tv_usec = 1 };
	int ends[2];
	char byte;

	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) ||
	    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &shortest,
		       sizeof(shortest)))
		return -errno;
	recv(ends[0], &byte, 1, 0);
	close(ends[0]);
	close(ends[1]);
	return 0;
}

/* The last of @hits on the CPU of @mark, before it, or NULL. */
static const struct record *last_before(struct records hits,
					const struct record *mark)
{
	const struct record *last = NULL;

	for_each_record(hit, records_before(hits, mark)) {
		if (hit->cpu == mark->cpu)
			last = hit;
	}
	return last;
}

/*
 * One kernel writes no sample while certain other tasks run, so only softirqs in
 * a spinner of ours, or in the kernel's own threads for them, are sampled.
 */
#define IN_KNOWN_TASK \
	"(COMM == \"%s\" || COMM ~ \"ksoftirqd/*\" || COMM ~ \"ktimers/*\")"

static void test_softirq(void)
{
	const struct tracepoint *entry = tracepoint(SOFTIRQ_TRACEPOINT);
	const struct tracepoint *waking = tracepoint(WAKING_TRACEPOINT);
	const struct cpus online = cpus_online();
	struct workload *task = workload_new(), *spinner = workload_new();
	const int cpu =
		workload_pin(spinner, workload_pin(task, allowed_cpu(0)));
	const char *known = case_printf(IN_KNOWN_TASK, name_uniquely(spinner));
	const char *woken = case_printf("comm == \"%s\" && common_flags & %d",
					name_uniquely(task), IN_SOFTIRQ);
	struct capture *capture = capture_new(), *anywhere = capture_new();
	const struct event *of_entries, *of_wakes;
	struct records hits, entries;
	u64 timeouts = 0, wakes = 0, since = 0;

	/* An idle CPU would hand its timers to another. */
	workload_start(spinner, hot_loop, 0);
	capture->log.keep = keep_any_task;
	of_entries = capture_filtered(capture, hit_attr(entry), on_cpu(cpu),
				      case_printf("vec == %d && %s",
						  TIMER_SOFTIRQ, known));
	of_wakes = capture_filtered(capture, hit_attr(waking), on_cpu(cpu),
				    case_printf("%s && %s", woken, known));
	for_each_cpu(each, &online)
		capture_filtered(anywhere, tracepoint_id_attr(waking->id),
				 on_cpu(each), woken);
	for (; count_of(of_wakes) < TIMEOUTS && timeouts < TIMEOUTS_MAX;
	     timeouts++)
		MUST(workload_do(task, time_out, 0));
	disable_event(of_wakes);
	disable_event(of_entries);
	workload_stop(spinner);
	hits = capture_samples(capture);
	entries = hits_of(hits, entry);

	for (size_t i = 0; i < anywhere->nr_rings; i++)
		wakes += count_of(capture_event(anywhere, i));
	EXPECT_EQ(wakes, timeouts);
	EXPECT_EQ(hits_with(entries, entry, "vec", TIMER_SOFTIRQ).nr,
		  entries.nr);
	ASSERT_EQ(entries.nr, count_of(of_entries));
	ASSERT_EQ(hits_of(hits, waking).nr, count_of(of_wakes));
	/* Each timeout has a softirq of its own, which runs in one task. */
	for_each_record(wake, hits_of(hits, waking)) {
		const struct record *cause = last_before(entries, wake);

		ASSERT_PTR(cause);
		EXPECT_GT(cause->time, since);
		EXPECT_EQ(cause->tid, wake->tid);
		since = wake->time;
	}
	RETRY_IF_FEWER(count_of(of_wakes), TIMEOUTS,
		       "the timeouts ended in other tasks");
}

/* Each asynchronous fsync is one item of work. */
static long sync_in_background(long nr)
{
	static aio_context_t context;
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_FSYNC,
				.aio_fildes = memory_file("synced") };
	struct iocb *requests[] = { &request };
	struct io_event done;

	if (!context && syscall(SYS_io_setup, 1, &context))
		return -errno;
	for (long i = 0; i < nr; i++) {
		if (syscall(SYS_io_submit, context, 1, requests) < 0 ||
		    syscall(SYS_io_getevents, context, 1, 1, &done, NULL) < 0)
			return -errno;
	}
	return 0;
}

static void probe_aio(void)
{
	/* No context has this id. */
	const long err = seccomp_kills(SYS_io_destroy) ?
				 -ENOSYS :
				 sys_result(syscall(SYS_io_destroy, 0));
	long in_use, limit;

	if (err == -ENOSYS || err == -EPERM)
		skip("asynchronous I/O is missing, or hidden by a seccomp filter");
	if (err != -EINVAL)
		MUST(err);
	if (!sysctl_read("fs/aio-nr", &in_use) &&
	    !sysctl_read("fs/aio-max-nr", &limit) && in_use >= limit)
		skip("fs.aio-max-nr is used up");
}

static const struct need need_aio = {
	.name = "aio",
	.summary = "the asynchronous I/O system calls",
	.remedy =
		"CONFIG_AIO=y; allow io_setup and its kin in seccomp; raise fs.aio-max-nr",
	.probe = probe_aio,
};

/* Interrupts queue work too, in whichever task they find. */
#define QUEUED_BY_TASK "!(common_flags & 0x18)"

static struct perf_event_attr with_user_state(struct perf_event_attr attr)
{
	attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
			    PERF_SAMPLE_CALLCHAIN;
	attr.sample_regs_user = 1;
	attr.sample_stack_user = sizeof(u64);
	attr.exclude_callchain_kernel = 1;
	return attr;
}

/* A thread of the kernel has none. */
static void expect_no_user_state(const struct record *hit)
{
	EXPECT_EQ(hit->sample.regs_user.abi, PERF_SAMPLE_REGS_ABI_NONE);
	EXPECT_EQ(hit->sample.stack_reserved, 0);
	EXPECT_EQ(hit->sample.callchain.nr, 0);
}

static void test_workqueue(void)
{
	const struct tracepoint *queue = tracepoint(QUEUE_TRACEPOINT);
	const struct tracepoint *execute = tracepoint(EXECUTE_TRACEPOINT);
	const struct cpus online = cpus_online();
	struct workload *task = workload_new();
	struct capture *trial = capture_new(), *capture = capture_new();
	struct records hits, queued;
	const char *ours;

	/* Learn which function does the work, so as to record no other. */
	MUST(workload_do(task, sync_in_background, 1));
	capture_filtered(trial, hit_attr(queue), on_task(task->tid),
			 QUEUED_BY_TASK);
	MUST(workload_do(task, sync_in_background, 1));
	ours = case_printf("function == %#llx",
			   field_number(queue, ONLY(capture_samples(trial)),
					"function"));

	capture->log.keep = keep_any_task;
	capture_filtered(capture, hit_attr(queue), on_task(task->tid), ours);
	for_each_cpu(cpu, &online)
		capture_filtered(capture, with_user_state(hit_attr(execute)),
				 on_cpu(cpu), ours);
	MUST(workload_do(task, sync_in_background, CALLS));
	hits = capture_samples(capture);
	queued = hits_of(hits, queue);

	ASSERT_EQ(queued.nr, CALLS);
	for (size_t i = 0; i < CALLS; i++) {
		const struct records runs = records_after(
			hits_with(hits, execute, "work",
				  field_number(queue, queued.at[i], "work")),
			queued.at[i]);

		ASSERT_GT(runs.nr, 0);
		EXPECT_NE(runs.at[0]->tid, task->tid);
		expect_no_user_state(runs.at[0]);
		/* An item's memory is used again, so the order matters. */
		if (queued.at[i + 1])
			EXPECT_LE(runs.at[0]->time, queued.at[i + 1]->time);
	}
}

static void test_weighted(void)
{
	const struct tracepoint *runtime = tracepoint(RUNTIME_TRACEPOINT);
	struct perf_event_attr attr = tracepoint_attr(runtime);
	struct workload *task = workload_new();
	struct capture *capture = capture_new();
	u64 sum = 0;

	attr.sample_type |= PERF_SAMPLE_PERIOD;
	/* On its way to the gate, the task could be counted before there is a ring. */
	capture_filtered(capture, attr, on_task(task->tid), NULL);
	workload_do(task, block_briefly, TIMEOUTS);
	disable_event(capture_event(capture, 0));
	for_each_record(hit, capture_samples(capture)) {
		ASSERT_EQ(hit->sample.period,
			  field_number(runtime, hit, "runtime"));
		sum += hit->sample.period;
	}
	EXPECT_GT(sum, capture_samples(capture).nr);
	/* What another task accounts for ours reaches only events on a CPU. */
	EXPECT_EQ(sum, count_of(capture_event(capture, 0)));
}

static const struct test_case cases[] = {
	CASE(1, fields,
	     "A system call tracepoint carries the arguments of each call",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .faults = "alter:sample.raw period:double count:double",
	     .features = "sampling"),
	CASE(2, count, "A tracepoint counts the hits of its own task alone",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .faults = "count:plus-one open:pid", .features = "counting"),
	CASE(3, period, "A tracepoint with a period samples every fifth hit",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .fixed_by = "afe5960dc208", .fixed_in = "6.13-rc1",
	     .faults = "period:double attr:sample_period=1",
	     .features = "sampling"),
	CASE(4, filter,
	     "A filter on fields decides what is counted and sampled",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .faults = "ioctl:SET_FILTER", .features = "filter ioctl"),
	CASE(5, filter_inherit,
	     "A filter on the task's name binds children too",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .faults = "ioctl:SET_FILTER attr:inherit",
	     .features = "filter inherit ioctl"),
	CASE(6, bad_filter,
	     "A bad or second filter is refused and changes nothing",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .faults =
		     "ioctl:SET_FILTER errno:EINVAL errno:EEXIST errno:EFAULT",
	     .features = "filter ioctl"),
	CASE(7, set_bpf, "A BPF program on a tracepoint event reads each hit",
	     NEEDS(&need_flock, &need_syscall_tracepoints, &need_bpf,
		   &need_proc),
	     .tracepoints = FLOCK_TRACEPOINT,
	     .faults = "ioctl:SET_BPF errno:EEXIST count:zero",
	     .features = "bpf ioctl"),
	CASE(8, query_bpf, "A query lists the BPF programs on a tracepoint",
	     NEEDS(&need_flock, &need_syscall_tracepoints, &need_bpf),
	     .tracepoints = FLOCK_TRACEPOINT,
	     .faults = "ioctl:QUERY_BPF ioctl:SET_BPF errno:ENOSPC",
	     .features = "bpf ioctl"),
	CASE(9, softirq, "The softirq that ends a timeout is traced on its CPU",
	     NEEDS(&need_tracepoints, &need_cpu_wide, &need_online_cpus,
		   &need_fine_clock),
	     .exclusive = true,
	     .tracepoints = SOFTIRQ_TRACEPOINT " " WAKING_TRACEPOINT,
	     .faults =
		     "alter:sample.raw ioctl:SET_FILTER drop:SAMPLE thin:SAMPLE"),
	CASE(10, workqueue,
	     "Work that a task queues is traced in a kernel worker",
	     NEEDS(&need_tracepoints, &need_cpu_wide, &need_online_cpus,
		   &need_aio, &need_fine_clock),
	     .tracepoints = QUEUE_TRACEPOINT " " EXECUTE_TRACEPOINT,
	     .faults = "alter:sample.raw alter:time=1",
	     .features = "callchain"),
	CASE(11, weighted,
	     "A hit that counts many is one sample with that period",
	     NEEDS(&need_tracepoints, &need_fine_clock),
	     .tracepoints = RUNTIME_TRACEPOINT,
	     .faults = "alter:sample.period count:double thin:SAMPLE",
	     .features = "sampling"),
	CASE(12, cut_filter, "A filter that ends with an operator is refused",
	     NEEDS(&need_syscall_tracepoints), .tracepoints = WRITE_TRACEPOINT,
	     .faults = "ioctl:SET_FILTER", .features = "filter"),
};

SUITE(5, tracepoint, "Trace with tracepoints", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/trace/trace_event_perf.c "
		      "kernel/trace/trace_events_filter.c",
      .features = "tracepoint");

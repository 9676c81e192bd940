// SPDX-License-Identifier: GPL-2.0-only
/* Probes on kernel functions. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "case/core.h"
#include "subject/bpf/watch.h"
#include "subject/environment.h"
#include "subject/port.h"
#include "subject/scratch.h"
#include "subject/trace/hits.h"
#include "subject/trace/probe.h"
#include "util/file.h"
#include "workloads/calls.h"

#include "probe_gate.skel.h"

#define CALLS 25
#define OFFSETS 24
/* It never sleeps, so a return probe cannot run out of instances. */
#define UMASK SYSCALL_FUNCTION("umask")
/* On the blacklist, since the handler of a kprobe's own trap may call it. */
#define FORBIDDEN "atomic_notifier_call_chain"

/* A system call's function gets the saved registers. */
#define SECOND_ARGUMENT (ARCH_SAVED_SECOND * sizeof(long))
#define THIRD_ARGUMENT (ARCH_SAVED_THIRD * sizeof(long))

static void test_count(void)
{
	const struct perf_event_attr attr = kprobe_attr(UMASK);
	struct workload *task = workload_new(), *other = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));

	workload_do(task, call_umask, CALLS);
	workload_do(other, call_umask, CALLS);
	EXPECT_EQ(count_of(event), CALLS);
}

static void test_return(void)
{
	struct perf_event_attr attr = sampling(kprobe_attr(UMASK), 1);
	struct workload *task = workload_new();
	struct capture *capture;
	struct records hits;

	attr.config = PROBE_ON_RETURN;
	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = BIT_ULL(RESULT_REGISTER);
	workload_do(task, call_umask, 1);
	capture = capture_task(&attr, task);
	workload_do(task, call_umask, CALLS);
	hits = capture_samples(capture);

	ASSERT_EQ(hits.nr, CALLS);
	for (size_t i = 0; i < CALLS; i++) {
		const struct words *regs = &hits.at[i]->sample.regs_intr.values;

		ASSERT_EQ(regs->nr, 1);
		EXPECT_EQ(regs->at[0], max(i, (size_t)1));
	}
}

DIMENSION(empty_name, CHOICE(false), CHOICE(true));

static void test_twice(void)
{
	const struct perf_event_attr by_name = kprobe_attr(UMASK);
	struct perf_event_attr by_address =
		kprobe_attr(setting_of(&empty_name) ? "" : NULL);
	struct workload *task = workload_new();
	struct event *first, *second;

	by_address.kprobe_addr = kernel_address_of(UMASK);
	first = open_event(&by_name, on_task(task->tid));
	second = open_event(&by_address, on_task(task->tid));
	workload_do(task, call_umask, CALLS);
	EXPECT_EQ(count_of(first), CALLS);
	EXPECT_EQ(count_of(second), CALLS);

	close_event(first);
	workload_do(task, call_umask, CALLS);
	EXPECT_EQ(count_of(second), 2 * CALLS);
}

static bool is_listed(const struct dynamic_probe *probe)
{
	struct strbuf *list = case_strbuf();

	MUST(file_read(tracefs_root(), "kprobe_events", list));
	return strstr(strbuf_str(list), probe->name);
}

static int remove_probe(const struct dynamic_probe *probe)
{
	return file_append(tracefs_root(), "kprobe_events",
			   case_printf("-:%s\n", probe->name));
}

static void test_lifetime(void)
{
	struct workload *task = workload_new();
	struct perf_event_attr attr;
	struct dynamic_probe probe;
	struct event *event;

	ASSERT_OK(define_probe(&probe, 'p', UMASK));
	ASSERT(is_listed(&probe));
	attr = tracepoint_id_attr(dynamic_tracepoint(probe.name)->id);
	event = open_event(&attr, on_task(task->tid));
	EXPECT_ERRNO(remove_probe(&probe), EBUSY);
	workload_do(task, call_umask, CALLS);
	EXPECT_EQ(count_of(event), CALLS);

	close_event(event);
	EXPECT_OK(remove_probe(&probe));
	EXPECT(!is_listed(&probe));
	EXPECT_ERRNO(tracepoint_id(probe.name), ENOENT);
}

static int functions_named(const char *name)
{
	const char *line = case_printf(" t %s\n", name);
	struct strbuf *symbols = case_strbuf();
	int nr = 0;

	MUST(file_read(AT_FDCWD, "/proc/kallsyms", symbols));
	for (const char *at = symbols->data; (at = strstr(at, line)); at++)
		nr++;
	return nr;
}

/* Defining does not arm a probe, so this is safe on a kernel that fails it. */
static void test_refused(void)
{
	/* Only a return probe has instances, from 1 to 4096. */
	const char *const kinds[] = { "p1", "r0", "r4097", "r1x" };
	const struct perf_event_attr long_name =
		kprobe_attr(case_printf("%0999d", 0));
	struct dynamic_probe probe;

	EXPECT_OK(define_probe(&probe, 'p', "blocking_notifier_call_chain"));
	EXPECT(is_listed(&probe));
	ASSERT_NE(kernel_address_of(FORBIDDEN), 0);
	EXPECT_ERRNO(define_probe(&probe, 'p', FORBIDDEN), EINVAL);
	EXPECT(!is_listed(&probe));
	if (functions_named("type_show") > 1)
		EXPECT_LT(define_probe(&probe, 'p', "type_show"), 0);
	/* ENOENT or EINVAL, by version. */
	EXPECT_LT(define_probe(&probe, 'p', unique_name()), 0);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		EXPECT_ERRNO(
			write_dynamic_events(case_printf("%s:%s %s\n", kinds[i],
							 probe.name, UMASK)),
			EINVAL);
	EXPECT_ERRNO(append_probe(&probe, 'r', UMASK "+20"), EINVAL);
	EXPECT_ERRNO(append_probe(&probe, 'p', UMASK " $stack9999"), EINVAL);
	EXPECT(!is_listed(&probe));
	EXPECT_ERRNO(try_open_event(&long_name, on_task(0)), E2BIG);
}

static const struct tracepoint *add_probe(struct capture *capture,
					  const struct workload *task,
					  char kind, const char *definition)
{
	const struct tracepoint *defined;
	struct dynamic_probe probe;

	ASSERT_OK(define_probe(&probe, kind, definition));
	defined = dynamic_tracepoint(probe.name);
	capture_filtered(capture, hit_attr(defined), on_task(task->tid), NULL);
	return defined;
}

static void test_result(void)
{
	struct workload *task = workload_new();
	struct capture *capture = capture_new();
	const struct tracepoint *leave;

	workload_do(task, call_umask, CALLS);
	leave = add_probe(capture, task, 'r', UMASK " old=$retval:u32");
	workload_do(task, call_umask, 1);
	EXPECT_EQ(field_number(leave, ONLY(capture_samples(capture)), "old"),
		  CALLS);
}

static void test_path(void)
{
	const struct tracepoint *enter = tracepoint(ENTER_TRACEPOINT);
	const struct tracepoint *leave = tracepoint(EXIT_TRACEPOINT);
	const char *opens = case_printf("id == %d", SYS_openat);
	struct workload *task = workload_new();
	struct capture *capture = capture_new();
	const struct tracepoint *inside;
	struct records hits;

	capture_filtered(capture, hit_attr(enter), on_task(task->tid), opens);
	inside = add_probe(
		capture, task, 'p',
		case_printf(
			"%s path=+0(+%zu($arg1)):ustring flags=+%zu($arg1):s%d",
			SYSCALL_FUNCTION("openat"), SECOND_ARGUMENT,
			THIRD_ARGUMENT, __LONG_WIDTH__));
	capture_filtered(capture, hit_attr(leave), on_task(task->tid), opens);
	workload_do(task, open_missing, 1);
	hits = capture_samples(capture);

	ASSERT_EQ(hits.nr, 3);
	EXPECT_EQ(syscall_argument(enter, hits.at[0], 2), MISSING_FLAGS);
	EXPECT_STREQ(field_string(inside, hits.at[1], "path"), MISSING_PATH);
	EXPECT_EQ(field_number(inside, hits.at[1], "flags"), MISSING_FLAGS);
	EXPECT_EQ(field_number(leave, hits.at[2], "ret"), -ENOENT);
}

static long set_umask(long mask)
{
	return umask(mask);
}

static void test_points(void)
{
	const char *const second = SYSCALL_FUNCTION("openat");
	struct workload *task = workload_new();
	struct perf_event_attr attr;
	struct dynamic_probe probe;

	ASSERT_OK(define_probe(&probe, 'p', UMASK));
	ASSERT_OK(append_probe(&probe, 'p', second));
	/* Those that are not the start of an instruction are refused. */
	for (int offset = 1; offset < OFFSETS; offset++)
		append_probe(&probe, 'p', case_printf("%s+%d", UMASK, offset));
	attr = tracepoint_id_attr(MUST(tracepoint_id(probe.name)));
	for (int opens = 1; opens >= 0; opens--) {
		struct event *event = open_event(&attr, on_task(task->tid));

		workload_do(task, open_missing, 1);
		EXPECT_EQ(count_of(event), opens);
		workload_do(task, set_umask, 052);
		EXPECT_GT(count_of(event), opens + 1);
		EXPECT_EQ(workload_do(task, set_umask, 0), 052);
		close_event(event);
		EXPECT_ERRNO(append_probe(&probe, '-', second),
			     opens ? 0 : ENOENT);
	}
}

static void test_busy_points(void)
{
	const char *const second = SYSCALL_FUNCTION("openat");
	struct workload *task = workload_new();
	struct perf_event_attr attr;
	struct dynamic_probe probe;
	const struct event *event;

	ASSERT_OK(define_probe(&probe, 'p', UMASK));
	attr = tracepoint_id_attr(MUST(tracepoint_id(probe.name)));
	event = open_event(&attr, on_task(task->tid));
	ASSERT_OK(append_probe(&probe, 'p', second));
	workload_do(task, open_missing, 1);
	workload_do(task, call_umask, CALLS);
	EXPECT_EQ(count_of(event), 1 + CALLS);
	XFAIL("busy-point",
	      EXPECT_ERRNO(append_probe(&probe, '-', second), EBUSY));
}

DIMENSION(named, CHOICE(false), CHOICE(true, &need_dynamic_events));

/* The probe is our own, so no one else loses the hits that BPF drops. */
static void test_bpf(void)
{
	struct workload *task = workload_new();
	struct probe_gate_bpf *bpf = BPF_OPEN(probe_gate);
	struct perf_event_attr attr = kprobe_attr(UMASK);
	struct dynamic_probe probe;
	const struct event *event;

	if (setting_of(&named)) {
		MUST(define_probe(&probe, 'p', UMASK));
		attr = tracepoint_id_attr(dynamic_tracepoint(probe.name)->id);
	}
	event = open_event(&attr, on_task(task->tid));
	BPF_SHARE_PID_NAMESPACE(bpf);
	BPF_LOAD(bpf);
	watch_thread(&bpf->bss->watch, task);
	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.tracepoint_gate), EINVAL);
	ASSERT_OK(try_set_bpf(event, bpf->progs.gate));
	EXPECT_ERRNO(try_set_bpf(event, bpf->progs.gate), EEXIST);
	/* The query is only for events of the tracepoint type. */
	if (setting_of(&named))
		EXPECT_EQ(times_listed(event, bpf->progs.gate), 1);

	workload_do(task, call_umask, CALLS);
	EXPECT_EQ(count_of(event), 0);
	bpf->bss->keeps_hits = true;
	workload_do(task, call_umask, CALLS);
	expect_seen(bpf->obj, bpf->bss->calls, 2L * CALLS);
	EXPECT_EQ(count_of(event), CALLS);
}

static const struct test_case cases[] = {
	CASE(1, count, "A kprobe counts the calls of its own task",
	     NEEDS(&need_kprobes), .faults = "count:plus-one open:pid"),
	CASE(2, return, "A kretprobe samples the register of each result",
	     NEEDS(&need_kprobes),
	     .faults = "attr:config alter:sample.regs_intr",
	     .features = "sampling"),
	CASE(3, twice, "Kprobes by name and by address share one place",
	     ACROSS(&empty_name), NEEDS(&need_kprobes, &need_kallsyms),
	     .faults = "count:half attr:config1 attr:config2"),
	CASE(4, lifetime,
	     "A named kprobe is listed, counts, and goes once closed",
	     NEEDS(&need_kprobes, &need_dynamic_events),
	     .faults = "count:plus-one tracefs:kprobe_events"),
	CASE(5, refused,
	     "A kprobe on a forbidden or unknown function is refused",
	     NEEDS(&need_kprobes, &need_dynamic_events, &need_kallsyms),
	     .faults = "tracefs:dynamic_events"),
	CASE(6, result, "A named kretprobe fetches the result of its function",
	     NEEDS(&need_kprobes, &need_dynamic_events),
	     .faults = "alter:sample.raw"),
	CASE(7, path, "A kprobe fetches the path of a traced open",
	     NEEDS(&need_native, &need_kprobes, &need_dynamic_events),
	     .tracepoints = ENTER_TRACEPOINT " " EXIT_TRACEPOINT,
	     .faults = "alter:sample.raw"),
	CASE(8, bpf,
	     "BPF on a kprobe is listed, and decides what its event counts",
	     NEEDS(&need_kprobes, &need_bpf, &need_proc), ACROSS(&named),
	     .faults = "ioctl:SET_BPF ioctl:QUERY_BPF count:plus-one",
	     .features = "bpf"),
	CASE(9, points,
	     "One event has points in two functions and on each instruction",
	     NEEDS(&need_native, &need_kprobes, &need_dynamic_events),
	     .faults = "count:plus-one"),
	CASE(10, busy_points,
	     "An open event gains a point, and cannot lose one",
	     NEEDS(&need_native, &need_kprobes, &need_dynamic_events),
	     .faults = "count:plus-one"),
};

SUITE(11, kprobe, "Probe kernel functions", cases,
      .kernel_files = "kernel/trace/trace_kprobe.c "
		      "kernel/kprobes.c "
		      "kernel/trace/trace_event_perf.c",
      .features = "kprobe");

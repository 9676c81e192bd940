// SPDX-License-Identifier: GPL-2.0-only
/* A program does under a uprobe what it does without one. */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "case/core.h"
#include "kernel/probes/place.h"
#include "subject/trace/probe.h"

#define CALLS 3
#define VALUE 42

/* The compiler would put other instructions first. */
__asm__(".pushsection .text\n"
	".balign 16\n"
	"probed_tail_call: " ARCH_EMULATED ARCH_JUMP " probed_load\n"
	"probed_load: " ARCH_LOAD ARCH_RETURN ".popsection");

__attribute__((visibility("hidden"))) ARCH_IN_REGISTERS long probed_load(
	const long *address);
__attribute__((visibility("hidden"))) ARCH_IN_REGISTERS long probed_tail_call(
	const long *address);

static DEFINE_SHARED(u64, signal_ip);

static long *guarded;
static sigjmp_buf after_break;

static void handle(int signo, siginfo_t *info UNUSED, void *context)
{
	own_shared(signal_ip) =
		ARCH_SIGNAL_IP(((ucontext_t *)context)->uc_mcontext);
	if (signo == ARCH_BREAK_SIGNAL)
		siglongjmp(after_break, 1);
	mprotect(guarded, 1, PROT_READ);
}

static long handle_signal(int signo)
{
	const struct sigaction action = { .sa_sigaction = handle,
					  .sa_flags = SA_SIGINFO };

	return sys_result(sigaction(signo, &action, NULL));
}

static long load_guarded(long unused UNUSED)
{
	guarded = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (guarded == MAP_FAILED)
		return -errno;
	*guarded = VALUE;
	return sys_result(mprotect(guarded, 1, PROT_NONE)) ?:
		       handle_signal(SIGSEGV)		   ?:
							     probed_load(guarded);
}

/* Returns whether it got the signal. */
static long break_on_purpose(long unused UNUSED)
{
	if (sigsetjmp(after_break, true))
		return true;
	if (!handle_signal(ARCH_BREAK_SIGNAL))
		__asm__ volatile(ARCH_BREAK);
	return false;
}

static long load_often(long calls)
{
	const long value = VALUE;
	long sum = 0;

	for (long i = 0; i < calls; i++)
		sum += probed_tail_call(&value);
	return sum;
}

static long map_and_unmap(long offset)
{
	const int fd = open(OWN_IMAGE, O_RDONLY | O_CLOEXEC);
	void *copy = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd,
			  offset & -getpagesize());

	return sys_result(copy == MAP_FAILED ? -1 : munmap(copy, 1));
}

static void test_entry(void)
{
	const struct file_place load = PLACE_OF(probed_load);
	const struct perf_event_attr attr = row_uprobe_attr();
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));

	/* The kernel runs a copy of the instruction, which a fault must not show. */
	EXPECT_EQ(workload_do(task, load_guarded, 0), VALUE);
	EXPECT_EQ(shared_of(task, signal_ip), load.address);
	EXPECT_EQ(count_of(event), 2);

	ASSERT_OK(workload_do(task, map_and_unmap, (long)load.offset));
	EXPECT(workload_do(task, break_on_purpose, 0));
	/* A child has the breakpoint in its memory, but not the event. */
	EXPECT_EQ(workload_do(workload_fork(task), load_often, CALLS),
		  CALLS * VALUE);
	EXPECT_EQ(workload_do(task, load_often, CALLS), CALLS * VALUE);
	EXPECT_EQ(count_of(event), 2 + CALLS);
}

static void test_tail_call(void)
{
	const struct tracepoint *returns = row_uprobe();
	const struct perf_event_attr attr = tracepoint_attr(returns);
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);
	size_t outer = 0, inner = 0;

	EXPECT_EQ(workload_do(task, load_often, CALLS), CALLS * VALUE);
	for_each_record(hit, capture_samples(capture)) {
		const uintptr_t from =
			field_number(returns, hit, "__probe_func");

		outer += from == PLACE_OF(probed_tail_call).address;
		inner += from == PLACE_OF(probed_load).address;
	}
	EXPECT_EQ(outer, CALLS);
	EXPECT_EQ(inner, CALLS);
	EXPECT_EQ(count_of(capture_event(capture, 0)), 2 * CALLS);
}

static const struct test_case cases[] = {
	CASE(1, entry, "Faults, traps and children are the same under a uprobe",
	     NEEDS(&need_uprobes, &need_proc, &need_dynamic_events),
	     UPROBES(UPROBE_ENTRY, probed_load), .faults = "count:plus-one"),
	CASE(2, tail_call, "Both functions of a tail call return, each once",
	     NEEDS(&need_uprobes, &need_proc, &need_dynamic_events),
	     UPROBES(UPROBE_RETURN, probed_tail_call, probed_load),
	     .faults = "count:half thin:SAMPLE"),
};

SUITE(52, unharmed, "Preserve the behaviour of a probed program", cases,
      .kernel_files = "kernel/events/uprobes.c "
		      "arch/*/kernel/uprobes.c",
      .features = "uprobe");

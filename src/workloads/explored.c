// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/file.h"
#include "workloads/catcher.h"
#include "workloads/exact.h"
#include "workloads/explored.h"
#include "workloads/paging.h"
#include "workloads/spin.h"
#include "workloads/syscall.h"

DEFINE_SHARED(uintptr_t, stored_word);
DEFINE_SHARED(long, next_work);
DEFINE_SHARED(long, next_times);
DEFINE_SHARED(long, own_fd);
DEFINE_SHARED(struct traps, traps);

/* Races also need both CPUs, so this is long beside what hotplug takes. */
#define ONLINE_US 500000

#define PAGE_BOUNDARY ".balign " ARCH_LARGEST_PAGE "\n"

__asm__(".pushsection .text\n" PAGE_BOUNDARY ".globl lone_function\n"
	".type lone_function, %function\n"
	"lone_function:\n" ARCH_EMULATED ARCH_RETURN
	".size lone_function, . - lone_function\n" PAGE_BOUNDARY ".popsection");

static void count_trap(int signo UNUSED, siginfo_t *info, void *context UNUSED)
{
	const unsigned long data = perf_trap_of(info)->data;

	if (info->si_code == TRAP_PERF &&
	    data < ARRAY_SIZE(own_shared(traps).with_data))
		own_shared(traps).with_data[data]++;
}

long prepare_task(long address)
{
	const struct sigaction action = { .sa_sigaction = count_trap,
					  .sa_flags = SA_SIGINFO };

	if (sigaction(SIGTRAP, &action, NULL))
		return -errno;
	if (mmap((void *)address, getpagesize(), PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		 0) == MAP_FAILED &&
	    errno != EEXIST)
		return -errno;
	/* So that its code takes no page fault later. */
	return fault_in_kernel(1) ?: outlive_parent(0);
}

long call_lone_function(long nr)
{
	for (long i = 0; i < nr; i++)
		lone_function();
	return 0;
}

long store_word(long nr)
{
	for (long i = 0; i < nr; i++)
		*(volatile long *)own_shared(stored_word) = i;
	return 0;
}

long write_to_own_fd(long nr)
{
	for (long i = 0; i < nr; i++)
		inline_syscall(SYS_write, own_shared(own_fd), 0, i);
	return 0;
}

long cycle_cpu(long cpu)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%ld/online",
		 cpu);
	for (;;) {
		const int err = file_append(AT_FDCWD, path, "1\n");

		if (err || shared->stop)
			return err;
		usleep(ONLINE_US);
		/* It is refused while the kernel has need of the CPU. */
		file_append(AT_FDCWD, path, "0\n");
	}
}

long spin_then_work(long unused UNUSED)
{
	workload_fn work;

	/* From here on, only the work takes a page fault. */
	touch_pages(1);
	own_shared(next_work) = own_shared(next_times) = 0;
	polite_loop(0);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	work = (workload_fn)((long)spin_then_work + own_shared(next_work));
	return own_shared(next_times) ? work(own_shared(next_times)) : 0;
}

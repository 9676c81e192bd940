// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "workloads/exact.h"
#include "workloads/explored.h"
#include "workloads/spin.h"

DEFINE_SHARED(uintptr_t, stored_word);
DEFINE_SHARED(long, next_work);
DEFINE_SHARED(long, next_times);

#define PAGE_BOUNDARY ".balign " ARCH_LARGEST_PAGE "\n"

__asm__(".pushsection .text\n" PAGE_BOUNDARY ".globl lone_function\n"
	".type lone_function, %function\n"
	"lone_function:\n" ARCH_EMULATED ARCH_RETURN
	".size lone_function, . - lone_function\n" PAGE_BOUNDARY ".popsection");

long prepare_task(long address)
{
	if (mmap((void *)address, getpagesize(), PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		 0) == MAP_FAILED &&
	    errno != EEXIST)
		return -errno;
	return outlive_parent(0);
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

// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

#ifdef ARCH_USES_X86_C
#include <cpuid.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#define CPUID_HYPERVISOR BIT_ULL(31)

u64 arch_read_counter(u32 counter)
{
	u32 low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
	return (u64)high << 32 | low;
}

u64 arch_read_cycles(void)
{
	u32 low, high;

	__asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high));
	return (u64)high << 32 | low;
}

static long poke(pid_t tid, size_t number, unsigned long value)
{
	const size_t place =
		offsetof(struct user, u_debugreg) + number * sizeof(long);

	return ptrace(PTRACE_POKEUSER, tid, place, value) ? -errno : 0;
}

long arch_break_at(pid_t tid, unsigned long address, bool enabled)
{
	return poke(tid, 0, address) ?: poke(tid, 7, enabled);
}

bool arch_cpu_says(enum cpu_trait trait)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(trait != CPU_IS_INTEL, eax, ebx, ecx, edx);
	if (trait == CPU_IS_INTEL)
		return ebx == signature_INTEL_ebx &&
		       ecx == signature_INTEL_ecx && edx == signature_INTEL_edx;
	return trait == CPU_HAS_HYPERVISOR ? ecx & CPUID_HYPERVISOR :
					     !(ecx & bit_CMPXCHG16B);
}
#endif

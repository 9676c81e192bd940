// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "arch/arch.h"

#if !defined(ARCH_USES_X86_C) && !defined(ARCH_USES_ARM64_C)
u64 arch_read_counter(u32 counter UNUSED)
{
	return 0;
}

u64 arch_read_cycles(void)
{
	return 0;
}

long arch_break_at(pid_t tid UNUSED, unsigned long address UNUSED,
		   bool enabled UNUSED)
{
	return -ENOSYS;
}

bool arch_cpu_says(enum cpu_trait trait UNUSED)
{
	return false;
}
#endif

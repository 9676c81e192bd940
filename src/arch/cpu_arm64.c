// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

#ifdef ARCH_USES_ARM64_C
#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <asm/ptrace.h>

#define CYCLE_COUNTER 31

/* The name of a register is part of the instruction. */
#define READ(index, name)                                        \
	case index:                                              \
		__asm__ volatile("mrs %0, " name : "=r"(value)); \
		break;
#define EVENT(index) READ(index, "pmevcntr" #index "_el0")

u64 arch_read_counter(u32 counter)
{
	u64 value = 0;

	/* clang-format off */
	switch (counter) {
		EVENT(0) EVENT(1) EVENT(2) EVENT(3) EVENT(4) EVENT(5) EVENT(6)
		EVENT(7) EVENT(8) EVENT(9) EVENT(10) EVENT(11) EVENT(12)
		EVENT(13) EVENT(14) EVENT(15) EVENT(16) EVENT(17) EVENT(18)
		EVENT(19) EVENT(20) EVENT(21) EVENT(22) EVENT(23) EVENT(24)
		EVENT(25) EVENT(26) EVENT(27) EVENT(28) EVENT(29) EVENT(30)
		READ(CYCLE_COUNTER, "pmccntr_el0")
	}
	/* clang-format on */
	return value;
}

u64 arch_read_cycles(void)
{
	u64 cycles;

	__asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(cycles));
	return cycles;
}

long arch_break_at(pid_t tid, unsigned long address, bool enabled)
{
	const u32 four_bytes_in_user_mode = 0xf << 5 | 2 << 1;
	struct user_hwdebug_state state = {
		.dbg_regs = { { address, four_bytes_in_user_mode | enabled } },
	};
	struct iovec first = { &state, offsetof(typeof(state), dbg_regs[1]) };

	return ptrace(PTRACE_SETREGSET, tid, NT_ARM_HW_BREAK, &first) ? -errno :
									0;
}

bool arch_cpu_says(enum cpu_trait trait UNUSED)
{
	return false;
}
#endif

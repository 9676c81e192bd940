/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a port must define, with values for an architecture that has none. The
 * cases that use them have need_port, and skip.
 */
#ifndef ARCH_GENERIC_H
#define ARCH_GENERIC_H

#include <errno.h>
#include <unistd.h>

#define ARCH_FAMILY FAMILY_GENERIC
#define ARCH_ELF_MACHINE EM_NONE
/* Of the kernel's function for a system call, which gets the saved registers. */
#define ARCH_SYSCALL_PREFIX ""

/* Numbers of asm/perf_regs.h. The kernel must refuse the unknown one. */
#define ARCH_REG_IP 0
#define ARCH_REG_SP 0
#define ARCH_REG_ARGUMENT 0
#define ARCH_REG_RESULT 0
#define ARCH_REG_SYSCALL_SECOND 0
#define ARCH_REG_UNKNOWN 63
/* Those of a function's arguments 1, 3, 4 and 5, with the perf tool's names. */
/* clang-format off */
#define ARCH_PLANTED(a, b, c, d) { \
	{ "", 0, (a) }, \
	{ "", 0, (b) }, \
	{ "", 0, (c) }, \
	{ "", 0, (d) }, \
}
/* clang-format on */
/* A function's arguments, as a probe's definition names them. */
#define ARCH_FETCH_FIRST ""
#define ARCH_FETCH_SECOND ""
/* A system call's arguments, as words of struct pt_regs. */
#define ARCH_SAVED_SECOND 0
#define ARCH_SAVED_THIRD 0
/* From an mcontext_t. */
#define ARCH_SIGNAL_IP(context) ((void)(context), 0)

/* Has no effect, and a uprobe emulates it: to step it, one would map a page. */
#define ARCH_EMULATED ""
#define ARCH_RETURN ""
/* The same as a 32-bit word. */
#define ARCH_RETURN_CODE 0
/* Loads the result from the address in the first argument. */
#define ARCH_LOAD ""
/* A label follows. */
#define ARCH_JUMP ".set .Lno_jump,"
/* A breakpoint. */
#define ARCH_BREAK ""

/* Three instructions a turn: squares %1, until %0 has gone down to 0. */
#define ARCH_COUNT_DOWN ""
/* Spins until the int at the first argument is set. */
#define ARCH_FRAMELESS_LOOP ""
/*
 * The same for the second argument, and returns. It leaves the others in their
 * registers, and makes a call every few hundred cycles.
 */
#define ARCH_PLANTED_LOOP ""

/* In the caller's own frame, where there is a port. Returns -errno on failure. */
static __always_inline long arch_syscall(long number, long a, long b, long c)
{
	const long result = syscall(number, a, b, c);

	return result == -1 ? -errno : result;
}

#endif

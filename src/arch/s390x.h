/* SPDX-License-Identifier: GPL-2.0-only */
/* The port to 64-bit s390. See generic.h for the meanings. */
#ifndef ARCH_S390X_H
#define ARCH_S390X_H

#include <asm/perf_regs.h>

#define ARCH_FAMILY FAMILY_S390
#define ARCH_ELF_MACHINE EM_S390
#define ARCH_SYSCALL_PREFIX "__s390x_sys_"
/* Given a free one, gcc saves r14 in a floating-point register. */
#define ARCH_LINK_CLOBBER "r14", "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7"

#define ARCH_REG_IP PERF_REG_S390_PC
#define ARCH_REG_SP PERF_REG_S390_R15
#define ARCH_REG_ARGUMENT PERF_REG_S390_R2
#define ARCH_REG_RESULT PERF_REG_S390_R2
#define ARCH_REG_SYSCALL_SECOND PERF_REG_S390_R3
#define ARCH_REG_UNKNOWN PERF_REG_S390_MAX
/* clang-format off */
#define ARCH_PLANTED(a, b, c, d) { \
	{ "R2", PERF_REG_S390_R2, (a) }, \
	{ "R4", PERF_REG_S390_R4, (b) }, \
	{ "R5", PERF_REG_S390_R5, (c) }, \
	{ "R6", PERF_REG_S390_R6, (d) }, \
}
/* clang-format on */
#define ARCH_FETCH_FIRST "%r2"
#define ARCH_FETCH_SECOND "%r3"
#define ARCH_SAVED_SECOND 6
#define ARCH_SAVED_THIRD 7
#define ARCH_SIGNAL_IP(context) ((context).psw.addr)

#define ARCH_EMULATED "larl %r1, .\n"
#define ARCH_RETURN "br %r14\n"
#define ARCH_RETURN_CODE 0x07fe0707
#define ARCH_LOAD "lg %r2, 0(%r2)\n"
#define ARCH_JUMP "j"
/* Its own breakpoint is for a debugger, and otherwise raises SIGILL. */
#define ARCH_BREAK ".word 1"
#define ARCH_BREAK_SIGNAL SIGILL

#define ARCH_COUNT_DOWN    \
	"1:	msgr %1, %1\n" \
	"	aghi %0, -1\n"   \
	"	jne 1b\n"

#define ARCH_FRAMELESS_LOOP        \
	"1:	icm %r0, 15, 0(%r2)\n" \
	"	je 1b\n"

#define ARCH_PLANTED_LOOP        \
	"	lgr %r1, %r14\n"       \
	"1:	lghi %r0, 400\n"     \
	"2:	brctg %r0, 2b\n"     \
	"	bras %r14, 3f\n"       \
	"	icm %r0, 15, 0(%r3)\n" \
	"	je 1b\n"               \
	"	lgr %r14, %r1\n"       \
	"3:	br %r14\n"

static __always_inline long arch_syscall(long number, long a, long b, long c)
{
	register long r1 __asm__("r1") = number;
	register long r2 __asm__("r2") = a;
	register long r3 __asm__("r3") = b;
	register long r4 __asm__("r4") = c;

	__asm__ volatile("svc 0"
			 : "+d"(r2)
			 : "d"(r1), "d"(r3), "d"(r4)
			 : "memory");
	return r2;
}

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The port to little-endian POWER. See generic.h for the meanings. */
#ifndef ARCH_PPC64LE_H
#define ARCH_PPC64LE_H

#include <asm/perf_regs.h>

#define ARCH_FAMILY FAMILY_POWER
#define ARCH_ELF_MACHINE EM_PPC64
#define ARCH_SYSCALL_PREFIX "sys_"
#define ARCH_LARGEST_PAGE "65536"
#define ARCH_LINK_CLOBBER "lr"

#define ARCH_REG_IP PERF_REG_POWERPC_NIP
#define ARCH_REG_SP PERF_REG_POWERPC_R1
#define ARCH_REG_ARGUMENT PERF_REG_POWERPC_R3
#define ARCH_REG_RESULT PERF_REG_POWERPC_R3
#define ARCH_REG_SYSCALL_SECOND PERF_REG_POWERPC_R4
#define ARCH_REG_UNKNOWN 63
/* clang-format off */
#define ARCH_PLANTED(a, b, c, d) { \
	{ "r3", PERF_REG_POWERPC_R3, (a) }, \
	{ "r5", PERF_REG_POWERPC_R5, (b) }, \
	{ "r6", PERF_REG_POWERPC_R6, (c) }, \
	{ "r7", PERF_REG_POWERPC_R7, (d) }, \
}
/* clang-format on */
#define ARCH_FETCH_FIRST "%gpr3"
#define ARCH_FETCH_SECOND "%gpr4"
#define ARCH_SAVED_SECOND 4
#define ARCH_SAVED_THIRD 5
#define ARCH_SIGNAL_IP(context) ((context).gp_regs[PERF_REG_POWERPC_NIP])

#define ARCH_EMULATED "nop\n"
#define ARCH_RETURN "blr\n"
#define ARCH_RETURN_CODE 0x4e800020
#define ARCH_LOAD "ld 3, 0(3)\n"
#define ARCH_JUMP "b"
#define ARCH_BREAK "trap"

#define ARCH_COUNT_DOWN         \
	"1:	mulld %1, %1, %1\n" \
	"	addic. %0, %0, -1\n"  \
	"	bne 1b\n"

#define ARCH_FRAMELESS_LOOP \
	"1:	lwz 9, 0(3)\n"  \
	"	cmpwi 9, 0\n"     \
	"	beq 1b\n"

#define ARCH_PLANTED_LOOP \
	"	mflr 10\n"      \
	"1:	li 9, 400\n"  \
	"	mtctr 9\n"      \
	"2:	bdnz 2b\n"    \
	"	bl 3f\n"        \
	"	lwz 9, 0(4)\n"  \
	"	cmpwi 9, 0\n"   \
	"	beq 1b\n"       \
	"	mtlr 10\n"      \
	"3:	blr\n"

static __always_inline long arch_syscall(long number, long a, long b, long c)
{
	register long r0 __asm__("r0") = number;
	register long r3 __asm__("r3") = a;
	register long r4 __asm__("r4") = b;
	register long r5 __asm__("r5") = c;

	/* An error is positive, and sets the summary overflow bit. */
	__asm__ volatile("sc; bns 1f; neg %1, %1; 1:"
			 : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5)
			 :
			 : "r6", "r7", "r8", "r9", "r10", "r11", "r12", "cr0",
			   "ctr", "xer", "memory");
	return r3;
}

#endif

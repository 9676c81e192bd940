/* SPDX-License-Identifier: GPL-2.0-only */
/* The port to arm64. See generic.h for the meanings. */
#ifndef ARCH_ARM64_H
#define ARCH_ARM64_H

#include <asm/perf_regs.h>

#define ARCH_FAMILY FAMILY_ARM64
#define ARCH_USES_ARM64_C
#define ARCH_ELF_MACHINE EM_AARCH64
#define ARCH_SYSCALL_PREFIX "__arm64_sys_"
/* The PMU's "rdpmc" format. */
#define ARCH_USER_READ_BIT BIT_ULL(1)

#define ARCH_REG_IP PERF_REG_ARM64_PC
#define ARCH_REG_SP PERF_REG_ARM64_SP
#define ARCH_REG_ARGUMENT PERF_REG_ARM64_X0
#define ARCH_REG_RESULT PERF_REG_ARM64_X0
#define ARCH_REG_SYSCALL_SECOND PERF_REG_ARM64_X1
#define ARCH_REG_UNKNOWN PERF_REG_ARM64_MAX
#define ARCH_REG_LINK_MASK BIT_ULL(PERF_REG_ARM64_LR)
/* clang-format off */
#define ARCH_PLANTED(a, b, c, d) { \
	{ "X0", PERF_REG_ARM64_X0, (a) }, \
	{ "X2", PERF_REG_ARM64_X2, (b) }, \
	{ "X3", PERF_REG_ARM64_X3, (c) }, \
	{ "X4", PERF_REG_ARM64_X4, (d) }, \
}
/* clang-format on */
#define ARCH_FETCH_FIRST "%x0"
#define ARCH_FETCH_SECOND "%x1"
#define ARCH_SAVED_SECOND 1
#define ARCH_SAVED_THIRD 2
#define ARCH_SIGNAL_IP(context) ((context).pc)

#define ARCH_EMULATED "adr x9, .\n"
#define ARCH_RETURN "ret\n"
#define ARCH_RETURN_CODE 0xd65f03c0
#define ARCH_RELAX "yield"
#define ARCH_LOAD "ldr x0, [x0]\n"
#define ARCH_JUMP "b"
#define ARCH_BREAK "brk #0"
/* The kernel emulates a read of an ID register. */
#define ARCH_TRAP() ({ __asm__ volatile("mrs x0, midr_el1" : : : "x0"); })

#define ARCH_NARROW_MACHINE EM_ARM
#define ARCH_NARROW_FLAGS EF_ARM_EABI_VER5
#define ARCH_NARROW_LOOP 0xeafffffe

#define ARCH_COUNT_DOWN       \
	"1:	mul %1, %1, %1\n" \
	"	subs %0, %0, 1\n"   \
	"	b.ne 1b\n"

#define ARCH_FRAMELESS_LOOP \
	"1:	ldr w9, [x0]\n" \
	"	cbz w9, 1b\n"

#define ARCH_PLANTED_LOOP     \
	"	mov x10, x30\n"     \
	"1:	mov w9, 400\n"    \
	"2:	subs w9, w9, 1\n" \
	"	b.ne 2b\n"          \
	"	bl 3f\n"            \
	"	ldr w9, [x1]\n"     \
	"	cbz w9, 1b\n"       \
	"	mov x30, x10\n"     \
	"3:	ret\n"

#define ARCH_BRANCH_LOOP     \
	"	mov x10, x30\n"    \
	"	adr x1, 31f\n"     \
	"	adr x2, 61f\n"     \
	"	b 71f\n"           \
	"11:\n"              \
	"20:	ret\n"          \
	"31:\n"              \
	"40:	ret\n"          \
	"71:\n"              \
	"10:	bl 11b\n"       \
	"21:\n"              \
	"30:	blr x1\n"       \
	"41:\n"              \
	"50:	b 51f\n"        \
	"	brk 0\n"           \
	"51:\n"              \
	"60:	br x2\n"        \
	"	brk 0\n"           \
	"61:	ldr w9, [x0]\n" \
	"70:	cbz w9, 71b\n"  \
	"	mov x30, x10\n"    \
	"	ret\n"

static __always_inline long arch_syscall(long number, long a, long b, long c)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2)
			 : "memory");
	return x0;
}

#endif

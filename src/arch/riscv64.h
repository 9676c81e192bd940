/* SPDX-License-Identifier: GPL-2.0-only */
/* The port to 64-bit RISC-V. See generic.h for the meanings. */
#ifndef ARCH_RISCV64_H
#define ARCH_RISCV64_H

#include <asm/perf_regs.h>

#define ARCH_FAMILY FAMILY_RISCV
#define ARCH_ELF_MACHINE EM_RISCV
#define ARCH_SYSCALL_PREFIX "__riscv_sys_"
#define ARCH_LINK_CLOBBER "ra"

#define ARCH_REG_IP PERF_REG_RISCV_PC
#define ARCH_REG_SP PERF_REG_RISCV_SP
#define ARCH_REG_ARGUMENT PERF_REG_RISCV_A0
#define ARCH_REG_RESULT PERF_REG_RISCV_A0
#define ARCH_REG_SYSCALL_SECOND PERF_REG_RISCV_A1
#define ARCH_REG_UNKNOWN PERF_REG_RISCV_MAX
/* clang-format off */
#define ARCH_PLANTED(a, b, c, d) { \
	{ "a0", PERF_REG_RISCV_A0, (a) }, \
	{ "a2", PERF_REG_RISCV_A2, (b) }, \
	{ "a3", PERF_REG_RISCV_A3, (c) }, \
	{ "a4", PERF_REG_RISCV_A4, (d) }, \
}
/* clang-format on */
#define ARCH_FETCH_FIRST "%a0"
#define ARCH_FETCH_SECOND "%a1"
#define ARCH_SAVED_SECOND 11
#define ARCH_SAVED_THIRD 12
#define ARCH_SIGNAL_IP(context) ((context).__gregs[REG_PC])

#define ARCH_EMULATED "auipc t0, 0\n"
#define ARCH_RETURN "ret\n"
#define ARCH_RETURN_CODE 0x00008067
#define ARCH_LOAD "ld a0, (a0)\n"
#define ARCH_JUMP "j"
#define ARCH_BREAK "ebreak"

#define ARCH_COUNT_DOWN       \
	"1:	mul %1, %1, %1\n" \
	"	addi %0, %0, -1\n"  \
	"	bnez %0, 1b\n"

#define ARCH_FRAMELESS_LOOP \
	"1:	lw t1, (a0)\n"  \
	"	beqz t1, 1b\n"

#define ARCH_PLANTED_LOOP      \
	"	mv t2, ra\n"         \
	"1:	li t1, 400\n"      \
	"2:	addi t1, t1, -1\n" \
	"	bnez t1, 2b\n"       \
	"	jal 3f\n"            \
	"	lw t1, (a1)\n"       \
	"	beqz t1, 1b\n"       \
	"	mv ra, t2\n"         \
	"3:	ret\n"

static __always_inline long arch_syscall(long number, long a, long b, long c)
{
	register long a7 __asm__("a7") = number;
	register long a0 __asm__("a0") = a;
	register long a1 __asm__("a1") = b;
	register long a2 __asm__("a2") = c;

	__asm__ volatile("ecall"
			 : "+r"(a0)
			 : "r"(a7), "r"(a1), "r"(a2)
			 : "memory");
	return a0;
}

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The port to x86-64. See generic.h for the meanings. */
#ifndef ARCH_X86_64_H
#define ARCH_X86_64_H

#include <asm/perf_regs.h>

#define ARCH_FAMILY FAMILY_X86
#define ARCH_USES_X86_C
#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_SYSCALL_PREFIX "__x64_sys_"

#define ARCH_REG_IP PERF_REG_X86_IP
#define ARCH_REG_SP PERF_REG_X86_SP
#define ARCH_REG_ARGUMENT PERF_REG_X86_DI
#define ARCH_REG_RESULT PERF_REG_X86_AX
#define ARCH_REG_SYSCALL_SECOND PERF_REG_X86_SI
#define ARCH_REG_UNKNOWN PERF_REG_X86_DS
#define ARCH_REG_VECTOR_MASK (3ULL << PERF_REG_X86_XMM0)
/* clang-format off */
#define ARCH_PLANTED(a, b, c, d) { \
	{ "DI", PERF_REG_X86_DI, (a) }, \
	{ "DX", PERF_REG_X86_DX, (b) }, \
	{ "CX", PERF_REG_X86_CX, (c) }, \
	{ "R8", PERF_REG_X86_R8, (d) }, \
}
/* clang-format on */
#define ARCH_FETCH_FIRST "%di"
#define ARCH_FETCH_SECOND "%si"
#define ARCH_SAVED_SECOND 13
#define ARCH_SAVED_THIRD 12
#define ARCH_SIGNAL_IP(context) ((context).gregs[REG_RIP])

#define ARCH_EMULATED "nop\n"
#define ARCH_RETURN "ret\n"
#define ARCH_RETURN_CODE 0xc3
#define ARCH_RELAX "pause"
#define ARCH_LOAD "mov (%rdi), %rax\n"
#define ARCH_JUMP "jmp"
#define ARCH_BREAK "int3"

#define ARCH_NARROW_MACHINE EM_386
#define ARCH_NARROW_FLAGS 0
#define ARCH_NARROW_LOOP 0xfeeb

#define ARCH_COUNT_DOWN    \
	"1:	imul %1, %1\n" \
	"	dec %0\n"        \
	"	jnz 1b\n"

#define ARCH_FRAMELESS_LOOP    \
	"1:	cmpl $0, (%rdi)\n" \
	"	je 1b\n"

#define ARCH_PLANTED_LOOP     \
	"1:	mov $400, %eax\n" \
	"2:	dec %eax\n"       \
	"	jnz 2b\n"           \
	"	call 3f\n"          \
	"	cmpl $0, (%rsi)\n"  \
	"	je 1b\n"            \
	"3:	ret\n"

#define ARCH_BRANCH_LOOP         \
	"	lea 31f(%rip), %rsi\n" \
	"	lea 61f(%rip), %rdx\n" \
	"	jmp 71f\n"             \
	"11:\n"                  \
	"20:	ret\n"              \
	"31:\n"                  \
	"40:	ret\n"              \
	"71:\n"                  \
	"10:	call 11b\n"         \
	"21:\n"                  \
	"30:	call *%rsi\n"       \
	"41:\n"                  \
	"50:	jmp 51f\n"          \
	"	int3\n"                \
	"51:\n"                  \
	"60:	jmp *%rdx\n"        \
	"	int3\n"                \
	"61:	cmpl $0, (%rdi)\n"  \
	"	nop\n"                 \
	"70:	je 71b\n"           \
	"	ret\n"

static __always_inline long arch_syscall(long number, long a, long b, long c)
{
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c)
			 : "rcx", "r11", "memory");
	return number;
}

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The port to 32-bit x86. See generic.h for the meanings. */
#ifndef ARCH_I386_H
#define ARCH_I386_H

#include <asm/perf_regs.h>

#define ARCH_FAMILY FAMILY_X86
#define ARCH_USES_X86_C
#define ARCH_ELF_MACHINE EM_386
#define ARCH_SYSCALL_PREFIX "__ia32_sys_"
#define ARCH_TIME_SUFFIX "_time32"
#define ARCH_IN_REGISTERS __attribute__((regparm(3)))

#define ARCH_REG_IP PERF_REG_X86_IP
#define ARCH_REG_SP PERF_REG_X86_SP
#define ARCH_REG_ARGUMENT PERF_REG_X86_AX
#define ARCH_REG_RESULT PERF_REG_X86_AX
#define ARCH_REG_SYSCALL_SECOND PERF_REG_X86_CX
#define ARCH_REG_UNKNOWN PERF_REG_X86_64_MAX
/* clang-format off */
#define ARCH_PLANTED(a, b, c, d) { \
	{ "DI", PERF_REG_X86_DI, (a) }, \
	{ "DX", PERF_REG_X86_DX, (b) }, \
	{ "CX", PERF_REG_X86_CX, (c) }, \
	{ "BX", PERF_REG_X86_BX, (d) }, \
}
/* clang-format on */
#define ARCH_FETCH_FIRST "%ax"
#define ARCH_FETCH_SECOND "%dx"
#define ARCH_SAVED_SECOND 1
#define ARCH_SAVED_THIRD 2
#define ARCH_SIGNAL_IP(context) ((unsigned long)(context).gregs[REG_EIP])

#define ARCH_EMULATED "nop\n"
#define ARCH_RETURN "ret\n"
#define ARCH_RETURN_CODE 0xc3
#define ARCH_RELAX "pause"
#define ARCH_LOAD "mov (%eax), %eax\n"
#define ARCH_JUMP "jmp"
#define ARCH_BREAK "int3"

#define ARCH_COUNT_DOWN    \
	"1:	imul %1, %1\n" \
	"	dec %0\n"        \
	"	jnz 1b\n"

#define ARCH_FRAMELESS_LOOP    \
	"1:	cmpl $0, (%eax)\n" \
	"	je 1b\n"

#define ARCH_PLANTED_ENTRY      \
	"	push %edi\n"          \
	"	push %esi\n"          \
	"	push %ebx\n"          \
	"	mov 16(%esp), %edi\n" \
	"	mov 20(%esp), %esi\n" \
	"	mov 24(%esp), %edx\n" \
	"	mov 28(%esp), %ecx\n" \
	"	mov 32(%esp), %ebx\n" \
	"	call 1f\n"            \
	"	pop %ebx\n"           \
	"	pop %esi\n"           \
	"	pop %edi\n"           \
	"	ret\n"

#define ARCH_PLANTED_LOOP     \
	"1:	mov $400, %eax\n" \
	"2:	dec %eax\n"       \
	"	jnz 2b\n"           \
	"	call 3f\n"          \
	"	cmpl $0, (%esi)\n"  \
	"	je 1b\n"            \
	"3:	ret\n"

static __always_inline long arch_syscall(long number, long a, long b, long c)
{
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(a), "c"(b), "d"(c)
			 : "memory");
	return number;
}

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* All that depends on the architecture. generic.h lists what a port defines. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include "util/base.h"

#if defined(NO_PORT)
#include "arch/generic.h"
#elif defined(__x86_64__) && !defined(__ILP32__)
#include "arch/x86_64.h"
#elif defined(__i386__)
#include "arch/i386.h"
#elif defined(__AARCH64EL__)
#include "arch/arm64.h"
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#include "arch/ppc64le.h"
#elif defined(__riscv) && defined(__LP64__)
#include "arch/riscv64.h"
#elif defined(__s390x__)
#include "arch/s390x.h"
#else
#include "arch/generic.h"
#endif

/* For a rule of one family's kernel: ARCH_IS(X86). */
#define ARCH_IS(family) (ARCH_FAMILY == FAMILY_##family)

enum arch_family {
	FAMILY_GENERIC,
	FAMILY_X86,
	FAMILY_ARM64,
	FAMILY_POWER,
	FAMILY_RISCV,
	FAMILY_S390,
};

/* A port may leave out the rest. */

/* For a function whose arguments a probe or assembly takes from registers. */
#ifndef ARCH_IN_REGISTERS
#define ARCH_IN_REGISTERS
#endif
/* Of the function for a system call that takes a time in longs. */
#ifndef ARCH_TIME_SUFFIX
#define ARCH_TIME_SUFFIX ""
#endif
#ifndef ARCH_LARGEST_PAGE
#define ARCH_LARGEST_PAGE "4096"
#endif
/* What a leaf must clobber to get a whole frame. */
#ifndef ARCH_LINK_CLOBBER
#define ARCH_LINK_CLOBBER "memory"
#endif
/* What ARCH_BREAK raises. */
#ifndef ARCH_BREAK_SIGNAL
#define ARCH_BREAK_SIGNAL SIGTRAP
#endif
/* For a loop that waits. */
#ifndef ARCH_RELAX
#define ARCH_RELAX ""
#endif
/* An instruction that the kernel emulates. */
#ifndef ARCH_TRAP
#define ARCH_TRAP() ((void)0)
#endif
/* In config1, where a task must ask to read its counters. */
#ifndef ARCH_USER_READ_BIT
#define ARCH_USER_READ_BIT 0
#endif
/* The link register, where a chain passes over a frameless leaf's caller. */
#ifndef ARCH_REG_LINK_MASK
#define ARCH_REG_LINK_MASK 0
#endif
/* Registers that only a hardware event can sample. */
#ifndef ARCH_REG_VECTOR_MASK
#define ARCH_REG_VECTOR_MASK 0
#endif
/* Brings the arguments into the registers of ARCH_PLANTED_LOOP. */
#ifndef ARCH_PLANTED_ENTRY
#define ARCH_PLANTED_ENTRY ""
#endif
/* A 32-bit program's header, and a jump to itself. */
#ifndef ARCH_NARROW_MACHINE
#define ARCH_NARROW_MACHINE EM_NONE
#define ARCH_NARROW_FLAGS 0
#define ARCH_NARROW_LOOP 0
#endif
/* See workloads/branches.c. */
#ifdef ARCH_BRANCH_LOOP
#define BRANCH_LOOP_IS_PORTED true
#else
#define BRANCH_LOOP_IS_PORTED false
#endif

/* cpu_x86.c and cpu_arm64.c have these. Elsewhere they give 0 or -ENOSYS. */

/* A hardware counter, by the control page's index less one. */
u64 arch_read_counter(u32 counter);
/* The counter that the control page's times are worked out from. */
u64 arch_read_cycles(void);
/* Sets a stopped tracee's first breakpoint. Returns 0 or -errno. */
long arch_break_at(pid_t tid, unsigned long address, bool enabled);

enum cpu_trait {
	CPU_IS_INTEL,
	CPU_HAS_HYPERVISOR,
	CPU_LACKS_CMPXCHG16B,
};

/* Whether the CPU says so, as only x86 does. */
bool arch_cpu_says(enum cpu_trait trait);

#endif

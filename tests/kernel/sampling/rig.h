/* SPDX-License-Identifier: GPL-2.0-only */
/* An x86-64 task that meets an event with forged registers and frames. */
#ifndef TESTS_KERNEL_SAMPLING_RIG_H
#define TESTS_KERNEL_SAMPLING_RIG_H

#include "case/core.h"
#include "subject/trace/probe.h"

#define FRAMES 12
/* For a row that has these sites. It takes need_dynamic_events. */
#define RIG_PROBES                                                  \
	.tracepoints = "task/task_rename syscalls/sys_enter_flock", \
	UPROBES(UPROBE_ENTRY, site_function)

enum site {
	USER_FAULT,
	NARROW_CODE, /* the same after a far jump, with no return */
	KERNEL_FAULT,
	NARROW_ENTRY, /* the same after int $0x80 */
	TRACEPOINT,
	SYSCALL_ENTRY,
	KPROBE,
	KRETPROBE,
	UPROBE,
};

/* As PERF_REG_X86_*. */
/* clang-format off */
enum { AX, BX, CX, DX, SI, DI, BP, SP, IP, FLAGS, CS, SS, R11 = 19, REGS = 24 };
/* clang-format on */

/* The task shares it, so a case may change it between hits. */
struct rig {
	u64 loaded[REGS];
	u64 seen[REGS]; /* by the event; of the flags, the low 12 bits */
	u64 stack[4];
	struct {
		u64 next, caller;
	} frames[FRAMES];
	u64 page; /* that faults. The next cannot be read */
	enum site site;
	struct workload *task;
};

extern const struct need need_rig, need_narrow_tasks;
extern const char site_function[], site_return[];

struct rig *rig_new(enum site site);
struct perf_event_attr site_attr(enum site site); /* counts the hits */
void hit(const struct rig *rig);
/* Samples one hit, with an event that is closed again. */
const struct record *sample_hit(const struct rig *rig,
				struct perf_event_attr attr);
const struct record *sample_chain(const struct rig *rig, u16 depth);
/* The user or the kernel part of a call chain, without its marker. */
struct words half_of(const struct record *sample, bool user);

#endif

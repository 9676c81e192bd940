// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "case/tasks.h"
#include "kernel/sampling/rig.h"
#include "subject/environment.h"
#include "subject/paging.h"
#include "workloads/calls.h"
#include "workloads/mapping.h"

#define PAGE 4096L
#define NARROW_PRCTL 172
#define NARROW_CS 0x23ULL
#define JUMP_TO_SELF 0xfeeb

#if defined(ARCH_USES_X86_C) && defined(__x86_64__)
#define LOW_MEMORY MAP_32BIT
#define LABEL(name, code) ".globl " #name "\n" #name ":\n" code "\n"
#else
#define LOW_MEMORY 0
#define LABEL(name, code) ".globl " #name "\n" #name ":\n"
#endif
#define LOAD(first, names)                               \
	".set .Lat, 8 * " #first "\n.irp r, " names "\n" \
	"mov .Lat(%rax), %\\r; .set .Lat, .Lat + 8\n.endr\n"

extern const char site_store[], site_far[], site_syscall[], site_int80[],
	site_call[];
/* Loads every register, runs the code at registers[IP], and restores its own. */
void site_enter(const u64 *registers);

/* clang-format off */
__asm__(".pushsection .text\n.balign 16\n"
	LABEL(site_enter,
	      ".irp r, rbx, rbp, r12, r13, r14, r15\npush %\\r\n.endr\n"
	      ".lcomm .Lown, 16\nmov %rsp, .Lown(%rip); mov %rdi, %rax\n"
	      "push 64(%rax); pop .Lown + 8(%rip); push 72(%rax); popf\n"
	      LOAD(1, "rbx, rcx, rdx, rsi, rdi, rbp, rsp")
	      LOAD(16, "r8, r9, r10, r11, r12, r13, r14, r15")
	      "mov (%rax), %rax; jmp *.Lown + 8(%rip)")
	LABEL(site_store, "movb $0, (%rsi); jmp site_return")
	LABEL(site_far, "ljmp *(%rsp)")
	LABEL(site_syscall, "syscall; jmp site_return")
	LABEL(site_int80, "int $0x80; jmp site_return")
	LABEL(site_call, "call site_function")
	LABEL(site_return, "mov .Lown(%rip), %rsp\n"
	      ".irp r, r15, r14, r13, r12, rbp, rbx\npop %\\r\n.endr\nret")
	LABEL(site_function, "push %rbp; pop %rbp; ret")
	".popsection\n");
/* clang-format on */

static const struct {
	const char *code;
	long ax, di;
} sites[] = {
	[USER_FAULT] = { site_store, 1, 2 },
	[NARROW_CODE] = { site_far, 1, 2 },
	[KERNEL_FAULT] = { site_syscall, SYS_prctl, PR_GET_NAME },
	[NARROW_ENTRY] = { site_int80, NARROW_PRCTL, 2 },
	[TRACEPOINT] = { site_syscall, SYS_prctl, PR_SET_NAME },
	[SYSCALL_ENTRY... KRETPROBE] = { site_syscall, SYS_flock, BAD_FD },
	[UPROBE] = { site_call, 1, 2 },
};

static long run_site(long address)
{
	const struct rig *rig = (const void *)address;

	madvise((char *)address + PAGE, PAGE, MADV_DONTNEED);
	site_enter(rig->loaded);
	return 0;
}

void hit(const struct rig *rig)
{
	workload_do(rig->task, run_site, (long)rig);
}

static void unmap(void *rig)
{
	munmap(rig, 3 * PAGE);
}

static void forge_registers(struct rig *rig, u64 *regs, u64 *seen)
{
	for (size_t i = 0; i < REGS; i++)
		regs[i] = 0x8877665544332211 + i * 0x0101010101010101;
	regs[IP] = (uintptr_t)sites[rig->site].code;
	regs[AX] = sites[rig->site].ax;
	regs[DI] = sites[rig->site].di;
	regs[SI] = rig->page;
	regs[BX] = PR_GET_NAME;
	regs[CX] = rig->page + 1;
	regs[BP] = (uintptr_t)rig->frames;
	regs[SP] = (uintptr_t)&rig->stack[3];
	regs[FLAGS] = 0xa97;
	regs[CS] = rig->site == NARROW_CODE ? NARROW_CS : 0x33;
	regs[SS] = 0x2b;
	memcpy(seen, regs, sizeof(rig->seen));
	if (rig->site == NARROW_CODE) {
		seen[IP] = rig->page;
	} else if (rig->site == UPROBE) {
		seen[IP] = (uintptr_t)site_function;
		seen[SP] -= sizeof(u64);
	} else if (rig->site != USER_FAULT) {
		seen[IP] += 2;
		seen[AX] = -ENOSYS;
	}
	if (sites[rig->site].code == site_syscall) {
		seen[CX] = seen[IP];
		seen[R11] = seen[FLAGS];
	}
}

struct rig *rig_new(enum site site)
{
	const int fd = defer_close(MUST(new_mapped_file()));
	char *low = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE,
			 MAP_SHARED | LOW_MEMORY, fd, 0);
	struct rig *rig = defer(unmap, (void *)(long)MUST_SYS((long)low));

	MUST_SYS(ftruncate(fd, 2 * PAGE));
	MUST_SYS(mprotect(low + 2 * PAGE, PAGE, PROT_NONE));
	*rig = (struct rig){ .page = (uintptr_t)low + PAGE, .site = site };
	forge_registers(rig, rig->loaded, rig->seen);
	for (size_t i = 0; i < FRAMES; i++) {
		rig->frames[i].next = (uintptr_t)&rig->frames[i + 1];
		rig->frames[i].caller = (uintptr_t)site_enter + i;
	}
	rig->frames[FRAMES - 1].next = 0;
	if (site == NARROW_CODE) {
		rig->stack[3] = NARROW_CS << 32 | rig->page;
		*(u16 *)(low + PAGE) = JUMP_TO_SELF;
		MUST_SYS((long)mmap(low + PAGE, PAGE, PROT_READ | PROT_EXEC,
				    MAP_SHARED | MAP_FIXED, fd, PAGE));
	}
	/* A case makes hundreds of hits, and each wakes the other side. */
	stay_on_this_cpu();
	rig->task = workload_new();
	if (site != NARROW_CODE)
		hit(rig);
	return rig;
}

struct perf_event_attr site_attr(enum site site)
{
	const char *name = site == TRACEPOINT ? "task/task_rename" :
						"syscalls/sys_enter_flock";
	struct perf_event_attr attr = fault_counter_attr();

	if (site == UPROBE)
		attr = row_uprobe_attr();
	else if (site >= KPROBE)
		attr = kprobe_attr(SYSCALL_FUNCTION("flock"));
	else if (site >= TRACEPOINT)
		attr = tracepoint_id_attr(tracepoint(name)->id);
	attr.config |= site == KRETPROBE ? PROBE_ON_RETURN : 0;
	attr.exclude_kernel = site < KERNEL_FAULT;
	return attr;
}

const struct record *sample_hit(const struct rig *rig,
				struct perf_event_attr attr)
{
	struct capture *capture = capture_new();
	struct records all;
	struct event *event;

	attr = sampling(attr, 1);
	event = capture_add(capture, &attr, on_task(rig->task->tid));
	if (rig->site == NARROW_CODE) {
		workload_start(rig->task, run_site, (long)rig);
		AWAIT((all = capture_samples(capture)).nr &&
		      all.at[all.nr - 1]->sample.ip == rig->page);
	} else {
		/* A tracepoint has no hit where its BPF program is passed over. */
		AWAIT((hit(rig), all = capture_samples(capture), all.nr));
	}
	ring_unmap(capture->rings[0]);
	close_event(event);
	return all.at[all.nr - 1];
}

const struct record *sample_chain(const struct rig *rig, u16 depth)
{
	struct perf_event_attr attr = site_attr(rig->site);

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_max_stack = depth;
	return sample_hit(rig, attr);
}

struct words half_of(const struct record *sample, bool user)
{
	const struct words chain = sample->sample.callchain;
	size_t mark = 0;

	while (mark < chain.nr && chain.at[mark] != (u64)PERF_CONTEXT_USER)
		mark++;
	if (user)
		return (struct words){ chain.at + mark + 1,
				       chain.nr - mark - (mark < chain.nr) };
	return (struct words){ chain.at + 1, mark - !!mark };
}

static void probe_rig(void)
{
	if (!LOW_MEMORY)
		skip("the runner forges registers and frames only on x86-64");
}

const struct need need_rig = {
	.name = "forged_frames",
	.summary = "a task with forged registers and frames",
	.remedy = "run on x86-64",
	.implies = &need_call_chains,
	.probe = probe_rig,
};

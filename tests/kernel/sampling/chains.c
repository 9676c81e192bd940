// SPDX-License-Identifier: GPL-2.0-only
/* Whole call chains, registers and stack dumps, against those that were forged. */
#include <sys/mman.h>
#include <sys/prctl.h>

#include "arch/address.h"
#include "kernel/sampling/rig.h"
#include "subject/environment.h"
#include "subject/features.h"

#define VALID_REGS 0xff0fffULL

static void probe_narrow_calls(void)
{
	if (prctl(PR_GET_SECCOMP) > 0)
		skip("a seccomp filter may kill a task for a 32-bit call");
}

static const struct need need_narrow_calls = {
	.name = "narrow_calls",
	.summary = "32-bit system calls",
	.remedy = "start without a seccomp filter",
	.implies = &need_narrow_tasks,
	.probe = probe_narrow_calls,
};

DIMENSION(site, CHOICE(USER_FAULT), CHOICE(NARROW_CODE, &need_narrow_tasks),
	  CHOICE(KERNEL_FAULT), CHOICE(NARROW_ENTRY, &need_narrow_calls),
	  CHOICE(TRACEPOINT), CHOICE(SYSCALL_ENTRY, &need_syscall_tracepoints),
	  CHOICE(KPROBE, &need_kprobes), CHOICE(KRETPROBE, &need_kprobes),
	  CHOICE(UPROBE, &need_uprobes));

/* The ip, and then @nr - 1 callers, round and round. */
static void expect_forged(const struct rig *rig, struct words user, size_t nr)
{
	/* From 6.12, a probe on the push of a frame sees who made the call. */
	const size_t first =
		1 + (rig->site == UPROBE &&
		     (user.nr > nr || has_feature(FEATURE_INHERITED_READ)));

	ASSERT_EQ(user.nr, nr + first - 1);
	for (size_t i = 0; i < user.nr; i++) {
		if (i < first)
			ASSERT_EQ(user.at[i],
				  i ? (uintptr_t)site_return : rig->seen[IP]);
		else
			ASSERT_EQ(user.at[i],
				  rig->frames[(i - first) % FRAMES].caller);
	}
}

static void expect_registers(const struct rig *rig,
			     const struct registers *regs)
{
	const u64 word = rig->site == NARROW_CODE ? UINT32_MAX : ~0ULL;

	ASSERT_EQ(regs->abi,
		  ~word ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64);
	/* The 32-bit entry keeps in AX what it likes. */
	for (u32 i = rig->site == NARROW_ENTRY; i <= (~word ? SS : REGS); i++) {
		const u64 *got = register_value(regs, i);
		const u64 bits = i == FLAGS ? 0xfff : word;

		if (got && !EXPECT_EQ(*got & bits, rig->seen[i] & bits))
			note("That is register %u", i);
	}
}

static void expect_kernel_half(enum site where, const struct record *sample)
{
	const struct words chain = half_of(sample, false);
	const struct words other =
		half_of(sample_chain(rig_new(KERNEL_FAULT), 0), false);
	const struct registers *regs = &sample->sample.regs_intr;

	ASSERT_GE(min(chain.nr + 2, other.nr), 3);
	EXPECT_EQ(chain.at[0], sample->sample.ip);
	EXPECT_EQ(*register_value(regs, IP), sample->sample.ip);
	EXPECT(is_kernel_address(*register_value(regs, SP)));
	for (size_t i = 1; i < chain.nr; i++)
		EXPECT(is_kernel_address(chain.at[i]) &&
		       chain.at[i] != chain.at[i - 1]);
	/* Each entry has its outermost frame. Old kernels stop at a kretprobe. */
	if (where != KRETPROBE || abi_reaches(ABI_6_3))
		EXPECT_EQ(chain.at[chain.nr - 1] == other.at[other.nr - 1],
			  where != NARROW_ENTRY);
}

static void test_whole(void)
{
	const enum site where = setting_of(&site);
	struct rig *rig = rig_new(where);
	struct perf_event_attr attr = site_attr(where);
	const struct record *sample;

	/* A frame of two 32-bit words fits the first of ours. */
	for (size_t i = 0; where == NARROW_CODE && i < FRAMES; i++) {
		rig->frames[i].caller = BIT_ULL(31) + i;
		rig->frames[i].next |= rig->frames[i].caller << 32;
	}
	attr.sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			   PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_user = VALID_REGS;
	attr.sample_regs_intr = VALID_REGS & ~0x50005ULL;
	sample = sample_hit(rig, attr);
	ASSERT_GT(half_of(sample, true).nr, 0);
	/* 5.10 goes by the program's file, and not by the mode that it is in. */
	if (where == NARROW_CODE && !abi_reaches(ABI_5_13))
		return;
	expect_forged(rig, half_of(sample, true), 1 + FRAMES);
	expect_registers(rig, &sample->sample.regs_user);
	if (where >= KERNEL_FAULT && where != SYSCALL_ENTRY &&
	    where != UPROBE) {
		expect_kernel_half(where, sample);
	} else {
		EXPECT_EQ(half_of(sample, false).nr, 0);
		expect_registers(rig, &sample->sample.regs_intr);
	}
}

static void test_ends(void)
{
	struct rig *rig = rig_new(KERNEL_FAULT);
	const struct words all = half_of(sample_chain(rig, 0), false);
	const u64 barred = rig->page + 4096;
	const u64 ends[] = { barred, barred - 15, BIT_ULL(63), -BIT_ULL(24) };
	u64 *last = &rig->frames[FRAMES - 1].next;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		*last = ends[i];
		expect_forged(rig, half_of(sample_chain(rig, 0), true),
			      1 + FRAMES);
	}
	*last = rig->loaded[BP];
	for (size_t depth = 1; depth <= 32; depth += 1 + depth / 12 * 6) {
		const struct record *sample = sample_chain(rig, depth);
		const struct words kernel = half_of(sample, false);

		ASSERT_EQ(kernel.nr, min(depth, all.nr));
		EXPECT_MEMEQ(kernel.at, all.at, kernel.nr * sizeof(u64));
		expect_forged(rig, half_of(sample, true), depth - kernel.nr);
	}
}

static void test_masks(void)
{
	struct perf_event_attr attr = sampling(site_attr(USER_FAULT), 1);

	attr.sample_type = PERF_SAMPLE_REGS_USER;
	/* Each bit in turn, and then none. */
	for (u64 i = 0, bit = 1; i <= 64; i++, bit <<= 1) {
		const int err = bit >> 32 ? EOPNOTSUPP : EINVAL;

		attr.sample_regs_user = bit;
		EXPECT_EQ(try_open_event(&attr, on_task(0)),
			  bit & VALID_REGS ? 0 : -err);
	}
}

static const struct sample_body *dump(const struct rig *rig, u32 size, u64 more)
{
	struct perf_event_attr attr = site_attr(rig->site);
	const struct sample_body *sample;

	attr.sample_type = PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC | more;
	attr.sample_stack_user = size;
	attr.sample_regs_intr = BIT_ULL(IP);
	sample = &sample_hit(rig, attr)->sample;
	/* This field follows the dump. */
	XFAIL("dump-size", EXPECT_NE(sample->data_src, 0));
	return sample;
}

/* The stack pointer has so much @room below the end of the address space. */
static void expect_cut(long room, u64 more)
{
	struct rig *rig = rig_new(USER_FAULT);
	/* Only five levels of page tables take this hint. */
	char *high = mmap((void *)(uintptr_t)BIT_ULL(48), 1, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int bits = (u64)(uintptr_t)high >> 47 ? 56 : 47;

	munmap(high, 1);
	rig->loaded[SP] = BIT_ULL(bits) - 4096 - room;
	EXPECT_EQ(dump(rig, 65528, more)->stack_reserved,
		  min(room, 65528L - (more ? 72 : 56)));
}

static void test_dump(void)
{
	struct rig *rig = rig_new(USER_FAULT);
	const size_t sizes[] = { 8, 4096, 8184, 8192, 65528 }, readable = 8191;
	const char *sp = (const char *)rig + 1;

	rig->loaded[SP] = (uintptr_t)sp;
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		const struct bytes stack = dump(rig, sizes[i], 0)->stack;
		/* A copy that meets an unreadable page may give up its last stride. */
		const size_t least = sizes[i] > readable ? readable - 64 :
							   sizes[i];

		ASSERT_BETWEEN(stack.size, least, min(sizes[i], readable));
		EXPECT_MEMEQ(stack.data, sp, stack.size);
	}
	expect_cut(64, 0);
}

DIMENSION(room, CHOICE(0), CHOICE(65536));

static void test_dump_limits(void)
{
	expect_cut(setting_of(&room), PERF_SAMPLE_REGS_INTR);
}

static const struct test_case cases[] = {
	CASE(1, whole,
	     "A sample has each frame and register, wherever it is taken",
	     NEEDS(&need_rig, &need_proc, &need_dynamic_events,
		   &need_no_lockdown),
	     ACROSS(&site), RIG_PROBES,
	     .faults = "alter:sample.callchain alter:sample.regs_user"),
	CASE(2, ends, "A call chain ends at a bad frame, or at its depth",
	     NEEDS(&need_rig, &need_kernel), .faults = "attr:sample_max_stack"),
	CASE(3, masks,
	     "A software event takes each plain register, and no other",
	     NEEDS(&need_rig), .faults = "accept:EINVAL"),
	CASE(4, dump, "A stack dump of any size holds all that can be read",
	     NEEDS(&need_rig), .faults = "alter:sample.stack"),
	CASE(5, dump_limits,
	     "A stack dump fits the address space and its record",
	     NEEDS(&need_rig, &need_no_lockdown), ACROSS(&room),
	     .faults = "attr:sample_stack_user=4096"),
};

SUITE(79, chains, "Sample forged frames and registers", cases,
      .kernel_files = "kernel/events/callchain.c arch/x86/events/core.c "
		      "arch/x86/kernel/perf_regs.c",
      .features = "callchain sampling");

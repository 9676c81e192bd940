// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/arch.h"
#include "case/needs.h"
#include "kernel/sideband/bpf_stub.h"
#include "util/mounts.h"

#define BPF_STUB_NAME "perf_runner_nop"
#define HARDEN_EVERYONE 2
#define X86_JMP32 0xe9

void unload_stub(struct bpf_stub *stub)
{
	if (stub->fd >= 0)
		close(stub->fd);
	stub->fd = -1;
}

static void release_stub(void *stub)
{
	unload_stub(stub);
}

static struct bpf_stub *load(const struct bpf_insn *code, size_t nr)
{
	struct bpf_stub *stub = case_alloc(1, sizeof(*stub));
	u32 size = sizeof(stub->info);

	stub->fd =
		(int)MUST(bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, BPF_STUB_NAME,
					"GPL", code, nr, NULL));
	defer(release_stub, stub);
	stub->info.nr_jited_ksyms = 1;
	stub->info.jited_ksyms = (unsigned long)&stub->address;
	MUST(bpf_obj_get_info_by_fd(stub->fd, &stub->info, &size));
	return stub;
}

static const struct bpf_insn return_0[] = {
	{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
	{ .code = BPF_JMP | BPF_EXIT },
};

struct bpf_stub *load_stub(void)
{
	return load(return_0, ARRAY_SIZE(return_0));
}

/* libbpf would first load programs of its own. */
long load_empty_program(long unused UNUSED)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)return_0;
	attr.insn_cnt = ARRAY_SIZE(return_0);
	attr.license = (uintptr_t) "GPL";
	return sys_result(syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr)));
}

struct bpf_stub *load_tail_calling_stub(int *table)
{
	const int fd = defer_close(
		MUST(bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, BPF_STUB_NAME,
				    sizeof(u32), sizeof(u32), 1, NULL)));
	/* bpf_tail_call(context, table, 0); return 0; */
	const struct bpf_insn code[] = {
		{ .code = BPF_LD | BPF_DW,
		  .dst_reg = BPF_REG_2,
		  .src_reg = BPF_PSEUDO_MAP_FD,
		  .imm = fd },
		{},
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_3 },
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_tail_call },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	*table = fd;
	return load(code, ARRAY_SIZE(code));
}

const char *stub_symbol(const struct bpf_stub *stub)
{
	struct strbuf *name = case_strbuf();

	strbuf_addf(name, "bpf_prog_");
	for (size_t i = 0; i < BPF_TAG_SIZE; i++)
		strbuf_addf(name, "%02x", stub->info.tag[i]);
	strbuf_addf(name, "_" BPF_STUB_NAME);
	return strbuf_str(name);
}

u64 jump_target(u64 address, struct bytes code)
{
	const u8 *opcode = code.data;
	s32 distance;

	if (code.size != 1 + sizeof(distance) || *opcode != X86_JMP32)
		return 0;
	memcpy(&distance, opcode + 1, sizeof(distance));
	return address + code.size + distance;
}

static void probe_bpf_jit(void)
{
	long enabled;

	if (load_stub()->info.jited_prog_len)
		return;
	if (!sysctl_read("net/core/bpf_jit_enable", &enabled) && enabled)
		FAIL("bpf_jit_enable is set, and a program was not compiled");
	skip("BPF programs are not compiled to machine code");
}

const struct need need_bpf_jit = {
	.name = "bpf_jit",
	.summary = "the compiler of BPF to machine code",
	.remedy = "CONFIG_BPF_JIT=y; net.core.bpf_jit_enable=1",
	.implies = &need_bpf,
	.probe = probe_bpf_jit,
};

static void probe_tail_call_poke(void)
{
	long harden;

	if (!ARCH_IS(X86))
		skip("only x86 reports the patching of a BPF tail call");
	if (!sysctl_read("net/core/bpf_jit_harden", &harden) &&
	    harden == HARDEN_EVERYONE)
		skip("hardened BPF programs are not patched");
}

const struct need need_tail_call_poke = {
	.name = "tail_call_poke",
	.summary = "BPF tail calls that are patched in place",
	.remedy = "use x86-64; net.core.bpf_jit_harden<=1",
	.implies = &need_bpf_jit,
	.probe = probe_tail_call_poke,
};

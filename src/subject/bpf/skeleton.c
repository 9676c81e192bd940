// SPDX-License-Identifier: GPL-2.0-only
#include <sys/syscall.h>
#include <unistd.h>

#include "case/needs.h"
#include "case/resources.h"
#include "observe/bpf_attach.h"
#include "observe/pmu.h"
#include "subject/bpf/skeleton.h"
#include "subject/features.h"
#include "util/seccomp.h"

void release_skeleton(void *skeleton)
{
	bpf_object__destroy_skeleton(skeleton);
}

void load_skeleton(struct bpf_object_skeleton *skeleton)
{
	/* libbpf takes a feature for missing if its probe gets no descriptor. */
	require_descriptors(skeleton->map_cnt + skeleton->prog_cnt);
	XFAIL("bpf-read-value", MUST(bpf_object__load_skeleton(skeleton)));
}

static void release_link(void *link)
{
	bpf_link__destroy(link);
}

struct bpf_link *keep_link(struct bpf_link *link)
{
	MUST(link ? 0 : -errno);
	return defer(release_link, link);
}

struct bpf_link *attach_to_event(const struct bpf_program *program,
				 const struct event *event)
{
	struct bpf_link *link = NULL;

	MUST(event_attach_bpf(event, program, &link));
	return keep_link(link);
}

/* They came with their cookies. */
bool has_perf_links(void)
{
	return abi_reaches(ABI_6_3) ||
	       MUST(libbpf_probe_bpf_helper(BPF_PROG_TYPE_PERF_EVENT,
					    BPF_FUNC_get_attach_cookie, NULL));
}

static void probe_bpf(void)
{
	const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int fd = -ENOSYS;

#ifdef WITHOUT_BPF
	skip("the runner was built without clang, llvm-strip or bpftool");
#endif
	if (!seccomp_kills(SYS_bpf))
		fd = bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, NULL, "GPL",
				   return_zero, ARRAY_SIZE(return_zero), NULL);
	if (fd == -ENOSYS)
		skip("the bpf system call is missing, or hidden by a seccomp filter");
	if (fd == -EPERM || fd == -EACCES)
		skip("no permission to load BPF tracing programs");
	/* CONFIG_BPF_EVENTS is no choice: it comes with either kind of probe. */
	if (fd == -EINVAL && pmu_type("kprobe") < 0 && pmu_type("uprobe") < 0)
		skip("the kernel has no BPF programs for perf events");
	close((int)MUST(fd));
}

const struct need need_bpf = {
	.name = "bpf",
	.summary = "loading BPF tracing programs",
	.remedy =
		"CONFIG_BPF_SYSCALL=y and CONFIG_BPF_EVENTS=y; CAP_BPF and CAP_PERFMON; allow bpf in seccomp; build with clang and bpftool",
	.implies = &need_kernel,
	.probe = probe_bpf,
};

static void probe_btf(void)
{
	const long err = sys_result(access("/sys/kernel/btf/vmlinux", R_OK));

	if (err == -ENOENT || err == -EACCES)
		skip("no kernel BTF in /sys/kernel/btf");
	MUST(err);
}

const struct need need_btf = {
	.name = "btf",
	.summary = "the kernel's BTF type information",
	.remedy = "CONFIG_DEBUG_INFO_BTF=y; mount sysfs",
	.implies = &need_bpf,
	.probe = probe_btf,
};

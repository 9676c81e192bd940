// SPDX-License-Identifier: GPL-2.0-only
/* Samples of a 32-bit task on a 64-bit kernel have the 32-bit register ABI. */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arch/arch.h"
#include "kernel/sampling/rig.h"
#include "subject/paging.h"
#include "subject/scene.h"

/* The program is one jump to itself, so no filter of system calls can mind it. */
#define LOAD_ADDRESS 0x8000000
#define ENTRY (LOAD_ADDRESS + offsetof(struct program, code))

static const struct program {
	Elf32_Ehdr header;
	Elf32_Phdr segment;
	u32 code;
} program = {
	.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,
				 ELFDATA2LSB, EV_CURRENT },
		    .e_type = ET_EXEC,
		    .e_machine = ARCH_NARROW_MACHINE,
		    .e_version = EV_CURRENT,
		    .e_entry = ENTRY,
		    .e_phoff = offsetof(struct program, segment),
		    .e_flags = ARCH_NARROW_FLAGS,
		    .e_ehsize = sizeof(Elf32_Ehdr),
		    .e_phentsize = sizeof(Elf32_Phdr),
		    .e_phnum = 1 },
	.segment = { .p_type = PT_LOAD,
		     .p_vaddr = LOAD_ADDRESS,
		     .p_filesz = sizeof(struct program),
		     .p_memsz = sizeof(struct program),
		     .p_flags = PF_R | PF_X },
	.code = ARCH_NARROW_LOOP,
};

/* Returns the id of a child that runs the program, or -errno. */
static long start_program(long unused UNUSED)
{
	const int file = memfd_create("narrow", MFD_CLOEXEC);
	char *const arguments[] = { (char *)"narrow", NULL };
	int ends[2], error = 0;
	pid_t child;

	if (file < 0 || write(file, &program, sizeof(program)) < 0 ||
	    pipe2(ends, O_CLOEXEC))
		return -errno;
	child = fork();
	if (child < 0)
		return -errno;
	if (!child) {
		fexecve(file, arguments, &arguments[1]);
		_exit(write(ends[1], &errno, sizeof(errno)) < 0);
	}
	close(ends[1]);
	return read(ends[0], &error, sizeof(error)) ? -error : child;
}

static void test_registers(void)
{
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct perf_event_attr attr = touch_sampler_attr();
	struct capture *capture = capture_new();
	const struct sample_body *first;

	attr.inherit = attr.disabled = attr.enable_on_exec = 1;
	attr.sample_type |= PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = BIT_ULL(ARCH_REG_IP);
	capture_add(capture, &attr, scene.target);
	MUST(workload_do(scene.task, start_program, 0));
	AWAIT(capture_samples(capture).nr);

	/* Its one fault is on its one instruction. */
	first = &ONLY(capture_samples(capture))->sample;
	EXPECT_EQ(first->ip, ENTRY);
	EXPECT_EQ(first->regs_user.abi, PERF_SAMPLE_REGS_ABI_32);
	ASSERT_EQ(first->regs_user.values.nr, 1);
	EXPECT_EQ(first->regs_user.values.at[0], ENTRY);
}

static void probe_narrow_tasks(void)
{
	long child;

	if (ARCH_NARROW_MACHINE == EM_NONE)
		skip("the runner has no 32-bit program for this architecture");
	child = workload_do(workload_new(), start_program, 0);
	if (child == -ENOEXEC)
		skip("the kernel runs no 32-bit program");
	if (child == -EACCES || child == -EPERM)
		skip("no permission to run a program from memory");
	MUST(child);
}

const struct need need_narrow_tasks = {
	.name = "narrow_tasks",
	.summary = "32-bit programs",
	.remedy =
		"CONFIG_IA32_EMULATION=y or CONFIG_COMPAT=y; vm.memfd_noexec=0",
	.implies = &need_perf_events,
	.probe = probe_narrow_tasks,
};

static const struct test_case cases[] = {
	CASE(1, registers, "The registers of a 32-bit task are marked as such",
	     NEEDS(&need_narrow_tasks),
	     .faults = "alter:sample.regs_user alter:sample.ip",
	     .features = "callchain"),
};

SUITE(48, narrow, "Sample a 32-bit task", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/callchain.c "
		      "arch/x86/events/core.c",
      .features = "sampling");

// SPDX-License-Identifier: GPL-2.0-only
/* neighbour ACTION[=NUMBER] COMMAND...: runs it beside a process that did this. */
#include <err.h>
#include <errno.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base.h"

static int open_event(u32 type, u64 config)
{
	struct perf_event_attr attr = { .type = type,
					.size = sizeof(attr),
					.config = config,
					.exclude_kernel = 1 };

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

/* It binds every event of that tracepoint on the machine: only for a guest. */
static void attach_bpf(long tracepoint, int result)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = result },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load;

	load.prog_type = BPF_PROG_TYPE_TRACEPOINT;
	load.insns = (uintptr_t)code;
	load.insn_cnt = ARRAY_SIZE(code);
	load.license = (uintptr_t) "GPL";
	if (ioctl(open_event(PERF_TYPE_TRACEPOINT, tracepoint),
		  PERF_EVENT_IOC_SET_BPF,
		  syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load))))
		err(125, "BPF on tracepoint %ld", tracepoint);
}

static void drop_hits(long tracepoint)
{
	attach_bpf(tracepoint, 0);
}

static void keep_hits(long tracepoint)
{
	attach_bpf(tracepoint, 1);
}

/* The rest use up what the kernel allows to all of a user's tasks together. */
static void spend_signals(long unused UNUSED)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	while (!sigqueue(getpid(), SIGRTMIN, (union sigval){}))
		;
}

static void spend_rings(long unused UNUSED)
{
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){});
	for (size_t pages = 128; pages; pages /= 2) {
		while (mmap(NULL, (pages + 1) * getpagesize(), PROT_READ,
			    MAP_SHARED,
			    open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY),
			    0) != MAP_FAILED)
			;
	}
}

static void spend_descriptors_in_flight(long unused UNUSED)
{
	struct cmsghdr *rights = calloc(1, CMSG_SPACE(sizeof(int)));
	const struct msghdr message = {
		.msg_control = rights, .msg_controllen = CMSG_SPACE(sizeof(int))
	};
	int ends[2];

	*rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(int)),
				    .cmsg_level = SOL_SOCKET,
				    .cmsg_type = SCM_RIGHTS };
	*(int *)CMSG_DATA(rights) = STDERR_FILENO;
	while (errno != ETOOMANYREFS &&
	       !socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends)) {
		while (!sendmsg(ends[0], &message, 0))
			;
	}
	free(rights);
}

/* Zombies count too. */
static void spend_tasks(long nr)
{
	while (nr--) {
		if (!fork())
			_exit(0);
	}
}

static const struct {
	const char *name;
	void (*run)(long number);
} actions[] = {
	{ "drop-hits", drop_hits },
	{ "keep-hits", keep_hits },
	{ "signals", spend_signals },
	{ "rings", spend_rings },
	{ "in-flight", spend_descriptors_in_flight },
	{ "tasks", spend_tasks },
};

int main(int argc, char *argv[])
{
	const char *name = argc > 2 ? strsep(&argv[1], "=") : "";
	size_t i = 0;
	int status;
	pid_t child;

	while (strcmp(actions[i].name, name) != 0) {
		if (++i == ARRAY_SIZE(actions))
			errx(125, "unknown action '%s'", name);
	}
	/* First, so that it inherits nothing of the action. */
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		raise(SIGSTOP);
		execvp(argv[2], argv + 2);
		err(125, "%s", argv[2]);
	}
	if (child < 0 || waitpid(child, NULL, WUNTRACED) < 0)
		err(125, "fork");
	actions[i].run(strtol(argv[1] ?: "0", NULL, 10));
	kill(child, SIGCONT);
	waitpid(child, &status, 0);
	while (wait(NULL) > 0)
		;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 125;
}

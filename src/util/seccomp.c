// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"
#include "util/seccomp.h"

int seccomp_answer(unsigned int syscall_number, u32 action)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, syscall_number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		return -errno;
	return 0;
}

int seccomp_refuse(unsigned int syscall_number, unsigned int err)
{
	return seccomp_answer(syscall_number, SECCOMP_RET_ERRNO | err);
}

bool seccomp_kills(unsigned int syscall_number)
{
	int status = 0;
	pid_t child;

	if (prctl(PR_GET_SECCOMP, 0, 0, 0, 0) != SECCOMP_MODE_FILTER)
		return false;
	child = fork();
	if (!child) {
		prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
		signal(SIGSYS, SIG_DFL);
		/* No call that we ask about accepts these. */
		syscall(syscall_number, -1L, -1L, -1L, -1L, -1L);
		_exit(0);
	}
	if (child > 0)
		RETRY_EINTR(waitpid(child, &status, 0));
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
}

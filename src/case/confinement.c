// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "case/confinement.h"
#include "util/file.h"
#include "workloads/credentials.h"

#define INITIAL_USER_NAMESPACE 0xEFFFFFFDU

static bool has_security_label(void)
{
	char label[32];
	const int err = file_read_line(AT_FDCWD, "/proc/self/attr/current",
				       label, sizeof(label));

	return err ? err != -EINVAL && err != -ENOENT :
		     strcmp(label, "unconfined") != 0;
}

static bool may_have_bpf_policy(void)
{
	u32 id = 0;
	int err;

	while (!(err = bpf_prog_get_next_id(id, &id))) {
		const int fd = bpf_prog_get_fd_by_id(id);
		struct bpf_prog_info info = {};
		u32 size = sizeof(info);

		if (fd == -ENOENT)
			continue;
		if (fd < 0)
			return true;
		err = bpf_obj_get_info_by_fd(fd, &info, &size);
		close(fd);
		if (err || info.type == BPF_PROG_TYPE_LSM)
			return true;
	}
	return err != -ENOENT && err != -ENOSYS;
}

bool is_unconfined_root(void)
{
	struct stat namespace;

	return own_capabilities() & BIT_ULL(CAP_SYS_ADMIN) &&
	       !stat("/proc/self/ns/user", &namespace) &&
	       namespace.st_ino == INITIAL_USER_NAMESPACE &&
	       prctl(PR_GET_SECCOMP, 0, 0, 0, 0) <= 0 &&
	       !has_security_label() && !may_have_bpf_policy();
}

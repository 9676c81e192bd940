// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/file.h"
#include "util/mounts.h"
#include "util/seccomp.h"

int mount_detached(const char *type)
{
	int context, fd = -1;

	if (seccomp_kills(SYS_fsopen))
		return -EPERM;
	context = fsopen(type, FSOPEN_CLOEXEC);
	if (context < 0)
		return -errno;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		fd = fsmount(context, FSMOUNT_CLOEXEC, 0);
	if (fd < 0)
		fd = -errno;
	close(context);
	return fd;
}

int open_if_on(const char *path, long magic)
{
	struct statfs fs;

	if (statfs(path, &fs) || fs.f_type != magic)
		return -ENOENT;
	return file_open(AT_FDCWD, path, O_DIRECTORY);
}

int open_mounted(const char *type, long magic)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	int fd = -ENOENT;

	if (!mounts)
		return -errno;
	while (fd < 0 && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, type))
			fd = open_if_on(mount->mnt_dir, magic);
	}
	endmntent(mounts);
	return fd;
}

int proc_open_global(const char *path)
{
	const bool whole = !access("/proc/sys/kernel", F_OK);
	const int root = whole ? file_open(AT_FDCWD, "/proc", O_PATH) :
				 mount_detached("proc");
	int fd;

	if (root < 0)
		return whole || root == -EMFILE ? root : -ENOMEDIUM;
	fd = file_open(root, path, O_RDONLY);
	close(root);
	return fd;
}

int sysctl_read(const char *name, long *value)
{
	const int dir = proc_open_global("sys");
	int err;

	if (dir < 0)
		return dir;
	err = file_read_long(dir, name, value);
	close(dir);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "observe/lockdown.h"
#include "observe/tracefs.h"
#include "util/file.h"
#include "util/mounts.h"
#include "util/seccomp.h"

#define TRACEFS_PATH "/sys/kernel/tracing"
#define DEBUGFS_PATH "/sys/kernel/debug/tracing/."

static int mount_in_new_namespace(void)
{
	if (seccomp_kills(SYS_mount))
		return -EPERM;
	if (unshare(CLONE_NEWNS) ||
	    mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    mount("tracefs", TRACEFS_PATH, "tracefs", 0, NULL))
		return -errno;
	return open_if_on(TRACEFS_PATH, TRACEFS_MAGIC);
}

static int mount_privately(void)
{
	int fd;

	/* Some kernels, 6.12 among them, would oops as the mount went. */
	if (is_locked_down())
		return -EPERM;
	fd = mount_detached("tracefs");
	/* A seccomp filter may know only the old way to mount. */
	return fd == -ENOSYS ? mount_in_new_namespace() : fd;
}

static int find_tracefs(void)
{
	const int usual = open_if_on(TRACEFS_PATH, TRACEFS_MAGIC);
	int fd = usual >= 0 ? usual : mount_privately();

	if (fd >= 0 || fd == -ENODEV || fd == -EMFILE)
		return fd;
	fd = open_mounted("tracefs", TRACEFS_MAGIC);
	if (fd >= 0)
		return fd;
	if (usual == -EACCES || fd == -EACCES)
		return -EACCES;
	/* Last, as the first look there makes the kernel mount it for all. */
	fd = is_locked_down() ? -EPERM :
				open_if_on(DEBUGFS_PATH, TRACEFS_MAGIC);
	return fd == -ENOENT ? -EPERM : fd;
}

int tracefs_root(void)
{
	static int root = -1;

	if (root < 0)
		root = find_tracefs();
	return root;
}

int tracepoint_id(const char *name)
{
	const int root = tracefs_root();
	char path[PATH_MAX];
	long id;
	int err;

	if (root < 0)
		return root;
	snprintf(path, sizeof(path), "events/%s/id", name);
	err = file_read_long(root, path, &id);
	return err ?: (int)id;
}

struct perf_event_attr tracepoint_id_attr(int id)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(struct perf_event_attr),
		.config = id,
		.sample_type = PERF_SAMPLE_RAW,
	};
}

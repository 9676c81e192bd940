// SPDX-License-Identifier: GPL-2.0-only
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "arch/address.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "case/needs.h"
#include "case/workloads.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "subject/cgroup.h"
#include "subject/features.h"
#include "subject/scratch.h"
#include "util/file.h"

static bool is_cgroup2(const char *path)
{
	struct statfs fs;

	return !statfs(path, &fs) && fs.f_type == CGROUP2_SUPER_MAGIC;
}

/* @own is our path from the root of the hierarchy. */
static const char *find_directory(const char *own)
{
	const char *below = own[1] ? own : "";
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	const char *found = NULL;

	MUST(mounts ? 0 : -errno);
	while (!found && (mount = getmntent(mounts))) {
		const char *path;

		if (strcmp(mount->mnt_type, "cgroup2") != 0)
			continue;
		path = case_printf("%s%s", mount->mnt_dir, below);
		/* A container may have only its own part mounted. */
		if (is_cgroup2(path))
			found = path;
		else if (is_cgroup2(mount->mnt_dir))
			found = case_printf("%s", mount->mnt_dir);
	}
	endmntent(mounts);
	return found;
}

static const char *own_directory(void)
{
	struct strbuf *lines = case_strbuf();
	const char *found = NULL;
	char *rest, *line;
	const int err = file_read(AT_FDCWD, "/proc/self/cgroup", lines);

	if (err == -ENOENT)
		skip_for(&need_cgroup, "the kernel has no cgroups");
	MUST(err);
	for (rest = lines->data; (line = strsep(&rest, "\n"));) {
		const char *controller = strstr(line, "perf_event");

		if (!strncmp(line, "0::/", strlen("0::/")))
			found = find_directory(line + strlen("0::"));
		else if (controller && controller < strstr(line, ":/"))
			skip_for(
				&need_cgroup,
				"the perf_event controller is bound to cgroup v1");
	}
	if (!found)
		skip_for(&need_cgroup, "cgroup2 is not mounted");
	return found;
}

/* Whether any cgroup above @path has a number, not "max", in a limit. */
static bool is_limited(const char *path)
{
	char *dir = case_printf("%s", path), *end;
	long limit;

	while ((end = strrchr(dir, '/'))) {
		*end = '\0';
		if (!file_read_long(AT_FDCWD,
				    case_printf("%s/cgroup.max.depth", dir),
				    &limit) ||
		    !file_read_long(AT_FDCWD,
				    case_printf("%s/cgroup.max.descendants",
						dir),
				    &limit))
			return true;
	}
	return false;
}

int cgroup_make(const char *path)
{
	const long err = sys_result(mkdir(path, 0755));

	if (err == -EAGAIN && is_limited(path))
		skip_for(
			&need_cgroup,
			"cgroup.max.depth or cgroup.max.descendants allows no more cgroups");
	MUST(err);
	return defer_close(MUST_SYS(open(path, O_DIRECTORY | O_CLOEXEC)));
}

/* A 32-bit kernel's inode number is only half of it. Containers forbid handles. */
static u64 cgroup_id(int fd)
{
	struct file_handle *handle =
		case_alloc(1, sizeof(*handle) + sizeof(u64));
	struct stat status;
	int mount;
	u64 id;

	MUST_SYS(fstat(fd, &status));
	if (kernel_word_size() == sizeof(id))
		return status.st_ino;
	handle->handle_bytes = sizeof(id);
	MUST_SYS(name_to_handle_at(fd, "", handle, &mount, AT_EMPTY_PATH));
	memcpy(&id, handle->f_handle, sizeof(id));
	return id;
}

const struct cgroup *cgroup_new(const struct cgroup *parent)
{
	const char *above = parent ? parent->path : own_directory();
	struct cgroup *cgroup = case_alloc(1, sizeof(*cgroup));

	cgroup->name = unique_name();
	cgroup->path = case_printf("%s/%s", above, cgroup->name);
	undo_later(UNDO_CGROUP, cgroup->path);
	cgroup->fd = cgroup_make(cgroup->path);
	cgroup->id = cgroup_id(cgroup->fd);
	return cgroup;
}

static void probe_cgroup(void)
{
	struct perf_event_attr attr = user_clock_attr();
	const char *own = own_directory();
	int err;

	if (faccessat(AT_FDCWD, own, W_OK, AT_EACCESS) ||
	    faccessat(AT_FDCWD, case_printf("%s/cgroup.procs", own), W_OK,
		      AT_EACCESS)) {
		if (errno == EROFS)
			skip("cgroup2 is mounted read-only");
		skip("no permission to make a cgroup");
	}
	attr.disabled = 1;
	attr.sample_type |= PERF_SAMPLE_CGROUP;
	err = try_open_event(&attr, on_task(0));
	if (err == -EINVAL)
		skip_unless_built(
			"perf_cgroup_css_alloc",
			"the kernel has no perf_event cgroup controller");
	MUST(err);

	/* The root passes the controller down only once it has passed any. */
	attr = software_attr(PERF_COUNT_SW_DUMMY);
	if (try_open_event(&attr, on_cgroup(cgroup_new(NULL)->fd,
					    allowed_cpu(0))) == -ENOENT)
		skip("new cgroups lack the perf_event controller");
}

const struct need need_cgroup = {
	.name = "cgroup",
	.summary = "a writable cgroup2 with the perf_event controller",
	.remedy =
		"CONFIG_CGROUP_PERF=y; mount cgroup2, enable any controller in its root cgroup.subtree_control, and run as root or in a delegated cgroup that may have descendants",
	.implies = &need_proc,
	.probe = probe_cgroup,
};

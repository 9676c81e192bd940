// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>

#include "observe/lockdown.h"
#include "observe/tracefs.h"
#include "util/file.h"
#include "util/mounts.h"

static int find_tracefs(void)
{
	const int usual = open_if_on("/sys/kernel/tracing", TRACEFS_MAGIC);
	int fd = usual;

	/* Under lockdown, 6.12 and others oops when the last mount goes. */
	if (fd < 0 && !is_locked_down())
		fd = mount_detached("tracefs");
	if (fd >= 0 || fd == -ENODEV || fd == -EMFILE)
		return fd;
	fd = open_mounted("tracefs", TRACEFS_MAGIC);
	if (fd >= 0 || fd == -EMFILE)
		return fd;
	return usual == -EACCES || fd == -EACCES ? -EACCES : -EPERM;
}

int tracefs_root(void)
{
	static int root = -1;

	if (root < 0)
		root = find_tracefs();
	return root;
}

int write_dynamic_events(const char *line)
{
	const int root = tracefs_root();

	return root < 0 ? root : file_append(root, "dynamic_events", line);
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

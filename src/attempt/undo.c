// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fts.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "attempt/undo.h"
#include "observe/tracefs.h"
#include "util/clock.h"
#include "util/file.h"

/* The kernel lets go of a dead task's cgroup and events a little later. */
#define BUSY_LIMIT_NS (5 * NSEC_PER_SEC)

u64 unique_number(void)
{
	u64 bits;

	/* A guest that has only just booted may have no entropy yet. */
	if (getrandom(&bits, sizeof(bits), GRND_NONBLOCK) != sizeof(bits))
		bits = monotonic_ns() ^ (u64)getpid() << 40;
	return bits;
}

/*
 * It enters no other mount. Only a directory's device can tell: on overlayfs, a
 * file may have that of its layer.
 */
static int remove_tree(const char *path, bool directories_only)
{
	char *const roots[] = { (char *)path, NULL };
	const FTSENT *entry;
	int err = 0;
	FTS *walk;

	if (!rmdir(path))
		return 0;
	walk = fts_open(roots, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
	if (!walk)
		return -errno;
	while (!err && (entry = fts_read(walk))) {
		const bool due = directories_only ? entry->fts_info == FTS_DP :
						    entry->fts_info != FTS_D;

		if (due && remove(entry->fts_accpath))
			err = -errno;
	}
	fts_close(walk);
	return err;
}

static int remove_from_tracefs(const struct undo *undo)
{
	const int root = tracefs_root();
	char text[UNDO_TEXT_SIZE + sizeof("instances/")];

	if (root < 0)
		return root;
	if (undo->kind == UNDO_DYNAMIC_EVENT) {
		snprintf(text, sizeof(text), "-:%s\n", undo->text);
		return write_dynamic_events(text);
	}
	snprintf(text, sizeof(text), "instances/%s", undo->text);
	if (faccessat(root, text, F_OK, 0) ||
	    unlinkat(root, text, AT_REMOVEDIR))
		return -errno;
	return 0;
}

static int write_back(const char *assignment)
{
	const int len = (int)strcspn(assignment, "=");
	char path[UNDO_TEXT_SIZE];

	snprintf(path, sizeof(path), "%.*s", len, assignment);
	return assignment[len] ?
		       file_append(AT_FDCWD, path, assignment + len + 1) :
		       -EINVAL;
}

static int try_undo(const struct undo *undo)
{
	switch (undo->kind) {
	case UNDO_TREE:
	case UNDO_CGROUP:
		return remove_tree(undo->text, undo->kind == UNDO_CGROUP);
	case UNDO_DYNAMIC_EVENT:
	case UNDO_TRACE_INSTANCE:
		return remove_from_tracefs(undo);
	case UNDO_WRITE:
		return write_back(undo->text);
	default:
		return 0;
	}
}

int undo_one(struct undo *undo)
{
	u64 deadline;
	int err;

	if (undo->kind == UNDO_NONE)
		return 0;
	deadline = monotonic_ns() + BUSY_LIMIT_NS;
	undo->text[sizeof(undo->text) - 1] = '\0';
	while ((err = try_undo(undo)) == -EBUSY && monotonic_ns() < deadline)
		poll(NULL, 0, 1);
	undo->kind = UNDO_NONE;
	return err == -ENOENT ? 0 : err;
}

int undo_all(struct undo_log *log)
{
	int first = 0;

	for (size_t i = UNDO_MAX; i--;) {
		const int err = undo_one(&log->entries[i]);

		first = first ?: err;
	}
	return first;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "attempt/current.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "subject/scratch.h"

/* The recordings of the perf tool are the largest files. */
#define ROOM_BYTES ((u64)16 << 20)
#define ROOM_FILES 64

const char *unique_name(void)
{
	return case_printf(UNIQUE_NAME_FORMAT, unique_number());
}

struct undo *undo_later(enum undo_kind kind, const char *text)
{
	struct undo *entries = current_journal()->undo.entries;
	size_t next = UNDO_MAX;

	while (next && entries[next - 1].kind == UNDO_NONE)
		next--;
	if (next == UNDO_MAX || strlen(text) >= UNDO_TEXT_SIZE)
		FAIL("no room to note the removal of %s", text);
	memcpy(entries[next].text, text, strlen(text) + 1);
	entries[next].kind = kind;
	return &entries[next];
}

/* A total of 0 means that there is no limit. */
static bool has_room(const char *dir)
{
	struct statvfs fs;

	return !statvfs(dir, &fs) &&
	       (!fs.f_blocks || fs.f_bavail * fs.f_frsize >= ROOM_BYTES) &&
	       (!fs.f_files || fs.f_favail >= ROOM_FILES);
}

/* Whoever can rename our directory, or one above it, can leave a link there. */
static bool others_can_rename_in(const char *dir)
{
	struct stat st;

	for (char *at = case_printf("%s", dir); !lstat(at, &st);
	     at = dirname(at)) {
		if (st.st_uid || (st.st_mode & (S_IWGRP | S_IWOTH) &&
				  !(st.st_mode & S_ISVTX)))
			break;
		if (!strcmp(at, "/"))
			return false;
	}
	return true;
}

static const char *chosen_root(void)
{
	const char *dir = getenv("TMPDIR");

	if (!dir || dir[0] != '/' || geteuid())
		return dir;
	dir = defer(free, realpath(dir, NULL));
	return dir && !others_can_rename_in(dir) ? dir : NULL;
}

static const char *temporary_root(void)
{
	const char *const roots[] = { chosen_root(), "/tmp", "/var/tmp",
				      "/dev/shm" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		if (roots[i] && roots[i][0] == '/' &&
		    strlen(roots[i]) < UNDO_TEXT_SIZE / 2 &&
		    !access(case_printf("%s/.", roots[i]), W_OK | X_OK) &&
		    has_room(roots[i]))
			return roots[i];
	}
	skip_for(&need_scratch,
		 "no writable temporary directory with 16 MB free");
}

const char *scratch_dir(void)
{
	const char *path =
		case_printf("%s/%s", temporary_root(), unique_name());

	undo_later(UNDO_TREE, path);
	MUST_SYS(mkdir(path, 0700));
	return path;
}

static void probe_scratch(void)
{
	temporary_root();
}

const struct need need_scratch = {
	.name = "scratch",
	.summary = "a writable temporary directory",
	.remedy = "set TMPDIR to a writable directory with room",
	.probe = probe_scratch,
};

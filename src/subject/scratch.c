// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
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

static const char *temporary_root(void)
{
	const char *const roots[] = { getenv("TMPDIR"), "/tmp", "/var/tmp",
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

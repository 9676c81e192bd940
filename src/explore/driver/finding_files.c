// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "explore/driver/finding_files.h"
#include "explore/model/stand_alone.h"
#include "explore/model/steps_file.h"
#include "report/sanitize.h"
#include "util/alloc.h"
#include "util/file.h"

/* The file of --replay, where its user may have added comments. */
static const char *loaded;

/* The name follows from the contents, so an older file of that name is a twin. */
static bool save(const char *path, const struct strbuf *text, const char *what,
		 struct result *result)
{
	int fd, err;

	if (loaded && same_regular_file(loaded, path))
		return true;
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	err = fd < 0 ? -errno : write_all(fd, text->data, text->len);
	if (fd >= 0 && close(fd))
		err = err ?: -errno;
	if (err)
		strbuf_addf(&result->notes, "cannot save the %s as %s: %s\n",
			    what, path, strerror(-err));
	else
		strbuf_addf(&result->notes, "%s: %s\n", what, path);
	if (err && fd >= 0)
		unlink(path);
	return !err;
}

char *finding_files_save(const char *dir, const struct sequence *sequence,
			 const struct mismatch *mismatch, const char *comment,
			 struct result *result)
{
	struct strbuf steps = {}, program = {};
	char *stem, *path;

	steps_print(sequence, comment, &steps);
	stem = xasprintf("%s/finding-%08lx", dir,
			 crc32(0, (const u8 *)steps.data, steps.len));
	path = xasprintf("%s.steps", stem);
	if (!save(path, &steps, "steps", result)) {
		free(path);
		path = NULL;
	}
	if (mismatch) {
		char *source = xasprintf("%s.c", stem);

		stand_alone_print(sequence, mismatch, &program);
		save(source, &program, "program", result);
		free(source);
	}
	free(stem);
	strbuf_release(&program);
	strbuf_release(&steps);
	return path;
}

bool finding_files_load(const char *path, struct sequence *sequence)
{
	struct strbuf text = {}, error = {};
	const int err = file_read_at_most(path, &text, STEPS_FILE_MAX);
	unsigned int line;
	const bool good = !err && steps_parse(text.data, text.len, sequence,
					      &line, &error);

	loaded = path;
	if (err == -EFBIG)
		complain("%s is larger than the limit of 64 KiB", path);
	else if (err)
		complain("cannot read %s: %s", path, strerror(-err));
	else if (!good)
		complain("%s:%u: %s", path, line, error.data);
	strbuf_release(&error);
	strbuf_release(&text);
	return good;
}

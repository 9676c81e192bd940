// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "profile/hang.h"
#include "util/alloc.h"
#include "util/file.h"

#ifndef WITHOUT_MINIZIP
#include <minizip/zip.h>
#include <zlib.h>

#define LARGEST_UNZIPPED HANG_ZIP_THRESHOLD

static zip_fileinfo dated_now(void)
{
	const time_t now = time(NULL);
	zip_fileinfo info = {};
	struct tm date = {};

	gmtime_r(&now, &date);
	info.tmz_date.tm_sec = date.tm_sec;
	info.tmz_date.tm_min = date.tm_min;
	info.tmz_date.tm_hour = date.tm_hour;
	info.tmz_date.tm_mday = date.tm_mday;
	info.tmz_date.tm_mon = date.tm_mon;
	info.tmz_date.tm_year = date.tm_year;
	return info;
}

/* minizip takes only a path, and this one is of the very file that we made. */
static int write_zip(int fd, const char *member, const struct strbuf *report)
{
	const zip_fileinfo info = dated_now();
	char path[32];
	zipFile zip;
	bool failed;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	errno = 0;
	zip = zipOpen(path, APPEND_STATUS_CREATE);
	if (!zip)
		return -(errno ?: EIO);
	failed = zipOpenNewFileInZip(zip, member, &info, NULL, 0, NULL, 0, NULL,
				     Z_DEFLATED, Z_DEFAULT_COMPRESSION) ||
		 zipWriteInFileInZip(zip, report->data, report->len) ||
		 zipCloseFileInZip(zip);
	return zipClose(zip, NULL) || failed ? -(errno ?: EIO) : 0;
}
#else
#define LARGEST_UNZIPPED SIZE_MAX
#define write_zip(fd, member, report) (-EOPNOTSUPP)
#endif

int hang_save(const char *dir, const char *name, pid_t pid,
	      const struct strbuf *report, char **path)
{
	const bool zipped = report->len > LARGEST_UNZIPPED;
	char *file = xasprintf("%s-%d.sample", name, pid);
	int fd, err;

	/* The name of a script may hold its subdirectory. */
	for (char *slash = file; (slash = strchr(slash, '/'));)
		*slash = '_';
	*path = xasprintf("%s/%s%s", dir, file, zipped ? ".zip" : "");
	/* The directory may be shared, so never write through what is there. */
	unlink(*path);
	err = fd = file_open(AT_FDCWD, *path, O_WRONLY | O_CREAT | O_EXCL);
	if (fd >= 0) {
		err = zipped ? write_zip(fd, file, report) :
			       write_all(fd, report->data, report->len);
		if (close(fd) && !err)
			err = -errno;
		if (err)
			unlink(*path);
	}
	free(file);
	return err;
}

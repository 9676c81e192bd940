// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

#define FILE_SIZE_MAX ((size_t)64 << 20)

int file_open(int dirfd, const char *path, int flags)
{
	const int fd = openat(dirfd, path, flags | O_CLOEXEC, 0644);

	return fd < 0 ? -errno : fd;
}

int write_all(int fd, const void *data, size_t len)
{
	const char *next = data;

	while (len) {
		const ssize_t done = RETRY_EINTR(write(fd, next, len));

		if (done <= 0)
			return done ? -errno : -EIO;
		next += done;
		len -= done;
	}
	return 0;
}

int read_all(int fd, struct strbuf *out, size_t limit)
{
	char chunk[16384];
	size_t total = 0;

	for (;;) {
		const ssize_t got = RETRY_EINTR(read(fd, chunk, sizeof(chunk)));

		if (got <= 0)
			return got ? -errno : 0;
		total += got;
		if (total > limit)
			return -EFBIG;
		strbuf_add(out, chunk, got);
	}
}

static int read_whole(int dirfd, const char *path, struct strbuf *out,
		      size_t limit)
{
	const int fd = openat(dirfd, path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	err = read_all(fd, out, limit);
	close(fd);
	return err;
}

int file_read(int dirfd, const char *path, struct strbuf *out)
{
	return read_whole(dirfd, path, out, FILE_SIZE_MAX);
}

int file_read_at_most(const char *path, struct strbuf *out, size_t limit)
{
	return read_whole(AT_FDCWD, path, out, limit);
}

int file_read_line(int dirfd, const char *path, char *line, size_t size)
{
	const int fd = openat(dirfd, path, O_RDONLY | O_CLOEXEC);
	ssize_t got;
	int err;

	line[0] = '\0';
	if (fd < 0)
		return -errno;
	got = read(fd, line, size - 1);
	err = got < 0 ? -errno : 0;
	close(fd);
	if (got > 0) {
		line[got] = '\0';
		line[strcspn(line, "\n")] = '\0';
	}
	return err;
}

int file_read_long(int dirfd, const char *path, long *value)
{
	char line[32];
	const int err = file_read_line(dirfd, path, line, sizeof(line));
	char *end;

	if (err)
		return err;
	*value = strtol(line, &end, 0);
	return end == line ? -EINVAL : 0;
}

int file_append(int dirfd, const char *path, const char *text)
{
	const int fd = openat(dirfd, path, O_WRONLY | O_APPEND | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	err = write_all(fd, text, strlen(text));
	close(fd);
	return err;
}

bool same_regular_file(const char *a, const char *b)
{
	struct stat st_a, st_b;

	return !stat(a, &st_a) && !stat(b, &st_b) && S_ISREG(st_a.st_mode) &&
	       st_a.st_dev == st_b.st_dev && st_a.st_ino == st_b.st_ino;
}

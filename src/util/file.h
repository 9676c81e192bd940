/* SPDX-License-Identifier: GPL-2.0-only */
/* Whole reads and writes. Each function returns 0 or -errno. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <errno.h>
#include <fcntl.h>

#include "util/strbuf.h"

/* As openat() with O_CLOEXEC, but it returns the descriptor or -errno. */
int file_open(int dirfd, const char *path, int flags);

/* As libc's TEMP_FAILURE_RETRY(), whose loop sparse rejects. */
#define RETRY_EINTR(call)                                          \
	({                                                         \
		long retried;                                      \
		while ((retried = (call)) == -1 && errno == EINTR) \
			;                                          \
		retried;                                           \
	})

int write_all(int fd, const void *data, size_t len);
/* Appends the rest of @fd to @out; -EFBIG once that is over @limit bytes. */
int read_all(int fd, struct strbuf *out, size_t limit);

/* @dirfd is AT_FDCWD or a directory, as for openat(). */
int file_read(int dirfd, const char *path, struct strbuf *out);
/* For a file that a user names; -EFBIG if it is over @limit bytes. */
int file_read_at_most(const char *path, struct strbuf *out, size_t limit);
/* The first line, without its newline, cut to fit @size. */
int file_read_line(int dirfd, const char *path, char *line, size_t size);
int file_read_long(int dirfd, const char *path, long *value);
/* Appends to an existing file: truncating a tracefs list would empty it. */
int file_append(int dirfd, const char *path, const char *text);

bool same_regular_file(const char *a, const char *b);

#endif

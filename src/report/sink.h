/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a report goes. The first error is printed, and it sticks. */
#ifndef REPORT_SINK_H
#define REPORT_SINK_H

#include "util/strbuf.h"

struct sink {
	const char *name; /* NULL if it is not open */
	int fd;
	int error; /* an errno */
	bool rewritable; /* a regular file that we opened */
	bool unsynced;
	struct strbuf pending; /* what the next flush writes */
};

/* Borrows STDOUT_FILENO or STDERR_FILENO. */
void sink_standard(struct sink *sink, int fd);
/* It writes nowhere, so everything stays pending until it is closed. */
void sink_memory(struct sink *sink);
/* "-" is stdout. A file keeps its contents until sink_cut(). */
bool sink_open(struct sink *sink, const char *path);
/* For a name that the runner chose, where another user may have put a link. */
bool sink_open_default(struct sink *sink, const char *path);
/* Keeps other runners from writing the file, or complains that one does. */
bool sink_lock(struct sink *sink);
/* Keeps only @size bytes of a file, and goes on after them. */
void sink_cut(struct sink *sink, off_t size);
/* Would the two overwrite or garble each other? */
bool sink_collides(const struct sink *a, const struct sink *b);

void sink_flush(struct sink *sink);
/* Flushes to @offset of a rewritable sink. */
void sink_flush_at(struct sink *sink, off_t offset);
/* Waits until a disk or a serial port has taken what was flushed. */
void sink_sync(struct sink *sink);
/* Returns whether everything was written. */
bool sink_close(struct sink *sink);

#endif

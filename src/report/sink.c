// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "report/sink.h"
#include "util/alloc.h"
#include "util/helper.h"

static void sink_fail(struct sink *sink, int error)
{
	if (sink->error)
		return;
	sink->error = error;
	complain("cannot write %s: %s", sink->name, strerror(error));
}

void sink_standard(struct sink *sink, int fd)
{
	*sink = (struct sink){
		.name = fd == STDOUT_FILENO ? "standard output" :
					      "standard error",
		.fd = fd,
	};
}

void sink_memory(struct sink *sink)
{
	*sink = (struct sink){ .name = "memory", .fd = -1 };
}

/* Or a crash could take the name of a new file, with all that is in it. */
static void sync_directory_of(const char *path)
{
	char *copy = xstrdup(path);
	const int dir = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir >= 0) {
		fsync(dir);
		close(dir);
	}
	free(copy);
}

static bool open_file(struct sink *sink, const char *path, int flags)
{
	struct stat st;

	*sink = (struct sink){ .name = path };
	sink->fd = private_fd(open(
		path, O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC | flags, 0666));
	if (sink->fd < 0 || fstat(sink->fd, &st)) {
		sink_fail(sink, errno);
		return false;
	}
	/* Where protected_hardlinks is off, anyone can link to any file. */
	if (flags & O_NOFOLLOW && st.st_nlink > 1) {
		sink_fail(sink, EMLINK);
		return false;
	}
	sink->rewritable = S_ISREG(st.st_mode);
	if (sink->rewritable && !st.st_size)
		sync_directory_of(path);
	return true;
}

bool sink_open(struct sink *sink, const char *path)
{
	/* Opening these again would lose the position of a redirection. */
	if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout")) {
		sink_standard(sink, STDOUT_FILENO);
		return true;
	}
	if (!strcmp(path, "/dev/stderr")) {
		sink_standard(sink, STDERR_FILENO);
		return true;
	}
	return open_file(sink, path, 0);
}

/* Through a descriptor, so that the link cannot be swapped after the check. */
bool sink_open_default(struct sink *sink, const char *path)
{
	const int link = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	static char target[PATH_MAX];
	struct stat st = {};
	ssize_t len = -1;

	if (link >= 0) {
		if (!fstat(link, &st) && st.st_uid == geteuid())
			len = readlinkat(link, "", target, sizeof(target) - 1);
		close(link);
	}
	if (len > 0) {
		target[len] = '\0';
		return sink_open(sink, target);
	}
	if (S_ISLNK(st.st_mode))
		return complain(
			"cannot write %s: it is another user's symbolic link",
			path);
	return open_file(sink, path, O_NOFOLLOW);
}

bool sink_lock(struct sink *sink)
{
	if (!sink->rewritable || !flock(sink->fd, LOCK_EX | LOCK_NB) ||
	    errno != EWOULDBLOCK)
		return true;
	sink->error = EBUSY;
	return complain("cannot write %s: another program is writing it",
			sink->name);
}

void sink_cut(struct sink *sink, off_t size)
{
	if (sink->rewritable && !sink->error &&
	    (ftruncate(sink->fd, size) || lseek(sink->fd, size, SEEK_SET) < 0))
		sink_fail(sink, errno);
}

bool sink_collides(const struct sink *a, const struct sink *b)
{
	struct stat st_a, st_b;

	if (!a->name || !b->name)
		return false;
	if (a->fd == b->fd)
		return a->fd == STDOUT_FILENO;
	return (a->rewritable || b->rewritable) && !fstat(a->fd, &st_a) &&
	       !fstat(b->fd, &st_b) && st_a.st_dev == st_b.st_dev &&
	       st_a.st_ino == st_b.st_ino;
}

void sink_flush(struct sink *sink)
{
	struct pollfd room = { .fd = sink->fd, .events = POLLOUT };

	if (sink->fd < 0)
		return;
	sink->unsynced |= !!sink->pending.len;
	for (size_t done = 0; done < sink->pending.len && !sink->error;) {
		const ssize_t len = write(sink->fd, sink->pending.data + done,
					  sink->pending.len - done);

		if (len > 0)
			done += len;
		else if (!len)
			sink_fail(sink, EIO);
		else if (errno == EAGAIN) /* inherited as non-blocking */
			poll(&room, 1, -1);
		else if (errno != EINTR)
			sink_fail(sink, errno);
	}
	strbuf_release(&sink->pending);
}

void sink_flush_at(struct sink *sink, off_t offset)
{
	if (lseek(sink->fd, offset, SEEK_SET) < 0)
		sink_fail(sink, errno);
	sink_flush(sink);
}

void sink_sync(struct sink *sink)
{
	sigset_t stop, before;

	if (!sink->unsynced || sink->error)
		return;
	sink->unsynced = false;
	if (!fdatasync(sink->fd))
		return;
	/* A pipe, a socket or a terminal says that it cannot. */
	if (errno != EINVAL && errno != EROFS && errno != EINTR)
		sink_fail(sink, errno);
	/* Otherwise a job in the background would be stopped for asking. */
	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	sigprocmask(SIG_BLOCK, &stop, &before);
	tcdrain(sink->fd);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

bool sink_close(struct sink *sink)
{
	if (!sink->name)
		return true;
	sink_flush(sink);
	strbuf_release(&sink->pending);
	if (sink->fd > STDERR_FILENO) {
		/* A network file system reports a full disk only on a close. */
		const int copy = dup(sink->fd);

		if (copy >= 0 && close(copy) && errno != EINTR)
			sink_fail(sink, errno);
		private_fd_close(sink->fd);
	}
	sink->name = NULL;
	return !sink->error;
}

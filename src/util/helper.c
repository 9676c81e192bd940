// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/helper.h"

static int *private_fds;
static size_t nr_private_fds;
static struct iovec *private_pages;
static size_t nr_private_pages;

int private_fd(int fd)
{
	if (fd >= 0)
		*array_push(private_fds, nr_private_fds) = fd;
	return fd;
}

void private_fd_close(int fd)
{
	for (size_t i = 0; i < nr_private_fds; i++) {
		if (private_fds[i] == fd) {
			private_fds[i] = private_fds[--nr_private_fds];
			close(fd);
			return;
		}
	}
}

void private_memory(const void *start, size_t size)
{
	const uintptr_t page = getpagesize();
	const uintptr_t first = ((uintptr_t)start + page - 1) & -page;
	const uintptr_t end = ((uintptr_t)start + size) & -page;

	if (first < end)
		*array_push(private_pages, nr_private_pages) =
			(struct iovec){ (void *)first, end - first };
}

void private_memory_drop(void)
{
	for (size_t i = 0; i < nr_private_pages; i++)
		madvise(private_pages[i].iov_base, private_pages[i].iov_len,
			MADV_DONTNEED);
}

void *map_for_helpers(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void signals_set_default(void)
{
	for (int sig = 1; sig < NSIG; sig++)
		signal(sig, SIG_DFL);
}

void signals_unblock_all(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

pid_t helper_fork(int *channel)
{
	sigset_t all, old;
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	private_fd(ends[0]);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &old);
	pid = fork();
	if (!pid) {
		setsid();
		signals_set_default();
		while (nr_private_fds)
			close(private_fds[--nr_private_fds]);
		*channel = ends[1];
		return 0;
	}
	if (pid < 0) {
		pid = -errno;
		private_fd_close(ends[0]);
	} else {
		*channel = ends[0];
	}
	close(ends[1]);
	sigprocmask(SIG_SETMASK, &old, NULL);
	return pid;
}

bool helper_send(int channel, const void *message, size_t size)
{
	return RETRY_EINTR(send(channel, message, size, MSG_NOSIGNAL)) ==
	       (ssize_t)size;
}

bool helper_receive(int channel, void *message, size_t size)
{
	return RETRY_EINTR(recv(channel, message, size, 0)) == (ssize_t)size;
}

int open_null(void)
{
	const int fd = open("/dev/null", O_RDWR);
	int ends[2];

	if (fd >= 0)
		return fd;
	if (pipe(ends))
		return -1;
	close(ends[1]);
	return ends[0];
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "util/base.h"
#include "util/memory_file.h"

int memory_file(const char *name)
{
	const char *const dirs[] = { "/dev/shm", getenv("TMPDIR") ?: "/tmp",
				     "/tmp", "/var/tmp" };
	int fd = memfd_create(name, MFD_CLOEXEC);
	const int err = errno;

	if (fd >= 0 || (err != ENOSYS && err != EPERM))
		return fd;
	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(dirs); i++)
		fd = open(dirs[i], O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	errno = err;
	return fd;
}

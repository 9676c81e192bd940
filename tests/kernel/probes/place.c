// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "case/core.h"
#include "kernel/probes/place.h"
#include "subject/trace/probe.h"
#include "util/file.h"
#include "util/memory_file.h"

struct file_place place_of(uintptr_t address)
{
	struct file_place place;

	if (!find_own_place(address, &place))
		FAIL("no file holds the address %#llx", (u64)address);
	return place;
}

struct perf_event_attr attr_at(struct file_place place)
{
	return uprobe_attr(place.path, place.offset);
}

const char *private_file(const void *data, size_t size)
{
	const int fd = defer_close(MUST_SYS(memory_file("probed")));
	char pid[16] = "";

	MUST(write_all(fd, data, size));
	/* /proc may be that of an outer PID namespace. */
	MUST_SYS(readlink("/proc/self", pid, sizeof(pid) - 1));
	return case_printf("/proc/%s/fd/%d", pid, fd);
}

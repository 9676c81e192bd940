// SPDX-License-Identifier: GPL-2.0-only
#include <link.h>
#include <sys/mman.h>

#include "run/exec/resident.h"
#include "util/base.h"

/* A page that one process has locked is reclaimed from none. */
static int lock_segments(struct dl_phdr_info *object, size_t size UNUSED,
			 void *context UNUSED)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const __auto_type segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD)
			mlock((void *)(object->dlpi_addr + segment->p_vaddr),
			      segment->p_filesz);
	}
	return 0;
}

void keep_program_resident(void)
{
	dl_iterate_phdr(lock_segments, NULL);
}

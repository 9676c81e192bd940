// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "attempt/defer.h"
#include "case/checks.h"
#include "case/needs.h"
#include "case/resources.h"
#include "case/rings.h"
#include "observe/attr.h"

#define AMPLE_RING_PAGES 64

static void require_locked_memory_limit(void)
{
	if (!rings_are_limited(0))
		FAIL("a ring was refused with EPERM, though there is locked memory for it");
}

void skip_for_locked_memory(void)
{
	require_locked_memory_limit();
	skip_for(&need_locked_memory, "too little locked memory for the ring");
}

static void probe_locked_memory(void)
{
	const struct perf_event_attr attr = sideband_attr();
	struct event event;
	struct ring ring;
	int err;

	MUST(try_open_event_into(&event, &attr, on_task(0)));
	err = try_map_ring(&ring, &event, AMPLE_RING_PAGES);
	ring_unmap(&ring);
	close_event(&event);
	if (err == -EPERM)
		skip_for_locked_memory();
	MUST(err);
}

const struct need need_locked_memory = {
	.name = "locked_memory",
	.summary = "locked memory for rings",
	.remedy =
		"raise kernel.perf_event_mlock_kb or ulimit -l, or grant CAP_IPC_LOCK",
	.implies = &need_perf_events,
	.probe = probe_locked_memory,
};
RESOURCE_NEED(need_locked_memory);

static void release_ring(void *ring)
{
	ring_unmap(ring);
}

static struct ring *mapped(struct ring *ring, int mmap_result)
{
	if (mmap_result == -EPERM)
		skip_for_locked_memory();
	MUST(mmap_result);
	return ring;
}

struct ring *map_ring(const struct event *event, size_t pages)
{
	struct ring *ring = defer(release_ring, case_alloc(1, sizeof(*ring)));

	return mapped(ring, try_map_ring(ring, event, pages));
}

struct ring *map_ring_at_most(const struct event *event, size_t pages)
{
	struct ring *ring = defer(release_ring, case_alloc(1, sizeof(*ring)));

	mapped(ring, try_map_ring_at_most(ring, event, pages));
	if (ring->size < pages * getpagesize())
		require_locked_memory_limit();
	return ring;
}

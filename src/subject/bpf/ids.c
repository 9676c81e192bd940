// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "case/needs.h"
#include "observe/cpus.h"
#include "subject/bpf/ids.h"
#include "subject/bpf/skeleton.h"
#include "util/clock.h"
#include "util/file.h"

/* A profiler may hold a link for each CPU, and each names its program too. */
#define IDS_MAX ((size_t)3 * CPUS_MAX)

/* A write to it waits for every RCU callback, and changes no setting. */
#define RCU_BARRIER_FILE "/sys/module/rcutree/parameters/do_rcu_barrier"
#define USUAL_WAIT_NS (500 * NSEC_PER_MSEC)
/* Lazy RCU holds a callback back for 10 s, and a map waits for two in a row. */
#define LAZY_WAIT_NS (20 * NSEC_PER_SEC)
#define PAUSE_US 100

/* Looking an id up would take a reference, and so keep it alive. */
static bool id_exists(const struct bpf_id *id)
{
	static const typeof(&bpf_map_get_next_id) next_id[] = {
		[PROGRAM_ID] = bpf_prog_get_next_id,
		[MAP_ID] = bpf_map_get_next_id,
		[LINK_ID] = bpf_link_get_next_id,
	};
	__u32 next = 0;
	const int err = next_id[id->kind](id->id - 1, &next);

	if (err != -ENOENT)
		MUST(err);
	return !err && next == id->id;
}

void bpf_ids_add(struct bpf_ids *ids, enum bpf_id_kind kind, u32 id)
{
	if (!ids->at)
		ids->at = case_alloc(IDS_MAX, sizeof(*ids->at));
	ASSERT(ids->nr < IDS_MAX);
	ids->at[ids->nr] = (struct bpf_id){ kind, id };
	EXPECT(id_exists(&ids->at[ids->nr++]));
}

/* Waits until lazy RCU callbacks can no longer be what keeps @id alive. */
static void outwait_lazy_rcu(const struct bpf_id *id)
{
	const u64 start = monotonic_ns();
	unsigned int barriers = 0;

	while (id_exists(id) && barriers < 2) {
		const u64 waited = monotonic_ns() - start;

		if (waited > LAZY_WAIT_NS)
			return;
		if (waited > USUAL_WAIT_NS &&
		    !file_append(AT_FDCWD, RCU_BARRIER_FILE, "1"))
			barriers++;
		usleep(PAUSE_US);
	}
}

void bpf_ids_await_freed(const struct bpf_ids *ids)
{
	/* A map outlasts its program by a grace period. */
	for (size_t i = 0; i < ids->nr; i++) {
		outwait_lazy_rcu(&ids->at[i]);
		AWAIT(!id_exists(&ids->at[i]));
	}
}

static void probe_bpf_ids(void)
{
	__u32 id;
	const int err = bpf_prog_get_next_id(0, &id);

	if (err == -EPERM)
		skip("listing BPF ids needs CAP_SYS_ADMIN");
	if (err != -ENOENT)
		MUST(err);
}

const struct need need_bpf_ids = {
	.name = "bpf_ids",
	.summary = "listing the ids of BPF objects",
	.remedy = "CAP_SYS_ADMIN",
	.implies = &need_bpf,
	.probe = probe_bpf_ids,
};

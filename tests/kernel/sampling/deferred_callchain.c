// SPDX-License-Identifier: GPL-2.0-only
/* User call chains that the kernel takes later, on the way back to user mode. */
#include "case/tasks.h"
#include "kernel/sampling/rig.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"

/* The headers of 6.12 lack these. The two bits follow sigtrap. */
#define DEFER_CALLCHAIN BIT_ULL(38)
#define DEFER_OUTPUT BIT_ULL(39)
#define FLAGS_WORD 5
#define RECORD_CALLCHAIN_DEFERRED 22
#define CONTEXT_USER_DEFERRED ((u64)-640)

struct deferred_chain {
	struct perf_event_header header;
	u64 cookie;
	u64 nr;
	u64 ips[];
};

static struct perf_event_attr with_bits(struct perf_event_attr attr, u64 bits)
{
	union attr_words all = { .attr = attr };

	all.words[FLAGS_WORD] |= bits;
	return all.attr;
}

/* The chains go to the sampler if @own has the bit, and else to a tracker. */
static void check_chains(u64 own, bool tracks_cpu)
{
	const struct perf_event_attr tracker =
		with_bits(sideband_attr(), DEFER_OUTPUT ^ own);
	struct perf_event_attr lazy = with_bits(
		sampling(site_attr(KERNEL_FAULT), 1), DEFER_CALLCHAIN | own);
	const struct rig *rig = rig_new(KERNEL_FAULT);
	struct capture *later, *other = capture_new();
	struct records samples, chains;
	u64 last_cookie = 0;

	capture_add(other, &tracker,
		    tracks_cpu ? on_cpu(stay_on_this_cpu()) :
				 on_task(rig->task->tid));
	lazy.sample_type |= PERF_SAMPLE_CALLCHAIN;
	later = capture_task(&lazy, rig->task);
	for (size_t i = 0; i < PAGES; i++)
		hit(rig);
	samples = capture_samples(later);
	chains = records_of_type(capture_records(own ? later : other),
				 RECORD_CALLCHAIN_DEFERRED);
	ASSERT_EQ(samples.nr, PAGES);
	XFAIL("deferred-cpu", ASSERT_EQ(chains.nr, PAGES));
	EXPECT_EQ(capture_records(later).nr + capture_records(other).nr,
		  2 * PAGES);

	for (size_t i = 0; i < PAGES; i++) {
		const struct deferred_chain *chain =
			(const void *)chains.at[i]->header;
		const struct words stub = samples.at[i]->sample.callchain;

		ASSERT_GT(stub.nr, 2);
		EXPECT_EQ(stub.at[stub.nr - 2], CONTEXT_USER_DEFERRED);
		EXPECT_EQ(stub.at[stub.nr - 1], chain->cookie);
		EXPECT_NE(chain->cookie, last_cookie);
		EXPECT_EQ(chains.at[i]->current_tid, rig->task->tid);
		ASSERT_EQ(chain->nr, 1 + FRAMES);
		EXPECT_EQ(chain->ips[0], rig->seen[IP]);
		for (size_t j = 0; j < FRAMES; j++)
			EXPECT_EQ(chain->ips[1 + j], rig->frames[j].caller);
		last_cookie = chain->cookie;
	}
}

DIMENSION(own_output, CHOICE(true), CHOICE(false));

static void test_chains(void)
{
	check_chains(setting_of(&own_output) ? DEFER_OUTPUT : 0, false);
}

static void test_cpu_wide(void)
{
	check_chains(0, false);
	check_chains(0, true);
}

static void probe_deferred_chains(void)
{
	const struct perf_event_attr attr =
		with_bits(sideband_attr(), DEFER_OUTPUT);
	const int err = try_open_event(&attr, on_task(0));

	if (err == -EINVAL && !abi_reaches(ABI_6_19))
		skip("the kernel has no deferred call chains");
	MUST(err);
}

static const struct need need_deferred_chains = {
	.name = "deferred_chains",
	.summary = "user call chains that are taken later",
	.remedy = "Linux 6.19 or later",
	.implies = &need_kernel,
	.probe = probe_deferred_chains,
};

static const struct test_case cases[] = {
	CASE(1, chains,
	     "A deferred chain has its sample's cookie, and the same frames",
	     NEEDS(&need_deferred_chains, &need_rig), ACROSS(&own_output),
	     .faults = "alter:sample.callchain attr:exclude_callchain_user=1"),
	CASE(2, cpu_wide, "An event on a CPU may ask for deferred chains alone",
	     NEEDS(&need_deferred_chains, &need_rig, &need_cpu_wide),
	     .faults = "alter:sample.callchain"),
};

SUITE(44, deferred, "Defer user call chains", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/callchain.c "
		      "kernel/unwind/deferred.c",
      .features = "callchain sampling");

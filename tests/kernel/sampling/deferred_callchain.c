// SPDX-License-Identifier: GPL-2.0-only
/* User call chains that the kernel takes later, on the way back to user mode. */
#include "case/core.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "workloads/paging.h"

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

static struct perf_event_attr chain_attr(enum perf_sw_ids config)
{
	struct perf_event_attr attr = sampling(software_attr(config), 1);

	attr.exclude_kernel = 0;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	return attr;
}

static struct words user_frames(const struct record *sample)
{
	struct words chain = sample->sample.callchain;

	while (chain.nr && chain.at[0] != (u64)PERF_CONTEXT_USER)
		chain = (struct words){ chain.at + 1, chain.nr - 1 };
	ASSERT_GT(chain.nr, 1);
	return (struct words){ chain.at + 1, chain.nr - 1 };
}

DIMENSION(own_output, CHOICE(true), CHOICE(false));

static void test_chains(void)
{
	const u64 own = setting_of(&own_output) ? DEFER_OUTPUT : 0;
	/* Two samplers of the same software event are not safe. */
	const struct perf_event_attr plain =
		chain_attr(PERF_COUNT_SW_PAGE_FAULTS);
	const struct perf_event_attr lazy =
		with_bits(chain_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN),
			  DEFER_CALLCHAIN | own);
	const struct perf_event_attr tracker =
		with_bits(sideband_attr(), DEFER_OUTPUT ^ own);
	struct workload *task = workload_new();
	struct capture *at_once, *later, *other;
	struct records samples, expected, chains;
	u64 last_cookie = 0;

	MUST(workload_do(task, fault_in_kernel, 1));
	at_once = capture_task(&plain, task);
	later = capture_task(&lazy, task);
	other = capture_task(&tracker, task);
	MUST(workload_do(task, fault_in_kernel, PAGES));
	expected = capture_samples(at_once);
	samples = capture_samples(later);
	chains = records_of_type(capture_records(own ? later : other),
				 RECORD_CALLCHAIN_DEFERRED);
	ASSERT_EQ(expected.nr, PAGES);
	ASSERT_EQ(samples.nr, PAGES);
	ASSERT_EQ(chains.nr, PAGES);
	EXPECT_EQ(capture_records(later).nr + capture_records(other).nr,
		  2 * PAGES);

	for (size_t i = 0; i < PAGES; i++) {
		const struct deferred_chain *chain =
			(const void *)chains.at[i]->header;
		const struct words stub = samples.at[i]->sample.callchain;
		const struct words frames = user_frames(expected.at[i]);
		/* The function, and the two callers that have frame pointers. */
		const size_t sure = min(frames.nr, (size_t)3);

		ASSERT_GT(stub.nr, 2);
		EXPECT_EQ(stub.at[stub.nr - 2], CONTEXT_USER_DEFERRED);
		EXPECT_EQ(stub.at[stub.nr - 1], chain->cookie);
		EXPECT_NE(chain->cookie, last_cookie);
		EXPECT_EQ(chains.at[i]->current_tid, task->tid);
		ASSERT_BETWEEN(chain->nr, sure,
			       (chain->header.size - sizeof(*chain)) /
				       sizeof(u64));
		EXPECT_MEMEQ(chain->ips, frames.at, sure * sizeof(u64));
		last_cookie = chain->cookie;
	}
}

static void probe_deferred_chains(void)
{
	const struct perf_event_attr attr =
		with_bits(sideband_attr(), DEFER_OUTPUT);
	const int err = try_open_event(&attr, on_task(0));

	if (err == -EINVAL && !abi_reaches(ABI_6_19))
		skip("the kernel has no deferred call chains");
	MUST(err);
	if (!ARCH_IS(X86))
		skip("this architecture takes user call chains at once");
}

static const struct need need_deferred_chains = {
	.name = "deferred_chains",
	.summary = "user call chains that are taken later",
	.remedy = "Linux 6.19 or later, on x86-64",
	.implies = &need_kernel,
	.probe = probe_deferred_chains,
};

static const struct test_case cases[] = {
	CASE(1, chains,
	     "A deferred chain has its sample's cookie, and the same frames",
	     NEEDS(&need_deferred_chains, &need_call_chains),
	     ACROSS(&own_output),
	     .faults = "alter:sample.callchain attr:exclude_callchain_user=1"),
};

SUITE(44, deferred, "Defer user call chains", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/callchain.c "
		      "kernel/unwind/deferred.c",
      .features = "callchain sampling");

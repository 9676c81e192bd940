/* SPDX-License-Identifier: GPL-2.0-only */
/* One profile that the suites here write, and what perf must say about it. */
#ifndef TOOL_REPORT_KNOWN_PROFILE_H
#define TOOL_REPORT_KNOWN_PROFILE_H

#include "perftool/data_file.h"
#include "tool/report/table_rows.h"

#define NR_KNOWN 60
#define MAX_DEPTH 4
#define NR_BRANCHES 2
#define REPORT "report --stdio -n --show-total-period " KALLSYMS
#define MEMORY_FIELDS                                                      \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR | \
	 PERF_SAMPLE_DATA_PAGE_SIZE)

struct known_function {
	const char *dso, *name;
	u64 offset; /* from the start of its task's libraries; or its address */
};

struct known_sample {
	struct data_sample data;
	const char *comm;
	/* The leaf is first. No function is in it twice. */
	const struct known_function *stack[MAX_DEPTH];
	size_t depth;
	/* What perf prints for each key or field, as lines of "key=value". */
	const char *facts[NR_BRANCHES];
};

struct known_profile {
	struct data_file *file;
	struct known_sample samples[NR_KNOWN];
};

#define for_each_known(sample, profile)                                \
	for (const struct known_sample *(sample) = (profile)->samples; \
	     (sample) < (profile)->samples + NR_KNOWN; (sample)++)

/*
 * Four tasks run in two libraries and a kernel, with a sample every 0.2 s from
 * 10.05 s on. Another @seed gives other samples. It is saved as "perf.data".
 */
struct known_profile *known_profile(struct data_file *file, u64 sample_type,
				    u32 seed);
/* The values of @keys, which commas part, with a space between them. */
const char *facts_of(const struct known_sample *sample, size_t branch,
		     const char *keys);
/* Whether it meets @condition, which is a key, "=" and a pattern; or NULL. */
bool sample_meets(const struct known_sample *sample, const char *condition);

/* Samples, summed by key. */
struct sums {
	struct sum {
		const char *key;
		u64 samples, period;
	} at[NR_KNOWN * MAX_DEPTH];
	size_t nr;
	u64 period;
};

struct sums *sums_new(void);
struct sum *sum_of(struct sums *sums, const char *key);
void sums_add(struct sums *sums, const char *key, u64 period);
struct sums *sums_by(const struct known_profile *profile, const char *keys,
		     const char *condition);
/* Puts the greatest period first. */
struct sums *sums_sort(struct sums *sums);
/* The rows of REPORT, as shares of @total, or if that is 0 of all @sums. */
const char *sums_table(const struct sums *sums, u64 total);

static inline double percent(u64 part, u64 whole)
{
	return 100.0 * (double)part / (double)whole;
}

/* As perf report shows it: "[k] sys_read". */
const char *known_symbol(const struct known_function *function);

#endif

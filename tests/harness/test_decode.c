// SPDX-License-Identifier: GPL-2.0-only
/* The decoder: known records, then truncated, corrupt and random ones. */
#include <errno.h>
#include <stdlib.h>

#include "fuzz/touch_record.h"
#include "harness/unit.h"
#include "util/alloc.h"

#define ROUNDS 20000
#define PAIR(first, second) ((union word){ .halves = { first, second } }.whole)
#define HALF(value, nth) ((union word){ .whole = (value) }.halves[nth])

/* The halves are in the order of memory, whichever is the more significant. */
union word {
	u64 whole;
	u32 halves[2];
};

struct draft {
	u64 words[512];
	size_t nr;
};

static unsigned short seed[3];

static u64 below(u64 limit)
{
	return nrand48(seed) % limit;
}

static u64 any(void)
{
	return PAIR((u32)jrand48(seed), jrand48(seed));
}

static int reseed(void **state UNUSED)
{
	memcpy(seed, "seeded", sizeof(seed));
	return 0;
}

static u64 put(struct draft *draft, u64 word)
{
	return draft->words[draft->nr++] = word;
}

static u64 put_if(struct draft *draft, u64 present)
{
	return present ? put(draft, any()) : 0;
}

static size_t put_many(struct draft *draft, size_t nr)
{
	const size_t start = draft->nr;

	while (nr--)
		put(draft, any());
	return start;
}

static void seal(struct draft *draft, u32 type, u16 misc)
{
	const struct perf_event_header header = { type, misc, draft->nr * 8 };

	memcpy(draft->words, &header, sizeof(header));
}

#define DRAFT(type, misc, ...)                                                 \
	({                                                                     \
		struct draft made = { { 0, __VA_ARGS__ },                      \
				      sizeof((u64[]){ 0, __VA_ARGS__ }) / 8 }; \
		seal(&made, PERF_RECORD_##type, misc);                         \
		made;                                                          \
	})

static u64 text(const char *eight_bytes)
{
	u64 word = 0;

	memcpy(&word, eight_bytes, strnlen(eight_bytes, sizeof(word)));
	return word;
}

static struct record decoded(const struct perf_event_attr *attr,
			     const struct draft *draft)
{
	struct record record;

	assert_int_equal(
		decode_record(attr, draft->words, draft->nr * 8, &record), 0);
	return record;
}

/* On the heap and of the exact size, so that ASan sees any overrun. */
static int decode_exactly(const struct perf_event_attr *attr,
			  const struct draft *draft, size_t size)
{
	struct perf_event_header *copy = xmemdup(draft->words, size);
	struct record record;
	int err;

	if (size >= sizeof(*copy))
		copy->size = size;
	err = decode_record(attr, copy, size, &record);
	if (!err)
		touch_record(attr, &record);
	free(copy);
	return err;
}

static void expect_refused(const struct perf_event_attr *attr,
			   struct draft draft)
{
	assert_int_equal(decode_exactly(attr, &draft, draft.nr * 8), -EBADMSG);
}

static void mmap2_with_sample_id(void **state UNUSED)
{
	const struct perf_event_attr attr = {
		.sample_id_all = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_IDENTIFIER,
	};
	const struct draft draft = DRAFT(MMAP2, 0, PAIR(10, 11), 0x1000, 0x2000,
					 0x3000, PAIR(8, 1), 77, 5, PAIR(5, 2),
					 text("/bin/sh"), PAIR(20, 21), 999,
					 PAIR(3, 0), 42);
	const struct record record = decoded(&attr, &draft);

	assert_int_equal(record.pid, 10);
	assert_int_equal(record.tid, 11);
	assert_int_equal(record.current_pid, 20);
	assert_int_equal(record.current_tid, 21);
	assert_int_equal(record.time, 999);
	assert_int_equal(record.cpu, 3);
	assert_int_equal(record.identifier, 42);
	assert_int_equal(record.mmap.addr, 0x1000);
	assert_int_equal(record.mmap.len, 0x2000);
	assert_int_equal(record.mmap.pgoff, 0x3000);
	assert_int_equal(record.mmap.major, 8);
	assert_int_equal(record.mmap.inode, 77);
	assert_int_equal(record.mmap.prot, 5);
	assert_string_equal(record.mmap.filename, "/bin/sh");
}

static void fork_names_the_child(void **state UNUSED)
{
	const struct draft draft = DRAFT(FORK, 0, PAIR(1, 2), PAIR(3, 4), 5);
	const struct record record =
		decoded(&(struct perf_event_attr){}, &draft);

	assert_int_equal(record.pid, 1);
	assert_int_equal(record.task.ppid, 2);
	assert_int_equal(record.tid, 3);
	assert_int_equal(record.task.ptid, 4);
	assert_int_equal(record.task.time, 5);
}

static void records_of_a_trace(void **state UNUSED)
{
	const struct perf_event_attr attr = {};
	const struct draft aux = DRAFT(AUX, 0, 1, 2, 3);
	const struct draft start = DRAFT(ITRACE_START, 0, PAIR(4, 5));
	const struct draft id = DRAFT(AUX_OUTPUT_HW_ID, 0, 6);

	assert_int_equal(decoded(&attr, &aux).aux.offset, 1);
	assert_int_equal(decoded(&attr, &aux).aux.size, 2);
	assert_int_equal(decoded(&attr, &aux).aux.flags, 3);
	assert_int_equal(decoded(&attr, &start).pid, 4);
	assert_int_equal(decoded(&attr, &start).tid, 5);
	assert_int_equal(decoded(&attr, &id).hw_id, 6);
}

static void group_reading(void **state UNUSED)
{
	const u64 format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING |
			   PERF_FORMAT_ID | PERF_FORMAT_LOST;
	const u64 words[] = { 2, 50, 100, 7, 0, 200, 8, 3 };
	const u64 large[READING_MAX + 2] = { READING_MAX + 1 };
	struct reading reading;

	assert_int_equal(decode_reading(format,
					(struct bytes){ words, sizeof(words) },
					&reading),
			 0);
	assert_int_equal(reading.nr, 2);
	assert_int_equal(reading.time_enabled, 0);
	assert_int_equal(reading.time_running, 50);
	assert_int_equal(reading.members[0].value, 100);
	assert_int_equal(reading.members[1].id, 8);
	assert_int_equal(reading.members[1].lost, 3);
	assert_int_equal(decode_reading(format, (struct bytes){ words, 56 },
					&reading),
			 -EBADMSG);
	assert_int_equal(decode_reading(PERF_FORMAT_GROUP,
					(struct bytes){ large, sizeof(large) },
					&reading),
			 -E2BIG);
}

static void inconsistent_records_are_refused(void **state UNUSED)
{
	const struct perf_event_attr plain = {};
	struct draft comm = DRAFT(COMM, 0, 1, text("name"));
	struct record record;

	assert_int_equal(decode_record(&plain, comm.words, 32, &record),
			 -EBADMSG);
	expect_refused(&plain, DRAFT(COMM, 0, 1, text("unending")));
	expect_refused(&plain, DRAFT(COMM, 0, 1, text("name"), 0));
	expect_refused(&plain, DRAFT(NAMESPACES, 0, 1, 1ULL << 60));
	expect_refused(&plain, DRAFT(MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID, 1,
				     2, 3, 4, text("\25"), 0, 0, 5, text("x")));
	/* Times eight, this count wraps round to one entry. */
	expect_refused(
		&(struct perf_event_attr){ .sample_type =
						   PERF_SAMPLE_CALLCHAIN },
		DRAFT(SAMPLE, 0, (1ULL << 61) + 1, 0));
	expect_refused(
		&(struct perf_event_attr){ .sample_type =
						   PERF_SAMPLE_STACK_USER },
		DRAFT(SAMPLE, 0, 8, 0, 9));
	expect_refused(&(struct perf_event_attr){ .sample_type =
							  PERF_SAMPLE_RAW |
							  PERF_SAMPLE_WEIGHT },
		       DRAFT(SAMPLE, 0, PAIR(3, 0), 0));
	expect_refused(
		&(struct perf_event_attr){ .sample_type = PERF_SAMPLE_READ,
					   .read_format = PERF_FORMAT_GROUP },
		DRAFT(SAMPLE, 0, ~0ULL, 0));
}

/* In a 32-bit size_t, each would pass for 0. */
static void sizes_are_judged_whole(void **state UNUSED)
{
	struct perf_event_attr attr = {};

	expect_refused(&attr, DRAFT(NAMESPACES, 0, 1, BIT_ULL(32)));
	attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
	expect_refused(&attr, DRAFT(SAMPLE, 0, BIT_ULL(32)));
	attr.sample_type = PERF_SAMPLE_STACK_USER;
	expect_refused(&attr, DRAFT(SAMPLE, 0, 8, 0, BIT_ULL(32)));
}

static void unknown_type_keeps_its_sample_id(void **state UNUSED)
{
	const struct perf_event_attr attr = { .sample_id_all = 1,
					      .sample_type = PERF_SAMPLE_TIME };
	const struct draft draft = DRAFT(MAX, 0, 1, 2, 1234);

	assert_int_equal(decoded(&attr, &draft).time, 1234);
}

static struct perf_event_attr random_attr(void)
{
	return (struct perf_event_attr){
		.sample_type = any() & (PERF_SAMPLE_MAX - 1),
		.read_format = any() & (PERF_FORMAT_MAX - 1),
		.branch_sample_type = any(),
		.sample_regs_user = any(),
		.sample_regs_intr = any(),
		.sample_id_all = below(2),
	};
}

static void put_reading(struct draft *draft, u64 format)
{
	const u64 nr = format & PERF_FORMAT_GROUP ? put(draft, below(4)) : 1;
	const u64 extras = format & (PERF_FORMAT_ID | PERF_FORMAT_LOST);

	put_if(draft, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	put_if(draft, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	put_many(draft, nr * (1 + __builtin_popcountll(extras)));
}

static struct words put_words(struct draft *draft, size_t nr)
{
	return (struct words){ draft->words + put_many(draft, nr), nr };
}

static struct words put_registers(struct draft *draft, u64 mask)
{
	return put(draft, below(3)) ?
		       put_words(draft, __builtin_popcountll(mask)) :
		       (struct words){};
}

/* Writes a sample as the ABI lays it out, and returns what it should give. */
static struct record put_sample(struct draft *draft,
				const struct perf_event_attr *attr)
{
	const u64 type = attr->sample_type, branch = attr->branch_sample_type;
	struct record want = {};
	struct sample_body *body = &want.sample;

	draft->nr = 1;
	want.identifier = put_if(draft, type & PERF_SAMPLE_IDENTIFIER);
	body->ip = put_if(draft, type & PERF_SAMPLE_IP);
	want.tid = (pid_t)HALF(put_if(draft, type & PERF_SAMPLE_TID), 1);
	want.time = put_if(draft, type & PERF_SAMPLE_TIME);
	body->addr = put_if(draft, type & PERF_SAMPLE_ADDR);
	want.id = put_if(draft, type & PERF_SAMPLE_ID);
	want.stream_id = put_if(draft, type & PERF_SAMPLE_STREAM_ID);
	want.cpu = HALF(put_if(draft, type & PERF_SAMPLE_CPU), 0);
	body->period = put_if(draft, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		put_reading(draft, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		body->callchain = put_words(draft, put(draft, below(20)));
	if (type & PERF_SAMPLE_RAW) {
		body->raw.size = 4 + 8 * below(5);
		put(draft, PAIR(body->raw.size, 0));
		put_many(draft, body->raw.size / 8);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		body->nr_branches = put(draft, below(5));
		put_if(draft, branch & PERF_SAMPLE_BRANCH_HW_INDEX);
		put_many(draft,
			 body->nr_branches *
				 (branch & PERF_SAMPLE_BRANCH_COUNTERS ? 4 :
									 3));
	}
	if (type & PERF_SAMPLE_REGS_USER)
		body->regs_user.values =
			put_registers(draft, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER && put(draft, 64 * below(2))) {
		put_many(draft, 8);
		body->stack.size = put(draft, below(65));
	}
	body->weight = put_if(draft, type & PERF_SAMPLE_WEIGHT_TYPE);
	body->data_src = put_if(draft, type & PERF_SAMPLE_DATA_SRC);
	body->transaction = put_if(draft, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		body->regs_intr.values =
			put_registers(draft, attr->sample_regs_intr);
	body->phys_addr = put_if(draft, type & PERF_SAMPLE_PHYS_ADDR);
	body->cgroup = put_if(draft, type & PERF_SAMPLE_CGROUP);
	body->data_page_size = put_if(draft, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	body->code_page_size = put_if(draft, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX) {
		body->aux.size = put(draft, 8 * below(3));
		put_many(draft, body->aux.size / 8);
	}
	seal(draft, PERF_RECORD_SAMPLE, 0);
	return want;
}

#define SAME(member) assert_true(got.member == want.member)

static void any_sample_round_trips(void **state UNUSED)
{
	for (int round = 0; round < ROUNDS; round++) {
		const struct perf_event_attr attr = random_attr();
		struct draft draft;
		const struct record want = put_sample(&draft, &attr);
		const struct record got = decoded(&attr, &draft);

		SAME(identifier);
		SAME(tid);
		SAME(time);
		SAME(id);
		SAME(stream_id);
		SAME(cpu);
		SAME(sample.ip);
		SAME(sample.addr);
		SAME(sample.period);
		SAME(sample.callchain.at);
		SAME(sample.callchain.nr);
		SAME(sample.raw.size);
		SAME(sample.nr_branches);
		SAME(sample.stack.size);
		SAME(sample.regs_user.values.at);
		SAME(sample.regs_user.values.nr);
		SAME(sample.regs_intr.values.at);
		SAME(sample.regs_intr.values.nr);
		SAME(sample.weight);
		SAME(sample.data_src);
		SAME(sample.transaction);
		SAME(sample.phys_addr);
		SAME(sample.cgroup);
		SAME(sample.aux.size);
		SAME(sample.data_page_size);
		SAME(sample.code_page_size);
	}
}

static void any_sample_of_another_length_is_refused(void **state UNUSED)
{
	for (int round = 0; round < ROUNDS / 100; round++) {
		const struct perf_event_attr attr = random_attr();
		struct draft draft = {};

		put_sample(&draft, &attr);
		for (size_t size = 0; size <= draft.nr * 8 + 16; size++)
			assert_int_equal(decode_exactly(&attr, &draft, size),
					 size == draft.nr * 8 ? 0 : -EBADMSG);
	}
}

static void corrupt_records_stay_in_bounds(void **state UNUSED)
{
	int accepted = 0;

	for (int round = 0; round < ROUNDS; round++) {
		const struct perf_event_attr attr = random_attr();
		struct draft draft = {};

		put_sample(&draft, &attr);
		if (round % 2) {
			draft.nr = 1 + below(16);
			seal(&draft, below(PERF_RECORD_MAX + 1), any());
		}
		draft.words[1 + below(draft.nr)] = below(2) ? any() : below(64);
		accepted += !decode_exactly(&attr, &draft, draft.nr * 8);
	}
	assert_in_range(accepted, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mmap2_with_sample_id),
		cmocka_unit_test(fork_names_the_child),
		cmocka_unit_test(records_of_a_trace),
		cmocka_unit_test(group_reading),
		cmocka_unit_test(inconsistent_records_are_refused),
		cmocka_unit_test(sizes_are_judged_whole),
		cmocka_unit_test(unknown_type_keeps_its_sample_id),
		cmocka_unit_test_setup(any_sample_round_trips, reseed),
		cmocka_unit_test_setup(any_sample_of_another_length_is_refused,
				       reseed),
		cmocka_unit_test_setup(corrupt_records_stay_in_bounds, reseed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0-only
/* What the model predicts and allows, with no kernel. */
#include <errno.h>
#include <poll.h>
#include <string.h>

#include "explore/model/attrs.h"
#include "explore/model/model.h"
#include "explore/model/steps_file.h"
#include "harness/unit.h"

#define RING_SIZE 4096
#define SAMPLE_SIZE 64
#define HEADING "perf-runner-steps 1\n"

static struct model model;
static struct sequence sequence;

static bool parses(const char *steps)
{
	struct strbuf text = {}, error = {};
	unsigned int line;
	bool good;

	strbuf_addf(&text, HEADING "%s", steps);
	for (char *at = text.data; (at = strchr(at, ';'));)
		*at = '\n';
	good = steps_parse(text.data, text.len, &sequence, &line, &error);
	strbuf_release(&error);
	strbuf_release(&text);
	return good;
}

/* Takes all but the last, which it returns. */
static const struct step *lead_up(const char *steps)
{
	assert_true(parses(steps));
	model_init(&model, RING_SIZE, true);
	for (size_t i = 0; i + 1 < sequence.nr; i++)
		model_assume(&model, &sequence.steps[i]);
	return &sequence.steps[sequence.nr - 1];
}

static void take(const char *steps)
{
	model_assume(&model, lead_up(steps));
}

static void expect_verdict(const struct step *step, struct answer answer,
			   const char *verdict)
{
	struct mismatch mismatch = {};
	struct strbuf text = {};

	for (int i = 0; i < TASKS_MAX; i++)
		answer.tids[i] = 100 + i;
	for (int i = 0; i < EVENTS_MAX; i++)
		answer.ids[i] = 50 + i;
	if (!model_check(&model, step, &answer, &mismatch))
		mismatch_describe(&mismatch, &text);
	if (text.len && strstr(text.data, ", with"))
		*strstr(text.data, ", with") = '\0';
	assert_string_equal(strbuf_str(&text), verdict);
	strbuf_release(&text);
}

#define WORDS(...)                                        \
	((struct answer){ .data = (u64[]){ __VA_ARGS__ }, \
			  .size = sizeof((u64[]){ __VA_ARGS__ }) })

#define OPEN "open e0 t0 tracepoint "
#define WORK ";work t0 tracepoint times=4"
#define CHILD ";fork t0 child=t1"
#define CHILD_WORK ";work t1 tracepoint times=4"
#define SCARCE "open e0 t0 test_pmu scarce;open e1 t0 test_pmu scarce "
#define PMU_WORK ";work t0 test_pmu times=4"
#define MEMBER ";open e1 t0 tracepoint leader=e0"

static void test_counts(void **state UNUSED)
{
	static const struct {
		const char *steps;
		int event;
		s64 low, high;
	} rows[] = {
		{ OPEN WORK, 0, 4, 4 },
		{ OPEN "disabled" WORK ";enable e0" WORK, 0, 4, 4 },
		{ OPEN WORK ";reset e0" WORK WORK, 0, 8, 8 },
		{ OPEN ";set_filter e0" WORK, 0, 2, 2 },
		{ OPEN ";work t0 uprobe times=4", 0, 0, 0 },
		{ OPEN "cpu1" WORK ";move t0 cpu1" WORK, 0, 4, 4 },
		{ OPEN CHILD CHILD_WORK, 0, 0, 0 },
		{ OPEN "inherit" CHILD CHILD_WORK ";exit t1", 0, 4, 4 },
		{ OPEN "inherit" CHILD ";disable e0" CHILD_WORK, 0, 0, 0 },
		{ OPEN "inherit inherit_thread" CHILD CHILD_WORK, 0, 0, 0 },
		{ OPEN "disabled enable_on_exec" WORK ";exec t0" WORK, 0, 4,
		  4 },
		{ OPEN "enable_on_exec;exec t0;disable e0;exec t0" WORK, 0, 0,
		  4 },
		{ OPEN "inherit enable_on_exec" CHILD
		       ";exec t0;disable e0;exec t1" CHILD_WORK,
		  0, 0, 4 },
		{ OPEN "inherit enable_on_exec disabled" CHILD
		       ";exec t0;disable e0;exec t1" CHILD_WORK,
		  0, 4, 4 },
		{ "open e0 t0 uprobe enable_on_exec;work t0 uprobe times=1"
		  ";exec t0;work t0 uprobe times=2",
		  0, 2, 3 },
		{ OPEN ";open e1 t0 test_pmu leader=e0" WORK, 0, 4, 4 },
		{ OPEN ";disable e0;open e1 t0 test_pmu leader=e0" WORK, 0, 0,
		  4 },
		{ "open e0 t0 watch0;modify e0 watch1 disabled;enable e0"
		  ";open e1 t0 test_pmu leader=e0" PMU_WORK,
		  1, 0, 4 },
		{ OPEN "remove_on_exec" WORK ";exec t0" WORK, 0, 4, 4 },
		{ OPEN "period=1;refresh e0 times=3" WORK, 0, 3, 3 },
		{ OPEN "disabled" MEMBER WORK, 1, 0, 0 },
		{ OPEN MEMBER ";disable e1 whole_group;enable e0" WORK, 1, 0,
		  0 },
		{ OPEN MEMBER ";close e0" WORK, 1, 4, 4 },
		{ OPEN MEMBER " disabled;enable_all" WORK, 1, 0, 4 },
		{ OPEN "disabled inherit remove_on_exec" CHILD
		       ";exec t0;enable_all" CHILD_WORK,
		  0, 0, 4 },
		{ "open e0 g0 cpu0 tracepoint" WORK, 0, 4, 4 },
		{ "open e0 g2 cpu0 tracepoint" WORK ";enter t0 g2" WORK, 0, 4,
		  4 },
		{ "open e0 t0 watch0;modify e0 watch1;work t0 watch1 times=2",
		  0, 2, 2 },
		{ "open e0 t0 faults;work t0 faults times=3", 0, 3, 3 },
		{ "open e0 t0 faults;work t0 faults times=3;rename t0", 0, 3,
		  UNBOUNDED },
		{ "open e0 t0 faults;work t0 faults times=3 kernel", 0, 0, 0 },
		{ "open e0 t0 faults kernel;work t0 faults times=3 kernel", 0,
		  3, UNBOUNDED },
		{ "open e0 t0 kprobe_pmu;work t0 kprobe_pmu times=3", 0, 0, 0 },
		{ "open e0 t0 kprobe_pmu kernel;work t0 kprobe_pmu times=3", 0,
		  3, 3 },
		{ "open e0 cpu1 tracepoint" WORK ";move t0 cpu1" WORK, 0, 4,
		  4 },
		{ "open e0 t0 uprobe;open e1 t0 uprobe;set_bpf e1 drops"
		  ";work t0 uprobe times=1;close e1;work t0 uprobe_pmu times=2",
		  0, 2, 2 },
		{ SCARCE PMU_WORK, 0, 0, 4 },
		{ SCARCE "pinned" PMU_WORK, 0, 0, 0 },
		{ SCARCE "pinned" PMU_WORK, 1, 4, 4 },
		{ "open e0 t0 task_clock;rename t0", 0, 1, UNBOUNDED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct range *count = &model.events[rows[i].event].count;

		take(rows[i].steps);
		if (count->low != rows[i].low || count->high != rows[i].high)
			fail_msg("%s: %lld to %lld", rows[i].steps, count->low,
				 count->high);
	}
}

static void test_refusals(void **state UNUSED)
{
	static const struct {
		const char *steps;
		int error;
	} rows[] = {
		{ OPEN MEMBER, 0 },
		{ OPEN MEMBER " pinned", EINVAL },
		{ OPEN MEMBER " cpu0", EINVAL },
		{ OPEN MEMBER " monotonic", EINVAL },
		{ OPEN MEMBER ";open e2 t0 dummy leader=e1", EINVAL },
		{ "open e0 g0 dummy", EINVAL },
		{ "open e0 dummy", EINVAL },
		{ OPEN "period=1 sigtrap", EINVAL },
		{ OPEN "backward" MEMBER ";map e0;set_output e1 into=e0",
		  ANY_ERROR },
		{ OPEN "inherit;map e0", EINVAL },
		{ OPEN "inherit cpu0;map e0", 0 },
		{ OPEN ";refresh e0 times=1", EINVAL },
		{ OPEN ";read e0 missized", ENOSPC },
		{ OPEN ";pause e0", ANY_ERROR },
		{ OPEN MEMBER ";set_output e1 into=e0", ANY_ERROR },
		{ OPEN MEMBER ";map e0;set_output e1 into=e0", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (refusal_of(&model, lead_up(rows[i].steps)) != rows[i].error)
			fail_msg("%s", rows[i].steps);
	}
	expect_verdict(lead_up(OPEN "inherit;map e0"), (struct answer){},
		       "expected errno of map EINVAL, got 0");
	expect_verdict(lead_up(OPEN ";pause e0"),
		       (struct answer){ .error = EBADF }, "");
}

static void test_what_is_not_allowed(void **state UNUSED)
{
	static const char *const rows[] = {
		"read e0",
		OPEN ";close e0;enable e0",
		"exit t0;" OPEN,
		"open e0 t0 faults period=1",
		"open e0 t0 task_clock period=1",
		"open e0 g1 cpu0 watch0",
		"open e0 cpu0 watch0",
		OPEN ";set_bpf e0 drops",
		"thread t0 child=t1;exec t0",
		"spin t0" CHILD,
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (parses(rows[i]))
			fail_msg("%s", rows[i]);
	}
}

static void test_group_read(void **state UNUSED)
{
	const char *steps = OPEN "read_group read_id" WORK MEMBER WORK
				 ";read e0";

	expect_verdict(lead_up(steps), WORDS(2, 8, 50, 4, 51), "");
	expect_verdict(lead_up(steps), WORDS(2, 8, 50, 5, 51),
		       "expected count 4, got 5");
	expect_verdict(lead_up(steps), WORDS(2, 8, 51, 4, 50),
		       "expected right id 1, got 0");
	expect_verdict(lead_up(steps), WORDS(1, 8, 50),
		       "expected bytes read 40, got 24");
}

static void test_times(void **state UNUSED)
{
	const char *here = OPEN "read_times" WORK ";disable e0;read e0";
	const char *away = OPEN "read_times cpu1" WORK ";read e0";
	const struct step *read = lead_up(here);

	expect_verdict(read, WORDS(4, 900, 900), "");
	expect_verdict(read, WORDS(4, 900, 900), "");
	expect_verdict(read, WORDS(4, 901, 901),
		       "expected time enabled 0, got 1");
	expect_verdict(lead_up(here), WORDS(4, 900, 899),
		       "expected time kept off 0, got 1");
	expect_verdict(lead_up(here), WORDS(4, 0, 0),
		       "expected time enabled 1 or more, got 0");
	expect_verdict(lead_up(away), WORDS(0, 900, 1),
		       "expected time running 0, got 1");
	read = lead_up(away);
	expect_verdict(read, WORDS(0, 900, 0), "");
	expect_verdict(read, WORDS(0, 899, 0),
		       "expected time enabled 0 or more, got -1");
}

static void test_loose_count_is_pinned_by_a_read(void **state UNUSED)
{
	const struct step *read = lead_up("open e0 t0 faults;exec t0;read e0");

	expect_verdict(read, WORDS(77), "");
	expect_verdict(read, WORDS(78), "expected count 0, got 1");
}

static void test_full_ring(void **state UNUSED)
{
	const struct model_ring *ring = &model.events[0].mapping;
	const int fit = RING_SIZE / (SAMPLE_SIZE + sizeof(u64));

	take(OPEN "period=1 sample_period;map e0;work t0 tracepoint times=100");
	assert_int_equal(ring->nr_due, fit);
	assert_int_equal(model.events[0].lost.low, 100 - fit);
	take(OPEN "period=1 sample_period backward;map e0"
		  ";work t0 tracepoint times=100");
	assert_int_equal(ring->nr_due, fit);
	assert_int_equal(ring->due[fit - 1].moment, 100);
	assert_int_equal(model.events[0].lost.high, 0);
	take(OPEN "period=2;map e0;pause e0" WORK ";resume e0" WORK);
	assert_int_equal(ring->nr_due, 3);
	assert_int_equal(ring->due[0].type, PERF_RECORD_LOST);
	assert_int_equal(ring->due[0].value.low, 2);
}

static void test_records(void **state UNUSED)
{
	const char *steps = OPEN "period=4;map e0;open e1 t0 uprobe period=1"
				 ";set_output e1 into=e0" WORK
				 ";work t0 uprobe times=1;drain e0";
	struct {
		struct perf_event_header header;
		u64 identifier, ip;
		struct sample_id by;
	} ring[2];
	const struct answer both = { .data = ring, .size = sizeof(ring) };
	const struct answer first = { .data = ring, .size = sizeof(*ring) };

	for (int i = 0; i < 2; i++) {
		ring[i].header = (struct perf_event_header){
			PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, SAMPLE_SIZE
		};
		ring[i].identifier = ring[i].ip = 50 + i;
		ring[i].by = (struct sample_id){ 100,	 100, 10 + i, 50 + i,
						 50 + i, 0,   0 };
	}
	expect_verdict(lead_up(steps), both, "");
	expect_verdict(lead_up(steps), first,
		       "expected SAMPLE records 1, got 0");
	ring[1].by.time = 9;
	expect_verdict(lead_up(steps), both,
		       "expected time between records 0 or more, got -1");
	ring[0].by.tid = 101;
	expect_verdict(lead_up(steps), both,
		       "expected sampled tid, task 0, got 1");
	ring[0].by.id = 51;
	ring[1].by.id = 50;
	expect_verdict(lead_up(steps), both,
		       "expected record in its place 1, got 0");
	ring[0].header.size = 0;
	expect_verdict(lead_up(steps), both,
		       "expected size of a record 64 to 128, got 0");
}

static void test_poll_and_signals(void **state UNUSED)
{
	const char *limited = OPEN "period=1 async;refresh e0 times=2" WORK
				   ";signals e0";
	const struct answer quiet = {}, ready = { .revents = POLLIN };

	expect_verdict(lead_up(OPEN "period=2 wakeup;map e0" WORK ";poll e0"),
		       quiet, "expected POLLIN 1, got 0");
	expect_verdict(lead_up(OPEN "period=4 wakeup;map e0" WORK ";poll e0"),
		       ready, "expected POLLIN 0, got 1");
	expect_verdict(lead_up(OPEN ";map e0;exit t0;poll e0"), quiet,
		       "expected POLLHUP 1, got 0");
	expect_verdict(lead_up(OPEN "inherit cpu0;map e0" CHILD
				    ";exit t0;poll e0"),
		       quiet, "");
	expect_verdict(lead_up(limited),
		       (struct answer){ .signals = 2, .hangups = 1 }, "");
	expect_verdict(lead_up(limited), (struct answer){ .signals = 2 },
		       "expected POLL_HUP signals 1, got 0");
	expect_verdict(lead_up(limited), quiet,
		       "expected signals 1 to 2, got 0");
}

/* The program may be built for another word size than the runner that wrote it. */
static void test_watchpoint_is_a_word(void **state UNUSED)
{
	const struct step *step = lead_up("open e0 t0 watch0");
	struct strbuf text = {};

	assert_int_equal(step_attr(step).bp_len, sizeof(long));
	step_attr_print(step, &text);
	assert_non_null(strstr(text.data, ".bp_len = sizeof(long)"));
	strbuf_release(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_counts),
		cmocka_unit_test(test_refusals),
		cmocka_unit_test(test_what_is_not_allowed),
		cmocka_unit_test(test_group_read),
		cmocka_unit_test(test_times),
		cmocka_unit_test(test_loose_count_is_pinned_by_a_read),
		cmocka_unit_test(test_full_ring),
		cmocka_unit_test(test_records),
		cmocka_unit_test(test_poll_and_signals),
		cmocka_unit_test(test_watchpoint_is_a_word),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

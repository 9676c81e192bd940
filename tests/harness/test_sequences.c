// SPDX-License-Identifier: GPL-2.0-only
/* Properties of the generator, the model and the shrinker, over fixed seeds. */
#include <string.h>

#include "explore/model/generate.h"
#include "explore/model/model.h"
#include "explore/model/shrink.h"
#include "explore/model/steps_file.h"
#include "harness/unit.h"

#define SEQUENCES 500

static const struct recipe everything = { 1, ALL_ABILITIES, NULL };
static struct model model;

static void follow(const struct sequence *sequence)
{
	model_init(&model, 4096, true);
	for (size_t i = 0; i < sequence->nr; i++) {
		assert_true(step_is_allowed(&model, &sequence->steps[i]));
		model_assume(&model, &sequence->steps[i]);
	}
}

static bool same(const struct sequence *a, const struct sequence *b)
{
	struct strbuf left = {}, right = {};
	bool equal;

	steps_print(a, "", &left);
	steps_print(b, "", &right);
	equal = !strcmp(left.data, right.data);
	strbuf_release(&left);
	strbuf_release(&right);
	return equal;
}

static void test_seed_and_number_decide(void **state UNUSED)
{
	const struct recipe other = { 2, ALL_ABILITIES, NULL };
	struct sequence first, second;

	for (u64 number = 0; number < SEQUENCES / 10; number++) {
		generate(&everything, number, &first);
		generate(&everything, number + 1, &second);
		assert_false(same(&first, &second));
		generate(&other, number, &second);
		assert_false(same(&first, &second));
		generate(&everything, number, &second);
		assert_true(same(&first, &second));
	}
}

static void test_every_word_is_used(void **state UNUSED)
{
	u64 ops = 0, sources = 0, traits = 0;
	struct sequence sequence;

	for (u64 number = 0; number < 3 * SEQUENCES; number++) {
		generate(&everything, number, &sequence);
		follow(&sequence);
		for (size_t i = 0; i < sequence.nr; i++) {
			ops |= BIT_ULL(sequence.steps[i].op);
			traits |= sequence.steps[i].flags;
		}
		for_each_open(event, &model) {
			sources |= BIT_ULL(event->made.counted);
			traits |= event->traits;
		}
	}
	assert_int_equal(ops, BIT_ULL(NR_OPS) - 1);
	assert_int_equal(sources, BIT_ULL(NR_COUNTED) - 1);
	assert_int_equal(traits, BIT_ULL(NR_TRAITS) - 1);
}

static bool is_grouped(const struct model_event *event,
		       const struct step *step UNUSED)
{
	return has(event, TRAIT(GROUPED));
}

static void test_recipe_is_obeyed(void **state UNUSED)
{
	struct sequence sequence;

	for (u64 number = 0; number < SEQUENCES; number++) {
		const struct recipe recipe = { 3, number * 37 & ALL_ABILITIES,
					       is_grouped };

		generate(&recipe, number, &sequence);
		assert_true(sequence.nr > 0);
		assert_false(sequence_abilities(&sequence) & ~recipe.abilities);
		follow(&sequence);
		for_each_open(event, &model)
			assert_false(is_grouped(event, NULL));
	}
}

static void test_files_read_back(void **state UNUSED)
{
	struct sequence written, read;
	unsigned int line;

	for (u64 number = 0; number < SEQUENCES; number++) {
		struct strbuf text = {}, error = {};

		generate(&everything, number, &written);
		steps_print(&written, "a comment", &text);
		assert_true(
			steps_parse(text.data, text.len, &read, &line, &error));
		assert_true(same(&written, &read));
		strbuf_release(&text);
	}
}

/* A model that allowed anything would pass every kernel. */
static void test_most_predictions_are_exact(void **state UNUSED)
{
	int events = 0, exact = 0, rings = 0, sharp = 0;
	struct sequence sequence;

	for (u64 number = 0; number < SEQUENCES; number++) {
		generate(&everything, number, &sequence);
		follow(&sequence);
		for_each_open(event, &model) {
			const bool sampled = event->made.counted >=
					     COUNTS_TRACEPOINT;

			assert_true(event->count.low <= event->count.high);
			assert_true(event->lost.low <= event->lost.high);
			assert_true(event->signals.low <= event->signals.high);
			assert_true(event->mapping.used < model.ring_size);
			events += sampled;
			exact += sampled &&
				 event->count.low == event->count.high;
			rings += event->mapping.mapped;
			sharp += event->mapping.mapped &&
				 !event->mapping.blurred;
		}
	}
	assert_true(100 * exact > 90 * events);
	assert_true(100 * sharp > 85 * rings);
}

/* A stand-in for a bug: some event has these traits, and has counted. */
static bool has_counted_with(const struct sequence *sequence, void *traits)
{
	follow(sequence);
	for_each_open(event, &model) {
		if (!(*(u64 *)traits & ~event->traits) && event->count.low)
			return true;
	}
	return false;
}

static void expect_each_step_needed(const struct sequence *sequence,
				    u64 *traits)
{
	for (size_t i = 0; i < sequence->nr; i++) {
		struct sequence less = *sequence;

		memmove(&less.steps[i], &less.steps[i + 1],
			(--less.nr - i) * sizeof(struct step));
		sequence_prune(&less);
		assert_false(has_counted_with(&less, traits));
	}
}

static void test_shrinking(void **state UNUSED)
{
	struct {
		u64 traits;
		size_t most;
	} bugs[] = {
		{ TRAIT(GROUPED), 4 },
		{ TRAIT(HEIR_EXITED), 5 },
		{ TRAIT(LOSING) | TRAIT(SAMPLING), 7 },
	};
	struct sequence sequence;

	for (size_t i = 0; i < ARRAY_SIZE(bugs); i++) {
		for (u64 number = 0, found = 0; found < 10; number++) {
			generate(&everything, number, &sequence);
			if (!has_counted_with(&sequence, &bugs[i].traits))
				continue;
			found++;
			shrink(&sequence, has_counted_with, &bugs[i].traits);
			assert_true(
				has_counted_with(&sequence, &bugs[i].traits));
			assert_in_range(sequence.nr, 2, bugs[i].most);
			expect_each_step_needed(&sequence, &bugs[i].traits);
			for (size_t j = 0; j < sequence.nr; j++)
				assert_false(sequence.steps[j].flags &
					     TRAIT(READ_TIMES));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_seed_and_number_decide),
		cmocka_unit_test(test_every_word_is_used),
		cmocka_unit_test(test_recipe_is_obeyed),
		cmocka_unit_test(test_files_read_back),
		cmocka_unit_test(test_most_predictions_are_exact),
		cmocka_unit_test(test_shrinking),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

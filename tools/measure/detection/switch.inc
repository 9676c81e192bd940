/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The head of each mutated file. In /sys/module/mutants/parameters, "on" takes
 * the list of those to switch on. "reached" is a bitmap of those that would have
 * made a difference, and any write clears it.
 */
#ifndef MUTANTS_MAX
#include <linux/bitmap.h>
#include <linux/moduleparam.h>

#pragma GCC diagnostic ignored "-Wparentheses"

/* Their bitmap must fit in a page of text. */
#define MUTANTS_MAX 14336

extern unsigned long mutants_on[BITS_TO_LONGS(MUTANTS_MAX)];
extern unsigned long mutants_reached[BITS_TO_LONGS(MUTANTS_MAX)];

static __always_inline bool mutant_is_on(int number)
{
	BUILD_BUG_ON(number >= MUTANTS_MAX);
	if (!test_bit(number, mutants_reached))
		set_bit(number, mutants_reached);
	return unlikely(test_bit(number, mutants_on));
}

/* The section lists those that the configuration has left in the object. */
#define MUTANT(number)                                              \
	({                                                          \
		asm volatile(".pushsection .discard.mutants\n"      \
			     ".long " #number "\n"                  \
			     ".popsection");                        \
		mutant_is_on(number);                               \
	})

#ifdef DEFINES_MUTANTS
unsigned long mutants_on[BITS_TO_LONGS(MUTANTS_MAX)];
unsigned long mutants_reached[BITS_TO_LONGS(MUTANTS_MAX)];

static int switch_on(const char *text, const struct kernel_param *param)
{
	return bitmap_parselist(text, mutants_on, MUTANTS_MAX);
}

static int clear_reached(const char *text, const struct kernel_param *param)
{
	bitmap_zero(mutants_reached, MUTANTS_MAX);
	return 0;
}

static int show_reached(char *page, const struct kernel_param *param)
{
	return sprintf(page, "%*pb\n", MUTANTS_MAX, mutants_reached);
}

static const struct kernel_param_ops on_ops = {
	.set = switch_on,
};

static const struct kernel_param_ops reached_ops = {
	.set = clear_reached,
	.get = show_reached,
};

#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "mutants."
module_param_cb(on, &on_ops, NULL, 0200);
module_param_cb(reached, &reached_ops, NULL, 0644);
#endif
#endif

// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "explore/model/mismatch.h"

static void add_value(const struct mismatch *mismatch, s64 value,
		      struct strbuf *out)
{
	const char *name = mismatch->is_errno && value ?
				   strerrorname_np((int)value) :
				   NULL;

	if (name)
		strbuf_addf(out, "%s", name);
	else
		strbuf_addf(out, "%lld", value);
}

static void add_values(const struct mismatch *mismatch, struct strbuf *out)
{
	const struct range expected = mismatch->expected;

	strbuf_addf(out, "expected %s ", mismatch->what);
	if (expected.high == UNBOUNDED)
		strbuf_addf(out, "%lld or more", expected.low);
	else if (expected.low != expected.high)
		strbuf_addf(out, "%lld to %lld", expected.low, expected.high);
	else
		add_value(mismatch, expected.low, out);
	strbuf_addf(out, ", got ");
	add_value(mismatch, mismatch->actual, out);
}

void mismatch_describe(const struct mismatch *mismatch, struct strbuf *out)
{
	if (mismatch->breakdown[0]) {
		strbuf_addf(out, "%s broke down, %s", mismatch->what,
			    mismatch->breakdown);
		return;
	}
	add_values(mismatch, out);
	if (mismatch->counted != NONE)
		strbuf_addf(out, ", with %s",
			    counted_words[mismatch->counted].name);
	for (size_t trait = 0; trait < NR_TRAITS; trait++) {
		if (mismatch->traits & BIT_ULL(trait))
			strbuf_addf(out, " %s", trait_words[trait].name);
	}
}

bool mismatches_are_alike(const struct mismatch *a, const struct mismatch *b)
{
	return !strcmp(a->what, b->what) &&
	       (a->actual < a->expected.low) == (b->actual < b->expected.low);
}

bool mismatch_explains(const struct mismatch *finding,
		       const struct mismatch *other)
{
	return mismatches_are_alike(finding, other) &&
	       !(finding->traits & ~other->traits);
}

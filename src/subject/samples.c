// SPDX-License-Identifier: GPL-2.0-only
#include "subject/samples.h"

struct records records_from(struct records records, size_t nr)
{
	nr = min(nr, records.nr);
	records.at += nr;
	records.nr -= nr;
	return records;
}

struct frames frames_of(struct capture *capture, const struct record *sample,
			enum frame_kinds kinds)
{
	struct frames frames = {};

	resolve_chain(capture->resolver, sample->pid, sample->time,
		      sample->sample.callchain, kinds, &frames);
	return frames;
}

struct symbol_query {
	struct capture *capture;
	const char *const *symbols;
};

static bool is_under(const struct record *sample, long arg)
{
	const struct symbol_query *query = (const void *)arg;
	const struct frames frames =
		frames_of(query->capture, sample, USER_FRAMES);

	return frames_find(&frames, query->symbols) >= 0;
}

struct records samples_under(struct records samples, const char *const chain[])
{
	const struct symbol_query query = { samples.capture, chain };

	return records_where(samples, is_under, (long)&query);
}

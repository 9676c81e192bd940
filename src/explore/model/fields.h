/* SPDX-License-Identifier: GPL-2.0-only */
/* Judging the fields of one record. */
#ifndef EXPLORE_MODEL_FIELDS_H
#define EXPLORE_MODEL_FIELDS_H

#include "explore/model/judging.h"

struct taken {
	const struct perf_event_header *header;
	const struct sample_id *by;
	int nth;
	int event; /* NONE for a LOST record, which any writer may bring */
};

static inline size_t sample_id_at(const struct perf_event_header *header)
{
	if (header->type == PERF_RECORD_SAMPLE)
		return BARE_SAMPLE_SIZE - sizeof(struct sample_id);
	return header->size - sizeof(struct sample_id) - sizeof(u64);
}

void judge_fields(const struct judging *judging, const struct taken *taken,
		  const struct due *due);

#endif

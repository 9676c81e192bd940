/* SPDX-License-Identifier: GPL-2.0-only */
/* Picking records by their place or call chain. */
#ifndef SUBJECT_SAMPLES_H
#define SUBJECT_SAMPLES_H

#include "case/captures.h"

/* All but the first @nr, by place: a LOST record has the time of the next. */
struct records records_from(struct records records, size_t nr);

struct frames frames_of(struct capture *capture, const struct record *sample,
			enum frame_kinds kinds);
/* Those whose user call chain holds CHAIN(innermost, its caller, ...). */
struct records samples_under(struct records samples, const char *const chain[]);

#endif

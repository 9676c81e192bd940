/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the ABI puts each value, in what read() gives and in a record. */
#ifndef EXPLORE_MODEL_LAYOUT_H
#define EXPLORE_MODEL_LAYOUT_H

#include <linux/perf_event.h>

#include "explore/model/state.h"

#define READ_WORDS_MAX (3 + 3 * EVENTS_MAX)

/* Every event asks for these. */
#define USUAL_FIELDS                                                 \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU)
/* The flag sample_more adds this many words, whose values are a PMU's. */
#define MORE_WORDS 3
/* A call chain is cut to one frame, which follows its length and context. */
#define CHAIN_WORDS 3

/* In a sample it follows the identifier and the ip; elsewhere, the former follows it. */
struct sample_id {
	u32 pid, tid;
	u64 time, id, stream_id;
	u32 cpu, reserved;
};

#define BODY_AT sizeof(struct perf_event_header)
#define BARE_RECORD_SIZE (BODY_AT + sizeof(struct sample_id) + sizeof(u64))
#define BARE_SAMPLE_SIZE (BARE_RECORD_SIZE + sizeof(u64))

/* The name that a task gives itself, and that which an exec gives it. */
#define NEW_NAME "renamed"
#define EXEC_NAME "exe"

/* A task maps these pages of a file, whose path starts so. */
#define CODE_PAGES 3
#define CODE_FROM_PAGE 2
#define CODE_PATH_SIZE 24
#define CODE_PATH_START "/memfd:m"

/* In words. A field that the format lacks is at NONE. */
struct read_layout {
	int words, members, enabled, running;
	int nr;
	struct read_slot {
		int event, value, id, lost;
	} slots[EVENTS_MAX];
};

struct read_layout read_layout(const struct model *model,
			       const struct model_event *event);

#endif

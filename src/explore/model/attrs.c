// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hw_breakpoint.h>
#include <string.h>
#include <time.h>

#include "explore/model/attrs.h"
#include "explore/model/layout.h"
#include "observe/attr.h"

/* The parts of one field stand together. */
struct part {
	u64 when; /* a mask of sources, or of flags */
	const char *field, *value;
	union attr_words bits;
};

#define PART(mask, name, bits_of)                    \
	{                                            \
		(mask), #name, #bits_of,             \
		{                                    \
			.attr = {.name = (bits_of) } \
		}                                    \
	}
/* It prints the value of @macro, whose name a stand-alone program lacks. */
#define NUMBER(mask, name, macro) PART(mask, name, macro)
#define SOURCE(name) BIT_ULL(COUNTS_##name)
#define WORDS (SOURCE(WORD0) | SOURCE(WORD1) | SOURCE(WORD2))

static const struct part source_parts[] = {
	PART(SOURCE(TEST_PMU) - 1, type, PERF_TYPE_SOFTWARE),
	PART(SOURCE(NOTHING), config, PERF_COUNT_SW_DUMMY),
	PART(SOURCE(TASK_CLOCK), config, PERF_COUNT_SW_TASK_CLOCK),
	PART(SOURCE(CPU_CLOCK), config, PERF_COUNT_SW_CPU_CLOCK),
	PART(SOURCE(FAULTS), config, PERF_COUNT_SW_PAGE_FAULTS_MIN),
	PART(SOURCE(TRACEPOINT) | SOURCE(UPROBE), type, PERF_TYPE_TRACEPOINT),
	PART(SOURCE(KPROBE_PMU), exclude_callchain_user, 1),
	PART(WORDS, type, PERF_TYPE_BREAKPOINT),
	PART(WORDS, bp_type, HW_BREAKPOINT_W),
	PART(WORDS, bp_len, sizeof(long)),
	PART(SOURCE(WORD0), bp_addr, WATCHED_WORD(0)),
	PART(SOURCE(WORD1), bp_addr, WATCHED_WORD(1)),
	PART(SOURCE(WORD2), bp_addr, WATCHED_WORD(2)),
	{},
};

static const struct part flag_parts[] = {
	PART(TRAIT(DISABLED), disabled, 1),
	PART(TRAIT(INHERIT), inherit, 1),
	PART(TRAIT(INHERIT_THREAD), inherit_thread, 1),
	PART(TRAIT(INHERIT_STAT), inherit_stat, 1),
	PART(TRAIT(PINNED), pinned, 1),
	PART(TRAIT(EXCLUSIVE), exclusive, 1),
	PART(TRAIT(EXCLUDE_USER), exclude_user, 1),
	PART(TRAIT(ENABLE_ON_EXEC), enable_on_exec, 1),
	PART(TRAIT(REMOVE_ON_EXEC), remove_on_exec, 1),
	PART(TRAIT(TASK), task, 1),
	PART(TRAIT(COMM), comm, 1),
	PART(TRAIT(MMAP), mmap, 1),
	PART(TRAIT(MMAP2), mmap2, 1),
	PART(TRAIT(WATERMARK), watermark, 1),
	NUMBER(TRAIT(WATERMARK), wakeup_watermark, WATERMARK_BYTES),
	NUMBER(TRAIT(WAKEUP), wakeup_events, WAKEUP_SAMPLES),
	PART(TRAIT(MONOTONIC), use_clockid, 1),
	PART(TRAIT(MONOTONIC), clockid, CLOCK_MONOTONIC),
	PART(TRAIT(FREQ), freq, 1),
	PART(TRAIT(BACKWARD), write_backward, 1),
	PART(TRAIT(SIGTRAP), sigtrap, 1),
	NUMBER(TRAIT(SCARCE), config, SCARCE_CONFIG),
	PART(TRAIT(CALLCHAIN), sample_max_stack, 1),
	PART(TRAIT(READ_TIMES), read_format, PERF_FORMAT_TOTAL_TIME_ENABLED),
	PART(TRAIT(READ_TIMES), read_format, PERF_FORMAT_TOTAL_TIME_RUNNING),
	PART(TRAIT(READ_ID), read_format, PERF_FORMAT_ID),
	PART(TRAIT(READ_GROUP), read_format, PERF_FORMAT_GROUP),
	PART(TRAIT(READ_LOST), read_format, PERF_FORMAT_LOST),
	PART(TRAIT(SAMPLE_PERIOD), sample_type, PERF_SAMPLE_PERIOD),
	PART(TRAIT(SAMPLE_READ), sample_type, PERF_SAMPLE_READ),
	PART(TRAIT(CALLCHAIN), sample_type, PERF_SAMPLE_CALLCHAIN),
	PART(TRAIT(SAMPLE_MORE), sample_type, PERF_SAMPLE_WEIGHT),
	PART(TRAIT(SAMPLE_MORE), sample_type, PERF_SAMPLE_DATA_SRC),
	PART(TRAIT(SAMPLE_MORE), sample_type, PERF_SAMPLE_TRANSACTION),
	{},
};

static void add_parts(union attr_words *all, const struct part *part, u64 mask)
{
	for (; part->when; part++) {
		for (size_t i = 0; i < ARRAY_SIZE(all->words); i++)
			all->words[i] |=
				part->when & mask ? part->bits.words[i] : 0;
	}
}

struct perf_event_attr step_attr(const struct step *step)
{
	union attr_words all = { .attr = { .size = sizeof(all.attr),
					   .sample_period =
						   max(step->period, 0),
					   .sample_type = USUAL_FIELDS,
					   .sample_id_all = 1,
					   .exclude_hv = 1 } };

	add_parts(&all, source_parts, BIT_ULL(step->counted));
	add_parts(&all, flag_parts, step->flags);
	all.attr.exclude_kernel = !(step->flags & TRAIT(KERNEL));
	/* 7.3 takes a privilege for this, even with exclude_kernel. */
	all.attr.exclude_callchain_kernel = all.attr.exclude_kernel;
	if (all.attr.sigtrap)
		all.attr.sig_data = step->event;
	return all.attr;
}

static void print_parts(const struct part *part, u64 mask, struct strbuf *out)
{
	const char *field = "";

	for (; part->when; part++) {
		if (!(part->when & mask))
			continue;
		if (!strcmp(field, part->field))
			strbuf_addf(out, " | %s", part->value);
		else
			strbuf_addf(out, ",\n\t\t.%s = %s", part->field,
				    part->value);
		field = part->field;
	}
}

void step_attr_print(const struct step *step, struct strbuf *out)
{
	static const char *const looked_up[NR_COUNTED] = {
		[COUNTS_TEST_PMU] = "type = pmu_type(\"test_core\")",
		[COUNTS_TRACEPOINT] = "config = tracepoint_id()",
		[COUNTS_UPROBE] = "config = uprobe_id()",
		[COUNTS_UPROBE_PMU] =
			"type = pmu_type(\"uprobe\"), .probe_offset = PROBED_AT,\n"
			"\t\t.uprobe_path = (long)\"/proc/self/exe\"",
		[COUNTS_KPROBE_PMU] =
			"type = pmu_type(\"kprobe\"),\n"
			"\t\t.kprobe_func = (long)\"" KPROBED_FUNCTION "\"",
	};

	print_parts(source_parts, BIT_ULL(step->counted), out);
	if (looked_up[step->counted])
		strbuf_addf(out, ",\n\t\t.%s", looked_up[step->counted]);
	if (!(step->flags & TRAIT(KERNEL)))
		strbuf_addf(out, ",\n\t\t.exclude_kernel = 1");
	if (step->flags & TRAIT(SIGTRAP))
		strbuf_addf(out, ",\n\t\t.sig_data = %d", step->event);
	if (step->period != NONE)
		strbuf_addf(out, ",\n\t\t.sample_period = %d", step->period);
	print_parts(flag_parts, step->flags, out);
}

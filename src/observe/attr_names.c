// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hw_breakpoint.h>
#include <string.h>
#include <time.h>

#include "observe/attr_names.h"

struct name {
	const char *prefix, *name;
	u64 value;
};

#define NAMED(prefix, name)                  \
	{                                    \
#prefix, #name, prefix##name \
	}
#define SAMPLE(name) NAMED(PERF_SAMPLE_, name)
#define FORMAT(name) NAMED(PERF_FORMAT_, name)
#define BRANCH(name) NAMED(PERF_SAMPLE_BRANCH_, name)
#define SOFTWARE(name) NAMED(PERF_COUNT_SW_, name)
#define BREAKPOINT(name) NAMED(HW_BREAKPOINT_, name)
#define IOCTL(name) NAMED(PERF_EVENT_IOC_, name)
#define NAMES(...) ((const struct name[]){ __VA_ARGS__, {} })

/* clang-format off */
static const struct {
	const char *field;
	const struct name *names;
	bool is_mask;
} fields[] = {
	{ "type", NAMES(
		NAMED(PERF_TYPE_, HARDWARE), NAMED(PERF_TYPE_, SOFTWARE),
		NAMED(PERF_TYPE_, TRACEPOINT), NAMED(PERF_TYPE_, HW_CACHE),
		NAMED(PERF_TYPE_, RAW), NAMED(PERF_TYPE_, BREAKPOINT)), false },
	{ "config", NAMES(
		SOFTWARE(CPU_CLOCK), SOFTWARE(TASK_CLOCK), SOFTWARE(PAGE_FAULTS),
		SOFTWARE(CONTEXT_SWITCHES), SOFTWARE(CPU_MIGRATIONS),
		SOFTWARE(PAGE_FAULTS_MIN), SOFTWARE(PAGE_FAULTS_MAJ),
		SOFTWARE(DUMMY), SOFTWARE(BPF_OUTPUT), SOFTWARE(CGROUP_SWITCHES)), false },
	{ "hardware", NAMES(
		NAMED(PERF_COUNT_HW_, CPU_CYCLES), NAMED(PERF_COUNT_HW_, INSTRUCTIONS)), false },
	{ "sample_type", NAMES(
		SAMPLE(IP), SAMPLE(TID), SAMPLE(TIME), SAMPLE(ADDR), SAMPLE(READ),
		SAMPLE(CALLCHAIN), SAMPLE(ID), SAMPLE(CPU), SAMPLE(PERIOD),
		SAMPLE(STREAM_ID), SAMPLE(RAW), SAMPLE(BRANCH_STACK),
		SAMPLE(REGS_USER), SAMPLE(STACK_USER), SAMPLE(WEIGHT),
		SAMPLE(DATA_SRC), SAMPLE(IDENTIFIER), SAMPLE(TRANSACTION),
		SAMPLE(REGS_INTR), SAMPLE(PHYS_ADDR), SAMPLE(AUX), SAMPLE(CGROUP),
		SAMPLE(DATA_PAGE_SIZE), SAMPLE(CODE_PAGE_SIZE),
		SAMPLE(WEIGHT_STRUCT)), true },
	{ "read_format", NAMES(
		FORMAT(TOTAL_TIME_ENABLED), FORMAT(TOTAL_TIME_RUNNING), FORMAT(ID),
		FORMAT(GROUP), FORMAT(LOST)), true },
	{ "branch_sample_type", NAMES(
		BRANCH(USER), BRANCH(KERNEL), BRANCH(HV), BRANCH(ANY),
		BRANCH(ANY_CALL), BRANCH(ANY_RETURN), BRANCH(IND_CALL), BRANCH(COND),
		BRANCH(CALL_STACK), BRANCH(IND_JUMP), BRANCH(CALL),
		BRANCH(TYPE_SAVE)), true },
	{ "bp_type", NAMES(
		BREAKPOINT(R), BREAKPOINT(W), BREAKPOINT(RW), BREAKPOINT(X)), false },
	{ "config2", NAMES(
		BREAKPOINT(LEN_1), BREAKPOINT(LEN_2), BREAKPOINT(LEN_4),
		BREAKPOINT(LEN_8)), false },
	{ "clockid", NAMES(
		NAMED(CLOCK_, REALTIME), NAMED(CLOCK_, MONOTONIC),
		NAMED(CLOCK_, MONOTONIC_RAW), NAMED(CLOCK_, BOOTTIME),
		NAMED(CLOCK_, TAI)), false },
	{ "ioctl", NAMES(
		IOCTL(ENABLE), IOCTL(DISABLE), IOCTL(REFRESH), IOCTL(RESET),
		IOCTL(PERIOD), IOCTL(SET_OUTPUT), IOCTL(SET_FILTER), IOCTL(ID),
		IOCTL(SET_BPF), IOCTL(PAUSE_OUTPUT), IOCTL(QUERY_BPF),
		IOCTL(MODIFY_ATTRIBUTES)), false },
};
/* clang-format on */

/* The row after the last, if there is none. */
static size_t row_of(const char *field)
{
	size_t row = 0;

	while (row < ARRAY_SIZE(fields) &&
	       strcmp(fields[row].field, field) != 0)
		row++;
	return row;
}

static const struct name *names_in(size_t row)
{
	static const struct name none;

	return row < ARRAY_SIZE(fields) ? fields[row].names : &none;
}

bool attr_value_named(const char *field, const char *name, u64 *value)
{
	const struct name *known = names_in(row_of(field));

	while (known->name && strcmp(known->name, name) != 0)
		known++;
	*value = known->value;
	return known->name;
}

void attr_value_describe(const char *field, u64 value, struct strbuf *out)
{
	const size_t row = row_of(field);
	const char *separator = "";

	for (const struct name *known = names_in(row); known->name; known++) {
		if (fields[row].is_mask ? !(value & known->value) :
					  value != known->value)
			continue;
		strbuf_addf(out, "%s%s%s", separator, known->prefix,
			    known->name);
		separator = "|";
		value &= ~known->value;
		if (!value)
			return;
	}
	strbuf_addf(out, value >> 24 || *separator ? "%s%#llx" : "%s%llu",
		    separator, value);
}

/* What a union means in this attr. */
static const char *member_of(const struct perf_event_attr *attr,
			     const char *field)
{
	const bool breaks = attr->type == PERF_TYPE_BREAKPOINT;
	const struct {
		const char *field, *member;
		bool applies;
	} unions[] = {
		{ "sample_period", "sample_freq", attr->freq },
		{ "wakeup_events", "wakeup_watermark", attr->watermark },
		{ "config1", "bp_addr", breaks },
		{ "config2", "bp_len", breaks },
	};

	for (size_t i = 0; i < ARRAY_SIZE(unions); i++) {
		if (unions[i].applies && !strcmp(unions[i].field, field))
			return unions[i].member;
	}
	return field;
}

/* The names of a config depend on the type. */
static const char *kind_of(const struct perf_event_attr *attr,
			   const char *field)
{
	if (!strcmp(field, "config") && attr->type != PERF_TYPE_SOFTWARE)
		return attr->type == PERF_TYPE_HARDWARE ? "hardware" : "";
	if (!strcmp(field, "config2") && attr->type != PERF_TYPE_BREAKPOINT)
		return "";
	return field;
}

/* The bits of a newer kernel, or reserved ones. */
static void describe_unnamed(const union attr_words *rest, struct strbuf *out)
{
	for (size_t word = 0; word < ARRAY_SIZE(rest->words); word++) {
		if (rest->words[word])
			strbuf_addf(out, " (u64 at byte %zu)=%#llx",
				    word * sizeof(u64), rest->words[word]);
	}
}

void attr_describe(const struct perf_event_attr *attr, struct strbuf *out)
{
	union attr_words rest = { .attr = *attr };

	rest.attr.size = 0;
	for (size_t i = 0; attr_fields[i].name; i++) {
		const char *field = attr_fields[i].name;
		const u64 value = attr_get(attr, &attr_fields[i]);

		attr_set(&rest.attr, &attr_fields[i], 0);
		if (!value && i > 1)
			continue;
		strbuf_addf(out, "%s%s=", i ? " " : "", member_of(attr, field));
		attr_value_describe(kind_of(attr, field), value, out);
	}
	describe_unnamed(&rest, out);
}

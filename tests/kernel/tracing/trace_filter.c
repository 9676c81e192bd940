// SPDX-License-Identifier: GPL-2.0-only
/*
 * The filter language. Each filter is judged on the same few hits, by the kernel
 * and in C. Either verdict is a mask, with a bit for each hit that passes.
 */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "case/core.h"
#include "case/tasks.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/port.h"
#include "subject/trace/hits.h"
#include "subject/trace/probe.h"
#include "workloads/calls.h"
#include "workloads/probed.h"
#include "workloads/syscall.h"

#define HITS 16
#define BATCH 48
#define EXPRESSIONS 144
#define DEPTH 3

/* The mask of the hits for which @test holds. It may use the index @hit. */
#define WHERE(test)                                  \
	({                                           \
		u16 mask = 0;                        \
		for (int hit = 0; hit < HITS; hit++) \
			mask |= !!(test) << hit;     \
		mask;                                \
	})

/* clang-format off */
static const u64 boundaries[HITS] = {
	0, 1, 2, 0x7f, 0x80, 0x101, 0x7fff, 0x8000, 0x10001, 0x7fffffff,
	0x80000000, 0x100000001, INT64_MAX, INT64_MIN, -2, -1,
};
static const char *const names[HITS] = {
	"", "a", "b", "aa", "ab", "ba", "aab", "aba", "bab", "a*", "!a", "1a", "A",
	"a (b", "a\"&&", "aaaaaaaaaaaaaab",
};
/* clang-format on */

struct bench {
	struct perf_event_attr attr;
	struct workload *task;
	workload_fn hit;
	u64 numbers[HITS];
	const struct event *unfiltered;
	size_t nr;
	struct claim {
		const char *filter;
		struct event *event;
		u64 before;
		u16 expected, passed;
	} claims[BATCH];
};

static long pass_number(long number)
{
	return probed_square(number, NULL);
}

static long write_name(long unused UNUSED)
{
	return inline_syscall(SYS_write, BAD_FD, (long)shared->text,
			      (long)strlen(shared->text));
}

static struct bench *bench_new(const struct tracepoint *source, workload_fn hit)
{
	struct bench *bench = case_alloc(1, sizeof(*bench));

	bench->attr = tracepoint_id_attr(source->id);
	bench->task = workload_new();
	bench->hit = hit;
	bench->unfiltered = open_event(&bench->attr, on_task(bench->task->tid));
	for (int i = 0; i < HITS; i++)
		bench->numbers[i] = (unsigned long)boundaries[i];
	return bench;
}

static void judge_claims(struct bench *bench)
{
	struct claim *const end = bench->claims + bench->nr;

	for (int hit = 0; hit < HITS; hit++) {
		u64 before;

		workload_pin(bench->task, allowed_cpu(hit % 2));
		workload_rename(bench->task, names[hit]);
		snprintf(bench->task->shared->text, sizeof(shared->text), "%s",
			 names[hit]);
		for (struct claim *claim = bench->claims; claim < end; claim++)
			claim->before = count_of(claim->event);
		before = count_of(bench->unfiltered);
		workload_do(bench->task, bench->hit, (long)bench->numbers[hit]);
		/* A switch comes only after the answer. */
		AWAIT(count_of(bench->unfiltered) > before);
		for (struct claim *claim = bench->claims; claim < end; claim++)
			claim->passed |=
				(count_of(claim->event) > claim->before) << hit;
	}
	for (struct claim *claim = bench->claims; claim < end; claim++) {
		const char *verdict = case_printf("%s passes %#x",
						  claim->filter, claim->passed);

		XFAIL("filter-suffix filter-unread filter-digit-glob filter-cpu-bits filter-wide-cpu filter-no-cpu",
		      EXPECT_STREQ(verdict,
				   case_printf("%s passes %#x", claim->filter,
					       claim->expected)));
		close_event(claim->event);
	}
	bench->nr = 0;
}

static void claim(struct bench *bench, u16 expected, const char *filter)
{
	struct event *event =
		open_event(&bench->attr, on_task(bench->task->tid));

	if (try_set_filter(event, filter))
		FAIL("the filter \"%s\" was refused", filter);
	bench->claims[bench->nr++] =
		(struct claim){ filter, event, .expected = expected };
	if (bench->nr == BATCH)
		judge_claims(bench);
}

/* What each operator makes of the hits that are below, at and above a value. */
static void claim_order(struct bench *bench, const char *field,
			const char *value, u16 below, u16 same)
{
	claim(bench, same, case_printf("%s == %s", field, value));
	claim(bench, ~same, case_printf("%s!=%s", field, value));
	claim(bench, below, case_printf("%s < %s", field, value));
	claim(bench, below | same, case_printf("%s<= %s", field, value));
	claim(bench, ~(below | same), case_printf("%s >%s", field, value));
	claim(bench, ~below, case_printf("%s >= %s", field, value));
}

DIMENSION(is_signed, CHOICE(false), CHOICE(true));

static void test_numbers(void)
{
	struct bench *bench = bench_new(row_uprobe(), pass_number);

	for (int bits = 8; bits <= 64; bits *= 2) {
		const u64 top = BIT_ULL(bits - 1), all = top | (top - 1);
		/* With its sign inverted, a signed number sorts as unsigned. */
		const u64 sign = setting_of(&is_signed) ? top : 0;
		const u64 values[] = { 0, 1, top - 1, top, all - 1, all };
		const char letter = sign ? 's' : 'u';
		const char *field = case_printf("%c%d", letter, bits);

		for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
			const u64 value = values[i];
			const u64 size = value & sign ? -value & all : value;
			const char *minus = value & sign ? "-" : "";
			const char *text = case_printf("%s%#llx", minus, size);

			if (i % 2)
				text = case_printf("%s%llu", minus, size);
			claim_order(bench, field, text,
				    WHERE(((bench->numbers[hit] & all) ^ sign) <
					  (value ^ sign)),
				    WHERE((bench->numbers[hit] & all) ==
					  value));
			claim(bench, WHERE(bench->numbers[hit] & value),
			      case_printf("%s & %s", field, text));
		}
	}
	judge_claims(bench);
}

static void claim_glob(struct bench *bench, const char *field, const char *glob)
{
	const u16 matches = WHERE(!fnmatch(glob, names[hit], 0));

	claim(bench, matches, case_printf("%s ~ '%s'", field, glob));
}

/* Claims each glob that has up to @more parts after @start. */
static void claim_globs(struct bench *bench, const char *field,
			const char *start, int more)
{
	static const char *const parts[] = { "a", "b", "*", "?" };

	claim_glob(bench, field, start);
	for (size_t i = 0; more && i < ARRAY_SIZE(parts); i++)
		claim_globs(bench, field, case_printf("%s%s", start, parts[i]),
			    more - 1);
}

static void skip_without_syntax(const char *filter, enum abi since)
{
	const struct perf_event_attr attr =
		tracepoint_id_attr(tracepoint(WRITE_TRACEPOINT)->id);

	if (!abi_reaches(since) &&
	    try_set_filter(open_event(&attr, on_task(0)), filter) == -EINVAL)
		skip("the kernel has no filters like %s", filter);
}

static void probe_ustring(void)
{
	skip_without_syntax("buf.ustring == 'a'", ABI_6_3);
}

static const struct need need_ustring = {
	.name = "ustring_filters",
	.summary = "filters on the strings of a task",
	.remedy = "use Linux 5.17 or later",
	.implies = &need_syscall_tracepoints,
	.probe = probe_ustring,
};

enum {
	TASK_NAME,
	DYNAMIC_ARRAY,
	FIXED_ARRAY,
	USER_POINTER
};

DIMENSION(string, CHOICE(TASK_NAME), CHOICE(DYNAMIC_ARRAY), CHOICE(FIXED_ARRAY),
	  CHOICE(USER_POINTER, &need_ustring));

static void test_strings(void)
{
	/* clang-format off */
	static const char *const globs[] = {
		"[ab]", "[a-b]*", "*[A-Z]", "a\\*", "\\!a", "*ab*", "*a*b", "a*a*",
		"*aaaaaaaaaaaaaab", "aaaaaaaaaaaaaab*", "*aaaaaaaaaaaaaaab*",
	};
	/* clang-format on */
	const long kind = setting_of(&string);
	const char *const fields[] = { "COMM", "name", "prev_comm",
				       "buf.ustring" };
	const char *field = fields[kind];
	struct bench *bench =
		kind == USER_POINTER ?
			bench_new(tracepoint(WRITE_TRACEPOINT), write_name) :
			bench_new(kind == FIXED_ARRAY ?
					  tracepoint(SWITCH_TRACEPOINT) :
					  row_uprobe(),
				  pass_number);

	for (int i = 0; i < HITS; i++) {
		claim(bench, BIT_ULL(i),
		      case_printf("%s == '%s'", field, names[i]));
		claim(bench, ~BIT_ULL(i),
		      case_printf("%s != '%s'", field, names[i]));
	}
	claim(bench, 0, case_printf("%s == \"%sa\"", field, names[HITS - 1]));
	claim(bench, WHERE(*names[hit] != 'a'),
	      case_printf("%s ~ \"!a*\"", field));
	claim_globs(bench, field, "", 3);
	for (size_t i = 0; i < ARRAY_SIZE(globs); i++)
		claim_glob(bench, field, globs[i]);
	judge_claims(bench);
}

static void test_digits(void)
{
	struct bench *bench = bench_new(row_uprobe(), pass_number);

	claim_glob(bench, "name", "1a");
	claim_glob(bench, "name", "[1]*");
	claim_glob(bench, "name", "1*");
	judge_claims(bench);
}

static void probe_copies(void)
{
	skip_without_syntax("__buf_val == 'a'", ABI_6_19);
}

static const struct need need_copies = {
	.name = "buffer_filters",
	.summary = "filters on the bytes that a task writes",
	.remedy = "use Linux 6.19 or later",
	.implies = &need_syscall_tracepoints,
	.probe = probe_copies,
};

/* No zero ends the bytes of a write. */
static void test_full_field(void)
{
	struct bench *bench =
		bench_new(tracepoint(WRITE_TRACEPOINT), write_name);
	static const char *const globs[] = { "",     "ab", "aba", "ab*",
					     "*ab*", "a?", "a?*" };

	for (size_t i = 0; i < ARRAY_SIZE(globs); i++)
		claim_glob(bench, "__buf_val", globs[i]);
	/* Without .ustring, the address is taken to be the kernel's. */
	if (!SEPARATE_ADDRESS_SPACES)
		claim(bench, 0, "buf ~ '*'");
	judge_claims(bench);
}

/* Appends terms that are joined by || and &&, and returns what they pass. */
static u16 add_expression(struct strbuf *text, unsigned short seed[3],
			  int depth)
{
	u16 any = 0, all = UINT16_MAX;

	for (long left = nrand48(seed) % 4;; left--) {
		const long nots = nrand48(seed) % 5 / 2,
			   bit = 1 << nrand48(seed) % 4;
		const char *space = nrand48(seed) % 2 ? " " : "";
		u16 term = WHERE(hit & bit);

		strbuf_addf(text, "%.*s%s", (int)nots, "!!", space);
		if (depth && nrand48(seed) % 3 == 0) {
			strbuf_addf(text, "(");
			term = add_expression(text, seed, depth - 1);
			strbuf_addf(text, ")%s", space);
		} else {
			strbuf_addf(text, "u8&%ld%s", bit, space);
		}
		all &= nots % 2 ? ~term : term;
		if (!left)
			return any | all;
		if (nrand48(seed) % 2) {
			strbuf_addf(text, "&&");
		} else {
			strbuf_addf(text, "||");
			any |= all;
			all = UINT16_MAX;
		}
	}
}

/* The seed is fixed. The hits are the whole truth table of four bits. */
static void test_logic(void)
{
	struct bench *bench = bench_new(row_uprobe(), pass_number);
	unsigned short seed[3] = {};

	for (int i = 0; i < HITS; i++)
		bench->numbers[i] = i;
	for (int i = 0; i < EXPRESSIONS; i++) {
		struct strbuf *text = case_strbuf();
		const u16 passes = add_expression(text, seed, DEPTH);

		claim(bench, passes, strbuf_str(text));
	}
	judge_claims(bench);
}

#define CPU_OF(hit) allowed_cpu((hit) % 2)

static void test_cpu(void)
{
	struct bench *bench = bench_new(row_uprobe(), pass_number);

	for (int i = 0; i < 2; i++) {
		const int cpu = CPU_OF(i);

		claim_order(bench, i ? "cpu" : "CPU", case_printf("%d", cpu),
			    WHERE(CPU_OF(hit) < cpu),
			    WHERE(CPU_OF(hit) == cpu));
	}
	judge_claims(bench);
}

static void test_cpu_bits(void)
{
	struct bench *bench = bench_new(row_uprobe(), pass_number);

	claim(bench, WHERE(CPU_OF(hit)), "CPU != 0");
	claim(bench, WHERE(CPU_OF(hit)), "CPU & 0xffff");
	judge_claims(bench);
}

static void probe_cpu_lists(void)
{
	skip_without_syntax("CPU & CPUS{0}", ABI_6_19);
}

/* Function names are older. */
static const struct need need_cpu_lists = {
	.name = "cpu_list_filters",
	.summary = "filters with lists of CPUs and names of functions",
	.remedy = "use Linux 6.6 or later",
	.implies = &need_syscall_tracepoints,
	.probe = probe_cpu_lists,
};

static void claim_lists(struct bench *bench, const char *field, u16 first,
			u16 second)
{
	for (int set = 1; set <= 3; set++) {
		const u16 within = (set & 1 ? first : 0) |
				   (set & 2 ? second : 0);
		const u16 same = set == 3 ? 0 : within;
		const char *list = case_printf("CPUS{%d,%d}", CPU_OF(set == 2),
					       CPU_OF(set != 1));

		claim(bench, within, case_printf("%s & %s", field, list));
		claim(bench, same, case_printf("%s == %s", field, list));
		claim(bench, ~same, case_printf("%s != %s", field, list));
	}
}

static void test_cpu_lists(void)
{
	struct bench *bench = bench_new(row_uprobe(), pass_number);

	/* A CPU's number, alone and beside a bit that only wider fields have. */
	for (int i = 0; i < HITS; i++)
		bench->numbers[i] = CPU_OF(i) | (i < 2 ? 0 : BIT_ULL(2 * i));
	claim_lists(bench, "CPU", WHERE(hit % 2 == 0), WHERE(hit % 2));
	for (int bits = 8; bits <= __LONG_WIDTH__; bits *= 2) {
		const u64 all = UINT64_MAX >> (64 - bits);

		claim_lists(
			bench, case_printf("u%d", bits),
			WHERE((bench->numbers[hit] & all) == (u64)CPU_OF(0)),
			WHERE((bench->numbers[hit] & all) == (u64)CPU_OF(1)));
	}
	judge_claims(bench);
}

static void test_wide_cpu(void)
{
	struct bench *bench = bench_new(row_uprobe(), pass_number);

	for (int i = 0; i < HITS; i++)
		bench->numbers[i] = CPU_OF(i) | (u64)(i / 2) << 32;
	/* A control: neither half of this one is in the list. */
	bench->numbers[HITS - 1] = INT32_MAX;
	claim(bench, 3, case_printf("u64 & CPUS{%d,%d}", CPU_OF(0), CPU_OF(1)));
	judge_claims(bench);
}

static void test_function(void)
{
	const u64 start = kernel_address_of("schedule");
	const char *field = case_printf("u%d.function", __LONG_WIDTH__);
	struct bench *bench = bench_new(row_uprobe(), pass_number);

	bench->numbers[0] = start;
	bench->numbers[1] = start + 4;
	bench->numbers[2] = start - 1;
	bench->numbers[3] = kernel_address_of("schedule_timeout");
	claim(bench, 3, case_printf("%s == schedule", field));
	claim(bench, ~3, case_printf("%s != schedule", field));
	claim(bench, 3, case_printf("%s == %#llx", field, start + 4));
	claim(bench, 3 | 8,
	      case_printf("%s == schedule || %s == schedule_timeout", field,
			  field));
	judge_claims(bench);
}

#define ON_UPROBE(...)                                           \
	NEEDS(&need_uprobes, &need_dynamic_events, __VA_ARGS__), \
		UPROBES(UPROBE_ENTRY, probed_square),            \
		.faults = "ioctl:SET_FILTER"

static const struct test_case cases[] = {
	CASE(1, numbers,
	     "Each operator compares numbers of each width and sign",
	     ON_UPROBE(&need_proc), ACROSS(&is_signed)),
	CASE(2, strings, "Globs and comparisons hold for each kind of string",
	     ON_UPROBE(&need_proc, &need_syscall_tracepoints), ACROSS(&string),
	     .tracepoints = WRITE_TRACEPOINT " " SWITCH_TRACEPOINT),
	CASE(3, logic, "Nested and negated filters follow their truth tables",
	     ON_UPROBE(&need_proc)),
	CASE(4, cpu, "Each operator compares the CPU of a hit",
	     ON_UPROBE(&need_proc)),
	CASE(5, cpu_lists, "A number or a hit's CPU is found in a list of CPUs",
	     ON_UPROBE(&need_proc, &need_two_cpus, &need_cpu_lists),
	     .tracepoints = WRITE_TRACEPOINT),
	CASE(6, function, "A filter finds an address in a kernel function",
	     ON_UPROBE(&need_native, &need_kallsyms, &need_cpu_lists),
	     .tracepoints = WRITE_TRACEPOINT),
	CASE(7, digits, "A glob may start with a digit", ON_UPROBE(&need_proc)),
	CASE(8, cpu_bits, "A filter tests the bits of a hit's CPU",
	     ON_UPROBE(&need_proc, &need_two_cpus)),
	CASE(9, wide_cpu, "No number beyond 32 bits is in a list of CPUs",
	     ON_UPROBE(&need_proc, &need_native, &need_wide_kernel,
		       &need_two_cpus, &need_cpu_lists),
	     .tracepoints = WRITE_TRACEPOINT),
	CASE(10, full_field,
	     "A string that fills its field is compared to its end",
	     NEEDS(&need_copies), .tracepoints = WRITE_TRACEPOINT,
	     .faults = "ioctl:SET_FILTER"),
};

SUITE(84, trace_filter, "Evaluate the filters of trace events", cases,
      .kernel_files = "kernel/trace/trace_events_filter.c",
      .features = "filter tracepoint");

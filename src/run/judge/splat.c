// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "run/judge/splat.h"
#include "util/alloc.h"

/* Priorities from here on belong to messages that user space wrote. */
#define FIRST_USER_PRIORITY 8

/* It comes before the message of a WARN(), which comes before "WARNING: ". */
#define CUT_HERE "------------[ cut here ]"
/* A lockdep report can take this long to come to the stack that matters. */
#define LINES_SEARCHED 1000

static const char *const openers[] = {
	CUT_HERE,
	"WARNING: ",
	"BUG: ",
	"kernel BUG at ",
	"Oops: ",
	"Internal error: ",
	"Unable to handle kernel ",
	"general protection fault",
	"divide error: ",
	"invalid opcode: ",
	"stack segment: ",
	"int3: ",
	"UBSAN: ",
	"watchdog: BUG: ",
	"NMI watchdog: Watchdog detected ",
	"INFO: task ",
	"rcu: INFO: ",
	"unchecked MSR access error",
	"[ BUG: ",
};

static const char *const our_paths[] = {
	"kernel/events/", "kernel/bpf/",
	"kernel/trace/",  "kernel/tracepoint.",
	"kernel/kprobes", "kernel/uprobes",
	"kernel/probes/", "kernel/perf_",
	"kernel/ftrace",  "x86/events/",
	"drivers/perf/",  "fs/tracefs/",
	"net/bpf",	  "linux/perf_event",
	"linux/bpf",	  "hw_breakpoint.",
};

/* Whole words of a function's name, between underscores. */
static const char *const our_words[] = {
	"perf",	   "pmu",	 "armpmu",	"bpf",
	"btf",	   "ftrace",	 "tracing",	"tracefs",
	"eventfs", "tracepoint", "trace_event", "ring_buffer",
	"kprobe",  "kprobes",	 "kretprobe",	"uprobe",
	"uprobes", "uretprobe",	 "event_sched", "hw_breakpoint",
};

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool splat_starts(const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(openers); i++) {
		if (starts_with(line, openers[i]))
			return true;
	}
	return false;
}

static bool is_our_function(const char *name, const char *end)
{
	for (const char *word = name; word < end; word++) {
		if (word != name && word[-1] != '_')
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(our_words); i++) {
			if (starts_with(word, our_words[i]) &&
			    strchr("_.+", word[strlen(our_words[i])]))
				return true;
		}
	}
	return false;
}

bool splat_blames_us(const char *line)
{
	/* The unwinder marks stale addresses on the stack with "?". */
	if (line[strspn(line, " ")] == '?')
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(our_paths); i++) {
		if (strstr(line, our_paths[i]))
			return true;
	}
	/* Only "function+0x1f" counts: a task or module may be called perf. */
	for (const char *end = line; (end = strstr(end, "+0x")); end++) {
		const char *name = end;

		while (name > line &&
		       (isalnum((u8)name[-1]) || strchr("_.", name[-1])))
			name--;
		if (is_our_function(name, end))
			return true;
	}
	return false;
}

/* Past the limit, the last place is reused until one that fails the run has it. */
static void open_splat(struct splats *splats)
{
	if (splats->nr < SPLATS_MAX) {
		array_push(splats->warnings, splats->nr);
	} else if (splats->warnings[splats->nr - 1].fails_run) {
		splats->lines = 0;
		return;
	}
	strbuf_release(&splats->warnings[splats->nr - 1].text);
	splats->lines = 1;
	splats->in_trace = false;
}

void splats_add_record(struct splats *splats, const char *record)
{
	const char *line = strchr(record, ';');
	struct kernel_warning *warning;
	bool blames_us;

	if (!line || !isdigit((u8)record[0]) ||
	    strtol(record, NULL, 10) >= FIRST_USER_PRIORITY)
		return;
	line++;
	/* One oops has several openers before its call trace. */
	if (splat_starts(line) &&
	    (!splats->lines || splats->in_trace ||
	     splats->lines > SPLAT_LINES_MAX || starts_with(line, CUT_HERE)))
		open_splat(splats);
	if (!splats->lines)
		return;

	warning = &splats->warnings[splats->nr - 1];
	blames_us = splat_blames_us(line);
	if (splats->lines <= SPLAT_LINES_MAX ||
	    (blames_us && !warning->fails_run))
		strbuf_addf(&warning->text, "%s\n", line);
	warning->fails_run |= blames_us;
	splats->in_trace |= !strncasecmp(line, "Call trace:", 11);
	if (strstr(line, "---[ end trace") || splats->lines++ == LINES_SEARCHED)
		splats->lines = 0;
}

void splats_add_taint(struct splats *splats, long before, long after)
{
	static const char letters[] = "PFSRMBUDAWCIOELKXTNJ";
	const unsigned long added = after & ~before;
	struct strbuf *text;

	if (!added)
		return;
	splats->lines = 0;
	text = &array_push(splats->warnings, splats->nr)->text;
	strbuf_addf(text, "new taint ");
	for (size_t bit = 0; bit < 8 * sizeof(added); bit++) {
		if (added & BIT_ULL(bit))
			strbuf_add(text,
				   bit < strlen(letters) ? &letters[bit] : "?",
				   1);
	}
	strbuf_addf(text, ", kernel.tainted went from %ld to %ld\n", before,
		    after);
}

void splats_add_overrun(struct splats *splats)
{
	splats->lines = 0;
	strbuf_addf(
		&array_push(splats->warnings, splats->nr)->text,
		"the kernel's log overflowed, so warnings may have been missed; raise log_buf_len\n");
}

void splats_keep(struct splats *splats, const struct kernel_warning *warning)
{
	struct kernel_warning *copy = array_push(splats->warnings, splats->nr);

	strbuf_addf(&copy->text, "%s", strbuf_str(&warning->text));
	copy->fails_run = warning->fails_run;
}

void splats_release(struct splats *splats)
{
	for (size_t i = 0; i < splats->nr; i++)
		strbuf_release(&splats->warnings[i].text);
	free(splats->warnings);
	*splats = (struct splats){};
}

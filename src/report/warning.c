// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "report/warning.h"
#include "util/alloc.h"

static const struct warning_form forms[] = {
	{ "BUG: K[ACFM]*: *", .kind = "sanitizer" },
	{ "UBSAN: *", .kind = "sanitizer" },
	{ "BUG * (*): *", .kind = "slab", "corrupt slab", "FIX *" },
	{ "WARNING: *", .kind = "warning" },
	{ "unchecked MSR access error*", .kind = "warning",
	  "unchecked MSR access" },
	{ "BUG: *", .kind = "oops" },
	{ "\\[ BUG: *", .kind = "oops", "invalid locking" },
	{ "kernel BUG at *", .kind = "oops" },
	{ "Oops: *", .kind = "oops" },
	{ "Internal error: *", .kind = "oops" },
	{ "Unable to handle kernel *", .kind = "oops" },
	{ "general protection fault*", .kind = "oops" },
	{ "divide error: *", .kind = "oops" },
	{ "invalid opcode: *", .kind = "oops" },
	{ "stack segment: *", .kind = "oops" },
	{ "int3: *", .kind = "oops", "breakpoint trap" },
	{ "Kernel panic - *", .kind = "oops", "panic" },
	{ "*atchdog* [Hh]ard LOCKUP*", .kind = "lockup", "hard lockup" },
	{ "watchdog: BUG: *", .kind = "lockup", "soft lockup" },
	{ "INFO: task *", .kind = "lockup", "hung task" },
	{ "rcu: INFO: *", .kind = "lockup", "RCU stall" },
	/* It has no stack. An overflow that no PMU claims is its usual cause. */
	{ "Uhhuh. NMI received *", .kind = "nmi", "unknown NMI", "Dazed and *",
	  true },
	{ "NMI: * for reason *", .kind = "nmi", "NMI of a device",
	  "Dazed and *" },
	/* These two are the runner's own. */
	{ "new taint *", .kind = "taint" },
	{ "the kernel's log overflowed*", .kind = "overflow",
	  "the kernel's log" },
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

const struct warning_form *warning_form(const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (!fnmatch(forms[i].first_line, line, 0))
			return &forms[i];
	}
	return NULL;
}

static bool is_our_function(const char *name, const char *end)
{
	for (const char *word = name; word < end; word++) {
		if (word != name && word[-1] != '_')
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(our_words); i++) {
			if (!strncmp(word, our_words[i],
				     strlen(our_words[i])) &&
			    strchr("_.+", word[strlen(our_words[i])]))
				return true;
		}
	}
	return false;
}

/* Only "function+0x1f" counts: a task or module may be called perf. */
static const char *find_function(const char *line, bool ours)
{
	for (const char *end = line; (end = strstr(end, "+0x")); end++) {
		const char *name = end;

		while (name > line &&
		       (isalnum((u8)name[-1]) || strchr("_.", name[-1])))
			name--;
		if (!ours || is_our_function(name, end))
			return name;
	}
	return NULL;
}

static const char *find_our_path(const char *line)
{
	const char *path = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(our_paths) && !path; i++)
		path = strstr(line, our_paths[i]);
	return path;
}

/* The unwinder marks stale addresses on the stack with "?". */
static bool is_stale_frame(const char *line)
{
	return line[strspn(line, " ")] == '?';
}

bool warning_blames_us(const char *line)
{
	return !is_stale_frame(line) &&
	       (find_our_path(line) || find_function(line, true));
}

/* The words before the first that names a place, a task or a number. */
static void add_title(struct strbuf *out, const char *line)
{
	char *copy = xstrdup(line), *rest = copy, *word;

	while ((word = strsep(&rest, " ")) &&
	       fnmatch("@(at|in|on|CPU:|kernel.*|*[0-9/[]*)", word,
		       FNM_EXTMATCH)) {
		if (*word)
			strbuf_addf(out, " %.*s", (int)strcspn(word, ":,"),
				    word);
	}
	free(copy);
}

void warning_identify(struct kernel_warning *warning)
{
	const char *blamed = NULL, *function = NULL, *path = NULL;
	char *copy = xstrdup(strbuf_str(&warning->text)), *rest = copy, *line;
	const struct warning_form *form = NULL;
	struct strbuf *out = &warning->signature;

	strbuf_release(out);
	while ((line = strsep(&rest, "\n"))) {
		const struct warning_form *first = form ? NULL :
							  warning_form(line);

		if (first) {
			form = first;
			strbuf_addf(out, "%s:", form->kind);
			add_title(out, form->title ?: line);
		}
		if (is_stale_frame(line))
			continue;
		blamed = blamed ?: find_function(line, !find_our_path(line));
		function = function ?: find_function(line, false);
		path = path ?: find_our_path(line);
	}
	if (!form)
		strbuf_addf(out, "warning: WARNING");
	/* A compiler adds ".isra.0" or ".cold" as it sees fit. */
	function = blamed ?: function;
	if (function)
		strbuf_addf(out, " in %.*s", (int)strcspn(function, ".+"),
			    function);
	else if (path)
		strbuf_addf(out, " in %.*s", (int)strcspn(path, ": "), path);
	free(copy);
}

void warning_release(struct kernel_warning *warning)
{
	strbuf_release(&warning->text);
	strbuf_release(&warning->signature);
}

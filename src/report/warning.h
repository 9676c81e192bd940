/* SPDX-License-Identifier: GPL-2.0-only */
/* A report in the kernel's log: its kind, its signature, and whose fault it is. */
#ifndef REPORT_WARNING_H
#define REPORT_WARNING_H

#include "util/strbuf.h"

/* It comes before the message of a WARN(), which comes before "WARNING: ". */
#define CUT_HERE "------------[ cut here ]"
/* What reports and known-failure files call a warning, as if it were a case. */
#define WARNING_NAME "kernel.warning"

/* A kernel warning or a new taint. */
struct kernel_warning {
	struct strbuf text;
	struct strbuf signature;
	bool fails_run; /* it comes from perf, BPF or tracing code */
	bool resumed; /* from the file of --resume, so the JSON has it already */
};

struct warning_form {
	const char *first_line; /* a glob for its start */
	const char *kind;
	const char *title; /* or NULL, for the words of that line */
	const char *last_line; /* if it has no "end trace" */
	bool blames_us;
};

/* The form of the warning that @line starts, or NULL. */
const struct warning_form *warning_form(const char *line);
/* Does @line place a warning in perf, BPF or tracing code? */
bool warning_blames_us(const char *line);
/* Sets the signature from the text. */
void warning_identify(struct kernel_warning *warning);
void warning_release(struct kernel_warning *warning);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The reports of one run, in every format that was asked for. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/origin.h"
#include "report/result.h"
#include "report/sink.h"

/* What standard error shows. */
enum view {
	VIEW_DEFAULT, /* until the options are validated */
	VIEW_LONG, /* the text of perf test */
	VIEW_SHORT,
	VIEW_SUPPORT,
};

struct report_options {
	enum view view;
	unsigned int verbose;
	unsigned int snippet_lines;
	bool tap;
	bool trailing_logs;
	bool stream; /* results come as they end, and not in table order */
	bool as_perf;
	bool keeps_json; /* in memory, for a comparison */
	const char *resume;
	const char *json; /* a path, or NULL */
	const char *junit;
	bool junit_is_default; /* the user did not choose that name */
	const char *rerun; /* the command to which a case's name is added */
};

/* What is going to run. */
struct plan {
	const struct entry *entries;
	size_t nr;
	unsigned int repeats;
	u32 selection; /* as in struct origin */
};

enum format_id {
	FORMAT_RESUMED,
	FORMAT_KEPT,
	FORMAT_JSON,
	FORMAT_JUNIT,
	FORMAT_TAP,
	FORMAT_VIEW,
	NR_FORMATS,
};

struct report {
	const struct report_options *options;
	const struct plan *plan;
	const struct origin *origin; /* set it before report_begin() */
	/* Under --resume: the lines so far, less the last newline, and their place. */
	struct {
		const char *data;
		size_t size, offset;
	} earlier;
	struct totals totals; /* of the results that have been printed */
	u64 start_ns;
	bool provisional; /* only files are written, and they will begin again */
	struct sink sinks[NR_FORMATS];
};

/* Each hook is optional, and what it leaves pending in @sink is flushed. */
struct format {
	unsigned int outputs; /* a bit for each enum format_id that it writes */
	enum view view; /* or which view it is */
	/* A line of "list". @needs ends with NULL. */
	void (*describe)(struct strbuf *out, const struct entry *entry,
			 const struct need *const *needs);
	void (*begin)(const struct report *report, struct sink *sink);
	void (*started)(struct sink *sink, const struct entry *entry,
			unsigned int repeat, bool suspect);
	/* As soon as a case ends. */
	void (*finished)(struct sink *sink, const struct result *result);
	/* As soon as it is seen. The ending has them all. */
	void (*warning)(struct sink *sink,
			const struct kernel_warning *warning);
	/* Later and in table order, unless results are streamed. */
	void (*result)(const struct report *report, struct sink *sink,
		       const struct result *result);
	void (*end)(const struct report *report, struct sink *sink,
		    const struct ending *ending);
};

/* Defines a format from its fields, and adds it to the runner. */
#define FORMAT(id, ...)                                           \
	static const struct format id##_format = { __VA_ARGS__ }; \
	LINK_INTO(formats, id##_format)

const struct format *format_of(const struct report_options *options,
			       enum format_id id);

/*
 * Returns 0, -EINVAL if two reports or a report and the @page share a file, or
 * -EIO; it has complained.
 */
int report_open(struct report *report, const struct report_options *options,
		const struct plan *plan, struct sink *page);
/* Returns false if a report cannot be written. */
bool report_begin(struct report *report);
/* A @suspect was running when the machine died. */
void report_started(struct report *report, const struct entry *entry,
		    unsigned int repeat, bool suspect);
void report_finished(struct report *report, const struct result *result);
void report_warning(struct report *report,
		    const struct kernel_warning *warning);
void report_result(struct report *report, const struct result *result);
void report_end(struct report *report, const struct ending *ending);
/* Returns once what has been written would outlast a crash of the machine. */
void report_sync(struct report *report);
/* Has the reader of some report gone away? */
bool report_abandoned(const struct report *report);
/* Returns whether every report was written in full. */
bool report_close(struct report *report);

#endif

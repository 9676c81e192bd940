// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "report/report.h"
#include "report/sanitize.h"
#include "report/terminal.h"
#include "util/clock.h"

DECLARE_LINK_TABLE(formats, struct format);

const struct format *format_of(const struct report_options *options,
			       enum format_id id)
{
	static const struct format silent;
	const struct format *found = &silent;

	for_each_link(format, formats) {
		if (id == FORMAT_VIEW ? (*format)->view == options->view :
					(*format)->outputs & BIT_ULL(id))
			return *format;
		/* A build that lacks a view shows the long one. */
		if (id == FORMAT_VIEW && (*format)->view == VIEW_LONG)
			found = *format;
	}
	return found;
}

/* Calls @hook of each open format. The arguments may name its `sink`. */
#define call_formats(report, hook, ...)                                   \
	do {                                                              \
		for (size_t id = 0; id < NR_FORMATS; id++) {              \
			struct sink *sink = &(report)->sinks[id];         \
			const struct format *format =                     \
				format_of((report)->options, id);         \
			if (!sink->name || !format->hook ||               \
			    ((report)->provisional && !sink->rewritable)) \
				continue;                                 \
			progress_erase();                                 \
			format->hook(__VA_ARGS__);                        \
			sink_flush(sink);                                 \
		}                                                         \
	} while (0)

int report_open(struct report *report, const struct report_options *options,
		const struct plan *plan, struct sink *page)
{
	const __auto_type open_junit =
		options->junit_is_default ? sink_open_default : sink_open;
	struct sink *sinks = report->sinks;

	*report = (struct report){ .options = options, .plan = plan };
	sink_standard(&sinks[FORMAT_VIEW], STDERR_FILENO);
	if (options->tap)
		sink_standard(&sinks[FORMAT_TAP], STDOUT_FILENO);
	if (options->keeps_json)
		sink_memory(&sinks[FORMAT_KEPT]);
	if (options->resume &&
	    !sink_open(&sinks[FORMAT_RESUMED], options->resume))
		return -EIO;
	if (options->json && !sink_open(&sinks[FORMAT_JSON], options->json))
		return -EIO;
	if (options->junit && !open_junit(&sinks[FORMAT_JUNIT], options->junit))
		return -EIO;
	for (size_t i = 0; i < NR_FORMATS; i++) {
		bool collides = sink_collides(&sinks[i], page);

		for (size_t j = i + 1; j < NR_FORMATS; j++)
			collides |= sink_collides(&sinks[i], &sinks[j]);
		if (collides) {
			complain("two reports cannot both go to %s",
				 sinks[i].name);
			return -EINVAL;
		}
		if (!sink_lock(&sinks[i]))
			return -EIO;
	}
	return sink_lock(page) ? 0 : -EIO;
}

bool report_begin(struct report *report)
{
	const off_t kept =
		(off_t)(report->earlier.offset + report->earlier.size);
	bool written = true;

	report->start_ns = monotonic_ns();
	for (size_t i = 0; i < NR_FORMATS; i++)
		sink_cut(&report->sinks[i], i == FORMAT_RESUMED ? kept : 0);
	call_formats(report, begin, report, sink);
	/* So that no crash leaves the green file of an earlier run. */
	sink_sync(&report->sinks[FORMAT_JUNIT]);
	report_sync(report);
	for (size_t i = 0; i < NR_FORMATS; i++)
		written &= !report->sinks[i].error;
	return written;
}

void report_started(struct report *report, const struct entry *entry,
		    unsigned int repeat, bool suspect)
{
	call_formats(report, started, sink, entry, repeat, suspect);
}

void report_finished(struct report *report, const struct result *result)
{
	call_formats(report, finished, sink, result);
}

void report_warning(struct report *report, const struct kernel_warning *warning)
{
	call_formats(report, warning, sink, warning);
	report_sync(report);
}

void report_result(struct report *report, const struct result *result)
{
	struct totals *totals = &report->totals;

	totals->count[result->status]++;
	totals->flaky += result->status == STATUS_SUCCESS &&
			 result->attempts > 1;
	totals->known_failures += result->known_failure;
	totals->unexpected_passes += result->unexpected_pass;
	totals->ns = monotonic_ns() - report->start_ns;
	call_formats(report, result, report, sink, result);
}

void report_end(struct report *report, const struct ending *ending)
{
	report->totals.ns = monotonic_ns() - report->start_ns;
	call_formats(report, end, report, sink, ending);
	sink_sync(&report->sinks[FORMAT_JUNIT]);
	report_sync(report);
}

void report_sync(struct report *report)
{
	sink_sync(&report->sinks[FORMAT_RESUMED]);
	sink_sync(&report->sinks[FORMAT_JSON]);
	if (!report->options->stream)
		return;
	sink_sync(&report->sinks[FORMAT_TAP]);
	sink_sync(&report->sinks[FORMAT_VIEW]);
}

bool report_abandoned(const struct report *report)
{
	for (size_t i = 0; i < NR_FORMATS; i++) {
		if (report->sinks[i].error == EPIPE)
			return true;
	}
	return false;
}

bool report_close(struct report *report)
{
	bool written = true;

	for (size_t i = 0; i < NR_FORMATS; i++)
		written &= sink_close(&report->sinks[i]);
	return written;
}

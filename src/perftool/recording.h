/* SPDX-License-Identifier: GPL-2.0-only */
/* Has perf record known work, and reads it back through report and script. */
#ifndef PERFTOOL_RECORDING_H
#define PERFTOOL_RECORDING_H

#include "observe/image.h"
#include "perftool/command.h"
#include "perftool/text.h"

/* The usual work: 75% of the faults in touch_pages(), 25% in retouch_pages(). */
#define TOUCHES 300
#define RETOUCHES 100
#define FAULT_EVENT "minor-faults:u"
/* On 7.3 a plain -g needs the right to profile the kernel, even with ":u". */
#define USER_CHAINS "-g --user-callchains"

/* "perf record" with @options, less what makes it slow to start and stop. */
struct perf *recorder(const char *options);
/* The same, with a sample for each FAULT_EVENT. */
struct perf *fault_recorder(const char *options);

/* Starts it disabled, on a workload that will take no faults but those asked. */
struct workload *launch_toucher(struct perf *record);
void warm_up_toucher(struct workload *task);
/* Enables @record for just that many faults, the first under touch_outer(). */
void touch_while_enabled(struct perf *record, struct workload *task,
			 long touches, long retouches);
/* Has the launched @task exit, and waits for perf. */
void finish_recording(struct perf *record, struct workload *task);
/* All three steps, for the usual work. Returns the task, which has exited. */
struct workload *record_touches(struct perf *record);

/* Ends one that was started disabled, and launched nothing. */
void stop_recording(struct perf *record);

/* The symbol has no "[.] " before it, and has been through own_symbol(). */
struct report_row {
	double percent;
	u64 samples;
	const char *comm;
	const char *dso;
	const char *symbol;
};

struct report {
	struct report_row *rows;
	size_t nr;
	u64 samples;
};

/* "perf report -n" with @options, in the form that read_report() takes. */
struct perf *reporter(const char *options);
/* Waits for it. */
struct report read_report(struct perf *report);
u64 report_samples_in(struct report report, const char *symbol);
/* Checks that a report is exactly that of the usual work. */
void expect_touches(struct perf *report);

/* The name that perf gives this program as a shared object. */
const char *own_dso(void);
/* A perf without libelf shows offsets into this program. This names them. */
const char *own_symbol(const char *shown);

extern const struct need need_perf_zstd;

#endif

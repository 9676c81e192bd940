// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "attempt/current.h"
#include "attempt/defer.h"
#include "case/captures.h"
#include "case/checks.h"
#include "case/invariants.h"
#include "case/pacing.h"
#include "case/rings.h"
#include "case/tasks.h"
#include "case/whereabouts.h"
#include "observe/cpus.h"
#include "observe/image.h"
#include "util/alloc.h"

#define RING_BYTES ((size_t)128 << 10)

/* Whose samples were last handed out. */
static const struct capture *latest;

static void explain_latest(void)
{
	if (latest)
		note_whereabouts(&latest->log, latest->resolver);
}

static void release_capture(void *object)
{
	struct capture *capture = object;

	if (latest == capture)
		latest = NULL;
	note("Captured %zu records; %llu lost, %llu throttles", capture->log.nr,
	     capture->log.lost, capture->log.throttles);
	record_log_release(&capture->log);
	resolver_free(capture->resolver);
	free(capture->rings);
}

struct capture *capture_new(void)
{
	struct capture *capture = case_alloc(1, sizeof(*capture));

	capture->resolver = resolver_new();
	capture->ring_pages = max(RING_BYTES / getpagesize(), (size_t)1);
	return defer(release_capture, capture);
}

static bool concerns_workload(const struct record *record)
{
	/* One wrong id must not make a record pass for a stranger's. */
	return is_workload(record->pid) || workload_of(record->tid);
}

struct event *capture_add(struct capture *capture,
			  const struct perf_event_attr *attr,
			  struct target target)
{
	struct event *event = open_event(attr, target);
	struct ring *ring = map_ring_at_most(event, capture->ring_pages);

	if (ring->size < capture->ring_pages * getpagesize()) {
		capture->short_of_memory = true;
		/* A record that can never fit is dropped without a trace. */
		if (ring->size < 2 * (size_t)attr->sample_stack_user)
			skip_for_locked_memory();
	}
	if (!capture->log.keep &&
	    (target.pid == ANY_TASK || (target.flags & PERF_FLAG_PID_CGROUP)))
		capture->log.keep = concerns_workload;
	*array_push(capture->rings, capture->nr_rings) = ring;
	return event;
}

const struct event *capture_event(const struct capture *capture, size_t nth)
{
	if (nth >= capture->nr_rings)
		FAIL("the capture has no event %zu", nth);
	return capture->rings[nth]->event;
}

void capture_learn(struct capture *capture, const struct workload *workload)
{
	/* A case that looks up symbols lists need_proc; the rest do without. */
	if (own_image_path()[0])
		MUST(resolver_add_process(capture->resolver, workload->pid));
}

static void add_on_each_cpu(struct capture *capture,
			    const struct perf_event_attr *attr, pid_t tid)
{
	/* Workloads stay on these, and the others may be isolated. */
	const struct cpus cpus = cpus_allowed();

	for_each_cpu(cpu, &cpus)
		capture_add(capture, attr, on_task_and_cpu(tid, cpu));
}

struct capture *capture_task(const struct perf_event_attr *attr,
			     const struct workload *workload)
{
	struct capture *capture = capture_new();

	capture_learn(capture, workload);
	/* The kernel maps an inherited event only if it is bound to a CPU. */
	if (attr->inherit)
		add_on_each_cpu(capture, attr, workload->tid);
	else
		capture_add(capture, attr, on_task(workload->tid));
	return capture;
}

struct capture *capture_cpus(const struct perf_event_attr *attr)
{
	struct capture *capture = capture_new();

	add_on_each_cpu(capture, attr, ANY_TASK);
	return capture;
}

static void drain(struct capture *capture)
{
	struct record_log *log = &capture->log;

	for (size_t i = 0; i < capture->nr_rings; i++) {
		struct ring *ring = capture->rings[i];
		size_t next = log->nr;

		if (ring->map && ring_drain(ring, log))
			FAIL("malformed record in the ring, after %zu good ones",
			     log->nr);
		while (next < log->nr && !capture->shares_rings)
			check_invariants(ring->event, log->at[next++]);
	}
	while (capture->nr_resolved < log->nr)
		resolver_add_record(capture->resolver,
				    log->at[capture->nr_resolved++]);
}

struct tally {
	struct capture *capture;
	pid_t tid;
	size_t seen;
	size_t samples;
	size_t want;
};

static bool tally_samples(void *context)
{
	struct tally *tally = context;
	const struct record_log *log = &tally->capture->log;

	drain(tally->capture);
	for (; tally->seen < log->nr; tally->seen++) {
		const struct record *record = log->at[tally->seen];

		/* Without PERF_SAMPLE_TID, any sample counts. */
		if (record->type == PERF_RECORD_SAMPLE &&
		    (!record->tid || record->tid == tally->tid))
			tally->samples++;
	}
	return tally->samples >= tally->want;
}

static bool has_sideband(const struct capture *capture)
{
	for (size_t i = 0; i < capture->nr_rings; i++) {
		const struct perf_event_attr *attr =
			&capture->rings[i]->event->attr;

		if (attr->mmap || attr->mmap2 || attr->comm || attr->task)
			return true;
	}
	return false;
}

/* Any samples will do, unless there are mappings or names to lose. */
static void accept_lost_samples(struct capture *capture)
{
	if (!has_sideband(capture))
		capture->accepts_loss = true;
}

static bool can_sample(const struct event *event, const struct record *sample)
{
	const struct workload *task = workload_of(sample->tid);

	if (task && task->pid != sample->pid)
		return false;
	if (event->target.pid == ANY_TASK || event->attr.inherit ||
	    (event->target.flags & PERF_FLAG_PID_CGROUP))
		return task || !is_workload(sample->pid);
	return sample->tid == event->target.pid;
}

/* A sample with the wrong ids would otherwise only seem to be missing. */
static void check_ids(const struct capture *capture)
{
	for (size_t i = 0; i < capture->log.nr; i++) {
		const struct record *sample = capture->log.at[i];
		bool possible = sample->type != PERF_RECORD_SAMPLE ||
				!sample->tid;

		for (size_t j = 0; j < capture->nr_rings && !possible; j++)
			possible = can_sample(capture->rings[j]->event, sample);
		if (!possible)
			FAIL("a sample names thread %d of process %d, which no event watches",
			     sample->tid, sample->pid);
	}
}

struct records capture_run(struct capture *capture, struct workload *workload,
			   workload_fn function, size_t want)
{
	struct tally tally = { .capture = capture,
			       .tid = workload->tid,
			       .want = want };
	struct records earlier, samples;

	if (function) {
		workload_warm_up(workload, function);
		workload_enter_loop(workload, function);
	}
	accept_lost_samples(capture);
	earlier = capture_records(capture);
	tally.seen = earlier.nr;
	if (!workload_run_until(workload, want, tally_samples, &tally))
		check_ids(capture);
	RETRY_IF_FEWER(tally.samples, want);
	samples = capture_samples(capture);
	if (function)
		workload_stop(workload);
	if (!earlier.nr)
		return samples;
	return records_after(samples, earlier.at[earlier.nr - 1]);
}

struct records capture_records(struct capture *capture)
{
	struct record_log *log = &capture->log;
	const struct record **copy;

	drain(capture);
	latest = capture;
	explain_share = explain_latest;
	if ((log->lost || log->overflowed) && !capture->accepts_loss) {
		if (capture->short_of_memory)
			skip_for_locked_memory();
		attempt_starve("lost samples");
	}
	/* One ring is in the kernel's own order, which a case may check. */
	if (capture->nr_rings > 1)
		record_log_sort(log);
	copy = case_alloc(log->nr + 1, sizeof(void *));
	for (size_t i = 0; i < log->nr; i++)
		copy[i] = log->at[i];
	return (struct records){ copy, log->nr, capture };
}

struct records capture_samples(struct capture *capture)
{
	return records_of_type(capture_records(capture), PERF_RECORD_SAMPLE);
}

struct function_query {
	struct resolver *resolver;
	const char *function;
};

static bool is_in(const struct record *sample, long arg)
{
	const struct function_query *query = (const void *)arg;

	return !is_kernel_sample(sample) &&
	       !strcmp(resolve_sample(query->resolver, sample).symbol,
		       query->function);
}

struct records samples_in(struct records samples, const char *function)
{
	const struct function_query query = { samples.capture->resolver,
					      function };

	return records_where(samples, is_in, (long)&query);
}

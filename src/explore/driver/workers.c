// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "attempt/warmup.h"
#include "explore/driver/workers.h"
#include "observe/tracefs.h"
#include "report/terminal.h"
#include "run/exec/interrupt.h"
#include "run/exec/make_result.h"
#include "run/exec/slot.h"
#include "util/alloc.h"
#include "util/clock.h"

#define TICK_MS 100

struct workers {
	struct search *search;
	const struct options *options;
	struct result *result;
	struct sequence *last;
	struct slot *slots;
	struct pollfd *fds; /* -1 for a worker that has ended */
	size_t nr, nr_running;
};

/* The worst slice gives the result. A failure outranks a skip. */
static void judge_slice(struct workers *workers, size_t worker,
			const struct facts *facts,
			const struct outcome *outcome)
{
	struct result *result = workers->result;
	struct policy policy = workers->options->policy;
	struct verdict verdict;

	policy.test = &worker_case;
	verdict = verdict_of(facts, 1, &policy);
	if (result->status == STATUS_FAILED ||
	    (result->attempts && verdict.status == STATUS_SUCCESS))
		return;
	result_release(result);
	*result = (struct result){ result->entry, .repeat = 1, .attempts = 1 };
	make_result(result, &verdict, outcome, workers->options);
	if (verdict.status != STATUS_SUCCESS)
		workers->search->stop = true;
	if (verdict.status == STATUS_FAILED)
		*workers->last = workers->search->performing[worker];
}

static void start_slice(struct workers *workers, size_t worker)
{
	const struct options *options = workers->options;
	const u64 timeout_ns = options->policy.timeout_ns;
	const struct task task = {
		.kind = KIND_CASE,
		.test = &worker_case,
		.name = workers->result->entry->name,
		.artifacts = options->artifacts ?: ".",
		.deadline =
			timeout_ns ? monotonic_ns() + SLICE_NS + timeout_ns : 0,
	};
	int err;

	own_worker = worker;
	err = slot_submit(&workers->slots[worker], &task);
	workers->fds[worker] =
		(struct pollfd){ .fd = err ? -1 :
					     workers->slots[worker].channel,
				 .events = POLLIN };
	workers->nr_running += !err;
	if (err)
		judge_slice(workers, worker,
			    &(struct facts){ .start_error = -err }, NULL);
}

static void end_slice(struct workers *workers, size_t worker)
{
	const struct outcome *outcome = slot_collect(&workers->slots[worker]);

	workers->fds[worker].fd = -1;
	workers->nr_running--;
	judge_slice(workers, worker, &outcome->facts, outcome);
	if (!search_is_over(workers->search))
		start_slice(workers, worker);
}

static unsigned int count_failing(const struct search *search)
{
	unsigned int nr = 0;

	for (size_t i = 0; i < FINDINGS_MAX; i++) {
		const struct finding *finding = &search->findings[i];

		nr += finding->complete && finding->confirmed &&
		      !finding->known.excused;
	}
	return nr;
}

static void show_progress(const struct search *search)
{
	char *line = xasprintf("[%d s left] %llu steps, %u findings",
			       (ms_until(search->end) + 999) / 1000,
			       (u64)search->steps, count_failing(search));

	progress_show(line);
	free(line);
}

static void await_slices(struct workers *workers, struct kernel_watch *watch)
{
	struct search *search = workers->search;

	if (on_terminal() && !search->replay)
		show_progress(search);
	interrupt_poll(workers->fds, workers->nr, TICK_MS);
	kernel_watch_poll(watch);
	if (workers->options->fail_fast && count_failing(search))
		search->stop = true;
	for (size_t i = 0; i < workers->nr && !interrupted(); i++) {
		const u64 give_up = workers->slots[i].give_up;

		if (workers->fds[i].fd >= 0 &&
		    (workers->fds[i].revents ||
		     (give_up && !ms_until(give_up))))
			end_slice(workers, i);
	}
}

void workers_run(struct search *search, size_t nr_workers,
		 const struct options *options, struct kernel_watch *watch,
		 struct result *result, struct sequence *last)
{
	struct workers workers = {
		.search = search,
		.options = options,
		.result = result,
		.last = last,
		.slots = xcalloc(nr_workers, sizeof(*workers.slots)),
		.fds = xcalloc(nr_workers, sizeof(*workers.fds)),
		.nr = nr_workers,
	};

	last->nr = 0;
	shared_search = search;
	warmup_events();
	tracefs_root(); /* once, for the children to inherit */
	for (size_t i = 0; i < nr_workers; i++)
		start_slice(&workers, i);
	while (workers.nr_running && !interrupted())
		await_slices(&workers, watch);
	for (size_t i = 0; i < nr_workers; i++)
		slot_dismiss(&workers.slots[i]);
	for (size_t i = 0; i < nr_workers; i++)
		slot_release(&workers.slots[i]);
	if (interrupted() && result->status == STATUS_SUCCESS) {
		result->status = STATUS_SKIPPED;
		strbuf_addf(&result->reason, INTERRUPTED);
	}
	progress_erase();
	free(workers.fds);
	free(workers.slots);
}

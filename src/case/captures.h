/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The records of one or more events, merged by time and given names. Each is
 * first held to the invariants of case/invariants.c.
 */
#ifndef CASE_CAPTURES_H
#define CASE_CAPTURES_H

#include "case/event.h"
#include "case/record_set.h"
#include "case/workloads.h"
#include "observe/ring.h"

struct capture {
	struct record_log log;
	struct resolver *resolver;
	/* Set before adding events. The default suits 2,000 plain samples. */
	size_t ring_pages;
	/* Set it where loss is what the case checks, or cannot hurt it. */
	bool accepts_loss;
	/* Set it where other events are redirected to its rings. */
	bool shares_rings;

	struct ring **rings;
	size_t nr_rings;
	size_t nr_resolved;
	bool short_of_memory;
};

/* One thread or, with attr.inherit, it and the tasks that it starts later. */
struct capture *capture_task(const struct perf_event_attr *attr,
			     const struct workload *workload);
/* Every CPU that we may use. Only the records of workloads are kept. */
struct capture *capture_cpus(const struct perf_event_attr *attr);

/* For any other shape. An event on a CPU or cgroup sets log.keep as above. */
struct capture *capture_new(void);
struct event *capture_add(struct capture *capture,
			  const struct perf_event_attr *attr,
			  struct target target);
/* Learns present mappings and names from /proc; capture_task() does this. */
void capture_learn(struct capture *capture, const struct workload *workload);

/* The @nth event that was added. */
const struct event *capture_event(const struct capture *capture, size_t nth);

/*
 * Has @workload spin in @function until it has given @want samples, and starves
 * the attempt if it does not. For one that is spinning already, pass NULL.
 *
 * Returns only the samples from the time of the loop, without the way to its
 * ANNOUNCE_LOOP() and back to the gate: where a page fault or an emulator makes
 * those slow, they would pass for wrong samples. Unless the capture has mappings
 * or names to lose, it accepts loss from then on, as any samples will do.
 */
struct records capture_run(struct capture *capture, struct workload *workload,
			   workload_fn function, size_t want);

/* Drain the rings, and return everything so far. Loss starves the attempt. */
struct records capture_records(struct capture *capture);
struct records capture_samples(struct capture *capture);

/* Those whose ip lies in this user function. */
struct records samples_in(struct records samples, const char *function);

#endif

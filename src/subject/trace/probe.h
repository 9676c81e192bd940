/* SPDX-License-Identifier: GPL-2.0-only */
/* Kprobes and uprobes: private to one event, or defined in tracefs. */
#ifndef SUBJECT_TRACE_PROBE_H
#define SUBJECT_TRACE_PROBE_H

#include "arch/arch.h"
#include "attempt/undo.h"
#include "subject/trace/tracepoint.h"

/* The registers of a function's first argument, and of its result. */
#define ARGUMENT_REGISTER ARCH_REG_ARGUMENT
#define RESULT_REGISTER ARCH_REG_RESULT

/* In the config of both PMUs. */
#define PROBE_ON_RETURN 1
#define UPROBE_SEMAPHORE_SHIFT 32

extern const struct need need_kprobes;
extern const struct need need_uprobes;
/* Defining probes by name, in tracefs. */
extern const struct need need_dynamic_events;

/* For a probe. What is set up meanwhile can shut ftrace down for good. */
void skip_if_ftrace_is_off(void);

/* Both count entries. The attr points to the string, which must outlive it. */
struct perf_event_attr kprobe_attr(const char *function);
struct perf_event_attr uprobe_attr(const char *path, u64 offset);

/*
 * An event on the functions in the row's UPROBES(), which spares the run a slow
 * close. It may have those of other rows too. It takes need_dynamic_events.
 * An entry has the fields s8 to u64, each the first argument, and name, the task's.
 * A return has result.
 */
const struct tracepoint *row_uprobe(void);
/* For a row with UPROBE_BOTH. */
const struct tracepoint *row_uprobe_of(enum uprobe_kind kind);
/* Counts its hits. */
#define row_uprobe_attr() tracepoint_id_attr(row_uprobe()->id)

struct dynamic_probe {
	const char *name; /* "group/event", which no one else uses */
	struct undo *undo;
};

/*
 * Defines a probe of the @kind 'p' or 'r', with its place and arguments in
 * @definition. Returns 0 or -errno. The runner removes it after the attempt.
 */
int define_probe(struct dynamic_probe *probe, char kind,
		 const char *definition);

/* Adds a point to that event, or with the @kind '-' deletes those that match. */
int append_probe(const struct dynamic_probe *probe, char kind,
		 const char *definition);

/*
 * A long list of probes is read in parts, so perf probe can miss its own line as
 * others are deleted. So its cases share a lock with those of all runners, which a
 * case that makes the list long has alone, until its probe is gone.
 */
void share_probe_list(void);
/* Also names @probe, which append_probe() then defines. */
void crowd_probe_list(struct dynamic_probe *probe);

#endif

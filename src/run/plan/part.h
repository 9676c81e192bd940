/* SPDX-License-Identifier: GPL-2.0-only */
/* How a command or a feature adds itself to the runner, which names none of them. */
#ifndef RUN_PLAN_PART_H
#define RUN_PLAN_PART_H

#include "run/plan/catalog.h"
#include "run/plan/options.h"

struct outcome;
struct run;
struct task;
struct transcript;

enum command_input {
	TAKES_OPTIONS, /* alone */
	TAKES_CATALOG,
	TAKES_PLAN, /* of the selected cases, too */
};

struct command_handler {
	enum command command;
	enum command_input input;
	/* Returns the exit code. What it does not take is NULL. */
	int (*run)(const struct options *options, const struct catalog *catalog,
		   const struct plan *plan);
};

#define COMMAND(id, input, function)                                       \
	static const struct command_handler handler_##id = { COMMAND_##id, \
							     input,        \
							     function };   \
	LINK_INTO(commands, handler_##id)

/* NULL if this build lacks it. */
const struct command_handler *handler_of(enum command command);

/* Parts are called in this order. */
enum part_rank {
	PART_ANY,
	PART_ADDS_CASES,
	PART_ADDS_LAST_CASES,
	PART_NAMES_CASES,
	PART_SELECTS,
	PART_RESUMES,
	PART_LAST,
};

/* Each hook is optional. One that returns false or an exit code has complained. */
struct part {
	enum part_rank rank;

	/* Before any case is selected. */
	bool (*load)(struct options *options, struct catalog *catalog);
	/* For a kind of selector of its own. */
	bool (*selects)(const struct entry *entry, const char *selector);

	/* A run or a merge: before its reports are opened, and after. */
	int (*open_run)(struct run *run);
	void (*begin_run)(struct run *run);
	/* Once they have ended. It may change run->failed. */
	void (*end_run)(struct run *run);
	/* Even if open_run() was not reached. */
	bool (*close_run)(struct run *run);
	/* For a run on this machine. */
	void (*describe)(struct machine *machine);
	/* It may excuse @warning. */
	void (*kernel_warned)(struct kernel_warning *warning);

	void (*before_cases)(struct run *run);
	/* Before a case that lists tracepoints or uprobes starts. */
	void (*before_tracing)(void);
	/* Also for one that was not started. */
	void (*case_done)(const struct entry *entry);
	void (*after_cases)(void);

	/* In the supervisor, before it kills @attempt. @log is that one's pipe. */
	void (*timed_out)(const struct task *task, pid_t attempt, int log,
			  struct outcome *outcome);
	/* Adds to a result, and may change its status. */
	void (*explain)(struct result *result, const struct verdict *verdict,
			const struct outcome *outcome,
			const struct policy *policy);
	/* For a failure. */
	void (*transcribe)(const struct transcript *transcript,
			   struct strbuf *out);
};

#define PART(id, ...)                                         \
	static const struct part id##_part = { __VA_ARGS__ }; \
	LINK_INTO(parts, id##_part)

/* Ends with NULL. */
const struct part *const *all_parts(void);

#define next_part_with(hook, next)                  \
	({                                          \
		while (*(next) && !(*(next))->hook) \
			(next)++;                   \
		*(next);                            \
	})

/* Each part that has @hook. */
#define for_each_part(part, hook)                                        \
	for (const struct part *const *next_part = all_parts(), *(part); \
	     ((part) = next_part_with(hook, next_part)); next_part++)

#define call_parts(hook, ...)                    \
	do {                                     \
		for_each_part(part, hook)        \
			part->hook(__VA_ARGS__); \
	} while (0)

#endif

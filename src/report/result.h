/* SPDX-License-Identifier: GPL-2.0-only */
/* What every format renders. */
#ifndef REPORT_RESULT_H
#define REPORT_RESULT_H

#include "attempt/table.h"
#include "report/warning.h"
#include "util/word_list.h"

enum xfail_source {
	XFAIL_LISTED, /* by --xfail */
	XFAIL_SHIPPED,
	NR_XFAIL_SOURCES,
};

struct xfail_refs {
	const struct xfail **items;
	size_t nr;
};

/* A case of the table, or a script, as users name it. */
struct entry {
	const struct suite *suite;
	const struct test_case *test;
	char number[24]; /* "3.1"; a script has only a suite's number */
	char *name; /* "record.per_thread" */
	const char *script; /* its absolute path, or NULL */
	const char *const *command; /* that runs a script, if not its path */
	const char *flaw; /* why a script cannot run, or NULL */
	struct strbuf rerun; /* the shell words that run it, if not its name */
	size_t index; /* within the selection */
	bool user_skip;
	/* The known failures that name it and hold for this kernel. */
	struct xfail_refs xfails[NR_XFAIL_SOURCES];
};

enum status {
	STATUS_SUCCESS,
	STATUS_FAILED,
	STATUS_SKIPPED,
	NR_STATUSES,
};

/* What an entry says of the failure that it matched. */
struct known_bug {
	const char *summary; /* NULL if none matched; may be empty */
	const char *fix; /* or NULL */
	const char *reproducer; /* or NULL */
	const char *id; /* its name among the known bugs, or NULL */
};

/* The note that holds the reason of a known failure. */
#define EXCUSED_NOTE "it failed: "

/* One run of a case. Only @log and @bug may hold any byte. */
struct result {
	const struct entry *entry;
	enum status status;
	unsigned int repeat; /* from 1 */
	unsigned int attempts; /* 0 if it was never started */
	unsigned int checks;
	u64 ns;
	bool whole_suite; /* every case of the suite is skipped alike */
	bool known_failure; /* skipped, and @notes says how it failed */
	bool unexpected_pass;
	bool resumed; /* from the file of --resume, so the JSON has it already */
	struct known_bug bug; /* whether it is excused or not */
	const char *fixed_by; /* a commit that would mend it, or NULL */
	struct strbuf reason; /* one printable line */
	struct strbuf need; /* the need that was absent */
	struct strbuf artifact; /* the path of a hang profile */
	struct strbuf notes; /* lines from the runner, shown with the verdict */
	struct strbuf log; /* empty unless it is to be shown */
	struct strbuf transcript; /* of a failure */
	struct word_list signatures; /* of a failure, excused or not */
	struct word_list
		choices; /* that it ran with, such as "clock=CLOCK_TAI" */
	struct word_list left_out; /* the others, each with ", " and why */
};

struct totals {
	u64 count[NR_STATUSES];
	u64 flaky;
	u64 known_failures;
	u64 unexpected_passes;
	u64 ns;
};

/* A need of --require that was not shown to be met, though no case says so. */
struct unmet_need {
	const char *name;
	struct strbuf reason; /* one printable line */
};

/* How the run ended. */
struct ending {
	const char *stopped; /* why cases were left unrun, or NULL */
	struct kernel_warning *warnings;
	size_t nr_warnings;
	struct unmet_need *unmet;
	size_t nr_unmet;
};

/* Those of its suite, and then its own. Release the list. */
struct word_list entry_features(const struct entry *entry);
/* Is @entry in a suite whose program was not given? */
bool entry_lacks_tool(const struct entry *entry);
const char *status_name(enum status status);
/* The option that names @tool, such as "--perf", or NULL. */
const char *tool_option(enum suite_tool tool);
/* Appends the shell command that runs the case again, with @option if any. */
void add_rerun(struct strbuf *out, const char *command, const char *option,
	       const struct entry *entry);
bool ending_blames_kernel(const struct ending *ending);
/* Adds copies of the needs of @other that @ending does not list. */
void ending_add_unmet(struct ending *ending, const struct ending *other);
bool ending_lacks(const struct ending *ending, const char *need);
void ending_release(struct ending *ending);
/* @to must hold nothing. */
void result_copy(struct result *to, const struct result *from);
void result_release(struct result *result);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* From the facts of an attempt to its verdict: the only retry policy. */
#ifndef RUN_JUDGE_VERDICT_H
#define RUN_JUDGE_VERDICT_H

#include "attempt/attempt.h"
#include "report/result.h"

enum attempt_kind {
	KIND_CASE,
	KIND_PROBE, /* of a need; it makes no checks */
	KIND_PROGRAM, /* a script, which speaks through its exit status */
};

struct facts {
	enum attempt_kind kind;
	int start_error; /* the errno of a failed fork or exec */
	int wait_status;
	bool timed_out;
	bool supervisor_died;
	unsigned int left_behind; /* processes that outlived it */
	unsigned int unkillable;
	int undo_error; /* an errno */
	/* From its journal: */
	bool journal_corrupt;
	enum attempt_end end;
	unsigned int checks;
	char reason[REASON_SIZE];
	char need[NEED_NAME_SIZE];
	char setting[SETTING_SIZE];
	bool in_probe;
	struct failures failures;
	struct journal_list signatures;
	struct journal_list choices;
};

struct policy {
	unsigned int max_attempts;
	bool fail_flaky;
	bool excuse_shipped; /* --known */
	u64 timeout_ns; /* for all attempts of a case, or 0 */
	const struct need *const *required; /* NULL, or ends with NULL */
	const struct test_case *test; /* that is being judged, or NULL */
};

struct verdict {
	bool retry; /* if set, the rest is not final */
	enum status status;
	/* The need of --require that made a failure of a skip, or NULL. */
	const struct need *unmet_requirement;
	bool contended; /* it lacked something that other cases may have held */
	bool inexcusable; /* it says nothing of the case, or harmed the machine */
	char reason[WHOLE_REASON_SIZE + 128];
	/* What failed it apart from its checks, such as a crash; or empty. */
	char finding[WHOLE_REASON_SIZE + 128];
	struct journal_list signatures; /* of all that failed it */
};

/* Copies what a journal says, whatever bytes it holds. */
void facts_from_journal(struct facts *facts,
			const struct attempt_journal *journal);

/* @attempt counts from 1. */
struct verdict verdict_of(const struct facts *facts, unsigned int attempt,
			  const struct policy *policy);
/* Fails a result that was stored without this --require or --fail-flaky. */
void result_apply_policy(struct result *result, const struct policy *policy);

#endif

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "attempt/signature.h"
#include "attempt/table_search.h"
#include "run/judge/verdict.h"
#include "util/clock.h"

#define SCRIPT_SKIP 2
#define FLAKY_SIGNATURE FAILURE_FLAKY ": passed only on a retry"

/* What the case would have said itself, with enough descriptors to start. */
static const struct facts no_descriptors = {
	.reason = "too few file descriptors",
	.need = "descriptors",
};

static void copy_list(struct journal_list *to, const struct journal_list *from)
{
	to->used = from->used;
	memcpy(to->text, from->text, min((size_t)to->used, sizeof(to->text)));
}

void facts_from_journal(struct facts *facts,
			const struct attempt_journal *journal)
{
	const unsigned int end = journal->end;

	facts->journal_corrupt = end > ATTEMPT_FAILED;
	if (facts->journal_corrupt)
		return;
	facts->end = end;
	facts->checks = journal->checks;
	snprintf(facts->reason, sizeof(facts->reason), "%.*s", REASON_SIZE - 1,
		 journal->reason);
	snprintf(facts->need, sizeof(facts->need), "%.*s", NEED_NAME_SIZE - 1,
		 journal->need);
	snprintf(facts->setting, sizeof(facts->setting), "%.*s",
		 SETTING_SIZE - 1, journal->setting);
	facts->in_probe = journal->in_probe;
	facts->failures = journal->failures;
	facts->failures.first[WHOLE_REASON_SIZE - 1] = '\0';
	for (size_t i = 0; i < FAILURES_KEPT; i++) {
		struct outline *outline = &facts->failures.outlines[i];

		facts->failures.reasons[i][REASON_SIZE - 1] = '\0';
		outline->bugs[sizeof(outline->bugs) - 1] = '\0';
		outline->text[sizeof(outline->text) - 1] = '\0';
	}
	copy_list(&facts->signatures, &journal->signatures);
	copy_list(&facts->choices, &journal->choices);
}

static const char *signal_name(int sig, char buffer[static 32])
{
	const char *name = sigabbrev_np(sig);

	if (name)
		snprintf(buffer, 32, "SIG%s", name);
	else
		snprintf(buffer, 32, "signal %d", sig);
	return buffer;
}

static PRINTF(2, 3) void explain(struct verdict *verdict, const char *fmt, ...)
{
	const size_t len = strlen(verdict->reason);
	va_list args;

	va_start(args, fmt);
	vsnprintf(verdict->reason + len, sizeof(verdict->reason) - len, fmt,
		  args);
	va_end(args);
}

/* Explains why the attempt did not come to an orderly end, and returns its kind. */
static const char *explain_exit(const struct facts *facts,
				const struct policy *policy,
				struct verdict *verdict)
{
	const int code = WEXITSTATUS(facts->wait_status);
	const bool is_program = facts->kind == KIND_PROGRAM;
	char name[32];

	if (facts->start_error) {
		explain(verdict, "cannot be started, %s",
			strerror(facts->start_error));
		return FAILURE_START;
	}
	if (facts->timed_out) {
		explain(verdict, "timed out after %g s",
			(double)policy->timeout_ns / NSEC_PER_SEC);
		return FAILURE_TIMEOUT;
	}
	if (facts->supervisor_died)
		explain(verdict, "its supervisor died");
	else if (WIFSIGNALED(facts->wait_status))
		explain(verdict, "killed by %s",
			signal_name(WTERMSIG(facts->wait_status), name));
	else if (facts->journal_corrupt)
		explain(verdict, "overwrote its journal");
	if (verdict->reason[0])
		return FAILURE_CRASH;
	if (!is_program && facts->end == ATTEMPT_UNFINISHED)
		explain(verdict, "exited early with status %d", code);
	else if (code && !(is_program && code == SCRIPT_SKIP))
		explain(verdict, "exit status %d", code);
	return verdict->reason[0] ? FAILURE_EXIT : NULL;
}

static void judge_exit(const struct facts *facts, const struct policy *policy,
		       struct verdict *verdict)
{
	const char *kind = explain_exit(facts, policy, verdict);
	const char *with = facts->setting[0] ? ", with " : "";

	if (!kind)
		return;
	journal_list_addf(&verdict->signatures, "%s: %s%s%s",
			  facts->in_probe ? FAILURE_PROBE : kind,
			  facts->timed_out ? "timed out" : verdict->reason,
			  with, facts->setting);
	explain(verdict, "%s%s", with, facts->setting);
}

static void add_failed_checks(const struct facts *facts,
			      struct verdict *verdict)
{
	journal_list_for_each(signature, &facts->signatures)
		journal_list_addf(&verdict->signatures, "%s", signature);
}

static void judge_cleanup(const struct facts *facts, struct verdict *verdict)
{
	const char *comma = verdict->reason[0] ? ", " : "", *left;

	if (facts->unkillable) {
		left = "a process that cannot be killed";
		explain(verdict, "%sleft %s", comma, left);
	} else if (facts->undo_error) {
		left = "changes that cannot be undone";
		explain(verdict, "%scannot undo its changes, %s", comma,
			strerror(facts->undo_error));
	} else if (facts->left_behind && facts->kind != KIND_PROGRAM &&
		   !verdict->finding[0]) {
		/* perf's own scripts do so, and pass there. */
		left = "processes behind";
		explain(verdict, "%sleft %u process%s behind", comma,
			facts->left_behind,
			facts->left_behind == 1 ? "" : "es");
	} else {
		return;
	}
	journal_list_addf(&verdict->signatures, FAILURE_CLEANUP ": left %s",
			  left);
}

/* Takes the reason from byte @start on for the finding, unless there is one. */
static void note_finding(struct verdict *verdict, size_t start)
{
	const char *text = verdict->reason + start;

	text += strspn(text, ", ");
	if (!verdict->finding[0])
		memmove(verdict->finding, text, strlen(text) + 1);
}

static bool is_inexcusable(const struct facts *facts)
{
	/* Nothing is undone on the word of a corrupt journal. */
	return facts->start_error || facts->in_probe || facts->unkillable ||
	       facts->undo_error || facts->journal_corrupt;
}

/*
 * A need cannot be met without what it implies, so that is required too. Nor can
 * it be probed or used without descriptors.
 */
static const struct need *requirement(const struct policy *policy,
				      const char *absent)
{
	const struct need *const *required = policy->required;
	const bool is_descriptors = !strcmp(absent, no_descriptors.need);

	for (; required && *required; required++) {
		if (need_rests_on(*required, absent) ||
		    (is_descriptors &&
		     (!policy->test ||
		      case_has_need(policy->test, (*required)->name))))
			return *required;
	}
	return NULL;
}

static void judge_skip(const struct facts *facts, const struct policy *policy,
		       struct verdict *verdict)
{
	const struct need *required = requirement(policy, facts->need);

	/* All the rings of a user draw on one allowance. */
	verdict->contended = !strcmp(facts->need, "locked_memory");
	if (required) {
		verdict->unmet_requirement = required;
		explain(verdict, "%s is required, ", required->name);
		journal_list_addf(&verdict->signatures,
				  FAILURE_REQUIREMENT ": %s", required->name);
	} else {
		verdict->status = STATUS_SKIPPED;
	}
	explain(verdict, "%s",
		facts->reason[0] ? facts->reason : "no reason given");
}

static void judge_pass(const struct facts *facts, unsigned int attempt,
		       const struct policy *policy, struct verdict *verdict)
{
	if (facts->kind == KIND_CASE && !facts->checks) {
		explain(verdict, "made no check");
		journal_list_addf(&verdict->signatures,
				  FAILURE_NO_CHECK ": made no check");
	} else if (attempt > 1 && policy->fail_flaky) {
		explain(verdict, "flaky");
		journal_list_addf(&verdict->signatures, FLAKY_SIGNATURE);
	} else {
		verdict->status = STATUS_SUCCESS;
	}
}

static const char *first_failure(const struct facts *facts)
{
	const char *reason = facts->failures.nr ? facts->failures.first :
						  facts->reason;

	if (!reason[0])
		reason = facts->failures.reasons[0];
	return reason[0] ? reason : "a check failed";
}

struct verdict verdict_of(const struct facts *facts, unsigned int attempt,
			  const struct policy *policy)
{
	struct verdict verdict = { .status = STATUS_FAILED };
	enum attempt_end end = facts->end;
	bool show_attempts = attempt > 1;
	size_t checks_end;

	if (facts->start_error == EMFILE) {
		judge_skip(&no_descriptors, policy, &verdict);
		return verdict;
	}
	if (facts->kind == KIND_PROGRAM)
		end = facts->wait_status ? ATTEMPT_SKIPPED : ATTEMPT_COMPLETED;
	/* A forked child shares the journal, but not the state that ends it. */
	if (facts->failures.nr)
		end = ATTEMPT_FAILED;

	judge_exit(facts, policy, &verdict);
	note_finding(&verdict, 0);
	if (!verdict.reason[0] && end == ATTEMPT_FAILED)
		explain(&verdict, "%s", first_failure(facts));
	add_failed_checks(facts, &verdict);
	checks_end = strlen(verdict.reason);
	judge_cleanup(facts, &verdict);

	if (verdict.reason[0]) {
		/* Whatever else it claims, it has failed for good. */
	} else if (end == ATTEMPT_STARVED) {
		verdict.retry = attempt < policy->max_attempts;
		show_attempts = true;
		explain(&verdict, "%s",
			facts->reason[0] ? facts->reason : "missing output");
		journal_list_addf(&verdict.signatures, "%s: %s",
				  facts->in_probe ? FAILURE_PROBE :
						    FAILURE_STARVED,
				  verdict.reason);
	} else if (end == ATTEMPT_SKIPPED) {
		judge_skip(facts, policy, &verdict);
	} else {
		judge_pass(facts, attempt, policy, &verdict);
	}

	note_finding(&verdict, checks_end);
	verdict.inexcusable = is_inexcusable(facts) ||
			      verdict.unmet_requirement;

	if (show_attempts && !verdict.retry)
		explain(&verdict, "%sattempted %u time%s",
			verdict.reason[0] ? ", " : "", attempt,
			attempt == 1 ? "" : "s");
	return verdict;
}

void result_apply_policy(struct result *result, const struct policy *policy)
{
	const struct need *required =
		result->status == STATUS_SKIPPED && result->need.len ?
			requirement(policy, result->need.data) :
			NULL;
	struct strbuf reason = {};

	if (required) {
		strbuf_addf(&reason, "%s is required, ", required->name);
		word_list_addf(&result->signatures, FAILURE_REQUIREMENT ": %s",
			       required->name);
	} else if (policy->fail_flaky && result->status == STATUS_SUCCESS &&
		   result->attempts > 1) {
		strbuf_addf(&reason, "flaky, ");
		word_list_addf(&result->signatures, FLAKY_SIGNATURE);
	} else {
		return;
	}
	strbuf_addf(&reason, "%s", strbuf_str(&result->reason));
	strbuf_release(&result->reason);
	result->reason = reason;
	result->status = STATUS_FAILED;
	result->unexpected_pass = false;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * A user's runner may have file capabilities. They must never pass to a program
 * that the user names, so the tool suites make do with what that program has.
 */
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "attempt/current.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "perftool/command.h"
#include "workloads/credentials.h"

static enum suite_tool tool_of(const struct test_case *test)
{
	for (const struct suite *const *suite = suite_table(); *suite;
	     suite++) {
		for (size_t i = 0; i < (*suite)->nr_cases; i++) {
			if (&(*suite)->cases[i] == test)
				return (*suite)->tool;
		}
	}
	return TOOL_NONE;
}

/* Those of our capabilities that the case's tool is seen to run without. */
static u64 withheld_capabilities(void)
{
	const u64 ours = geteuid() ? own_capabilities() : 0;
	const enum suite_tool tool = ours ? tool_of(current_case()) : TOOL_NONE;
	struct perf *trial;

	if (!tool)
		return 0;
	trial = perf_command("--version");
	trial->tool = tool;
	trial->expected_status = PERF_ANY_STATUS;
	return ours & ~perf_wait(trial)->capabilities;
}

/*
 * A fork of the runner shares memory with it, so it stays closed to the user
 * until an exec has replaced that.
 */
static long give_up_privilege(long unused UNUSED)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return -errno;
	return become_undumpable(0) ?: keep_capabilities(0);
}

struct workload *perf_target(struct workload *task)
{
	if (geteuid() && own_capabilities()) {
		/* Its kept_capabilities are none. */
		MUST(workload_do(task, give_up_privilege, 0));
		workload_exec(task);
	}
	return task;
}

static struct aside probe_without(u64 capabilities, const struct need *need)
{
	const u64 ours = own_capabilities();
	struct aside outcome;

	MUST(use_capabilities(ours & ~capabilities));
	outcome = attempt_probe_aside(need);
	MUST(use_capabilities(ours));
	return outcome;
}

void skip_unless_perf_has_privilege(void)
{
	/* The needs that it probes may imply the one that calls it. */
	static bool probing;
	const u64 withheld = probing ? 0 : withheld_capabilities();
	struct aside ours = { .end = ATTEMPT_COMPLETED }, its = ours;

	if (!withheld)
		return;
	probing = true;
	for (const struct need *const *need = current_case()->needs;
	     *need && its.end == ATTEMPT_COMPLETED; need++) {
		ours = attempt_probe_aside(*need);
		its = ours.end == ATTEMPT_COMPLETED ?
			      probe_without(withheld, *need) :
			      ours;
	}
	probing = false;
	if (its.end == ATTEMPT_COMPLETED)
		return;
	if (ours.end == ATTEMPT_COMPLETED)
		snprintf(
			its.reason, sizeof(its.reason), "%s",
			case_printf(
				"the tool lacks the runner's capabilities, so %s",
				its.reason));
	attempt_adopt(&its);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "attempt/attempt.h"
#include "attempt/current.h"
#include "attempt/settings.h"

const char *tool_paths[NR_TOOLS];
bool machine_is_disposable;
struct word_list steps_to_avoid;

static bool needs_are_met(const struct need *const *needs)
{
	for (; needs && *needs; needs++) {
		if (attempt_probe_steps(*needs) != ATTEMPT_COMPLETED)
			return false;
	}
	return true;
}

void attempt_run(const struct test_case *test, struct attempt_journal *journal)
{
	attempt_begin(test, journal);
	if (needs_are_met(test->needs)) {
		if (test->across)
			run_in_each_setting(test);
		else
			attempt_step(test->run);
	}
	attempt_finish();
}

void attempt_probe(const struct need *need, struct attempt_journal *journal)
{
	attempt_begin(NULL, journal);
	attempt_probe_steps(need);
	attempt_finish();
}

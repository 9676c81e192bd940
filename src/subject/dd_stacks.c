// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/arch.h"
#include "case/checks.h"
#include "subject/dd_stacks.h"

enum call {
	NO_CALL,
	READ_CALL,
	WRITE_CALL
};

/* Which of ksys_read(), __x64_sys_read() and their kin remain is the compiler's choice. */
static enum call kernel_call(const struct frames *frames)
{
	for (size_t i = 0; i < frames->nr; i++) {
		if (strstr(frames->symbols[i], "sys_read"))
			return READ_CALL;
		if (strstr(frames->symbols[i], "sys_write"))
			return WRITE_CALL;
	}
	return NO_CALL;
}

/* Kernel work that is charged to dd but is no part of its system calls. */
static bool is_interlude(const struct frames *frames)
{
	static const char *const work[] = { "schedule", "softirq",
					    "task_work_run", "notify_resume" };

	for (size_t i = 0; i < frames->nr; i++) {
		for (size_t j = 0; j < ARRAY_SIZE(work); j++) {
			if (strstr(frames->symbols[i], work[j]))
				return true;
		}
	}
	return false;
}

static enum call user_call(const struct frames *frames)
{
	if (frames_find(frames, CHAIN("dd_read", "dd_copy", "dd_main")) == 0)
		return READ_CALL;
	if (frames_find(frames, CHAIN("dd_write", "dd_copy", "dd_main")) == 0)
		return WRITE_CALL;
	return NO_CALL;
}

void dd_totals_add(struct dd_totals *totals, const struct frames *kernel,
		   const struct frames *user, u64 count)
{
	const enum call entered = kernel_call(kernel), made = user_call(user);
	/* Just after a switch, s390 cannot yet read the task's stack, and gives the ip alone. */
	const bool has_user = user->nr > ARCH_IS(S390);

	if (user_call(kernel))
		FAIL("a kernel stack holds the frames of dd");
	if (entered && has_user)
		EXPECT_EQ(made, entered);
	totals->all += count;
	totals->with_kernel += kernel->nr ? count : 0;
	totals->with_user += has_user ? count : 0;
	totals->in_dd += made ? count : 0;
	if (!kernel->nr || is_interlude(kernel))
		return;
	totals->at_work += count;
	totals->in_call += entered ? count : 0;
	totals->with_both += has_user ? count : 0;
	totals->in_both += entered && made ? count : 0;
}

void expect_dd_in_calls(const struct dd_totals *totals)
{
	ASSERT_GT(totals->with_kernel, 0);
	RETRY_IF_FEWER(totals->at_work, PROFILE_SAMPLES / 10);
	EXPECT_SHARE(totals->in_call, totals->at_work, IN_CALL_PERCENT);
}

void expect_dd_under_calls(const struct dd_totals *totals)
{
	/* One collision can take a stack that half of the samples share. */
	RETRY_IF_FEWER(totals->with_both, PROFILE_SAMPLES / 10);
	EXPECT_SHARE(totals->in_both, totals->with_both, IN_CALL_PERCENT);
}

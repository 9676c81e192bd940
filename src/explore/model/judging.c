// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "explore/model/judging.h"

bool judge_value(const struct judging *judging, const char *what, s64 actual,
		 struct range expected, const char *expression, ...)
{
	const struct model_event *event = judging->event;
	struct mismatch *mismatch = judging->mismatch;
	va_list args;

	if (mismatch->step)
		return false;
	if (actual >= expected.low && actual <= expected.high)
		return true;
	*mismatch = (struct mismatch){
		.step = judging->model->now,
		.actual = actual,
		.expected = expected,
		.counted = event ? event->made.counted : NONE,
		.traits = event ? event->traits : 0,
	};
	snprintf(mismatch->what, sizeof(mismatch->what), "%s", what);
	va_start(args, expression);
	vsnprintf(mismatch->expression, sizeof(mismatch->expression),
		  expression, args);
	va_end(args);
	return false;
}

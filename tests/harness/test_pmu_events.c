// SPDX-License-Identifier: GPL-2.0-only
/* Formats of PMUs that this machine may not have. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "observe/pmu_events.h"

static void spreads_a_value_over_its_ranges(void **state UNUSED)
{
	struct perf_event_attr attr = {};

	assert_int_equal(pmu_encode_term("config:0-7,32-35", 0x1c2, &attr), 0);
	assert_int_equal(pmu_encode_term("config:23", 1, &attr), 0);
	assert_int_equal(attr.config, 0x1008000c2);
	assert_int_equal(pmu_encode_term("config1:0-63", ~0ULL, &attr), 0);
	assert_int_equal(attr.config1, ~0ULL);
	assert_int_equal(attr.config2, 0);
}

static void refuses_what_does_not_fit(void **state UNUSED)
{
	static const char *const malformed[] = {
		"",	      "config",	     "config:",
		"config:7-0", "config:0-64", "config:0,",
		"config:0 1", "config:0-",   "period:0-7",
	};
	struct perf_event_attr attr = {};

	assert_int_equal(pmu_encode_term("config:0-7", 0x100, &attr), -ERANGE);
	assert_int_equal(pmu_encode_term("config9:0", 1, &attr), -EOPNOTSUPP);
	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		assert_int_equal(pmu_encode_term(malformed[i], 1, &attr),
				 -EBADMSG);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spreads_a_value_over_its_ranges),
		cmocka_unit_test(refuses_what_does_not_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

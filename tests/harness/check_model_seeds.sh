#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The model suite avoids a bug only on a kernel that is known to have it.
# shellcheck source=tests/harness/lib.sh
. "$SRCDIR/tests/harness/lib.sh"

words_are_known() {
	{ echo tracepoint.period && grep '	avoid:' "$BUILD/known-failures.txt"; } >listed
	run "$RUNNER" --xfail listed model.software
	expect_status 0
	echo '	avoid: copied rearmd' >>listed
	run "$RUNNER" --xfail listed model.software
	expect_match 'avoids "rearmd", which is no word' err
}

# with_bug_in RANGE: long periods are broken, and listed for those releases.
with_bug_in() {
	printf '%s\n' 'tracepoint.period' "	kernel: $1" '	avoid: tracepoint long_period' >listed
	run env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT=refuse:long-period \
		"$RUNNER" --xfail listed model.tracepoints
}

follows_the_release() {
	"$RUNNER" tracepoint.period 2>&1 | grep -q ': Ok' || skip "long periods do not work here"
	with_bug_in '<3.0'
	expect_status 1
	with_bug_in '>=3.0'
	expect_status 0
}

check "the records spell what it avoids in the explorer's words" words_are_known
check "it meets a bug that is listed only for other releases" follows_the_release
finish

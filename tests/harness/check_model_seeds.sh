#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The model suite avoids a bug only on a kernel that is known to have it.
# shellcheck source=tests/harness/lib.sh
. "$SRCDIR/tests/harness/lib.sh"

names_are_listed() {
	grep -oE '"[a-z_]+\.(c|steps)"' "$SRCDIR/tests/explore/seeds.c" | tr -d '"' >names
	expect_match . names
	while read -r name; do
		expect_match "reproducer: .*/$name\$" "$SRCDIR/tools/known-failures.txt"
	done <names
}

# with_bug_in RANGE: long periods are broken, and listed for those releases.
with_bug_in() {
	printf '%s\n' 'tracepoint.period' "	kernel: $1" '	reproducer: first_period.c' >listed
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

check "each bug that it avoids is a known failure" names_are_listed
check "it meets a bug that is listed only for other releases" follows_the_release
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A known failure excuses its bug, and none of its case's simulated faults. Every
# entry is tried, whatever its releases. Arguments go to the runner, and busybox
# has all that this needs, so that it also runs in a guest.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

LIST=$SCRATCH/everywhere
grep -Ev '^[[:space:]]*(kernel|arch|emulator):' "$BUILD/known-failures.txt" >"$LIST"

# broken FAULT ARGUMENT...
broken() {
	fault=$1
	shift
	run env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT="$fault" "$RUNNER" \
		--attempts 2 --artifacts . --json json "$@"
}

# not_excused FAULTS CASE [ARGUMENT...]
not_excused() {
	faults=$1
	shift
	for each in $faults; do
		broken "$each" --known --xfail "$LIST" "$@"
		! grep -q '"checks": 0, .*"known_failure": true' json ||
			skip "the bug stops it before its first check"
		expect_no_match '"known_failure": true' json
		! grep -q '"status": "Skipped"' json || skip "it cannot run here"
		expect_status 1
		expect_no_match '"reason": "(killed by|timed out|the probe for)' json
	done
	# This comes last, as a real bug can leave the test PMU disabled.
	run "$RUNNER" --known --artifacts . "$@"
	expect_status 0
}

# Only a whole CPU sees strangers, and so has no upper bound.
bounded_in_cgroups() {
	run "$RUNNER" --require cgroup_events,two_cpus,breakpoints running.modify
	[ "$status" = 0 ] || skip "it cannot run here"
	broken count:double -v running.modify
	expect_match 'from 4 to 4, got 8, with target=WATCH_CGROUP' err
	expect_match 'from 4 to 4, got 8, with target=WATCH_ANCESTOR' err
}

# check_explore.sh tries the explorer's entries, and check_tool_failures.sh perf's.
sed -n '/^explore\./d; /^tool_/d; s/^\([^#[:space:]]*\) #.*/\1/p' "$LIST" |
	xargs "$RUNNER" list --json - |
	sed -n 's/.*"name": "\([^"]*\)".*"faults": \[\([^]]*\)\].*/\1 \2/p' |
	tr -d '",' >"$SCRATCH/rows"
check "the list names cases" test -s "$SCRATCH/rows"
while read -r name faults <&3; do
	check "$name still fails under $faults" not_excused "$faults" "$name" "$@"
done 3<"$SCRATCH/rows"
check "too high a count fails in a cgroup of our own" bounded_in_cgroups
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A reproducer is mailed with repro.h pasted in, so it must need no more of ours.
# Those of the test PMU need its module, and so the project.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

builds_alone() {
	if grep -q 'test_pmu.h"' "$1"; then
		run cc "$1"
	else
		sed -e "/repro.h\"/{r $SRCDIR/fixtures/bugs/repro.h" -e 'd}' "$1" >mailed.c
		run cc mailed.c
	fi
	expect_status 0
	expect_empty err
	test -s "${1%/*}/record"
}

# Without privileges, so that one whose guard is broken can do no harm.
refuses() {
	cc -o program "$SRCDIR/fixtures/bugs/$1/repro.c"
	set --
	[ "$(id -u)" != 0 ] || set -- setpriv --reuid=65534 --regid=65534 --clear-groups
	"$@" true || skip "cannot drop privileges"
	for argument in '' --help; do
		run "$@" ./program $argument
		expect_status 2
		expect_match 'in a guest, give --harm-this-guest' err
	done
}

for source in "$SRCDIR"/fixtures/bugs/*/repro.c; do
	check "${source#"$SRCDIR"/} builds with plain cc" builds_alone "$source"
done
for name in tracefs-lockdown ftrace-disabled-kprobe unplugged-leader; do
	check "$name refuses to run unasked" refuses $name
done
finish

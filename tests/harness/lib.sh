# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# TAP helpers for the script tests. A test is a function:
#
#	# shellcheck source=lib.sh
#	. "$SRCDIR/tests/harness/lib.sh"
#
#	bad_option() {
#		run "$RUNNER" --nonsense
#		expect_status 129
#		expect_match 'nonsense' err
#	}
#
#	check "a bad option is refused" bad_option
#	finish
#
# Each runs in a subshell under "set -e", in an empty directory of its own.
# What it prints is shown only if it fails. $SCRATCH lasts for the whole script.

SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/perf-runner-test.XXXXXX") || exit
# Tests that drop privileges must still reach their files.
chmod 755 "$SCRATCH"
trap 'rm -rf "$SCRATCH"' EXIT
trap 'exit 130' INT TERM HUP

tap_count=0
tap_failed=0

# check DESCRIPTION FUNCTION [ARGUMENT...]
check() {
	tap_description=$1
	shift
	tap_count=$((tap_count + 1))
	tap_dir=$SCRATCH/$tap_count
	mkdir -m 755 "$tap_dir"
	(
		set -e
		cd "$tap_dir"
		"$@"
	) >"$tap_dir.log" 2>&1
	tap_status=$?
	if [ "$tap_status" -ne 0 ] || [ -e "$tap_dir.failed" ]; then
		tap_failed=$((tap_failed + 1))
		echo "not ok $tap_count - $tap_description"
		awk '{ print "# " $0 }' "$tap_dir.log"
		[ -e "$tap_dir.failed" ] || echo "# a command exited with $tap_status"
	elif [ -e "$tap_dir.skip" ]; then
		echo "ok $tap_count - $tap_description # SKIP $(cat "$tap_dir.skip")"
	else
		echo "ok $tap_count - $tap_description"
	fi
}

# Prints the plan. As the last line of a script, it gives the exit status.
finish() {
	echo "1..$tap_count"
	[ "$tap_failed" -eq 0 ]
}

# fail MESSAGE: ends the test. It counts even from a pipeline or $(...).
fail() {
	printf '%s\n' "$*" >&2
	: >"$tap_dir.failed"
	exit 1
}

# skip REASON: ends a test that this machine cannot run.
skip() {
	printf '%s\n' "$*" >"$tap_dir.skip"
	exit 0
}

# run COMMAND...: sets $status, and leaves the output in the files out and err.
run() {
	echo "\$ $*"
	status=0
	"$@" >out 2>err || status=$?
}

# show FILE...: the end of each, for a failure's log.
show() {
	for tap_file; do
		[ -s "$tap_file" ] || continue
		echo "--- $tap_file"
		tail -n 40 "$tap_file" | cut -c 1-300
	done >&2
}

# expect_status N: of the last run.
expect_status() {
	[ "${status-}" != "$1" ] || return 0
	show out err
	fail "expected exit status $1, got ${status:-none}"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
	[ "$1" = "$2" ] || fail "expected '$2', got '$1'"
}

# expect_match EXTENDED-REGEX FILE
expect_match() {
	grep -aEq -e "$1" "$2" && return
	show "$2"
	fail "no line of $2 matches: $1"
}

# expect_no_match EXTENDED-REGEX FILE
expect_no_match() {
	[ -f "$2" ] || fail "there is no file $2"
	if grep -aE -e "$1" "$2" >&2; then
		fail "a line of $2 matches: $1"
	elif [ $? -ne 1 ]; then
		fail "cannot search $2 for: $1"
	fi
}

# expect_count N EXTENDED-REGEX FILE: exactly N lines match.
expect_count() {
	tap_matches=$(grep -aEc -e "$2" "$3" || :)
	[ "$tap_matches" != "$1" ] || return 0
	show "$3"
	fail "expected $1 lines of $3 to match '$2', got $tap_matches"
}

# expect_empty FILE
expect_empty() {
	[ -f "$1" ] && [ ! -s "$1" ] && return
	show "$1"
	fail "$1 is not an empty file"
}

# with_tracefs COMMAND...: in its usual place, but mounted in private.
with_tracefs() {
	unshare -m sh -c 'mountpoint -q /sys/kernel/tracing ||
		mount -t tracefs none /sys/kernel/tracing && exec "$@"' sh "$@"
}

# wait_until COMMAND...: polls for up to 20 s.
wait_until() {
	tap_deadline=$(($(date +%s) + 20))
	until "$@"; do
		[ "$(date +%s)" -lt "$tap_deadline" ] || fail "gave up waiting for: $*"
		sleep 0.02
	done
}

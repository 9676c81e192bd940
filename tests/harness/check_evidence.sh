#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What a red case gives to debug from: its transcript and --explain.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# broken FAULT CASE [OPTION...]
broken() {
	fault=$1
	shift
	"$RUNNER" --require perf_events "$1" || skip "$1 does not pass here"
	run env PERF_FAULT="$fault" LD_PRELOAD="$BUILD/libfaults.so" "$RUNNER" --json json "$@"
	expect_status 1
	jq -r 'select(.status) | .transcript' json >transcript
}

has_transcript() {
	broken ioctl:PERIOD ioctl.period "$@"
	for file in err transcript; do
		expect_match 'PERF_COUNT_SW_PAGE_FAULTS' $file
		expect_match 'sample_type.*ADDR' $file
		expect_match 'mmap' $file
		expect_match 'PERF_EVENT_IOC_PERIOD' $file
	done
}

only_when_wanted() {
	broken ioctl:PERIOD ioctl.period
	expect_no_match 'PERF_COUNT_SW' err
	expect_match 'PERF_COUNT_SW' transcript
	"$RUNNER" -vv --json json ioctl.period
	expect_no_match transcript json
}

null_pointer() {
	broken ioctl:PERIOD ioctl.errors
	expect_match EFAULT err
	expect_no_match SIGSEGV err
}

where_samples_fell() {
	broken alter:sample.ip record.per_thread -v
	expect_match '[0-9]+ of [0-9]+ samples fell in \[unknown\]' err
	expect_match 'SAMPLE.* ip' transcript
	[ "$(wc -c <transcript)" -le 32768 ] || fail "the transcript is not bounded"
}

explains() {
	run "$RUNNER" --explain regression.refresh_breakpoint
	expect_status 0
	expect_match '^  Claim +A watchpoint fires again once re-armed$' out
	expect_match '^  Needs +perf_events' out
	expect_match '^  Kernel files +.*kernel/events/core.c' out
	expect_match '^  Known bug ' out
	place=$(sed -n 's/^  Source *\([^,]*\),.*/\1/p' out)
	sed -n "${place#*:},+3p" "$SRCDIR/${place%:*}" >lines
	expect_match refresh_breakpoint lines
	run "$RUNNER" --explain no.such
	expect_status 129
}

suites_name_files() {
	"$RUNNER" list --json - | jq -r 'select(.kernel_files | length == 0) | .suite' | uniq >bare
	expect_empty bare
}

# A file stands in for the kernel's log.
marks_the_log() {
	[ -e /dev/kmsg ] || skip "no /dev/kmsg"
	unshare --mount true || skip "no mount namespaces"
	: >log
	unshare --mount sh -c 'mount --bind log /dev/kmsg && "$@" && ! test -s log && "$@" --mark-kernel-log' \
		sh "$SPECIMEN_RUNNER" 1.1
	expect_match 'perf-runner.* good.pass$' log
}

check "a failure has a transcript" has_transcript -v
check "under -F too" has_transcript -v -F
check "it is shown only under -v, and a pass has none" only_when_wanted
check "it does not follow a bad pointer that was accepted" null_pointer
check "a failed share says where the samples fell" where_samples_fell
check "--explain has the claim, source, needs, files and bugs" explains
check "each suite names the files that it checks" suites_name_files
check "--mark-kernel-log names each case there" marks_the_log
finish

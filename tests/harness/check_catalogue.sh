#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The real cases on this machine's kernel, and on one that withholds samples.
# shellcheck source=tests/harness/lib.sh
. "$SRCDIR/tests/harness/lib.sh"

PRIVATE=$SRCDIR/tools/private-failures.txt

# Asked of perf itself, so that a broken probe of ours cannot excuse a skip.
need_sampling() {
	HOME=$PWD perf stat -e cpu-clock:u true >/dev/null 2>&1 ||
		skip "this machine does not permit perf events"
}

# Whether a CPU idles is up to other programs.
passes_in() {
	jq -r 'select(.status == "Success" and .name != "attr.exclude_idle") | .name' "$1" | sort
}

founding_suites() {
	need_sampling
	run "$RUNNER" --json results 1 2 3 4 5
	expect_status 0
	passes_in results >passed
	expect_count 4 '^rename\.' passed
	expect_count 5 '^record\.(per_thread|registers|attach|inherit|callchain)$' passed
	expect_count 4 '^hang\.' passed
	HOME=$PWD unshare -m perf stat -a -e cpu-clock true >/dev/null 2>&1 || return 0
	jq -r 'select(.status == "Skipped") | .need' results >needs
	expect_no_match '^(perf_events|proc|kernel|cpu_wide|bpf|bpf_ids|tracefs|syscall_tracepoints)$' needs
}

whole_catalogue() {
	run "$RUNNER" --short --known --xfail "$PRIVATE" "$@"
	expect_status 0
}

same_verdicts_without_forking() {
	passes_in "$SCRATCH/forked" >forked
	whole_catalogue -s attr.exclude_idle -F --json results
	passes_in results | diff forked -
}

# No case would miss these. comm_exec changes nothing, config3 is for vendor trace
# hardware, precise_ip only lessens skid, and the rest need a guest or hypervisor.
UNMISSED='comm_exec config3 exclude_guest exclude_host exclude_hv precise_ip'

every_knob_has_a_fault() {
	header=$KERNEL_SRC/tools/include/uapi/linux/perf_event.h
	"$RUNNER" list --json - | jq -r '.faults[]' | sed 's/[=-].*//' | sort -u >named
	{
		grep -oE 'FIELD\([a-z_0-9]+\),' "$SRCDIR/src/observe/attr.c" | sed 's/FIELD(/attr:/; s/),//'
		sed -n 's/^#define PERF_EVENT_IOC_\([A-Z_]*\).*/ioctl:\1/p' "$header"
	} | sort >knobs
	expect_match '^ioctl:ENABLE$' knobs
	expect_equal "$(comm -23 knobs named | sed s/^attr:// | xargs)" "$UNMISSED"
}

# As an ordinary user, so that a broken guard can change nothing.
not_disposable() {
	need_sampling
	cp "$RUNNER" runner
	set --
	[ "$(id -u)" != 0 ] || set -- setpriv --reuid=65534 --regid=65534 --clear-groups
	"$@" ./runner --require perf_events 3.1 || skip "an ordinary user cannot open events"
	run "$@" ./runner 'disposable.*'
	expect_count 7 'Skip \(the machine was not declared disposable\)' err
}

with_silent_samplers() {
	count=$1
	shift
	need_sampling
	run env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT="silence:$count" \
		"$RUNNER" "$@" record.per_thread
}

never_a_sample() {
	with_silent_samplers 30
	expect_status 1
	expect_match '\[Failed missing output, attempted 30 times\]$' err
}

no_samples_at_first() {
	with_silent_samplers 2
	expect_status 0
	expect_match '\[Success.* 3 times\]$' err
	with_silent_samplers 2 --fail-flaky
	expect_status 1
}

rename_report() {
	need_sampling
	run "$RUNNER" -vv rename.prctl
	expect_match '[0-9]\.[0-9]{2}% +[0-9]+ +new_name +runner +crc_loop$' err
}

hang_without_sampling() {
	run "$BUILD/programs/refuse" EPERM perf_event_open \
		"$SPECIMEN_RUNNER" -t 0.2 --artifacts . hang.spin
	expect_status 1
	cat ./*.sample >profile
	expect_match '^Samples: 0 ' profile
	expect_match '^Could not sample 1 of 1 threads \(Operation not permitted\)' profile
	expect_match '^Thread [0-9]+ .* is running' profile
}

check "suites 1 to 5 run rather than skip" founding_suites
check "the catalogue passes, but for known failures" whole_catalogue --json "$SCRATCH/forked"
check "-F gives the same verdicts" same_verdicts_without_forking
check "each attr field and ioctl has a fault that fails some case" every_knob_has_a_fault
check "no case changes the machine without --disposable" not_disposable
check "a kernel that gives no samples fails after 30 attempts" never_a_sample
check "one that gives none at first passes, with the count" no_samples_at_first
check "-vv shows the report after a rename" rename_report
check "a hang is reported from /proc where sampling is refused" hang_without_sampling
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# --explore and --replay, on this kernel and on one with a simulated fault.
# shellcheck source=tests/harness/lib.sh
. "$SRCDIR/tests/harness/lib.sh"

EVERYTHING=$SRCDIR/fixtures/fuzz/steps/everything

needs() {
	"$RUNNER" doctor --require "$1" 1.1 >/dev/null 2>&1 || skip "this machine lacks one of $1"
}

# broken FAULT COMMAND...
broken() {
	fault=$1
	shift
	run env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT="$fault" "$@"
}

steps() {
	printf '%s\n' 'perf-runner-steps 1' "$@"
}

failures() {
	jq -r "select(.status == \"Failed\") | $1" json
}

# build_program DIR: from the one finding there.
build_program() {
	cc -Wall -Wextra -Werror -o program "$1"/finding-*.c
	# Faults reach only events whose attr has the size of ours.
	cc -isystem "$BUILD/include" -o ours "$1"/finding-*.c
}

# A program wants tracefs in its usual place.
for_program() {
	if grep -q /sys/kernel/tracing program; then with_tracefs "$@"; else "$@"; fi
}

sound_kernel() {
	needs proc
	run "$RUNNER" --explore 2 --seed 1 --known --artifacts found --tap --json json --junit=xml
	expect_status 0
	expect_match '^Exploring with --seed 1$' err
	expect_match '^ok 1 explore\.search$' out
	expect_match 'Success, [1-9][0-9]+ steps in [0-9]+ sequences of seed 1' err
	expect_equal "$(jq -s '.[0].planned == (map(select(.status)) | length)' json)" true
	expect_count "$(sed -n 's/^1\.\.//p' out)" '<testcase' xml
}

new_seeds() {
	needs proc
	for _ in 1 2; do
		"$RUNNER" --explore 0.01 --known 2>&1 | grep '^Exploring with --seed [0-9]'
	done >seeds
	expect_equal "$(sort -u seeds | wc -l)" 2
}

# finds FAULT SYMPTOM NEEDS
finds() {
	needs "$3"
	# A fault in records also makes room in a ring at each poll.
	printf 'explore.finding # room\n\tsymptom: {*} losing{*}\n' >xfail
	broken "$1" "$RUNNER" --explore 60 --seed 1 --jobs 1 --known --xfail xfail --fail-fast --artifacts found --json json
	expect_status 1
	failures .reason | head -n 1 >reason
	expect_match "$2" reason
	file=$(failures .artifact | head -n 1)
	expect_match "rerun with .* --replay $file\$" err
	[ "$(grep -cv '^#\|^perf-runner-steps' "$file")" -le 8 ] || fail "$(cat "$file")"

	broken "$1" "$RUNNER" --replay "$file" --artifacts again
	expect_status 1
	expect_match "$2" err
	run "$RUNNER" --replay "$file"
	expect_status 0
	build_program again
	run for_program ./program
	expect_status 0
	run for_program env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT="$1" ./ours
	expect_status 1
	expect_match ': expected [0-9]+ to [0-9]+, got -?[0-9]+$' out
}

# first_finding ARGUMENT...: ends with the number of its sequence.
# With this seed it is a third step, which no known bug or timing can forestall.
first_finding() {
	broken errno:ENOSPC "$RUNNER" --explore 60 --seed 86 --jobs 1 --known --fail-fast --json json "$@"
	failures .notes | sed -n 's/.*first in sequence //p' | head -n 1
}

same_seed() {
	needs proc
	first=$(first_finding | tail -n 1)
	expect_equal "$(first_finding | tail -n 1)" "$first"
	expect_equal "$(first_finding --shard $((first % 3 + 1))/3 | tail -n 1)" "$first"
	other=$(first_finding --shard $(((first + 1) % 3 + 1))/3 | tail -n 1)
	expect_equal $((other % 3)) $(((first + 1) % 3))
}

merges_and_excuses() {
	needs proc
	broken errno:ENOSPC "$RUNNER" --explore 2 --seed 1 --known --artifacts found --json json
	expect_status 1
	failures .notes >notes
	expect_count 1 '^seen ([2-9]|[1-9][0-9]+) times' notes
	expect_count 1 '^seen' notes
	expect_equal "$(find found -type f | wc -l)" 2

	printf 'explore.finding # short reads\n\tsymptom: expected errno of read ENOSPC, got EIO{*}\n' >xfail
	broken errno:ENOSPC "$RUNNER" --explore 1 --seed 1 --known --xfail xfail --artifacts none --fail-fast -v
	expect_status 0
	expect_count 1 'listed as a known failure. short reads' err
	expect_equal "$(ls none)" ''
}

# Some known bug comes within a second, unless the kernel has fixes of its own.
known_bugs_leave_no_files() {
	needs proc
	run "$RUNNER" --explore 10 --seed 1 --jobs 1 --fail-fast
	[ "$status" -ne 0 ] || skip "this kernel showed no bug"
	expect_match 'a known bug, which --known excuses' err
	expect_match 'rerun with .* --explore 11 --seed 1$' err
	expect_equal "$(find . -name 'finding-*')" ''
}

# Another run of this test may have one for a moment.
no_probe_is_left() {
	! with_tracefs grep '^p:finding_' /sys/kernel/tracing/uprobe_events
}

# in_c FILE FAULT NEEDS: only the last step shows the fault.
in_c() {
	needs "syscall_tracepoints,uprobes,dynamic_events,breakpoints,$3"
	broken "$2" "$RUNNER" --replay "$1" --artifacts found
	expect_status 1
	expect_equal "$(tail -n 1 found/*.steps)" "$(tail -n 1 "$1")"
	build_program found
	run for_program ./program
	expect_status 0
	run for_program env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT="$2" ./ours
	expect_status 1
	wait_until no_probe_is_left
}

every_step_in_c() {
	in_c "$EVERYTHING" ioctl:RESET two_cpus,cgroup_events
	run "$RUNNER" --replay "$EVERYTHING" -vv
	expect_status 0
}

# shows FAULT SYMPTOM NEEDS STEP...
shows() {
	needs "syscall_tracepoints,$3"
	fault=$1 symptom=$2
	shift 3
	steps "$@" >file
	broken "$fault" "$RUNNER" --replay file
	expect_match "Failed expected $symptom" err
}

wider_words() {
	sampler='open e0 t0 tracepoint period=1' work='work t0 tracepoint times=4'
	shows attr:freq 'errno of set_period' proc "$sampler freq" 'set_period e0 missized'
	shows period:double 'SAMPLE records 4, got 2' proc "$sampler backward" 'map e0' "$work" 'drain e0'
	shows alter:sample.callchain 'right first frame' call_chains "$sampler callchain" 'map e0' "$work" 'drain e0'
	shows siginfo:thin 'SIGTRAPs 4, got 2' sigtrap "$sampler sigtrap remove_on_exec" "$work" 'signals e0'
	shows ioctl:SET_BPF 'count 0, got 1' bpf,uprobes,dynamic_events \
		'open e0 t0 uprobe' 'set_bpf e0 drops' 'work t0 uprobe times=1' 'read e0'
}

# Whether or not this kernel has the bug, the file must read and be excused.
reproducers() {
	for file in "$SRCDIR"/fixtures/bugs/*/repro.steps; do
		run "$RUNNER" --known --replay "$file"
		expect_status 0
	done
}

ordinary_user() {
	[ "$(id -u)" -eq 0 ] || skip "not root"
	cp "$RUNNER" "$EVERYTHING" .
	mkdir -m 777 found
	set -- setpriv --reuid=65534 --regid=65534 --clear-groups ./runner --artifacts found
	"$@" doctor --require proc 1.1 >/dev/null || skip "an ordinary user gets no events"
	run "$@" --explore 1 --seed 1 --known -vv
	expect_status 0
	expect_match 'Left out the steps that need uprobes' err
	expect_match 'Success, [0-9]+ steps' err
	run "$@" --replay everything --json -
	expect_status 0
	expect_match '"status": "Skipped".*"need": "[a-z]' out
}

has_started() {
	pgrep -P "$1" >supervisors
}

interrupted() {
	needs proc
	"$RUNNER" --explore 600 --seed 1 --known --json json 2>err &
	pid=$!
	wait_until has_started $pid
	kill -TERM $pid
	status=0
	wait $pid || status=$?
	expect_status 143
	expect_match '"stopped": "interrupted by a signal"' json
	expect_no_match '"status": "Success"' json
	! pgrep -s "$(paste -sd, supervisors)" || fail "a process is left"
}

progress_line() {
	needs proc
	TERM=xterm script -qec "$RUNNER --explore 1 --seed 1 --known" /dev/null >out
	expect_match '\[1 s left\] [1-9][0-9]* steps, 0 findings' out
}

saved_on_windows() {
	needs proc
	run "$RUNNER" --replay "$SRCDIR/fixtures/fuzz/steps/windows"
	expect_status 0
	expect_match 'Success, 200 steps' err
}

# refused MESSAGE ARGUMENT...
refused() {
	message=$1
	shift
	run "$RUNNER" "$@"
	expect_status 129
	expect_count 1 '' err
	expect_match "$message" err
}

# bad_file MESSAGE: the file is on standard input.
bad_file() {
	cat >file
	refused "$1" --replay file
}

bad_files() {
	refused 'cannot read absent. No such file' --replay absent
	refused 'larger than the limit of 64 KiB' --replay /dev/zero
	: | bad_file 'file:1: the file has no steps'
	echo 'read e0' | bad_file "file:1: .* starts with 'perf-runner-steps 1'"
	echo 'perf-runner-steps 2' | bad_file 'reads version 1, not 2'
	steps '' 'dance t0' | bad_file "file:3: there is no step 'dance'"
	steps 'exit t0 inherit' | bad_file "exit does not take 'inherit'"
	steps 'exit t0 t1' | bad_file "'t1' is the second of its kind"
	steps 'exit t6' | bad_file "'t6' is not from 0 to 5"
	steps 'work t0 faults' | bad_file 'work lacks times=N'
	steps 'exit t0' 'exit t0' | bad_file 'file:3: this exit cannot follow'
	steps "$(yes enable_all | head -n 201)" | bad_file 'file:202: more than 200 steps'
	steps 'exit t0' | iconv -t UTF-16 | bad_file 'not UTF-16'
	steps "$(printf 'x\033[2J')" | bad_file 'no step .x\\x1b'
}

bad_usage() {
	refused 'takes seconds above 0' --explore 0
	refused 'takes a number below' --explore 1 --seed -1
	refused '--seed needs --explore' --seed 1
	refused '--race needs --explore' --race --disposable
	refused 'needs --disposable' --explore 1 --race
	refused 'not both' --explore 1 --replay file
	refused 'runs no cases' --explore 1 3.1
	refused 'does not work with -F' --explore 1 -F
	refused 'no case matches' explore.finding
}

check "a sound kernel passes, in each report" sound_kernel
check "each search has a new seed" new_seeds
check "a wrong count is shrunk, replayed and shown by its program" finds count:plus-one 'expected count' proc
check "so is a wrong record" finds alter:COMM.tid 'expected tid in a record' proc
check "so is a wrong errno" finds errno:ENOSPC 'expected errno of read ENOSPC, got EIO' proc
check "a seed gives the same sequences, and shards divide them" same_seed
check "equal findings are merged, and a listed one is excused" merges_and_excuses
check "a known bug leaves no file" known_bugs_leave_no_files
check "each kind of step works in a program" every_step_in_c
check "so does each further word" in_c "$SRCDIR/fixtures/fuzz/steps/wider" attr:exclude_kernel cpu_wide,bpf,sigtrap,call_chains
check "those words catch their faults" wider_words
check "the reproducers replay" reproducers
check "an ordinary user explores with fewer steps" ordinary_user
check "a signal ends the search, and leaves no process" interrupted
check "a terminal gets a progress line" progress_line
check "a file from Windows reads like any other" saved_on_windows
check "a bad file of steps is refused, with its line" bad_files
check "bad usage is refused" bad_usage
finish

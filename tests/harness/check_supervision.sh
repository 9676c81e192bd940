#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The runner against cases that misbehave, and against signals.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

is_gone() {
	[ ! -e "/proc/$1" ] || grep -qs '^State:.Z' "/proc/$1/status"
}

nothing_left() {
	for pid in $(cat pids 2>/dev/null || :); do
		is_gone "$pid" || return 1
	done
	[ ! -e litter ]
}

# fails CASE REASON [OPTION...]: once, and the next case still runs.
fails() {
	name=$1 reason=$2
	shift 2
	run "$SPECIMEN_RUNNER" -S --json json "$@" "$name" need.met
	expect_status 1
	expect_match "\[Failed $reason" err
	expect_match '"status": "Failed", "attempts": 1,' json
	expect_equal "$(tail -n 1 err)" "1 Success, 1 Failed, 0 Skipped"
	nothing_left || fail "something is left"
}

hang_profile() {
	fails hang.spin 'timed out after 0.2 s, profile in a/b/hang.spin-[0-9]+.sample' \
		-t 0.2 --artifacts a/b
	expect_match '\| Samples: ' err
	file=$(jq -r '.artifact // empty' json)
	expect_match '^Event count' "$file"
	"$RUNNER" doctor record.per_thread >needs
	grep -q '^perf_events  *met' needs || skip "cannot sample"
	expect_match '[0-9]\.[0-9]{2}% .*specimen_spin_loop' err
}

noisy_hang() {
	"$RUNNER" doctor record.per_thread >needs
	grep -q '^perf_events  *met' needs || skip "cannot sample"
	run "$SPECIMEN_RUNNER" -t 0.1 --failure-snippet-lines 0 hang.mutter
	expect_match 'Thread .* is running|Samples: ([3-9][0-9]|[0-9]{3})' err
}

unwritable_profile() {
	here=$PWD
	status=0
	(cd /proc && "$SPECIMEN_RUNNER" -t 0.1 flood.endless) 2>"$here/err" || status=$?
	expect_status 1
	expect_match '\[Failed timed out after 0.1 s\]' err
	expect_match 'cannot save the hang profile' err
	expect_match '\| Samples: ' err
}

flood() {
	run "$SPECIMEN_RUNNER" -vv flood.gigabyte
	expect_status 0
	expect_match '\| the first line$' err
	expect_match '\| the last line$' err
	expect_match '\[1073610781 bytes of log left out\]' err
	[ "$(wc -c <err)" -lt 200000 ] || fail "the log is not bounded"
}

# starves CASE STATUS OWN-LINE ATTEMPTS [OPTION...]
starves() {
	name=$1 expected=$2 line=$3 attempts=$4
	shift 4
	run "$SPECIMEN_RUNNER" "starve.$name" "$@"
	expect_status "$expected"
	expect_match " \[$line, attempted $attempts times\]$" err
	expect_count 1 ': (Ok|FAILED!)$' err
	expect_count "$attempts" '' attempts
	[ "${1-}" != -F ] || attempts=1
	expect_equal "$(sort -u attempts | wc -l)" "$attempts"
}

repeats() {
	run "$SPECIMEN_RUNNER" -r 3 bad.wrong
	expect_count 3 ': FAILED!$' err
	expect_count 3 wrong attempts
	expect_count 1 'bad.wrong \(3 of 3 runs\)' err
}

parallel_in_order() {
	run "$SPECIMEN_RUNNER" --jobs 2 --json json order.waits order.awaited
	expect_status 0
	expect_equal "$(grep -o '^  7\.[0-9]' err | xargs)" "7.5 7.6"
}

exclusive() {
	run "$SPECIMEN_RUNNER" --jobs 8 -r 3 7.1 7.2 7.3
	expect_status 0
	run "$SPECIMEN_RUNNER" --jobs 8 -r 3 7.2 7.3
	expect_status 0
	run "$SPECIMEN_RUNNER" -S -r 3 order.greedy
	expect_status 0
	# The lock does notice company.
	run "$SPECIMEN_RUNNER" --jobs 8 -r 40 order.greedy
	expect_status 1
}

crowded_out() {
	run "$SPECIMEN_RUNNER" --jobs 8 -r 8 --require locked_memory --json json order.needy
	expect_status 0
	expect_equal "$(jq -s 'map(select(.started)) | length' json)" 8
	expect_equal "$(jq -s 'map(select(.status == "Success" and .attempts == 1)) | length' json)" 8
	# What it lacks even alone is a skip.
	run flock lock "$SPECIMEN_RUNNER" --jobs 8 -r 8 order.needy
	expect_count 8 'Skip \(the lock is taken\)' err
}

many_cases() {
	run env SPECIMEN_EMPTY_CASES=1500 "$SPECIMEN_RUNNER" --jobs 5 'held.*' 'empty.*'
	expect_status 0
	sed -n 's/^ 10\.\([0-9]*\): .*: Ok$/\1/p' err >numbers
	seq 1500 | diff - numbers
}

dont_fork() {
	"$SPECIMEN_RUNNER" -F -vv good.chatty 2>err &
	pid=$!
	wait "$pid"
	expect_match "^    \| said on stderr by $pid$" err

	set -- 1.1 2.1 2.2 2.5 2.6 2.8 2.10 6 8 9
	for mode in -F -S; do
		run "$SPECIMEN_RUNNER" "$mode" -v "$@"
		mv err "err$mode"
	done
	diff err-F err-S
	nothing_left || fail "something is left"
}

dont_fork_cut_short() {
	run "$SPECIMEN_RUNNER" -F "$1" need.met
	expect_status 1
	expect_match "\[Failed $2\]" err
	expect_match '^The run is incomplete' err
	nothing_left || fail "something is left"
}

# start CASE OPTION...: leaves $pid blocked, as the leader of a process group.
start() {
	setsid "$SPECIMEN_RUNNER" --json json --junit=xml --tap 1.1 held "$@" >out 2>err &
	pid=$!
	wait_until test -e blocked
	wait_until grep -qs 'A check holds' xml
}

# One pass, and an error so that the file is not taken for green.
junit_is_incomplete() {
	expect_equal "$(xmllint --xpath 'concat(//testsuite/@tests, count(//testcase),
		//testsuite/@errors, count(//error))' xml)" 2211
}

# interrupted SIGNAL NUMBER CASE OPTION
interrupted() {
	start "$3" "$4"
	kill -s "$1" -- "-$pid"
	status=0
	wait "$pid" || status=$?
	expect_status $((128 + $2))
	nothing_left || fail "something outlived the runner"
	expect_equal "$(tail -n 1 err)" "1 Success, 0 Failed, 0 Skipped"
	expect_match '^The run is incomplete, .* FAILED!$' err
	expect_match '^Bail out! interrupted' out
	junit_is_incomplete
	expect_equal "$(jq -r '.stopped // empty' json)" "interrupted by a signal"
}

# killed [-]: the runner alone, or its process group.
killed() {
	start hang.block -S
	pgrep -P "$pid" >>pids
	kill -s KILL -- "${1-}$pid"
	wait_until nothing_left
	junit_is_incomplete
	expect_equal "$(tail -n 1 json | jq -r .started)" hang.block
}

inherited_signals() {
	run env --ignore-signal --block-signal "$SPECIMEN_RUNNER" good bad.abort </dev/zero
	expect_match '\[Failed killed by SIGABRT\]' err
	expect_match '^3 Success, 1 Failed' err
}

inherited_streams() {
	for mode in -S -F; do
		env -i "$SPECIMEN_RUNNER" "$mode" -vv --json json 1.1 1.2 <&- >&- 2>&-
		expect_equal "$(jq -r '.totals.success // empty' json)" 2
	done
}

decimal_comma() {
	localedef -i de_DE -f ISO-8859-1 ./de_DE || skip "no locale sources"
	export LOCPATH="$PWD" LC_ALL=de_DE
	expect_equal "$(locale decimal_point)" ,
	run "$SPECIMEN_RUNNER" -t 60.5 --json json --junit=xml 1.1
	expect_match '"seconds": [0-9]+\.[0-9]+,' json
	expect_no_match 'time="[0-9]*,' xml
}

inherited_child() {
	# shellcheck disable=SC2016
	run sh -c 'sleep 30 & echo $! >elder; exec "$0" -F 1.1' "$SPECIMEN_RUNNER"
	if is_gone "$(cat elder)"; then fail "the runner killed a stranger"; fi
	kill "$(cat elder)"
	expect_status 0
}

few_descriptors() {
	run prlimit --nofile=12 "$SPECIMEN_RUNNER" --jobs 50 -r 50 --json json 1.1
	expect_match '^50 Success' err
	run prlimit --nofile=5 "$SPECIMEN_RUNNER" 1.1
	expect_status 0
	expect_match 'Skip \(too few file descriptors\)' err
}

first_process() {
	unshare --pid --fork true || skip "no PID namespaces"
	run unshare --pid --fork "$@" "$SPECIMEN_RUNNER" -S -t 1 1 bad.escape bad.orphan hang.pause
	expect_status 1
	expect_match 'left 1 process behind' err
	expect_match 'its supervisor died' err
	expect_match 'Thread [0-9]+ .* waits' err
	expect_match '^3 Success, 3 Failed' err
}

fail_fast() {
	run "$SPECIMEN_RUNNER" -S --fail-fast --json json good.pass bad.wrong bad.setup
	expect_status 1
	expect_match '^1 Success, 1 Failed, 0 Skipped$' err
	expect_match '"stopped": "since a case failed under --fail-fast"' json
	expect_no_match '"(started|name)": "bad.setup' json
	echo 'bad.wrong # excused' >known
	run "$SPECIMEN_RUNNER" -S --fail-fast --xfail known bad.wrong need.met
	expect_status 0
	expect_match '^1 Success, 0 Failed, 1 Skipped' err
}

# Reclaim would add page faults and wake-ups to a workload's exact counts.
stays_resident() {
	[ "$(id -u)" = 0 ] || skip "an ordinary user may lock too little"
	"$SPECIMEN_RUNNER" --json json hang.pause &
	pid=$!
	trap 'kill "$pid"; wait' EXIT
	wait_until grep -qs started json
	awk '/ r-xp .* \// { name = $NF } /^VmFlags/ && name { print name, / lo/; name = "" }' "/proc/$pid/smaps" >locked
	expect_match 'runner 1$' locked
	expect_no_match ' 0$' locked
}

check "wrong data fails" fails bad.wrong 'expected 6 \* 7 == 43'
check "so does a check in a forked child" fails bad.child 'expected 6 \* 9 == 42'
check "a set-up error fails" fails bad.setup 'chdir.*ENOENT'
check "a crash names its signal" fails bad.abort 'killed by SIGABRT'
check "an early exit 0 fails" fails bad.early_exit 'exited early'
check "a case without checks fails" fails bad.no_checks 'made no check'
check "an escaped grandchild is killed" fails bad.escape 'left 1 process behind'
check "an overwritten journal fails" fails bad.scribble 'overwrote its journal'
check "a failed undo fails" fails bad.bad_undo 'cannot undo'
check "a dead supervisor costs one case" fails bad.orphan 'its supervisor died'
check "a broken probe fails" fails need.broken '.*the probe itself broke'
check "a blocked case times out" fails hang.block 'timed out' -t 0.5
check "a spinning case is profiled" hang_profile
check "and is not held up by its own output" noisy_hang
check "an unsaved profile keeps the verdict" unwritable_profile
check "a gigabyte of log keeps its ends" flood
check "success on attempt 30 passes" starves until_30 0 Success 30
check "success on attempt 31 comes too late" starves until_31 1 'Failed missing output' 30
check "--attempts moves the bound" starves until_31 0 Success 31 --attempts 31
check "--fail-flaky fails a retry" starves until_2 1 'Failed flaky' 2 --fail-flaky
check "wrong data ends the retries" starves then_wrong 1 'Failed expected false' 3
check "-F retries too" starves until_30 0 Success 30 -F
check "--fail-fast starts nothing after a failure" fail_fast
check "-r repeats" repeats
check "cases overlap, and print in order" parallel_in_order
check "exclusive cases run alone" exclusive
check "a case that is short of locked memory goes on alone" crowded_out
check "order holds beyond the window" many_cases
check "-F gives the same verdicts in one process" dont_fork
check "-F reports a crash" dont_fork_cut_short bad.abort 'killed by SIGABRT'
check "-F reports an exit" dont_fork_cut_short bad.early_exit 'exited early with status 0'
check "Ctrl-C leaves reports and nothing else" interrupted INT 2 hang.block -S
check "so does SIGTERM" interrupted TERM 15 hang.block -S
check "and Ctrl-C under -F" interrupted INT 2 hang.pause -F
check "nothing outlives SIGKILL" killed
check "nor SIGKILL of the process group" killed -
check "inherited signal state does not reach a case" inherited_signals
check "closed streams and an empty environment" inherited_streams
check "a decimal-comma locale" decimal_comma
check "an inherited child is left alone" inherited_child
check "more jobs than descriptors" few_descriptors
check "as the first process of a PID namespace" first_process --mount-proc
check "likewise with an outer /proc" first_process
check "the program and its libraries stay in memory" stays_resident
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Adding suites as a contributor or a vendor does, in a copy of the project.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

unset O V STATIC SUITES ARGS
export MAKEFLAGS=-j2
PROJECT=$SCRATCH/project
PITFALLS=$SRCDIR/tests/harness/outside
OURS=$("$RUNNER" list --json - | jq -s 'map(.suite_number) | max')

# With the objects, little is compiled again.
mkdir -p "$PROJECT/.build"
(cd "$SRCDIR" && cp -a Makefile src tests fixtures tools "$PROJECT")
(cd "$BUILD" && cp -a flags prerequisites include skel obj libperf libperf.a "$PROJECT/.build")

need_events() {
	"$RUNNER" --require proc 3.1 2>/dev/null || skip "this machine cannot sample"
}

build() {
	run make -C "$PROJECT" "$@"
}

# suite FILE NUMBER NAME CASE-NUMBER CASE-NAME DESCRIPTION: it has one more case.
suite() {
	mkdir -p "${1%/*}"
	cat >"$1" <<-END
		#include "case/core.h"
		static void test_first(void) { EXPECT(true); }
		#define test_second test_first
		static const struct test_case cases[] = {
			CASE(1, first, "The first of $3"), CASE($4, $5, "$6"),
		};
		SUITE($2, $3, "The suite $3", cases);
	END
}

# follow PAGE: writes each C block to the file that it names, then runs each command.
follow() {
	need_events
	page=$SRCDIR/Documentation/$1
	here=$PWD
	awk '/^```/ { kind = substr($0, 4); next } kind == "sh"' "$page" >commands
	expect_match '^make' commands
	(cd "$PROJECT" && awk '
		/^```/ { kind = substr($0, 4); file = ""; next }
		kind == "c" && !file { file = $2; system("mkdir -p $(dirname " file ")") }
		kind == "c" { print >file }' "$page")
	while read -r command; do
		run sh -c "cd '$PROJECT' && $command" </dev/null
		case $command in
		*PERF_FAULT=*) expect_status 1 && expect_match 'FAILED!' err ;;
		*) expect_status 0 ;;
		esac
		expect_no_match 'warning:|ld.so' err
		cat out err >>"$here/all"
	done <commands
}

tutorial() {
	follow writing-cases.md
	expect_match '^4 Success, 0 Failed, 1 Skipped$|^3 Success, 0 Failed, 2 Skipped$' all
	expect_match '^ok .* my_tool.stat stat:ignore:--delay' all
	expect_match '^ok .* my_count.faults count:plus-one' all
}

both_build() {
	build SUITES="$PITFALLS"
	expect_status 0
	cp "$PROJECT/runner" "$SCRATCH/runner"
	"$SCRATCH/runner" list --json - | jq -r '"\(.number) \(.name)"' >rows
	expect_match '^30.1 tool_record\.' rows
	expect_match "^$((OURS + 1)).1 pitfalls.helper\$" rows
	build
	expect_equal "$("$PROJECT/runner" list)" "$("$RUNNER" list)"
}

passes() {
	need_events
	run "$SCRATCH/runner" --require proc "$@"
	expect_status 0
}

helper_names_the_case() {
	need_events
	run "$SCRATCH/runner" pitfalls.helper
	expect_status 1
	helper=$(grep -n 'line: helper' "$PITFALLS/pitfalls.c" | cut -d: -f1)
	case=$(grep -n 'line: case' "$PITFALLS/pitfalls.c" | cut -d: -f1)
	expect_match 'src/case/event.c:[0-9]+: perf_event_open gave EINVAL' err
	expect_match "called from [^ ]*pitfalls.c:$helper, [^ ]*pitfalls.c:$case\$" err
}

crash_names_the_setting() {
	run "$SCRATCH/runner" pitfalls.crash
	expect_match '\[Failed killed by SIGABRT, with step=2\]' err
}

left_out() {
	run "$SCRATCH/runner" -vv pitfalls.left_out
	expect_status 0
	expect_match 'left out mount=2, there is none$' err
	run "$SCRATCH/runner" doctor pitfalls.left_out
	expect_match '^unicorn +missing +1 ' out
	expect_match '^1 of 1 cases can run here$' out
	run "$SCRATCH/runner" --require unicorn pitfalls.left_out
	expect_status 1
}

tracepoint_in_probe() {
	"$RUNNER" --require tracefs 3.1 2>/dev/null || skip "there is no tracefs"
	run "$SCRATCH/runner" doctor pitfalls.probed
	expect_match '^switch_format +met ' out
	passes pitfalls.probed
}

new_file() {
	suite "$PROJECT/tests/kernel/new.c" $((OURS + 1)) new 2 second "The second"
	build
	rm "$PROJECT/tests/kernel/new.c"
	run "$PROJECT/runner" $((OURS + 1))
	expect_match '^2 Success' err
}

# refused PATTERN SUITE-ARGUMENT...
refused() {
	pattern=$1
	shift
	suite "$PROJECT/tests/kernel/new.c" "$@"
	build
	rm "$PROJECT/tests/kernel/new.c"
	expect_status 2
	expect_match "$pattern" err
	[ ! -e "$PROJECT/runner" ] || fail "the build left a runner"
}

own_programs() {
	need_events
	mkdir -p mine/bpf
	echo 'int value = 7;' >mine/bpf/seven.bpf.c
	echo 'long nine(long n) { return n; }' >mine/nine.c
	cat >mine/own.c <<-'END'
		#include "case/core.h"
		#include "seven.skel.h"
		long nine(long n);
		static void test_all(void)
		{
			EXPECT_EQ(seven_bpf__open()->data->value, 7);
			EXPECT_EQ(workload_do(workload_new(), nine, 9), 9);
		}
		static const struct test_case cases[] = { CASE(1, all, "Own programs") };
		SUITE(1, own, "Own programs", cases);
	END
	build SUITES="$PWD/mine"
	expect_status 0
	"$PROJECT/runner" own.all
}

no_such_directory() {
	build SUITES=/no/such
	expect_status 2
	expect_match 'SUITES: there is no C file in /no/such' err
}

old_spelling() {
	need_events
	for fault in 0x1000 REGS_USER REGS_USER+RAW; do
		run env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT="attr:sample_type-$fault" \
			"$RUNNER" sample.regs_user
		expect_status 1
	done
	run env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT=attr:read_format-REGS_USER "$RUNNER" list
	expect_match "unknown fault" err
}

runner_alone() {
	need_events
	(cd "$PROJECT" && rm -r src/explore tests/explore tests/harness tools/lab tools/measure tools/vm tools/bisect)
	build run ARGS=3.1
	expect_status 0
	run "$PROJECT/runner" --explore 1
	expect_status 129
	expect_match 'needs the explorer, which this build lacks' err
}

check "the tutorial compiles, runs and fails under its faults" tutorial
check "private suites come after ours, and go again" both_build
check "a failure in a helper names the line in the case" helper_names_the_case
check "a crash names its setting" crash_names_the_setting
check "a setting that the machine lacks is noted, and can be required" left_out
check "count_of() finds a member, and no workload needs warming" passes pitfalls.group pitfalls.warm
check "a probe may load a tracepoint" tracepoint_in_probe
check "a new file is all that a suite takes" new_file
check "a suite's number is taken" refused "have the same number, '30'" 30 new 2 second Second
check "a suite's name is taken" refused 'multiple definition of .record_suite' 99 record 2 second Second
check "a case's number is taken" refused "same number, '99.1'" 99 new 1 second Second
check "a case's name is taken" refused "same name, 'new.first'" 99 new 2 first Second
check "a description is taken" refused 'same description' 99 new 2 second \
	"Call chains list the callers in order"
check "a suite brings its own workloads and BPF" own_programs
check "a directory with no suite is refused" no_such_directory
check "a fault is spelt by name or by number" old_spelling
check "the runner builds and runs without the other three parts" runner_alone
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The reports, read by their real consumers, and faults in writing them.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# One pass, two failures and three skips.
mixed() {
	run "$SPECIMEN_RUNNER" 1.2 bad.wrong bad.hostile need.absent 8 "$@"
	expect_status 1
}

parser_rules() {
	mixed "$@"
	# As loosely as any scraper reads it, with Python's idea of a line.
	/usr/bin/python3 - >verdicts <<-'END'
		import re
		for line in open("err", encoding="utf-8", newline="").read().splitlines():
		    if re.search(r"\bOk\b|FAILED|\bSkip\b|^\s*[\d.]+:.*:\s*\S|^\d+ Success", line):
		        print(re.sub(" +", " ", line))
	END
	diff - verdicts <<-'END'
		 1.2: Both streams reach the log : Ok
		 2.1: Finds wrong data : FAILED!
		 2.10: Prints <forged> & "broken" text : FAILED!
		 6.2: Its need is absent : Skip (no widget)
		 8: Cases of an outside program : Skip (needs --perf)
		1 Success, 2 Failed, 3 Skipped
	END
	expect_no_match '\[(Failed|Skipped) .*:' err
}

# What LKP takes for a heading, and so puts in the names of the cases after it.
headings() {
	mixed -vv
	expect_equal "$(grep -aE '[0-9.]+: .*:$' err | cut -d: -f1 | xargs)" "1 2 6"
}

# cki SUITE VERDICT [OPTION...]: the words after the last colon of each line
# that holds the suite's description.
cki() {
	suite=$1 verdict=$2
	shift 2
	description=$("$SPECIMEN_RUNNER" list "$suite" | sed -n 's/^ *[0-9]*: //p')
	run "$SPECIMEN_RUNNER" -F -vv "$suite" "$@"
	expect_equal "$(grep -F "$description" err | sed -n 's/.*: *\([A-Za-z]*\).*/\1/p' | xargs)" "$verdict"
}

suite_verdicts() {
	cki 9 ok
	cki 9 ok -s 9.2
	cki 9 skipped -s 9
	cki 6 failed
	cki 8 Skip
}

verbosity() {
	mixed
	expect_no_match '\[Success|\[Skipped|line 11 of' err
	expect_match '\| line 12 of' err
	expect_match 'upstream commit 0123456789ab' err
	mixed --failure-snippet-lines 2
	expect_count 1 'of the log$' err
	mixed -v
	expect_match '^Both streams reach the log \[Success\]$' err
	expect_match '^Its need is absent \[Skipped no widget\]$' err
	expect_match '\| line 1 of' err
	expect_no_match 'said on' err
	mixed -vv
	expect_equal "$(grep -o 'said on std...' err | xargs)" "said on stdout said on stderr"
}

summary() {
	run "$SPECIMEN_RUNNER" 6.2 6.3 starve.until_30 --attempts 2
	expect_match '^  no widget \(2 cases\)$' err
	expect_match '^      need.absent need.implied$' err
	expect_match '^  5.2 starve.until_30 - missing output' err
	run sh -c "$(sed -n 's/^ *rerun with //p' err)"
	expect_match 'attempted 2 times' err
	expect_match '^0 Success, 1 Failed, 0 Skipped$' err
}

tap() {
	mixed --tap -vv
	mv out report.tap
	expect_match '^ok 4 need.absent # SKIP$' report.tap
	expect_no_match '^# *(ok|not ok|1\.\.|Bail)' report.tap
	run prove --exec cat report.tap
	expect_match 'Tests: 6 Failed: 2\)' out
	expect_match 'Failed tests: +2-3$' out
	expect_no_match 'Parse errors' out
	run prove --exec "$SPECIMEN_RUNNER --tap" 1.1 </dev/null
	expect_status 0
}

kunit_reads_logs() {
	run "$SPECIMEN_RUNNER" --tap 1.1 bad.wrong need.met
	PYTHONDONTWRITEBYTECODE=1 python3 "$KERNEL_SRC/tools/testing/kunit/kunit.py" parse <out |
		sed -n '/line 20 of the log/,$p' | grep -Em 1 'PASSED|FAILED' >owner || :
	expect_match 'FAILED.* bad.wrong' owner
}

trailing_logs() {
	run "$SPECIMEN_RUNNER" --tap --trailing-logs 1.1 bad.wrong need.met
	expect_equal "$(awk '/^(not )?ok / { last = $NF } /line 20 of the log/ { print last }' out)" bad.wrong
}

streams() {
	mkdir scripts
	printf '#!/bin/sh\n# Waits\nuntil grep -q script.b out; do sleep 0.02; done\n' >scripts/a.sh
	printf '#!/bin/sh\n# Ends at once\n' >scripts/b.sh
	chmod +x scripts/*
	run "$SPECIMEN_RUNNER" --jobs 2 -t 20 --stream --tap --scripts scripts 'script.*'
	expect_status 0
	expect_equal "$(grep '^ok' out | paste -sd ,)" 'ok 1 script.b,ok 2 script.a'
	mv out report.tap
	prove --exec cat report.tap
}

# Later cases overtake one that must run alone, but only for a second.
first_is_not_put_off() {
	mkdir scripts
	printf '#!/bin/sh\n# Runs alone (exclusive)\n' >scripts/a.sh
	for name in b c d e f g h i; do
		printf '#!/bin/sh\n# Sleeps %s\nsleep 0.7\n' $name >scripts/$name.sh
	done
	printf '#!/bin/sh\n# Comes first\nsleep 0.3\n' >scripts/0.sh
	chmod +x scripts/*
	run "$SPECIMEN_RUNNER" --jobs 2 --json json --scripts scripts 'script.*'
	jq -r '.started // empty' json | sed '/script.a/,$!d' >later
	expect_match script.i later
}

junit_on_a_pipe() {
	"$SPECIMEN_RUNNER" --junit=- 1.1 bad.wrong need.absent | cat >xml
	expect_equal "$(xmllint --xpath '//testsuite/@*[name() != "time" and name() != "timestamp"]' xml | sort | xargs)" \
		'errors=0 failures=1 name=perf-tests skipped=1 tests=3'
}

all_skipped() {
	run "$SPECIMEN_RUNNER" need.absent
	expect_status 0
	run "$SPECIMEN_RUNNER" need.absent --tap
	expect_status 4
	run "$SPECIMEN_RUNNER" need.absent 1.1 --tap
	expect_status 0
	run "$SPECIMEN_RUNNER" -s '*' --json json
	expect_status 4
	run "$SPECIMEN_RUNNER" --merge json
	expect_status 4
}

# junit OPTION FILE
junit() {
	seq 100000 >test.xml
	mixed -vv "$1"
	xmllint --noout "$2"
	/usr/bin/python3 - "$2" <<-'END'
		import os, sys
		from junitparser import JUnitXml, Failure, Skipped
		(suite,) = JUnitXml.fromfile(sys.argv[1])
		cases = list(suite)
		assert suite.name == "perf-tests"
		assert (suite.tests, suite.failures, suite.skipped) == (6, 2, 3)
		assert [[type(r) for r in c.result] for c in cases] == [[]] + [[Failure]] * 2 + [[Skipped]] * 3
		assert cases[2].classname == "Failing cases"
		assert cases[2].name == 'Prints <forged> & "broken" text'
		assert ']]></failure><testcase name="forged"/> &amp; <' in cases[2].result[0].text
		assert "said on stdout" in cases[0].system_out
		facts = {p.name: p.value for p in suite.properties()}
		assert facts["kernel"] == os.uname().release
	END
}

json() {
	mixed --json json
	/usr/bin/python3 - <<-'END'
		import json, os
		lines = [json.loads(line) for line in open("json", encoding="utf-8").read().splitlines()]
		cases = {line["name"]: line for line in lines if "status" in line}
		assert lines[0]["format"] == 1
		assert lines[0]["machine"]["kernel"] == os.uname().release
		assert {"cpu", "pmus", "perf_event_paranoid"} <= set(lines[0]["machine"])
		assert [lines[-1]["totals"][k] for k in ("success", "failed", "skipped")] == [1, 2, 3]
		assert len(cases) == 6 and sum("started" in line for line in lines) == 4
		for case in cases.values():
		    assert {"number", "description", "attempts", "seconds", "reason"} <= set(case)
		assert cases["need.absent"]["need"] == "widget"
		assert cases["bad.hostile"]["number"] == "2.10"
		assert "1.1: A check holds : Ok\n" in cases["bad.hostile"]["log"]
		assert "caf\u00e9" in cases["bad.hostile"]["log"]
	END
}

json_is_not_held_back() {
	mkfifo fifo
	cat fifo >json &
	"$SPECIMEN_RUNNER" --jobs 2 --json fifo hang.pause need.met &
	pid=$!
	trap 'kill "$pid"; wait' EXIT
	wait_until grep -q '"need.met".*"Success"' json
	expect_match '"started": "hang.pause"' json
}

# on_terminal VARIABLE=VALUE...
on_terminal() {
	env -u NO_COLOR TERM=xterm "$@" script -qec \
		"stty cols 20; '$SPECIMEN_RUNNER' --long -S 1.1 bad.wrong need.absent" /dev/null >screen </dev/null || :
}

terminal() {
	esc=$(printf '\033') cr=$(printf '\r')
	on_terminal
	expect_match ": $esc\[32mOk$esc\[0m$cr$" screen
	expect_match ": $esc\[31mFAILED!" screen
	expect_match "$cr\[0/3\] Running good\.$cr {19}$cr" screen
	on_terminal NO_COLOR=1
	expect_no_match "$esc" screen
	expect_match Running screen
	on_terminal TERM=dumb
	expect_no_match "$esc|Running" screen
	mixed
	expect_no_match "$esc|$cr|Running" err
}

unwritable() {
	echo precious >json
	for option in --junit=no/such/xml --junit=/dev/full --artifacts=json/below; do
		run "$SPECIMEN_RUNNER" bad.wrong "$option"
		expect_status 1
		expect_count 1 "cannot write .*${option#*=}" err
		[ ! -e attempts ] || fail "a case ran"
	done
	run "$SPECIMEN_RUNNER" 1.1 --json json --junit=no/such/xml
	expect_equal "$(cat json)" precious
}

full_disk() {
	unshare --mount true || skip "no mount namespaces"
	for option in --json=disk/file --junit=disk/file; do
		run unshare --mount sh -c 'mkdir -p disk && mount -t tmpfs -o size=4k none disk &&
			trap "cp disk/file copy" EXIT && "$@"' \
			sh "$SPECIMEN_RUNNER" -r 1000 1.1 "$option"
		expect_status 1
		expect_count 1 'cannot write disk/file: No space left' err
		expect_match '^1000 Success' err
	done
	expect_equal "$(xmllint --xpath 'count(//error)' copy)" 1
	expect_equal "$(grep -o '<testcase.* name="[^"]*"' copy | sort | uniq -d)" ''
}

full_standard_streams() {
	for command in list doctor --help '--tap 1.1'; do
		run sh -c "'$SPECIMEN_RUNNER' $command >/dev/full"
		expect_status 1
		expect_match 'cannot write standard output' err
	done
	run sh -c "'$SPECIMEN_RUNNER' 1.1 2>/dev/full"
	expect_status 1
}

closed_pipe() {
	{ "$SPECIMEN_RUNNER" --tap --junit=xml -r 1000000 1.1 2>err || echo $? >status; } | head -n 1
	expect_equal "$(cat status)" 1
	expect_match 'cannot write standard output: Broken pipe' err
	xmllint --noout xml
}

# kernel_warning PLACE STATUS: a file stands in for the kernel's log.
kernel_warning() {
	[ -e /dev/kmsg ] || skip "no /dev/kmsg"
	unshare --mount true || skip "no mount namespaces"
	echo '4,1,1,-;WARNING: at kernel/events/before.c:1' >log
	mkdir scripts
	printf '#!/bin/sh\n# Warns\necho "4,2,2,-;WARNING: at %s:1" >>log\n' "$1" >scripts/warn.sh
	chmod +x scripts/warn.sh
	run unshare --mount sh -c 'mount --bind log /dev/kmsg && "$@"' \
		sh "$SPECIMEN_RUNNER" --scripts scripts script.warn --json json --junit=xml --tap
	expect_status "$2"
	for report in err out json xml; do
		expect_match "WARNING: at $1" "$report"
		expect_no_match before.c "$report"
	done
	expect_count "$2" '^Bail out' out
	expect_count "$2" '^not ok 1 kernel.warning$' out
	PYTHONDONTWRITEBYTECODE=1 python3 "$KERNEL_SRC/tools/testing/kunit/kunit.py" parse <out >parsed || :
	expect_count "$2" 'FAILED.* kernel.warning' parsed
	expect_count "$2" ' FAILED!$' err
	expect_equal "$(xmllint --xpath 'count(//error)' xml)" "$2"
}

hides_addresses() {
	run env SPECIMEN_KNOWN=1 "$SPECIMEN_RUNNER" known.address -v --tap --json json --junit=xml --html page
	for report in out err json xml page; do
		expect_match 'at \[kernel address\], .*after \\+xe2' "$report"
		expect_no_match '12345678|18446[0-9]{15}' "$report"
	done
	run env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT=thin:SAMPLE "$RUNNER" -v --attempts 1 'sched.*'
	expect_no_match 'ffff[0-9a-f]{12}' err
}

planted_links() {
	[ "$(id -u)" -eq 0 ] || skip "not root"
	echo precious >victim
	ln victim test.xml
	run "$SPECIMEN_RUNNER" -j 1.1
	expect_status 1
	ln -sf victim test.xml
	chown -h nobody test.xml
	run "$SPECIMEN_RUNNER" -j 1.1
	expect_status 1
	expect_match "another user's symbolic link" err
	expect_equal "$(cat victim)" precious
	chown -h root test.xml
	"$SPECIMEN_RUNNER" -j 1.1
	xmllint --noout victim
}

check "only verdicts read as verdicts" parser_rules
check "even with every log shown" parser_rules -vv
check "or under -F" parser_rules -F -vv
check "only headings read as headings" headings
check "a suite has a verdict where CKI looks for it" suite_verdicts
check "-v and -vv show more" verbosity
check "the summary groups skips, and its command reruns a failure" summary
check "prove reads the TAP" tap
check "kunit.py gives each log to its own case" kunit_reads_logs
check "--trailing-logs puts it after the result" trailing_logs
check "--stream prints in order of completion, as valid TAP" streams
check "without it, a case that holds up the report is started soon" first_is_not_put_off
check "skipping everything is exit 4, under --tap or with no selector" all_skipped
check "xmllint and junitparser read the JUnit file" junit -j test.xml
check "and JUnit on standard output" junit --junit=- out
check "on a pipe it has its counts" junit_on_a_pipe
check "JSON is one object a line" json
check "JSON reaches a FIFO as each case ends" json_is_not_held_back
check "colour and progress go only to a terminal" terminal
check "an unwritable report is refused before any case" unwritable
check "no report holds a kernel address or a bidirectional control" hides_addresses
check "test.xml is not written through another user's link" planted_links
check "a disk that fills is an error" full_disk
check "so is a full standard stream" full_standard_streams
check "a closed pipe stops the run" closed_pipe
check "a warning from perf code fails the run" kernel_warning kernel/events/core.c 1
check "another warning is only reported" kernel_warning mm/slub.c 0
finish

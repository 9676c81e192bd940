#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# --xfail and --known.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

export SPECIMEN_KNOWN=1

known_failure() {
	printf '\357\273\277# A list\r\n\r\n\tbad.w*\t# the reason: a bug\r\n' >list
	run "$SPECIMEN_RUNNER" --xfail list --json json bad.wrong
	expect_status 0
	expect_match '^  2.1: .*: Skip \(known failure\)$' err
	expect_match '"status": "Skipped".*"known_failure": true.*the reason: a bug' json
	run "$SPECIMEN_RUNNER" --xfail list bad.wrong bad.setup
	expect_status 1
}

release() {
	echo "bad.wrong $(uname -r | cut -d. -f1).* # here" >list
	echo "bad.setup 2.6.* # long ago" >>list
	run "$SPECIMEN_RUNNER" --xfail list bad.wrong bad.setup
	expect_match '^  2.1: .*: Skip' err
	expect_match '^  2.2: .*: FAILED!' err
}

unexpected_pass() {
	echo 'good.pass # fixed since' >list
	run "$SPECIMEN_RUNNER" --xfail list --json json good.pass
	expect_status 0
	expect_match ': Ok$' err
	expect_match '\[Success, unexpected pass\]' err
	expect_match '"unexpected_pass": true' json
}

skips_stay() {
	echo 'need.absent # fails where it runs' >list
	run "$SPECIMEN_RUNNER" --xfail list need.absent
	expect_match 'Skip \(no widget\)' err
	run "$SPECIMEN_RUNNER" --xfail list need.absent --require widget
	expect_status 1
}

stale_entry() {
	printf 'bad.wrong # not selected\nno.such # gone\n' >list
	run "$SPECIMEN_RUNNER" --xfail list 1.1
	expect_status 0
	expect_count 1 warning err
	expect_match "list:2: warning: no case matches 'no.such'" err
}

SEVENS='expected 6 * 7 == 43, got 42 and 43'

# excused STATUS CASE [FIELD...]: with an entry of these fields.
excused() {
	wanted=$1 name=$2
	shift 2
	printf '%s\n' "$name" "$@" >list
	run "$SPECIMEN_RUNNER" --xfail list "$name" ${limit:+-t "$limit"}
	expect_status "$wanted"
}

symptom() {
	excused 0 bad.wrong "symptom: $SEVENS"
	excused 1 bad.wrong 'symptom: expected 6 * 7 == 43, got 41 and 43'
	expect_match 'this is not its known failure' err
	excused 0 bad.child 'symptom: expected 6 * 9 == 42, got {50..59} and 42'
	excused 0 bad.wrong "symptom: $SEVENS" 'log: line 7 of' 'log: line 8 of'
	excused 1 bad.wrong "symptom: $SEVENS" 'log: line 7 of' 'log: line 21 of'
	printf 'bad.wrong # no\nsymptom: other\nbad.* # yes\nsymptom: %s\n' "$SEVENS" >list
	run "$SPECIMEN_RUNNER" -v --xfail list bad.wrong
	expect_status 0
	expect_match 'listed as a known failure: yes' err
}

every_check() {
	excused 1 known.twice "symptom: $SEVENS"
	excused 0 known.twice "symptom: $SEVENS" 'symptom: expected 6 * 9 {*}'
	excused 1 known.many 'symptom: expected i == -1, got {0..15} and -1'
}

# sequel NAME STATUS: what follows the known failure, and the status without a symptom.
sequel() {
	export SPECIMEN_SEQUEL="$1"
	[ "$1" != hang ] || limit=1
	excused 1 known.sequel "symptom: $SEVENS"
	excused "$2" known.sequel
	run "$SPECIMEN_RUNNER" --known known.sequel ${limit:+-t "$limit"}
	expect_status 1
	expect_no_match 'matches a known bug|00000000f1c5' err
}

findings() {
	excused 1 bad.abort 'symptom: {*}'
	excused 0 bad.abort 'symptom: killed by SIGABRT'
	excused 1 bad.early_exit 'symptom: killed by {*}'
	excused 0 starve.until_31 'symptom: missing output'
}

broken_probes() {
	excused 1 need.broken
	excused 1 need.broken 'symptom: the probe {*}'
	excused 1 known.probe
	expect_no_match 'ba9876543210' err
}

ranges() {
	series=$(uname -r | grep -oE '^[0-9]+\.[0-9]+')
	excused 0 bad.wrong "kernel: >=2.6 <=$series"
	excused 1 bad.wrong "kernel: >=2.6 <$series"
	excused 0 bad.wrong "kernel: <$series" "kernel: =$series"
	excused 1 bad.wrong "kernel: =$series *-no-such-*"
	excused 0 bad.wrong "arch: vax" "arch: $(uname -m)"
	excused 1 bad.wrong "arch: vax" "arch: *-compat"
}

bug_is_named() {
	run "$SPECIMEN_RUNNER" --tap --json json --junit=xml known.sequel known.again
	expect_status 1
	for report in err out json xml; do
		expect_match 'matches a known bug: Six sevens are not 43' $report
		expect_match 'fixed by 00000000f1c5' $report
		expect_match 'reproducer: sevens.c' $report
		expect_count 1 'no upstream fix is known' $report
		expect_no_match 'ba9876543210' $report
	done
	expect_match 'It is &lt;back&gt;' xml
	expect_match '^      a known bug, which --known excuses - Six sevens' err
	expect_equal "$(jq -c 'select(.name == "known.sequel") | [.status, .fixed_by, .known_bug[]]' json)" \
		'["Failed","00000000f1c5","Six sevens are not 43","00000000f1c5","sevens.c"]'
}

commit_is_suggested() {
	run "$SPECIMEN_RUNNER" --json json bad.wrong
	expect_match 'may lack upstream commit 0123456789ab' err
	expect_match '"fixed_by": "0123456789ab"' json
	run "$SPECIMEN_RUNNER" --known --json json known.old
	expect_status 1
	expect_match 'was fixed in 2.6.32' err
	expect_no_match 'ba9876543210' json
}

totals() {
	run "$SPECIMEN_RUNNER" --known --tap 1.1 6.2 held.first known.sequel known.again
	expect_status 0
	expect_match '^# Totals: pass:1 fail:0 xfail:2 xpass:1 skip:1 error:0$' out
	run "$SPECIMEN_RUNNER" --tap held.first
	expect_match '^# Totals: pass:1 fail:0 xfail:0 xpass:0 ' out
}

wrapper() {
	install "$SRCDIR/tools/packaging/kselftest/perf_runner.in" perf_runner.sh
	ln -s "$SPECIMEN_RUNNER" perf-runner
	run ./perf_runner.sh 1.1 known.sequel
	expect_status 0
	expect_match '^# Totals: pass:1 fail:0 xfail:1 ' out
}

# refused FILE MESSAGE
refused() {
	printf '\nbad.wrong is flaky\n' >malformed
	run "$SPECIMEN_RUNNER" --xfail "$1" 1.1
	expect_status 129
	expect_count 1 '' err
	expect_match "$2" err
}

check "a known failure is a skip" known_failure
check "an entry holds on the releases that it names" release
check "an unexpected pass is reported" unexpected_pass
check "an entry hides neither a skip nor --require" skips_stay
check "an entry without a case is a warning" stale_entry
check "a symptom excuses that failure alone" symptom
check "each failed check must match" every_check
for sequel in abort child escape exit hang setup; do
	check "only an entry without a symptom excuses a later $sequel" sequel $sequel 0
done
check "no entry excuses a failed undo" sequel undo 1
check "or an overwritten journal" sequel scribble 1
check "or a broken probe" broken_probes
check "a crash matches only a symptom that spells it out" findings
check "an entry holds within its ranges" ranges
check "each report names the bug, its fix and its reproducer" bug_is_named
check "a commit is suggested only if the kernel may lack it" commit_is_suggested
check "TAP counts expected failures and unexpected passes" totals
check "the kselftest wrapper excuses known bugs" wrapper
check "a malformed line is named" refused malformed 'malformed:2: '
check "a missing file is refused" refused missing 'missing: No such file'
check "so is a directory" refused . 'Is a directory'
check "and an endless file" refused /dev/zero 'limit of 1 MiB'
finish

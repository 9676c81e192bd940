#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The command line: selectors, list, shards, doctor and bad usage.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# selects "NUMBER..." ARGUMENT...
selects() {
	expected=$1
	shift
	run "$SPECIMEN_RUNNER" list --json - "$@"
	expect_status 0
	expect_equal "$(jq -r .number out | xargs)" "$expected"
}

selectors() {
	selects "1.1 1.2 1.3" 1
	selects "2.1" 2.1
	selects "2.10" 2.10
	selects "2.3" bad.abort
	selects "3.1 3.2 3.3 3.4" 'hang.*'
	selects "3.1 3.2 3.3 3.4" 'NEVER end'
	selects "1.2" 'both streams'
	selects "1.1 1.2 1.3 3.1" 3.1 1.2 1 good.pass
}

list_format() {
	run "$SPECIMEN_RUNNER" list 7.2
	expect_equal "$(cat out)" "  7: Cases that notice each other
  7.2: Has the lock to itself"
	expect_empty err
	run "$SPECIMEN_RUNNER" requisites 7
	expect_count 1 'exclusive\)$' out
	expect_match '^  7.2: Has the lock to itself \(exclusive\)$' out
}

list_metadata() {
	"$SPECIMEN_RUNNER" list --json rows
	field() { jq -c "select(.name == \"$1\") | .$2" rows; }
	expect_equal "$(field need.implied needs)" '["air","widget","gadget"]'
	expect_equal "$(field held.first faults)" '["one","two"]'
	expect_equal "$(field held.first tracepoints)" '["sched/sched_switch"]'
	expect_equal "$(field bad.wrong fixed_by)" '"0123456789ab"'
	expect_equal "$(field tool.path tool)" '"perf"'
	expect_equal "$(field order.alone exclusive)" true
}

# refused WORD ARGUMENT...
refused() {
	word=$1
	shift
	run "$SPECIMEN_RUNNER" 2.1 "$@"
	expect_status 129
	expect_count 1 '' err
	expect_match "$word" err
	expect_empty out
	[ ! -e attempts ] || fail "a case ran"
}

bad_usage() {
	refused nonsense --nonsense
	refused '-Z' -Z
	refused 'no value' --tap=1
	refused 'needs a value' --json
	refused 'needs a value' --json ''
	refused 'needs a value' -s ,
	refused "'99'" 99
	refused "'2.99'" 2.99
	refused "''" ''
	refused 'two lines' "$(printf 'two\nlines')"
	refused nowhere -s nowhere
	refused runs-per-test -r 0
	refused runs-per-test -r 99999999999999999999
	refused timeout -t 1,5
	refused timeout -t -1
	refused jobs --jobs 1x
	refused attempts --attempts 0
	refused shard --shard 0/2
	refused shard --shard 3/2
	refused shard --shard 2
	refused gizmo --require air,gizmo
	refused 'needs -w' --record-ctl fifo:a
	refused 'two reports' --tap --json -
	refused 'two reports' --json same --junit=./same
}

perf_test_invocations() {
	for flags in '-S -v' '-F -vv' -p '--dso a --objdump b'; do
		# shellcheck disable=SC2086
		run env POSIXLY_CORRECT=1 "$SPECIMEN_RUNNER" 1.1 $flags
		expect_status 0
		expect_match '^  1.1: A check holds +: Ok$' err
		expect_empty out
	done
}

help_and_version() {
	run "$SPECIMEN_RUNNER" --version
	expect_match '^perf-runner [0-9]' out
	run "$SPECIMEN_RUNNER" --help
	expect_status 0
	sed -n 's/^\t{ "\([a-z-]*\)", .*/\1/p' "$SRCDIR/src/run/cli/arguments.c" >names
	expect_match shard names
	while read -r name; do
		expect_match "--$name" out
	done <names
}

user_skip() {
	run "$SPECIMEN_RUNNER" 1 2.1 -s '2, good.chatty' -s 1.3
	expect_status 0
	expect_count 3 ': Skip \(user override\)$' err
	expect_equal "$(tail -n 1 err)" "1 Success, 0 Failed, 3 Skipped"
	[ ! -e attempts ] || fail "a skipped case ran"
}

shards() {
	export SPECIMEN_EMPTY_CASES=20
	"$SPECIMEN_RUNNER" list --json - 1 'empty.*' | jq -r .name | sort >whole
	HOME=$PWD parallel --will-cite "$SPECIMEN_RUNNER" --shard '{}/3' --json '{}.json' 1 10 ::: 1 2 3
	jq -r 'select(.status) | .name' 1.json 2.json 3.json | sort | diff whole -
	for shard in 1 2 3; do
		expect_match '"planned": [78],' "$shard.json"
	done
	# A case keeps its shard whatever else is selected.
	first=$(jq -r 'select(.status) | .number' 2.json | head -n 1)
	selects "$first" --shard 2/3 "$first"
	run "$SPECIMEN_RUNNER" --shard 1/3 "$first"
	expect_status 0
	expect_equal "$(cat err)" "0 Success, 0 Failed, 0 Skipped"
}

required_needs() {
	run "$SPECIMEN_RUNNER" 6.1 6.2 6.3 --require air
	expect_status 0
	run "$SPECIMEN_RUNNER" 6.3 --require gadget
	expect_status 1
	expect_match '\[Failed gadget is required, no widget\]' err
	expect_count 1 'FAILED' err
}

# unproven NEED REASON COMMAND...
unproven() {
	need=$1 reason=$2
	shift 2
	run "$@" --require "$need" --tap --json json --junit=xml
	expect_status 1
	expect_match "^The need $need is required, $reason.*: FAILED!\$" err
	expect_match '^Bail out! a required need is not met$' out
	expect_match "\"unmet_need\": \"$need\"" json
	expect_match "name=\"The need $need is met\" time=\"0\"><error" xml
	expect_match '<testsuites .* errors="1"' xml
}

unproven_needs() {
	unproven widget 'no widget' "$SPECIMEN_RUNNER" 1.1
	unproven gadget 'no widget' "$SPECIMEN_RUNNER" 6.3 -s 6.3
	unproven oracle 'the probe for oracle broke' "$SPECIMEN_RUNNER" 1.1
	unproven feature 'needs --perf' "$SPECIMEN_RUNNER" 8
	unproven perf_tool 'needs --perf' "$RUNNER" 'tool_*'
	"$SPECIMEN_RUNNER" need.broken --json broke.json || :
	run "$SPECIMEN_RUNNER" --compare broke.json broke.json --require oracle
	expect_status 1
	run prlimit --nofile=9 "$RUNNER" --require perf_events 3.1
	expect_status 1
	expect_match 'perf_events is required' err
	run "$SPECIMEN_RUNNER" 1.1 --require air,feature --perf /bin/true
	expect_status 0
}

doctor() {
	run "$SPECIMEN_RUNNER" doctor 6.1 6.2 6.3 8
	expect_status 0
	expect_match '^air +met +3 ' out
	expect_match '^widget +missing +2 ' out
	expect_match '^gadget +missing +1 ' out
	expect_match '^--perf +missing +2 ' out
	expect_count 1 'remedy: CONFIG_WIDGET$' out
	expect_count 1 'remedy: meet widget first$' out
	expect_no_match 'CONFIG_GADGET|^feature' out
	expect_match '^1 of 5 cases can run here$' out
	run "$SPECIMEN_RUNNER" doctor 6.2 --require widget
	expect_status 1
	run "$SPECIMEN_RUNNER" doctor 1.1 --require widget
	expect_status 1
	expect_match '^widget +missing +0 ' out
	run "$SPECIMEN_RUNNER" doctor 8 --require feature
	expect_status 1
	run "$SPECIMEN_RUNNER" doctor 8 --perf /bin/true
	expect_match '^feature +met +1 ' out
	run "$RUNNER" doctor
	expect_no_match '^[a-z0-9_]+ +broken' out
	expect_equal "$(awk '$2 ~ /^(met|missing)$/ { print $1 }' out | sort | uniq -d)" ""
	run "$SPECIMEN_RUNNER" doctor 6.4
	expect_status 1
	expect_match '^oracle +broken ' out
}

tools() {
	run "$SPECIMEN_RUNNER" 8 --json json
	expect_count 1 '^ +[0-9.]+:' err
	expect_match '^  8: .*: Skip \(needs --perf\)$' err
	expect_count 2 '"status": "Skipped", "attempts": 0' json
	expect_match '^0 Success, 0 Failed, 2 Skipped$' err

	ln -s /bin/true perf
	run "$SPECIMEN_RUNNER" 8 --perf perf
	expect_status 0
	expect_equal "$(cat tool)" "$(pwd -P)/perf"
}

bad_tools() {
	echo text >plain
	echo text >garbage
	echo '#!/no/such/shell' >orphan
	printf '#!/bin/sh\nexec /no/such/perf\n' >wrapper
	chmod +x garbage orphan wrapper
	refused 'No such file' --perf missing
	refused 'not an executable' --perf plain
	refused 'not an executable' --bpf-profile .
	refused 'Exec format' --perf garbage
	refused interpreter --perf orphan
	refused 'is missing' --perf wrapper
}

check "selectors are ORed, once each and in table order" selectors
check "list and requisites have perf's format" list_format
check "list --json gives each row" list_metadata
check "bad usage gets one line and exit 129" bad_usage
check "the invocations of CI systems work" perf_test_invocations
check "--help names every option" help_and_version
check "-s skips without running" user_skip
check "shards under GNU parallel cover the selection once" shards
check "--require fails a skip for the need or what it implies" required_needs
check "--require fails the run for a need that was never shown to be met" unproven_needs
check "doctor counts the cases behind each need" doctor
check "a tool suite is one skip without its tool" tools
check "a tool that cannot be executed is bad usage" bad_tools
finish

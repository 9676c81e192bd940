#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# An old failure, warning or finding excuses only itself.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

export SPECIMEN_KNOWN=1

# record FILE 'KNOB=VALUE ...' ARGUMENT...
record() {
	file=$1 knobs=$(echo "$2" | sed 's/[A-Z]*=/SPECIMEN_&/g')
	shift 2
	# shellcheck disable=SC2086
	env $knobs "$SPECIMEN_RUNNER" -t 1 --json "$file" "$@" 2>/dev/null || [ $? -eq 1 ]
}

compared() {
	run "$SPECIMEN_RUNNER" --compare "${2:-old.json}" new.json
	expect_status "$1"
}

# changes STATUS CASE OLD-KNOBS NEW-KNOBS [PATTERN]
changes() {
	record old.json "$3" "$2"
	record new.json "$4" "$2"
	compared "$1"
	expect_match "${5:-.}" out
}

without_signatures() {
	record old.json FIRST=1 known.varies known.sequel
	jq -c 'del(.kind, .signature, .other_signatures, .choices)' old.json >plain.json
	record new.json FIRST=70000 known.varies known.sequel
	compared 0 plain.json
	record new.json 'FIRST=1 SEQUEL=abort' known.varies known.sequel
	compared 1 plain.json
}

# rate STATUS OLD NEW: so many of 10 runs fail.
rate() {
	record all.json FIRST=1 -r 10 known.varies
	for pair in "old.json $2" "new.json $3"; do
		jq -c "if .status and .repeat > ${pair#* } then .status = \"Success\" | del(.signature) else . end" \
			all.json >"${pair% *}"
	done
	compared "$1"
}

kinds() {
	record new.json '' bad hang.spin -S starve.until_31 need.broken --attempts 2
	expect_equal "$(jq -r 'select(.status) | .kind' new.json | sort | uniq -c | xargs)" \
		'4 check 2 cleanup 3 crash 1 exit 1 no_check 1 probe 1 starved 1 timeout'
}

listed() {
	record old.json FIRST=1 known.varies
	printf 'known.varies\n signature: %s\n' "$(jq -r '.signature // empty' old.json)" >signed
	printf 'known.sequel\n kind: check\n' >>signed
	for row in '1 SECOND=1' '1 SEQUEL=abort' '0 FIRST=5'; do
		run env "SPECIMEN_${row#* }" "$SPECIMEN_RUNNER" --xfail signed 1.1 known.varies known.sequel --tap
		expect_status "${row% *}"
	done
	expect_count 2 '^ok .* # XFAIL$' out
}

script_checks() {
	mkdir scripts
	cat >scripts/a.sh <<-'END'
		#!/bin/sh
		# Fails
		echo "$SPECIMEN_PART test [Failed in $$]"
		exit 1
	END
	chmod +x scripts/a.sh
	record old.json PART=Branch --scripts scripts script.a
	record new.json PART=Branch --scripts scripts script.a
	compared 0
	record new.json PART=Register --scripts scripts script.a
	compared 1
}

# findings FILE SUBJECT...: as --explore would have written them.
findings() {
	record "$1" '' 1.1
	file=$1 nr=0
	shift
	for what; do
		nr=$((nr + 1))
		sed -i "\$i {\"name\": \"explore.finding_$nr\", \"number\": \"0.$((nr + 1))\", \"status\": \"Failed\", \
\"reason\": \"expected $what $nr, got 9\", \"signature\": \"finding: $what\"}" "$file"
	done
}

finds() {
	findings old.json count errno
	findings new.json errno count
	compared 0
	findings new.json errno
	compared 0
	findings new.json samples errno
	compared 1
}

# warns 'FUNCTION:LINE ...' LAST-COMMAND ARGUMENT...: a file stands in for the kernel's log.
warns() {
	[ -e /dev/kmsg ] || skip "no /dev/kmsg"
	unshare --mount true || skip "no mount namespaces"
	mkdir -p scripts
	: >log
	for place in $1; do
		echo "4,2,2,-;WARNING: CPU: 0 PID: 1 at kernel/events/core.c:${place#*:} ${place%:*}+0x1/0x2"
	done >lines
	printf '#!/bin/sh\n# Warns\ncat lines >>log\n%s\n' "$2" >scripts/a.sh
	chmod +x scripts/a.sh
	shift 2
	# shellcheck disable=SC2016
	run unshare --mount sh -c 'mount --bind log /dev/kmsg && echo $$ >pid && exec "$@"' \
		sh "$SPECIMEN_RUNNER" --scripts scripts script.a "$@"
}

warnings() {
	warns perf_poll:10 : --json old.json
	warns perf_poll:20 : --baseline old.json
	expect_status 0
	warns 'perf_poll:10 perf_mmap:30' : --baseline old.json
	expect_status 1
	expect_match 'WARNING in perf_mmap' err
	printf 'kernel.warning\n signature: %s\n' "$(jq -r '.signature // empty' old.json)" >signed
	warns perf_poll:20 : --xfail signed
	expect_status 0
	warns perf_mmap:20 : --xfail signed
	expect_status 1
}

warning_before_a_crash() {
	# shellcheck disable=SC2016
	warns perf_poll:10 'until grep -q kernel_warning run.json; do sleep 0.02; done; kill -KILL "$(cat pid)"' \
		-t 20 --json run.json
	expect_status 137
	warns '' : --resume run.json
	expect_status 1
	expect_match 'WARNING: .* perf_poll' err
	expect_count 1 kernel_warning run.json
}

check "each failure has a kind" kinds
check "the same check with other numbers is no change" changes 0 known.varies FIRST=1 FIRST=-70000
check "another check that reads the same is new" changes 1 known.varies FIRST=1 SECOND=1
check "so is a further check" changes 1 known.varies FIRST=1 'FIRST=1 SECOND=1' 'value == 0 \(2\)'
check "fewer are not" changes 0 known.varies 'FIRST=1 SECOND=1' SECOND=1
check "another setting is new" changes 1 known.varies FIRST=1 'FIRST=1 SIZE=2'
check "so is a crash" changes 1 known.sequel '' SEQUEL=abort SIGABRT
check "so is a timeout" changes 1 known.sequel '' SEQUEL=hang 'timed out'
check "the same timeout is not" changes 0 known.sequel SEQUEL=hang SEQUEL=hang
check "a setting that lost its need is worse" changes 1 known.varies '' LACKS=1 'without size=2, no room'
check "one that gained it is not" changes 0 known.varies LACKS=1 ''
check "a file without signatures compares by its reasons" without_signatures
check "10 failures of 10 are worse than 1" rate 1 1 10
check "2 are not" rate 0 1 2
check "a known failure can name a signature or a kind" listed
check "a script's failed checks are told apart" script_checks
check "findings compare by what they are, not by number" finds
check "a warning in another function is new" warnings
check "a warning outlasts the crash that follows it" warning_before_a_crash
finish

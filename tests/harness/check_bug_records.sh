#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The records in fixtures/bugs, and the XFAIL() marks that name them.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

LIST=$BUILD/known-failures.txt

names_cases() {
	run "$RUNNER" --xfail "$LIST" list
	expect_status 0
	expect_empty err
}

# So a misspelt id fails, and so does a mark that has outlived its record.
marks_match_records() {
	cd "$SRCDIR"
	grep -rhzoP 'XFAIL\(\s*"\K[^"]+' src tests/kernel tests/tool |
		tr '\0 ' '[\n*]' | sort -u >"$OLDPWD/marked"
	cd "$OLDPWD"
	awk '$1 == "bug:" { id = $2 } /symptom:.*\.\.\./ { print id }' "$LIST" \
		"$SRCDIR/tools/private-failures.txt" | sort -u | diff - marked
}

quotes_no_c() {
	sed '/^explore\./,/^$/d' "$LIST" | grep -v '\.\.\.' >plain
	expect_no_match 'symptom: (expected |.* gave E[A-Z])' plain
}

# with_entry FIELD...: bad.wrong has no mark, and known.sequel is marked "sevens other".
with_entry() {
	printf '%s\n' known.sequel "$@" bad.wrong "$@" >listed
	run env SPECIMEN_KNOWN=1 "$SPECIMEN_RUNNER" --xfail listed --json json known.sequel bad.wrong
}

matches_by_id() {
	for id in sevens other; do
		with_entry "bug: $id" 'symptom: expected ..., got {..} and {..}'
		expect_count 1 '"known_failure": true' json
		expect_match "known.sequel.*\"id\": \"$id\"" json
	done
	with_entry 'bug: seven' 'symptom: {*}'
	expect_no_match '"known_failure": true' json
	with_entry 'bug: sevens' 'symptom: expected ..., got 41 and 43' \
		'symptom: expected 6 * 7 == 43, got 42 and 43'
	expect_no_match '"known_failure": true' json
}

needs_its_emulator() {
	unset PERF_RUNNER_EMULATOR
	with_entry 'emulator: qemu'
	expect_status 1
	export PERF_RUNNER_EMULATOR=qemu
	with_entry 'emulator: qemu'
	expect_status 0
}

may_pass_elsewhere() {
	echo 'good.*' >listed
	run "$SPECIMEN_RUNNER" --xfail listed 'good.*'
	expect_match 'unexpected pass' err
	echo 'only: on another CPU' >>listed
	run "$SPECIMEN_RUNNER" --xfail listed 'good.*'
	expect_no_match 'unexpected pass' err
	with_entry 'only: on another CPU' 'symptom: something else'
	expect_no_match '"known_failure": true' json
}

is_explained() {
	run "$RUNNER" --explain groups.lost sideband.text_poke
	expect_count 1 '^ +id ' out
	expect_match '^ +id +group-lost$' out
}

# with_edit SED-SCRIPT
with_edit() {
	mkdir -p id
	sed "$1" "$SRCDIR/fixtures/bugs/group-lost/record" >id/record
	run "$SRCDIR/tools/make/list-bugs" id/record
}

reads_records() {
	with_edit ''
	mv out clean
	with_edit '1s/^/\xef\xbb\xbf/; s/$/\r/'
	cmp out clean
	for edit in s/^kernel:/kernal:/ /^kernel:/d /symptom:/d /^title:/d s/open$/opne/ '/^$/Q'; do
		with_edit "$edit"
		expect_status 1
		expect_match '^id/record: ' err
	done
}

check "each case of a record exists" names_cases
check "XFAIL() and the records name the same bugs" marks_match_records
check "no record quotes a C expression" quotes_no_c
check "an entry with an id excuses only its marked check and values" matches_by_id
check "an emulator's bug is excused only under it" needs_its_emulator
check "a bug that only some machines have makes no pass unexpected" may_pass_elsewhere
check "--explain gives the id, and knows no private bug" is_explained
check "a record may have CRLF, but no mistake" reads_records
finish

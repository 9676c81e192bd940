#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The lists of perf's known bugs excuse those bugs, and nothing else.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# cases_in LIST
cases_in() {
	sed -n 's/^\(tool_[a-z0-9_.]*\) .*/\1/p' "$1"
}

# only_its_symptoms LIST
only_its_symptoms() {
	run "$RUNNER" --xfail "$1" list
	expect_status 0
	expect_empty err

	# A sound answer to each probe, and a failure of another kind.
	cat >perf <<-'END'
		#!/bin/sh
		case $* in
		--list-cmds) echo version lock trace ;;
		*--list-opts) echo --mmap2-buildid-all ;;
		*) exit 3 ;;
		esac
	END
	chmod +x perf
	# shellcheck disable=SC2046 # one word a case
	run "$RUNNER" --perf ./perf --xfail "$1" $(cases_in "$1")
	expect_no_match 'Skip \(known failure' err
	! grep -q '^0 Success, 0 Failed' err || skip "these cases cannot run here"
	expect_status 1
	expect_match 'exited with 3, not 0' err
}

# has_evidence LIST
has_evidence() {
	for case in $(cases_in "$1"); do
		expect_match "^\| Case \| .*\`$case\`" "$SRCDIR/Documentation/perf-tool.md"
	done
}

for list in "$SRCDIR"/tools/perf-failures/*.txt; do
	check "${list##*/} excuses no other failure" only_its_symptoms "$list"
	check "each bug in ${list##*/} is described" has_evidence "$list"
done
finish

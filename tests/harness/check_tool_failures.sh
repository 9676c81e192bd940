#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# --known excuses perf's bugs in the versions that have them, and nothing else.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# fake_perf VERSION COMMAND: it answers the probes, and otherwise does COMMAND.
fake_perf() {
	cat >perf <<-END
		#!/bin/sh
		case \$* in
		--version) echo perf version $1 ;;
		--list-cmds) echo version lock trace ;;
		*--list-opts) echo --mmap2-buildid-all ;;
		*) $2 ;;
		esac
	END
	chmod +x perf
}

# only_its_symptoms VERSION
only_its_symptoms() {
	fake_perf "$1" 'exit 3'
	# shellcheck disable=SC2046 # one word a case
	run "$RUNNER" --perf ./perf --known $(grep -o '^tool_[^ ]*' "$BUILD/known-failures.txt")
	expect_no_match 'Skip \(known failure' err
	! grep -q '^0 Success, 0 Failed' err || skip "these cases cannot run here"
	expect_status 1
	expect_match 'exited with 3, not 0' err
}

follows_the_version() {
	fake_perf 7.3.8 'echo event syntax error: topdown-retiring >&2; exit 1'
	run "$RUNNER" --perf ./perf --known --json json tool_stat.text
	! grep -q '"need": "' json || skip "it cannot run here"
	expect_status 0
	expect_match '"id": "perf-stat-topdown"' json
	sed -i 's/7\.3\.8/6.12.122/' perf
	run "$RUNNER" --perf ./perf --known tool_stat.text
	expect_status 1
}

for version in 6.1.195 6.12.122 7.3.8; do
	check "the bugs of perf $version excuse no other failure" only_its_symptoms $version
done
check "a bug is excused only in a perf that has it" follows_the_version
finish

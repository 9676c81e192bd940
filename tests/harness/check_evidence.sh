#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What a red case gives to debug from: its transcript, --explain and tools/bisect.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# broken FAULT CASE [OPTION...]
broken() {
	fault=$1
	shift
	"$RUNNER" --require perf_events "$1" || skip "$1 does not pass here"
	run env PERF_FAULT="$fault" LD_PRELOAD="$BUILD/libfaults.so" "$RUNNER" --json json "$@"
	expect_status 1
	jq -r 'select(.status) | .transcript' json >transcript
}

has_transcript() {
	broken ioctl:PERIOD ioctl.period "$@"
	for file in err transcript; do
		expect_match 'PERF_COUNT_SW_PAGE_FAULTS' $file
		expect_match 'sample_type.*ADDR' $file
		expect_match 'mmap' $file
		expect_match 'PERF_EVENT_IOC_PERIOD' $file
	done
}

only_when_wanted() {
	broken ioctl:PERIOD ioctl.period
	expect_no_match 'PERF_COUNT_SW' err
	expect_match 'PERF_COUNT_SW' transcript
	"$RUNNER" -vv --json json ioctl.period
	expect_no_match transcript json
}

null_pointer() {
	broken ioctl:PERIOD ioctl.errors
	expect_match EFAULT err
	expect_no_match SIGSEGV err
}

where_samples_fell() {
	broken alter:sample.ip record.per_thread -v
	expect_match '[0-9]+ of [0-9]+ samples fell in \[unknown\]' err
	expect_match 'SAMPLE.* ip' transcript
	[ "$(wc -c <transcript)" -le 32768 ] || fail "the transcript is not bounded"
}

explains() {
	run "$RUNNER" --explain regression.refresh_breakpoint
	expect_status 0
	expect_match '^  Claim +A watchpoint fires again once re-armed$' out
	expect_match '^  Needs +perf_events' out
	expect_match '^  Kernel files +.*kernel/events/core.c' out
	expect_match '^  Known bug ' out
	place=$(sed -n 's/^  Source *\([^,]*\),.*/\1/p' out)
	sed -n "${place#*:},+3p" "$SRCDIR/${place%:*}" >lines
	expect_match refresh_breakpoint lines
	run "$RUNNER" --explain no.such
	expect_status 129
}

suites_name_files() {
	"$RUNNER" list --json - | jq -r 'select(.kernel_files | length == 0) | .suite' | uniq >bare
	expect_empty bare
}

# A file stands in for the kernel's log.
marks_the_log() {
	[ -e /dev/kmsg ] || skip "no /dev/kmsg"
	unshare --mount true || skip "no mount namespaces"
	: >log
	unshare --mount sh -c 'mount --bind log /dev/kmsg && "$@" && ! test -s log && "$@" --mark-kernel-log' \
		sh "$SPECIMEN_RUNNER" 1.1
	expect_match 'perf-runner.* good.pass$' log
}

bisect_refuses() {
	pattern=$1
	shift
	run "$SRCDIR/tools/bisect" --dir work "$@"
	expect_status 129
	expect_match "$pattern" err
}

# make_history FILE...: the repository "tree", with a commit that adds each.
make_history() {
	git init --quiet tree
	for file; do
		echo "$file" >"tree/$file"
		git -C tree add "$file"
		git -C tree -c user.name=perf-runner -c user.email=perf-runner@example.invalid \
			commit --quiet -m "$file"
	done
}

bisect_usage() {
	make_history old new
	bisect_refuses 'are needed' tree HEAD~ HEAD
	bisect_refuses 'not a git repository' absent HEAD~ HEAD 3.1
	bisect_refuses "no commit 'v0'" tree v0 HEAD 3.1
	bisect_refuses 'is not later than GOOD' tree HEAD HEAD~ 3.1
	bisect_refuses 'no.such' tree HEAD~ HEAD no.such
	bisect_refuses 'name one' tree HEAD~ HEAD 3
	bisect_refuses "no fragment 'absent'" --config absent tree HEAD~ HEAD 3.1
	bisect_refuses 'not of an earlier bisection' --dir . tree HEAD~ HEAD 3.1
	[ ! -e work ] && [ -d tree ]
}

# Nothing is built, and the guest fails if the tree has the file "guilty".
bisect_again() {
	make_history first edited innocent guilty last
	mkdir -p tools/guest
	cp "$SRCDIR/tools/bisect" tools
	printf '#!/bin/sh\necho image\n' >tools/guest/build-kernel
	cat >tools/vm <<-'END'
		#!/bin/sh
		while [ "$1" != --json ]; do shift; done
		cp "$SRCDIR/tests/harness/released/results.json" "$2"
		[ ! -e work/tree/guilty ]
	END
	chmod +x tools/vm tools/guest/build-kernel
	set -- tools/bisect --dir work tree HEAD~3 HEAD 3.1
	run "$@"
	expect_status 0
	touch -d @1 work/tree/first
	echo spoilt | tee work/tree/edited >work/tree/stray
	run "$@"
	expect_status 0
	expect_match 'first bad commit is .*"guilty"' err
	expect_equal "$(stat -c %Y work/tree/first)" 1
	expect_equal "$(git -C work/tree status --short)" ''
}

check "a failure has a transcript" has_transcript -v
check "under -F too" has_transcript -v -F
check "it is shown only under -v, and a pass has none" only_when_wanted
check "it does not follow a bad pointer that was accepted" null_pointer
check "a failed share says where the samples fell" where_samples_fell
check "--explain has the claim, source, needs, files and bugs" explains
check "each suite names the files that it checks" suites_name_files
check "--mark-kernel-log names each case there" marks_the_log
check "tools/bisect refuses bad usage before it builds" bisect_usage
check "a second bisection rewrites only the files that differ" bisect_again
finish

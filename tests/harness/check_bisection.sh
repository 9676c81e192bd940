#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tools/bisect, with mock builds and guests. guest/check_bisect.sh has real ones.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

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

# Nothing is built. The guest fails if the tree has the file "guilty", and cannot
# boot if it has the file $UNBOOTABLE.
mock_tools() {
	mkdir bin
	cp -R "$SRCDIR/tools" .
	cat >tools/vm <<-'END'
		#!/bin/sh
		while [ "$1" != --json ]; do shift; done
		cp results.json "$2"
		printf 'RBX: ffff888003c5e000 \033[2J \342\200\256\n'
		[ ! -e "work/tree/${UNBOOTABLE-absent}" ] || [ -e work/tree/last ] || exit 125
		[ ! -e work/tree/guilty ]
	END
	"$RUNNER" --json results.json 3.1
	printf '#!/bin/sh\n: >%s/work/kernel/.config\n' "$PWD" >bin/make
	chmod +x bin/make
	for program in qemu-system-x86_64 x86_64-linux-gnu-gcc; do ln -s make bin/$program; done
	PATH=$PWD/bin:$PATH
	make_history Kconfig edited innocent guilty last
}

bisect() {
	run tools/bisect --dir work tree HEAD~3 HEAD 3.1
}

bisect_again() {
	mock_tools
	bisect
	expect_status 0
	touch -d @1 work/tree/Kconfig
	echo spoilt | tee work/tree/edited >work/tree/stray
	bisect
	expect_status 0
	expect_match 'first bad commit is .*"guilty"' err
	expect_equal "$(stat -c %Y work/tree/Kconfig)" 1
	expect_equal "$(git -C work/tree status --short)" ''
}

mail_is_safe() {
	export GIT_AUTHOR_NAME='Doe, "J" Jr'
	mock_tools
	bisect
	expect_status 0
	expect_match '^To: "Doe, \\"J\\" Jr" <perf-runner@example.invalid>$' out
	expect_match '^  RBX: \[kernel address\] \\x1b\[2J \\u202e$' out
	cmp out work/report.txt
}

names_suspects() {
	export UNBOOTABLE=guilty
	mock_tools
	bisect
	expect_status 1
	expect_count 2 '^bisect: it may be .* (guilty|last)$' err
	expect_empty out
}

check "tools/bisect refuses bad usage before it builds" bisect_usage
check "a second bisection rewrites only the files that differ" bisect_again
check "the mail quotes its address, and has no control code or kernel address" mail_is_safe
check "a commit that cannot be tested leaves two suspects" names_suspects
finish

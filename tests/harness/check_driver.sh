#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tools/run-tests and lib.sh, on which every other verdict rests.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# totals EXPECTED SCRIPT
totals() {
	printf '#!/bin/sh\n%s\n' "$2" >program
	chmod +x program
	run env BUILD=. V= TEST_TIMEOUT="${3:-60}" "$SRCDIR/tools/run-tests" ./program
	expect_equal "$(tail -n 1 out)" "$1"
	case $1 in
	*' 0 failed') expect_status 0 ;;
	*) expect_status 1 ;;
	esac
}

# The totals of a script whose one test is BODY.
one_test() {
	totals "$1" ". '$SRCDIR/tests/harness/lib.sh'; t() { $2; }; check t t; finish"
}

helpers_can_fail() {
	for body in 'false; true' 'run false; expect_status 0' 'expect_equal a b' \
		'echo a >f; expect_match b f' 'echo a >f; expect_no_match a f' \
		'expect_no_match a absent' 'echo a >f; expect_count 2 a f' \
		'echo a >f; expect_empty f' 'fail why | cat' 'expect_status 1' \
		'echo a >f; expect_no_match "[" f'; do
		one_test "0 passed, 1 failed" "$body"
	done
}

check "passes are counted" totals "2 passed, 0 failed" 'echo 1..2; echo ok 1; echo ok 2'
check "a failure is counted though the program exits 0" \
	totals "1 passed, 1 failed" 'echo 1..2; echo ok 1; echo not ok 2'
check "a bad exit status fails" totals "1 passed, 1 failed" 'echo 1..1; echo ok 1; exit 1'
check "stopping early fails" totals "1 passed, 1 failed" 'echo 1..2; echo ok 1'
check "silence fails" totals "0 passed, 1 failed" true
check "a hang fails" totals "0 passed, 1 failed" 'exec sleep 60' 0.1
check "a skip is no pass" one_test "0 passed, 0 failed" 'skip why'
check "each helper can fail a test" helpers_can_fail
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: check-patches TREE PERF DIR [STAGE...]
# Exports the series for a whole 7.3 tree, applies it to a copy in DIR, and
# proves it there. PERF is for the tool suites, until the copy has built its own.
# A run that is given stages goes on in the copy that "each" has left.
set -eu

top=$(cd "$(dirname "$0")/../.." && pwd)
source=$(realpath "$1")
perf=$(realpath "$2")
dir=$(realpath -m "$3")
shift 3
tree=$dir/linux
selftest=tools/testing/selftests/perf_runner
known="--xfail $top/tools/private-failures.txt"
# Our make's variables mean other things to the kernel's.
unset MAKEFLAGS MAKELEVEL MFLAGS O V WERROR ARCH CROSS_COMPILE CFLAGS
export GIT_AUTHOR_NAME=check GIT_AUTHOR_EMAIL=check@example.org
export GIT_COMMITTER_NAME=check GIT_COMMITTER_EMAIL=check@example.org
export PYTHONDONTWRITEBYTECODE=1 PATH="$PATH:/usr/sbin"

die() {
	echo "check-patches: $*" >&2
	exit 1
}

# quietly COMMAND...: leaves the output in $dir/log. A pipe, as kselftest reopens it.
quietly() {
	{ "$@" 2>&1 || echo "FAILED: $*"; } | cat >"$dir/log"
	! grep -q '^FAILED: ' "$dir/log" || die "$(tail -n 30 "$dir/log")"
}

expect() {
	grep -Eq -e "$1" "$dir/log" || die "no line of $dir/log matches $1"
}

kmake() {
	quietly make -j"$(nproc)" -C "$tree" "$@"
}

# selftest_passes ARGUMENTS MAKE-ARGUMENT...
selftest_passes() {
	export KSELFTEST_PERF_RUNNER_SH_ARGS="$1"
	shift
	kmake "$@" TARGETS=perf_runner
	expect '^ok 1 selftests: perf_runner: perf_runner.sh$'
}

fresh_copy() {
	rm -rf "$dir"
	mkdir -p "$dir"
	cp -a --reflink=auto "$source" "$tree"
	rm -rf "$tree/.git"
	# Debian's source ignores all but its own folder.
	sed -i '/^\/\*$/d' "$tree/.gitignore"
	git -C "$tree" init -q
	git -C "$tree" add -f MAINTAINERS Documentation/dev-tools tools/perf tools/testing/selftests/Makefile
	git -C "$tree" commit -qm base
}

stage_each() {
	fresh_copy
	"$top/tools/export" patches "$tree" "$dir/patches" >/dev/null
	cd "$tree"
	for patch in "$dir"/patches/*.patch; do
		case $patch in */0000-*) continue ;; esac
		git am -q --whitespace=error "$patch"
		lines=$(git show --numstat --format= | awk '{ n += $1 + $2 } END { print n }')
		[ "$lines" -le 1500 ] || die "$patch has $lines lines"
		set -- -C tools/testing/selftests USERCFLAGS='-Werror -g0'
		tool_suites=$(git show | sed -n 's/^+SUITE([0-9]*, \(tool_[a-z_]*\),.*/\1/p' | grep -v tool_profile | xargs)
		if [ ! -f $selftest/perf_runner.in ]; then
			kmake "$@" TARGETS=perf_runner
		elif [ -f $selftest/src/run/plan/xfail.c ]; then
			selftest_passes "$known" "$@" run_tests
		else
			selftest_passes '' "$@" run_tests
		fi
		passed=$(grep -c '^# ok [^#]*$' "$dir/log" || :)
		[ -z "$tool_suites" ] || selftest_passes "$known --perf $perf $tool_suites" "$@" run_tests
		printf '%5d lines, %3d cases pass: %s\n' "$lines" "$passed" "$(git log -1 --format=%s)"
	done
}

stage_conventions() {
	cd "$tree"
	find "$dir/patches" -name '*.patch' ! -name '0000-*' -print0 | xargs -0 -n 4 -P "$(nproc)" \
		scripts/checkpatch.pl --no-signoff --terse --no-summary >"$dir/checkpatch" || :
	! grep ' ERROR: ' "$dir/checkpatch" || die "checkpatch.pl has errors"
	echo "checkpatch.pl has no error, and $(grep -c ' WARNING: ' "$dir/checkpatch") warnings"
	added=$(git diff --name-only --diff-filter=A "$(git rev-list --max-parents=0 HEAD)")
	# shellcheck disable=SC2086 # One word a file.
	{
		quietly scripts/spdxcheck.py $added
		[ ! -s "$dir/log" ] || die "$(cat "$dir/log")"
		! grep -L SPDX-License-Identifier $added | grep . || die "those have no tag"
		! git check-ignore --no-index $added || die "git ignores those"
	}
	! git status --short $selftest | grep . || die "git does not ignore those"
	quietly scripts/get_maintainer.pl --no-git --no-git-fallback -f $selftest/Makefile
	expect "$GIT_AUTHOR_EMAIL"
	kmake O="$dir/docs" SPHINXDIRS=dev-tools htmldocs
	! grep perf-runner.rst "$dir/log" || die "Sphinx warns of the page"
	test -s "$dir/docs/Documentation/output/dev-tools/perf-runner.html"
}

stage_both_ways() {
	kmake -C tools/perf NO_JEVENTS=1 NO_LIBPYTHON=1 NO_JVMTI=1 NO_RUST=1 NO_SHELLCHECK=1 WERROR=0 DEBUG=1
	selftest_passes "$known" kselftest
	expect '^# ok [0-9]+ (- )?tool_stat\.[a-z_]+$'
	quietly "$tree/tools/perf/perf" test list
	expect ': Per-thread recording finds the hot function$'
	quietly "$tree/tools/perf/perf" test 'Record a workload' 'perf diff tests'
	expect 'Per-thread recording finds the hot function *: Ok$'
	expect 'perf diff tests *: Ok$'
	expect '^Failed tests *: 0$'
}

stage_cross() {
	sysroot=$("$top/tools/fetch" arm64 sysroot)
	libraries=$sysroot/usr/lib/aarch64-linux-gnu
	for compiler in gcc clang; do
		kmake -C tools/testing/selftests TARGETS=perf_runner O="$dir/$compiler" ARCH=arm64 \
			CROSS_COMPILE=aarch64-linux-gnu- LLVM="$([ $compiler = gcc ] || echo 1)" \
			USERCFLAGS="-g0 -idirafter $sysroot/usr/include -idirafter $sysroot/usr/include/aarch64-linux-gnu" \
			USERLDFLAGS="-static -L$libraries"
		! grep 'for lack of' "$dir/log" || die "the cross build left out a part"
		"$top/tools/vm" --arch arm64 --runner "$dir/$compiler/kselftest/perf_runner/perf-runner" \
			6.12 --known --require bpf 1 2 3 5 2>&1 | cat >"$dir/log"
		expect '^[0-9]+ Success, 0 Failed'
		echo "arm64, by $compiler: $(grep ' Success, ' "$dir/log")"
	done
}

[ $# -gt 0 ] || set -- each conventions both_ways cross
for stage; do
	echo "== $stage"
	"stage_$stage"
done

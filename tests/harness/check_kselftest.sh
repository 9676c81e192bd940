#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# From the tarball of "make dist" into the kernel's own selftest harness.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

unset O V STATIC
TREE=$SCRATCH/linux
SELFTESTS=$TREE/tools/testing/selftests
# The founding suites are enough for all but one run.
export KSELFTEST_PERF_RUNNER_SH_ARGS="1 2 3 4 5"

# Unoptimised, it builds quickly. Distributions export CFLAGS, which makes the
# harness hand on its own flags.
selftests() {
	CFLAGS=-pipe make -j"$(nproc)" -C "$SELFTESTS" TARGETS=perf_runner \
		USERCFLAGS="-O0 -g0" BPFTOOL="$(PATH=$PATH:/usr/sbin command -v bpftool)" "$@"
}

# The harness reopens its stdout, and in a file would overwrite its own lines.
# So it writes to a pipe, and that fills the file "out".
expect_harness_ok() {
	grep -Eq '^ok 1 selftests: perf_runner: perf_runner.sh # SKIP' out &&
		! "$RUNNER" --require perf_events 3.1 && skip "this machine can run no case"
	expect_match '^ok 1 selftests: perf_runner: perf_runner.sh$' out
	expect_match '^# ok [0-9]+ (- )?record.per_thread$' out
	expect_no_match ': Ok$' out
	expect_match '^# timeout set to 600$' out
}

installs_from_tarball() {
	mkdir "$TREE"
	(cd "$KERNEL_SRC" && cp -R --parents Makefile scripts tools/arch tools/build \
		tools/include tools/lib tools/scripts tools/testing/selftests/Makefile \
		tools/testing/selftests/lib.mk tools/testing/selftests/*kselftest* "$TREE")
	make -C "$SRCDIR" dist O="$PWD"
	tar -xf perf-runner-*.tar.gz
	make -C perf-runner-*/ kselftest-install KERNEL_SRC="$TREE"

	: >"$SELFTESTS/perf_runner/src/stale.c"
	make -C perf-runner-*/ kselftest-install KERNEL_SRC="$TREE"
	diff -r -x reach_measured.c "$SRCDIR/src" "$SELFTESTS/perf_runner/src"
	expect_count 1 '^TARGETS \+= perf_runner$' "$SELFTESTS/Makefile"
}

# An architecture selects the options that start with HAVE_.
config_has_each_remedy() {
	grep -rhoE --exclude-dir=harness 'CONFIG_[A-Z0-9_]+=y' "$SRCDIR/src" "$SRCDIR/tests" |
		grep -v '^CONFIG_HAVE_' | sort -u >advised
	expect_match PERF_EVENTS advised
	sort "$SELFTESTS/perf_runner/config" | comm -13 - advised >unlisted
	expect_empty unlisted
}

needs_a_tree() {
	run make -C "$SRCDIR" kselftest-install KERNEL_SRC=
	expect_status 2
	expect_match 'KERNEL_SRC=DIR' err
}

runs_out_of_tree() {
	find "$TREE" | sort >before
	selftests O="$SCRATCH/output" run_tests 2>&1 | cat >out
	expect_no_match 'redefined' out
	expect_harness_ok
	find "$TREE" | sort | diff before -
}

uses_the_trees_libraries() {
	nm "$SCRATCH/output/kselftest/perf_runner/perf-runner" >symbols
	# Debian 12's libbpf is too old to have this.
	expect_match 'bpf_token_create' symbols
	cmp "$TREE/tools/lib/bpf/usdt.bpf.h" \
		"$SCRATCH/output/kselftest/perf_runner/build/include/bpf/usdt.bpf.h"
}

# libapi has a function that mounts each of sysfs, tracefs and their kin.
libperf_mounts_nothing() {
	nm -u "$SCRATCH/output/kselftest/perf_runner/build/libperf.a" >wanted
	expect_match ' U mmap' wanted
	expect_no_match '__mount$' wanted
	nm "$SCRATCH/output/kselftest/perf_runner/perf-runner" >symbols
	expect_no_match ' tracing_path_mount$' symbols
}

tests_the_trees_perf() {
	mkdir "$TREE/tools/perf"
	ln -s "$(command -v perf)" "$TREE/tools/perf/perf"
	KSELFTEST_PERF_RUNNER_SH_ARGS="3.1 tool_list.version" selftests O="$SCRATCH/output" run_tests 2>&1 | cat >out
	rm -r "$TREE/tools/perf"
	expect_match '^# ok [0-9]+ (- )?tool_list.version$' out
}

runs_from_package() {
	selftests O="$SCRATCH/output" gen_tar INSTALL_PATH="$PWD/installed"
	mkdir lab
	tar -xf installed/kselftest-packages/kselftest.tar.gz -C lab
	expect_match '^CONFIG_PERF_EVENTS=y$' lab/perf_runner/config
	lab/run_kselftest.sh -c perf_runner | cat >out
	expect_harness_ok
	KSELFTEST_PERF_RUNNER_SH_ARGS="-s 3.1 3.1" lab/run_kselftest.sh | cat >out
	expect_match '^ok 1 selftests: perf_runner: perf_runner.sh # SKIP' out
	KSELFTEST_PERF_RUNNER_SH_ARGS="no.such_case" lab/run_kselftest.sh | cat >out
	expect_match '^not ok 1 selftests: perf_runner: perf_runner.sh' out
}

# hide HEADER...
hide() {
	for header; do
		mkdir -p "hidden/$(dirname "$header")"
		echo '#error' >"hidden/$header"
	done
	export C_INCLUDE_PATH="$PWD/hidden"
}

skips_cases_without_optional_parts() {
	hide sys/sdt.h elfutils/libdw.h traceevent/event-parse.h traceevent/kbuffer.h minizip/zip.h minizip/unzip.h
	KSELFTEST_PERF_RUNNER_SH_ARGS="3.1 hang.* uprobe.usdt bpf_filter.* sched.*" \
		selftests O="$PWD/lacking" BPFTOOL=no-bpftool run_tests 2>&1 | cat >out
	expect_match 'for lack of LIBDW LIBTRACEEVENT MINIZIP SDT BPF$' out
	expect_harness_ok
	expect_match 'built without minizip \(1 case\)' out
	"$RUNNER" --require bpf,uprobes,tracepoints uprobe.usdt sched.switch || return 0
	for part in clang libtraceevent sys/sdt.h; do
		expect_match "Skipped, the runner was built without $part" out
	done
}

skips_without_a_library() {
	hide json-c/json.h
	selftests O="$PWD/lacking" run_tests 2>&1 | cat >out
	expect_match 'will skip, for lack of libjson-c' out
	expect_match '^# 1..0 # SKIP the build lacked libjson-c' out
	expect_match '^ok 1 selftests: perf_runner: perf_runner.sh # SKIP' out
}

runs_in_tree() {
	find "$TREE" | sort >before
	export KSELFTEST_PERF_RUNNER_SH_ARGS="--xfail $SRCDIR/tools/private-failures.txt"
	selftests run_tests 2>&1 | cat >out
	expect_harness_ok
	cases=$("$RUNNER" list --json - | wc -l)
	expect_count "$cases" '^# (not )?ok ' out
	selftests clean
	find "$TREE" | sort | diff before -
}

check "the tarball installs into a kernel tree" installs_from_tarball
check "config has each option that a remedy names" config_has_each_remedy
check "kselftest-install asks for a tree" needs_a_tree
check "run_tests with O= passes, and leaves the tree alone" runs_out_of_tree
check "libbpf and its headers are the tree's" uses_the_trees_libraries
check "libperf calls nothing that mounts" libperf_mounts_nothing
check "the tool suites get the tree's perf" tests_the_trees_perf
check "gen_tar gives a package that passes, skips and fails" runs_from_package
check "a missing optional part skips the cases that need it" skips_cases_without_optional_parts
check "any other makes one skip, and breaks no build" skips_without_a_library
check "run_tests in the tree passes with every case, and clean undoes it" runs_in_tree
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# "make patches", for a made-up tree. "make check-patches" builds them in a real one.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

export HOME="$SCRATCH" GIT_CONFIG_NOSYSTEM=1
unset XDG_CONFIG_HOME GIT_CONFIG_GLOBAL GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL EMAIL
printf '[user]\nname = Ann Author\nemail = ann@example.org\n' >"$HOME/.gitconfig"
SERIES=$SCRATCH/series
SELFTEST=tools/testing/selftests/perf_runner

# add PATH LINE...
add() {
	mkdir -p "$(dirname "tree/$1")"
	file=tree/$1
	shift
	printf '%s\n' "$@" >"$file"
}

make_tree() {
	add Makefile 'VERSION = 7' "PATCHLEVEL = $1"
	add MAINTAINERS 'PERFORMANCE EVENTS SUBSYSTEM'
	add Documentation/dev-tools/index.rst '   ktap'
	add tools/lib/perf/evsel.c '/* */'
	add tools/testing/selftests/lib.mk '#'
	add tools/testing/selftests/Makefile 'TARGETS += perf_events'
	add tools/perf/tests/Build 'tests-scripts.o'
	add tools/perf/tests/builtin-test.c '"tests-scripts.h"' 'create_script_test_suites()'
	add tools/perf/Makefile.perf 'install-bin:'
	add tools/perf/.gitignore perf-read-vdsox32
	add tools/perf/MANIFEST tools/perf
	for script in stays.sh $("$RUNNER" --list-replaced | cut -d : -f 1); do
		add "tools/perf/tests/shell/$script" "# $script"
		chmod +x "$file"
	done
}

applies_as_it_installs() {
	make_tree 3
	cp -a tree applied
	make -C "$SRCDIR" patches KERNEL_SRC="$PWD/tree" PATCHES="$SERIES" >names
	diff -r tree applied
	expect_match '^Subject: \[PATCH 00/[0-9]+\] selftests/perf_runner: ' "$SERIES/0000-cover-letter.patch"
	rm "$SERIES/0000-cover-letter.patch"
	(cd applied && git init -q && git add . && git commit -qm first && git am -q "$SERIES"/*)
	expect_equal "$(ls applied/tools/perf/tests/shell)" stays.sh
	expect_match '^M:	Ann Author <ann@example.org>$' applied/MAINTAINERS
	git -C applied log --shortstat --format= | awk '$4 + $6 > 1500' >long
	expect_empty long

	"$SRCDIR/tools/export" install tree
	"$SRCDIR/tools/export" install tree
	diff -r -x .git -x shell tree applied
}

# By the symbols of this build's objects, so nothing is compiled.
each_patch_links() {
	(cd "$BUILD/obj" && find src tests/kernel tests/tool tests/explore -name '*.o' -exec nm -gPA {} +) >symbols
	grep -H "^ create mode 100644 $SELFTEST/.*\.c$" "$SERIES"/* | sed "s,: create.*$SELFTEST/, ,; s/c$/o:/" >added
	awk 'FILENAME == "added" { patch[$2] = $1; next }
		!($1 in patch) { next }
		$3 == "U" { wanted[$1 " " $2] }
		$3 ~ /[A-TV-Z]/ { home[$2] = patch[$1] }
		END {
			for (pair in wanted) {
				split(pair, words, " ")
				if (home[words[2]] > patch[words[1]] && home[words[2]] > patch["src/run/cli/main.o:"])
					print pair " comes too late"
			}
		}' added symbols >late
	expect_match main.o added
	expect_empty late
}

early_patches_lack_later_options() {
	grep -l '^+	{ "json",' "$SERIES"/* >adding
	expect_match 'write-JSON' adding
	expect_match '^\+ +--json FILE' "$(cat adding)"
}

refuses_what_it_cannot_do() {
	make_tree 2
	run "$SRCDIR/tools/export" patches tree series
	expect_status 129
	expect_match 'older than Linux 7.3' err
	run "$SRCDIR/tools/export" install tree
	expect_status 0
	expect_match "left out of 'perf test.*older than Linux 7.3" err
	test ! -e tree/tools/perf/tests/runner.c
	run "$SRCDIR/tools/export" patches tree series
	expect_match "has $SELFTEST/ already" err
}

old_descriptions_select_cases() {
	"$RUNNER" --list-replaced | cut -d ' ' -f 2- >descriptions
	while read -r description; do
		"$RUNNER" list "$description" >listed
	done <descriptions
	run "$RUNNER" list --json - 'perf diff tests'
	expect_match '"tool_analysis.diff"' out
	expect_no_match '"tool_stat' out
	"$RUNNER" list --json - | jq -r .name | sort >cases
	grep '^	' "$SRCDIR/src/run/plan/replaced.txt" | xargs -n 1 | sort -u | comm -23 - cases >gone
	expect_empty gone
}

check "git am gives what kselftest-install does, less the scripts" applies_as_it_installs
check "no patch calls what a later one adds" each_patch_links
check "an option comes with its feature" early_patches_lack_later_options
check "an older tree gets the selftest alone, and no series" refuses_what_it_cannot_do
check "the description of a replaced script selects its cases" old_descriptions_select_cases
finish

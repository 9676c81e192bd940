#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The runner as users get it: installed, stripped, static and sharded.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

unset O V STATIC
STAGE="$SCRATCH/staging area"
PREFIX=$STAGE/opt/lab

# Takes the runner as it is, whatever flags it was built with.
make_staged() {
	make -C "$SRCDIR" O="$SCRATCH/build" RUNNER="$RUNNER" -o "$RUNNER" \
		DESTDIR="$STAGE" "${SPELLING:-prefix}=/opt/lab" "$@"
}

names_in() {
	jq -r 'select(.status) | .name' "$@" | sort
}

# Whether a CPU idles is up to other programs.
passes_in() {
	jq -r 'select(.status == "Success" and .name != "attr.exclude_idle") | .name' "$1" | sort
}

# quietly RUNNER...: shows only the failures.
quietly() {
	"$@" 2>"$SCRATCH/log" || fail "$(sed -n '/^Failures/,$p' "$SCRATCH/log")"
}

long_options() {
	"$RUNNER" --help 2>&1 | grep -oE -e '--[a-z][a-z-]+' | sort -u
}

installs() {
	make_staged install
	(cd "$STAGE" && find . -type f ! -path '*/share/perf-runner/*/*' | LC_ALL=C sort) >files
	diff - files <<-END
		./opt/lab/bin/perf-runner
		./opt/lab/share/bash-completion/completions/perf-runner
		./opt/lab/share/man/man1/perf-runner.1
		./opt/lab/share/perf-runner/README.md
		./opt/lab/share/perf-runner/known-failures.txt
	END
}

installs_what_is_cited() {
	STAGE=$PWD/stage SPELLING=PREFIX make_staged install
	cd stage/opt/lab/share/perf-runner
	cat known-failures.txt ../man/man1/perf-runner.1 |
		grep -oE '(Documentation|fixtures|tools)/[a-z_/0-9.-]*[a-z]' | sort -u >"$OLDPWD/cited"
	expect_match fixtures/bugs/ "$OLDPWD/cited"
	xargs ls fixtures/bugs/repro.h <"$OLDPWD/cited"
}

# As far as QEMU, which a script stands in for.
lab_tools_work() {
	mkdir -p bin cache/perf-runner/cache/x86_64
	: | tee image >cache/perf-runner/cache/x86_64/busybox
	printf '#!/bin/sh\ncd "%s" && find cache -name runner >guest\n' "$PWD" >bin/qemu-system-x86_64
	chmod +x bin/*
	[ "$(uname -m)" = x86_64 ] || skip "the default guest is of another architecture"
	run env -u RUNNER -u CACHE XDG_CACHE_HOME="$PWD/cache" TMPDIR="$PWD/cache" PATH="$PWD/bin:$PATH" \
		"$PREFIX/bin/perf-runner-vm" image
	expect_status 125
	expect_match /usr/local/bin/runner guest
	for tool in try bisect; do
		"$PREFIX/bin/perf-runner-$tool" --help
	done
	diff -r -x ".*" "$SRCDIR/fixtures/test_pmu" "$PREFIX/share/perf-runner/fixtures/test_pmu"
	expect_equal "$(find "$PREFIX" -name __pycache__)" ""
}

perf_finds_it() {
	perf version >/dev/null || skip "perf is not installed"
	"$RUNNER" list >expected
	HOME=$PWD PATH=$PREFIX/bin:$PATH perf runner list | diff expected -
}

manual_is_whole() {
	run env MANWIDTH=200 LC_ALL=C man --warnings -l "$PREFIX/share/man/man1/perf-runner.1"
	expect_status 0
	expect_empty err
	long_options >options
	expect_match '^--xfail$' options
	while read -r option; do
		expect_match "^ {7}(-[^ ]+, )?$option([^a-z-]|\$)" out
	done <options
}

# completions WORD...: for the last word.
completions() {
	PATH=$PREFIX/bin:$PATH bash -c '
		. "$0"
		COMP_WORDS=(perf-runner "$@") COMP_CWORD=$#
		_perf_runner perf-runner "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		echo "${COMPREPLY[@]}"
	' "$PREFIX/share/bash-completion/completions/perf-runner" "$@"
}

completes() {
	: >known.txt
	expect_equal "$(completions --xf)" --xfail
	expect_equal "$(completions doc)" doctor
	expect_equal "$(completions -w nopl)" noploop
	expect_equal "$(completions --xfail kno)" known.txt
	expect_equal "$(completions rename.prc)" rename.prctl
	bash -c '. "$0" && complete -p runner' "$SRCDIR/tools/packaging/completion.bash"
}

# The name that --help gives to an option's value says what completes it.
completes_each_value() {
	mkdir rename.prc_directory
	: >rename.prc_file
	"$RUNNER" --help | sed -nE 's/^  (    |-[^ ]+, )(--[a-z-]+)( |=|\[=)?([^] ]*).*/\2 \4/p' >options
	expect_equal "$(cut -d ' ' -f 1 options | sort)" "$(long_options)"
	while read -r option value; do
		case $value in
		FILE* | PATH | DSO | OLD) expected='rename.prc_directory rename.prc_file' ;;
		DIR) expected=rename.prc_directory ;;
		'' | CASE | SELECTOR*) expected=rename.prctl ;;
		*) expected= ;;
		esac
		offered=$(completions "$option" rename.prc | tr ' ' '\n' | sort | xargs)
		expect_equal "$option $offered" "$option $expected"
	done <options
}

uninstalls() {
	make_staged uninstall
	expect_equal "$(find "$STAGE" ! -type d)" ""
}

# stripped PROGRAM: passes every case that the unstripped runner does.
stripped() {
	private=$SRCDIR/tools/private-failures.txt
	[ -f "$SCRATCH/whole.json" ] ||
		quietly "$RUNNER" --known --xfail "$private" --json "$SCRATCH/whole.json"
	passes_in "$SCRATCH/whole.json" >expected
	[ -s expected ] || skip "this machine can run no case"
	mkdir "odd place"
	strip -o "odd place/other name" "$1"
	here=$PWD
	(cd / && quietly "$here/odd place/other name" --known --xfail "$private" \
		--artifacts "$here" --json "$here/stripped.json")
	# A static runner has no libc.so to probe, and says so.
	jq -r 'select(.status == "Success" or .reason == "the runner is linked statically") |
		.name' stripped.json | grep -vx attr.exclude_idle | sort | diff expected -
}

bare_machine() {
	unshare --mount true || skip "there is no mount namespace for this user"
	mkdir -p root/proc root/sys root/dev root/tmp
	cp "$BUILD/runner-static" root/runner
	# shellcheck disable=SC2016 # The inner shell expands it.
	unshare --mount sh -ec '
		for dir in proc sys dev; do mount --rbind "/$dir" "root/$dir"; done
		exec unshare --root=root /runner --json /tmp/out.json 1 2 3 4 5'
	"$RUNNER" --json out.json 1 2 3 4 5
	passes_in out.json >expected
	[ -s expected ] || skip "this machine can run no case"
	passes_in root/tmp/out.json | diff expected -
}

shards_under_parallel() {
	"$RUNNER" --json whole.json 2 3
	HOME=$PWD parallel --will-cite --joblog jobs \
		"'$RUNNER'" --shard '{}/3' --json 'shard{}.json' 2 3 ::: 1 2 3
	for shard in shard1.json shard2.json shard3.json; do
		[ -n "$(names_in "$shard")" ] || fail "$shard holds no case"
	done
	names_in whole.json >expected
	"$RUNNER" --merge shard?.json --json all.json
	names_in all.json | diff expected -
}

check "install honours DESTDIR and prefix" installs
check "perf runs it as a subcommand" perf_finds_it
check "the manual renders cleanly and has every option" manual_is_whole
check "bash completes options, commands, workloads, files and cases" completes
check "each option's value completes as --help names it" completes_each_value
check "install takes PREFIX too, and brings the files that it cites" installs_what_is_cited
check "the installed lab tools need no source tree" lab_tools_work
check "uninstall removes every file" uninstalls
check "the default build passes when stripped and moved" stripped "$RUNNER"
check "the static build passes when stripped and moved" stripped "$BUILD/runner-static"
check "the static build runs where nothing is installed" bare_machine
check "shards under GNU parallel run each case once" shards_under_parallel
finish

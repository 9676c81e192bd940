#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tools/fix, with made-up fixes for a made-up tree.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

export HOME="$SCRATCH" GIT_CONFIG_NOSYSTEM=1
unset XDG_CONFIG_HOME GIT_CONFIG_GLOBAL GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL EMAIL
printf '[user]\nname = Ann Author\nemail = ann@example.org\n[format]\nsignOff = true\n' >"$HOME/.gitconfig"

# bug ID KIND EDIT-LINE...
bug() {
	folder=fixtures/bugs/$1
	mkdir -p "$folder"
	printf 'in: %s\ncase: sums.%s explore.finding\n\nSteps: Add\n  two numbers.\n' "$2" "$1" >"$folder/record"
	printf '%s\n' "sums: Mend $1" '' 'It was wrong.' '' 'Link: https://example.org' --- 'file: sums.c' >"$folder/fix"
	shift 2
	printf '%s\n' "$@" >>"$folder/fix"
}

set_up() {
	mkdir tools tree
	cp -r "$SRCDIR/tools/fix" "$SRCDIR/tools/lab" tools
	printf '%s\n' 'int add(int a,' '	int b);' 'static int' 'add(int a,' '    int b)' '{' '	old();' \
		'	return a - b - 0;' '}' 'int sub(int a, int b)' '{' '	old();' '	return a - b;' '}' >tree/sums.c
	cp tree/sums.c original
	bug sign kernel 'add text 2 /-/' '++' 'add lines /old/'
	bug trace perf 'sub before /old/' '+	one();' '+' 'sub after /old/' '+	two();' '- before /\Aint/' '+/* Sums */'
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' fixtures/bugs/trace/*
	printf '%s\n' '/* Sums */' 'int add(int a,' '	int b);' 'static int' 'add(int a,' '    int b)' '{' \
		'	return a + b + 0;' '}' 'int sub(int a, int b)' '{' '	one();' '' '	old();' '	two();' \
		'	return a - b;' '}' >fixed
}

git_takes_the_series() {
	set_up
	tools/fix patches tree series
	diff original tree/sums.c
	cd tree
	git init -q && git add . && git commit -qm first
	git am ../series/*
	diff ../fixed sums.c
	git log -1 --format='%an <%ae>%n%B' HEAD^ >../message
	printf '%s\n' 'Ann Author <ann@example.org>' 'sums: Mend sign' '' 'It was wrong.' '' 'Steps: Add two numbers.' \
		'In perf-runner, this is shown by the case sums.sign.' '' 'Link: https://example.org' '' | diff - ../message
}

# refuses MESSAGE ARGUMENT...
refuses() {
	message=$1
	shift
	run tools/fix "$@"
	expect_status 129
	expect_match "$message" err
}

overwrites_nothing() {
	set_up
	tools/fix patches tree series perf
	expect_equal "$(ls series)" 0001-sums-Mend-trace.patch
	refuses 'series is not empty' patches tree series
	refuses 'tree is not a fixed copy' tree tree tree
	diff original tree/sums.c
}

tree_follows_the_choice() {
	set_up
	tools/fix tree tree copy
	diff fixed copy/sums.c
	tools/fix tree tree copy sign
	expect_no_match Sums copy/sums.c
	expect_match 'a \+ b' copy/sums.c
}

names_mistakes() {
	set_up
	refuses "no fix for 'sing'" patches tree series sing
	for row in 'add lines /new/=matches 0 times in sums.c, not 1' 'add text /-/=matches 2 times in sums.c, not 1' \
		'mul lines /old/=sums.c has no function mul' 'add lines /(/=missing \)' 'add drop /old/=this is no setting'; do
		bug sign kernel "${row%=*}"
		refuses "sign/fix:8: .*${row#*=}" patches tree series
	done
	[ ! -e series ]
	bug sign kernel 'add lines /old/'
	HOME=$PWD refuses 'set user.name and user.email' patches tree series
}

our_fixes_are_well_formed() {
	PYTHONPATH=$SRCDIR/tools python3 -Bc 'from lab.fixes import *
assert all(fix.message() and all(recorded(bug, "in") == [fix.kind] for bug in fix.bugs) for fix in all_fixes())'
}

check "git am takes the series, and TREE stays as it was" git_takes_the_series
check "nothing of the user's is overwritten" overwrites_nothing
check "a fixed tree has the chosen fixes and no others" tree_follows_the_choice
check "a mistake is named, and leaves no patch" names_mistakes
check "each fix of the project can be read, and names known bugs" our_fixes_are_well_formed
finish

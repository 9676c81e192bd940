#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The documentation, against the runner and against itself.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

USAGE=Documentation/usage.md
ARGUMENTS=src/run/cli/arguments.c

is_current() {
	"$SRCDIR/tools/update-docs" --check
}

# edited FILE SED-SCRIPT: checks a copy of the project with that change.
edited() {
	(cd "$SRCDIR" && tar cf - README.md Documentation src/run/cli tools/docs tools/update-docs) |
		tar xf -
	sed -i "$2" "$1"
	run tools/update-docs --check
	expect_status 1
}

one_source() {
	edited $USAGE 's/| Show the version |/| Print the release |/'
	expect_match '^help.c is stale' err
	expect_match '^perf-runner.1 is stale' err
	tools/update-docs
	tools/update-docs --check
	expect_match '--version +print the release' src/run/cli/help.c
	expect_match 'Print the release\.$' Documentation/perf-runner.1
}

wrong_count() {
	edited README.md 's/^Of its /&1/'
	expect_match '^README.md is stale' err
}

unlike_getopt() {
	edited $ARGUMENTS 's/{ "tap",/{ "ktap",/'
	expect_match "^usage.md lacks '--ktap'" err
	expect_match "^arguments.c lacks '--tap'" err
	edited $ARGUMENTS 's/"tap", no_/"tap", required_/'
	expect_match "^usage.md lacks '--tap:'" err
	edited $ARGUMENTS 's/"-:F/&q/'
	expect_match "^usage.md lacks '-q'" err
	edited $ARGUMENTS "/\"parallel\"/s/'p'/'S'/"
	expect_match "^usage.md lacks '-S for --parallel'" err
}

# anchors PAGE: of its headings, as GitHub spells them.
anchors() {
	sed -n 's/^##* //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

links_resolve() {
	for page in "$SRCDIR/README.md" "$SRCDIR"/Documentation/*.md; do
		grep -oE '\]\([^ ):]+\)' "$page" | tr -d ']()' | sort -u | while IFS='#' read -r file anchor; do
			target=${page%/*}/${file:-${page##*/}}
			[ -e "$target" ] || fail "$page: there is no $file"
			[ -z "$anchor" ] || anchors "$target" | grep -Fqx -e "$anchor" ||
				fail "$page: there is no $file#$anchor"
		done
	done
}

readme_lists_each_page() {
	for page in "$SRCDIR"/Documentation/*.md; do
		expect_match "\| \[${page##*/}\]" "$SRCDIR/README.md"
	done
}

check "what is generated is current, and the rest matches the runner" is_current
check "an option's description reaches --help and the man page" one_source
check "a wrong count of cases is noticed" wrong_count
check "an option that getopt takes otherwise is noticed" unlike_getopt
check "each link leads to a file and heading" links_resolve
check "the README lists each page" readme_lists_each_page
finish

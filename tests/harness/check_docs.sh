#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The documentation, against the runner and against itself.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# Each long option of getopt's table, after its letter if it has one.
options() {
	sed -nE "s/^\t\{ \"([a-z-]+)\", ('(.)')?.*/-\3 --\1/p" \
		"$SRCDIR/src/run/cli/arguments.c" | sed 's/^- //' | sort
}

help_has_the_options() {
	options >parsed
	expect_match '^-s --skip$' parsed
	"$RUNNER" --help | sed -nE 's/^ {2,6}((-.)[^ ]*, )?(--[a-z-]+).*/\2 \3/p' |
		sed 's/^ //' | sort | diff parsed -
}

usage_has_the_options() {
	for option in $(options); do
		expect_match "\`${option}[^a-z-]" "$SRCDIR/Documentation/usage.md"
	done
}

catalogue_has_each_case() {
	"$RUNNER" list --json cases
	BUILD=$PWD "$SRCDIR/tools/update-docs"
	expect_count "$(wc -l <cases)" '^\| [0-9]+\.[0-9]+ ' docs/catalogue.md
}

cited_pages_exist() {
	cd "$SRCDIR"
	grep -rhoE 'Documentation/[a-z-]+\.md' Makefile src tests fixtures tools --exclude='*.json' --exclude='*.pyc' |
		sort -u | xargs ls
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
		expect_match "\(Documentation/${page##*/}\)" "$SRCDIR/README.md"
	done
}

check "--help has exactly the options that getopt takes" help_has_the_options
check "usage.md mentions each option" usage_has_the_options
check "the catalogue lists each case" catalogue_has_each_case
check "each page that the sources cite exists" cited_pages_exist
check "each link leads to a file and heading" links_resolve
check "the README lists each page" readme_lists_each_page
finish

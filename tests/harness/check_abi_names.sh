#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each name of the kernel's perf_event.h is used by a case, or has a reason.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

HEADER=$KERNEL_SRC/tools/include/uapi/linux/perf_event.h
set -f

# The constants, and the fields of the attr and of the control page.
names_in() {
	cpp -w -fpreprocessed -dD -P "$1" >bare
	grep -oE '\bPERF_[A-Z0-9_]*[A-Z0-9]\b' bare
	sed -nE '/^struct perf_event_(attr|mmap_page) \{/,/^\};/p' bare |
		grep -oE '\b[a-z][a-z_0-9]* *(:|;|\[)' | tr -d ' :;['
}

# That the decoder or a fault knows a name does not show that a case checks it.
words_of_cases() {
	(cd "$SRCDIR" && grep -rhoE '\w+' tests/kernel tests/explore src/case src/subject src/observe \
		--exclude='decode.*' --exclude='attr_names.*' --exclude='transcript*') | sed 's/^PERF_//' | sort -u
}

excused() {
	sed -n '/^## Names that no case uses/,$s/^| \(`[^|]*\)|.*/\1/p' \
		"$SRCDIR/Documentation/detection.md" | tr -d '`,'
}

unexplained() {
	words_of_cases >used
	patterns=$(excused)
	names_in "$1" | sed 's/^PERF_//' | sort -u | grep -vixFf used | while read -r unused; do
		for pattern in $patterns; do
			# shellcheck disable=SC2254 # It is a glob.
			case $unused in $pattern) continue 2 ;; esac
		done
		echo "$unused"
	done
}

all_are_explained() {
	unexplained "$HEADER" >names
	expect_empty names
}

new_names_are_noticed() {
	sed 's/^struct perf_event_attr {/enum { PERF_SAMPLE_NOVELTY };\n&\n__u64 novel_bit : 1;/' \
		"$HEADER" >newer.h
	unexplained newer.h >names
	expect_match '^SAMPLE_NOVELTY$' names
	expect_match '^novel_bit$' names
}

check "each name in the header is used or explained" all_are_explained
check "a new constant or field is noticed" new_names_are_noticed
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What parsers and users rely on in the real table.
# shellcheck disable=SC2016,SC2317 # jq has variables; check calls the functions
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

"$RUNNER" list --json "$SCRATCH/rows"

# none JQ-FILTER: it finds nothing in the array of rows.
none() {
	expect_match record.per_thread "$SCRATCH/rows"
	jq -cs "$1" "$SCRATCH/rows" >found
	expect_empty found
}

twice='group_by(.) | .[] | select(length > 1)'
suites='(group_by(.suite_number) | map(.[0]))'
features='attr aux bpf branch breakpoint callchain cgroup counting exec filter
	frequency ftrace group hotplug inherit ioctl kprobe multiplex open
	permission pmu ring sampling sideband sigtrap sysctl throttle time tool
	tracepoint uprobe'

check "suites and cases are numbered from 1 without a gap" none \
	'[.[].number] as $actual
	| [group_by(.suite_number) | to_entries[] | (.key + 1) as $suite
		| range(.value | length) | "\($suite).\(. + 1)"]
	| select(. != $actual) | {expected: ., $actual}'
check "names are unique" none "[.[].name] + [${suites}[].suite] | $twice"
check "names are plain words" none \
	'.[].name | select(test("^[a-z][a-z0-9_]*\\.[a-z0-9_]+$") | not)'
check "descriptions are unique" none \
	"[.[].description] + [${suites}[].suite_description] | $twice"
check "descriptions hold no colon and no verdict" none \
	'.[] | .description, .suite_description
	| select(test(":|^$|[^ -~]|\\b(Ok|FAILED|Skip)\\b"))'
check "the name of a need fits the journal and --require" none \
	'.[].needs[] | select(test("^[a-z0-9_]{1,31}$") | not)'
check "every case has a feature" none '.[] | select(.features | not) | .name'
check "the features in use are those of the vocabulary" none \
	"([.[].features[]?] | unique) as \$used
	| [\"$features\" | scan(\"[a-z]+\")] | (\$used - .) + (. - \$used) | .[]"
finish

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each case of perf must fail when perf is falsified as its row says.
# shellcheck source=tests/harness/lib.sh
. "$SRCDIR/tests/harness/lib.sh"

if ! perf=$(command -v "${PERF:-perf}"); then
	echo "ok 1 - the cases of perf notice their faults # SKIP perf is not installed"
	echo "1..1"
	[ -z "${PERF-}" ]
	exit
fi

# A case that this perf really fails can prove nothing.
"$SRCDIR/tools/check-faults" --perf "$perf" 'tool_*'

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The harness passes no arguments but those in KSELFTEST_PERF_RUNNER_SH_ARGS.

# The parsers of selftests give a comment to the result before it.
exec 3>&1
messages=$("$(dirname "$0")/perf-runner" --tap --stream --trailing-logs --known "$@" 2>&1 >&3 3>&-)
status=$?
# The harness merges the streams, so all but the TAP must become comments.
# The verdicts in perf's format would only repeat it.
printf '%s\n' "$messages" | sed '/^ *[0-9][0-9.]*: /d; s/^/# /'
exit "$status"

# SPDX-License-Identifier: GPL-2.0-only
# Read before each of the kernel's makefiles, so that its tree needs no change.
kernel/events/%.o: GCOV_PROFILE := y
kernel/trace/trace_event_perf.o: GCOV_PROFILE := y

# SPDX-License-Identifier: GPL-2.0-only
# The assembler includes these files, which the compiler's dependencies leave out.

$(call objects,src/run/plan/xfail_shipped.c): $(KNOWN_FAILURES)
$(call objects,src/explore/model/stand_alone.c): src/explore/model/stand_alone.in
$(call objects,src/results/html.c): src/results/html.in
$(call objects,src/run/cli/main.c): $(wildcard src/run/cli/help.txt)
$(call objects,tests/kernel/probes/opcodes.c): $(wildcard tests/kernel/probes/opcodes.s)
$(call objects,src/report/reach.c): $(wildcard fixtures/reach/*.txt)

# SPDX-License-Identifier: GPL-2.0-only
# The assembler includes these files, which the compiler's dependencies leave out.

$(foreach file,$(call find,$(foreach kind,txt in inc,src/*/*.$(kind) src/*/*/*.$(kind) tests/*/*/*.$(kind))), \
	$(eval $(call objects,$(wildcard $(dir $(file))*.c)): $(file)))
$(call objects,src/run/plan/xfail_shipped.c): $(KNOWN_FAILURES)
$(call objects,src/report/reach_measured.c): $(wildcard fixtures/reach/*.txt)

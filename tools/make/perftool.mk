# SPDX-License-Identifier: GPL-2.0-only
# How much of the perf tool the cases check.

MEASURED_PERF ?= $(CACHE)/measured-perf-$(NEWEST_SERIES)

perftool = O=$(abspath $(BUILD)) CACHE=$(abspath $(CACHE)) PYTHONPATH=tools:tools/measure/detection \
	$(PYTHON) -B tools/measure/perftool/perftool.py --tree $(NEWEST_TREE) --home $(MEASURED_PERF) \
	--runner $(RUNNER)

.PHONY: measured-perf perf-coverage check-upstream check-perf-fixes check-perf-mutants

measured-perf: have-x86 have-bench have-perftool
	$(Q)$(call unpack,$(NEWEST_SERIES),$(NEWEST_TREE))
	$(Q)$(perftool) build

perf-coverage check-upstream check-perf-fixes check-perf-mutants: measured-perf $(RUNNER)

perf-coverage:
	$(Q)set -f; $(perftool) $(addprefix --file ,$(PLACES)) coverage $(ARGS)

check-upstream: have-vm
	$(Q)$(perftool) upstream

check-perf-fixes check-perf-mutants: check-perf-%:
	$(Q)$(perftool) $* $(ARGS)

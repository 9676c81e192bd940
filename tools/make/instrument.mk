# SPDX-License-Identifier: GPL-2.0-only
# Coverage of a real kernel, and mutants of it.

SAMPLE ?= 200
SEED ?= 1

instrument = CACHE=$(abspath $(CACHE)) PYTHONPATH=tools $(PYTHON) -B tools/measure/detection/$1.py --tree $(GUEST_TREE) \
	--objects $(GUEST_KERNEL)-instrument --runner $(BUILD)/runner-static \
	--output $(BUILD)/$1/$(notdir $(GUEST_KERNEL)) \
	$(if $(FUNCTION),--function $(call quote,$(FUNCTION))) $(addprefix --jobs ,$(JOBS))

.PHONY: coverage check-mutants check-fixes have-x86

# The host's gcov and objcopy read the guest's objects.
have-x86:
	$(if $(filter x86_64,$(HOST_ARCH)),,$(error coverage and mutants need an x86-64 host))

coverage check-mutants check-fixes: have-x86 have-vm whole-tree $(BUILD)/runner-static

coverage:
	$(Q)$(call instrument,coverage)

check-mutants check-fixes:
	$(Q)$(call instrument,mutants) --sample $(SAMPLE) --seed $(SEED) $(addprefix --explore ,$(EXPLORE)) \
		$(if $(filter check-fixes,$@),--fixes)

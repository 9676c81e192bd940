# SPDX-License-Identifier: GPL-2.0-only
# What is made from the records of known bugs.

BUG_RECORDS := $(call find,fixtures/bugs/*/record)
$(call objects,src/run/plan/xfail_shipped.c): private OUR_CPPFLAGS += -Wa,-I$(BUILD)

# A folder changes when a record or a reproducer comes or goes.
$(KNOWN_FAILURES): tools/make/list-bugs fixtures/bugs $(dir $(BUG_RECORDS)) $(BUG_RECORDS)
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)tools/make/list-bugs $(BUG_RECORDS) >$@

docs: $(BUILD)/docs/bug-table.md
$(BUILD)/docs/bug-table.md: $(KNOWN_FAILURES)
	@mkdir -p $(@D)
	$(Q)tools/make/list-bugs table=1 $(BUG_RECORDS) >$@

.PHONY: fix-patches fixed-tree prove-fixes

FIXED_TREE ?= $(BUILD)/fixed/$(notdir $(abspath $(GUEST_TREE)))
PROOF := $(BUILD)/proof
fix = tools/fix $1 $(call quote,$(GUEST_TREE)) $(call quote,$2) $(BUGS)

fix-patches fixed-tree: $(if $(USER_TREE),,whole-tree)

fix-patches:
	$(if $(PATCHES),,$(error name a new directory for the patches with PATCHES=DIR))
	$(Q)$(call fix,patches,$(PATCHES))

fixed-tree:
	$(Q)$(call fix,tree,$(FIXED_TREE))
	@echo 'Use it with KERNEL_SRC=$(FIXED_TREE)'

# With every fix of the kernel, no case needs an excuse.
prove-fixes: have-x86 have-vm whole-tree
	$(Q)CACHE=$(abspath $(CACHE)) PYTHONPATH=tools $(PYTHON) -B tools/measure/proof.py \
		$(addprefix --fragment ,$(or $(FRAGMENTS),tools/lab/debug.config)) $(ARGS) \
		$(GUEST_TREE) $(GUEST_KERNEL)-fixes $(PROOF) $(BUGS)
	$(if $(BUGS),,$(Q)CACHE=$(abspath $(CACHE)) tools/vm --append acpi=noirq \
		--module $(PROOF)/all/perf_test_pmu.ko $(PROOF)/all/bzImage --disposable --require test_pmu)

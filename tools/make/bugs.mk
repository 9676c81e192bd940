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

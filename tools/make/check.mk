# SPDX-License-Identifier: GPL-2.0-only
# The project's own tests.

SPECIMEN_RUNNER := $(BUILD)/specimen-runner
FAULT_LIBRARY := $(BUILD)/libfaults.so
PROGRAMS := $(PROGRAM_SRCS:tests/harness/%.c=$(BUILD)/%) \
	$(FIXTURE_PROGRAM_SRCS:fixtures/programs/%.c=$(BUILD)/fixtures/%)

$(SPECIMEN_RUNNER): $(call objects,$(MAIN_SRC) $(SPECIMEN_SRCS)) $(CORE)
	$(call link)

$(BUILD)/unit/%: $(call objects,tests/harness/%.c $(SPECIMEN_SRCS)) $(CORE)
	$(call link,-lcmocka)

$(BUILD)/programs/%: $(call objects,tests/harness/programs/%.c $(UTIL_SRCS))
	$(call link)

$(BUILD)/core.a: $(filter-out %.a,$(CORE))
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/fixtures/%: $(call objects,fixtures/programs/%.c) $(BUILD)/core.a $(KERNEL_LIBS)
	$(call link)

$(BUILD)/pic/%.o: %.c $(BUILD)/flags | $(GENERATED)
	$(call say,CC,$< (PIC))
	@mkdir -p $(@D)
	$(Q)$(CC) $(call cflags_of,$<) -fPIC -fvisibility=hidden -MD -MP -c -o $@ $<

$(FAULT_LIBRARY): $(patsubst %.c,$(BUILD)/pic/%.o,$(FAULT_SRCS) src/observe/attr.c src/observe/attr_names.c \
		src/observe/decode.c $(UTIL_SRCS)) \
		$(BUILD)/obj/list
	$(call say,LINK,$@)
	$(Q)$(CC) -shared -Wl,-z,defs $(BASE_LDFLAGS) -o $@ $(filter %.o,$^) $(LIBC_LIBS)

# TESTS holds fragments of names: make check TESTS="decode check_cli".
chosen = $(if $(TESTS),$(foreach test,$1,$(if $(strip \
	$(foreach part,$(TESTS),$(findstring $(part),$(notdir $(test))))),$(test))),$1)
UNIT_TESTS := $(strip $(call chosen,$(UNIT_SRCS:tests/harness/%.c=$(BUILD)/unit/%)))
ASAN_TESTS := $(UNIT_TESTS:$(BUILD)/%=$(BUILD)/asan/%)
CHOSEN_SCRIPTS := $(strip $(call chosen,$(SCRIPT_TESTS)))
FAULT_TEST := $(call chosen,$(wildcard tools/check-faults))

TEST_ENV = RUNNER='$(abspath $(RUNNER))' SRCDIR='$(CURDIR)' BUILD='$(abspath $(BUILD))' \
	SPECIMEN_RUNNER='$(abspath $(SPECIMEN_RUNNER))' CACHE='$(abspath $(CACHE))' \
	KERNEL_SRC='$(abspath $(KERNEL_SRC))'

.PHONY: check check-programs check-faults check-lab asan-tests docs

asan-tests:
	$(Q)$(MAKE) $(call variant,asan) SANITIZE=1 STATIC= $(ASAN_TESTS)

check-programs: $(UNIT_TESTS) $(if $(ASAN_TESTS),asan-tests) \
	$(if $(CHOSEN_SCRIPTS),$(RUNNER) $(BUILD)/runner-static $(FAULT_LIBRARY) \
		$(PROGRAMS) $(if $(SPECIMEN_SRCS),$(SPECIMEN_RUNNER))) \
	$(if $(FAULT_TEST),$(RUNNER) $(FAULT_LIBRARY))

check: check-programs
	$(Q)$(TEST_ENV) V=$(V) tools/run-tests $(UNIT_TESTS) $(ASAN_TESTS) $(CHOSEN_SCRIPTS) $(FAULT_TEST)

check-faults: $(RUNNER) $(FAULT_LIBRARY)
	$(Q)$(TEST_ENV) tools/check-faults $(ARGS)

check-lab: have-lab $(BUILD)/runner-static $(SPECIMEN_RUNNER)
	$(Q)$(TEST_ENV) V=$(V) tools/run-tests $(call chosen,$(wildcard tests/harness/lab/check_*.sh))

docs: $(RUNNER)
	$(Q)$(TEST_ENV) tools/update-docs

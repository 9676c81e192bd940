# SPDX-License-Identifier: GPL-2.0-only
# The module of the test PMU.

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: test-pmu lint-test-pmu check-test-pmu check-debug check-race

test-pmu:
	$(Q)test -d $(KDIR) || { echo "There is no $(KDIR); name a kernel's build with KDIR=DIR" >&2; exit 1; }
	$(Q)tools/build-module $(HOST_ARCH) $(KDIR) $(BUILD)/test-pmu/local

lint-test-pmu:
	$(call say,LINT,fixtures/test_pmu)
	$(Q)CACHE=$(abspath $(CACHE)) SPARSE='$(SPARSE)' CLANG_TIDY='$(CLANG_TIDY)' tools/lint-module \
		$(HOST_ARCH) $(BUILD)/test-pmu/lint $(OLDEST_SERIES) $(NEWEST_SERIES)

# The cases that need it, and then its removal.
run_test_pmu = tools/vm --test-pmu --runner $(BUILD)/runner-static --shell \
	'runner --json /dev/json "$$@" && rmmod perf_test_pmu' $1 --known --disposable \
	--require test_pmu $(or $(ARGS),$$($(BUILD)/runner-static list --json - | \
		jq -r 'select(.needs | index("test_pmu")) | .name'))

check-test-pmu: have-vm $(BUILD)/runner-static
	$(Q)CACHE=$(abspath $(CACHE)) $(call run_test_pmu,--arch $(HOST_ARCH) $(GUEST_SERIES))

# A report of KASAN ends the guest, and one of lockdep fails the run. Under KASAN,
# ACPI would take minutes to route the ports' interrupts.
DEBUG_APPEND := --append 'acpi=noirq panic_on_warn=1 kasan.fault=panic panic_on_taint=0x220'
debug_image = tools/build-kernel $(GUEST_TREE) $(GUEST_KERNEL)-debug tools/lab/debug.config

check-debug: have-vm whole-tree $(BUILD)/runner-static
	$(call say,KERNEL,$(GUEST_KERNEL)-debug)
	$(Q)image=$$($(debug_image)) && $(call run_test_pmu,$(DEBUG_APPEND) "$$image")

# With a host thread for each CPU, so that they really run at once. The run goes
# on after a warning, as that may be a known bug's.
RACE_SECONDS ?= 300
check-race: have-vm $(if $(IMAGE),,whole-tree)
	$(Q)image=$(or $(IMAGE),$$($(debug_image))) && CACHE=$(abspath $(CACHE)) tools/vm --test-pmu \
		--timeout 600 \
		--qemu '-accel tcg,thread=multi -cpu qemu64,-cx16,+rdrand' --append acpi=noirq --console $(BUILD)/race.console \
		"$$image" --explore $(RACE_SECONDS) --race --disposable --known --artifacts $(BUILD)/race $(ARGS)

# SPDX-License-Identifier: GPL-2.0-only
# Runners for QEMU guests, which tools/vm asks for by itself, and check-vm.

arch_field = $(shell tr -d '\r' <tools/arches.ini | sed -n '/^\[$1\]/,/^\[/s/^$2 = //p')
triplet_of = $(call arch_field,$1,triplet)
HOST_ARCH := $(firstword $(foreach arch,$(ARCHES),$(if $(filter \
	$(firstword $(subst -, ,$(MACHINE)))-%,$(call triplet_of,$(arch))),$(arch))) other)
FOREIGN_ARCHES := $(filter-out $(HOST_ARCH),$(ARCHES))

# What guest-ARCH builds, in $(BUILD) for this machine and else in $(BUILD)/ARCH.
GUEST_FILES ?= runner-static

.PHONY: $(ARCHES:%=guest-%) check-vm check-cross kernels-doc

guest-$(HOST_ARCH): $(addprefix $(BUILD)/,$(GUEST_FILES))
	@:

# The shared libraries of a newer suite call its newer libc.
FLAGS_dynamic = SHARED=1 LDFLAGS=-Wl,--unresolved-symbols=ignore-in-shared-libs \
	GUEST_FILES='runner-dynamic libfaults.so'

need_compiler = { $1 -dumpmachine >/dev/null 2>&1 || \
	{ echo '$1 is missing; "make setup-cross" installs it' >&2; false; }; }

# Builds the files $2 for architecture $1, in $(BUILD)/$3. The sub-build is told
# its architecture: if it guessed wrong, it would start another.
cross_build = $(call need_compiler,$(call triplet_of,$1)-gcc) && \
	CACHE=$(CACHE) tools/fetch $1 sysroot >/dev/null && \
	$(MAKE) $(call variant,$3) HOST_ARCH=$1 CROSS_COMPILE=$(call triplet_of,$1)- CC=$(call triplet_of,$1)-gcc \
		SYSROOT=$(abspath $(CACHE))/$1/sysroot guest-$1 GUEST_FILES='$2' \
		$(FLAGS_$(call arch_field,$1,linkage))

$(FOREIGN_ARCHES:%=guest-%): guest-%:
	+$(Q)$(call cross_build,$*,$(GUEST_FILES),$*)

check_guests = $(TEST_ENV) ARGS=$(call quote,$(ARGS)) \
	PYTHONPATH=tools $(PYTHON) -B tools/measure/check_guests.py

check-vm: have-vm $(if $(GUESTS),,have-cross have-ports) $(RUNNER) $(BUILD)/fixtures/profile \
	$(BUILD)/programs/neighbour
	+$(Q)PERF=$(call quote,$(or $(PERF),$(DEFAULT_PERF))) $(check_guests) $(foreach name,$(GUESTS),'$(name)')

# Unoptimised, and so in directories of its own. The decoder also runs big-endian.
CROSS_ARCHES := $(FOREIGN_ARCHES:%=cross-%)
.PHONY: $(CROSS_ARCHES)
$(CROSS_ARCHES): cross-%: have-cross
	+$(Q)export CFLAGS=-O0; $(call cross_build,$*,runner-static libfaults.so \
		$(if $(filter s390x,$*),$(BIG_ENDIAN_TESTS)),cross/$*)

BIG_ENDIAN_TESTS := unit/test_decode
check-cross: $(CROSS_ARCHES)
	$(Q)for test in $(BIG_ENDIAN_TESTS); do qemu-s390x -L /usr/s390x-linux-gnu \
		-E LD_LIBRARY_PATH=$(CACHE)/s390x/sysroot/usr/lib/s390x-linux-gnu \
		$(BUILD)/cross/s390x/$$test || exit; done

DEFAULT_PERF = $(firstword $(wildcard $(abspath $(call perf_of,$(OLDEST_SERIES)))) /usr/bin/perf)

kernels-doc: | $(filter check-vm,$(GOALS))
	@mkdir -p $(BUILD)/docs
	$(Q)PYTHONPATH=tools $(PYTHON) -B tools/measure/kernels.py $(BUILD)/guests >$(BUILD)/docs/kernels.md

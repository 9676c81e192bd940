# SPDX-License-Identifier: GPL-2.0-only
# Builds the runner against this tree's libperf and libbpf.

# With O=, the harness would run a TEST_PROGS script away from the program.
TEST_GEN_PROGS := perf_runner.sh
TEST_GEN_PROGS_EXTENDED := perf-runner
EXTRA_CLEAN = $(OUTPUT)/build

# The test PMU is built for this tree's kernel once that has been, or for KDIR's.
KDIR ?= $(patsubst %/,%,$(dir $(firstword $(wildcard $(addsuffix /Module.symvers, \
	$(KBUILD_OUTPUT) $(O) $(abspath ../../../..))))))
ifneq ($(KDIR),)
export KDIR
TEST_GEN_MODS_DIR := test_pmu
endif

include ../lib.mk

.PHONY: FORCE

$(OUTPUT)/perf_runner.sh: tools/packaging/kselftest/perf_runner.sh
	$(Q)install $< $@

RUNNER_MAKE = $(MAKE) -f Makefile.runner O=$(OUTPUT)/build CC='$(CC)' \
	KERNEL_SRC=$(abspath $(top_srcdir)) KERNEL_LIBBPF=1 LENIENT=1 EXTRA_CFLAGS='$(USERCFLAGS)' \
	EXTRA_LDFLAGS='$(filter-out -static,$(USERLDFLAGS))' \
	$(if $(filter -static,$(USERLDFLAGS)),STATIC=1)

# Not even what the runner cannot do without may stop the other selftests' build.
$(OUTPUT)/perf-runner: FORCE
	+$(Q)if lacking=$$($(RUNNER_MAKE) -s $(OUTPUT)/build/prerequisites 2>&1); then \
		[ -z "$$lacking" ] || echo "$$lacking" >&2; \
		$(RUNNER_MAKE) $(OUTPUT)/build/runner && \
		{ cmp -s $(OUTPUT)/build/runner $@ || install $(OUTPUT)/build/runner $@; }; \
	else \
		echo "$$lacking" | tools/packaging/kselftest/stand-in $@; \
	fi

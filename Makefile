# SPDX-License-Identifier: GPL-2.0-only
# "make help" lists the targets; Documentation/building.md has the variables.

VERSION := 0.2.0

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

BUILD := $(if $(O),$(patsubst %/,%,$(O)),.build)
RUNNER := $(if $(O),$(BUILD)/runner,runner)
CACHE ?= $(BUILD)/cache
KNOWN_FAILURES := $(BUILD)/known-failures.txt

ifeq ($(V),1)
Q :=
say = @:
else
Q := @
say = @printf '  %-8s %s\n' '$1' '$2'
endif

GOALS := $(or $(MAKECMDGOALS),all)
SETUP_GROUPS := vm cross ports lab bench perftool kernel patches package
# These change what the other goals find when the makefiles are read.
RESETTING_GOALS := setup $(SETUP_GROUPS:%=setup-%) clean distclean
# These need neither a compiler nor a kernel tree.
PLAIN_GOALS := $(RESETTING_GOALS) help dist uninstall kselftest-install patches

ifneq ($(and $(filter $(RESETTING_GOALS),$(GOALS)),$(word 2,$(GOALS))),)

.PHONY: $(GOALS) one-by-one
$(GOALS): one-by-one
	@:
one-by-one:
	$(Q)set -e; for goal in $(GOALS); do $(MAKE) $$goal; done

else

include tools/make/sources.mk
ifneq ($(filter-out $(PLAIN_GOALS),$(GOALS)),)
include tools/make/toolchain.mk
include tools/make/kernel.mk
include tools/make/compile.mk
include tools/make/embedded.mk
include tools/make/bugs.mk
include tools/make/check.mk
include tools/make/lint.mk
include tools/make/fuzz.mk
include tools/make/guests.mk
include tools/make/series.mk
include tools/make/test_pmu.mk
include tools/make/measure.mk
include tools/make/instrument.mk
include tools/make/perftool.mk
include tools/make/reach.mk
endif
include tools/make/ship.mk

.PHONY: all run setup $(SETUP_GROUPS:%=setup-%) clean distclean help FORCE
.PHONY: $(SETUP_GROUPS:%=have-%)

all: $(RUNNER) $(if $(filter 1,$(STATIC)),,$(if $(FAULT_SRCS),$(FAULT_LIBRARY)))

run: $(RUNNER)
	$(Q)$(dir $(RUNNER))runner --known --xfail tools/private-failures.txt $(ARGS)

setup:
	$(Q)tools/setup build check lint

$(SETUP_GROUPS:%=setup-%): setup-%:
	$(Q)tools/setup build $*

$(SETUP_GROUPS:%=have-%): have-%:
	$(Q)tools/setup --check $*

clean:
	$(Q)rm -rf $(RUNNER) $(addprefix $(BUILD)/,$(BUILD_PRODUCTS))

distclean: clean
	$(Q)rm -rf $(BUILD)/cache
	$(Q)test ! -d $(BUILD) || rmdir --ignore-fail-on-non-empty $(BUILD)

help:
	@sed -n 's/^## \?//p' $(firstword $(MAKEFILE_LIST))

endif

## all                build ./runner and the fault library (the default)
## setup              install the Debian packages that are missing
## setup-GROUP        those of a group: vm, cross, ports, lab, bench, perftool, kernel, patches or package
## run                run the suites; ARGS="..." goes to the runner
## check              run the project's tests; TESTS="..." picks some
## check-faults       prove that each case fails on a broken kernel
## check-lab          test the page in a browser, and the recipes for ssh and LAVA
## fuzz               run the fuzzers, each for FUZZ_SECONDS
## check-newest       build with the 7.3 tree, and run what depends on the tree
## check-tools        test the tool_* suites against perf 6.12 and 7.3
## docs               write the man page and the lists of cases and bugs, in .build/docs
## lint               run the linters; FILES="..." picks some
## lint-perf-test     lint what the series adds to perf test, against 7.3
## checkpatch         run the checkpatch.pl of 7.3; FILES="..." picks some
## format             apply clang-format; FILES="..." picks some
## check-vm           run the catalogue in QEMU guests; GUESTS="..." picks some
## check-cross        compile for every architecture, and decode big-endian
## check-distros      build and run in Debian 13 and sid; DISTROS="..." picks some
## test-pmu           build the test PMU's module for this kernel, or that in KDIR
## lint-test-pmu      build and lint it against Debian's 6.12 and 7.3
## check-test-pmu     run its cases in a guest; SERIES=6.12 picks the older
## check-debug        the same, on a kernel that it builds with KASAN and lockdep
## check-race         explore with --race on that kernel, or IMAGE, for RACE_SECONDS
## guest-kernel       build a small kernel with the selftest's config
## check-config       prove that it can run every case that needs no hardware
## check-bisect       prove tools/bisect on a made-up history of a real kernel
## coverage           measure which lines of the perf core run; FUNCTION=NAME
## check-mutants      try mutants of the perf core; SAMPLE, SEED, FUNCTION or EXPLORE
## check-fixes        undo upstream fixes one at a time, and see each caught
## fix-patches        write our fixes for KERNEL_SRC to PATCHES=DIR; BUGS="..." picks some
## fixed-tree         make a copy of the tree with them, for use as KERNEL_SRC
## prove-fixes        see each bug's reproducer and cases fail without its fix, and pass with it
## reach-map          measure which cases run each function, for --diff
## perf-coverage      the lines of perf that the cases ARGS miss in PLACES
## check-upstream     measure which of perf's scripts the cases replace
## check-perf-fixes   undo past fixes of perf; check-perf-mutants tries mutants
## kernels-doc        write .build/docs/kernels.md from the results of check-vm
## soak               hunt for flakes: idle, loaded, with many jobs and in a guest
## bench              measure against perf test; SECTIONS="..." picks some
## install            install perf-runner; honours DESTDIR, and prefix or PREFIX
## uninstall          remove it again
## dist               make a source tarball
## deb                make a Debian package, and check it with lintian
## kselftest-install  put the runner in the selftests of KERNEL_SRC, and in its perf test
## patches            write the same as a series for KERNEL_SRC to PATCHES=DIR
## check-patches      apply that series to 7.3, and build and run each patch
## clean              remove what was built, but keep the cache
## distclean          remove the cache too
##
## O=DIR V=1 STATIC=1 SHARED=1 LENIENT=1 WERROR=1 CC=... CROSS_COMPILE=... KERNEL_SRC=DIR CACHE=DIR
## SUITES=DIR links in the private suites of DIR

# SPDX-License-Identifier: GPL-2.0-only
# Linters. Each leaves a stamp for each file, so only what changed runs again.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
SHELLCHECK ?= shellcheck
SPARSE ?= sparse
MYPY ?= mypy
FLAKE8 ?= flake8

LINT_DIRS := $(wildcard src tests fixtures tools .ci)
ALL_FILES := $(if $(filter lint format,$(GOALS)),$(shell find $(LINT_DIRS) -type f))
LINT_FILES := $(if $(FILES),$(patsubst ./%,%,$(patsubst $(CURDIR)/%,%,$(FILES))),$(ALL_FILES))
$(foreach name,$(FILES),$(if $(wildcard $(name)),,$(error FILES: there is no $(name))))

# The files that start with an interpreter line which matches $1.
scripts_of = $(if $(LINT_FILES),$(shell awk 'FNR == 1 && /^$(HASH)!.*$1/ { print FILENAME } \
	{ nextfile }' $(filter-out %.c %.h fixtures/fuzz/%,$(LINT_FILES)) /dev/null))
HASH := \#

# These need a kernel's headers for all but their format: see lint-test-pmu and lint-perf-test.
LINT_C := $(filter-out fixtures/test_pmu/% tools/packaging/%,$(filter %.c,$(LINT_FILES)))
LINT_HOST_C := $(filter-out %.bpf.c,$(LINT_C))
LINT_FORMAT := $(filter-out %.mod.c,$(filter %.c %.h,$(LINT_FILES)))
LINT_SHELL := $(sort $(filter %.sh %.bash,$(LINT_FILES)) $(call scripts_of,sh$$))
LINT_PYTHON := $(sort $(filter %.py,$(LINT_FILES)) $(call scripts_of,python))

stamps = $(patsubst %,$(BUILD)/lint/%.$1,$2)
stamp = @mkdir -p $(@D) && touch $@

.PHONY: lint lint-python format layers

lint: $(call stamps,format,$(LINT_FORMAT)) $(call stamps,shellcheck,$(LINT_SHELL)) \
	$(if $(LINT_PYTHON),lint-python) \
	$(if $(filter 1,$(WERROR)),,$(call stamps,warnings,$(LINT_HOST_C))) \
	$(call stamps,sparse,$(filter-out tests/harness/%,$(LINT_HOST_C))) \
	$(call stamps,tidy,$(LINT_C)) $(if $(FILES),,layers)

# Linting is slow and its parts are independent. A -j of the user's wins.
ifeq ($(GOALS)$(FILES),lint)
MAKEFLAGS += -j$(shell nproc) --keep-going --output-sync
endif

layers: $(call objects,$(MAIN_SRC) $(CORE_SRCS))
	$(call say,LAYERS,src)
	$(Q)tools/check-layers $(BUILD)/obj

format:
	$(Q)$(CLANG_FORMAT) -i $(LINT_FORMAT)

$(BUILD)/lint/%.format: % .clang-format
	$(Q)$(CLANG_FORMAT) --dry-run -Werror $<
	$(stamp)

$(BUILD)/lint/%.shellcheck: % $(filter %/lib.sh,$(ALL_FILES))
	$(call say,SHCHECK,$<)
	$(Q)$(SHELLCHECK) $<
	$(stamp)

# mypy keeps a cache of its own, and needs no stamps.
lint-python:
	$(call say,PYTHON,$(words $(LINT_PYTHON)) files)
	$(Q)$(FLAKE8) --max-line-length=120 $(LINT_PYTHON)
	$(if $(filter-out tests/%,$(LINT_PYTHON)),$(Q)MYPYPATH=tools:tools/measure/detection:tools/measure/perftool \
		$(MYPY) --strict --scripts-are-modules \
		--no-error-summary --cache-dir=$(BUILD)/lint/mypy-cache $(filter-out tests/%,$(LINT_PYTHON)))

# An object is rebuilt when a header changes, so it stands in for the headers.
$(BUILD)/lint/%.c.sparse: %.c $(BUILD)/obj/%.o tools/sparse
	$(call say,SPARSE,$<)
	$(Q)SPARSE='$(SPARSE)' tools/sparse $< -std=gnu11 -D_GNU_SOURCE \
		$(call cppflags_of,$<) $(TARGET_INCLUDES)
	$(stamp)

# With WERROR=1, the object itself is the proof.
$(BUILD)/lint/%.c.warnings: %.c $(BUILD)/obj/%.o
	$(Q)$(CC) $(call cflags_of,$<) -Werror -g0 -S -o /dev/null $<
	$(stamp)

# Even with --quiet it counts the warnings that it hid in system headers.
tidy = $(CLANG_TIDY) --quiet $< -- -fno-caret-diagnostics

$(BUILD)/lint/src/bpf/%.bpf.c.tidy: src/bpf/%.bpf.c $(BUILD)/skel/%.bpf.o .clang-tidy
	$(call say,TIDY,$<)
	$(Q)$(tidy) $(BPF_CFLAGS)
	$(stamp)

$(BUILD)/lint/%.c.tidy: %.c $(BUILD)/obj/%.o .clang-tidy
	$(call say,TIDY,$<)
	$(Q)$(tidy) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(call cppflags_of,$<)
	$(stamp)

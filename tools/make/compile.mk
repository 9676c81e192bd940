# SPDX-License-Identifier: GPL-2.0-only
# Objects, BPF skeletons and the runner.

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

skeletons = $(patsubst %.bpf.c,$(BUILD)/skel/%.skel.h,$(notdir $1))
GENERATED := $(KERNEL_HEADERS) $(call skeletons,$(BPF_SRCS)) $(CHOSEN_LIBS)

# The preprocessor flags of source file $1, for the compiler and the linters.
cppflags_of = $(if $(filter src/observe/libperf.c,$1),$(LIBPERF_CPPFLAGS)) $(OUR_CPPFLAGS) \
	$(if $(filter $(OUTSIDE_SRCS),$1),-DOUTSIDE_SUITE=true $(addprefix -I,$(OUTSIDE_DIRS)))
cflags_of = $(call cppflags_of,$1) $(BASE_CFLAGS) $(WARNINGS) $(FRAME_CFLAGS) \
	$(if $(filter $(WORKLOAD_SRCS) $(OUTSIDE_SRCS),$1),$(WORKLOAD_CFLAGS))

# Our own symbols go in .dynsym, where strip leaves them. --export-dynamic would
# take libc's too, and a static PIE then fails to link or to start.
exports = $(BUILD)/obj/$(subst /,-,$(@:$(BUILD)/%=%)).exports
define link
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	@$(NM) -gP --defined-only $(filter %.o,$^) | awk 'BEGIN { print "{" } \
		NF > 1 && $$1 !~ /\./ { print $$1 ";" } END { print "};" }' >$(exports)
	$(Q)$(CC) $(LINKAGE) $(BASE_LDFLAGS) -Wl,--dynamic-list=$(exports) -o $@ \
		$(filter %.o,$^) $(filter %.a,$^) $1 $(LIBS)
endef

# A sub-build in $(BUILD)/$1, which shares this one's kernel tree and cache.
variant = O=$(BUILD)/$1 CACHE=$(CACHE) KERNEL_SRC=$(KERNEL_SRC)

define compile
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(call cflags_of,$<) -MD -MP -c -o $@ $<
endef

$(BUILD)/obj/%.o: %.c $(BUILD)/flags | $(GENERATED)
	$(compile)

OUTSIDE_OBJS := $(OUTSIDE_SRCS:/%.c=$(BUILD)/obj/outside/%.o)
$(OUTSIDE_OBJS): $(BUILD)/obj/outside/%.o: /%.c $(BUILD)/flags \
		| $(GENERATED) $(call skeletons,$(OUTSIDE_BPF_SRCS))
	$(compile)

vpath %.bpf.c $(sort $(dir $(BPF_SRCS) $(OUTSIDE_BPF_SRCS)))
define compile_bpf
	$(call say,BPF,$<)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_CFLAGS) $1 $(addprefix -I,$(OUTSIDE_DIRS)) -MD -MP -c -o $@ $<
	$(Q)$(LLVM_STRIP) --strip-debug $@
endef

$(BUILD)/skel/%.bpf.o: %.bpf.c $(BUILD)/flags | $(KERNEL_HEADERS)
	$(call compile_bpf)

$(BUILD)/skel/%.host.o: %.bpf.c $(BUILD)/flags | $(KERNEL_HEADERS)
	$(call compile_bpf,-target $(BPF_HOST_TARGET))

# An earlier build may remember a program where it no longer is.
%.bpf.c: ;

ifeq ($(filter bpf,$(LEFT_OUT)),)
READABLE_BPF := $(if $(filter $(BPF_TARGET),$(BPF_HOST_TARGET)),bpf,host)
$(BUILD)/skel/%.skel.h: $(BUILD)/skel/%.$(READABLE_BPF).o $(BUILD)/skel/%.bpf.o
	$(call say,SKEL,$@)
	$(Q)BPFTOOL='$(BPFTOOL)' tools/make/bpf-skeleton $*_bpf $+ >$@
else
$(BUILD)/skel/%.skel.h: %.bpf.c $(BUILD)/flags
	$(call say,SKEL,$@)
	@mkdir -p $(@D)
	$(Q)tools/make/hollow-skeleton $*_bpf $< >$@
endif

# Removing a source file makes nothing newer, but must still relink.
LINKED_SRCS := $(CORE_SRCS) $(CASE_SRCS) $(SPECIMEN_SRCS) $(FAULT_SRCS)
$(BUILD)/obj/list: FORCE $(CHOSEN_LIBS)
	$(call remember,$(LINKED_SRCS))

$(BUILD)/obj/linkage: FORCE
	$(call remember,$(RUNNER_LINKAGE))

$(BUILD)/obj/outside-list: FORCE
	$(call remember,$(OUTSIDE_SRCS))

CORE := $(call objects,$(CORE_SRCS)) $(KERNEL_LIBS) $(BUILD)/obj/list $(CHOSEN_LIBS)

# Tests and guests need both kinds, whichever STATIC asks for.
$(RUNNER): $(BUILD)/obj/linkage
$(RUNNER): private LINKAGE := $(RUNNER_LINKAGE)
$(BUILD)/runner-static: private LINKAGE := $(STATIC_LINKAGE)
$(RUNNER) $(BUILD)/runner-static $(BUILD)/runner-dynamic: \
		$(call objects,$(MAIN_SRC) $(CASE_SRCS)) $(CORE) \
		$(OUTSIDE_OBJS) $(BUILD)/obj/outside-list
	$(call link)
	$(Q)tools/make/check-clashes $(abspath $@)

.PHONY: objects
objects: $(call objects,$(wildcard $(MAIN_SRC)) $(CASE_SRCS)) $(CORE) $(GENERATED)

-include $(shell find $(addprefix $(BUILD)/,obj pic skel libperf fuzz/obj) -type f -name '*.d' 2>/dev/null)

# SPDX-License-Identifier: GPL-2.0-only
# A new source file needs no entry here.

# With O=, the harness would run a TEST_PROGS script away from the program.
TEST_GEN_PROGS := perf_runner.sh
TEST_GEN_PROGS_EXTENDED := perf-runner

# The test PMU is built for this tree's kernel once that has been, or for KDIR's.
KDIR ?= $(patsubst %/,%,$(dir $(firstword $(wildcard $(addsuffix /Module.symvers, \
	$(KBUILD_OUTPUT) $(O) $(abspath ../../../..))))))
ifneq ($(KDIR),)
export KDIR
TEST_GEN_MODS_DIR := test_pmu
endif

CFLAGS += -std=gnu11 -O2 -g -fPIE -fno-omit-frame-pointer -D_FILE_OFFSET_BITS=64
EXTRA_CLEAN = $(BUILD)
OVERRIDE_TARGETS := 1

include ../lib.mk
include ../../../scripts/Makefile.arch

TOOLS := $(abspath ../../..)
BUILD := $(abspath $(OUTPUT))/build
# "make kselftest" exports a relative srctree.
TOOLS_MAKE = $(MAKE) -s O= srctree=$(abspath $(TOOLS)/..)

# These ask the target's compiler, so USERCFLAGS and USERLDFLAGS can name a sysroot.
cc-option = $(shell $(CC) -Werror $1 -E - </dev/null >/dev/null 2>&1 && echo $1)
links = $(shell echo 'int main(void) { return 0; }' | $1 $(addprefix -include ,$2) \
	-x c - -o /dev/null $3 >/dev/null 2>&1 && echo y)
have = $(call links,$(CC) $(CFLAGS) $(LDFLAGS),$1,$2)
required = $(if $(call have,$2,-l$1),$(eval LDLIBS += -l$1),$(eval MISSING += lib$1))
# Without an optional part, the cases that need it skip.
optional = $(if $(call have,$2,$3),$(eval LDLIBS += $3),$(eval LEFT_OUT += $1))

$(call optional,LIBDW,elfutils/libdw.h,-ldw)
$(call optional,LIBTRACEEVENT,traceevent/event-parse.h,-ltraceevent)
$(call optional,MINIZIP,minizip/zip.h,-lminizip)
$(call optional,SDT,sys/sdt.h)
$(call required,json-c,json-c/json.h)
$(call required,elf,libelf.h)
$(call required,z,zlib.h)
# A static libelf or libdw may need these.
LDLIBS += $(foreach lib,-lzstd -llzma -lbz2,$(if $(call have,,$(lib)),$(lib))) -lm -lpthread -ldl

# So that __u64 is long long everywhere.
CFLAGS += -D__SANE_USERSPACE_TYPES__
# A tail call would hide the line of a case from the failure of its helper.
RUNNER_CFLAGS = -Wall -Wextra -Isrc -Itests -I. -isystem $(BUILD)/include \
	-DRUNNER_VERSION='"@VERSION@"' $(addprefix -DWITHOUT_,$(LEFT_OUT)) \
	-fno-optimize-sibling-calls $(BACKCHAIN)
BACKCHAIN := $(call cc-option,-mbackchain)

OBJS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(shell find src $(wildcard tests) \
	-name '*.c' ! -name '*.bpf.c')))

# Cases look for a workload's functions by name, and in call order.
$(BUILD)/src/workloads/%.o: private RUNNER_CFLAGS += $(WORKLOAD_CFLAGS)
WORKLOAD_CFLAGS := -fno-unroll-loops $(call cc-option,-mno-omit-leaf-frame-pointer) \
	$(call cc-option,-fno-ipa-icf -fno-ipa-cp -fno-ipa-sra -fno-partial-inlining \
		-fno-reorder-blocks-and-partition)

# tools/include would shadow libc's headers, so the runner sees only these.
HEADERS := $(addprefix $(BUILD)/include/,linux/perf_event.h asm/perf_regs.h \
	linux/bpf.h linux/bpf_common.h linux/btf.h)

$(BUILD)/include/linux/%.h: $(TOOLS)/../include/uapi/linux/%.h
	$(Q)mkdir -p $(@D) && cp $< $@

$(BUILD)/include/linux/%.h: $(TOOLS)/include/uapi/linux/%.h
	$(Q)mkdir -p $(@D) && cp $< $@

$(BUILD)/include/asm/perf_regs.h: $(wildcard $(TOOLS)/arch/$(SRCARCH)/include/uapi/asm/perf_regs.h)
	$(Q)mkdir -p $(@D) && cat $^ /dev/null >$@

# Not libapi as a whole, since its tracing_path.c mounts tracefs unasked.
LIBPERF_OBJS := $(patsubst $(TOOLS)/lib/%.c,$(BUILD)/lib/%.o,$(wildcard $(addprefix \
	$(TOOLS)/lib/,perf/*.c zalloc.c api/debug.c api/fd/array.c api/fs/fs.c)))
LIBPERF_INCLUDES := $(addprefix -isystem $(TOOLS)/,lib/perf/include lib lib/api include \
	arch/$(SRCARCH)/include arch/$(SRCARCH)/include/uapi include/uapi)
LIBS := $(BUILD)/libperf.a $(BUILD)/libbpf/libbpf.a

$(BUILD)/src/observe/libperf.o: private RUNNER_CFLAGS += $(LIBPERF_INCLUDES)

$(BUILD)/lib/%.o: $(TOOLS)/lib/%.c | $(HEADERS)
	$(call msg,CC,libperf,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) -isystem $(BUILD)/include $(LIBPERF_INCLUDES) $(CFLAGS) -fno-strict-aliasing \
		-MD -MP -c -o $@ $<

$(BUILD)/libperf.a: $(LIBPERF_OBJS)
	$(Q)$(RM) $@ && $(AR) rcs $@ $^

# CC has the target already. libbpf would add gcc's sysroot, which may be the host's.
$(BUILD)/libbpf/libbpf.a: $(wildcard $(TOOLS)/lib/bpf/*.[ch])
	$(call msg,MAKE,,$@)
	$(Q)mkdir -p $(@D)
	+$(Q)CFLAGS= $(TOOLS_MAKE) -C $(TOOLS)/lib/bpf OUTPUT=$(@D)/ DESTDIR=$(BUILD) prefix= \
		CC='$(CC)' CLANG_CROSS_FLAGS= EXTRA_CFLAGS='-w -O2 -fPIE $(USERCFLAGS)' $@ install_headers

# BPF programs take clang, and a bpftool for the host.
CLANG ?= clang
HOSTCC ?= $(if $(LLVM),$(CLANG),gcc)
BPFTOOL ?= $(BUILD)/bpftool/bootstrap/bpftool
OWN_BPFTOOL := $(filter $(BUILD)/%,$(BPFTOOL))
HAVE_BPF := $(and $(shell command -v $(CLANG)),$(if $(OWN_BPFTOOL),$(call links,$(HOSTCC), \
	libelf.h openssl/evp.h,-lelf -lz -lcrypto),$(shell command -v $(BPFTOOL))))
LEFT_OUT += $(if $(HAVE_BPF),,BPF)
SKELETONS := $(patsubst src/bpf/%.bpf.c,$(BUILD)/include/%.skel.h,$(wildcard src/bpf/*.bpf.c))
# clang has no system headers for BPF, so it borrows the target's.
BPF_CFLAGS = -O2 -g -Wall -D__linux__ -D__TARGET_ARCH_$(SRCARCH) $(BPF_DEFINES_$(SRCARCH)) \
	--target=bpf$(if $(filter 4321,$(shell echo __BYTE_ORDER__ | $(CC) -E -P -)),eb,el) \
	-Isrc -isystem $(BUILD)/include $(shell LC_ALL=C $(CC) $(CFLAGS) -v -E - </dev/null 2>&1 | \
		sed -n '/<...> search starts/,/^End of search/s/^ /-idirafter /p')
BPF_DEFINES_powerpc := -D__powerpc64__
BPF_DEFINES_riscv := -D__riscv_xlen=64
BPF_DEFINES_s390 := -D__s390x__
$(OBJS): | $(SKELETONS)
ifneq ($(HAVE_BPF),)
$(OWN_BPFTOOL):
	$(call msg,MAKE,host,$@)
	$(Q)mkdir -p $(BUILD)/bpftool
	+$(Q)CFLAGS= LDFLAGS= $(TOOLS_MAKE) -C $(TOOLS)/bpf/bpftool OUTPUT=$(BUILD)/bpftool/ ARCH= \
		CROSS_COMPILE= CC='$(HOSTCC)' EXTRA_CFLAGS=-w bootstrap
$(BUILD)/include/%.skel.h: src/bpf/%.bpf.c $(wildcard src/bpf/*.h) | $(HEADERS) $(LIBS) $(OWN_BPFTOOL)
	$(call msg,BPF,,$@)
	$(Q)$(CLANG) $(BPF_CFLAGS) -c -o $(BUILD)/$*.bpf.o $<
	$(Q)$(BPFTOOL) gen object $(BUILD)/$*.linked.o $(BUILD)/$*.bpf.o
	$(Q)$(BPFTOOL) gen skeleton $(BUILD)/$*.linked.o name $*_bpf >$@
else
$(BUILD)/include/%.skel.h: src/bpf/%.bpf.c | $(HEADERS)
	$(Q)./hollow-skeleton.sh $*_bpf $< >$@
endif

# The assembler may include a file that lies beside the source.
.SECONDEXPANSION:
$(BUILD)/%.o: %.c $$(wildcard $$(addprefix $$(dir $$*)*.,txt in inc)) $(BUILD)/left-out \
		| $(HEADERS) $(LIBS)
	$(call msg,CC,,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(RUNNER_CFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/src/run/plan/xfail_shipped.o: known-failures.txt

$(BUILD)/left-out: FORCE
	$(Q)mkdir -p $(@D)
	$(Q)echo $(LEFT_OUT) | cmp -s - $@ || echo $(LEFT_OUT) | tee $@ | \
		sed -n 's/..*/perf_runner: some cases will skip, for lack of &/p' >&2

all: $(if $(MISSING),,$(OBJS))

# Exported symbols outlast strip, and cases resolve their own. perf's cache does not
# list a short build id, and lld would map a page of the file twice.
RUNNER_LDFLAGS = $(if $(filter -static,$(LDFLAGS)),,-pie -rdynamic) -Wl,-z,now,--as-needed \
	-Wl,--build-id=sha1 $(if $(findstring LLD,$(shell $(CC) $(LDFLAGS) -Wl,--version 2>&1)), \
	$(LLD_FLAGS))
LLD_FLAGS := -Wl,-z,separate-loadable-segments
ifeq ($(MISSING),)
$(OUTPUT)/perf-runner: $(OBJS) $(LIBS)
	$(call msg,LINK,,$@)
	$(Q)$(CC) $(RUNNER_LDFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
else
# The other selftests must still build. Its date is old, so that it is replaced.
$(OUTPUT)/perf-runner: FORCE
	@echo 'perf_runner: its cases will skip, for lack of $(MISSING)' >&2
	$(Q)$(RM) $@
	$(Q)printf '#!/bin/sh\necho "1..0 # SKIP the build lacked %s"\nexit 4\n' '$(MISSING)' >$@
	$(Q)chmod +x $@ && touch -d @1 $@
endif
$(OUTPUT)/perf_runner.sh: perf_runner.in
	$(Q)sed 's|@TREES@|$(abspath $(O) $(KBUILD_OUTPUT) $(top_srcdir))|' $< >$@ && chmod +x $@

.PHONY: FORCE
.SECONDARY: $(HEADERS)
.DELETE_ON_ERROR:

-include $(OBJS:.o=.d) $(LIBPERF_OBJS:.o=.d)

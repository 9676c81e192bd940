# SPDX-License-Identifier: GPL-2.0-only
# Compilers, flags and system libraries.

ifneq ($(filter default undefined,$(origin CC)),)
CC := $(CROSS_COMPILE)gcc
endif
ifneq ($(filter default undefined,$(origin AR)),)
AR := $(CROSS_COMPILE)ar
endif
NM ?= $(CROSS_COMPILE)nm
CLANG ?= clang
LLVM_STRIP ?= llvm-strip
# Debian keeps it in sbin, which an ordinary user's PATH lacks.
BPFTOOL ?= $(or $(shell PATH="$$PATH:/usr/sbin" command -v bpftool),bpftool)
BPFTOOL := $(BPFTOOL)
PKG_CONFIG ?= pkg-config

MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
# Its directory in the kernel's tree.
SRCARCH := $(shell echo $(MACHINE) | sed -E 's/-.*//; s/^(x86_64|i.86)$$/x86/; s/^arm.*/arm/; \
	s/^aarch64.*/arm64/; s/^ppc/powerpc/; s/^hppa/parisc/; \
	s/^(powerpc|s390|riscv|mips|sparc|loongarch|parisc|sh|microblaze|arc).*/\1/')
CC_IS_CLANG := $(findstring clang,$(shell $(CC) --version 2>/dev/null))

# SYSROOT holds a cross build's libraries. Without a libc, the compiler's is used.
ifneq ($(SYSROOT),)
SYSROOT_MODULES := $(shell find $(SYSROOT)/ -maxdepth 5 -type d -name pkgconfig | sort)
SYSROOT_INCLUDES := $(wildcard $(SYSROOT)/include $(addprefix $(SYSROOT)/usr/include/, \
	. $(shell $(CC) -print-multiarch 2>/dev/null)))
SYSROOT_FLAGS := $(if $(wildcard $(SYSROOT_INCLUDES:=/stdio.h)),--sysroot=$(SYSROOT)) \
	$(foreach dir,$(dir $(SYSROOT_MODULES)),-B$(dir) -L$(dir)) $(addprefix -isystem ,$(SYSROOT_INCLUDES))
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(subst $() ,:,$(SYSROOT_MODULES)) $(PKG_CONFIG)
endif

# Those of these flags that the compiler takes.
supported = $(foreach flag,$1,$(shell $(CC) -Werror $(flag) -E - </dev/null >/dev/null 2>&1 && echo $(flag)))
# bpfel or bpfeb, for the machine that compiler $1 builds for.
bpf_target = bpf$(if $(filter 4321,$(shell echo __BYTE_ORDER__ | $1 -E -P - 2>/dev/null)),eb,el)
BPF_TARGET := $(call bpf_target,$(CC))
BPF_HOST_TARGET := $(call bpf_target,$(CLANG))

WANTED_PACKAGES := $(filter-out $(if $(filter 1,$(KERNEL_LIBBPF)),libbpf), \
	$(shell awk '/^[a-z]/ { print $$1 }' tools/make/libraries.txt))
PREREQUISITES := CC='$(CC) $(SYSROOT_FLAGS)' CLANG='$(CLANG)' LLVM_STRIP='$(LLVM_STRIP)' \
	BPFTOOL='$(BPFTOOL)' PKG_CONFIG='$(PKG_CONFIG)' LENIENT='$(LENIENT)' \
	tools/make/prerequisites $(WANTED_PACKAGES)
# The optional parts that are missing. The source sees each as WITHOUT_PART.
LEFT_OUT := $(if $(filter 1,$(LENIENT)),$(sort $(shell $(PREREQUISITES) 2>/dev/null)))
PACKAGES := $(filter-out $(LEFT_OUT),$(WANTED_PACKAGES))
pkg_config = $(shell $(PKG_CONFIG) $1 $(PACKAGES) 2>/dev/null)
PACKAGE_CPPFLAGS := $(patsubst -I%,-isystem %,$(call pkg_config,--cflags))
PACKAGE_LIBS := $(call pkg_config,$(if $(filter 1,$(SHARED)),,--static) --libs-only-l)

LIBC_LIBS := -lm -lpthread -ldl
CHOSEN_LIBS := $(BUILD)/obj/libraries
LIBS = -Wl,--start-group $(shell cat $(CHOSEN_LIBS)) -Wl,--end-group $(LIBC_LIBS) $(LDLIBS)

ifeq ($(SANITIZE),1)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
endif

CFLAGS ?= -O2 -g
# A newer compiler or library must not stop a user's build. CI sets WERROR=1.
WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)
# So that off_t and __u64 are long long on 32 bits and POWER too.
WIDE_TYPES := -D_FILE_OFFSET_BITS=64 $(if $(filter powerpc mips alpha,$(SRCARCH)),-D__SANE_USERSPACE_TYPES__)
# The selftests' lib.mk adds a _GNU_SOURCE of another value to an exported CFLAGS.
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE $(WIDE_TYPES) -fPIE $(SYSROOT_FLAGS) \
	$(filter-out -D_GNU_SOURCE=%,$(CPPFLAGS) $(CFLAGS) -fno-omit-frame-pointer $(SANITIZERS) \
		$(EXTRA_CFLAGS))
OUR_CPPFLAGS := -Isrc -Ifixtures -Itests -isystem $(BUILD)/include \
	-isystem $(BUILD)/skel $(PACKAGE_CPPFLAGS) -DRUNNER_VERSION='"$(VERSION)"' \
	$(if $(filter 1,$(NO_PORT)),-DNO_PORT)$(if $(LEFT_OUT), \
		$(addprefix -DWITHOUT_,$(shell echo $(LEFT_OUT) | tr a-z A-Z)))

# A tail call would hide the line of a case from the failure of its helper.
# s390 has a chain of frames only with -mbackchain.
FRAME_CFLAGS := -fno-optimize-sibling-calls $(call supported,-mbackchain)
# Cases look for a workload's functions by name, and in call order, and
# for the one instruction that does a loop's work.
WORKLOAD_CFLAGS := $(call supported,-mno-omit-leaf-frame-pointer) -fno-sanitize=all -fno-unroll-loops
ifeq ($(CC_IS_CLANG),)
WORKLOAD_CFLAGS += -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra -fno-partial-inlining \
	-fno-reorder-blocks-and-partition
endif

# perf's cache does not list a short build id, such as lld's default.
BASE_LDFLAGS := $(SYSROOT_FLAGS) $(SANITIZERS) -Wl,-z,now,-z,relro \
	-Wl,--as-needed $(LDFLAGS) $(EXTRA_LDFLAGS) -Wl,--build-id=sha1
# lld would map a page of the file twice. The kernel may then raise the wrong copy
# of a uprobe's semaphore, and perf's libdw unwinder misplaces the code.
ifneq ($(findstring LLD,$(shell $(CC) $(BASE_LDFLAGS) -Wl,--version 2>/dev/null)),)
BASE_LDFLAGS += -Wl,-z,separate-loadable-segments
endif
LINKAGE := -pie
# libtraceevent refers to dlopen() for its plugins, which we never load. Only
# some architectures' libc can start a static PIE.
STATIC_LINKAGE := -static$(if $(filter /%,$(shell $(CC) -print-file-name=rcrt1.o 2>/dev/null)),-pie) \
	-Wl,--wrap=dlopen,--defsym=__wrap_dlopen=abort
RUNNER_LINKAGE := $(if $(filter 1,$(STATIC)),$(STATIC_LINKAGE),$(LINKAGE))

# clang has no system headers for BPF, so it borrows the target's.
TARGET_INCLUDES = $(shell LC_ALL=C $(CC) $(SYSROOT_FLAGS) -v -E - </dev/null 2>&1 | \
	sed -n '/<...> search starts/,/^End of search/s/^ /-idirafter /p')
# Those of the 64-bit kernel, by which the headers lay out the registers.
BPF_DEFINES_powerpc := -D__powerpc64__
BPF_DEFINES_riscv := -D__riscv_xlen=64
BPF_DEFINES_s390 := -D__s390x__
BPF_CFLAGS = -target $(BPF_TARGET) -O2 -g -Wall $(filter -Werror,$(WARNINGS)) -D__linux__ \
	$(if $(filter x86 arm64 powerpc riscv s390,$(SRCARCH)),-D__TARGET_ARCH_$(SRCARCH)) \
	$(BPF_DEFINES_$(SRCARCH)) -Isrc -Ifixtures -isystem $(BUILD)/include \
	$(TARGET_INCLUDES)

quote = '$(subst ','\'',$1)'
# Writes $1 to the target only if that changes it, so that others may depend on it.
remember = @mkdir -p $(@D); echo $(call quote,$1) | cmp -s - $@ || echo $(call quote,$1) >$@

SETTINGS = $(CC) $(CLANG) $(BPFTOOL) $(BASE_CFLAGS) $(WARNINGS) $(OUR_CPPFLAGS) \
	$(FRAME_CFLAGS) $(WORKLOAD_CFLAGS) $(BASE_LDFLAGS) $(LDLIBS) $(SHARED) $(PACKAGES) $(abspath $(KERNEL_SRC))
$(BUILD)/flags: FORCE | $(BUILD)/prerequisites
	$(call remember,$(SETTINGS))

$(CHOSEN_LIBS): tools/make/choose-libraries $(BUILD)/flags
	@mkdir -p $(@D)
	$(Q)CC='$(CC) $(SYSROOT_FLAGS) $(LDFLAGS)' LIBC_LIBS='$(LIBC_LIBS)' SHARED='$(SHARED)' $< \
		$(call pkg_config,--libs-only-L) $(sort $(filter-out $(LIBC_LIBS),$(PACKAGE_LIBS))) >$@

$(BUILD)/prerequisites: tools/make/prerequisites tools/make/libraries.txt
	$(Q)$(PREREQUISITES) $(NEEDED_TARBALL) >/dev/null
	@mkdir -p $(@D) && touch $@

# SPDX-License-Identifier: GPL-2.0-only
# What comes from a kernel tree: libperf and two uapi headers.

KERNEL_TARBALL ?= /usr/src/linux-source-6.12.tar.xz
DEFAULT_TREE := $(CACHE)/linux
USER_TREE := $(KERNEL_SRC)

ifeq ($(USER_TREE),)
override KERNEL_SRC := $(DEFAULT_TREE)
KERNEL_STAMP := $(KERNEL_SRC)/unpacked.mk
NEEDED_TARBALL := $(if $(wildcard $(KERNEL_STAMP)),,$(KERNEL_TARBALL))

# Having made an included file, make starts again and finds the sources.
include $(KERNEL_STAMP)
$(KERNEL_STAMP): | $(BUILD)/prerequisites
	$(call say,UNPACK,$(KERNEL_TARBALL))
	$(Q)tools/unpack-kernel $(KERNEL_TARBALL) $(KERNEL_SRC)
else
KERNEL_PROBLEM := $(shell tools/make/check-kernel-tree '$(KERNEL_SRC)' 2>&1)
ifneq ($(KERNEL_PROBLEM),)
$(error $(KERNEL_PROBLEM))
endif
endif

KERNEL_TOOLS := $(KERNEL_SRC)/tools

# Newer trees read sysfs through api/fs/fs.c. The rest of libapi stays out, since
# api/fs/tracing_path.c mounts tracefs unasked.
LIBPERF_SRCS := $(call find,$(KERNEL_TOOLS)/lib/perf/*.c) \
	$(addprefix $(KERNEL_TOOLS)/lib/,zalloc.c api/debug.c api/fd/array.c api/fs/fs.c)
LIBPERF_OBJS := $(LIBPERF_SRCS:$(KERNEL_TOOLS)/lib/%.c=$(BUILD)/libperf/%.o)
LIBPERF_CPPFLAGS := -isystem $(BUILD)/include $(addprefix -isystem $(KERNEL_TOOLS)/,lib/perf/include lib lib/api \
	include arch/$(SRCARCH)/include arch/$(SRCARCH)/include/uapi include/uapi)
KERNEL_LIBS := $(BUILD)/libperf.a

$(BUILD)/libperf/%.o: $(KERNEL_TOOLS)/lib/%.c $(BUILD)/flags $(BUILD)/include/linux/perf_event.h
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LIBPERF_CPPFLAGS) $(BASE_CFLAGS) -fno-strict-aliasing -MD -MP -c -o $@ $<

$(BUILD)/libperf.a: $(LIBPERF_OBJS)
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

# The tree's tools/include would shadow libc's headers. Our files see only
# these, so that they and libperf agree on struct perf_event_attr.
KERNEL_HEADERS := $(BUILD)/include/linux/perf_event.h $(BUILD)/include/asm/perf_regs.h

# The author of a new attr bit changes this one, and the copy under tools/ lags.
PERF_EVENT_H := $(firstword $(wildcard $(KERNEL_SRC)/include/uapi/linux/perf_event.h) \
	$(KERNEL_TOOLS)/include/uapi/linux/perf_event.h)

$(BUILD)/include/linux/perf_event.h: $(PERF_EVENT_H) $(BUILD)/flags
	$(Q)install -D -m 644 $< $@

$(BUILD)/include/linux/%.h: $(KERNEL_TOOLS)/include/uapi/linux/%.h $(BUILD)/flags
	$(Q)install -D -m 644 $< $@

# It is empty for an architecture that cannot sample registers.
$(BUILD)/include/asm/perf_regs.h: $(wildcard $(KERNEL_TOOLS)/arch/$(SRCARCH)/include/uapi/asm/perf_regs.h) \
		$(BUILD)/flags
	$(Q)install -D -m 644 $(or $(filter %.h,$^),/dev/null) $@

# KERNEL_LIBBPF=1 takes libbpf from the tree too. BPF programs must be compiled
# against the headers of the libbpf that loads them.
ifeq ($(KERNEL_LIBBPF),1)
LIBBPF := $(BUILD)/libbpf/libbpf.a
KERNEL_LIBS += $(LIBBPF)
KERNEL_HEADERS += $(LIBBPF) $(patsubst %,$(BUILD)/include/linux/%.h,bpf bpf_common btf)

# Its makefile adds -Werror after our flags, and only -w outranks that.
$(LIBBPF): $(wildcard $(KERNEL_TOOLS)/lib/bpf/*.[ch]) $(BUILD)/flags
	$(call say,MAKE,$@)
	@mkdir -p $(@D)
	$(Q)$(MAKE) $(if $(Q),-s) -C $(KERNEL_TOOLS)/lib/bpf O= OUTPUT=$(abspath $(@D))/ \
		DESTDIR=$(abspath $(BUILD)) prefix= CC='$(CC)' AR='$(AR)' \
		EXTRA_CFLAGS='-w $(SYSROOT_FLAGS) -fPIE $(CFLAGS) $(EXTRA_CFLAGS)' \
		$(abspath $@) install_headers
	@touch $@
endif

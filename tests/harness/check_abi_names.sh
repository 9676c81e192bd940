#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each name of the kernel's perf_event.h is used by a case, or has a reason.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

HEADER=$KERNEL_SRC/tools/include/uapi/linux/perf_event.h
set -f

# The constants, and the fields of the attr and of the control page.
names_in() {
	cpp -w -fpreprocessed -dD -P "$1" >bare
	grep -oE '\bPERF_[A-Z0-9_]*[A-Z0-9]\b' bare
	sed -nE '/^struct perf_event_(attr|mmap_page) \{/,/^\};/p' bare |
		grep -oE '\b[a-z][a-z_0-9]* *(:|;|\[)' | tr -d ' :;['
}

# That the decoder or a fault knows a name does not show that a case checks it.
words_of_cases() {
	(cd "$SRCDIR" && grep -rhoE '\w+' tests/kernel tests/explore src/case src/subject src/observe \
		--exclude='decode.*' --exclude='attr_names.*' --exclude='transcript*') | sed 's/^PERF_//' | sort -u
}

# Globs for the names that no case uses, without PERF_, and why.
excused() {
	sed 's/#.*//' <<-'END'
		*_MAX *_SHIFT *_MASK *_UNKNOWN ATTR_SIZE_VER* MAX_* compat_version cap_bit0 cap_____res RECORD_MISC_EXT_RESERVED # Bounds, defaults and reserved values
		kprobe_func uprobe_path probe_offset # Other names of config1 and config2
		AUX_FLAG_PARTIAL AUX_FLAG_COLLISION AUX_FLAG_CORESIGHT_* config[34] # Only a vendor's driver gives them a meaning
		MEM_* TXN_* RECORD_LOST_SAMPLES # Only PEBS, IBS and their like fill these
		BR_* SAMPLE_BRANCH_* # Branch types and filters beyond those of the hardware suite
		COUNT_HW_* TYPE_RAW # Only cycles and instructions have a known count. Other events are opened by number, or from sysfs
		CONTEXT_GUEST* CONTEXT_HV RECORD_MISC_GUEST_* RECORD_MISC_HYPERVISOR exclude_host exclude_guest # They need a guest or hypervisor of the case's own
		COUNT_SW_ALIGNMENT_FAULTS COUNT_SW_EMULATION_FAULTS # A 64-bit task on x86-64 or arm64 cannot cause these at will
		RECORD_MISC_FORK_EXEC RECORD_MISC_PROC_MAP_PARSE_TIMEOUT # Only the perf tool writes these
		comm_exec # It only asks whether the kernel marks execs
		RECORD_KSYMBOL_TYPE_OOL # No case has been written: it comes when ftrace or a kprobe takes a new page
	END
}

unexplained() {
	words_of_cases >used
	patterns=$(excused)
	names_in "$1" | sed 's/^PERF_//' | sort -u | grep -vixFf used | while read -r unused; do
		for pattern in $patterns; do
			# shellcheck disable=SC2254 # It is a glob.
			case $unused in $pattern) continue 2 ;; esac
		done
		echo "$unused"
	done
}

all_are_explained() {
	unexplained "$HEADER" >names
	expect_empty names
}

new_names_are_noticed() {
	sed 's/^struct perf_event_attr {/enum { PERF_SAMPLE_NOVELTY };\n&\n__u64 novel_bit : 1;/' \
		"$HEADER" >newer.h
	unexplained newer.h >names
	expect_match '^SAMPLE_NOVELTY$' names
	expect_match '^novel_bit$' names
}

check "each name in the header is used or explained" all_are_explained
check "a new constant or field is noticed" new_names_are_noticed
finish

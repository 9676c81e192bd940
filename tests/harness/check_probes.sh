#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A kernel that has a feature and refuses it must fail. Only one that shows no
# other sign of the feature may skip.
# shellcheck source=tests/harness/lib.sh
. "$SRCDIR/tests/harness/lib.sh"

PMUS=/sys/bus/event_source/devices

# verdict EXPECTED FAULT CASE [COMMANDS]: they change a private mount namespace.
verdict() {
	unshare -m true 2>/dev/null || skip "making this machine needs root"
	run unshare -m sh -ec "${4-:}"'; exec "$@"' sh \
		env LD_PRELOAD="$BUILD/libfaults.so" PERF_FAULT="$2" "$RUNNER" "$3"
	cat out err >both
	expect_match ": $1" both
}

# refused FAULT CASE [COMMANDS]: they hide the other sign of the feature.
refused() {
	run "$RUNNER" "$2"
	! grep ': Skip' out err || skip "$2 cannot run here"
	expect_status 0
	verdict FAILED "refuse:$1" "$2"
	[ -z "${3-}" ] || verdict Skip "refuse:$1" "$2" "$3"
}

by_btf() {
	[ -f /sys/kernel/btf/vmlinux ] || skip "no BTF"
	refused "$@" 'mount -t tmpfs none /sys/kernel/btf'
}

by_privilege() {
	case $(grep Seccomp: /proc/self/status)$(cat /proc/self/attr/current 2>/dev/null) in
	*0 | *0unconfined) ;;
	*) skip "a policy may refuse root here" ;;
	esac
	! bpftool prog 2>/dev/null | grep -qw lsm || skip "BPF may refuse root here"
	refused "$@" 'set -- setpriv --bounding-set -sys_admin "$@"'
}

# on_pmu EXPECTED FAULT CASE CPU-FLAGS [FILE=TEXT...]: those of a PMU "cpu".
on_pmu() {
	[ "$(uname -m)" = x86_64 ] || skip "this PMU is x86's"
	expected=$1 fault=$2 name=$3
	echo "flags : fpu $4 lm" >cpuinfo
	shift 4
	rm -rf pmus
	for file in ../software/type=1 "$@"; do
		path=$(realpath -m "pmus/cpu/${file%%=*}")
		mkdir -p "${path%/*}"
		echo "${file#*=}" >"$path"
	done
	verdict "$expected" "pmu:$fault" "$name" \
		"mount --bind pmus $PMUS; mount --bind cpuinfo /proc/cpuinfo"
}

missing_pmu() {
	on_pmu FAILED plain hardware.cycles arch_perfmon
	on_pmu FAILED plain hardware.cycles perfctr_core
	on_pmu Skip plain hardware.cycles 'arch_perfmon hypervisor'
}

missing_event() {
	on_pmu FAILED no-events hardware.cycles apic type=4 events/cpu-cycles=config=0x3c
	on_pmu Skip no-events hardware.cycles apic type=4
}

missing_interrupt() {
	on_pmu FAILED no-interrupt hardware.precision apic type=4
	on_pmu Skip no-interrupt hardware.precision '' type=4
}

missing_precision() {
	on_pmu FAILED plain hardware.precision apic type=4 caps/max_precise=2
	on_pmu Ok plain hardware.precision apic type=4 caps/max_precise=0
	grep -q GenuineIntel /proc/cpuinfo || return 0
	on_pmu FAILED plain record.registers_hardware apic type=4 caps/max_precise=2
	on_pmu Skip plain record.registers_hardware apic type=4 caps/max_precise=0
}

missing_branches() {
	on_pmu FAILED plain hardware.user_branches apic type=4 caps/branches=32
	on_pmu Skip plain hardware.user_branches apic type=4
	on_pmu Skip plain hardware.user_branches apic type=4 caps/branches=16 \
		events/branch-brs=event=0xc4
}

missing_user_read() {
	on_pmu FAILED plain hardware.user_read apic type=4 rdpmc=1
	on_pmu Skip plain hardware.user_read apic type=4 rdpmc=0
}

big_little() {
	set -- apic type=8 events/cpu_cycles=config=0x11 events/inst_retired=config=8 \
		../little/type=9 ../little/cpus=1023
	on_pmu Ok unnamed hardware.precision "$@"
	on_pmu FAILED no-events hardware.precision "$@"
}

check "deferred call chains, by the size of the attr" refused deferred deferred.chains
check "BPF programs, by the PMUs of probes" refused bpf profile.kernel_only "mount -t tmpfs none $PMUS"
check "breakpoints, by BTF" by_btf breakpoints breakpoint.write
check "cgroups in samples, by BTF" by_btf cgroup-samples record.cgroup
check "kernel mode, for root" by_privilege kernel count.context_switches
check "namespace records, for root" by_privilege namespaces sideband.namespaces_fork
check "a PMU that the CPU announces" missing_pmu
check "an event that the PMU lists" missing_event
check "sampling, with an APIC" missing_interrupt
check "the precision in sysfs" missing_precision
check "the branch stack in sysfs" missing_branches
check "rdpmc, where it is on" missing_user_read
check "a guest may refuse cache events with ENXIO" on_pmu Ok plain hardware.cache_events apic type=4
check "big.LITTLE before 6.6" big_little
finish

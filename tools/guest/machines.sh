# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# QEMU's machine for each architecture. Part of tools/vm.
# shellcheck disable=SC2034,SC2154 # tools/vm sets and uses the variables.

choose_machine() {
	local cpu=''

	qemu=qemu-system-$arch tty=ttyS0 boot_options=''
	case $arch in
	x86_64 | i386)
		# For cx16, see fixtures/reproducers/cmpxchg16b_flags.c.
		machine=pc cpu=qemu64,-cx16 elf_machine='X86-64|Intel 80386'
		[[ $arch == x86_64 ]] || cpu=qemu32 elf_machine='Intel 80386'
		# Or the first to want a random number would wait seconds for it.
		cpu+=,+rdrand
		# Otherwise the scheduler's clock stands still while a tick is late.
		boot_options=' tsc=reliable'
		# On a loaded host, the kernel can take its timer for broken, and panic.
		boot_options+=' no_timer_check'
		;;
	arm64)
		qemu=qemu-system-aarch64 tty=ttyAMA0 elf_machine=AArch64
		machine=virt,gic-version=$((cpus > 8 ? 3 : 2))
		# Only with -icount does the emulated PMU count instructions.
		: "${emulation:=-accel tcg -cpu cortex-a57 -icount shift=1}"
		;;
	ppc64le)
		qemu=qemu-system-ppc64 tty=hvc0 elf_machine=PowerPC64
		machine=pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off
		# By the host's clock, the timer that runs irq_work would be far too late.
		: "${emulation:=-accel tcg -cpu power9 -icount shift=1}"
		;;
	riscv64) machine=virt cpu=rv64 elf_machine=RISC-V ;;
	s390x) machine=s390-ccw-virtio cpu=max tty=ttysclp0 elf_machine='IBM S/390' ;;
	*) die "--arch is x86_64, arm64, i386, ppc64le, riscv64 or s390x, not '$arch'" ;;
	esac
	# With a thread for each CPU, guests have hung in text patching.
	: "${emulation:=-accel tcg,thread=single -cpu $cpu}"
	read -r triplet built_runner < <(awk -v arch="$arch" \
		'$1 == arch { print $3, "runner-" $5 }' "$tools/guest/arches.txt")
}

# attach_port CHARDEV NUMBER: where init looks for it. s390 has no 8250.
attach_port() {
	if [[ $arch == s390x ]]; then
		# On one bus, the kernel numbers them in order.
		(($2)) || args+=(-device virtio-serial-ccw)
		args+=(-device "virtconsole,chardev=$1")
	else
		args+=(-device "pci-serial,chardev=$1,addr=0x1$2")
	fi
}

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What tools/vm decides on the host. guest/check_launcher.sh boots real guests.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# The mock make ends a recursion that would otherwise fill the memory.
no_cross_compiler() {
	mkdir bin
	printf '#!/bin/sh\nexit 127\n' >bin/i686-linux-gnu-gcc
	printf '#!/bin/sh\n: >%s/nested\nexit 1\n' "$PWD" >bin/nested-make
	chmod +x bin/*
	PATH=$PWD/bin:$PATH run make -s -C "$SRCDIR" O="$PWD/build" MAKE=nested-make guest-i386
	expect_status 2
	expect_match '^i686-linux-gnu-gcc is missing' err
	[ ! -e nested ] || fail "make started another make"
}

check "make names a missing cross compiler, and stops" no_cross_compiler
finish

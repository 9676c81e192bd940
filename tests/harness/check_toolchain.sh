#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Under another compiler and linker, our flags give the layout that the cases rely on.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

clang_and_lld() {
	[ "$(clang -dumpmachine | cut -d- -f1)" = x86_64 ] || skip "no clang for x86-64"
	command -v ld.lld || skip "lld is not installed"
	# shellcheck disable=SC2016 # for make to expand
	flags=$(env -u MAKEFLAGS -u SANITIZE make -s -C "$SRCDIR" -f tools/make/toolchain.mk CC=clang \
		LDFLAGS=-fuse-ld=lld --eval 'show: ; @echo $(WORKLOAD_CFLAGS) $(BASE_LDFLAGS)' show)
	echo 'int n = 1; int main(int c, char **v) { while (c--) *(volatile int *)*v = 0x5eed; }' >loop.c
	# shellcheck disable=SC2086 # one word a flag
	clang -O2 $flags -o loop loop.c
	objdump -d loop >code
	expect_count 1 'movl +.0x5eed,' code
	readelf -nlW loop >layout
	expect_match 'Build ID: [0-9a-f]{40}$' layout
	expect_count 4 'LOAD +0x0*([0-9a-f]*000) 0x0*\1 ' layout
}

check "clang and lld keep one store, a long build id and separate segments" clang_and_lld
finish

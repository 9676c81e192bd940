#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The makefiles, on a project of three files, and tools/setup, on a mock apt.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

unset O V STATIC CACHE WERROR
export CFLAGS=-O0

small_project() {
	cp -R "$SRCDIR/Makefile" "$SRCDIR/tools" .
	mkdir -p src/run/cli src/bpf src/workloads
	touch src/run/cli/help.txt
	echo '#define ANSWER 1' >src/run/answer.h
	echo 'void hot_loop(void) {}' >src/workloads/hot.c
	echo 'int value = 7;' >src/bpf/seven.bpf.c
	cat >src/run/cli/main.c <<-'END'
		#include <linux/perf_event.h>
		#include <stdio.h>
		#include "run/answer.h"
		#include "seven.skel.h"
		int main(void)
		{
			struct seven_bpf *skel = seven_bpf__open();
			printf("answer %d, BPF %d, attr %zu\n", ANSWER, skel->data->value,
			       sizeof(((struct perf_event_attr *)0)->config3));
		}
	END
}

mkdir "$SCRATCH/built"
(cd "$SCRATCH/built" && small_project && make -j2 >make.log 2>&1)

built_project() {
	cp -a "$SCRATCH/built/." .
	[ -x runner ] || fail "$(cat make.log)"
}

builds_once() {
	built_project
	expect_equal "$(./runner)" "answer 1, BPF 7, attr 8"
	run make
	expect_status 0
	expect_no_match 'CC|BPF|LINK' out
}

follows_changes() {
	built_project
	echo '#define ANSWER 2' >src/run/answer.h
	run make
	expect_count 1 ' CC ' out
	expect_equal "$(./runner)" "answer 2, BPF 7, attr 8"

	echo 'int value = 8;' >src/bpf/seven.bpf.c
	make
	expect_equal "$(./runner)" "answer 2, BPF 8, attr 8"

	mkdir mine
	rm src/bpf/seven.bpf.c
	echo 'int value = 9;' >mine/seven.bpf.c
	make SUITES=mine
	expect_equal "$(./runner)" "answer 2, BPF 9, attr 8"

	rm src/workloads/hot.c
	make SUITES=mine
	nm runner >symbols
	expect_no_match hot_loop symbols
}

follows_flags() {
	built_project
	run make V=1 EXTRA_CFLAGS=-DNEW_FLAG
	expect_status 0
	expect_match 'DNEW_FLAG.* src/run/cli/main.c' out
}

# As the author of a new attr field has it, before the copy under tools/ follows.
follows_the_trees_header() {
	small_project
	mkdir -p tree/include/uapi/linux
	ln -s "$KERNEL_SRC/tools" "$KERNEL_SRC/Makefile" tree
	sed 's/__u64\(.config3;\)/__u64 newer; __u32\1/' "$KERNEL_SRC/tools/include/uapi/linux/perf_event.h" \
		>tree/include/uapi/linux/perf_event.h
	make -j2 KERNEL_SRC=tree
	expect_equal "$(./runner)" "answer 1, BPF 7, attr 4"
	expect_no_match 'tools/include/uapi/linux/perf_event.h' .build/libperf/perf/evsel.d
}

warnings_pass() {
	built_project
	echo 'void idle(void) { int unused; }' >src/run/warns.c
	cp "$SRCDIR/.clang-format" "$SRCDIR/.clang-tidy" .
	run make
	expect_status 0
	expect_match 'warning: unused variable' err
	run make lint FILES=src/run/warns.c CLANG_FORMAT=true CLANG_TIDY=true SPARSE=true
	expect_status 2
	expect_match 'error: unused variable' err
	run make WERROR=1
	expect_status 2
	expect_match 'error: unused variable' err
}

# Its makefile has a -Werror of its own. A macro defined twice always warns.
libbpf_warnings_pass() {
	small_project
	make -j2 KERNEL_LIBBPF=1 EXTRA_CFLAGS='-DTWICE=1 -DTWICE=2'
	expect_equal "$(./runner)" "answer 1, BPF 7, attr 8"
}

keeps_symbols() {
	built_project
	make "$@"
	strip runner
	./runner
	nm -D runner >symbols
	expect_match ' T hot_loop' symbols
}

static_build() {
	keeps_symbols STATIC=1
	readelf -ld runner >headers
	expect_no_match 'INTERP|NEEDED' headers
	make
	readelf -d runner >headers
	expect_match 'NEEDED.*libc\.so' headers
}

broken_archive() {
	built_project
	readelf -d runner >headers
	expect_no_match 'NEEDED.*libelf' headers
	echo 'void lost(void); void elf_begin(void) { lost(); }' | cc -c -fPIC -x c -o elf.o -
	mkdir lib
	ar rcs lib/libelf.a elf.o
	ln -s "$(cc -print-file-name=libelf.so)" lib
	make -j2 LDFLAGS=-Llib
	expect_equal "$(./runner)" "answer 1, BPF 7, attr 8"
	readelf -d runner >headers
	expect_match 'NEEDED.*libelf' headers
}

builds_elsewhere() {
	mkdir project elsewhere
	echo mine >elsewhere/notes
	cd project
	small_project
	find . | sort >../before
	make -j2 O=../elsewhere CC=clang
	find . | sort | diff ../before -
	readelf -p .comment ../elsewhere/runner | grep clang
	make O=../elsewhere clean
	expect_equal "$(ls ../elsewhere)" notes
}

refuses_tree() {
	small_project
	mkdir -p old/tools/lib/perf
	: >old/tools/lib/perf/evsel.c
	printf 'VERSION = 6\nPATCHLEVEL = 9\n' >old/Makefile
	run make KERNEL_SRC=old
	expect_status 2
	expect_match 'is Linux 6.9, but libperf must be from 6.12' err
	run make KERNEL_SRC=src
	expect_match 'not a kernel tree' err
	printf 'VERSION = 7\nPATCHLEVEL = 0\n' >old/Makefile
	tools/make/check-kernel-tree old
}

# A machine that lacks $MISSING, for a user whose id is $USER_ID.
mock_apt() {
	mkdir bin
	cat >bin/dpkg-query <<-'END'
		#!/bin/sh
		shift 3
		for package; do
			[ "$package" = "$MISSING" ] || printf 'installed %s ' "$package"
		done
	END
	printf '#!/bin/sh\necho "apt-get $*" >>calls\n' >bin/apt-get
	printf '#!/bin/sh\necho sudo >>calls\nexec "$@"\n' >bin/sudo
	printf '#!/bin/sh\nprintenv USER_ID\n' >bin/id
	chmod +x bin/*
	export PATH="$PWD/bin:$PATH" MISSING="$1" USER_ID="$2"
	: >calls
}

names_what_is_missing() {
	small_project
	mock_apt clang 0
	run make KERNEL_SRC= KERNEL_TARBALL=/none.tar.xz CLANG=no-clang BPFTOOL=no-bpftool
	expect_status 2
	expect_match 'no-clang \(Debian package clang\)' err
	expect_match 'no-bpftool \(Debian package bpftool\)' err
	expect_match 'Debian package linux-source-6.12' err
	expect_match 'make setup' err
	expect_empty calls
}

# Away from Debian, in a sysroot with lib64, and with one library too old.
names_libraries() {
	small_project
	mkdir -p root/usr/lib64/pkgconfig
	printf 'Name: json-c\nDescription: old\nVersion: 0.13.1\n' >root/usr/lib64/pkgconfig/json-c.pc
	printf 'Name: zlib\nDescription: new\nVersion: 1.3\n' >root/usr/lib64/pkgconfig/zlib.pc
	run make SYSROOT="$PWD/root"
	expect_status 2
	expect_match 'the library json-c, 0.15 or later, not 0.13.1' err
	expect_match 'the library libtraceevent, 1.5 or later' err
	expect_no_match zlib err

	mkdir bin
	ln -s "$(command -v awk)" "$(command -v dirname)" "$(command -v env)" bin
	run env PATH="$PWD/bin" CC=gcc CLANG=clang LLVM_STRIP=strip BPFTOOL=bpftool PKG_CONFIG=pkg-config \
		"$SRCDIR/tools/make/prerequisites" libdw
	expect_match 'the library libdw, [0-9.]* or later$' err
	expect_no_match 'Debian|make setup' err
}

# missing_for GOAL PACKAGE GROUP
missing_for() {
	built_project
	mock_apt "$2" 0
	run make "$1"
	expect_status 2
	expect_match "missing: $2; .make setup-$3. installs" err
	expect_empty calls
}

setup_installs() {
	built_project
	mock_apt libelf-dev "$1"
	run make setup run
	expect_status 0
	expect_count 1 'install -y --no-install-recommends libelf-dev$' calls
	expect_count "$2" '^sudo' calls
	expect_match '^answer 1' out
}

setup_does_nothing() {
	small_project
	mock_apt none 1000
	make setup
	expect_empty calls
}

check "a second make does nothing" builds_once
check "a changed header, BPF program or set of files rebuilds" follows_changes
check "changed flags rebuild, and V=1 shows them" follows_flags
check "the uapi header of the tree outranks its copy" follows_the_trees_header
check "a warning stops only lint and WERROR=1" warnings_pass
check "nor does one stop the tree's libbpf" libbpf_warnings_pass
check "symbols survive strip" keeps_symbols
check "STATIC=1 needs no library, and keeps its symbols" static_build
check "an archive that cannot link gives way to the shared library" broken_archive
check "O= and CC= write nothing in the source tree" builds_elsewhere
check "an old kernel tree is refused" refuses_tree
check "plain make names all that is missing, and installs nothing" names_what_is_missing
check "libraries go by their pkg-config names and oldest versions" names_libraries
check "so do the guests" missing_for check-vm qemu-system-arm vm
check "and the benchmark" missing_for bench bison bench
check "and the kernel's build" missing_for guest-kernel dwarves kernel
check "setup installs only what is missing" setup_installs 0 0
check "setup uses sudo when not root" setup_installs 1000 2
check "setup leaves apt alone when nothing is missing" setup_does_nothing
finish

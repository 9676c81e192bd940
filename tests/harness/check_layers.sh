#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tools/check-layers must notice each breach, in a project of a few files.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# put FILE [HEADER]
put() {
	mkdir -p "${1%/*}"
	if [ $# -gt 1 ]; then echo "#include \"$2\""; fi >>"$1"
}

# notices PATTERN [OBJECTS]
notices() {
	pattern=$1
	shift
	run "$SRCDIR/tools/check-layers" "$@"
	expect_status 1
	expect_match "$pattern" err
}

sound() {
	put src/observe/event.h
	put src/case/event.h observe/event.h
	put tests/kernel/count.c case/event.h
	"$SRCDIR/tools/check-layers"
}

# upward FILE HEADER ROOT
upward() {
	put "$3/$2"
	put "$1" "$2"
	notices "^$1: .* may not include $3/$2"
}

included_circle() {
	put src/case/check.h
	put src/case/need.h
	put src/case/check.c case/need.h
	put src/case/need.c case/check.h
	notices 'circle of includes: src/case/(check|need) -> '
}

called_circle() {
	mkdir -p src/case obj/src/case
	echo 'void b(void); void a(void) { b(); }' >src/case/a.c
	echo 'void a(void); void b(void) { a(); }' >src/case/b.c
	for name in a b; do cc -c -o obj/src/case/$name.o src/case/$name.c; done
	notices 'circle of calls' obj
}

namesakes() {
	put src/case/ring.h
	put src/observe/ring.h
	notices 'src/case/ring and src/observe/ring share a name'
}

check "a wrapper and its user pass" sound
check "an include from a higher layer" upward src/observe/ring.c case/core.h src
check "src includes fixtures" upward src/case/event.c faults/fault.h fixtures
check "a circle of includes" included_circle
check "a circle of calls" called_circle
check "two files share a name" namesakes
finish

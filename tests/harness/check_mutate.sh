#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The switches of "make check-mutants", in a program that needs no guest.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# build_subject FIXES [FINDER]: builds ./subject, and lists its mutants in "sites".
build_subject() {
	cat >plain.c <<-'END'
		static int total(int limit)
		{
		@int sum = 1;

		@/* if (this) is_a(comment); */
		@if (limit > 2 && sum <= '2' - '1')
		@@sum += 10;
		@else
		@@sum += 1000;
		@mutex_lock(0);
		@sum = sum *
		@      2;
		@return sum + __LINE__ * 10000;
		}
	END
	sed -i 's/@/\t/g' plain.c
	run env PYTHONPATH="$SRCDIR/tools/measure/detection" python3 -B - "$1" "${2-find_sites}" <<-'END'
		import sys, pathlib, fixes, mutate
		source = pathlib.Path("plain.c").read_text()
		rules = mutate.LeftOut.read(pathlib.Path(mutate.__file__).with_name("left-out.txt"))
		sites = getattr(mutate, sys.argv[2])(source, rules)
		tree = fixes.Tree({"plain.c": source})
		sites += [site for fix in fixes.read_fixes(pathlib.Path(sys.argv[1])) for _, site in tree.sites(fix)]
		pathlib.Path("sites").write_text("".join(f"{it.line} {it.operator.value} {it.code}\n" for it in sites))
		pathlib.Path("switched.c").write_text(mutate.switched(source, list(enumerate(sites))))
	END
	cat >main.c <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		static int on;
		#define MUTANT(number) (on == number)
		#define mutex_lock(lock)
		#include "switched.c"
		int main(int argc, char *argv[]) { on = atoi(argv[1]); printf("%d\n", total(3)); }
	END
	[ ! -f switched.c ] || cc -o subject main.c
}

# expect_total MUTANT TOTAL: the line of the return, 13, is part of it.
expect_total() {
	./subject "$1" >out
	expect_match "^$((130000 + $2))\$" out
}

each_mutant_changes_one_thing() {
	build_subject /dev/null
	printf '%s\n' "6 never limit > 2 && sum <= '2' - '1'" '7 drop sum += 10' '9 drop sum += 1000' \
		'11 drop sum = sum * 2' | diff - sites
	expect_total -1 22
	expect_total 0 2002
	expect_total 1 2
	expect_total 2 22
	expect_total 3 11
}

wrong_values_change_one_operand() {
	build_subject /dev/null find_wrong_values
	printf '%s\n' '6 take 1 from 2' '6 reverse > 2' "6 drop the condition sum <= '2' - '1'" \
		"6 take 1 from '2' - '1'" "6 reverse <= '2' - '1'" "6 drop the term '1'" \
		'13 drop the term __LINE__ * 10000' | diff - sites
	expect_total -1 22
	expect_total 0 22
	expect_total 1 2002
	expect_total 2 22
	expect_total 3 2002
	expect_total 4 2002
	expect_total 6 $((22 - 130000))
}

fixes_are_undone() {
	printf '\357\273\277# A comment\r\n\r\n%s\r\n' >fixes.txt \
		'000000000001 A swap that starts a condition'
	printf '%s \r\n' >>fixes.txt '	total swap limit => @ - 1' \
		'000000000002 Another statement' '	total drop sum = sum => @; sum++' \
		'000000000003 Not in this tree' '	total drop sum = sum' '	total drop absent'
	build_subject fixes.txt
	expect_count 6 . sites
	expect_total -1 22
	expect_total 3 11
	expect_total 4 2002
	expect_total 5 23
}

bad_line_is_named() {
	printf '000000000001 A bug\n\ttotal invert limit\n' >fixes.txt
	build_subject fixes.txt
	expect_status 1
	expect_match '^fixes.txt:2: ' err
}

scope_is_read() {
	printf '\357\273\277# A comment\r\n\r\n' >scope.txt
	printf '%s \r\n' >>scope.txt '[part]' 'a.c' '	boot.*	run at boot' 'b.c perf_.*'
	set -- env PYTHONPATH="$SRCDIR/tools/measure/detection" python3 -B -c 'import pathlib, scope
for file, it in scope.read_scope(pathlib.Path("scope.txt")).items():
    print(it.part, file, *filter(it.has, ["boot_up", "perf_read", "other"]))'
	run "$@"
	printf '%s\n' 'part a.c perf_read other' 'part b.c perf_read' | diff - out
	echo '	without_reason' >>scope.txt
	run "$@"
	expect_status 1
	expect_match '^scope.txt:7: ' err
}

# reasons_of FILE: the kind of reason for each of three mutants.
reasons_of() {
	run env PYTHONPATH="$SRCDIR/tools/measure/detection" python3 -B - "$1" <<-'END'
		import sys, pathlib, reasons
		read = reasons.read_reasons(pathlib.Path(sys.argv[1]))
		for mutant in ("total", "drop sum = 1"), ("total", "never limit"), ("subtotal", "never limit"):
		    found = reasons.reason_for(read, *mutant)
		    print(found and f"{found.kind}: {found.why}")
	END
}

first_reason_that_fits() {
	printf '\357\273\277# A comment\r\n\r\n' >reasons.txt
	printf '%s \r\n' >>reasons.txt 'equivalent: It is set again' '	total drop sum' \
		'out of memory: No case runs out' '  tot.*'
	reasons_of reasons.txt
	printf '%s\n' 'equivalent: It is set again' 'out of memory: No case runs out' None | diff - out
	printf 'race: A window\ntotal\n' >reasons.txt
	reasons_of reasons.txt
	expect_status 1
	expect_match '^reasons.txt:2: ' err
}

check "each mutant changes one thing, and no line moves" each_mutant_changes_one_thing
check "each wrong value changes one operand" wrong_values_change_one_operand
check "the scope leaves out only what it names, with a reason" scope_is_read
check "a fix is undone whole, or not at all" fixes_are_undone
check "a bad line of the fixes is named" bad_line_is_named
check "a survivor gets the first reason that fits it" first_reason_that_fits
finish

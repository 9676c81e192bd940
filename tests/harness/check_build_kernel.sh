#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tools/build-kernel, on a mock tree whose Kconfig is one sed command.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

TREE=$SCRATCH/linux
mkdir "$TREE"
: >"$TREE/Kconfig"
cat >"$TREE/Makefile" <<'END'
.RECIPEPREFIX := >
tinyconfig:
>echo CONFIG_SELECTED=y >$(O)/.config
olddefconfig:
>sed -i -E '/UNKNOWN|SELECTED=n/d; s/CLAMPED=.*/CLAMPED=2/; s/(.*)=n$$/# \1 is not set/' $(O)/.config
modules:
bzImage:
>! grep BROKEN $(O)/.config
>install -D $(O)/.config $(O)/arch/x86/boot/bzImage
END

build() {
	run "$SRCDIR/tools/build-kernel" "$TREE" kernel "$@"
}

last_fragment_wins() {
	printf '\357\273\277CONFIG_MINE=y \r\n\r\n  # CONFIG_AIO is not set\r\n' >saved
	build saved
	expect_status 0
	image=$(cat out)
	expect_equal "$image" "$(pwd -P)/kernel/arch/x86/boot/bzImage"
	expect_count 3 '^CONFIG_(MINE|PERF_EVENTS|DEVTMPFS)=y$' "$image"
	expect_match '^# CONFIG_AIO is not set$' "$image"
	expect_no_match '^CONFIG_AIO' "$image"
}

names_ignored_options() {
	printf '%s\n' CONFIG_UNKNOWN=y CONFIG_CLAMPED=8 '# CONFIG_SELECTED is not set' \
		'# CONFIG_UNKNOWN_TOO is not set' >fragment
	build fragment
	expect_status 129
	expect_count 3 ', but it is ' err
	expect_match 'CONFIG_UNKNOWN=y, but it is n$' err
	expect_match 'CONFIG_CLAMPED=8, but it is 2$' err
	expect_match 'CONFIG_SELECTED=n, but it is y$' err
	[ ! -e kernel/arch ] || fail "it built the kernel all the same"
	"$SRCDIR/tools/build-kernel" --lenient "$TREE" kernel fragment
	[ -e kernel/arch ]
}

# refuses LINE MESSAGE [STATUS]
refuses() {
	echo "$1" >fragment
	build fragment
	expect_status "${3:-129}"
	expect_empty out
	expect_match "$2" err
}

refuses_bad_paths() {
	build absent
	expect_match 'there is no fragment .absent' err
	run "$SRCDIR/tools/build-kernel" . kernel
	expect_match 'not a whole kernel tree' err
	run "$SRCDIR/tools/build-kernel" "$TREE" "$TREE/"
	expect_match 'must not be the tree' err
}

check "the last fragment wins, however it was saved" last_fragment_wins
check "each option that did not take effect is named" names_ignored_options
check "a line that is no option is refused" refuses AIO=y 'fragment:1: not an option'
check "a failed build shows its log" refuses CONFIG_BROKEN=y '^CONFIG_BROKEN=y' 125
check "bad paths are refused" refuses_bad_paths
finish

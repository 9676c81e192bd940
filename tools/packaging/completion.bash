# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bash completion for perf-runner. It asks the program, so it is never stale.

# Prints the string values of a key of the table's JSON, or those in its array.
_perf_runner_table() {
	"$1" list --json - 2>/dev/null | grep -oE "\"$2\": (\"[^\"]*\"|\[[^]]*\])" |
		cut -d: -f2 | tr -d '",[]'
}

_perf_runner() {
	local program=$1 word=$2 option=$3 done_part='' words

	COMPREPLY=()
	# Bash splits --option=value into three words.
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ $word == *,* ]]; then
		done_part=${word%,*},
	fi

	# Each operand of these is a file.
	if [[ $word != -* && " ${COMP_WORDS[*]} " =~ \ --(compare|merge)\  ]]; then
		option=--json
	fi

	case $option in
	--json | --junit | --html | --xfail | --replay | --perf | --bpf-profile | --objdump | \
		--dso | --diff | --baseline | --resume)
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -f -- "$word")
		return
		;;
	--artifacts | --scripts)
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -d -- "$word")
		return
		;;
	--attempts | --jobs | --shard | --failure-snippet-lines | --record-ctl | \
		--explore | --seed | -r | --runs-per-test | -t | --timeout)
		return
		;;
	-w | --workload) words=$("$program" --list-workloads 2>/dev/null | awk '{ print $1 }') ;;
	--require) words="descriptors locked_memory tasks file_size address_space sample_rate
		$(_perf_runner_table "$program" needs)" ;;
	-s | --skip) words=$(_perf_runner_table "$program" name) ;;
	*)
		if [[ $word == -* ]]; then
			words=$("$program" --help 2>/dev/null | grep -oE -e '--[a-z][a-z-]+')
		else
			words="list requisites doctor $(_perf_runner_table "$program" name)"
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$done_part" -W "$words" -- "${word##*,}" | sort -u)
}

complete -F _perf_runner perf-runner runner

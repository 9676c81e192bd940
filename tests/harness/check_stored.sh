#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Stored results: --compare, --baseline, --merge and --resume.
# shellcheck source=lib.sh
. "$SRCDIR/tests/harness/lib.sh"

RELEASED=$SRCDIR/tests/harness/released

# record FILE ARGUMENT...
record() {
	"$SPECIMEN_RUNNER" -S --json "$@" 2>/dev/null || [ $? -eq 1 ]
}

# edit NAME JQ-CHANGE: prints old.json with that result changed.
edit() {
	jq -c "if .name == \"$1\" then $2 else . end" old.json
}

statuses() {
	jq -r 'select(.status) | "\(.name) \(.status)"' "$1" | sort | paste -sd ,
}

# change STATUS HEADING NAME JQ-CHANGE [OPTION]
change() {
	record old.json 1.1 1.2 bad.wrong need.absent
	edit "$3" "$4" >new.json
	run "$SPECIMEN_RUNNER" --compare old.json new.json ${5:+"$5"}
	expect_status "$1"
	expect_equal "$(grep -E '^[A-Z].* \([0-9]+\)$' out)" "$2 (1)"
	expect_match "$3" out
}

same_run() {
	record old.json 1.1 bad.wrong need.absent
	run "$SPECIMEN_RUNNER" --compare old.json old.json
	expect_status 0
	expect_match '^Nothing got worse' out
	expect_match '1 passed, 1 failed, 0 known failures, 1 skipped' out
}

new_cases() {
	record old.json 1.1
	record new.json 1.1 1.2
	run "$SPECIMEN_RUNNER" --compare old.json new.json
	expect_status 0
	expect_match '^New cases \(1\)$' out
	record new.json 1.1 bad.wrong
	run "$SPECIMEN_RUNNER" --compare old.json new.json
	expect_status 1
	expect_match '^New failures \(1\)$' out
}

fit_to_mail() {
	record old.json 1.1
	record new.json 1.1 bad.hostile
	sed -i '1s/"uid": "[0-9]*"/"uid": "65534\\u001b[31m\\nFixes (9)"/' new.json
	run "$SPECIMEN_RUNNER" --compare old.json new.json
	expect_match '^  uid$' out
	expect_match '^ +new  65534' out
	expect_no_match '^  arch$|^Fixes|[[:cntrl:]]' out
	grep -v '^ *| ' out >prose
	expect_no_match '.{73}' prose
	iconv -f UTF-8 -t UTF-8 out >/dev/null
}

# released_results RELEASE COUNTS
released_results() {
	run "$RUNNER" --merge "$RELEASED/$1.json" --json new.json --tap --junit=xml
	expect_match "^$2\$" err
	expect_match '^  3: Record a workload' err
	expect_no_match 0xffffffff new.json
	for file in "$RELEASED/$1.json" new.json; do
		jq -Sc 'select(.status) | del(.suite_description)' "$file" |
			sed 's/0xffffffff81000000/[kernel address]/g' | sort | md5sum
	done | uniq >sums
	expect_count 1 . sums
	run "$RUNNER" --compare "$RELEASED/$1.json" new.json
	expect_status 0
	expect_match ' 1 known failures' out
}

saved_by_users() {
	record old.json 1.1 bad.wrong need.absent
	{ printf '\357\273\277' && sed 's/^/ /; s/$/ \r\n\r/' old.json; } >new.json
	jq -S . old.json >pretty.json
	for pair in 'old.json new.json' 'new.json old.json' 'pretty.json old.json'; do
		# shellcheck disable=SC2086
		run "$SPECIMEN_RUNNER" --compare $pair
		expect_status 0
		expect_count 2 '1 passed, 1 failed, 0 known failures, 1 skipped' out
	done
}

cut_anywhere() {
	record old.json 1.1 1.2
	first=$(head -n 1 old.json | wc -c)
	for size in $(seq "$first" 13 $(($(wc -c <old.json) - 3))); do
		{ head -c "$size" old.json && head -c $((size % 2 * 100)) /dev/zero; } >cut.json
		whole=$(grep -ac '"Success".*}$' cut.json || :)
		run "$SPECIMEN_RUNNER" --compare old.json cut.json >/dev/null
		expect_status 1
		sed -n '/^New: /,$p' out >new
		expect_match "^ +($whole|$((whole + size % 2))) passed" new
		expect_match 'cut off' new
	done
}

# refused PATTERN COMMAND: the command makes new.json of old.json.
refused() {
	sh -c "$2" <old.json >new.json
	run "$SPECIMEN_RUNNER" --compare old.json new.json
	expect_status 129
	expect_count 1 . err
	expect_match "new.json$1" err
}

bad_files() {
	record old.json 1.1 1.2
	refused ':1: there are no results' true
	refused ':3: this is not one whole JSON object' 'sed "3s/.\$//"'
	refused ':1: this is an array' 'jq -s .'
	refused ':1: these are not the runner' 'sed 1d'
	refused ':1: "format" is not one' 'sed "1s/1/2/"'
	refused ':3: "status" is not' 'sed 3s/Success/Fine/'
	refused ':3: "name" is not the name' 'sed "3s/good.pass/a # SKIP/"'
	refused ':3: "attempts" has the wrong type' 'sed "3s/\"attempts\": 1/\"attempts\": []/"'
	refused ':4: "good.pass" has a second result' 'sed 3p'
	refused ':7: a second run starts here' 'cat - old.json'
	refused ':1: .*not UTF-16' 'iconv -t UTF-16'
	refused ' is larger than 64 MiB' 'truncate -s 65M new.json'
	run "$SPECIMEN_RUNNER" --compare old.json absent
	expect_status 129
	expect_match 'cannot read absent' err
	run "$SPECIMEN_RUNNER" --compare old.json
	expect_status 129
}

inputs_are_kept() {
	record old.json 1.1
	cp old.json copy
	for arguments in '--compare old.json old.json --html old.json' '--merge old.json --json old.json' \
		'--baseline old.json --junit=old.json 1.1' '--resume old.json --html old.json' \
		'--baseline old.json --json ./old.json 1.1' '--baseline old.json --resume old.json' \
		'--xfail old.json --json old.json 1.1' 'list --xfail old.json --json old.json' \
		'--replay old.json --html old.json'; do
		# shellcheck disable=SC2086
		run "$SPECIMEN_RUNNER" $arguments
		expect_status 129
		expect_match 'cannot (both )?go to' err
		cmp old.json copy
	done
}

one_writer() {
	echo precious >run.json
	for option in --json --html; do
		run flock run.json "$SPECIMEN_RUNNER" 1.1 "$option" run.json
		expect_status 1
		expect_match 'another program is writing it' err
	done
	expect_equal "$(cat run.json)" precious
	"$SPECIMEN_RUNNER" --json run.json --html page hang.pause &
	trap 'kill $!; wait' EXIT
	wait_until grep -q started run.json
	! flock -n run.json true || fail "the runner has not locked its file"
	expect_match 'The run has not ended' page
}

baseline() {
	record old.json 1.1 1.2 bad.wrong
	run "$SPECIMEN_RUNNER" --baseline old.json 1.1 1.2 bad.wrong
	expect_status 0
	expect_match '^Nothing got worse' err
	run "$SPECIMEN_RUNNER" --baseline old.json 1.1
	expect_status 0
	edit good.chatty '.name = "good.gone" | .number = "1.9"' | grep -v '"started"' >gone.json
	run "$SPECIMEN_RUNNER" --baseline gone.json good
	expect_status 1
	expect_match '^  good.gone$' err
	run "$SPECIMEN_RUNNER" --baseline old.json 1.1 1.2 -s 1.2
	expect_status 1
	expect_match '^Passes that became skips \(1\)$' err
	run "$SPECIMEN_RUNNER" --baseline old.json 1.1 --require widget
	expect_status 1
	rm attempts
	run "$SPECIMEN_RUNNER" --baseline absent bad.wrong
	expect_status 129
	[ ! -e attempts ] || fail "a case ran"
}

shards() {
	for shard in 1 2 3; do
		record $shard.json --shard $shard/3 1 need.absent need.met bad.wrong "$@"
	done
}

merges() {
	record whole.json 1 need.absent need.met bad.wrong
	shards
	expect_equal "$(head -n 1 2.json | jq -r '[.shard, .shards, (.start_time | fromdate > 0)] | @csv')" 2,3,true
	run "$SPECIMEN_RUNNER" --merge 3.json 1.json 2.json --json all.json --tap --junit=xml --html page
	expect_status 1
	expect_equal "$(statuses all.json)" "$(statuses whole.json)"
	expect_match '^4 Success, 1 Failed, 1 Skipped$' err
	expect_equal "$(xmllint --xpath 'count(//testcase)' xml)" 6
	expect_match 'got 42 and 43' page
	mv out report.tap
	run prove --exec cat report.tap
	expect_match 'Tests: 6 Failed: 1\)' out
	run "$SPECIMEN_RUNNER" --merge 1.json 2.json 3.json --baseline whole.json
	expect_status 0
}

wrong_shards() {
	shards -s bad.wrong
	run "$SPECIMEN_RUNNER" --merge 1.json 3.json
	expect_status 1
	expect_match 'shard 2/3 is missing' err
	run "$SPECIMEN_RUNNER" --merge 1.json 2.json 3.json 2.json
	expect_status 129
	expect_match 'shard 2/3 is doubled' err
	record other.json --shard 2/3 1
	run "$SPECIMEN_RUNNER" --merge 1.json other.json 3.json
	expect_status 129
	expect_match 'different selections' err
	sed '$d' 2.json >cut.json
	run "$SPECIMEN_RUNNER" --merge 1.json cut.json 3.json
	expect_status 1
	expect_match 'cut.json is incomplete' err
	sed -i '1s/"kernel": "/&other-/' 3.json
	run "$SPECIMEN_RUNNER" --merge 1.json 2.json 3.json
	expect_status 129
	expect_match '3.json are of different kernels' err
}

policy_of_stored() {
	record lacks.json need.absent 1.1
	record plain.json 1.1
	record met.json need.met
	record flaky.json starve.until_2
	for row in '1 lacks --require=widget' '1 plain --require=widget' '0 met --require=air' \
		'1 flaky --fail-flaky' '0 flaky --known' '129 met --require=nonsense'; do
		# shellcheck disable=SC2086
		set -- $row
		run "$SPECIMEN_RUNNER" --merge "$2.json" "$3"
		expect_status "$1"
		run "$SPECIMEN_RUNNER" --compare "$2.json" "$2.json" "$3"
		expect_status "$1"
	done
}

resumes_a_requirement() {
	record run.json 1.1 --require widget
	# shellcheck disable=SC2016
	for change in '' '$d' '/unmet_need/,$d'; do
		sed "$change" run.json >cut.json
		run "$SPECIMEN_RUNNER" --resume cut.json
		expect_status 1
		expect_count 1 '"unmet_need": "widget"' cut.json
	done
}

# The script stands in for a crash: it kills the runner, as often as "lives" says.
killer() {
	mkdir scripts
	cat >scripts/a.sh <<-'END'
		#!/bin/sh
		# Kills the run
		echo >>deaths
		[ "$(wc -l <deaths)" -gt "$(cat lives)" ] || kill -KILL "$(cat pid)"
		sleep 0.2
	END
	printf '#!/bin/sh\n# Comes after it\necho >>later\n' >scripts/b.sh
	chmod +x scripts/*
	echo "$1" >lives
}

mortal() {
	# shellcheck disable=SC2016
	run sh -c 'echo $$ >pid && exec "$@"' sh "$SPECIMEN_RUNNER" -S --scripts scripts "$@"
}

resumes() {
	killer 1
	mortal --json run.json bad.wrong 'script.*'
	expect_status 137
	printf '{ "started": "scr' >>run.json
	mortal --resume run.json --junit=xml
	expect_status 1
	expect_equal "$(statuses run.json)" 'bad.wrong Failed,script.a Success,script.b Success'
	expect_count 1 wrong attempts
	expect_match '^2 Success, 1 Failed, 0 Skipped$' err
	expect_equal "$(xmllint --xpath 'count(//testcase)' xml)" 3
	mortal --resume run.json
	expect_match '^2 Success, 1 Failed, 0 Skipped$' err
	expect_count 1 '^$' later
	expect_count 1 '"totals"' run.json
}

passes_over_a_killer() {
	killer 9
	mortal --json run.json 1.1 'script.*'
	mortal --resume run.json
	expect_status 137
	mortal --resume run.json
	expect_status 1
	expect_count 2 '^$' deaths
	expect_match 'died twice' err
	expect_equal "$(statuses run.json)" 'good.pass Success,script.a Failed,script.b Success'
}

resumes_only_the_same_run() {
	record old.json 1.1 1.2
	head -n 3 old.json >cut.json
	sed '1s/"kernel": "/&other-/' cut.json >other.json
	cat cut.json other.json >before
	run "$SPECIMEN_RUNNER" --resume other.json
	expect_status 129
	expect_match 'kernel' err
	run "$SPECIMEN_RUNNER" --resume cut.json 1.3
	expect_status 129
	cat cut.json other.json | cmp - before
}

check "a new failure is worse" change 1 'New failures' good.pass '.status = "Failed"'
check "so is a new skip" change 1 'Passes that became skips' good.pass '.status = "Skipped"'
check "but not for a busy machine" change 0 'Other changes' good.pass '.status = "Skipped" | .need = "idle_cpu"'
check "so is a new known failure" change 1 'Passes that became known failures' good.pass \
	'.status = "Skipped" | .known_failure = true'
check "so is a missing result" change 1 'Missing results' good.pass empty
check "a new retry is listed" change 0 'New retries' good.pass '.attempts = 2'
check "and is worse under --fail-flaky" change 1 'New retries' good.pass '.attempts = 2' --fail-flaky
check "a fix is listed" change 0 Fixes bad.wrong '.status = "Success"'
check "a skip that passes is listed" change 0 'Skips that became passes' need.absent '.status = "Success"'
check "an old failure is no change" same_run
check "a new case is worse only if it fails" new_cases
check "the text has the facts that differ, and is fit to mail" fit_to_mail
check "the results of release bf09bf4 open whole" released_results bf09bf4 '2 Success, 0 Failed, 3 Skipped'
check "and those of bd8ffc7" released_results bd8ffc7 '1 Success, 2 Failed, 2 Skipped'
check "CRLF, a BOM, blank lines, spaces and jq make no difference" saved_by_users
check "a file reads as far as it is whole" cut_anywhere
check "anything else is refused, with its line" bad_files
check "no report overwrites the results that it reads" inputs_are_kept
check "a file has one writer, and its page is not green meanwhile" one_writer
check "--require and --fail-flaky hold for stored results" policy_of_stored
check "--resume keeps an unmet need" resumes_a_requirement
check "--baseline sets the exit status" baseline
check "--merge writes every format" merges
check "it names a missing, doubled, cut or foreign shard" wrong_shards
check "--resume runs what is left, and only that" resumes
check "a case that kills the run twice is failed and passed over" passes_over_a_killer
check "another kernel or selection is not resumed" resumes_only_the_same_run
finish

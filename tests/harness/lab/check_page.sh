#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The page of --html, in Chromium.
# shellcheck source=../lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# in_browser: runs the Python on stdin, with page.html open in "browser".
in_browser() {
	{
		cat <<-'END'
			import atexit, os
			from selenium import webdriver
			from selenium.webdriver.chrome.service import Service
			from selenium.webdriver.support.ui import WebDriverWait
			options = webdriver.ChromeOptions()
			for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND"):
			    options.add_argument("--" + flag)
			browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
			atexit.register(browser.quit)
			browser.get("file://" + os.path.abspath("page.html"))
			def all_of(css): return browser.find_elements("css selector", css)
			def one(css): return browser.find_element("css selector", css)
			def texts(css): return [e.text for e in all_of(css) if e.is_displayed()]
		END
		cat
		echo 'assert browser.get_log("browser") == []'
		echo 'assert browser.execute_script("return performance.getEntriesByType(\"resource\").length") == 0'
	} | HOME=$PWD TMPDIR=$PWD /usr/bin/python3 -
}

three_runs() {
	"$SPECIMEN_RUNNER" --json - 1.1 1.2 bad.wrong need.absent |
		jq -c 'if .name == "good.pass" then .features = ["air"] else . end' >3.json
	jq -c 'if .status then .status = "Success" | .reason = "" else . end' 3.json | tee 1.json >2.json
	run "$SPECIMEN_RUNNER" --compare 1.json 2.json 3.json --html page.html
	expect_status 1
}

worse_comes_first() {
	three_runs
	in_browser <<-'END'
		assert texts("h1") == ["2 things got worse"]
		assert texts("#totals") == ["2 passed, 1 failed, 0 known to fail, 1 skipped"]
		assert texts("h2") == ["Causes", "Evidence", "History"]
		assert texts("#changes h3") == ["New failures (1)", "Passes that became skips (1)"]
		assert texts(".cause summary") == ["1 skip: no widget\nRemedy: CONFIG_WIDGET"]
		assert texts("#matrix tbody tr:nth-child(3) td") == ["fail", "pass", "pass"]
		assert texts("pre") == []
		one("#changes a").click()
		WebDriverWait(browser, 20).until(lambda _: "got 42 and 43" in "".join(texts("pre")))
		assert "./runner -v bad.wrong" in texts("dd")
	END
}

# headline TEXT JQ: of a failing run, compared with what JQ makes of it.
headline() {
	jq -c "$2" run.json >new.json
	"$SPECIMEN_RUNNER" --compare run.json new.json --html page.html || :
	expect_match "<h1>$1</h1>" page.html
	expect_match "<title>$1 .* new.json</title>" page.html
}

headlines() {
	"$SPECIMEN_RUNNER" --json run.json 1.1 bad.wrong || :
	headline '1 case still fails' .
	headline 'The run is incomplete; 1 case still fails' 'select(.totals | not)'
	headline 'The kernel gave 1 new warning; 1 case still fails' \
		'if .totals then {kernel_warning: "kernel BUG at mm/slub.c:1!", fails_run: false}, . else . end'
	headline 'Nothing got worse' 'if .status then .status = "Success" else . end'
}

links_last() {
	"$SPECIMEN_RUNNER" -r 3 --json new.json bad.wrong bad.setup || :
	jq -c 'if .name == "bad.wrong" and .repeat == 2 then .status = "Success"
		elif .status then .known_bug = {id: "sevens", summary: "Sevens are wrong"}
		elif .format then .start_time = "2020-01-01T00:00:00Z" else . end' new.json >old.json
	"$SPECIMEN_RUNNER" --merge old.json --html first.html || :
	"$SPECIMEN_RUNNER" --compare new.json old.json new.json --html page.html || :
	LINK=$(sed -n 's/.*href="\(#bad.wrong[^"]*\)".*/\1/p' first.html | head -n 1) in_browser <<-'END'
		for link, facts in ((os.environ["LINK"], {"2 of 3 failed", "Sevens are wrong sevens"}),
		                    ("#bad.wrong", {"3 of 3 failed"}), ("#bad.wrong@gone", {"3 of 3 failed"})):
		    browser.switch_to.new_window("tab")
		    browser.get("file://" + os.path.abspath("page.html") + link)
		    assert facts <= set(texts("dd")), texts("dd")
	END
}

filters() {
	three_runs
	in_browser <<-'END'
		names = lambda: [text.split()[1] for text in texts("#matrix tbody code")]
		for typed, expected in (("", "good.pass good.chatty bad.wrong need.absent"), ("NO widget", "need.absent"),
		                        ("1", "good.pass good.chatty"), ("1.1 2.1", "good.pass bad.wrong"),
		                        ("'*.ch*'", "good.chatty"), ("bad, need", "bad.wrong need.absent"), ("[", ""),
		                        ("feature:air", "good.pass")):
		    one("#filter").send_keys("\b" * 20 + typed)
		    assert names() == expected.split(), (typed, names())
		assert texts("#count") == ["1 of 4 cases"]
		browser.get("about:blank")
		browser.back()
		WebDriverWait(browser, 20).until(lambda _: names() == ["good.pass"])
		one("#filter").send_keys("\b" * 20)
		one("#shown").send_keys("those in")
		assert names() == ["bad.wrong", "need.absent"]
	END
}

small_screen() {
	SPECIMEN_EMPTY_CASES=60 "$SPECIMEN_RUNNER" --json run.json need.absent 'empty.*'
	jq -c 'if .reason then .reason |= sub("widget"; "gizmo") else . end' run.json >old.json
	# shellcheck disable=SC2046
	"$SPECIMEN_RUNNER" --compare $(yes old.json | head -n 30) run.json --html page.html
	in_browser <<-'END'
		browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
		                        {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": True})
		rect = lambda css: browser.execute_script("return arguments[0].getBoundingClientRect()", one(css))
		assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
		assert one(".why").text == "no widget"
		one("#matrix td[tabindex]").click()
		assert "no gizmo" in browser.execute_script("return getComputedStyle(document.activeElement, '::after').content")
		browser.execute_script("arguments[0].scrollTo(0, 9999)", one(".wide"))
		newest = "#matrix thead th:nth-child(2)"
		assert one(newest).text == "Run 31" and rect(newest)["right"] <= 360
		assert abs(rect(newest)["top"] - rect(".wide")["top"]) < 2
		red = lambda name: int(one(newest).value_of_css_property(name)[5:].split(",")[0])
		for scheme, sign in ("light", 1), ("dark", -1):
		    browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
		                            {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
		    assert sign * (red("background-color") - red("color")) > 200
	END
}

text_stays_text() {
	"$SPECIMEN_RUNNER" --json run.json bad.hostile || :
	markup='</pre>"><img src=x onerror="document.title=1"><script>document.title=1</script>'
	jq -c --arg m "$markup" 'if .status then (.log, .notes, .transcript, .reason, .description) = $m
		elif .machine then .machine.kernel = $m else . end' run.json >'<img>.json'
	run "$SPECIMEN_RUNNER" --compare run.json '<img>.json' --html page.html
	MARKUP=$markup in_browser <<-'END'
		assert os.environ["MARKUP"] in browser.title
		assert not all_of("img, testcase") and len(all_of("script")) == 1
		logs = [e.get_attribute("textContent") for e in all_of("pre")]
		assert logs.count(os.environ["MARKUP"]) == 3
		assert ']]></failure><testcase name="forged"/> &amp; <' in logs[3]
		assert one(".why").get_attribute("textContent") == os.environ["MARKUP"]
	END
}

of_one_run() {
	run "$SPECIMEN_RUNNER" --html page.html 1.1 bad.wrong
	in_browser <<-'END'
		assert texts("h1") == ["1 thing failed"]
		assert texts("#matrix td") == ["pass", "fail"]
	END
}

check "what got worse comes first, and leads to its evidence" worse_comes_first
check "the headline and the title tell how the last run went" headlines
check "a link opens its failure in a new tab, and in a later page" links_last
check "the filter takes selectors, and outlasts going back" filters
check "a phone shows the newest run under its header, and reasons, in light and dark" small_screen
check "text from logs, facts and file names stays text" text_stays_text
check "a run has a page of its own" of_one_run
finish

// SPDX-License-Identifier: GPL-2.0-only
/* The page's failures and warnings in full, and the links to them. */
#include <stdlib.h>
#include <string.h>

#include "attempt/table_search.h"
#include "report/digest.h"
#include "results/html_parts.h"
#include "util/quote.h"

void html_fill(struct strbuf *out, const char *markup,
	       const char *const texts[])
{
	for (const char *gap; *texts && (gap = strchr(markup, '$'));
	     markup = gap + 1, texts++) {
		strbuf_add(out, markup, gap - markup);
		quote_markup(out, *texts, strlen(*texts));
	}
	strbuf_add(out, markup, strlen(markup));
}

/* A name and a run's start stay the same when the page is made with other runs. */
static void add_anchor(const struct comparison *self, size_t run,
		       const char *name, struct strbuf *out)
{
	const char *start = self->runs[run].origin.start_time;
	size_t twins = 0;

	FILL(out, "$@$", name, start);
	while (run--)
		twins += !strcmp(self->runs[run].origin.start_time, start);
	if (twins)
		strbuf_addf(out, "-%zu", twins + 1);
}

void html_add_link(const struct comparison *comparison, size_t run,
		   const struct result *result, const char *text,
		   struct strbuf *out)
{
	if (!has_evidence(result)) {
		FILL(out, "$", text);
		return;
	}
	strbuf_addf(out, "<a href=\"#");
	add_anchor(comparison, run, result->entry->name, out);
	FILL(out, "\">$</a>", text);
}

static void add_rerun_fact(const struct entry *entry, struct strbuf *out)
{
	const struct suite *suite = suite_named(entry->suite->name);
	struct strbuf runner = {}, command = {};

	strbuf_addf(&runner, "./runner");
	if (suite && suite->tool)
		strbuf_addf(&runner, " %s PATH", tool_option(suite->tool));
	if (case_has_need(case_named(suite, entry->test->name), "disposable"))
		strbuf_addf(&runner, " --disposable");
	if (entry->script)
		strbuf_addf(&runner, " --perf PATH %s",
			    strcmp(entry->suite->name, "builtin") ?
				    "--scripts DIR" :
				    "--builtins");
	add_rerun(&command, runner.data, "-v", entry);
	/* A finding is no case, and its notes say how to replay it. */
	if (entry->suite->number)
		FILL(out, "<dt>Rerun<dd><code>$</code>\n", command.data);
	strbuf_release(&runner);
	strbuf_release(&command);
}

static void add_facts(const struct stored_run *run, const struct result *result,
		      struct strbuf *out)
{
	const struct known_bug *bug = &result->bug;
	size_t repeats = 0, failures = 0;

	FILL(out, "<dl><dt>Claim<dd>$\n", result->entry->test->description);
	add_rerun_fact(result->entry, out);
	if (bug->summary)
		FILL(out,
		     "<dt>Known bug<dd>$ <code>$</code>\n<dt>Upstream fix<dd>$\n",
		     bug->summary,
		     bug->reproducer ?:
			     bug->id ?:
				       "",
		     bug->fix ?: "None is known");
	for (size_t i = 0; i < run->nr; i++) {
		if (strcmp(run->results[i]->entry.name, result->entry->name) !=
		    0)
			continue;
		repeats++;
		failures += has_evidence(&run->results[i]->result);
	}
	if (repeats > 1)
		strbuf_addf(out, "<dt>Repeats<dd>%zu of %zu failed\n", failures,
			    repeats);
	strbuf_addf(out, "</dl>\n");
}

static void add_block(struct strbuf *out, const char *label,
		      const struct strbuf *text)
{
	if (text->len)
		FILL(out, "<h4>$</h4><pre>$</pre>\n", label, text->data);
}

static void open_details(const struct comparison *self, size_t run,
			 const char *name, const char *title, const char *text,
			 struct strbuf *out)
{
	strbuf_addf(out, "<details id=\"");
	add_anchor(self, run, name, out);
	FILL(out, "\"><summary><code>$</code> $</summary>\n", title, text);
}

static void add_run(const struct comparison *self, size_t run,
		    struct strbuf *out)
{
	const struct ending *ending = &self->runs[run].ending;

	for (size_t i = 0; i < ending->nr_warnings; i++) {
		const char *signature = ending->warnings[i].signature.data;

		open_details(self, run, signature, WARNING_NAME, signature,
			     out);
		FILL(out, "<pre>$</pre></details>\n",
		     strbuf_str(&ending->warnings[i].text));
	}
	for (size_t i = 0; i < self->nr; i++) {
		const struct result *result = self->rows[i].cells[run];

		if (!has_evidence(result))
			continue;
		open_details(self, run, result->entry->name,
			     result->entry->name, strbuf_str(&result->reason),
			     out);
		add_facts(&self->runs[run], result, out);
		add_block(out, "Log", &result->log);
		add_block(out, "Notes", &result->notes);
		add_block(out, "Transcript", &result->transcript);
		strbuf_addf(out, "</details>\n");
	}
}

void html_add_evidence(const struct comparison *comparison, struct strbuf *out)
{
	const size_t last = comparison->nr_runs - 1;
	struct strbuf earlier = {};
	size_t start;

	strbuf_addf(out, "<section id=\"evidence\"><h2>Evidence</h2>\n");
	start = out->len;
	add_run(comparison, last, out);
	if (out->len == start)
		strbuf_addf(out,
			    "<p>No case failed, and there is no warning.\n");
	for (size_t run = last; run--;) {
		struct strbuf failures = {};

		add_run(comparison, run, &failures);
		if (failures.len)
			strbuf_addf(&earlier, "<h3>Run %zu</h3>\n%s", run + 1,
				    failures.data);
		strbuf_release(&failures);
	}
	if (earlier.len)
		strbuf_addf(
			out,
			"<details><summary>Of earlier runs</summary>\n%s</details>\n",
			earlier.data);
	strbuf_addf(out, "</section>\n");
	strbuf_release(&earlier);
}

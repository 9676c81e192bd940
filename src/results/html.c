// SPDX-License-Identifier: GPL-2.0-only
/* The page reads as a nightly result is read: verdict, causes, evidence, history. */
#include <stdlib.h>
#include <string.h>

#include "report/causes.h"
#include "report/wrap.h"
#include "results/html.h"
#include "results/html_parts.h"
#include "util/alloc.h"
#include "util/embed.h"

EMBED_TEXT(head, "src/results/html.in");

static const struct result *last_result(const struct comparison *self,
					size_t row)
{
	return self->rows[row].cells[self->nr_runs - 1];
}

static bool warned_before(const struct comparison *self,
			  const struct kernel_warning *warning)
{
	struct kernel_warning blamed = *warning;

	blamed.fails_run = true;
	return !warning_is_new(self, &blamed);
}

/* Returns its colour, as the class of a grade. */
static const char *make_headline(const struct comparison *self,
				 const size_t count[NR_GRADES],
				 struct strbuf *text)
{
	const struct ending *ending = &self->runs[self->nr_runs - 1].ending;
	const char *verb = self->nr_runs > 1 ? "got worse" : "failed";
	const size_t worse = comparison_worse(self) - !!ending->stopped;
	size_t warnings = 0, failing = count[GRADE_FAILED];

	for (size_t i = 0; i < ending->nr_warnings; i++)
		warnings += !warned_before(self, &ending->warnings[i]);
	for (size_t i = 0; i < self->nr; i++)
		failing -= grade_of(last_result(self, i)) == GRADE_FAILED &&
			   change_is_worse(self, self->rows[i].change);
	if (ending->stopped)
		strbuf_addf(text, "The run is incomplete; ");
	if (worse)
		strbuf_addf(text, "%zu thing%s %s; ", worse, plural(worse),
			    verb);
	if (warnings)
		strbuf_addf(text, "%she kernel gave %zu new warning%s; ",
			    text->len ? "t" : "T", warnings, plural(warnings));
	if (failing)
		strbuf_addf(text, "%zu case%s still fail%s; ", failing,
			    plural(failing), failing == 1 ? "s" : "");
	if (!text->len) {
		const bool checked = count[GRADE_PASS] || count[GRADE_RETRIED];

		strbuf_addf(text, "Nothing %s", checked ? verb : "passed");
		return grade_name(checked ? GRADE_PASS : GRADE_SKIP);
	}
	text->data[text->len -= 2] = '\0';
	return grade_name(comparison_worse(self) ? GRADE_FAILED : GRADE_KNOWN);
}

static void add_verdict(const struct comparison *self, struct strbuf *out)
{
	const struct stored_run *last = &self->runs[self->nr_runs - 1];
	const char *kernel = machine_fact(&last->origin.machine, "kernel");
	size_t count[NR_GRADES] = {};
	struct strbuf headline = {};
	const char *colour;

	for (size_t i = 0; i < self->nr; i++)
		count[grade_of(last_result(self, i))]++;
	colour = make_headline(self, count, &headline);
	FILL(out, "<title>$ - $ - $ - $</title>\n", headline.data, kernel,
	     last->origin.start_time, last->path);
	FILL(out, "<header class=\"$\"><h1>$</h1>\n<p id=\"totals\">", colour,
	     headline.data);
	strbuf_addf(out,
		    "%zu passed, %zu failed, %zu known to fail, %zu skipped",
		    count[GRADE_PASS] + count[GRADE_RETRIED],
		    count[GRADE_FAILED], count[GRADE_KNOWN], count[GRADE_SKIP]);
	FILL(out, "\n<p>Linux <code>$</code>, $, in <code>$</code>", kernel,
	     last->origin.start_time, last->path);
	if (self->nr_runs > 1)
		FILL(out,
		     "<br>Compared with Linux <code>$</code>, in <code>$</code>",
		     machine_fact(&last[-1].origin.machine, "kernel"),
		     last[-1].path);
	strbuf_addf(out, "</header>\n");
	strbuf_release(&headline);
}

static void add_item(const struct comparison *self, size_t nth,
		     struct strbuf *out)
{
	const struct row *row = &self->rows[nth];
	const struct result *result = last_result(self, nth);

	FILL(out, "<li><code>$ ", row->newest->entry.number);
	html_add_link(self, self->nr_runs - 1, result, row->newest->entry.name,
		      out);
	FILL(out, "</code> $$\n", row_reason(self, row),
	     result && result->bug.summary && !result->known_failure ?
		     " (a known bug)" :
		     "");
}

/* It has a case for each row, and owns only its array. */
static struct digest digest_of(const struct comparison *self,
			       enum change change, enum standing standing)
{
	struct digest digest = { xcalloc(self->nr + 1, sizeof(*digest.cases)),
				 self->nr };

	for (size_t i = 0; i < self->nr; i++) {
		const struct result *result = last_result(self, i);

		if (!result)
			continue;
		digest.cases[i].worst = *result;
		if (result->status == STATUS_SUCCESS)
			digest.cases[i].standing = STANDING_PASSED;
		else if (self->rows[i].change == change &&
			 (standing == STANDING_NEW ||
			  grade_of(result) == GRADE_SKIP))
			digest.cases[i].standing = standing;
	}
	return digest;
}

static void add_failure_groups(const struct comparison *self,
			       struct strbuf *out)
{
	const struct digest digest =
		digest_of(self, CHANGE_FAILS, STANDING_NEW);
	size_t nr;
	struct failure_group *groups = group_failures(&digest, &nr);

	for (size_t i = 0; i < nr; i++) {
		const struct failure_group *group = &groups[i];

		if (group->nr > 1) {
			strbuf_addf(out, "<p>%zu cases ", group->nr);
			FILL(out, "$. The simplest is", group->in_common.data);
		}
		strbuf_addf(out, "<ul>");
		for (size_t j = 0; j < group->nr; j++) {
			if (j == 1)
				strbuf_addf(
					out,
					"</ul><details><summary>The rest</summary><ul>");
			add_item(self, group->cases[j] - digest.cases, out);
		}
		strbuf_addf(out,
			    group->nr > 1 ? "</ul></details>\n" : "</ul>\n");
	}
	failure_groups_release(groups, nr);
	free(digest.cases);
}

static void add_skip_groups(const struct comparison *self, enum change change,
			    struct strbuf *out)
{
	const struct digest digest = digest_of(self, change, STANDING_SKIPPED);
	size_t nr;
	struct skip_cause *causes = digest_skip_causes(&digest, &nr);

	for (size_t i = 0; i < nr; i++) {
		const char *reason = strbuf_str(&causes[i].first->reason);
		const char *remedy = skip_remedy(causes[i].first);

		strbuf_addf(out,
			    "<details class=\"cause\"><summary>%zu skip%s: ",
			    causes[i].nr, plural(causes[i].nr));
		FILL(out, remedy ? "$<br><small>Remedy: $</small>" : "$",
		     reason, remedy);
		strbuf_addf(out, "</summary><p><code>");
		for (size_t row = 0; row < self->nr; row++) {
			const struct result *result = &digest.cases[row].worst;

			if (digest.cases[row].standing == STANDING_SKIPPED &&
			    !strcmp(strbuf_str(&result->reason), reason))
				FILL(out, "$ ", result->entry->name);
		}
		strbuf_addf(out, "</code></details>\n");
	}
	free(causes);
	free(digest.cases);
}

static void add_change(const struct comparison *self, enum change change,
		       struct strbuf *out)
{
	const bool worse = change_is_worse(self, change);

	strbuf_addf(out,
		    worse ? "<h3>%s (%zu)</h3>\n" :
			    "<details><summary>%s (%zu)</summary>\n",
		    change_heading(self, change), self->count[change]);
	if (change == CHANGE_FAILS) {
		add_failure_groups(self, out);
	} else if (change == CHANGE_SKIPS) {
		add_skip_groups(self, change, out);
	} else {
		strbuf_addf(out, "<ul>");
		for (size_t i = 0; i < self->nr; i++) {
			if (self->rows[i].change == change)
				add_item(self, i, out);
		}
		strbuf_addf(out, worse ? "</ul>\n" : "</ul></details>\n");
	}
}

static void add_causes(const struct comparison *self, struct strbuf *out)
{
	struct strbuf causes = {}, skips = {};

	for (size_t i = 0; i < self->setbacks.nr; i++)
		FILL(&causes, "<h3>$</h3>\n", self->setbacks.items[i]);
	for (enum change change = 0; change < NO_CHANGE; change++) {
		if (self->count[change])
			add_change(self, change, &causes);
	}
	add_skip_groups(self, NO_CHANGE, &skips);
	if (skips.len)
		strbuf_addf(&causes,
			    "<details><summary>%s</summary>\n%s</details>\n",
			    self->nr_runs > 1 ? "Skips, as before" : "Skips",
			    skips.data);
	if (causes.len)
		strbuf_addf(
			out,
			"<section id=\"changes\"><h2>Causes</h2>\n%s</section>\n",
			causes.data);
	strbuf_release(&causes);
	strbuf_release(&skips);
}

void html_print_unfinished(struct strbuf *out)
{
	static const char headline[] = "The run has not ended";

	strbuf_addf(out, "%s<title>%s</title>\n<h1>%s</h1>\n</html>\n", head,
		    headline, headline);
}

void html_print(const struct comparison *comparison, struct strbuf *out)
{
	strbuf_addf(out, "%s", head);
	add_verdict(comparison, out);
	add_causes(comparison, out);
	html_add_evidence(comparison, out);
	html_add_history(comparison, out);
	strbuf_addf(out, "</html>\n");
}

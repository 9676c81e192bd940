// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "results/html.h"
#include "util/embed.h"
#include "util/quote.h"

EMBED_TEXT(head, "src/results/html.in");

/* Appends @markup, with each "$" replaced by the next string as text. */
static void fill(struct strbuf *out, const char *markup,
		 const char *const texts[])
{
	for (const char *gap; *texts && (gap = strchr(markup, '$'));
	     markup = gap + 1, texts++) {
		strbuf_add(out, markup, gap - markup);
		quote_markup(out, *texts, strlen(*texts));
	}
	strbuf_add(out, markup, strlen(markup));
}

#define FILL(out, markup, ...) \
	fill(out, markup, (const char *const[]){ __VA_ARGS__, NULL })

static bool has_evidence(const struct result *result)
{
	return grade_of(result) >= GRADE_KNOWN;
}

/* Appends @text, as a link if that cell has evidence. */
static void add_link(const struct comparison *self, size_t row, size_t run,
		     const char *text, struct strbuf *out)
{
	const bool links = has_evidence(self->rows[row].cells[run]);

	if (links)
		strbuf_addf(out, "<a href=\"#e%zu-%zu\">", row, run);
	FILL(out, links ? "$</a>" : "$", text);
}

static void add_change(const struct comparison *self, enum change change,
		       struct strbuf *out)
{
	const bool worse = change_is_worse(self, change);

	if (!self->count[change])
		return;
	strbuf_addf(out,
		    worse ? "<h3>%s (%zu)</h3><ul>\n" :
			    "<details><summary>%s (%zu)</summary><ul>\n",
		    change_heading(self, change), self->count[change]);
	for (size_t i = 0; i < self->nr; i++) {
		const struct row *row = &self->rows[i];

		if (row->change != change)
			continue;
		FILL(out, "<li><code>$ ", row->newest->entry.number);
		add_link(self, i, self->nr_runs - 1, row->newest->entry.name,
			 out);
		FILL(out, "</code> $</li>\n", row_reason(self, row));
	}
	strbuf_addf(out, worse ? "</ul>\n" : "</ul></details>\n");
}

static void add_changes(const struct comparison *self, struct strbuf *out)
{
	const struct stored_run *last = &self->runs[self->nr_runs - 1];
	const char *verb = self->nr_runs > 1 ? "got worse" : "failed";
	const size_t worse = comparison_worse(self);

	if (worse)
		strbuf_addf(out, "<h1>%zu thing%s %s</h1>\n", worse,
			    worse == 1 ? "" : "s", verb);
	else
		strbuf_addf(out, "<h1>Nothing %s</h1>\n", verb);
	if (self->nr_runs > 1)
		FILL(out, "<p>From <code>$</code> to <code>$</code>.</p>\n",
		     last[-1].path, last->path);
	strbuf_addf(out, "<section id=\"changes\">\n");
	for (size_t i = 0; i < self->setbacks.nr; i++)
		FILL(out, "<h3>$</h3>\n", self->setbacks.items[i]);
	for (enum change change = 0; change < NO_CHANGE; change++)
		add_change(self, change, out);
	strbuf_addf(out, "</section>\n");
}

static void add_runs(const struct comparison *self, struct strbuf *out)
{
	strbuf_addf(out,
		    "<h2>Runs</h2>\n<div class=\"wide\"><table id=\"runs\">\n"
		    "<tr><th>Run<th>Results<th>Started<th>kernel");
	for (size_t i = 0; i < self->facts.nr; i++) {
		if (strcmp(self->facts.items[i], "kernel") != 0)
			FILL(out, "<th>$", self->facts.items[i]);
	}
	for (size_t run = 0; run < self->nr_runs; run++) {
		const struct origin *origin = &self->runs[run].origin;

		strbuf_addf(out, "\n<tr><th>%zu", run + 1);
		FILL(out, "<td>$<td>$<td>$", self->runs[run].path,
		     origin->start_time,
		     machine_fact(&origin->machine, "kernel"));
		for (size_t i = 0; i < self->facts.nr; i++) {
			if (strcmp(self->facts.items[i], "kernel") != 0)
				FILL(out, "<td>$",
				     machine_fact(&origin->machine,
						  self->facts.items[i]));
		}
	}
	strbuf_addf(out, "\n</table></div>\n");
}

static void add_row(const struct comparison *self, size_t nth,
		    struct strbuf *out)
{
	const struct row *row = &self->rows[nth];
	const struct entry *entry = &row->newest->entry;
	bool differs = false, fails = false;

	for (size_t run = 0; run < self->nr_runs; run++) {
		differs |= grade_of(row->cells[run]) != grade_of(row->cells[0]);
		fails |= has_evidence(row->cells[run]);
	}
	FILL(out,
	     "<tr class=\"$ $\"><th scope=\"row\"><code>$ $</code> <small>$</small>",
	     differs ? "differs" : "", fails ? "fails" : "", entry->number,
	     entry->name, entry->test->description);
	for (size_t run = 0; run < self->nr_runs; run++) {
		const struct result *result = row->cells[run];
		const char *grade = grade_name(grade_of(result));

		FILL(out, "<td class=\"$\" title=\"$\">", grade,
		     result ? strbuf_str(&result->reason) : "");
		add_link(self, nth, run, grade, out);
	}
	strbuf_add(out, "\n", 1);
}

static void add_matrix(const struct comparison *self, struct strbuf *out)
{
	strbuf_addf(
		out,
		"<h2>Cases</h2>\n<p><label>Filter <input id=\"filter\" type=\"search\""
		" placeholder=\"name, verdict or reason\"></label>\n"
		"<label>Show <select id=\"shown\"><option value=\"tr\">all cases"
		"<option value=\".differs\">those that differ"
		"<option value=\".fails\">those that fail</select></label>\n"
		"<output id=\"count\"></output></p>\n"
		"<div class=\"wide\"><table id=\"matrix\">\n<thead><tr><th>Case");
	for (size_t run = 0; run < self->nr_runs; run++) {
		FILL(out, "<th title=\"$\">", self->runs[run].path);
		strbuf_addf(out, "Run %zu", run + 1);
	}
	strbuf_addf(out, "\n<tbody>\n");
	for (size_t i = 0; i < self->nr; i++)
		add_row(self, i, out);
	strbuf_addf(out, "</table></div>\n");
}

static void add_block(struct strbuf *out, const char *label,
		      const struct strbuf *text)
{
	if (text->len)
		FILL(out, "<h3>$</h3><pre>$</pre>\n", label, text->data);
}

static void add_evidence(const struct comparison *self, size_t run,
			 struct strbuf *out)
{
	const struct ending *ending = &self->runs[run].ending;

	for (size_t i = 0; i < ending->nr_warnings; i++) {
		strbuf_addf(
			out,
			"<details><summary>Run %zu: a kernel warning</summary>",
			run + 1);
		FILL(out, "<pre>$</pre></details>\n",
		     strbuf_str(&ending->warnings[i].text));
	}
	for (size_t i = 0; i < self->nr; i++) {
		const struct result *result = self->rows[i].cells[run];

		if (!has_evidence(result))
			continue;
		strbuf_addf(out,
			    "<details id=\"e%zu-%zu\"><summary>Run %zu: ", i,
			    run, run + 1);
		FILL(out, "<code>$</code> $</summary>\n", result->entry->name,
		     strbuf_str(&result->reason));
		add_block(out, "Log", &result->log);
		add_block(out, "Notes", &result->notes);
		add_block(out, "Transcript", &result->transcript);
		strbuf_addf(out, "</details>\n");
	}
}

void html_print_unfinished(struct strbuf *out)
{
	strbuf_addf(out, "%s<h1>The run has not ended</h1>\n</html>\n", head);
}

void html_print(const struct comparison *comparison, struct strbuf *out)
{
	strbuf_addf(out, "%s", head);
	add_changes(comparison, out);
	add_runs(comparison, out);
	add_matrix(comparison, out);
	strbuf_addf(out, "<h2>Evidence</h2>\n");
	for (size_t run = comparison->nr_runs; run--;)
		add_evidence(comparison, run, out);
	strbuf_addf(out, "</html>\n");
}

// SPDX-License-Identifier: GPL-2.0-only
/* The page's tables of cases and of runs. In both, the newest run comes first. */
#include <string.h>

#include "results/html_parts.h"

static const char *reason_of(const struct result *result)
{
	return result ? strbuf_str(&result->reason) : "";
}

static void add_row_head(const struct comparison *self, const struct row *row,
			 struct strbuf *out)
{
	const struct entry *entry = &row->newest->entry;
	bool differs = row->change != NO_CHANGE && self->nr_runs > 1;
	bool fails = false;

	for (size_t run = 0; run < self->nr_runs; run++) {
		differs |= grade_of(row->cells[run]) != grade_of(row->cells[0]);
		fails |= has_evidence(row->cells[run]);
	}
	FILL(out, "<tr class=\"$ $ $\" data-features=\"$\" data-suite=\"$\">",
	     change_is_worse(self, row->change) ? "worse" : "",
	     differs ? "differs" : "", fails ? "fails" : "",
	     entry->test->features ?: "", entry->suite->description);
	FILL(out,
	     "<th scope=\"row\"><code>$ $</code> <small>$</small><small class=\"why\">$</small>",
	     entry->number, entry->name, entry->test->description,
	     reason_of(row->cells[self->nr_runs - 1]));
}

/* The row shows the last run's reason. A cell with another shows it on focus. */
static void add_row(const struct comparison *self, const struct row *row,
		    struct strbuf *out)
{
	const char *shown = reason_of(row->cells[self->nr_runs - 1]);

	add_row_head(self, row, out);
	for (size_t run = self->nr_runs; run--;) {
		const struct result *result = row->cells[run];
		const char *grade = grade_name(grade_of(result));
		const char *reason = reason_of(result);

		FILL(out,
		     *reason && strcmp(reason, shown) != 0 ?
			     "<td class=\"$\" tabindex=\"0\" title=\"$\">" :
			     "<td class=\"$\">",
		     grade, reason);
		html_add_link(self, run, result, grade, out);
	}
	strbuf_add(out, "\n", 1);
}

static void add_matrix(const struct comparison *self, struct strbuf *out)
{
	strbuf_addf(
		out,
		"<p><label>Filter <input id=\"filter\" type=\"search\""
		" placeholder=\"3.1, record.*, feature:bpf or any text\"></label>\n"
		"<label>Show <select id=\"shown\"><option value=\"tr\">all cases"
		"<option value=\".worse\">those in the headline"
		"<option value=\".differs\">those that differ"
		"<option value=\".fails\">those that fail</select></label>\n"
		"<output id=\"count\"></output></p>\n"
		"<div class=\"wide\" tabindex=\"0\"><table id=\"matrix\">\n<thead><tr><th>Case");
	for (size_t run = self->nr_runs; run--;) {
		FILL(out, "<th title=\"$\">", self->runs[run].path);
		strbuf_addf(out, "Run %zu", run + 1);
	}
	strbuf_addf(out, "\n<tbody>\n");
	for (size_t i = 0; i < self->nr; i++)
		add_row(self, &self->rows[i], out);
	strbuf_addf(out, "</table></div>\n");
}

static void add_runs(const struct comparison *self, struct strbuf *out)
{
	struct word_list facts = {};

	word_list_put(&facts, "kernel");
	for (size_t i = 0; i < self->facts.nr; i++)
		word_list_put(&facts, self->facts.items[i]);
	strbuf_addf(
		out,
		"<h3>Runs</h3>\n<div class=\"wide\" tabindex=\"0\">"
		"<table id=\"runs\">\n<thead><tr><th>Run<th>Results<th>Started");
	for (size_t i = 0; i < facts.nr; i++)
		FILL(out, "<th>$", facts.items[i]);
	strbuf_addf(out, "\n<tbody>");
	for (size_t run = self->nr_runs; run--;) {
		const struct origin *origin = &self->runs[run].origin;

		strbuf_addf(out, "\n<tr><th>%zu", run + 1);
		FILL(out, "<td>$<td>$", self->runs[run].path,
		     origin->start_time);
		for (size_t i = 0; i < facts.nr; i++)
			FILL(out, "<td>$",
			     machine_fact(&origin->machine, facts.items[i]));
	}
	strbuf_addf(out, "\n</table></div>\n");
	word_list_release(&facts);
}

void html_add_history(const struct comparison *comparison, struct strbuf *out)
{
	strbuf_addf(out, "<section id=\"history\"><h2>%s</h2>\n",
		    comparison->nr_runs > 1 ? "History" : "Cases");
	add_matrix(comparison, out);
	add_runs(comparison, out);
	strbuf_addf(out, "</section>\n");
}

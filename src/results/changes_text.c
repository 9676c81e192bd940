// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report/sanitize.h"
#include "report/wrap.h"
#include "results/changes_text.h"
#include "util/alloc.h"

#define INDENT "      "
#define LOG_LINES 6

static void add_run(struct strbuf *out, const char *label,
		    const struct stored_run *run)
{
	const char *time = run->origin.start_time;
	size_t count[NR_GRADES] = {};
	char *text;

	for (size_t i = 0; i < run->nr; i++)
		count[grade_of(&run->results[i]->result)]++;
	text = xasprintf("%s, Linux %s%s%s", run->path,
			 machine_fact(&run->origin.machine, "kernel"),
			 *time ? ", " : "", time);
	add_wrapped(out, label, INDENT, text);
	free(text);
	strbuf_addf(out,
		    INDENT
		    "%zu passed, %zu failed, %zu known failures, %zu skipped\n",
		    count[GRADE_PASS] + count[GRADE_RETRIED],
		    count[GRADE_FAILED], count[GRADE_KNOWN], count[GRADE_SKIP]);
}

static void add_facts(const struct comparison *self, struct strbuf *out)
{
	const struct stored_run *new = &self->runs[self->nr_runs - 1],
				*old = new - 1;
	const char *heading = "\nMachine facts that differ\n";

	for (size_t i = 0; i < self->facts.nr; i++) {
		const char *name = self->facts.items[i];
		const char *was = machine_fact(&old->origin.machine, name);
		const char *is = machine_fact(&new->origin.machine, name);

		if (!strcmp(was, is))
			continue;
		strbuf_addf(out, "%s  %s\n", heading, name);
		add_wrapped(out, INDENT "old  ", INDENT "     ",
			    *was ? was : "(not given)");
		add_wrapped(out, INDENT "new  ", INDENT "     ",
			    *is ? is : "(not given)");
		heading = "";
	}
}

static void add_in_full(const struct comparison *self, const struct row *row,
			struct strbuf *out)
{
	const struct result *old = row->cells[self->nr_runs - 2];
	const struct result *new = row->cells[self->nr_runs - 1];
	const struct entry *entry = &row->newest->entry;

	strbuf_addf(out, "  %s %s (%s -> %s)\n", entry->number, entry->name,
		    grade_name(grade_of(old)), grade_name(grade_of(new)));
	add_wrapped(out, INDENT, INDENT, entry->test->description);
	if (*row_reason(self, row))
		add_wrapped(out, INDENT "=> ", INDENT "   ",
			    row_reason(self, row));
	if (row->change == CHANGE_FAILS)
		sanitize_snippet(out, INDENT "| ", &new->log, LOG_LINES);
}

struct reasoned {
	const char *reason, *name;
	size_t place;
};

static int by_reason(const void *left, const void *right)
{
	const struct reasoned *a = left, *b = right;

	return strcmp(a->reason, b->reason) ?:
		       (a->place > b->place) - (a->place < b->place);
}

/* One cause can skip a hundred cases, so these share it. */
static void add_in_brief(const struct comparison *self, enum change change,
			 struct strbuf *out)
{
	struct reasoned *cases = xcalloc(self->count[change], sizeof(*cases));
	struct strbuf names = {};
	size_t nr = 0;

	for (size_t i = 0; i < self->nr; i++) {
		const struct row *row = &self->rows[i];

		if (row->change == change)
			cases[nr++] = (struct reasoned){
				change == CHANGE_SKIPS ? row_reason(self, row) :
							 "",
				row->newest->entry.name, i
			};
	}
	qsort(cases, nr, sizeof(*cases), by_reason);
	for (size_t i = 0; i < nr; i++) {
		const char *reason = cases[i].reason;
		const char *indent = *reason ? INDENT : "  ";

		strbuf_addf(&names, "%s ", cases[i].name);
		if (i + 1 < nr && !strcmp(reason, cases[i + 1].reason))
			continue;
		if (*reason)
			add_wrapped(out, "  ", "  ", reason);
		add_wrapped(out, indent, indent, names.data);
		strbuf_release(&names);
	}
	free(cases);
}

static void add_change(const struct comparison *self, enum change change,
		       struct strbuf *out)
{
	if (!self->count[change])
		return;
	strbuf_addf(out, "\n%s (%zu)\n", change_heading(self, change),
		    self->count[change]);
	if (change == CHANGE_SKIPS || change == CHANGE_MISSING ||
	    change == CHANGE_RUNS || change == CHANGE_NEW) {
		add_in_brief(self, change, out);
		return;
	}
	for (size_t i = 0; i < self->nr; i++) {
		if (self->rows[i].change == change)
			add_in_full(self, &self->rows[i], out);
	}
}

void changes_print(const struct comparison *comparison, struct strbuf *out)
{
	const struct stored_run *new =
		&comparison->runs[comparison->nr_runs - 1];
	const size_t worse = comparison_worse(comparison);

	if (worse)
		strbuf_addf(out, "%zu thing%s got worse.\n\n", worse,
			    worse == 1 ? "" : "s");
	else
		strbuf_addf(out, "Nothing got worse.\n\n");
	add_run(out, "Old:  ", new - 1);
	add_run(out, "New:  ", new);
	add_facts(comparison, out);
	if (comparison->setbacks.nr)
		strbuf_addf(out, "\nThe new run as a whole\n");
	for (size_t i = 0; i < comparison->setbacks.nr; i++)
		add_wrapped(out, "  ", INDENT, comparison->setbacks.items[i]);
	for (size_t i = 0; i < new->ending.nr_warnings; i++) {
		if (warning_is_new(comparison, &new->ending.warnings[i]))
			sanitize_block(out, INDENT "| ",
				       &new->ending.warnings[i].text);
	}
	for (enum change change = 0; change < NO_CHANGE; change++)
		add_change(comparison, change, out);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "results/compare.h"
#include "util/alloc.h"

const char *change_heading(const struct comparison *comparison,
			   enum change change)
{
	static const char *const headings[NO_CHANGE] = {
		[CHANGE_FAILS] = "New failures",
		[CHANGE_KNOWN] = "Passes that became known failures",
		[CHANGE_OFTENER] = "Failures that became more frequent",
		[CHANGE_SKIPS] = "Passes that became skips",
		[CHANGE_SETTINGS] = "Settings that no longer run",
		[CHANGE_MISSING] = "Missing results",
		[CHANGE_RETRIES] = "New retries",
		[CHANGE_FIXED] = "Fixes",
		[CHANGE_RUNS] = "Skips that became passes",
		[CHANGE_OTHER] = "Other changes",
		[CHANGE_NEW] = "New cases",
	};

	return comparison->nr_runs > 1 ? headings[change] : "Failures";
}

bool change_is_worse(const struct comparison *comparison, enum change change)
{
	return change < CHANGE_RETRIES ||
	       (change == CHANGE_RETRIES && comparison->fail_flaky);
}

size_t comparison_worse(const struct comparison *comparison)
{
	size_t nr = comparison->setbacks.nr;

	for (enum change change = 0; change_is_worse(comparison, change);
	     change++)
		nr += comparison->count[change];
	return nr;
}

const char *row_reason(const struct comparison *comparison,
		       const struct row *row)
{
	const struct result *result = row->cells[comparison->nr_runs - 1];

	if (row->detail.len)
		return row->detail.data;
	if (result && result->known_failure && result->bug.summary &&
	    *result->bug.summary)
		return result->bug.summary;
	return result ? strbuf_str(&result->reason) : "";
}

struct placed {
	char *key;
	const struct stored_result *stored;
	size_t run;
};

/* A search numbers its findings as they come, so their names mean nothing. */
static bool is_finding(const struct stored_result *stored)
{
	return !stored->suite.number &&
	       !strncmp(stored->test.name, "finding", strlen("finding"));
}

static char *key_of(const struct stored_result *stored)
{
	const char *bug = stored->result.bug.summary;
	struct strbuf key = {};

	if (!is_finding(stored))
		return xstrdup(stored->entry.name);
	strbuf_addf(&key, " %s", bug ?: "");
	if (!bug)
		add_masked_reason(&key, &stored->result);
	return key.data;
}

static int by_key(const void *left, const void *right)
{
	const struct placed *a = left, *b = right;

	return strcmp(a->key, b->key) ?: stored_by_name(&a->stored, &b->stored);
}

static void add_row(struct comparison *self, const struct placed *from,
		    const struct placed *end)
{
	const size_t last = self->nr_runs - 1;
	struct row row = { .cells = xcalloc(self->nr_runs, sizeof(void *)) };
	struct repeats old = {}, new = {};
	size_t newest = 0;

	for (; from < end; from++) {
		const struct result *result = &from->stored->result;
		struct repeats *repeats = from->run == last ? &new : &old;

		if (grade_of(result) > grade_of(row.cells[from->run]))
			row.cells[from->run] = result;
		if (from->run + 1 >= last) {
			*array_push(repeats->items, repeats->nr) = result;
			repeats->shown = row.cells[from->run];
		}
		if (from->run >= newest) {
			newest = from->run;
			row.newest = from->stored;
		}
	}
	row.change = change_between(&old, &new, self->fail_flaky, &row.detail);
	row.cells[last] = new.shown;
	free(old.items);
	free(new.items);
	if (!new.nr && self->is_selected &&
	    !self->is_selected(&row.newest->entry, &self->runs[last].origin)) {
		free(row.cells);
		return;
	}
	/* A search is random, and need not meet a bug again. */
	if (row.change == CHANGE_MISSING && is_finding(row.newest))
		row.change = CHANGE_OTHER;
	if (!last && row.change != CHANGE_FAILS)
		row.change = NO_CHANGE;
	self->count[row.change]++;
	*array_push(self->rows, self->nr) = row;
}

static void add_rows(struct comparison *self)
{
	struct placed *all = NULL;
	size_t nr = 0;

	for (size_t run = 0; run < self->nr_runs; run++) {
		struct stored_result *const *results = self->runs[run].results;

		for (size_t i = 0; i < self->runs[run].nr; i++)
			*array_push(all, nr) =
				(struct placed){ key_of(results[i]), results[i],
						 run };
	}
	if (!nr)
		return;
	qsort(all, nr, sizeof(*all), by_key);
	for (size_t first = 0, end = 1; first < nr; first = end++) {
		while (end < nr && !strcmp(all[end].key, all[first].key))
			end++;
		add_row(self, all + first, all + end);
	}
	while (nr)
		free(all[--nr].key);
	free(all);
	if (self->nr)
		qsort(self->rows, self->nr, sizeof(*self->rows),
		      stored_by_number);
}

bool warning_is_new(const struct comparison *comparison,
		    const struct kernel_warning *warning)
{
	const size_t nr_runs = comparison->nr_runs;
	const struct ending *old =
		nr_runs > 1 ? &comparison->runs[nr_runs - 2].ending : NULL;

	for (size_t i = 0; old && i < old->nr_warnings; i++) {
		if (!strcmp(old->warnings[i].signature.data,
			    warning->signature.data))
			return false;
	}
	return warning->fails_run;
}

/* No earlier run excuses one that is incomplete or lacks a required need. */
static void add_setbacks(struct comparison *self)
{
	const struct ending *new = &self->runs[self->nr_runs - 1].ending;

	if (new->stopped)
		word_list_addf(&self->setbacks, "It is incomplete, %s",
			       new->stopped);
	for (size_t i = 0; i < new->nr_warnings; i++) {
		if (warning_is_new(self, &new->warnings[i]))
			word_list_addf(
				&self->setbacks,
				"The kernel warned in perf, BPF or tracing code (%s)",
				new->warnings[i].signature.data);
	}
	for (size_t i = 0; i < new->nr_unmet; i++)
		word_list_addf(&self->setbacks, "The need %s",
			       new->unmet[i].reason.data);
}

static void add_fact_if_it_differs(struct comparison *self,
				   const struct fact *fact)
{
	for (size_t run = 0; run < self->nr_runs; run++) {
		if (strcmp(machine_fact(&self->runs[run].origin.machine,
					fact->name),
			   fact->value) != 0)
			word_list_put(&self->facts, fact->name);
	}
}

void compare(struct comparison *comparison)
{
	const size_t nr_runs = comparison->nr_runs;

	add_rows(comparison);
	add_setbacks(comparison);
	for (size_t run = nr_runs - min(nr_runs, (size_t)2); run < nr_runs;
	     run++) {
		const struct machine *machine =
			&comparison->runs[run].origin.machine;

		for (size_t i = 0; i < machine->nr; i++)
			add_fact_if_it_differs(comparison, &machine->facts[i]);
	}
}

void comparison_release(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr; i++) {
		free(comparison->rows[i].cells);
		strbuf_release(&comparison->rows[i].detail);
	}
	free(comparison->rows);
	word_list_release(&comparison->setbacks);
	word_list_release(&comparison->facts);
}

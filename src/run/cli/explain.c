// SPDX-License-Identifier: GPL-2.0-only
/* --explain: what a case claims, and where to look when it fails. */
#include <unistd.h>

#include "report/wrap.h"
#include "run/plan/need_set.h"
#include "run/plan/part.h"
#include "run/plan/select.h"
#include "run/plan/xfail.h"

#define HANGING "                "

static void add_field(struct strbuf *out, const char *label, const char *text)
{
	struct strbuf first = {};

	strbuf_addf(&first, "  %-14s", label);
	if (text && *text)
		add_wrapped(out, first.data, HANGING, text);
	strbuf_release(&first);
}

/* Empties @text. */
static void add_built(struct strbuf *out, const char *label,
		      struct strbuf *text)
{
	add_field(out, label, strbuf_str(text));
	strbuf_release(text);
}

static void add_needs(struct strbuf *out, const struct entry *entry)
{
	struct need_set needs = {};
	struct strbuf text = {};

	need_set_add_case(&needs, entry->test);
	for (size_t i = 0; i < needs.nr; i++) {
		strbuf_addf(&text, "%s, %s", needs.items[i]->name,
			    needs.items[i]->summary);
		add_built(out, i ? "" : "Needs", &text);
	}
	add_field(out, needs.nr ? "" : "Needs",
		  tool_option(entry->suite->tool));
	need_set_release(&needs);
}

static void add_settings(struct strbuf *out,
			 const struct dimension *const *across)
{
	struct strbuf text = {};

	for (size_t i = 0; across && across[i]; i++) {
		const struct choice *choice = across[i]->choices;

		strbuf_addf(&text, "%s =%s", across[i]->name,
			    choice ? "" : " what the machine has");
		for (; choice && choice->name; choice++)
			strbuf_addf(&text, " %s%s", choice->name,
				    choice[1].name ? " |" : "");
		add_built(out, i ? "" : "Settings", &text);
	}
}

static bool holds_here(const struct entry *entry, const struct xfail *xfail)
{
	const struct xfail_refs *here = &entry->xfails[XFAIL_SHIPPED];

	for (size_t i = 0; i < here->nr; i++) {
		if (here->items[i] == xfail)
			return true;
	}
	return false;
}

static void add_bug(struct strbuf *out, const struct entry *entry,
		    const struct xfail *xfail)
{
	static const char *const labels[NR_XFAIL_FIELDS] = {
		[XFAIL_BUG] = "  id",	 [XFAIL_KERNEL] = "  kernels",
		[XFAIL_PERF] = "  perf", [XFAIL_EMULATOR] = "  emulator",
		[XFAIL_FIX] = "  fix",	 [XFAIL_REPRODUCER] = "  reproducer",
		[XFAIL_ONLY] = "  only",
	};
	struct strbuf text = {};

	strbuf_addf(&text, "%s (%s%s)", xfail->reason,
		    holds_here(entry, xfail) ? "" : "not ",
		    xfail->fields[XFAIL_PERF].nr ? "in this perf" :
						   "on this kernel");
	add_built(out, "Known bug", &text);
	for (size_t field = 0; field < NR_XFAIL_FIELDS; field++) {
		for (size_t i = 0; labels[field] && i < xfail->fields[field].nr;
		     i++)
			add_field(out, i ? "" : labels[field],
				  xfail->fields[field].items[i]);
	}
}

static void explain(struct strbuf *out, const struct entry *entry,
		    const struct xfail_list *bugs)
{
	const struct test_case *test = entry->test;
	struct word_list features = entry_features(entry);
	struct strbuf text = {};

	strbuf_addf(out, "%s%s %s\n", entry->index ? "\n" : "", entry->number,
		    entry->name);
	add_field(out, "Claim", test->description);
	if (test->file)
		strbuf_addf(&text, "%s:%u, test_%s()", test->file, test->line,
			    test->name);
	else if (entry->script)
		strbuf_addf(&text, "%s", entry->script);
	add_built(out, "Source", &text);
	for (size_t i = 0; i < features.nr; i++)
		strbuf_addf(&text, "%s ", features.items[i]);
	word_list_release(&features);
	add_built(out, "Features", &text);
	add_needs(out, entry);
	add_settings(out, test->across);
	add_field(out, "Kernel files", entry->suite->kernel_files);
	if (test->fixed_by)
		strbuf_addf(&text, "the bug that %s fixed%s%s", test->fixed_by,
			    test->fixed_in ? " in " : "", test->fixed_in ?: "");
	add_built(out, "Looks for", &text);
	for (size_t i = 0; i < bugs->nr; i++) {
		if (entry_is_named(entry, bugs->items[i]->pattern))
			add_bug(out, entry, bugs->items[i]);
	}
}

static int explain_cases(const struct options *options UNUSED,
			 const struct catalog *catalog UNUSED,
			 const struct plan *plan)
{
	struct sink sink;

	sink_standard(&sink, STDOUT_FILENO);
	for (size_t i = 0; i < plan->nr; i++)
		explain(&sink.pending, &plan->entries[i], &shipped_xfails);
	return sink_close(&sink) ? EXIT_CODE_OK : EXIT_CODE_FAILED;
}

COMMAND(EXPLAIN, TAKES_PLAN, explain_cases);

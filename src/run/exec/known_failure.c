// SPDX-License-Identifier: GPL-2.0-only
/* --known and --xfail: naming the bug behind a failure, and excusing it. */
#include "run/exec/supervisor.h"
#include "run/judge/release.h"
#include "run/plan/part.h"
#include "run/plan/xfail.h"

static struct xfail_list listed_xfails;

static bool load(struct options *options, struct catalog *catalog)
{
	xfail_load_shipped(catalog);
	for (size_t i = 0; i < options->xfail_files.nr; i++) {
		if (!xfail_load(options->xfail_files.items[i], &listed_xfails,
				catalog))
			return false;
	}
	return true;
}

static void excuse_warning(struct kernel_warning *warning)
{
	if (xfail_names_warning(&listed_xfails, warning))
		warning->fails_run = false;
}

static const char *only_value(const struct xfail *xfail, enum xfail_field field)
{
	return xfail->fields[field].nr ? xfail->fields[field].items[0] : NULL;
}

static void add_heading(struct result *result, const char *heading,
			const struct xfail *xfail)
{
	strbuf_addf(&result->notes, "%s%s%s\n", heading,
		    *xfail->reason ? ": " : "", xfail->reason);
}

static void name_bug(struct result *result, const char *heading,
		     const struct xfail *xfail)
{
	struct known_bug *bug = &result->bug;

	bug->id = only_value(xfail, XFAIL_BUG);
	bug->summary = xfail->reason;
	bug->fix = only_value(xfail, XFAIL_FIX);
	bug->reproducer = only_value(xfail, XFAIL_REPRODUCER);
	result->fixed_by = bug->fix;
	add_heading(result, heading, xfail);
	if (bug->fix)
		strbuf_addf(&result->notes, "fixed by %s\n", bug->fix);
	/* An entry without a symptom may well name its fix in its reason. */
	else if (xfail_is_specific(xfail))
		strbuf_addf(&result->notes, "no upstream fix is known\n");
	if (bug->reproducer)
		strbuf_addf(&result->notes, "reproducer: %s\n",
			    bug->reproducer);
	if (bug->id)
		strbuf_addf(&result->notes, "bug id: %s\n", bug->id);
}

/* For a regression case whose failure no entry accounts for. */
static void suggest_commit(struct result *result)
{
	const struct test_case *test = result->entry->test;

	if (test->fixed_in &&
	    release_is_since(running_release(), test->fixed_in)) {
		strbuf_addf(
			&result->notes,
			"the bug that this case looks for was fixed in %s, so this is another or it is back\n",
			test->fixed_in);
	} else if (test->fixed_by) {
		result->fixed_by = test->fixed_by;
		strbuf_addf(&result->notes,
			    "this kernel may lack upstream commit %s\n",
			    test->fixed_by);
	}
}

static void excuse(struct result *result)
{
	result->status = STATUS_SKIPPED;
	result->known_failure = true;
	strbuf_addf(&result->notes, EXCUSED_NOTE "%s\n",
		    strbuf_str(&result->reason));
	strbuf_release(&result->reason);
	strbuf_addf(&result->reason, "known failure");
}

/* The first entry that could excuse the case, or NULL. */
static const struct xfail *first_listing(const struct entry *entry,
					 const struct policy *policy)
{
	if (entry->xfails[XFAIL_LISTED].nr)
		return entry->xfails[XFAIL_LISTED].items[0];
	if (policy->excuse_shipped && entry->xfails[XFAIL_SHIPPED].nr)
		return entry->xfails[XFAIL_SHIPPED].items[0];
	return NULL;
}

static void explain_failure(struct result *result,
			    const struct verdict *verdict,
			    const struct facts *facts,
			    const struct policy *policy)
{
	const struct xfail_refs *xfails = result->entry->xfails;
	const struct xfail *listed =
		xfail_find(&xfails[XFAIL_LISTED], verdict, facts, result);
	const struct xfail *shipped =
		xfail_find(&xfails[XFAIL_SHIPPED], verdict, facts, result);
	const struct xfail *match = listed ?: shipped;
	const struct xfail *listing = first_listing(result->entry, policy);
	const bool excused = listed || (shipped && policy->excuse_shipped);

	if (match)
		name_bug(result,
			 excused ? "listed as a known failure" :
				   "matches a known bug",
			 match);
	else if (listing)
		add_heading(result, "this is not its known failure", listing);
	/* Only a check can show the bug: not a timeout, crash or broken probe. */
	if (facts->failures.nr && !facts->in_probe && !result->fixed_by &&
	    !(match && xfail_is_specific(match)))
		suggest_commit(result);
	if (excused)
		excuse(result);
}

static void explain_pass(struct result *result, const struct policy *policy)
{
	const struct xfail *listing = first_listing(result->entry, policy);

	if (!listing || listing->fields[XFAIL_ONLY].nr)
		return;
	add_heading(result, "listed as a known failure", listing);
	result->unexpected_pass = true;
	strbuf_addf(&result->reason, "%sunexpected pass",
		    result->reason.len ? ", " : "");
}

static void explain(struct result *result, const struct verdict *verdict,
		    const struct outcome *outcome, const struct policy *policy)
{
	if (verdict->status == STATUS_SUCCESS)
		explain_pass(result, policy);
	if (verdict->status == STATUS_FAILED)
		explain_failure(result, verdict, &outcome->facts, policy);
}

PART(known_failures, .rank = PART_NAMES_CASES, .load = load,
     .kernel_warned = excuse_warning, .explain = explain);

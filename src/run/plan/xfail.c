// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "arch/address.h"
#include "attempt/attempt.h"
#include "attempt/signature.h"
#include "report/sanitize.h"
#include "run/judge/release.h"
#include "run/judge/symptom.h"
#include "run/plan/select.h"
#include "run/plan/xfail.h"
#include "util/alloc.h"
#include "util/file.h"

struct xfail_list shipped_xfails;

static bool read_text(const char *path, struct strbuf *text)
{
	const int err = file_read_at_most(path, text, XFAIL_SIZE_MAX);

	if (err == -EFBIG)
		return complain("%s is larger than the limit of 1 MiB", path);
	return !err || complain("cannot read %s: %s", path, strerror(-err));
}

static bool is_this_arch(const struct word_list *globs)
{
	struct utsname system = {};
	char name[2 * sizeof(system.machine)];
	bool matches = false;

	if (!globs->nr)
		return true;
	uname(&system);
	snprintf(name, sizeof(name), "%s%s", system.machine,
		 kernel_word_size() == sizeof(long) ? "" : "-compat");
	for (size_t i = 0; i < globs->nr; i++)
		matches |= !fnmatch(globs->items[i], name, 0);
	return matches;
}

/* A guest cannot tell for sure that it is emulated, so its launcher says so. */
static bool is_this_emulator(const struct word_list *names)
{
	return !names->nr ||
	       word_list_has(names, getenv("PERF_RUNNER_EMULATOR") ?: "");
}

static bool in_ranges(const struct word_list *ranges,
		      const struct release *release)
{
	bool in_range = !ranges->nr;

	for (size_t i = 0; i < ranges->nr; i++)
		in_range |= range_holds(ranges->items[i], release);
	return in_range;
}

static bool in_force(const struct xfail *xfail)
{
	return !fnmatch(xfail->release, running_release()->name, 0) &&
	       in_ranges(&xfail->fields[XFAIL_KERNEL], running_release()) &&
	       in_ranges(&xfail->fields[XFAIL_PERF], &perf_release) &&
	       is_this_emulator(&xfail->fields[XFAIL_EMULATOR]) &&
	       is_this_arch(&xfail->fields[XFAIL_ARCH]);
}

static bool names_any_case(const struct xfail *xfail,
			   const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->nr; i++) {
		if (entry_is_named(&catalog->entries[i], xfail->pattern))
			return true;
	}
	return false;
}

static void attach(const struct xfail *xfail, enum xfail_source source,
		   struct catalog *catalog)
{
	if (!in_force(xfail))
		return;
	word_list_append(&steps_to_avoid, &xfail->fields[XFAIL_AVOID]);
	for (size_t i = 0; i < catalog->nr; i++) {
		struct xfail_refs *refs = &catalog->entries[i].xfails[source];

		if (entry_is_named(&catalog->entries[i], xfail->pattern))
			*array_push(refs->items, refs->nr) = xfail;
	}
}

static bool parse(const char *name, const char *text, size_t len,
		  struct xfail_list *list)
{
	unsigned int line;
	const char *error = xfail_parse(text, len, list, &line);

	return !error || complain("%s:%u: %s", name, line, error);
}

bool xfail_load(const char *path, struct xfail_list *list,
		struct catalog *catalog)
{
	const size_t first = list->nr;
	struct strbuf text = {};
	const bool good = read_text(path, &text) &&
			  parse(path, text.data, text.len, list);

	strbuf_release(&text);
	for (size_t i = first; good && i < list->nr; i++) {
		const struct xfail *xfail = list->items[i];

		if (!strcmp(xfail->pattern, WARNING_NAME)) {
			if (!xfail->fields[XFAIL_SIGNATURE].nr)
				return complain(
					"%s:%u: a kernel warning needs a signature",
					path, xfail->line);
		} else if (names_any_case(xfail, catalog)) {
			attach(xfail, XFAIL_LISTED, catalog);
		} else {
			complain("%s:%u: warning: no case matches '%s'", path,
				 xfail->line, xfail->pattern);
		}
	}
	return good;
}

void xfail_load_shipped(struct catalog *catalog)
{
	const char *text = shipped_failures();

	/* An entry that was cut short would excuse too much. */
	if (!parse("the built-in known failures", text, strlen(text),
		   &shipped_xfails))
		return;
	for (size_t i = 0; i < shipped_xfails.nr; i++)
		attach(shipped_xfails.items[i], XFAIL_SHIPPED, catalog);
}

static bool names_failure(const struct word_list *symptoms, const char *text,
			  bool by_first_word)
{
	for (size_t i = 0; i < symptoms->nr; i++) {
		const char *symptom = symptoms->items[i];

		if (by_first_word && symptom[0] == '{')
			continue;
		if (symptom_matches(symptom, text))
			return true;
	}
	return false;
}

static bool is_marked(const struct outline *outline, const char *bug)
{
	for (const char *id = outline->bugs; *id; id += strspn(id, " ")) {
		const size_t len = strcspn(id, " ");

		if (len == strlen(bug) && !strncmp(id, bug, len))
			return true;
		id += len;
	}
	return false;
}

/* An entry with an id never sees C: it knows its check by the XFAIL(). */
static bool names_check(const struct word_list *fields, const char *reason,
			const struct outline *outline)
{
	if (!fields[XFAIL_BUG].nr || !outline->text[0])
		return names_failure(&fields[XFAIL_SYMPTOM], reason, false);
	return is_marked(outline, fields[XFAIL_BUG].items[0]) &&
	       names_failure(&fields[XFAIL_SYMPTOM], outline->text, false);
}

static bool names_all_failures(const struct word_list *fields,
			       const struct verdict *verdict,
			       const struct failures *checks)
{
	if (checks->nr > FAILURES_KEPT)
		return false;
	for (size_t i = 0; i < checks->nr; i++) {
		if (!names_check(fields, checks->reasons[i],
				 &checks->outlines[i]))
			return false;
	}
	/* A wildcard that was meant for a check must not cover a crash. */
	if (verdict->finding[0])
		return names_failure(&fields[XFAIL_SYMPTOM], verdict->finding,
				     true);
	return checks->nr;
}

static bool log_has_all(const struct word_list *parts, const struct strbuf *log)
{
	for (size_t i = 0; i < parts->nr; i++) {
		if (!memmem(strbuf_str(log), log->len, parts->items[i],
			    strlen(parts->items[i])))
			return false;
	}
	return true;
}

static bool names_all_signatures(const struct word_list *fields,
				 const struct word_list *signatures)
{
	const struct word_list *kinds = &fields[XFAIL_KIND];

	for (size_t i = 0; i < signatures->nr; i++) {
		bool of_kind = !kinds->nr;

		for (size_t j = 0; j < kinds->nr; j++)
			of_kind |= signature_has_kind(signatures->items[i],
						      kinds->items[j]);
		if (!of_kind || (fields[XFAIL_SIGNATURE].nr &&
				 !word_list_has(&fields[XFAIL_SIGNATURE],
						signatures->items[i])))
			return false;
	}
	return true;
}

bool xfail_is_specific(const struct xfail *xfail)
{
	return xfail->fields[XFAIL_SYMPTOM].nr ||
	       xfail->fields[XFAIL_SIGNATURE].nr;
}

const struct xfail *xfail_find(const struct xfail_refs *xfails,
			       const struct verdict *verdict,
			       const struct facts *facts,
			       const struct result *result)
{
	for (size_t i = 0; !verdict->inexcusable && i < xfails->nr; i++) {
		const struct word_list *fields = xfails->items[i]->fields;

		if (log_has_all(&fields[XFAIL_LOG], &result->log) &&
		    names_all_signatures(fields, &result->signatures) &&
		    (!fields[XFAIL_SYMPTOM].nr ||
		     names_all_failures(fields, verdict, &facts->failures)))
			return xfails->items[i];
	}
	return NULL;
}

bool xfail_names_warning(const struct xfail_list *list,
			 const struct kernel_warning *warning)
{
	for (size_t i = 0; i < list->nr; i++) {
		const struct xfail *xfail = list->items[i];

		if (!strcmp(xfail->pattern, WARNING_NAME) && in_force(xfail) &&
		    word_list_has(&xfail->fields[XFAIL_SIGNATURE],
				  strbuf_str(&warning->signature)) &&
		    log_has_all(&xfail->fields[XFAIL_LOG], &warning->text))
			return true;
	}
	return false;
}

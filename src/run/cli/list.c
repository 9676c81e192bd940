// SPDX-License-Identifier: GPL-2.0-only
/* The list of suites and cases. */
#include <unistd.h>

#include "run/plan/need_set.h"
#include "run/plan/part.h"

static void list_text(const struct options *options, const struct plan *plan,
		      struct strbuf *out)
{
	const bool mark_exclusive = options->command == COMMAND_REQUISITES;
	/* LKP takes the number on the last line for that of the last suite. */
	const struct suite *bare = options->report.as_perf && plan->nr &&
						   !options->operands.nr ?
					   plan->entries[plan->nr - 1].suite :
					   NULL;

	for (size_t i = 0; i < plan->nr; i++) {
		const struct entry *entry = &plan->entries[i];
		const struct suite *suite = entry->suite;
		const char *mark = mark_exclusive && entry->test->exclusive ?
					   " (exclusive)" :
					   "";

		if (!i || plan->entries[i - 1].suite != suite)
			strbuf_addf(out, "%3u: %s%s\n", suite->number,
				    suite->description,
				    entry->script ? mark : "");
		if (!entry->script && suite != bare)
			strbuf_addf(out, "%3u.%u: %s%s\n", suite->number,
				    entry->test->number,
				    entry->test->description, mark);
	}
}

static void list_json(const struct options *options, const struct plan *plan,
		      struct strbuf *out)
{
	for (size_t i = 0; i < plan->nr; i++) {
		struct need_set needs = {};

		need_set_add_case(&needs, plan->entries[i].test);
		format_of(&options->report, FORMAT_JSON)
			->describe(out, &plan->entries[i],
				   need_set_list(&needs));
		need_set_release(&needs);
	}
}

static int list(const struct options *options,
		const struct catalog *catalog UNUSED, const struct plan *plan)
{
	struct sink sink;

	if (!options->report.json) {
		sink_standard(&sink, STDOUT_FILENO);
		list_text(options, plan, &sink.pending);
	} else if (sink_open(&sink, options->report.json) && sink_lock(&sink)) {
		sink_cut(&sink, 0);
		list_json(options, plan, &sink.pending);
	}
	return sink_close(&sink) ? EXIT_CODE_OK : EXIT_CODE_FAILED;
}

COMMAND(LIST, TAKES_PLAN, list);
COMMAND(REQUISITES, TAKES_PLAN, list);

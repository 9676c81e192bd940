// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "report/json.h"
#include "run/cli/commands.h"
#include "run/plan/need_set.h"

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

static void list_json(const struct plan *plan, struct strbuf *out)
{
	for (size_t i = 0; i < plan->nr; i++) {
		struct need_set needs = {};

		need_set_add_case(&needs, plan->entries[i].test);
		json_describe(out, &plan->entries[i], need_set_list(&needs));
		need_set_release(&needs);
	}
}

int command_list(const struct options *options, const struct plan *plan)
{
	struct sink sink;

	if (!options->report.json) {
		sink_standard(&sink, STDOUT_FILENO);
		list_text(options, plan, &sink.pending);
	} else if (sink_open(&sink, options->report.json) && sink_lock(&sink)) {
		sink_cut(&sink, 0);
		list_json(plan, &sink.pending);
	}
	return sink_close(&sink) ? EXIT_CODE_OK : EXIT_CODE_FAILED;
}

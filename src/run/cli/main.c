// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/cli/arguments.h"
#include "run/cli/as_perf.h"
#include "run/cli/paths.h"
#include "run/exec/inherited.h"
#include "run/exec/interrupt.h"
#include "run/exec/reap.h"
#include "run/plan/clash.h"
#include "run/plan/need_set.h"
#include "run/plan/part.h"
#include "run/plan/select.h"
#include "util/embed.h"
#include "workloads/gate.h"

EMBED_TEXT(options_help, "src/run/cli/help.txt");

static int print_information(const struct options *options,
			     const struct catalog *catalog UNUSED,
			     const struct plan *plan UNUSED)
{
	struct sink sink;

	sink_standard(&sink, STDOUT_FILENO);
	if (options->command == COMMAND_HELP)
		strbuf_addf(&sink.pending, "%s",
			    strstr(options_help, "Usage:"));
	else
		strbuf_addf(&sink.pending, "perf-runner %s\n", RUNNER_VERSION);
	return sink_close(&sink) ? EXIT_CODE_OK : EXIT_CODE_FAILED;
}

COMMAND(HELP, TAKES_OPTIONS, print_information);
COMMAND(VERSION, TAKES_OPTIONS, print_information);

static bool load_catalog(struct options *options, struct catalog *catalog)
{
	catalog_init(catalog, suite_table());
	if (catalog_has_clash(catalog))
		return false;
	for_each_part(part, load) {
		if (!part->load(options, catalog))
			return false;
	}
	return true;
}

static int select_and_run(const struct command_handler *handler,
			  const struct options *options,
			  const struct catalog *catalog)
{
	struct plan plan = {};
	struct entry *entries = select_entries(catalog, options, &plan);
	const int code = entries ? handler->run(options, catalog, &plan) :
				   EXIT_CODE_USAGE;

	free(entries);
	return code;
}

static int dispatch(struct options *options)
{
	const struct command_handler *handler = handler_of(options->command);
	struct need_set required = {};
	int code = EXIT_CODE_USAGE;
	struct catalog catalog;

	if (handler->input == TAKES_OPTIONS)
		return handler->run(options, NULL, NULL);
	if (!inputs_are_safe(options))
		return EXIT_CODE_USAGE;
	inherited_settings_reset();
	reap_init();
	machine_is_disposable = options->disposable;
	if (load_catalog(options, &catalog) &&
	    needs_by_name(&options->required, &required)) {
		options->policy.required = need_set_list(&required);
		code = handler->input == TAKES_PLAN ?
			       select_and_run(handler, options, &catalog) :
			       handler->run(options, &catalog, NULL);
	}
	need_set_release(&required);
	catalog_release(&catalog);
	return code;
}

int main(int argc, char *argv[])
{
	struct options options;
	int code = EXIT_CODE_USAGE;
	bool as_perf;

	workload_resume_after_exec(argc, argv);
	as_perf = take_perf_command(argc, argv);
	inherited_state_reset();
	write_signals_ignore();
	/* Only cases use stdio. Their two streams share a log, and keep in step. */
	setvbuf(stdout, NULL, _IONBF, 0);
	if (options_parse(&options, argc, argv, as_perf))
		code = dispatch(&options);
	options_release(&options);
	return code;
}

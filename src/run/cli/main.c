// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "run/cli/arguments.h"
#include "run/cli/as_perf.h"
#include "run/cli/commands.h"
#include "run/cli/paths.h"
#include "run/exec/explorer.h"
#include "run/exec/inherited.h"
#include "run/exec/interrupt.h"
#include "run/exec/reap.h"
#include "run/exec/tools.h"
#include "run/plan/clash.h"
#include "run/plan/need_set.h"
#include "run/plan/select.h"
#include "run/plan/select_change.h"
#include "run/plan/xfail.h"
#include "util/helper.h"
#include "util/embed.h"
#include "workloads/gate.h"

EMBED_TEXT(options_help, "src/run/cli/help.txt");

static int print_information(enum command command)
{
	struct sink sink;

	sink_standard(&sink, STDOUT_FILENO);
	if (command == COMMAND_HELP)
		strbuf_addf(&sink.pending, "%s", options_help);
	else if (command == COMMAND_VERSION)
		strbuf_addf(&sink.pending, "perf-runner %s\n", RUNNER_VERSION);
	else
		list_workloads(&sink.pending);
	return sink_close(&sink) ? EXIT_CODE_OK : EXIT_CODE_FAILED;
}

static bool add_builtins(struct catalog *catalog)
{
	struct strbuf listing = {};
	bool good;

	list_perf_tests(&listing);
	good = catalog_add_builtins(catalog, tool_paths[TOOL_PERF],
				    strbuf_str(&listing));
	strbuf_release(&listing);
	return good;
}

static bool load_catalog(const struct options *options, struct catalog *catalog,
			 struct xfail_list *xfails)
{
	catalog_init(catalog, suite_table());
	if (catalog_has_clash(catalog) || !tools_resolve(options))
		return false;
	for (size_t i = 0; i < options->script_dirs.nr; i++) {
		if (!catalog_add_scripts(catalog,
					 options->script_dirs.items[i]))
			return false;
	}
	if (options->builtins && !add_builtins(catalog))
		return false;
	if (&explorer)
		catalog_add_suite(catalog, explorer.suite);
	xfail_load_shipped(catalog);
	for (size_t i = 0; i < options->xfail_files.nr; i++) {
		if (!xfail_load(options->xfail_files.items[i], xfails, catalog))
			return false;
	}
	return true;
}

static int carry_out(const struct options *options,
		     const struct catalog *catalog, const struct plan *plan,
		     const struct resumption *resumption)
{
	machine_is_disposable = options->disposable;
	if (options->command == COMMAND_RUN) {
		private_memory(catalog->entries,
			       catalog->nr * sizeof(struct entry));
		private_memory(plan->entries, plan->nr * sizeof(struct entry));
		return command_run(options, plan,
				   options->report.resume ? resumption : NULL);
	}
	if (options->command == COMMAND_EXPLAIN)
		return command_explain(plan, &catalog->shipped);
	if (options->command == COMMAND_EXPLORE)
		return command_explore(options,
				       catalog->entries + catalog->nr -
					       explorer.suite->nr_cases);
	if (options->command == COMMAND_DOCTOR)
		return command_doctor(options, plan);
	return command_list(options, plan);
}

static int select_and_carry_out(struct options *options)
{
	struct resumption resumption = {};
	struct plan plan = {};
	struct need_set required = {};
	struct entry *entries = NULL;
	int code = EXIT_CODE_USAGE;
	struct catalog catalog;

	inherited_settings_reset();
	reap_init();
	if (load_catalog(options, &catalog, &options->xfails) &&
	    (!options->diff ||
	     select_change(&catalog, options->diff, &options->operands)) &&
	    (!options->report.resume || resume_load(&resumption, options)) &&
	    needs_by_name(&catalog, &options->required, &required)) {
		options->policy.required = need_set_list(&required);
		if (options->command == COMMAND_COMPARE)
			code = command_compare(options);
		else if (options->command == COMMAND_MERGE)
			code = command_merge(options);
		else
			entries = select_entries(&catalog, options, &plan);
	}
	if (entries)
		code = carry_out(options, &catalog, &plan, &resumption);
	free(entries);
	resume_release(&resumption);
	need_set_release(&required);
	xfail_list_release(&options->xfails);
	catalog_release(&catalog);
	return code;
}

static int dispatch(struct options *options)
{
	switch (options->command) {
	case COMMAND_HELP:
	case COMMAND_VERSION:
	case COMMAND_LIST_WORKLOADS:
		return print_information(options->command);
	case COMMAND_WORKLOAD:
		return command_workload(options);
	default:
		return inputs_are_safe(options) ?
			       select_and_carry_out(options) :
			       EXIT_CODE_USAGE;
	}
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

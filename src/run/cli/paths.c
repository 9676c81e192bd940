// SPDX-License-Identifier: GPL-2.0-only
#include "report/sanitize.h"
#include "run/cli/paths.h"
#include "util/file.h"

static bool is_safe(const struct options *options, const char *input)
{
	const struct report_options *report = &options->report;
	const char *const outputs[] = { report->json, report->junit,
					options->html, report->resume };

	for (size_t i = 0; input && i < ARRAY_SIZE(outputs); i++) {
		if (outputs[i] && same_regular_file(outputs[i], input))
			return complain(
				"a report cannot go to %s, which this command reads",
				outputs[i]);
	}
	return true;
}

static bool are_safe(const struct options *options,
		     const struct word_list *inputs)
{
	for (size_t i = 0; i < inputs->nr; i++) {
		if (!is_safe(options, inputs->items[i]))
			return false;
	}
	return true;
}

bool inputs_are_safe(const struct options *options)
{
	const bool reads_operands = options->command == COMMAND_COMPARE ||
				    options->command == COMMAND_MERGE;

	return is_safe(options, options->baseline) &&
	       is_safe(options, options->replay) &&
	       is_safe(options, options->diff) &&
	       is_safe(options, options->tools[TOOL_PERF]) &&
	       is_safe(options, options->tools[TOOL_BPF_PROFILE]) &&
	       are_safe(options, &options->xfail_files) &&
	       (!reads_operands || are_safe(options, &options->operands));
}

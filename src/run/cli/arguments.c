// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "report/sanitize.h"
#include "run/cli/arguments.h"
#include "run/cli/validate.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/number.h"
#include "util/quote.h"
#include "util/spelling.h"

#define DEFAULT_ATTEMPTS 30
#define DEFAULT_TIMEOUT_NS (120 * NSEC_PER_SEC)
#define DEFAULT_SNIPPET_LINES 10
#define COUNT_MAX 1000000

enum {
	OPT_OPERAND = 1,
	OPT_ARTIFACTS = 256,
	OPT_ATTEMPTS,
	OPT_BASELINE,
	OPT_BPF_PROFILE,
	OPT_BUILTINS,
	OPT_COMPARE,
	OPT_DIFF,
	OPT_DISPOSABLE,
	OPT_EXPLAIN,
	OPT_EXPLORE,
	OPT_FAIL_FAST,
	OPT_FAIL_FLAKY,
	OPT_HTML,
	OPT_IGNORED,
	OPT_JOBS,
	OPT_JSON,
	OPT_KNOWN,
	OPT_LIST,
	OPT_LIST_WORKLOADS,
	OPT_LONG,
	OPT_MARK_KERNEL_LOG,
	OPT_MERGE,
	OPT_PERF,
	OPT_RACE,
	OPT_RECORD_CTL,
	OPT_REPLAY,
	OPT_REQUIRE,
	OPT_RESUME,
	OPT_SCRIPTS,
	OPT_SEED,
	OPT_SHARD,
	OPT_SHORT,
	OPT_SNIPPET_LINES,
	OPT_STREAM,
	OPT_SUPPORT,
	OPT_TAP,
	OPT_TRAILING_LOGS,
	OPT_VERSION,
	OPT_XFAIL,
};

/* "-" takes operands in order, whatever POSIXLY_CORRECT says. */
static const char short_options[] = "-:Fhj::pr:Ss:t:vw:";

/* help.txt describes each of these. */
static const struct option long_options[] = {
	{ "artifacts", required_argument, NULL, OPT_ARTIFACTS },
	{ "attempts", required_argument, NULL, OPT_ATTEMPTS },
	{ "baseline", required_argument, NULL, OPT_BASELINE },
	{ "bpf-profile", required_argument, NULL, OPT_BPF_PROFILE },
	{ "builtins", no_argument, NULL, OPT_BUILTINS },
	{ "compare", no_argument, NULL, OPT_COMPARE },
	{ "diff", required_argument, NULL, OPT_DIFF },
	{ "disposable", no_argument, NULL, OPT_DISPOSABLE },
	{ "dont-fork", no_argument, NULL, 'F' },
	{ "dso", required_argument, NULL, OPT_IGNORED },
	{ "explain", no_argument, NULL, OPT_EXPLAIN },
	{ "explore", required_argument, NULL, OPT_EXPLORE },
	{ "fail-fast", no_argument, NULL, OPT_FAIL_FAST },
	{ "fail-flaky", no_argument, NULL, OPT_FAIL_FLAKY },
	{ "failure-snippet-lines", required_argument, NULL, OPT_SNIPPET_LINES },
	{ "help", no_argument, NULL, 'h' },
	{ "html", required_argument, NULL, OPT_HTML },
	{ "jobs", required_argument, NULL, OPT_JOBS },
	{ "json", required_argument, NULL, OPT_JSON },
	{ "junit", optional_argument, NULL, 'j' },
	{ "known", no_argument, NULL, OPT_KNOWN },
	{ "list", no_argument, NULL, OPT_LIST },
	{ "list-workloads", no_argument, NULL, OPT_LIST_WORKLOADS },
	{ "long", no_argument, NULL, OPT_LONG },
	{ "mark-kernel-log", no_argument, NULL, OPT_MARK_KERNEL_LOG },
	{ "merge", no_argument, NULL, OPT_MERGE },
	{ "objdump", required_argument, NULL, OPT_IGNORED },
	{ "parallel", no_argument, NULL, 'p' },
	{ "perf", required_argument, NULL, OPT_PERF },
	{ "race", no_argument, NULL, OPT_RACE },
	{ "record-ctl", required_argument, NULL, OPT_RECORD_CTL },
	{ "replay", required_argument, NULL, OPT_REPLAY },
	{ "require", required_argument, NULL, OPT_REQUIRE },
	{ "resume", required_argument, NULL, OPT_RESUME },
	{ "runs-per-test", required_argument, NULL, 'r' },
	{ "scripts", required_argument, NULL, OPT_SCRIPTS },
	{ "seed", required_argument, NULL, OPT_SEED },
	{ "sequential", no_argument, NULL, 'S' },
	{ "shard", required_argument, NULL, OPT_SHARD },
	{ "short", no_argument, NULL, OPT_SHORT },
	{ "skip", required_argument, NULL, 's' },
	{ "stream", no_argument, NULL, OPT_STREAM },
	{ "support", no_argument, NULL, OPT_SUPPORT },
	{ "tap", no_argument, NULL, OPT_TAP },
	{ "timeout", required_argument, NULL, 't' },
	{ "trailing-logs", no_argument, NULL, OPT_TRAILING_LOGS },
	{ "verbose", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, OPT_VERSION },
	{ "workload", required_argument, NULL, 'w' },
	{ "xfail", required_argument, NULL, OPT_XFAIL },
	{},
};

static const struct option *find_option(int key)
{
	const struct option *option = long_options;

	while (option->name && option->val != key)
		option++;
	return option;
}

static bool take_list(int key, const char *text, struct word_list *list)
{
	const size_t before = list->nr;

	while (*(text += strspn(text, ", "))) {
		size_t len = strcspn(text, ",");

		while (text[len - 1] == ' ')
			len--;
		word_list_addf(list, "%.*s", (int)len, text);
		text += len;
	}
	return list->nr > before ||
	       complain("--%s needs a value", find_option(key)->name);
}

static bool take_count(int key, const char *text, unsigned int least,
		       unsigned int most, unsigned int *count)
{
	u64 value;

	if (!parse_count(text, most, &value) || value < least)
		return complain("--%s takes a number from %u to %u, not '%s'",
				find_option(key)->name, least, most, text);
	*count = value;
	return true;
}

static bool take_shard(struct options *options, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	u64 shard, nr;
	const bool valid = parse_count(strsep(&rest, "/"), COUNT_MAX, &shard) &&
			   rest && parse_count(rest, COUNT_MAX, &nr) && shard &&
			   shard <= nr;

	free(copy);
	if (!valid)
		return complain(
			"--shard takes K/N with K from 1 to N, not '%s'", text);
	options->shard = shard;
	options->nr_shards = nr;
	return true;
}

static void choose_command(struct options *options, enum command command)
{
	options->two_commands |= options->command != COMMAND_RUN &&
				 options->command != command;
	options->command = max(options->command, command);
}

static void take_flag(struct options *options, int key)
{
	switch (key) {
	case 'F':
		options->dont_fork = true;
		break;
	case 'h':
		options->command = COMMAND_HELP;
		break;
	case 'j':
		options->report.junit = "test.xml";
		options->report.junit_is_default = true;
		break;
	case 'p':
		options->jobs = options->jobs == 1 ? 0 : options->jobs;
		break;
	case 'S':
		options->jobs = 1;
		break;
	case 'v':
		options->report.verbose++;
		break;
	case OPT_BUILTINS:
		options->builtins = true;
		break;
	case OPT_COMPARE:
		choose_command(options, COMMAND_COMPARE);
		break;
	case OPT_EXPLAIN:
		choose_command(options, COMMAND_EXPLAIN);
		break;
	case OPT_LIST:
		choose_command(options, COMMAND_LIST);
		break;
	case OPT_LONG:
		options->report.view = VIEW_LONG;
		break;
	case OPT_SHORT:
		options->report.view = VIEW_SHORT;
		break;
	case OPT_SUPPORT:
		options->report.view = VIEW_SUPPORT;
		break;
	case OPT_MARK_KERNEL_LOG:
		options->mark_kernel_log = true;
		break;
	case OPT_MERGE:
		choose_command(options, COMMAND_MERGE);
		break;
	case OPT_STREAM:
		options->report.stream = true;
		break;
	case OPT_TRAILING_LOGS:
		options->report.trailing_logs = true;
		break;
	case OPT_RACE:
		options->race = true;
		break;
	case OPT_DISPOSABLE:
		options->disposable = true;
		break;
	case OPT_FAIL_FAST:
		options->fail_fast = true;
		break;
	case OPT_FAIL_FLAKY:
		options->policy.fail_flaky = true;
		break;
	case OPT_KNOWN:
		options->policy.excuse_shipped = true;
		break;
	case OPT_LIST_WORKLOADS:
		options->command = COMMAND_LIST_WORKLOADS;
		break;
	case OPT_TAP:
		options->report.tap = true;
		break;
	case OPT_VERSION:
		options->command = COMMAND_VERSION;
		break;
	}
}

static bool take_value(struct options *options, int key, const char *value)
{
	if (!*value && key != OPT_OPERAND)
		return complain("--%s needs a value", find_option(key)->name);

	switch (key) {
	case 'r':
		return take_count(key, value, 1, COUNT_MAX, &options->repeats);
	case 's':
		return take_list(key, value, &options->skips);
	case 't':
		return parse_seconds(value, &options->policy.timeout_ns) ||
		       complain(
			       "--timeout takes seconds, such as 30 or 0.5, not '%s'",
			       value);
	case OPT_ATTEMPTS:
		return take_count(key, value, 1, COUNT_MAX,
				  &options->policy.max_attempts);
	case OPT_EXPLORE:
		return (parse_seconds(value, &options->explore_ns) &&
			options->explore_ns) ||
		       complain(
			       "--explore takes seconds above 0, such as 30 or 0.5, not '%s'",
			       value);
	case OPT_SEED:
		options->seeded = true;
		return parse_count(value, UINT64_MAX, &options->seed) ||
		       complain("--seed takes a number below 2^64, not '%s'",
				value);
	case OPT_JOBS:
		return take_count(key, value, 1, JOBS_MAX, &options->jobs);
	case OPT_REQUIRE:
		return take_list(key, value, &options->required);
	case OPT_SHARD:
		return take_shard(options, value);
	case OPT_SNIPPET_LINES:
		return take_count(key, value, 0, COUNT_MAX,
				  &options->report.snippet_lines);
	case 'j':
		options->report.junit = value;
		options->report.junit_is_default = false;
		break;
	case 'w':
		options->workload = value;
		break;
	case OPT_ARTIFACTS:
		options->artifacts = value;
		break;
	case OPT_BASELINE:
		options->baseline = value;
		break;
	case OPT_DIFF:
		options->diff = value;
		break;
	case OPT_HTML:
		options->html = value;
		break;
	case OPT_RESUME:
		options->report.resume = value;
		break;
	case OPT_BPF_PROFILE:
		options->tools[TOOL_BPF_PROFILE] = value;
		break;
	case OPT_JSON:
		options->report.json = value;
		break;
	case OPT_OPERAND:
		word_list_addf(&options->operands, "%s", value);
		break;
	case OPT_PERF:
		options->tools[TOOL_PERF] = value;
		break;
	case OPT_RECORD_CTL:
		options->record_ctl = value;
		break;
	case OPT_REPLAY:
		options->replay = value;
		break;
	case OPT_SCRIPTS:
		word_list_addf(&options->script_dirs, "%s", value);
		break;
	case OPT_XFAIL:
		word_list_addf(&options->xfail_files, "%s", value);
		break;
	}
	return true;
}

/* A rerun needs the options that define cases or decide verdicts. */
static void note_for_rerun(struct options *options, int key, const char *value)
{
	static const int keys[] = {
		't',	      OPT_ATTEMPTS,   OPT_BPF_PROFILE,
		OPT_BUILTINS, OPT_DISPOSABLE, OPT_FAIL_FLAKY,
		OPT_PERF,     OPT_RACE,	      OPT_REQUIRE,
		OPT_SCRIPTS
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (keys[i] != key)
			continue;
		strbuf_addf(&options->rerun, " --%s", find_option(key)->name);
		if (value) {
			strbuf_add(&options->rerun, " ", 1);
			quote_shell(&options->rerun, value);
		}
	}
}

static bool refuse_long_option(const char *word)
{
	struct word_list names = {};
	const char *meant;

	for (const struct option *it = long_options; it->name; it++)
		word_list_addf(&names, "--%s", it->name);
	meant = nearest_word(word, &names);
	complain("unknown or ambiguous option %s; %s%s%s", word,
		 meant ? "did you mean " : "see --help", meant ?: "",
		 meant ? "?" : "");
	word_list_release(&names);
	return false;
}

static bool refuse_option(int key, const char *word)
{
	if (key == ':')
		return complain("%s needs a value", word);
	if (find_option(optopt)->name)
		return complain("--%s takes no value",
				find_option(optopt)->name);
	if (optopt)
		return complain("unknown option -%c; see --help", optopt);
	return refuse_long_option(word);
}

bool options_parse(struct options *options, int argc, char *argv[],
		   bool as_perf)
{
	const char *launcher = getenv("PERF_RUNNER_LAUNCHER");
	int key;

	*options = (struct options){
		.shard = 1,
		.nr_shards = 1,
		.repeats = 1,
		.policy.max_attempts = DEFAULT_ATTEMPTS,
		.policy.timeout_ns = DEFAULT_TIMEOUT_NS,
		.report.snippet_lines = DEFAULT_SNIPPET_LINES,
		.report.as_perf = as_perf,
	};
	/* tools/vm knows how to get back into its guest. */
	if (launcher)
		strbuf_addf(&options->rerun, "%s", launcher);
	else
		quote_shell(&options->rerun, argc ? argv[0] : "runner");
	if (as_perf) {
		strbuf_addf(&options->rerun, " test");
		argc--;
		argv++;
	} else if (argc > 1 && !strcmp(argv[1], "test")) {
		complain(
			"warning: 'test' is taken as a selector; only under the name perf is it the command");
	} else if (argc == 2 && !strcmp(argv[1], "help")) {
		complain("'help' is taken as a selector; did you mean --help?");
	}
	optind = 0;
	while ((key = getopt_long(argc, argv, short_options, long_options,
				  NULL)) != -1) {
		if (key == '?' || key == ':')
			return refuse_option(key, argv[optind - 1]);
		if (!optarg)
			take_flag(options, key);
		else if (!take_value(options, key, optarg))
			return false;
		note_for_rerun(options, key, optarg);
	}
	for (; optind < argc; optind++)
		take_value(options, OPT_OPERAND, argv[optind]);
	options->report.rerun = options->rerun.data;

	return options_validate(options);
}

void options_release(struct options *options)
{
	word_list_release(&options->operands);
	word_list_release(&options->skips);
	word_list_release(&options->required);
	word_list_release(&options->xfail_files);
	word_list_release(&options->script_dirs);
	strbuf_release(&options->rerun);
}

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

/* The keys of getopt_long(): a letter, or else the place in the table. */
#define KEY_OPERAND 1
#define KEY_FIRST_ROW 256

enum option_kind {
	/* These take no value. */
	SETS_FLAG,
	SETS_VIEW,
	ADDS_ONE,
	ASKS_FOR, /* a command, which others conflict with */
	ASKS_ONLY_FOR, /* a command that outranks them */
	IN_PARALLEL,
	IN_SEQUENCE,
	/* This one may. */
	NAMES_JUNIT,
	/* These must. */
	TAKES_TEXT,
	TAKES_WORD, /* one more for a list */
	TAKES_WORDS, /* with commas between */
	TAKES_COUNT,
	TAKES_SECONDS,
	TAKES_SEED,
	TAKES_SHARD,
	TAKES_AND_IGNORES,
};

struct option_row {
	const char *name;
	char letter; /* or 0 */
	enum option_kind kind;
	size_t field; /* its offset in struct options */
	unsigned int least, most; /* or, in least, a view or a command */
	bool rerun; /* it defines cases or decides verdicts */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @type is no expression. */
#define FIELD(type, name)                                      \
	.field = _Generic(((struct options *)NULL)->name, type \
			  : offsetof(struct options, name))
/* NOLINTEND(bugprone-macro-parentheses) */
#define FLAG(name) .kind = SETS_FLAG, FIELD(bool, name)
#define VIEW(view) SETS_VIEW, .least = (view)
#define ASKS(command) ASKS_FOR, .least = (command)
#define ASKS_ONLY(command) ASKS_ONLY_FOR, .least = (command)
#define TEXT(name) .kind = TAKES_TEXT, FIELD(const char *, name)
#define WORD(name) .kind = TAKES_WORD, FIELD(struct word_list, name)
#define WORDS(name) .kind = TAKES_WORDS, FIELD(struct word_list, name)
#define COUNT(name, from, to) \
	TAKES_COUNT, FIELD(unsigned int, name), .least = (from), .most = (to)
#define SECONDS(name, from_ns) \
	TAKES_SECONDS, FIELD(u64, name), .least = (from_ns)

/* help.txt describes each of these. */
static const struct option_row rows[] = {
	{ "artifacts", 0, TEXT(artifacts) },
	{ "attempts", 0, COUNT(policy.max_attempts, 1, COUNT_MAX),
	  .rerun = true },
	{ "baseline", 0, TEXT(baseline) },
	{ "bpf-profile", 0, TEXT(tools[TOOL_BPF_PROFILE]), .rerun = true },
	{ "builtins", 0, FLAG(builtins), .rerun = true },
	{ "compare", 0, ASKS(COMMAND_COMPARE) },
	{ "diff", 0, TEXT(diff) },
	{ "disposable", 0, FLAG(disposable), .rerun = true },
	{ "dont-fork", 'F', FLAG(dont_fork) },
	{ "dso", 0, .kind = TAKES_AND_IGNORES },
	{ "explain", 0, ASKS(COMMAND_EXPLAIN) },
	{ "explore", 0, SECONDS(explore_ns, 1) },
	{ "fail-fast", 0, FLAG(fail_fast) },
	{ "fail-flaky", 0, FLAG(policy.fail_flaky), .rerun = true },
	{ "failure-snippet-lines", 0,
	  COUNT(report.snippet_lines, 0, COUNT_MAX) },
	{ "help", 'h', ASKS_ONLY(COMMAND_HELP) },
	{ "html", 0, TEXT(html) },
	{ "jobs", 0, COUNT(jobs, 1, JOBS_MAX) },
	{ "json", 0, TEXT(report.json) },
	{ "junit", 'j', .kind = NAMES_JUNIT },
	{ "known", 0, FLAG(policy.excuse_shipped) },
	{ "list", 0, ASKS(COMMAND_LIST) },
	{ "list-replaced", 0, ASKS_ONLY(COMMAND_LIST_REPLACED) },
	{ "list-workloads", 0, ASKS_ONLY(COMMAND_LIST_WORKLOADS) },
	{ "long", 0, VIEW(VIEW_LONG) },
	{ "mark-kernel-log", 0, FLAG(mark_kernel_log) },
	{ "merge", 0, ASKS(COMMAND_MERGE) },
	{ "objdump", 0, .kind = TAKES_AND_IGNORES },
	{ "parallel", 'p', .kind = IN_PARALLEL },
	{ "perf", 0, TEXT(tools[TOOL_PERF]), .rerun = true },
	{ "race", 0, FLAG(race), .rerun = true },
	{ "record-ctl", 0, TEXT(record_ctl) },
	{ "replay", 0, TEXT(replay) },
	{ "require", 0, WORDS(required), .rerun = true },
	{ "resume", 0, TEXT(report.resume) },
	{ "runs-per-test", 'r', COUNT(repeats, 1, COUNT_MAX) },
	{ "scripts", 0, WORD(script_dirs), .rerun = true },
	{ "seed", 0, .kind = TAKES_SEED },
	{ "sequential", 'S', .kind = IN_SEQUENCE },
	{ "shard", 0, .kind = TAKES_SHARD },
	{ "short", 0, VIEW(VIEW_SHORT) },
	{ "skip", 's', WORDS(skips) },
	{ "stream", 0, FLAG(report.stream) },
	{ "support", 0, VIEW(VIEW_SUPPORT) },
	{ "tap", 0, FLAG(report.tap) },
	{ "timeout", 't', SECONDS(policy.timeout_ns, 0), .rerun = true },
	{ "trailing-logs", 0, FLAG(report.trailing_logs) },
	{ "verbose", 'v', .kind = ADDS_ONE,
	  FIELD(unsigned int, report.verbose) },
	{ "version", 0, ASKS_ONLY(COMMAND_VERSION) },
	{ "workload", 'w', TEXT(workload) },
	{ "xfail", 0, WORD(xfail_files) },
};

static int key_of(const struct option_row *row)
{
	return row->letter ?: KEY_FIRST_ROW + (int)(row - rows);
}

static const struct option_row *row_of(int key)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (key_of(&rows[i]) == key)
			return &rows[i];
	}
	return NULL;
}

static void describe_to_getopt(struct option *longs, struct strbuf *letters)
{
	/* "-" takes operands in order, whatever POSIXLY_CORRECT says. */
	strbuf_addf(letters, "-:");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct option_row *row = &rows[i];
		const int colons = row->kind == NAMES_JUNIT ?
					   optional_argument :
					   row->kind > NAMES_JUNIT;

		longs[i] =
			(struct option){ row->name, colons, NULL, key_of(row) };
		if (row->letter)
			strbuf_addf(letters, "%c%.*s", row->letter, colons,
				    "::");
	}
}

static bool take_words(const struct option_row *row, const char *text,
		       struct word_list *list)
{
	const size_t before = list->nr;

	while (*(text += strspn(text, ", "))) {
		size_t len = strcspn(text, ",");

		while (text[len - 1] == ' ')
			len--;
		word_list_addf(list, "%.*s", (int)len, text);
		text += len;
	}
	return list->nr > before || complain("--%s needs a value", row->name);
}

static bool take_count(const struct option_row *row, const char *text,
		       unsigned int *count)
{
	u64 value;

	if (!parse_count(text, row->most, &value) || value < row->least)
		return complain("--%s takes a number from %u to %u, not '%s'",
				row->name, row->least, row->most, text);
	*count = value;
	return true;
}

static bool take_seconds(const struct option_row *row, const char *text,
			 u64 *ns)
{
	return (parse_seconds(text, ns) && *ns >= row->least) ||
	       complain("--%s takes seconds%s, such as 30 or 0.5, not '%s'",
			row->name, row->least ? " above 0" : "", text);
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

static bool take(struct options *options, const struct option_row *row,
		 const char *value)
{
	void *field = (char *)options + row->field;

	switch (row->kind) {
	case SETS_FLAG:
		*(bool *)field = true;
		break;
	case SETS_VIEW:
		options->report.view = row->least;
		break;
	case ADDS_ONE:
		++*(unsigned int *)field;
		break;
	case ASKS_FOR:
		choose_command(options, row->least);
		break;
	case ASKS_ONLY_FOR:
		options->command = row->least;
		break;
	case IN_PARALLEL:
		options->jobs = options->jobs == 1 ? 0 : options->jobs;
		break;
	case IN_SEQUENCE:
		options->jobs = 1;
		break;
	case NAMES_JUNIT:
		options->report.junit = *value ? value : "test.xml";
		options->report.junit_is_default = !*value;
		break;
	case TAKES_TEXT:
		*(const char **)field = value;
		break;
	case TAKES_WORD:
		word_list_addf(field, "%s", value);
		break;
	case TAKES_WORDS:
		return take_words(row, value, field);
	case TAKES_COUNT:
		return take_count(row, value, field);
	case TAKES_SECONDS:
		return take_seconds(row, value, field);
	case TAKES_SEED:
		options->seeded = true;
		return parse_count(value, UINT64_MAX, &options->seed) ||
		       complain("--seed takes a number below 2^64, not '%s'",
				value);
	case TAKES_SHARD:
		return take_shard(options, value);
	case TAKES_AND_IGNORES:
		break;
	}
	return true;
}

static void note_for_rerun(struct options *options, const char *name,
			   const char *value)
{
	strbuf_addf(&options->rerun, " --%s", name);
	if (value) {
		strbuf_add(&options->rerun, " ", 1);
		quote_shell(&options->rerun, value);
	}
}

static bool refuse_long_option(const char *word)
{
	struct word_list names = {};
	const char *meant;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		word_list_addf(&names, "--%s", rows[i].name);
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
	if (row_of(optopt))
		return complain("--%s takes no value", row_of(optopt)->name);
	if (optopt)
		return complain("unknown option -%c; see --help", optopt);
	return refuse_long_option(word);
}

static bool take_key(struct options *options, int key, const char *word)
{
	const struct option_row *row = row_of(key);

	if (key == KEY_OPERAND)
		return word_list_addf(&options->operands, "%s", optarg);
	if (!row)
		return refuse_option(key, word);
	if (optarg && !*optarg)
		return complain("--%s needs a value", row->name);
	if (row->rerun)
		note_for_rerun(options, row->name, optarg);
	return take(options, row, optarg ?: "");
}

static bool take_arguments(struct options *options, int argc, char *argv[])
{
	struct option longs[ARRAY_SIZE(rows) + 1] = {};
	struct strbuf letters = {};
	bool good = true;
	int key;

	describe_to_getopt(longs, &letters);
	optind = 0;
	while (good &&
	       (key = getopt_long(argc, argv, letters.data, longs, NULL)) != -1)
		good = take_key(options, key, argv[optind - 1]);
	for (; optind < argc; optind++)
		word_list_addf(&options->operands, "%s", argv[optind]);
	strbuf_release(&letters);
	return good;
}

bool options_parse(struct options *options, int argc, char *argv[],
		   bool as_perf)
{
	const char *launcher = getenv("PERF_RUNNER_LAUNCHER");

	*options = (struct options){
		.shard = 1,
		.nr_shards = 1,
		.repeats = 1,
		.policy.max_attempts = DEFAULT_ATTEMPTS,
		.policy.timeout_ns = DEFAULT_TIMEOUT_NS,
		.report.snippet_lines = DEFAULT_SNIPPET_LINES,
		.report.as_perf = as_perf,
	};
	/* A launcher knows how to get back into its guest. */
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
	if (!take_arguments(options, argc, argv))
		return false;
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

// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "explore/model/model.h"
#include "explore/model/steps_file.h"
#include "util/lines.h"
#include "util/number.h"

#define MAGIC "perf-runner-steps"
#define VERSION 1

void step_print(const struct step *step, struct strbuf *out)
{
	strbuf_addf(out, "%s", op_words[step->op].name);
	for (size_t arg = 0; arg < NR_ARGS; arg++) {
		const int value = step->args[arg];

		if (value != NONE && arg == ARG_COUNTED)
			strbuf_addf(out, " %s", counted_words[value].name);
		else if (value != NONE)
			strbuf_addf(out, " %s%d", arg_words[arg].prefix, value);
	}
	for (size_t flag = 0; flag < NR_FLAGS; flag++) {
		if (step->flags & BIT_ULL(flag))
			strbuf_addf(out, " %s", trait_words[flag].name);
	}
}

void steps_print(const struct sequence *sequence, const char *comment,
		 struct strbuf *out)
{
	strbuf_addf(out, "%s %d\n# %s\n", MAGIC, VERSION, comment);
	for (size_t i = 0; i < sequence->nr; i++) {
		step_print(&sequence->steps[i], out);
		strbuf_add(out, "\n", 1);
	}
}

struct parser {
	struct sequence *sequence;
	struct strbuf *error;
	struct model model;
	bool begun;
};

#define REFUSE(parser, ...) (strbuf_addf((parser)->error, __VA_ARGS__), false)

static int find_word(const struct word *words, int nr, const char *name)
{
	while (nr-- && strcmp(words[nr].name, name) != 0)
		;
	return nr;
}

/* Returns which argument @word gives, or NONE. */
static int find_arg(const char *word, u64 *value)
{
	const int counted = find_word(counted_words, NR_COUNTED, word);

	*value = counted;
	if (counted != NONE)
		return ARG_COUNTED;
	for (int arg = 0; arg < NR_ARGS; arg++) {
		const char *prefix = arg_words[arg].prefix;

		if (prefix && !strncmp(word, prefix, strlen(prefix)) &&
		    parse_count(word + strlen(prefix), UINT64_MAX, value))
			return arg;
	}
	return NONE;
}

static bool parse_word(struct parser *parser, struct step *step,
		       const char *word)
{
	const struct op_word *op = &op_words[step->op];
	const int flag = find_word(trait_words, NR_FLAGS, word);
	u64 value;
	const int arg = find_arg(word, &value);

	if (flag != NONE && op->flags & BIT_ULL(flag)) {
		step->flags |= BIT_ULL(flag);
		return true;
	}
	if (arg == NONE || !((op->required | op->optional) & 1U << arg))
		return REFUSE(parser, "%s does not take '%.40s'", op->name,
			      word);
	if (step->args[arg] != NONE)
		return REFUSE(parser, "'%.40s' is the second of its kind",
			      word);
	if (value < (u64)arg_words[arg].least ||
	    value > (u64)arg_words[arg].most)
		return REFUSE(parser,
			      "the number in '%.40s' is not from %d to %d",
			      word, arg_words[arg].least, arg_words[arg].most);
	step->args[arg] = (int)value;
	return true;
}

static bool add_step(struct parser *parser, const struct step *step)
{
	const struct op_word *op = &op_words[step->op];
	struct sequence *sequence = parser->sequence;

	for (size_t arg = 0; arg < NR_ARGS; arg++) {
		const char *prefix = arg_words[arg].prefix;

		if (op->required & 1U << arg && step->args[arg] == NONE)
			return REFUSE(parser, "%s lacks %s%s", op->name,
				      prefix ?: "a source", prefix ? "N" : "");
	}
	if (sequence->nr == STEPS_MAX)
		return REFUSE(parser, "more than %d steps", STEPS_MAX);
	if (!step_is_allowed(&parser->model, step))
		return REFUSE(
			parser,
			"this %s cannot follow the steps before it; it names what does not exist, or the ABI leaves its outcome open",
			op->name);
	model_assume(&parser->model, step);
	sequence->steps[sequence->nr++] = *step;
	return true;
}

static bool parse_step(struct parser *parser, const char *name, char **rest)
{
	enum op op = 0;
	struct step step;

	while (op < NR_OPS && strcmp(op_words[op].name, name) != 0)
		op++;
	if (op == NR_OPS)
		return REFUSE(parser, "there is no step '%.40s'", name);
	step = step_of(op);
	for (const char *word; (word = strtok_r(NULL, BLANKS, rest));) {
		if (!parse_word(parser, &step, word))
			return false;
	}
	return add_step(parser, &step);
}

static bool parse_heading(struct parser *parser, const char *magic, char **rest)
{
	const char *number = strtok_r(NULL, BLANKS, rest);
	u64 version;

	if (strcmp(magic, MAGIC) != 0 || !number ||
	    !parse_count(number, UINT64_MAX, &version) ||
	    strtok_r(NULL, BLANKS, rest))
		return REFUSE(parser, "a file of steps starts with '%s %d'",
			      MAGIC, VERSION);
	parser->begun = true;
	return version == VERSION ||
	       REFUSE(parser, "this runner reads version %d, not %llu", VERSION,
		      version);
}

static const char *parse_line(char *text, unsigned int number UNUSED,
			      void *context)
{
	struct parser *parser = context;
	const char *first;
	char *rest;

	*strchrnul(text, '#') = '\0';
	first = strtok_r(text, BLANKS, &rest);
	if (!first || (parser->begun ? parse_step(parser, first, &rest) :
				       parse_heading(parser, first, &rest)))
		return NULL;
	return parser->error->data;
}

bool steps_parse(const char *text, size_t len, struct sequence *sequence,
		 unsigned int *line, struct strbuf *error)
{
	struct parser parser = { .sequence = sequence, .error = error };
	const char *problem;

	sequence->nr = 0;
	model_init(&parser.model, 0, false);
	problem = visit_lines(text, len, line, parse_line, &parser);
	if (!problem && !sequence->nr) {
		problem = "the file has no steps";
		*line = max(*line, 1U);
	}
	if (problem && !error->len)
		strbuf_addf(error, "%s", problem);
	return !problem;
}

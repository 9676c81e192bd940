// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "attempt/signature.h"
#include "attempt/table_search.h"
#include "report/json.h"
#include "report/sanitize.h"
#include "results/reader.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/quote.h"

#define FACTS_MAX 256
#define WORDS_MAX 10000
#define WARNINGS_MAX 10000
#define SECONDS_MAX 1e9

void reader_refuse(struct reader *in, const char *key, const char *why)
{
	if (!in->error)
		in->error = word_list_addf(&in->run->strings, "\"%s\" %s", key,
					   why);
}

/* NULL if it is absent or null. */
static struct json_object *get(struct reader *in, const char *key,
			       enum json_type type)
{
	struct json_object *value = json_object_object_get(in->object, key);

	if (!value || json_object_is_type(value, type) ||
	    (type == json_type_double &&
	     json_object_is_type(value, json_type_int)))
		return value;
	reader_refuse(in, key, "has the wrong type");
	return NULL;
}

static const char *get_text(struct reader *in, const char *key)
{
	return json_object_get_string(get(in, key, json_type_string));
}

static void add_text(struct reader *in, const char *key, struct strbuf *out)
{
	strbuf_addf(out, "%s", get_text(in, key) ?: "");
}

static bool get_flag(struct reader *in, const char *key)
{
	return json_object_get_boolean(get(in, key, json_type_boolean));
}

static u64 get_count(struct reader *in, const char *key, u64 most)
{
	const s64 count = json_object_get_int64(get(in, key, json_type_int));

	if (count >= 0 && (u64)count <= most)
		return count;
	reader_refuse(in, key, "is out of range");
	return 0;
}

static u64 get_ns(struct reader *in)
{
	const double seconds =
		json_object_get_double(get(in, "seconds", json_type_double));

	if (seconds >= 0 && seconds <= SECONDS_MAX)
		return (u64)(seconds * 1e6 + 0.5) * NSEC_PER_USEC;
	reader_refuse(in, "seconds", "is out of range");
	return 0;
}

/* A copy that lasts as long as the run, or NULL. */
static char *keep(struct reader *in, const char *text,
		  void (*sanitize)(struct strbuf *out, const char *text))
{
	struct strbuf safe = {};
	char *kept;

	if (!text)
		return NULL;
	sanitize(&safe, text);
	kept = word_list_addf(&in->run->strings, "%s", strbuf_str(&safe));
	strbuf_release(&safe);
	return kept;
}

static void add_word(struct word_list *out, const char *word)
{
	struct strbuf safe = {};

	quote_line(&safe, word ?: "");
	word_list_addf(out, "%s", strbuf_str(&safe));
	strbuf_release(&safe);
}

static void get_words(struct reader *in, const char *key, struct word_list *out)
{
	const struct json_object *array = get(in, key, json_type_array);
	const size_t nr = array ? json_object_array_length(array) : 0;

	if (nr > WORDS_MAX)
		reader_refuse(in, key, "is too long");
	for (size_t i = 0; i < nr && !in->error; i++)
		add_word(out, json_object_get_string(
				      json_object_array_get_idx(array, i)));
}

static void take_facts(struct reader *in, struct json_object *facts)
{
	struct json_object_iterator at = json_object_iter_begin(facts);
	const struct json_object_iterator end = json_object_iter_end(facts);

	if (json_object_object_length(facts) > FACTS_MAX)
		reader_refuse(in, "machine", "has too many facts");
	for (; !in->error && !json_object_iter_equal(&at, &end);
	     json_object_iter_next(&at))
		machine_add(
			&in->run->origin.machine,
			keep(in, json_object_iter_peek_name(&at),
			     sanitize_field),
			json_object_get_string(json_object_iter_peek_value(&at)) ?:
				"");
}

static void take_header(struct reader *in)
{
	struct json_object *facts = get(in, "machine", json_type_object);
	struct origin *origin = &in->run->origin;

	if (!facts || !get(in, "format", json_type_int)) {
		in->error =
			"these are not the runner's JSON results, which start with \"format\" and \"machine\"";
		return;
	}
	if (get_count(in, "format", UINT32_MAX) != JSON_FORMAT_VERSION)
		reader_refuse(in, "format",
			      "is not one that this runner knows");
	in->run->planned = get_count(in, "planned", INT64_MAX);
	origin->nr_shards = get_count(in, "shards", UINT32_MAX);
	origin->shard = get_count(in, "shard", origin->nr_shards);
	if (origin->nr_shards && !origin->shard)
		reader_refuse(in, "shard", "is out of range");
	origin->repeats = get_count(in, "repeats", UINT32_MAX);
	snprintf(origin->start_time, sizeof(origin->start_time), "%s",
		 keep(in, get_text(in, "start_time"), sanitize_line) ?: "");
	get_words(in, "selectors", &origin->selectors);
	get_words(in, "skips", &origin->skips);
	get_words(in, "required", &origin->required);
	origin->selection = get_count(in, "selection", UINT32_MAX);
	take_facts(in, facts);
}

/* A name goes into TAP lines as it is. */
static bool is_name(const char *text)
{
	const char *end = text;

	while (end && (isalnum((u8)*end) || (*end && strchr("_+-.", *end))))
		end++;
	return end != text && !*end;
}

/* Release bf09bf4 stored neither the description of a suite, nor of a start. */
static void describe_from_table(struct stored_result *stored)
{
	const struct suite *suite = suite_named(stored->suite.name);
	struct test_case *test = &stored->test;
	const struct test_case *row = case_named(suite, test->name);

	if (!test->description && row)
		test->description = row->description;
	test->description = test->description ?: stored->entry.name;
	if (!stored->suite.description && stored->entry.script)
		stored->suite.description = test->description;
	if (!stored->suite.description)
		stored->suite.description = suite ? suite->description :
						    stored->suite.name;
}

static const char *get_features(struct reader *in)
{
	struct word_list features = {};
	struct strbuf words = {};
	const char *kept;

	get_words(in, "features", &features);
	for (size_t i = 0; i < features.nr; i++)
		strbuf_addf(&words, "%s ", features.items[i]);
	kept = keep(in, words.data, quote_line);
	strbuf_release(&words);
	word_list_release(&features);
	return kept;
}

static struct stored_result *take_case(struct reader *in, const char *name_key)
{
	struct stored_result *stored = xcalloc(1, sizeof(*stored));
	const char *name = get_text(in, name_key);
	const char *number = get_text(in, "number") ?: "0";
	struct entry *entry = &stored->entry;
	size_t dot;
	char *rest;

	*array_push(in->run->results, in->run->nr) = stored;
	if (!is_name(name)) {
		reader_refuse(in, name_key, "is not the name of a case");
		name = "";
	}
	if (!isdigit((u8)*number) || number[strspn(number, "0123456789.")] ||
	    strlen(number) >= sizeof(entry->number))
		reader_refuse(in, "number", "is not the number of a case");
	snprintf(entry->number, sizeof(entry->number), "%s", number);
	entry->name = word_list_addf(&in->run->strings, "%s", name);
	entry->suite = &stored->suite;
	entry->test = &stored->test;
	dot = strcspn(name, ".");
	stored->suite.name =
		word_list_addf(&in->run->strings, "%.*s", (int)dot, name);
	stored->test.name = entry->name + dot + !!name[dot];
	stored->suite.number = strtoul(number, &rest, 10);
	if (*rest)
		stored->test.number = strtoul(rest + 1, NULL, 10);
	else
		entry->script = "";
	stored->test.description =
		keep(in, get_text(in, "description"), sanitize_field);
	stored->suite.description =
		keep(in, get_text(in, "suite_description"), sanitize_field);
	describe_from_table(stored);
	stored->test.features = get_features(in);
	stored->line = in->line;
	stored->result.entry = entry;
	stored->result.repeat = get_count(in, "repeat", UINT32_MAX) ?: 1;
	return stored;
}

static void take_start(struct reader *in)
{
	struct stored_result *stored = take_case(in, "started");

	stored->unfinished = true;
	stored->suspect = get_flag(in, "suspect");
	stored->result.status = STATUS_FAILED;
	stored->result.attempts = 1;
	strbuf_addf(&stored->result.reason, "the run was cut off while it ran");
	word_list_put(&stored->result.signatures,
		      FAILURE_CUT_OFF ": the run ended");
}

static void take_bug(struct reader *in, struct known_bug *bug)
{
	struct json_object *outer = in->object;

	in->object = get(in, "known_bug", json_type_object);
	if (in->object)
		*bug = (struct known_bug){
			keep(in, get_text(in, "summary") ?: "", quote_line),
			keep(in, get_text(in, "fix"), quote_line),
			keep(in, get_text(in, "reproducer"), quote_line),
			keep(in, get_text(in, "id"), quote_line),
		};
	in->object = outer;
}

static void take_result(struct reader *in)
{
	struct result *result = &take_case(in, "name")->result;
	const char *status = get_text(in, "status") ?: "";

	while (strcmp(status, status_name(result->status)) != 0) {
		if (result->status + 1 == NR_STATUSES) {
			reader_refuse(in, "status",
				      "is not Success, Failed or Skipped");
			break;
		}
		result->status++;
	}
	result->attempts = get_count(in, "attempts", UINT32_MAX);
	result->checks = get_count(in, "checks", UINT32_MAX);
	result->ns = get_ns(in);
	result->known_failure = get_flag(in, "known_failure") &&
				result->status == STATUS_SKIPPED;
	result->unexpected_pass = get_flag(in, "unexpected_pass") &&
				  result->status == STATUS_SUCCESS;
	result->fixed_by = keep(in, get_text(in, "fixed_by"), quote_line);
	take_bug(in, &result->bug);
	quote_line(&result->reason, get_text(in, "reason") ?: "");
	for (enum suite_tool tool = TOOL_PERF; tool < NR_TOOLS; tool++)
		result->whole_suite |=
			result->status == STATUS_SKIPPED && !result->attempts &&
			strstr(strbuf_str(&result->reason), tool_option(tool));
	if (get_text(in, "signature"))
		add_word(&result->signatures, get_text(in, "signature"));
	get_words(in, "other_signatures", &result->signatures);
	get_words(in, "choices", &result->choices);
	get_words(in, "left_out", &result->left_out);
	add_text(in, "need", &result->need);
	add_text(in, "artifact", &result->artifact);
	add_text(in, "notes", &result->notes);
	add_text(in, "log", &result->log);
	add_text(in, "transcript", &result->transcript);
}

/* The signature is made anew, so that those of any two releases compare. */
static void take_warning(struct reader *in)
{
	struct ending *ending = &in->run->ending;
	struct kernel_warning warning = { .fails_run =
						  get_flag(in, "fails_run") };
	struct kernel_warning *last =
		ending->nr_warnings ?
			ending->warnings + ending->nr_warnings - 1 :
			NULL;

	add_text(in, "kernel_warning", &warning.text);
	warning_identify(&warning);
	if (ending->nr_warnings == WARNINGS_MAX)
		reader_refuse(in, "kernel_warning", "comes too often");
	/* One that was written before it had ended comes again, whole. */
	if (last && warning.text.len > last->text.len &&
	    !strncmp(warning.text.data, last->text.data, last->text.len))
		warning_release(last);
	else
		last = array_push(ending->warnings, ending->nr_warnings);
	*last = warning;
}

static void take_unmet(struct reader *in)
{
	struct ending *ending = &in->run->ending;
	struct unmet_need *unmet = array_push(ending->unmet, ending->nr_unmet);

	unmet->name =
		keep(in, get_text(in, "unmet_need") ?: "", sanitize_field);
	strbuf_addf(&unmet->reason, "%s",
		    keep(in, get_text(in, "reason") ?: "", quote_line));
}

static void take_totals(struct reader *in)
{
	in->run->ended = true;
	in->run->ns = get_ns(in);
	in->run->ending.stopped =
		keep(in, get_text(in, "stopped"), sanitize_field);
}

/* A later release may add other objects. */
bool reader_take_object(struct reader *in)
{
	static const struct {
		const char *key;
		void (*take)(struct reader *in);
		bool in_body;
	} kinds[] = {
		{ "status", take_result, true },
		{ "started", take_start, true },
		{ "kernel_warning", take_warning, true },
		{ "unmet_need", take_unmet, false },
		{ "totals", take_totals, false },
	};

	if (!in->begun) {
		in->begun = true;
		take_header(in);
		return true;
	}
	if (json_object_object_get(in->object, "format"))
		in->error = "a second run starts here; give each its own file";
	else if (in->run->ended)
		in->error = "there is more after the totals";
	for (size_t i = 0; i < ARRAY_SIZE(kinds) && !in->error; i++) {
		if (json_object_object_get(in->object, kinds[i].key)) {
			kinds[i].take(in);
			return kinds[i].in_body;
		}
	}
	return false;
}

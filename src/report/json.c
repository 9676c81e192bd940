// SPDX-License-Identifier: GPL-2.0-only
/* One JSON object a line. Only the result of a case has a "status". */
#include <json-c/json.h>
#include <stdio.h>
#include <string.h>

#include "attempt/signature.h"
#include "report/json.h"
#include "report/report.h"
#include "util/clock.h"
#include "util/quote.h"

static struct json_object *new_text(const char *text, size_t len)
{
	struct strbuf clean = {};
	struct json_object *value;

	quote_text(&clean, text, len);
	value = json_object_new_string(strbuf_str(&clean));
	strbuf_release(&clean);
	return value;
}

static void put_string(struct json_object *object, const char *key,
		       const char *text)
{
	json_object_object_add(object, key,
			       text ? new_text(text, strlen(text)) : NULL);
}

static void put_if_any(struct json_object *object, const char *key,
		       const struct strbuf *text)
{
	if (text->len)
		json_object_object_add(object, key,
				       new_text(text->data, text->len));
}

static void put_count(struct json_object *object, const char *key, u64 count)
{
	json_object_object_add(object, key, json_object_new_int64((s64)count));
}

static void put_bool(struct json_object *object, const char *key, bool value)
{
	json_object_object_add(object, key, json_object_new_boolean(value));
}

static void put_seconds(struct json_object *object, u64 ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%llu.%06llu", ns / NSEC_PER_SEC,
		 ns % NSEC_PER_SEC / NSEC_PER_USEC);
	json_object_object_add(
		object, "seconds",
		json_object_new_double_s((double)ns / NSEC_PER_SEC, text));
}

static void put_list(struct json_object *object, const char *key,
		     const struct word_list *list)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < list->nr; i++)
		json_object_array_add(array, new_text(list->items[i],
						      strlen(list->items[i])));
	json_object_object_add(object, key, array);
}

static void put_words(struct json_object *object, const char *key,
		      const char *words)
{
	struct word_list list = {};

	word_list_put_each(&list, words);
	put_list(object, key, &list);
	word_list_release(&list);
}

static void put_signature(struct json_object *object, const char *signature)
{
	json_object_object_add(object, "kind",
			       new_text(signature,
					signature_kind_len(signature)));
	put_string(object, "signature", signature);
}

static void put_signatures(struct json_object *object,
			   const struct word_list *all)
{
	if (all->nr)
		put_signature(object, all->items[0]);
	if (all->nr > 1)
		put_list(object, "other_signatures",
			 &(struct word_list){ all->items + 1, all->nr - 1 });
}

static struct json_object *new_case(const struct entry *entry)
{
	struct json_object *object = json_object_new_object();
	struct word_list features = entry_features(entry);

	put_string(object, "number", entry->number);
	put_string(object, "name", entry->name);
	put_string(object, "description", entry->test->description);
	if (features.nr)
		put_list(object, "features", &features);
	word_list_release(&features);
	return object;
}

static void put_dimensions(struct json_object *object,
			   const struct dimension *const *across)
{
	struct json_object *names = json_object_new_array();

	for (; across && *across; across++)
		json_object_array_add(names,
				      json_object_new_string((*across)->name));
	json_object_object_add(object, "across", names);
}

/* Appends @object as a line, and frees it. */
static void emit(struct strbuf *out, struct json_object *object)
{
	strbuf_addf(out, "%s\n",
		    json_object_to_json_string_ext(
			    object, JSON_C_TO_STRING_SPACED |
					    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

static void json_describe(struct strbuf *out, const struct entry *entry,
			  const struct need *const *needs)
{
	struct json_object *object = new_case(entry);
	struct json_object *names = json_object_new_array();
	const char *option = tool_option(entry->suite->tool);

	put_string(object, "suite", entry->suite->name);
	put_count(object, "suite_number", entry->suite->number);
	put_string(object, "suite_description", entry->suite->description);
	for (; *needs; needs++)
		json_object_array_add(names,
				      json_object_new_string((*needs)->name));
	json_object_object_add(object, "needs", names);
	put_dimensions(object, entry->test->across);
	put_bool(object, "exclusive", entry->test->exclusive);
	put_words(object, "tracepoints", entry->test->tracepoints);
	put_words(object, "faults", entry->test->faults);
	put_string(object, "fixed_by", entry->test->fixed_by);
	put_string(object, "fixed_in", entry->test->fixed_in);
	put_string(object, "tool", option ? option + strlen("--") : NULL);
	put_string(object, "script", entry->script);
	put_string(object, "file", entry->test->file);
	put_count(object, "line", entry->test->line);
	put_words(object, "kernel_files", entry->suite->kernel_files);
	emit(out, object);
}

static void json_begin(const struct report *report, struct sink *sink)
{
	const struct origin *origin = report->origin;
	const struct machine *machine = &origin->machine;
	struct json_object *object, *facts;

	if (report->earlier.size) {
		if (sink != &report->sinks[FORMAT_RESUMED])
			strbuf_add(&sink->pending, report->earlier.data,
				   report->earlier.size);
		strbuf_add(&sink->pending, "\n", 1);
		return;
	}
	object = json_object_new_object();
	facts = json_object_new_object();
	for (size_t i = 0; i < machine->nr; i++)
		put_string(facts, machine->facts[i].name,
			   machine->facts[i].value);
	put_count(object, "format", JSON_FORMAT_VERSION);
	put_string(object, "runner", RUNNER_VERSION);
	put_count(object, "planned",
		  (u64)report->plan->nr * report->plan->repeats);
	json_object_object_add(object, "machine", facts);
	put_string(object, "start_time",
		   *origin->start_time ? origin->start_time : NULL);
	put_count(object, "shard", origin->shard);
	put_count(object, "shards", origin->nr_shards);
	put_count(object, "repeats", origin->repeats);
	put_list(object, "selectors", &origin->selectors);
	put_list(object, "skips", &origin->skips);
	put_list(object, "required", &origin->required);
	put_count(object, "selection", origin->selection);
	emit(&sink->pending, object);
}

static void json_started(struct sink *sink, const struct entry *entry,
			 unsigned int repeat, bool suspect)
{
	struct json_object *object = json_object_new_object();

	put_string(object, "started", entry->name);
	put_string(object, "number", entry->number);
	put_count(object, "repeat", repeat);
	put_string(object, "description", entry->test->description);
	put_string(object, "suite_description", entry->suite->description);
	if (suspect)
		put_bool(object, "suspect", true);
	emit(&sink->pending, object);
}

static void put_bug(struct json_object *object, const struct known_bug *bug)
{
	struct json_object *fields = json_object_new_object();

	put_string(fields, "summary", bug->summary);
	put_string(fields, "fix", bug->fix);
	put_string(fields, "reproducer", bug->reproducer);
	if (bug->id)
		put_string(fields, "id", bug->id);
	json_object_object_add(object, "known_bug", fields);
}

static void json_finished(struct sink *sink, const struct result *result)
{
	struct json_object *object;

	if (result->resumed)
		return;
	object = new_case(result->entry);
	put_string(object, "status", status_name(result->status));
	put_count(object, "attempts", result->attempts);
	put_seconds(object, result->ns);
	put_string(object, "reason", strbuf_str(&result->reason));
	put_count(object, "repeat", result->repeat);
	put_count(object, "checks", result->checks);
	put_signatures(object, &result->signatures);
	if (result->choices.nr)
		put_list(object, "choices", &result->choices);
	if (result->left_out.nr)
		put_list(object, "left_out", &result->left_out);
	if (result->known_failure)
		put_bool(object, "known_failure", true);
	if (result->unexpected_pass)
		put_bool(object, "unexpected_pass", true);
	if (result->bug.summary)
		put_bug(object, &result->bug);
	if (result->fixed_by)
		put_string(object, "fixed_by", result->fixed_by);
	put_if_any(object, "need", &result->need);
	put_if_any(object, "artifact", &result->artifact);
	put_if_any(object, "notes", &result->notes);
	put_if_any(object, "log", &result->log);
	put_if_any(object, "transcript", &result->transcript);
	put_string(object, "suite_description",
		   result->entry->suite->description);
	emit(&sink->pending, object);
}

static void json_warning(struct sink *sink,
			 const struct kernel_warning *warning)
{
	struct json_object *object;

	if (warning->resumed)
		return;
	object = json_object_new_object();
	put_if_any(object, "kernel_warning", &warning->text);
	put_bool(object, "fails_run", warning->fails_run);
	put_signature(object, warning->signature.data);
	emit(&sink->pending, object);
}

static void json_end(const struct report *report, struct sink *sink,
		     const struct ending *ending)
{
	const struct totals *totals = &report->totals;
	struct json_object *object, *counts = json_object_new_object();

	for (size_t i = 0; i < ending->nr_unmet; i++) {
		object = json_object_new_object();
		put_string(object, "unmet_need", ending->unmet[i].name);
		put_if_any(object, "reason", &ending->unmet[i].reason);
		put_bool(object, "fails_run", true);
		emit(&sink->pending, object);
	}
	put_count(counts, "success", totals->count[STATUS_SUCCESS]);
	put_count(counts, "failed", totals->count[STATUS_FAILED]);
	put_count(counts, "skipped", totals->count[STATUS_SKIPPED]);
	put_count(counts, "flaky", totals->flaky);
	put_count(counts, "known_failures", totals->known_failures);
	put_count(counts, "unexpected_passes", totals->unexpected_passes);
	object = json_object_new_object();
	json_object_object_add(object, "totals", counts);
	put_seconds(object, totals->ns);
	put_string(object, "stopped", ending->stopped);
	emit(&sink->pending, object);
}

FORMAT(json,
       .outputs = BIT_ULL(FORMAT_JSON) | BIT_ULL(FORMAT_RESUMED) |
		  BIT_ULL(FORMAT_KEPT),
       .describe = json_describe, .begin = json_begin, .started = json_started,
       .finished = json_finished, .warning = json_warning, .end = json_end);

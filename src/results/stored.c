// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#include "report/sanitize.h"
#include "results/reader.h"
#include "results/stored.h"
#include "util/file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A file system may fill the end of a file with zeros in a crash. */
static size_t end_of_text(const struct strbuf *text)
{
	size_t end = text->len;

	while (end &&
	       (!text->data[end - 1] || isspace((u8)text->data[end - 1])))
		end--;
	return end;
}

static unsigned int count_newlines(const char *text, size_t len)
{
	unsigned int nr = 0;

	while (len--)
		nr += text[len] == '\n';
	return nr;
}

/* An object may take many lines, as after "jq .". An error names its first. */
static void take_objects(struct reader *in, const struct strbuf *text,
			 struct json_tokener *tokener)
{
	const size_t last = end_of_text(text);
	size_t counted = 0;

	in->line = 1;
	for (size_t at = in->run->body_start; at < last && !in->error;) {
		at += strspn(text->data + at, " \t\r\n");
		in->line += count_newlines(text->data + counted, at - counted);
		counted = at;
		json_tokener_reset(tokener);
		in->object = json_tokener_parse_ex(tokener, text->data + at,
						   (int)(last - at));
		if (!in->object && memchr(text->data + at, '\0', last - at))
			in->error =
				"a NUL byte; save the file as UTF-8, not UTF-16";
		else if (text->data[at] == '[')
			in->error = "this is an array; unpack it with jq '.[]'";
		else if (text->data[at] == '{' &&
			 json_tokener_get_error(tokener) ==
				 json_tokener_continue)
			return;
		else if (!json_object_is_type(in->object, json_type_object))
			in->error = "this is not one whole JSON object";
		at += json_tokener_get_parse_end(tokener);
		while (at > counted && isspace((u8)text->data[at - 1]))
			at--;
		if (!in->error && reader_take_object(in))
			in->run->body_end = at;
		json_object_put(in->object);
	}
}

static int compare_counts(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

int stored_by_name(const void *left, const void *right)
{
	const struct stored_result *a = *(const void *const *)left;
	const struct stored_result *b = *(const void *const *)right;

	return strcmp(a->entry.name, b->entry.name)			  ?:
		       compare_counts(a->result.repeat, b->result.repeat) ?:
		       compare_counts(b->unfinished, a->unfinished)	  ?:
		       compare_counts(a->line, b->line);
}

int stored_by_number(const void *left, const void *right)
{
	const struct stored_result *a = *(const void *const *)left;
	const struct stored_result *b = *(const void *const *)right;

	return compare_counts(a->suite.number, b->suite.number)	      ?:
		       compare_counts(a->test.number, b->test.number) ?:
		       stored_by_name(left, right);
}

static void free_result(struct stored_result *stored)
{
	result_release(&stored->result);
	free(stored);
}

static bool same_run(const struct stored_result *a,
		     const struct stored_result *b)
{
	return a->result.repeat == b->result.repeat &&
	       !strcmp(a->entry.name, b->entry.name);
}

/* Of each run of a case, keeps its result, or else its last start. */
static void drop_starts(struct reader *in)
{
	struct stored_run *run = in->run;
	size_t kept = 0;

	qsort(run->results, run->nr, sizeof(void *), stored_by_name);
	for (size_t i = 0; i < run->nr; i++) {
		struct stored_result *stored = run->results[i];
		const bool again = i + 1 < run->nr &&
				   same_run(stored, run->results[i + 1]);

		if (again && !stored->unfinished && !in->error) {
			in->line = run->results[i + 1]->line;
			reader_refuse(in, stored->entry.name,
				      "has a second result");
		}
		/* A run that ended has itself stopped what was running. */
		if (again || (stored->unfinished && run->ended))
			free_result(stored);
		else
			run->results[kept++] = stored;
	}
	run->nr = kept;
	qsort(run->results, run->nr, sizeof(void *), stored_by_number);
}

const char *stored_parse(const struct strbuf *text, struct stored_run *run,
			 unsigned int *line)
{
	struct json_tokener *tokener = json_tokener_new();
	struct reader in = { .run = run };

	*run = (struct stored_run){};
	if (!strncmp(strbuf_str(text), BYTE_ORDER_MARK,
		     strlen(BYTE_ORDER_MARK)))
		run->body_start = run->body_end = strlen(BYTE_ORDER_MARK);
	json_tokener_set_flags(tokener,
			       JSON_TOKENER_STRICT |
				       JSON_TOKENER_ALLOW_TRAILING_CHARS);
	take_objects(&in, text, tokener);
	json_tokener_free(tokener);
	if (run->nr)
		drop_starts(&in);
	for (size_t i = 0; i < run->nr && !run->ended; i++)
		run->ns += run->results[i]->result.ns;
	if (!run->ended)
		run->ending.stopped = "since it was cut off";
	else if (!run->ending.stopped && run->nr < run->planned)
		run->ending.stopped = "since results are missing from its file";
	*line = in.line;
	return in.error;
}

bool stored_read(const char *path, struct strbuf *text)
{
	const int err = file_read_at_most(path, text, STORED_SIZE_MAX);

	if (err == -EFBIG)
		return complain("%s is larger than %zu MiB", path,
				STORED_SIZE_MAX >> 20);
	return !err || complain("cannot read %s: %s", path, strerror(-err));
}

bool stored_take(const char *path, const struct strbuf *text,
		 struct stored_run *run)
{
	unsigned int line;
	const char *error = stored_parse(text, run, &line);

	run->path = path;
	return !error || complain("%s:%u: %s", path, line, error);
}

bool stored_load(const char *path, struct stored_run *run)
{
	struct strbuf text = {};
	const bool good = stored_read(path, &text) &&
			  stored_take(path, &text, run);

	strbuf_release(&text);
	return good &&
	       (run->body_end > run->body_start ||
		complain(
			"%s:1: there are no results, not even a whole first line",
			path));
}

void stored_release(struct stored_run *run)
{
	for (size_t i = 0; i < run->nr; i++)
		free_result(run->results[i]);
	free(run->results);
	for (size_t i = 0; i < run->ending.nr_warnings; i++)
		warning_release(&run->ending.warnings[i]);
	free(run->ending.warnings);
	ending_release(&run->ending);
	origin_release(&run->origin);
	word_list_release(&run->strings);
	*run = (struct stored_run){};
}

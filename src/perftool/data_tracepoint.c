// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints in a perf.data: their formats, and raw data to match. */
#include <stdlib.h>
#include <string.h>

#include "attempt/defer.h"
#include "perftool/data_encoding.h"
#include "perftool/data_tracepoint.h"
#include "perftool/text.h"
#include "util/alloc.h"

#define COMMON_FIELDS                                            \
	"unsigned short common_type;unsigned char common_flags;" \
	"unsigned char common_preempt_count;int common_pid"
#define NR_COMMON_FIELDS 4
#define FIRST_CONFIG 300

struct field {
	const char *declaration;
	size_t offset, size;
	bool is_array, is_dynamic;
};

static size_t size_of_type(const char *declaration)
{
	if (text_match(declaration, "\\*|(long|size_t|64|64_t) "))
		return 8;
	if (text_match(declaration, "(short|16|16_t) "))
		return 2;
	return text_match(declaration, "(bool|char|8|8_t) ") ? 1 : 4;
}

/* Ends with one that has no declaration, at the offset of the dynamic data. */
static struct field *fields_of(const struct data_event *event)
{
	const char *separator = *event->fields ? ";" : "";
	const struct texts all = text_fields(
		case_printf(COMMON_FIELDS "%s%s", separator, event->fields),
		';');
	struct field *fields = case_alloc(all.nr + 1, sizeof(*fields));

	for (size_t i = 0; i < all.nr; i++) {
		const char *text = all.at[i] + strspn(all.at[i], " ");
		const char *bracket = strchr(text, '[');
		const size_t size = size_of_type(text);
		struct field *field = &fields[i];

		field->declaration = text;
		field->is_dynamic = strstr(text, "__data_loc");
		field->is_array = bracket && !field->is_dynamic;
		field->offset = (field->offset + size - 1) / size * size;
		field->size = field->is_array ?
				      size * strtoul(bracket + 1, NULL, 10) :
				      size;
		field[1].offset = field->offset + field->size;
	}
	return fields;
}

struct data_event *data_tracepoint(struct data_file *file, const char *name,
				   const char *fields, const char *print_format)
{
	struct data_event *event = data_event(file, name, PERF_TYPE_TRACEPOINT,
					      FIRST_CONFIG + file->nr_events,
					      PERF_SAMPLE_RAW);

	event->fields = fields;
	event->print_format = print_format;
	return event;
}

const struct strbuf *data_raw(const struct data_event *event, u32 pid,
			      const char *fmt, ...)
{
	struct strbuf *raw = case_strbuf(), *dynamic = case_strbuf();
	const struct field *fields = fields_of(event);
	struct texts words;
	va_list args;
	size_t nr = 0;

	va_start(args, fmt);
	words = text_words(
		case_printf("%llu 0 0 %u %s", event->attr.config, pid,
			    (char *)defer(free, xvasprintf(fmt, args))));
	va_end(args);
	while (fields[nr].declaration)
		nr++;
	if (words.nr != nr)
		FAIL("%s needs %zu values", event->name, nr - NR_COMMON_FIELDS);
	for (size_t i = 0; i < nr; i++) {
		const char *word = words.at[i];
		const size_t len = strlen(word);

		if (fields[i].is_dynamic) {
			encode_number(event->file, raw,
				      (len + 1) << 16 | (fields[nr].offset +
							 dynamic->len),
				      4);
			strbuf_add(dynamic, word, len + 1);
		} else if (fields[i].is_array) {
			strbuf_add(raw, word, min(len, fields[i].size - 1));
		} else {
			encode_number(event->file, raw, strtoull(word, NULL, 0),
				      fields[i].size);
		}
		while (raw->len <
		       (i + 1 < nr ? fields[i + 1].offset : fields[nr].offset))
			strbuf_add(raw, "", 1);
	}
	encode_bytes(raw, dynamic);
	return raw;
}

static void encode_text(const struct data_file *file, struct strbuf *to,
			const char *text)
{
	encode(file, to, "q", (u64)strlen(text));
	strbuf_addf(to, "%s", text);
}

static void encode_format(const struct data_event *event, struct strbuf *to)
{
	const struct texts name = text_fields(event->name, ':');
	const struct field *fields = fields_of(event);
	struct strbuf *text = case_strbuf();

	strbuf_addf(text, "name: %s\nID: %llu\nformat:\n", name.at[1],
		    event->attr.config);
	for (size_t i = 0; fields[i].declaration; i++)
		strbuf_addf(
			text,
			"\tfield:%s;\toffset:%zu;\tsize:%zu;\tsigned:%d;\n%s",
			fields[i].declaration, fields[i].offset, fields[i].size,
			!!text_match(fields[i].declaration,
				     "^(int|long|short|pid_t|s[0-9]+) "),
			i + 1 == NR_COMMON_FIELDS ? "\n" : "");
	strbuf_addf(text, "\nprint fmt: %s\n", event->print_format);
	encode(event->file, to, "zw", name.at[0], 1);
	encode_text(event->file, to, strbuf_str(text));
}

struct strbuf *encode_tracing_data(const struct data_file *file)
{
	struct strbuf *data = case_strbuf(), *systems = case_strbuf();
	u32 nr = 0;

	for (size_t i = 0; i < file->nr_events; i++) {
		if (file->events[i].fields) {
			encode_format(&file->events[i], systems);
			nr++;
		}
	}
	if (!nr)
		return NULL;
	encode(file, data, "z", "\027\010Dtracing0.6");
	encode_number(file, data, is_big_endian(file), 1);
	encode_number(file, data, 8, 1); /* the size of a long */
	encode(file, data, "wz", 4096, "header_page");
	encode_text(file, data,
		    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
	encode(file, data, "zqww", "header_event", 0ULL, 0, nr);
	encode_bytes(data, systems);
	/* No symbols, printk formats or command lines. */
	encode(file, data, "wwq", 0, 0, 0ULL);
	return data;
}

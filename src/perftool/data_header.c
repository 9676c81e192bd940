// SPDX-License-Identifier: GPL-2.0-only
/* What surrounds the records of a perf.data, as a file and as a pipe. */
#include "attempt/defer.h"
#include "perftool/data_encoding.h"
#include "perftool/data_tracepoint.h"

#define MAGIC 0x32454c4946524550ULL /* "PERFILE2" */
#define FILE_HEADER_SIZE 104ULL
#define SECTION_SIZE 16ULL
#define RECORD_ATTR 64
#define RECORD_TRACING_DATA 66
#define RECORD_FEATURE 80
/* The word of bit fields in an attr. */
#define ATTR_FLAGS (offsetof(struct perf_event_attr, read_format) + 8)

void data_feature(struct data_file *file, enum data_feature feature,
		  const char *layout, ...)
{
	va_list args;

	if (!file->features[feature])
		file->features[feature] = case_strbuf();
	va_start(args, layout);
	encode_list(file, file->features[feature], layout, args);
	va_end(args);
}

struct data_file *data_file_new(void)
{
	struct data_file *file = case_alloc(1, sizeof(*file));

	file->records = case_strbuf();
	file->attr_size = PERF_ATTR_SIZE_VER7;
	return file;
}

static void encode_attr(const struct data_event *event, struct strbuf *to)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct data_file *file = event->file;
	struct strbuf *all = case_strbuf();

	encode(file, all, "wwqqqq", attr->type, file->attr_size, attr->config,
	       attr->sample_period, attr->sample_type, attr->read_format);
	for (size_t i = 0; i < 8; i++) {
		const u8 ours = ((const u8 *)attr)[ATTR_FLAGS + i];
		u8 reversed = 0;

		for (int bit = 0; bit < 8; bit++)
			reversed |= (ours >> bit & 1) << (7 - bit);
		encode_number(file, all, file->swapped ? reversed : ours, 1);
	}
	encode(file, all, "wwqqqqwwq", attr->wakeup_events, attr->bp_type,
	       attr->config1, attr->config2, attr->branch_sample_type,
	       attr->sample_regs_user, attr->sample_stack_user, attr->clockid,
	       attr->sample_regs_intr);
	encode_padding(all, file->attr_size);
	strbuf_add(to, all->data, file->attr_size);
}

static void describe_machine(struct data_file *file)
{
	data_feature(file, FEATURE_HOSTNAME, "S", "testhost");
	data_feature(file, FEATURE_OSRELEASE, "S", "5.4.3-test");
	data_feature(file, FEATURE_VERSION, "S", "9.8");
	data_feature(file, FEATURE_CPUDESC, "S", "Some CPU");
	data_feature(file, FEATURE_ARCH, "S", "x86_64");
	data_feature(file, FEATURE_NRCPUS, "ww", DATA_CPUS, DATA_CPUS);
	data_feature(file, FEATURE_CPUID, "S", "GenuineIntel,6,85,4");
	data_feature(file, FEATURE_CMDLINE, "wSS", 2, "perf", "record");
	data_feature(file, FEATURE_CPU_TOPOLOGY, "wSSw", 2, "0-1", "2-3",
		     DATA_CPUS);
	for (u32 cpu = 0; cpu < DATA_CPUS; cpu++)
		data_feature(file, FEATURE_CPU_TOPOLOGY, "S",
			     case_printf("%u", cpu));
	for (u32 cpu = 0; cpu < DATA_CPUS; cpu++)
		data_feature(file, FEATURE_CPU_TOPOLOGY, "ww", cpu % 2,
			     cpu / 2);
	data_feature(file, FEATURE_NUMA_TOPOLOGY, "wwqqSwqqS", 2, 0, 4096ULL,
		     1024ULL, "0-1", 1, 8192ULL, 2048ULL, "2-3");
}

/* Returns a copy of @content, with the features that every file has. */
static struct data_file *described(const struct data_file *content)
{
	struct data_file *file = data_file_new();

	file->swapped = content->swapped;
	describe_machine(file);
	data_feature(file, FEATURE_EVENT_DESC, "ww", (u32)content->nr_events,
		     content->attr_size);
	for (size_t i = 0; i < content->nr_events; i++) {
		const struct data_event *event = &content->events[i];

		encode_attr(event, file->features[FEATURE_EVENT_DESC]);
		data_feature(file, FEATURE_EVENT_DESC, "wSq", 1, event->name,
			     event->id);
		if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			data_feature(file, FEATURE_BRANCH_STACK, "");
	}
	data_feature(file, FEATURE_SAMPLE_TIME, "qq", content->first_sample,
		     content->last_sample);
	for (size_t i = 0; i < DATA_MAX_FEATURES; i++)
		file->features[i] = content->features[i] ?: file->features[i];
	return file;
}

void data_save(struct data_file *file, const char *name)
{
	struct strbuf **features = described(file)->features;
	const u64 attr_size = file->attr_size + SECTION_SIZE;
	const u64 attrs = FILE_HEADER_SIZE + 8 * file->nr_events;
	const u64 data = attrs + attr_size * file->nr_events;
	u64 next = data + file->records->len, present = 0;
	struct strbuf *out = case_strbuf();

	features[FEATURE_TRACING_DATA] = encode_tracing_data(file);
	for (size_t i = 0; i < DATA_MAX_FEATURES; i++) {
		present |= features[i] ? BIT_ULL(i) : 0;
		next += features[i] ? SECTION_SIZE : 0;
	}
	encode(file, out, "qqqqqqqqqq", MAGIC, FILE_HEADER_SIZE, attr_size,
	       attrs, data - attrs, data, (u64)file->records->len, 0ULL, 0ULL,
	       present);
	encode_padding(out, FILE_HEADER_SIZE);
	for (size_t i = 0; i < file->nr_events; i++)
		encode(file, out, "q", file->events[i].id);
	for (size_t i = 0; i < file->nr_events; i++) {
		encode_attr(&file->events[i], out);
		encode(file, out, "qq", FILE_HEADER_SIZE + 8 * i, 8ULL);
	}
	encode_bytes(out, file->records);
	for (size_t i = 0; i < DATA_MAX_FEATURES; i++) {
		if (features[i]) {
			encode(file, out, "qq", next, (u64)features[i]->len);
			next += features[i]->len;
		}
	}
	for (size_t i = 0; i < DATA_MAX_FEATURES; i++) {
		if (features[i])
			encode_bytes(out, features[i]);
	}
	save_bytes(name, out);
}

void data_save_pipe(struct data_file *file, const char *name)
{
	struct strbuf **features = described(file)->features;
	struct strbuf *tracing = encode_tracing_data(file);
	struct strbuf *out = case_strbuf();

	encode(file, out, "qq", MAGIC, 16ULL);
	for (size_t i = 0; i < file->nr_events; i++) {
		struct strbuf *body = case_strbuf();

		encode_attr(&file->events[i], body);
		encode(file, body, "q", file->events[i].id);
		encode_record(file, out, RECORD_ATTR, 0, body);
	}
	for (u64 i = 0; i < DATA_MAX_FEATURES; i++) {
		struct strbuf *body = case_strbuf();

		if (!features[i])
			continue;
		encode(file, body, "q", i);
		encode_bytes(body, features[i]);
		encode_padding(body, 8);
		encode_record(file, out, RECORD_FEATURE, 0, body);
	}
	if (tracing) {
		encode_padding(tracing, 8);
		encode(file, out, "whhww", RECORD_TRACING_DATA, 0, 16,
		       (u32)tracing->len, 0);
		encode_bytes(out, tracing);
	}
	encode_bytes(out, file->records);
	save_bytes(name, out);
}

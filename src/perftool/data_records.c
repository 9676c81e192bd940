// SPDX-License-Identifier: GPL-2.0-only
/* The events and records of a perf.data. */
#include <sys/mman.h>

#include "attempt/defer.h"
#include "case/checks.h"
#include "perftool/data_encoding.h"

#define RECORD_FINISHED_ROUND 68
#define FIRST_ID 1001

struct data_event *data_event(struct data_file *file, const char *name,
			      u32 type, u64 config, u64 sample_type)
{
	struct data_event *event = &file->events[file->nr_events];

	if (file->nr_events == DATA_MAX_EVENTS)
		FAIL("no room for the event %s", name);
	*event = (struct data_event){
		.file = file,
		.name = name,
		.id = FIRST_ID + file->nr_events++,
		.attr = { .type = type,
			  .config = config,
			  .sample_period = 1,
			  .sample_id_all = 1,
			  .sample_type = PERF_SAMPLE_IDENTIFIER |
					 PERF_SAMPLE_IP | PERF_SAMPLE_TID |
					 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
					 PERF_SAMPLE_PERIOD | sample_type },
	};
	return event;
}

static void encode_chain(const struct data_file *file, struct strbuf *to,
			 const u64 *chain)
{
	u64 nr = 0;

	while (chain && chain[nr])
		nr++;
	encode(file, to, "q", nr);
	for (u64 i = 0; i < nr; i++)
		encode(file, to, "q", chain[i]);
}

static void encode_raw(const struct data_file *file, struct strbuf *to,
		       const struct strbuf *raw)
{
	const size_t len = raw ? raw->len : 0;

	/* With the size before it, it fills whole words. */
	encode(file, to, "w", (u32)((len + 11) & ~7UL) - 4);
	if (raw)
		encode_bytes(to, raw);
	encode_padding(to, 8);
}

static void encode_branch(const struct data_file *file, struct strbuf *to,
			  const struct perf_branch_entry *branch)
{
	const u64 fields[][2] = {
		{ branch->mispred, 1 }, { branch->predicted, 1 },
		{ branch->in_tx, 1 },	{ branch->abort, 1 },
		{ branch->cycles, 16 }, { branch->type, 4 }
	};
	u64 flags = 0, used = 0;

	/* A big-endian compiler allots bit fields from the top. */
	for (size_t i = 0; i < ARRAY_SIZE(fields); used += fields[i++][1])
		flags |= fields[i][0]
			 << (is_big_endian(file) ? 64 - used - fields[i][1] :
						   used);
	encode(file, to, "qqq", branch->from, branch->to, flags);
}

void data_sample(const struct data_event *event, struct data_sample sample)
{
	const u64 last_fields[][2] = {
		{ PERF_SAMPLE_WEIGHT_TYPE, sample.weight },
		{ PERF_SAMPLE_DATA_SRC, sample.data_src },
		{ PERF_SAMPLE_TRANSACTION, sample.transaction },
		{ PERF_SAMPLE_PHYS_ADDR, sample.phys_addr },
		{ PERF_SAMPLE_CGROUP, sample.cgroup },
		{ PERF_SAMPLE_DATA_PAGE_SIZE, sample.data_page_size },
		{ PERF_SAMPLE_CODE_PAGE_SIZE, sample.code_page_size },
	};
	const u16 mode = sample.ip >> 63 ? PERF_RECORD_MISC_KERNEL :
					   PERF_RECORD_MISC_USER;
	const u64 type = event->attr.sample_type;
	const struct data_at at = sample.at;
	struct data_file *file = event->file;
	struct strbuf *body = case_strbuf();

	encode(file, body, "qqwwq", event->id, sample.ip, at.pid, at.tid,
	       at.time);
	if (type & PERF_SAMPLE_ADDR)
		encode(file, body, "q", sample.addr);
	encode(file, body, "ww", at.cpu, 0);
	if (type & PERF_SAMPLE_PERIOD)
		encode(file, body, "q", sample.period ?: 1);
	if (type & PERF_SAMPLE_READ)
		encode_bytes(body, sample.read);
	if (type & PERF_SAMPLE_CALLCHAIN)
		encode_chain(file, body, sample.chain);
	if (type & PERF_SAMPLE_RAW)
		encode_raw(file, body, sample.raw);
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		encode(file, body, "q", (u64)sample.nr_branches);
		for (size_t i = 0; i < sample.nr_branches; i++)
			encode_branch(file, body, &sample.branches[i]);
	}
	if (type & PERF_SAMPLE_REGS_USER)
		encode_bytes(body, sample.user_regs);
	for (size_t i = 0; i < ARRAY_SIZE(last_fields); i++) {
		if (type & last_fields[i][0])
			encode(file, body, "q", last_fields[i][1]);
	}
	encode_record(file, file->records, PERF_RECORD_SAMPLE,
		      sample.misc ?: mode, body);
	file->first_sample = min(file->first_sample ?: at.time, at.time);
	file->last_sample = max(file->last_sample, at.time);
}

void data_record(struct data_file *file, struct data_at at, u32 type, u16 misc,
		 const char *layout, ...)
{
	struct strbuf *body = case_strbuf();
	va_list args;

	va_start(args, layout);
	encode_list(file, body, layout, args);
	va_end(args);
	encode(file, body, "wwqwwq", at.pid, at.tid, at.time, at.cpu, 0,
	       file->events[0].id);
	encode_record(file, file->records, type, misc, body);
}

void data_comm(struct data_file *file, struct data_at at, const char *comm)
{
	data_record(file, at, PERF_RECORD_COMM, 0, "wws", at.pid, at.tid, comm);
}

void data_exec(struct data_file *file, struct data_at at, const char *comm)
{
	data_record(file, at, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
		    "wws", at.pid, at.tid, comm);
}

void data_fork(struct data_file *file, struct data_at child, u32 ppid, u32 ptid)
{
	data_record(file, AT(ppid, ptid, child.cpu, child.time),
		    PERF_RECORD_FORK, 0, "wwwwq", child.pid, ppid, child.tid,
		    ptid, child.time);
}

void data_exit(struct data_file *file, struct data_at at)
{
	data_record(file, at, PERF_RECORD_EXIT, 0, "wwwwq", at.pid, 1, at.tid,
		    1, at.time);
}

void data_mmap(struct data_file *file, struct data_at at, u64 start, u64 size,
	       u64 offset, u32 prot, const char *path)
{
	const u16 kind = prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA;

	if (at.pid < DEAD(0))
		FAIL("a live task may have pid %u; use DEAD()", at.pid);
	data_record(file, at, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | kind,
		    "wwqqqwwqqwws", at.pid, at.tid, start, size, offset, 8, 1,
		    42ULL, 7ULL, prot, MAP_PRIVATE, path);
}

void data_switch(struct data_file *file, struct data_at at, u16 misc)
{
	file->events[0].attr.context_switch = 1;
	data_record(file, at, PERF_RECORD_SWITCH, misc, "");
}

void data_end_round(struct data_file *file)
{
	encode_record(file, file->records, RECORD_FINISHED_ROUND, 0,
		      case_strbuf());
}

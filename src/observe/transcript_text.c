// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/address.h"
#include "observe/attr_names.h"
#include "observe/resolver.h"
#include "observe/transcript_text.h"
#include "util/quote.h"

#define ERRNO_MAX 4095

struct line {
	const struct action *action;
	const void *detail; /* the attr of an open, or a record */
};

static void add_result(struct strbuf *out, s64 result)
{
	const char *error = result < 0 && result >= -ERRNO_MAX ?
				    strerrorname_np((int)-result) :
				    NULL;

	if (error)
		strbuf_addf(out, " = -%s", error);
	else
		strbuf_addf(out,
			    result > UINT32_MAX ||
					    may_be_kernel_address(result) ?
				    " = %#llx" :
				    " = %lld",
			    result);
}

static void add_text(struct strbuf *out, const char *before,
		     const struct action *action, const char *after)
{
	strbuf_addf(out, "%s%.*s%s", before, ACTION_TEXT_SIZE, action->text,
		    after);
}

/* A workload is a fork of this process, unless it has executed it again. */
static void add_symbol(struct strbuf *out, struct resolver *resolver,
		       u64 address)
{
	const char *symbol =
		is_kernel_address(address) ?
			HIDDEN_ADDRESS :
			resolve(resolver, getpid(), 0, address).symbol;

	if (strcmp(symbol, UNKNOWN_NAME) != 0)
		strbuf_addf(out, "%s", symbol);
	else
		strbuf_addf(out, "%#llx", address);
}

static void add_field(struct strbuf *out, const char *name, u64 value)
{
	if (value)
		strbuf_addf(out,
			    value >> 24 && strcmp(name, "time") != 0 ?
				    " %s=%#llx" :
				    " %s=%llu",
			    name, value);
}

static void add_body(struct strbuf *out, const struct record *record)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		add_field(out, "addr", record->sample.addr);
		add_field(out, "period", record->sample.period);
		add_field(out, "callchain.nr", record->sample.callchain.nr);
		add_field(out, "raw.size", record->sample.raw.size);
		add_field(out, "cgroup", record->sample.cgroup);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		add_field(out, "addr", record->mmap.addr);
		add_field(out, "len", record->mmap.len);
		add_field(out, "pgoff", record->mmap.pgoff);
		add_field(out, "prot", record->mmap.prot);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		add_field(out, "ppid", record->task.ppid);
		add_field(out, "ptid", record->task.ptid);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		add_field(out, "lost", record->lost.nr);
		break;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		add_field(out, "next_prev_tid", record->other.tid);
		break;
	case PERF_RECORD_AUX:
		add_field(out, "aux_offset", record->aux.offset);
		add_field(out, "aux_size", record->aux.size);
		add_field(out, "flags", record->aux.flags);
		break;
	}
}

static void add_record(struct strbuf *out, const struct line *line,
		       struct resolver *resolver)
{
	const struct record *record = line->detail;

	strbuf_addf(out, "ring of %lld gave PERF_RECORD_%s size=%lld misc=%#x",
		    line->action->args[0], record_type_name(record->type),
		    line->action->args[1], record->misc);
	add_field(out, "pid", record->pid);
	add_field(out, "tid", record->tid);
	add_field(out, "cpu", record->cpu);
	add_field(out, "time", record->time);
	add_field(out, "id", record->id ?: record->identifier);
	if (record->type == PERF_RECORD_SAMPLE && record->sample.ip) {
		strbuf_addf(out, " ip=");
		/* On s390, only the mode tells. */
		add_symbol(out, resolver,
			   (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
					   PERF_RECORD_MISC_USER ?
				   record->sample.ip :
				   ~0ULL);
	}
	add_body(out, record);
	if (line->action->text[0])
		add_text(out, " \"", line->action, "\"");
}

static void add_ioctl(struct strbuf *out, const struct action *action)
{
	const s64 request = action->args[1];

	strbuf_addf(out, "ioctl(%lld, ", action->args[0]);
	attr_value_describe("ioctl", request, out);
	strbuf_addf(out, ", ");
	if (request == (s64)PERF_EVENT_IOC_SET_FILTER && action->text[0])
		add_text(out, "\"", action, "\")");
	else
		strbuf_addf(out, action->text[0] ? "&%lld)" : "%lld)",
			    action->args[2]);
}

static void add_line(struct strbuf *out, const struct line *line,
		     struct resolver *resolver)
{
	const struct action *action = line->action;
	const s64 *args = action->args;

	switch (action->kind) {
	case ACTION_OPEN:
		strbuf_addf(out, "perf_event_open({");
		attr_describe(line->detail, out);
		strbuf_addf(
			out,
			"}, pid=%lld, cpu=%lld, group_fd=%lld, flags=%#llx)",
			args[0], args[1], args[2], args[3]);
		break;
	case ACTION_CLOSE:
		strbuf_addf(out, "close(%lld)", args[0]);
		return;
	case ACTION_IOCTL:
		add_ioctl(out, action);
		break;
	case ACTION_MMAP:
		strbuf_addf(out, "mmap(%lld, 1+%lld pages)", args[0], args[1]);
		break;
	case ACTION_COUNT:
	case ACTION_READ:
		strbuf_addf(out, "read(%lld)", args[0]);
		if (action->result)
			break;
		strbuf_addf(out, " gave value=%llu",
			    (u64)args[action->kind == ACTION_READ ? 4 : 1]);
		if (action->kind == ACTION_READ)
			strbuf_addf(
				out,
				" nr=%lld time_enabled=%llu time_running=%llu",
				args[1], (u64)args[2], (u64)args[3]);
		return;
	case ACTION_ORDER:
		strbuf_addf(out, "task %lld calls ", args[0]);
		add_symbol(out, resolver, args[1]);
		strbuf_addf(out,
			    may_be_kernel_address(args[2]) ? "(%#llx)" :
							     "(%lld)",
			    args[2]);
		return;
	case ACTION_RETURN:
		strbuf_addf(out, "task %lld returns", args[0]);
		break;
	case ACTION_STEP:
		strbuf_addf(out, "task %lld", args[0]);
		add_text(out, " ", action, "");
		if (args[1] >= 0)
			strbuf_addf(out, " %lld", args[1]);
		return;
	case ACTION_RECORD:
		add_record(out, line, resolver);
		return;
	}
	add_result(out, action->result);
}

static int by_order(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return (a->action->order > b->action->order) -
	       (a->action->order < b->action->order);
}

/* An entry that is not of its ring's kind has been overwritten, and is left out. */
static size_t gather(const struct transcript *kept, struct line *lines)
{
	size_t nr = 0;

	for (size_t i = 0; i < min(kept->head.opens, (u32)OPENS_KEPT); i++) {
		lines[nr] = (struct line){ &kept->opens[i].action,
					   &kept->opens[i].attr };
		nr += lines[nr].action->kind == ACTION_OPEN;
	}
	for (size_t i = 0; i < min(kept->head.calls, (u32)CALLS_KEPT); i++) {
		lines[nr] = (struct line){ &kept->calls[i], NULL };
		nr += lines[nr].action->kind > ACTION_OPEN &&
		      lines[nr].action->kind < ACTION_RECORD;
	}
	for (size_t i = 0; i < min(kept->head.records, (u32)RECORDS_KEPT);
	     i++) {
		lines[nr] = (struct line){ &kept->records[i].action,
					   &kept->records[i].record };
		nr += lines[nr].action->kind == ACTION_RECORD;
	}
	qsort(lines, nr, sizeof(*lines), by_order);
	return nr;
}

void transcript_print(const struct transcript *transcript, struct strbuf *out)
{
	struct line lines[OPENS_KEPT + CALLS_KEPT + RECORDS_KEPT];
	struct transcript copy = *transcript;
	const size_t nr = gather(&copy, lines);
	struct resolver *resolver;
	u32 next = 0;

	if (!nr)
		return;
	resolver = resolver_new();
	resolver_add_process(resolver, getpid());
	strbuf_addf(out, "Transcript, up to %s\n",
		    copy.head.frozen ? "the first failure" : "the end");
	for (size_t i = 0; i < nr; i++) {
		const struct action *action = lines[i].action;

		if (action->order > next)
			strbuf_addf(out, "  (%u left out)\n",
				    action->order - next);
		next = action->order + 1;
		strbuf_addf(out, "  ");
		add_line(out, &lines[i], resolver);
		if (action->times > 1)
			strbuf_addf(out, ", %u times", action->times);
		strbuf_add(out, "\n", 1);
	}
	resolver_free(resolver);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "observe/decode.h"

#define BUILD_ID_SIZE_MAX 20
#define BPF_TAG_BYTES 8

#define SAMPLE_ID_FIELDS                                       \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
	 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* After an overrun every take yields nothing, so callers check only once. */
struct cursor {
	const u8 *next;
	size_t left;
	bool bad;
};

static const void *take(struct cursor *in, u64 nr, size_t size)
{
	const void *data = in->next;

	if (in->bad || nr > in->left / size) {
		in->bad = true;
		return NULL;
	}
	in->next += nr * size;
	in->left -= nr * size;
	return data;
}

#define TAKE(in, type)                                        \
	({                                                    \
		const void *from = take(in, 1, sizeof(type)); \
		type taken = 0;                               \
		if (from)                                     \
			memcpy(&taken, from, sizeof(taken));  \
		taken;                                        \
	})

static u16 take_u16(struct cursor *in)
{
	return TAKE(in, u16);
}

static u32 take_u32(struct cursor *in)
{
	return TAKE(in, u32);
}

static u64 take_u64(struct cursor *in)
{
	return TAKE(in, u64);
}

/* Takes a 64-bit length. No record exceeds 64 KB, and size_t may have 32 bits. */
static size_t take_size(struct cursor *in)
{
	const u64 size = take_u64(in);

	if (size > UINT16_MAX)
		in->bad = true;
	return size;
}

static u64 take_if(struct cursor *in, u64 present)
{
	return present ? take_u64(in) : 0;
}

static struct bytes take_bytes(struct cursor *in, u64 size)
{
	const void *data = take(in, size, 1);

	return (struct bytes){ data, data ? size : 0 };
}

static struct words take_words(struct cursor *in, u64 nr)
{
	const u64 *at = take(in, nr, sizeof(*at));

	return (struct words){ at, at ? nr : 0 };
}

static void require_aligned(struct cursor *in)
{
	if (in->left % sizeof(u64))
		in->bad = true;
}

static void skip_padding(struct cursor *in)
{
	take(in, in->left % sizeof(u64), 1);
}

static const char *take_string(struct cursor *in)
{
	const char *text =
		take(in, strnlen((const char *)in->next, in->left) + 1, 1);

	skip_padding(in);
	return text;
}

static void take_task(struct cursor *in, pid_t *pid, pid_t *tid)
{
	*pid = TAKE(in, pid_t);
	*tid = TAKE(in, pid_t);
}

static u32 take_cpu(struct cursor *in)
{
	const u32 cpu = take_u32(in);

	take_u32(in);
	return cpu;
}

/* With a NULL @out this only finds the end, however large the group. */
static void take_reading(struct cursor *in, u64 format, struct reading *out)
{
	const bool group = format & PERF_FORMAT_GROUP;
	const u64 first = take_u64(in);
	const u64 enabled =
		take_if(in, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	const u64 running =
		take_if(in, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	const u64 nr = group ? first : 1;

	for (u64 i = 0; i < nr && !in->bad; i++) {
		struct reading_member member;

		member.value = group ? take_u64(in) : first;
		member.id = take_if(in, format & PERF_FORMAT_ID);
		member.lost = take_if(in, format & PERF_FORMAT_LOST);
		if (out && i < READING_MAX)
			out->members[i] = member;
	}
	if (out) {
		out->nr = nr;
		out->time_enabled = enabled;
		out->time_running = running;
	}
}

static struct bytes take_raw_reading(struct cursor *in, u64 format)
{
	const u8 *start = in->next;

	take_reading(in, format, NULL);
	return (struct bytes){ start, in->next - start };
}

int decode_reading(u64 read_format, struct bytes data, struct reading *reading)
{
	struct cursor in = { data.data, data.size, false };
	int err = 0;

	memset(reading, 0, sizeof(*reading));
	take_reading(&in, read_format, reading);
	if (in.bad || in.left)
		err = -EBADMSG;
	else if (reading->nr > READING_MAX)
		err = -E2BIG;
	if (err)
		reading->nr = 0;
	return err;
}

static struct registers take_registers(struct cursor *in, u64 mask)
{
	struct registers regs = { .abi = take_u64(in) };

	if (regs.abi != PERF_SAMPLE_REGS_ABI_NONE) {
		regs.mask = mask;
		regs.values = take_words(in, __builtin_popcountll(mask));
	}
	return regs;
}

const u64 *register_value(const struct registers *regs, unsigned int index)
{
	if (index >= 64 || !(regs->mask & BIT_ULL(index)))
		return NULL;
	return regs->values.at +
	       __builtin_popcountll(regs->mask & (BIT_ULL(index) - 1));
}

static void take_branches(struct cursor *in, u64 type, struct sample_body *out)
{
	out->nr_branches = take_size(in);
	out->branch_hw_index = take_if(in, type & PERF_SAMPLE_BRANCH_HW_INDEX);
	out->branches = take(in, out->nr_branches, sizeof(*out->branches));
	if (type & PERF_SAMPLE_BRANCH_COUNTERS)
		take_words(in, out->nr_branches);
}

static void take_stack(struct cursor *in, struct sample_body *out)
{
	out->stack_reserved = take_u64(in);
	if (!out->stack_reserved)
		return;
	out->stack = take_bytes(in, out->stack_reserved);
	require_aligned(in);
	out->stack.size = take_size(in);
	if (out->stack.size > out->stack_reserved)
		in->bad = true;
}

static void take_sample_tail(struct cursor *in,
			     const struct perf_event_attr *attr,
			     struct sample_body *out)
{
	const u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		out->read = take_raw_reading(in, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		out->callchain = take_words(in, take_u64(in));
	if (type & PERF_SAMPLE_RAW) {
		out->raw = take_bytes(in, take_u32(in));
		require_aligned(in);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		take_branches(in, attr->branch_sample_type, out);
	if (type & PERF_SAMPLE_REGS_USER)
		out->regs_user = take_registers(in, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		take_stack(in, out);
	out->weight = take_if(in, type & PERF_SAMPLE_WEIGHT_TYPE);
	out->data_src = take_if(in, type & PERF_SAMPLE_DATA_SRC);
	out->transaction = take_if(in, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		out->regs_intr = take_registers(in, attr->sample_regs_intr);
	out->phys_addr = take_if(in, type & PERF_SAMPLE_PHYS_ADDR);
	/* The kernel writes these four in this order, unlike its 6.12 header. */
	out->cgroup = take_if(in, type & PERF_SAMPLE_CGROUP);
	out->data_page_size = take_if(in, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	out->code_page_size = take_if(in, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX)
		out->aux = take_bytes(in, take_u64(in));
}

static void take_sample(struct cursor *in, const struct perf_event_attr *attr,
			struct record *out)
{
	const u64 type = attr->sample_type;

	out->identifier = take_if(in, type & PERF_SAMPLE_IDENTIFIER);
	out->sample.ip = take_if(in, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID)
		take_task(in, &out->current_pid, &out->current_tid);
	out->pid = out->current_pid;
	out->tid = out->current_tid;
	out->time = take_if(in, type & PERF_SAMPLE_TIME);
	out->sample.addr = take_if(in, type & PERF_SAMPLE_ADDR);
	out->id = take_if(in, type & PERF_SAMPLE_ID);
	out->stream_id = take_if(in, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		out->cpu = take_cpu(in);
	out->sample.period = take_if(in, type & PERF_SAMPLE_PERIOD);
	take_sample_tail(in, attr, &out->sample);
}

/* Decodes the sample id at the end of @body, and cuts it off. */
static void split_sample_id(struct cursor *body, u64 type, struct record *out)
{
	const size_t size =
		__builtin_popcountll(type & SAMPLE_ID_FIELDS) * sizeof(u64);
	struct cursor in;

	if (size > body->left) {
		body->bad = true;
		return;
	}
	body->left -= size;
	in = (struct cursor){ body->next + body->left, size, false };
	if (type & PERF_SAMPLE_TID)
		take_task(&in, &out->current_pid, &out->current_tid);
	out->pid = out->current_pid;
	out->tid = out->current_tid;
	out->time = take_if(&in, type & PERF_SAMPLE_TIME);
	out->id = take_if(&in, type & PERF_SAMPLE_ID);
	out->stream_id = take_if(&in, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		out->cpu = take_cpu(&in);
	out->identifier = take_if(&in, type & PERF_SAMPLE_IDENTIFIER);
}

static void take_file_identity(struct cursor *in, u16 misc,
			       struct mmap_body *out)
{
	const u8 *size;

	if (!(misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		out->major = take_u32(in);
		out->minor = take_u32(in);
		out->inode = take_u64(in);
		out->inode_generation = take_u64(in);
		return;
	}
	size = take(in, 1, sizeof(u32));
	out->build_id = take_bytes(in, BUILD_ID_SIZE_MAX);
	if (size && *size <= out->build_id.size)
		out->build_id.size = *size;
	else
		in->bad = true;
}

static void take_mmap(struct cursor *in, struct record *out)
{
	take_task(in, &out->pid, &out->tid);
	out->mmap.addr = take_u64(in);
	out->mmap.len = take_u64(in);
	out->mmap.pgoff = take_u64(in);
	if (out->type == PERF_RECORD_MMAP2) {
		take_file_identity(in, out->misc, &out->mmap);
		out->mmap.prot = take_u32(in);
		out->mmap.flags = take_u32(in);
	}
	out->mmap.filename = take_string(in);
}

static void take_text_poke(struct cursor *in, struct record *out)
{
	u16 old_size, new_size;

	out->text_poke.addr = take_u64(in);
	old_size = take_u16(in);
	new_size = take_u16(in);
	out->text_poke.old_bytes = take_bytes(in, old_size);
	out->text_poke.new_bytes = take_bytes(in, new_size);
	skip_padding(in);
}

static void take_sideband(struct cursor *in, const struct perf_event_attr *attr,
			  struct record *out)
{
	switch (out->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_mmap(in, out);
		break;
	case PERF_RECORD_COMM:
		take_task(in, &out->pid, &out->tid);
		out->comm = take_string(in);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_task(in, &out->pid, &out->task.ppid);
		take_task(in, &out->tid, &out->task.ptid);
		out->task.time = take_u64(in);
		break;
	case PERF_RECORD_LOST:
		out->lost.id = take_u64(in);
		out->lost.nr = take_u64(in);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		out->lost.nr = take_u64(in);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		out->throttle.time = take_u64(in);
		out->throttle.id = take_u64(in);
		out->throttle.stream_id = take_u64(in);
		break;
	case PERF_RECORD_READ:
		take_task(in, &out->pid, &out->tid);
		out->read = take_raw_reading(in, attr->read_format);
		break;
	case PERF_RECORD_AUX:
		out->aux.offset = take_u64(in);
		out->aux.size = take_u64(in);
		out->aux.flags = take_u64(in);
		break;
	case PERF_RECORD_ITRACE_START:
		take_task(in, &out->pid, &out->tid);
		break;
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		out->hw_id = take_u64(in);
		break;
	case PERF_RECORD_SWITCH:
		break;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		take_task(in, &out->other.pid, &out->other.tid);
		break;
	case PERF_RECORD_NAMESPACES:
		take_task(in, &out->pid, &out->tid);
		out->namespaces.nr = take_size(in);
		out->namespaces.links = take(in, out->namespaces.nr,
					     sizeof(*out->namespaces.links));
		break;
	case PERF_RECORD_KSYMBOL:
		out->ksymbol.addr = take_u64(in);
		out->ksymbol.len = take_u32(in);
		out->ksymbol.type = take_u16(in);
		out->ksymbol.flags = take_u16(in);
		out->ksymbol.name = take_string(in);
		break;
	case PERF_RECORD_BPF_EVENT:
		out->bpf.type = take_u16(in);
		out->bpf.flags = take_u16(in);
		out->bpf.id = take_u32(in);
		out->bpf.tag = take_bytes(in, BPF_TAG_BYTES);
		break;
	case PERF_RECORD_CGROUP:
		out->cgroup.id = take_u64(in);
		out->cgroup.path = take_string(in);
		break;
	case PERF_RECORD_TEXT_POKE:
		take_text_poke(in, out);
		break;
	default:
		take(in, in->left, 1);
	}
}

int decode_record(const struct perf_event_attr *attr, const void *data,
		  size_t size, struct record *record)
{
	struct cursor in = { data, size, false };
	const struct perf_event_header *header = take(&in, 1, sizeof(*header));

	memset(record, 0, sizeof(*record));
	if (!header || header->size != size || size % sizeof(u64))
		return -EBADMSG;
	record->header = header;
	record->type = header->type;
	record->misc = header->misc;
	if (record->type == PERF_RECORD_SAMPLE) {
		take_sample(&in, attr, record);
	} else {
		if (attr->sample_id_all)
			split_sample_id(&in, attr->sample_type, record);
		take_sideband(&in, attr, record);
	}
	return in.bad || in.left ? -EBADMSG : 0;
}

const char *record_type_name(u32 type)
{
/* clang-format off */
#define NAME(type) \
	[PERF_RECORD_##type] = #type
	/* clang-format on */
	static const char *const names[] = {
		NAME(MMAP),	    NAME(LOST),	     NAME(COMM),
		NAME(EXIT),	    NAME(THROTTLE),  NAME(UNTHROTTLE),
		NAME(FORK),	    NAME(READ),	     NAME(SAMPLE),
		NAME(MMAP2),	    NAME(AUX),	     NAME(ITRACE_START),
		NAME(LOST_SAMPLES), NAME(SWITCH),    NAME(SWITCH_CPU_WIDE),
		NAME(NAMESPACES),   NAME(KSYMBOL),   NAME(BPF_EVENT),
		NAME(CGROUP),	    NAME(TEXT_POKE), NAME(AUX_OUTPUT_HW_ID),
	};

	return type < ARRAY_SIZE(names) && names[type] ? names[type] :
							 "unknown";
}

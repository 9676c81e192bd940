// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "arch/address.h"
#include "case/checks.h"
#include "case/event.h"
#include "case/invariants.h"

#define COMM_MAX 15

/* Unlike a check, this is no evidence for the claim of the case. */
#define HOLDS(record, cond)                                                    \
	((cond) ? (void)0 :                                                    \
		  (check_failed(SITE(#cond), "expected %s in every %s record", \
				#cond, record_type_name((record)->type)),      \
		   case_end()))

static bool is_on_cpu(const struct event *event)
{
	return event->target.pid == ANY_TASK ||
	       (event->target.flags & PERF_FLAG_PID_CGROUP);
}

static bool was_asked_for(const struct event *event,
			  const struct record *record)
{
	const struct perf_event_attr *attr = &event->attr;
	const bool mapping = record->misc & PERF_RECORD_MISC_MMAP_DATA ?
				     attr->mmap_data :
				     attr->mmap || attr->mmap2;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return attr->sample_period;
	case PERF_RECORD_MMAP:
		return mapping && !attr->mmap2;
	case PERF_RECORD_MMAP2:
		return mapping && attr->mmap2;
	case PERF_RECORD_COMM:
		return attr->comm;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return attr->task || attr->comm || attr->mmap || attr->mmap2 ||
		       attr->mmap_data;
	case PERF_RECORD_READ:
		return attr->inherit_stat;
	case PERF_RECORD_SWITCH:
		return attr->context_switch && !is_on_cpu(event);
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return attr->context_switch && is_on_cpu(event);
	case PERF_RECORD_NAMESPACES:
		return attr->namespaces;
	case PERF_RECORD_KSYMBOL:
		return attr->ksymbol;
	case PERF_RECORD_BPF_EVENT:
		return attr->bpf_event;
	case PERF_RECORD_CGROUP:
		return attr->cgroup;
	case PERF_RECORD_TEXT_POKE:
		return attr->text_poke;
	case PERF_RECORD_AUX:
	case PERF_RECORD_ITRACE_START:
		return attr->type >= PERF_TYPE_MAX;
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		return attr->aux_output;
	default:
		return true;
	}
}

static void check_origin(const struct event *event, const struct record *record)
{
	const u64 fields = event->attr.sample_type;

	if ((fields & PERF_SAMPLE_CPU) && event->target.cpu != ANY_CPU)
		HOLDS(record, (int)record->cpu == event->target.cpu);
	if (event->fd < 0)
		return;
	if (fields & PERF_SAMPLE_ID)
		HOLDS(record, record->id == id_of(event));
	if (fields & PERF_SAMPLE_IDENTIFIER)
		HOLDS(record, record->identifier == id_of(event));
	if ((fields & PERF_SAMPLE_STREAM_ID) && !event->attr.inherit)
		HOLDS(record, record->stream_id == id_of(event));
}

/* A hardware sample can skid from one mode into the other. */
static void check_mode(const struct perf_event_attr *attr,
		       const struct record *record)
{
	const u16 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const bool in_kernel = mode == PERF_RECORD_MISC_KERNEL;

	if (attr->type != PERF_TYPE_SOFTWARE &&
	    attr->type != PERF_TYPE_BREAKPOINT)
		return;
	if (attr->type == PERF_TYPE_SOFTWARE &&
	    attr->config == PERF_COUNT_SW_BPF_OUTPUT)
		return;
	/* A clock also interrupts the guests of this machine. */
	if (!in_kernel && mode != PERF_RECORD_MISC_USER)
		return;
	HOLDS(record, in_kernel ? !attr->exclude_kernel : !attr->exclude_user);
	if (attr->sample_type & PERF_SAMPLE_IP)
		HOLDS(record, address_fits(record->sample.ip, in_kernel));
}

static void check_chain(const struct perf_event_attr *attr,
			const struct record *record)
{
	const struct words chain = record->sample.callchain;
	size_t frames = 0;

	for (size_t i = 0; i < chain.nr; i++) {
		const u64 entry = chain.at[i];

		HOLDS(record, i || entry >= (u64)PERF_CONTEXT_MAX);
		HOLDS(record, entry != (u64)PERF_CONTEXT_USER ||
				      !attr->exclude_callchain_user);
		HOLDS(record, entry != (u64)PERF_CONTEXT_KERNEL ||
				      !attr->exclude_callchain_kernel);
		frames += entry < (u64)PERF_CONTEXT_MAX;
	}
	HOLDS(record,
	      !attr->sample_max_stack || frames <= attr->sample_max_stack);
}

void check_invariants(const struct event *event, const struct record *record)
{
	const struct mmap_body *map = &record->mmap;
	const bool is_sample = record->type == PERF_RECORD_SAMPLE;

	HOLDS(record, was_asked_for(event, record));
	if (is_sample || event->attr.sample_id_all)
		check_origin(event, record);
	if (is_sample) {
		check_mode(&event->attr, record);
		check_chain(&event->attr, record);
	} else if (record->type == PERF_RECORD_MMAP ||
		   record->type == PERF_RECORD_MMAP2) {
		HOLDS(record,
		      (map->addr | map->len | map->pgoff) % getpagesize() == 0);
		HOLDS(record, map->len && map->filename[0]);
		XFAIL("shared-header",
		      HOLDS(record, event->attr.build_id ||
					    !(record->misc &
					      PERF_RECORD_MISC_MMAP_BUILD_ID)));
	} else if (record->type == PERF_RECORD_COMM) {
		HOLDS(record, strlen(record->comm) <= COMM_MAX);
	}
}

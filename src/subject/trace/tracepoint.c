// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/address.h"
#include "attempt/current.h"
#include "attempt/defer.h"
#include "case/checks.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "subject/trace/tracepoint.h"

static void release_tracepoint(void *loaded)
{
	tracepoint_release(loaded);
}

const struct tracepoint *dynamic_tracepoint(const char *name)
{
	struct tracepoint *loaded = case_alloc(1, sizeof(*loaded));
	const int err =
		tracepoint_load(defer(release_tracepoint, loaded), name);

	if (err)
		note("Cannot load the tracepoint %s", name);
	MUST(err);
	return loaded;
}

const struct tracepoint *tracepoint(const char *name)
{
	/* A probe belongs to no row. */
	if (!current_need() &&
	    !strstr(case_printf(" %s ", current_case()->tracepoints ?: ""),
		    case_printf(" %s ", name)))
		FAIL("the row does not list the tracepoint %s", name);
	return dynamic_tracepoint(name);
}

struct perf_event_attr tracepoint_attr(const struct tracepoint *tracepoint)
{
	return sampling(tracepoint_id_attr(tracepoint->id), 1);
}

bool is_hit_of(const struct tracepoint *tracepoint, const struct record *sample)
{
	s64 type;

	return !tracepoint_number(tracepoint, sample->sample.raw, "common_type",
				  &type);
}

static void require_field(int err, const char *field)
{
	if (err == -ENOENT)
		FAIL("the tracepoint has no field %s", field);
	if (err)
		FAIL("the raw data of a sample does not hold the field %s",
		     field);
}

s64 field_number(const struct tracepoint *tracepoint,
		 const struct record *sample, const char *field)
{
	s64 value;

	require_field(tracepoint_number(tracepoint, sample->sample.raw, field,
					&value),
		      field);
	return value;
}

const char *field_string(const struct tracepoint *tracepoint,
			 const struct record *sample, const char *field)
{
	struct bytes text;

	require_field(tracepoint_array(tracepoint, sample->sample.raw, field,
				       &text),
		      field);
	return case_printf("%.*s", (int)text.size, (const char *)text.data);
}

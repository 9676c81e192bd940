// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "arch/address.h"
#include "observe/trace_format.h"
#include "util/file.h"

#ifndef WITHOUT_LIBTRACEEVENT
#include <traceevent/event-parse.h>

static int parse_format(struct tracepoint *tracepoint, const char *name,
			const struct strbuf *format)
{
	const enum tep_endian endian = tep_is_bigendian() ? TEP_BIG_ENDIAN :
							    TEP_LITTLE_ENDIAN;
	const char *system = strndupa(name, strcspn(name, "/"));

	tracepoint->tep = tep_alloc();
	if (!tracepoint->tep)
		return -ENOMEM;
	tep_set_long_size(tracepoint->tep, (int)kernel_word_size());
	tep_set_file_bigendian(tracepoint->tep, endian);
	if (tep_parse_format(tracepoint->tep, &tracepoint->format, format->data,
			     format->len, system))
		return -EBADMSG;
	tracepoint->id = tracepoint->format->id;
	return 0;
}

int tracepoint_load(struct tracepoint *tracepoint, const char *name)
{
	const int root = tracefs_root();
	struct strbuf format = {};
	char path[PATH_MAX];
	int err;

	*tracepoint = (struct tracepoint){};
	if (root < 0)
		return root;
	snprintf(path, sizeof(path), "events/%s/format", name);
	err = file_read(root, path, &format) ?:
		      parse_format(tracepoint, name, &format);
	strbuf_release(&format);
	if (err)
		tracepoint_release(tracepoint);
	return err;
}

void tracepoint_release(struct tracepoint *tracepoint)
{
	if (tracepoint->tep)
		tep_free(tracepoint->tep);
	*tracepoint = (struct tracepoint){};
}

static bool within(struct bytes raw, size_t offset, size_t size)
{
	return offset <= raw.size && size <= raw.size - offset;
}

static int read_number(struct tep_format_field *field, struct bytes raw,
		       u64 *value)
{
	if (!field)
		return -ENOENT;
	if (!within(raw, field->offset, field->size) ||
	    tep_read_number_field(field, raw.data, value))
		return -EBADMSG;
	return 0;
}

static int find_field(const struct tracepoint *tracepoint, struct bytes raw,
		      const char *name, struct tep_format_field **field)
{
	u64 type;

	*field = tep_find_any_field(tracepoint->format, name);
	if (!*field)
		return -ENOENT;
	if (read_number(tep_find_common_field(tracepoint->format,
					      "common_type"),
			raw, &type) ||
	    type != (u64)tracepoint->id)
		return -EBADMSG;
	return 0;
}

int tracepoint_number(const struct tracepoint *tracepoint, struct bytes raw,
		      const char *field, s64 *value)
{
	struct tep_format_field *format;
	u64 bits = 0;
	const int err = find_field(tracepoint, raw, field, &format) ?:
				read_number(format, raw, &bits);

	if (!err && (format->flags & TEP_FIELD_IS_SIGNED)) {
		const u64 sign = BIT_ULL(format->size * 8 - 1);

		bits = (bits ^ sign) - sign;
	}
	*value = (s64)bits;
	return err;
}

int tracepoint_array(const struct tracepoint *tracepoint, struct bytes raw,
		     const char *field, struct bytes *value)
{
	struct tep_format_field *format;
	size_t offset, size;
	u64 place;
	int err = find_field(tracepoint, raw, field, &format);

	if (err)
		return err;
	offset = format->offset;
	size = format->size;
	if (format->flags & TEP_FIELD_IS_DYNAMIC) {
		err = read_number(format, raw, &place);
		if (err)
			return err;
		offset = (format->flags & TEP_FIELD_IS_RELATIVE ?
				  offset + size :
				  0) +
			 (place & 0xffff);
		size = place >> 16;
	}
	if (!within(raw, offset, size))
		return -EBADMSG;
	*value = (struct bytes){ (const char *)raw.data + offset, size };
	return 0;
}
#else
int tracepoint_load(struct tracepoint *tracepoint, const char *name UNUSED)
{
	*tracepoint = (struct tracepoint){};
	return -EOPNOTSUPP;
}

void tracepoint_release(struct tracepoint *tracepoint UNUSED)
{
}

int tracepoint_number(const struct tracepoint *tracepoint UNUSED,
		      struct bytes raw UNUSED, const char *field UNUSED,
		      s64 *value UNUSED)
{
	return -EOPNOTSUPP;
}

int tracepoint_array(const struct tracepoint *tracepoint UNUSED,
		     struct bytes raw UNUSED, const char *field UNUSED,
		     struct bytes *value UNUSED)
{
	return -EOPNOTSUPP;
}
#endif

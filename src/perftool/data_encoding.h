/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the perf.data writer share. */
#ifndef PERFTOOL_DATA_ENCODING_H
#define PERFTOOL_DATA_ENCODING_H

#include <stdarg.h>

#include "perftool/data_file.h"

/* These append to @to in the byte order of @file. */
void encode_number(const struct data_file *file, struct strbuf *to, u64 value,
		   size_t size);
/* Beside the letters of data_feature(), 'h' is a u16 and 'z' an unpadded string. */
void encode_list(const struct data_file *file, struct strbuf *to,
		 const char *layout, va_list args);
void encode(const struct data_file *file, struct strbuf *to, const char *layout,
	    ...);
void encode_record(const struct data_file *file, struct strbuf *to, u32 type,
		   u16 misc, const struct strbuf *body);
void encode_padding(struct strbuf *to, size_t alignment);
void encode_bytes(struct strbuf *to, const struct strbuf *bytes);
bool is_big_endian(const struct data_file *file);

void save_bytes(const char *name, const struct strbuf *bytes);

#endif

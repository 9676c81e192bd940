// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "case/checks.h"
#include "perftool/command.h"
#include "perftool/data_encoding.h"
#include "util/file.h"

bool is_big_endian(const struct data_file *file)
{
	return file->swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

void encode_number(const struct data_file *file, struct strbuf *to, u64 value,
		   size_t size)
{
	for (size_t i = 0; i < size; i++) {
		const u8 byte = value >>
				8 * (is_big_endian(file) ? size - 1 - i : i);

		strbuf_add(to, &byte, 1);
	}
}

void encode_padding(struct strbuf *to, size_t alignment)
{
	while (to->len % alignment)
		strbuf_add(to, "", 1);
}

static void encode_string(const struct data_file *file, struct strbuf *to,
			  char letter, const char *text)
{
	const size_t len = strlen(text);
	const size_t unit = letter == 'S' ? 64 : letter == 's' ? 8 : 1;
	const size_t size = (len / unit + 1) * unit;

	if (letter == 'S')
		encode_number(file, to, size, 4);
	for (size_t i = 0; i < size; i++)
		strbuf_add(to, i < len ? text + i : "", 1);
}

void encode_list(const struct data_file *file, struct strbuf *to,
		 const char *layout, va_list args)
{
	for (; *layout; layout++) {
		if (*layout == 'q')
			encode_number(file, to, va_arg(args, u64), 8);
		else if (*layout == 'w' || *layout == 'h')
			encode_number(file, to, va_arg(args, u32),
				      *layout == 'w' ? 4 : 2);
		else
			encode_string(file, to, *layout,
				      va_arg(args, const char *));
	}
}

void encode(const struct data_file *file, struct strbuf *to, const char *layout,
	    ...)
{
	va_list args;

	va_start(args, layout);
	encode_list(file, to, layout, args);
	va_end(args);
}

void encode_bytes(struct strbuf *to, const struct strbuf *bytes)
{
	strbuf_add(to, strbuf_str(bytes), bytes->len);
}

void encode_record(const struct data_file *file, struct strbuf *to, u32 type,
		   u16 misc, const struct strbuf *body)
{
	const size_t size = sizeof(struct perf_event_header) + body->len;

	if (size > UINT16_MAX)
		FAIL("a record cannot have %zu bytes", size);
	encode(file, to, "whh", type, misc, (u32)size);
	encode_bytes(to, body);
}

void save_bytes(const char *name, const struct strbuf *bytes)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
	const int fd = (int)MUST_SYS(open(perf_path(name), flags, 0600));
	const int err = write_all(fd, strbuf_str(bytes), bytes->len);

	close(fd);
	MUST(err);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "attempt/defer.h"
#include "perftool/text.h"
#include "subject/image.h"
#include "tool/data/build_id.h"
#include "util/file.h"

const char *build_id_of(const char *path)
{
	const struct bytes id = image_build_id(open_image(path));
	struct strbuf *text = case_strbuf();

	ASSERT_GT(id.size, 0);
	for (size_t i = 0; i < id.size; i++)
		strbuf_addf(text, "%02x", ((const u8 *)id.data)[i]);
	return strbuf_str(text);
}

bool lists_build_id(const struct perf *listing, const char *path)
{
	const struct texts lines = text_grep(
		listing->out, case_printf("^%s(00)* ", build_id_of(path)));

	return lines.nr && strstr(lines.at[0], path);
}

static struct strbuf *contents(const char *path)
{
	struct strbuf *bytes = case_strbuf();
	const int fd = defer_close(MUST_SYS(open(path, O_RDONLY | O_CLOEXEC)));

	MUST(read_all(fd, bytes, SIZE_MAX));
	return bytes;
}

const char *forge_binary(const char *name, size_t size)
{
	const struct bytes id = image_build_id(open_image(OWN_IMAGE));
	struct strbuf *copy = contents(OWN_IMAGE);
	char *note = memmem(copy->data, copy->len, id.data, id.size);
	const int fd = defer_close(MUST_SYS(
		open(perf_path(name), O_WRONLY | O_CREAT | O_CLOEXEC, 0700)));
	Elf64_Nhdr *header;

	ASSERT_GE(id.size, size);
	ASSERT_PTR(note);
	header = (Elf64_Nhdr *)(note - sizeof(ELF_NOTE_GNU)) - 1;
	header->n_descsz = size;
	for (size_t i = 0; i < size; i++)
		note[i] = (char)(size + i);
	MUST(write_all(fd, copy->data, copy->len));
	return perf_path(name);
}

const char *cached_path(const char *path)
{
	const char *id = build_id_of(path);

	return perf_path(
		case_printf(".debug/.build-id/%.2s/%s/elf", id, id + 2));
}

void expect_cached(const char *path)
{
	const struct strbuf *original = contents(path), *copy;

	ASSERT_OK(sys_result(access(cached_path(path), R_OK)));
	copy = contents(cached_path(path));
	ASSERT_EQ(copy->len, original->len);
	EXPECT_MEMEQ(copy->data, original->data, original->len);
	EXPECT(lists_build_id(perf_run("buildid-cache --list"), path));
}

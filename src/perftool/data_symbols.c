// SPDX-License-Identifier: GPL-2.0-only
/* The libraries and kernels in which the samples of a perf.data fall. */
#include <elf.h>

#include "attempt/defer.h"
#include "perftool/command.h"
#include "perftool/data_encoding.h"
#include "perftool/text.h"

#define X86_NOP 0x90
#define X86_RET 0xc3
#define SECTION_NAMES "\0.text\0.symtab\0.strtab"

enum section {
	TEXT = 1,
	SYMTAB,
	STRTAB,
	NR_SECTIONS
};

void data_kernel(struct data_file *file, bool guest, const char *functions)
{
	const struct texts names = text_words(functions);
	const u64 size = names.nr * DATA_FUNCTION_SIZE;
	const u32 pid = guest ? 0 : -1U;
	struct strbuf *list = case_strbuf();

	strbuf_addf(list, "%llx T _text\n",
		    DATA_KERNEL_TEXT - DATA_FUNCTION_SIZE);
	for (size_t i = 0; i <= names.nr; i++)
		strbuf_addf(list, "%llx T %s\n",
			    DATA_KERNEL_TEXT + i * DATA_FUNCTION_SIZE,
			    i < names.nr ? names.at[i] : "_etext");
	save_bytes(guest ? "guest-kallsyms" : "kallsyms", list);
	data_record(file, AT(pid, 0, 0, 0), PERF_RECORD_MMAP,
		    guest ? PERF_RECORD_MISC_GUEST_KERNEL :
			    PERF_RECORD_MISC_KERNEL,
		    "wwqqqs", pid, 0, DATA_KERNEL_TEXT - DATA_FUNCTION_SIZE,
		    size + DATA_FUNCTION_SIZE,
		    DATA_KERNEL_TEXT - DATA_FUNCTION_SIZE,
		    guest ? "[guest.kernel.kallsyms]_text" :
			    "[kernel.kallsyms]_text");
}

const char *data_binary(const char *name, u64 base, const char *functions)
{
	static const Elf64_Shdr null_section;
	static const struct data_file little = {
		.swapped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	};
	const struct texts names = text_words(functions);
	const u64 text_size = names.nr * DATA_FUNCTION_SIZE;
	const u64 symtab = DATA_TEXT_OFFSET + text_size;
	const u64 symtab_size = (names.nr + 1) * sizeof(Elf64_Sym);
	struct strbuf *out = case_strbuf(), *strings = case_strbuf();
	struct strbuf *symbols = case_strbuf();

	strbuf_add(strings, SECTION_NAMES, sizeof(SECTION_NAMES));
	encode(&little, symbols, "qqq", 0ULL, 0ULL, 0ULL);
	for (size_t i = 0; i < names.nr; i++) {
		encode(&little, symbols, "whhqq", (u32)strings->len,
		       ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), TEXT,
		       base + DATA_TEXT_OFFSET + i * DATA_FUNCTION_SIZE,
		       DATA_FUNCTION_SIZE);
		encode(&little, strings, "z", names.at[i]);
	}

	strbuf_addf(out, ELFMAG "%c%c%c", ELFCLASS64, ELFDATA2LSB, EV_CURRENT);
	encode_padding(out, EI_NIDENT);
	encode(&little, out, "hhwqqqwhhhhhh", ET_DYN, EM_X86_64, EV_CURRENT,
	       0ULL, (u64)sizeof(Elf64_Ehdr),
	       (u64)sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr), 0,
	       (u32)sizeof(Elf64_Ehdr), (u32)sizeof(Elf64_Phdr), 1,
	       (u32)sizeof(Elf64_Shdr), NR_SECTIONS, STRTAB);
	encode(&little, out, "wwqqqqqq", PT_LOAD, PF_R | PF_X, 0ULL, base, base,
	       symtab, symtab, DATA_TEXT_OFFSET);
	strbuf_add(out, &null_section, sizeof(null_section));
	encode(&little, out, "wwqqqqwwqq", 1, SHT_PROGBITS,
	       (u64)(SHF_ALLOC | SHF_EXECINSTR), base + DATA_TEXT_OFFSET,
	       DATA_TEXT_OFFSET, text_size, 0, 0, 1ULL, 0ULL);
	encode(&little, out, "wwqqqqwwqq", (u32)sizeof("\0.text"), SHT_SYMTAB,
	       0ULL, 0ULL, symtab, symtab_size, STRTAB, 1, 8ULL,
	       (u64)sizeof(Elf64_Sym));
	encode(&little, out, "wwqqqqwwqq", (u32)sizeof("\0.text\0.symtab"),
	       SHT_STRTAB, 0ULL, 0ULL, symtab + symtab_size, (u64)strings->len,
	       0, 0, 1ULL, 0ULL);
	encode_padding(out, DATA_TEXT_OFFSET);
	for (u64 i = 1; i <= text_size; i++)
		encode_number(&little, out,
			      i % DATA_FUNCTION_SIZE ? X86_NOP : X86_RET, 1);
	encode_bytes(out, symbols);
	encode_bytes(out, strings);
	save_bytes(name, out);
	return perf_path(name);
}

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UTIL_EMBED_H
#define UTIL_EMBED_H

/*
 * Defines the string @name as the text of a file. The path is from the top
 * directory. Make knows to rebuild only if the file lies beside its user.
 */
#define EMBED_TEXT(name, path)                       \
	__asm__(".pushsection .rodata\n" #name ":\n" \
		".incbin \"" path "\"\n"             \
		".byte 0\n"                          \
		".popsection");                      \
	extern const char(name)[] __attribute__((visibility("hidden")))

#endif

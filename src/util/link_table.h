/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables that the linker fills, so that a file can add itself to the program. */
#ifndef UTIL_LINK_TABLE_H
#define UTIL_LINK_TABLE_H

/* Adds the address of @object to @table. The order is the linker's. */
#define LINK_INTO(table, object)               \
	static const void *const object##_link \
		__attribute__((used, section(#table))) = &(object)

/* Declares @table, of pointers to @type. It may be empty. */
#define DECLARE_LINK_TABLE(table, type)                           \
	extern const typeof(type) *const table##_begin[] __asm__( \
		"__start_" #table) __attribute__((weak));         \
	extern const typeof(type) *const table##_end[] __asm__(   \
		"__stop_" #table) __attribute__((weak))

/* @link points to each of those pointers in turn. */
#define for_each_link(link, table)                             \
	for (typeof (&table##_begin[0])(link) = table##_begin; \
	     (link) != table##_end; (link)++)

#endif

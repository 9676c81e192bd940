// SPDX-License-Identifier: GPL-2.0-only
#include <execinfo.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "observe/callers.h"
#include "observe/image.h"

#ifndef WITHOUT_LIBDW
#include <dwarf.h>
#include <elfutils/libdw.h>

#define FRAMES_MAX 32

extern const char own_image_start[] __asm__("__ehdr_start");

struct walk {
	bool (*visit)(const char *file, int line, void *context);
	void *context;
	Dwarf_Die unit;
};

/* dwarf_addrdie() would need a table that clang does not write. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *die)
{
	Dwarf_CU *unit = NULL;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, die, NULL)) {
		if (dwarf_haspc(die, address) > 0)
			return true;
	}
	return false;
}

/* Spells @file as the compiler was given it. */
static bool visit_line(struct walk *walk, const char *file, int line)
{
	Dwarf_Attribute attribute;
	const char *home = dwarf_formstring(
		dwarf_attr(&walk->unit, DW_AT_comp_dir, &attribute));
	const size_t len = home ? strlen(home) : 0;

	if (!file)
		return true;
	if (len && !strncmp(file, home, len) && file[len] == '/')
		file += len + 1;
	return walk->visit(file, line, walk->context);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static bool visit_inlined_calls(struct walk *walk, Dwarf_Addr address)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	Dwarf_Files *files = NULL;
	bool more = true;
	int nr = 0;

	if (!dwarf_getsrcfiles(&walk->unit, &files, NULL) &&
	    dwarf_getscopes(&walk->unit, address, &innermost) > 0)
		nr = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < nr && more; i++) {
		const Dwarf_Word file = number_of(&scopes[i], DW_AT_call_file);
		const Dwarf_Word line = number_of(&scopes[i], DW_AT_call_line);

		if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
			more = visit_line(
				walk, dwarf_filesrc(files, file, NULL, NULL),
				(int)line);
	}
	free(innermost);
	free(scopes);
	return more;
}

static bool visit_frame(struct walk *walk, Dwarf *dwarf, Dwarf_Addr address)
{
	Dwarf_Line *row;
	int line = 0;

	if (!find_unit(dwarf, address, &walk->unit))
		return true;
	row = dwarf_getsrc_die(&walk->unit, address);
	dwarf_lineno(row, &line);
	return visit_line(walk, dwarf_linesrc(row, NULL, NULL), line) &&
	       visit_inlined_calls(walk, address);
}

void walk_callers(bool (*visit)(const char *file, int line, void *context),
		  void *context)
{
	struct walk walk = { .visit = visit, .context = context };
	void *returns[FRAMES_MAX];
	const int nr = backtrace(returns, FRAMES_MAX);
	const int fd = open(OWN_IMAGE, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf;

	if (fd < 0)
		return;
	dwarf = dwarf_begin(fd, DWARF_C_READ);
	/* The byte before a return address lies in the call. */
	for (int i = 0; dwarf && i < nr; i++) {
		if (!visit_frame(&walk, dwarf,
				 (uintptr_t)returns[i] - 1 -
					 (uintptr_t)own_image_start))
			break;
	}
	dwarf_end(dwarf);
	close(fd);
}
#else
void walk_callers(bool (*visit)(const char *file, int line, void *context)
			  UNUSED,
		  void *context UNUSED)
{
}
#endif

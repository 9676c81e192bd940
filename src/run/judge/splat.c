// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "run/judge/splat.h"
#include "util/alloc.h"

/* Priorities from here on belong to messages that user space wrote. */
#define FIRST_USER_PRIORITY 8
/* A lockdep report can take this long to come to the stack that matters. */
#define LINES_SEARCHED 1000

void splats_keep(struct splats *splats, const struct kernel_warning *warning)
{
	struct kernel_warning *copy = array_push(splats->warnings, splats->nr);

	strbuf_addf(&copy->text, "%s", strbuf_str(&warning->text));
	strbuf_addf(&copy->signature, "%s", strbuf_str(&warning->signature));
	copy->fails_run = warning->fails_run;
}

static bool is_worth_keeping(const struct splats *splats,
			     const struct kernel_warning *warning)
{
	for (size_t i = 0; i < splats->nr; i++) {
		if (!strcmp(splats->warnings[i].signature.data,
			    warning->signature.data))
			return false;
	}
	return splats->nr <
	       (warning->fails_run ? SPLATS_MAX : FOREIGN_SPLATS_MAX);
}

static void tell(struct splats *splats, bool ended)
{
	struct kernel_warning warning;

	warning_identify(&splats->open);
	warning = splats->open;
	if (is_worth_keeping(splats, &warning)) {
		if (splats->seen)
			splats->seen(&warning,
				     warning.text.len > splats->len_told,
				     splats->context);
		if (ended)
			splats_keep(splats, &warning);
	}
	splats->len_told = splats->open.text.len;
	splats->blame_told = splats->open.fails_run;
}

bool splats_have_news(const struct splats *splats)
{
	return splats->lines && (!splats->len_told ||
				 splats->open.fails_run != splats->blame_told);
}

void splats_tell(struct splats *splats)
{
	if (splats_have_news(splats))
		tell(splats, false);
}

void splats_end(struct splats *splats)
{
	if (splats->open.text.len)
		tell(splats, true);
	warning_release(&splats->open);
	splats->open.fails_run = splats->in_trace = false;
	splats->lines = splats->len_told = 0;
	splats->form = NULL;
}

static bool ends_splat(const struct splats *splats, const char *line)
{
	const char *last = splats->form ? splats->form->last_line : NULL;

	return strstr(line, "---[ end ") || splats->lines == LINES_SEARCHED ||
	       (last && !fnmatch(last, line, 0));
}

void splats_add_record(struct splats *splats, const char *record)
{
	struct kernel_warning *warning = &splats->open;
	const char *line = strchr(record, ';');
	const struct warning_form *form;
	bool cut, blames_us;

	if (!line || !isdigit((u8)record[0]) ||
	    strtol(record, NULL, 10) >= FIRST_USER_PRIORITY)
		return;
	/* The bytes of an instruction may spell an address of the kernel. */
	if (!strncmp(++line, "Code: ", strlen("Code: ")))
		return;
	form = warning_form(line);
	cut = !strncmp(line, CUT_HERE, strlen(CUT_HERE));
	/* One oops has first lines of several forms before its call trace. */
	if (cut || (form && (form == splats->form || splats->in_trace ||
			     splats->lines > SPLAT_LINES_MAX)))
		splats_end(splats);
	if (!splats->lines && !cut && !form)
		return;

	splats->form = splats->form ?: form;
	blames_us = warning_blames_us(line) || (form && form->blames_us);
	if (++splats->lines <= SPLAT_LINES_MAX ||
	    (blames_us && !warning->fails_run))
		strbuf_addf(&warning->text, "%s\n", line);
	warning->fails_run |= blames_us;
	splats->in_trace |= !strncasecmp(line, "Call trace:", 11);
	if (ends_splat(splats, line))
		splats_end(splats);
}

void splats_add_taint(struct splats *splats, long before, long after)
{
	static const char letters[] = "PFSRMBUDAWCIOELKXTNJ";
	const unsigned long added = after & ~before;
	struct strbuf *text = &splats->open.text;

	if (!added)
		return;
	splats_end(splats);
	strbuf_addf(text, "new taint ");
	for (size_t bit = 0; bit < 8 * sizeof(added); bit++) {
		if (added & BIT_ULL(bit))
			strbuf_add(text,
				   bit < strlen(letters) ? &letters[bit] : "?",
				   1);
	}
	strbuf_addf(text, ", kernel.tainted went from %ld to %ld\n", before,
		    after);
	splats_end(splats);
}

void splats_add_overrun(struct splats *splats)
{
	splats_end(splats);
	strbuf_addf(
		&splats->open.text,
		"the kernel's log overflowed, so warnings may have been missed; raise log_buf_len\n");
	splats_end(splats);
}

void splats_release(struct splats *splats)
{
	for (size_t i = 0; i < splats->nr; i++)
		warning_release(&splats->warnings[i]);
	warning_release(&splats->open);
	free(splats->warnings);
	*splats = (struct splats){};
}

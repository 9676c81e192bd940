// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "arch/address.h"
#include "attempt/shared_uprobes.h"
#include "attempt/undo.h"
#include "observe/image.h"
#include "observe/tracefs.h"
#include "util/alloc.h"
#include "util/helper.h"

/* In memory that the runner, its holder and every attempt share. */
struct shared_uprobes {
	struct undo events[NR_UPROBE_KINDS];
	bool broken[NR_UPROBE_KINDS];
	atomic_bool published;
};

static struct shared_uprobes *shared;

#define IN_BITS(n)                                                        \
	" s" #n "=" ARCH_FETCH_FIRST ":s" #n " u" #n "=" ARCH_FETCH_FIRST \
	":u" #n

/* None reads the task's memory, so they suit any function. */
static const char *const fields[NR_UPROBE_KINDS] = {
	[UPROBE_ENTRY] = "name=$comm" IN_BITS(8) IN_BITS(16) IN_BITS(32)
		IN_BITS(64),
	[UPROBE_RETURN] = "result=$retval",
};

/* By descriptor, since tracefs would split a path at its spaces. */
static int define_point(const char *name, enum uprobe_kind kind,
			const void *function)
{
	struct file_place place;
	char *line;
	int fd, err;

	if (!find_own_place(entry_of((uintptr_t)function), &place))
		return -EFAULT;
	fd = open(place.path, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	line = xasprintf("%c:%s /proc/self/fd/%d:%#llx %s\n",
			 kind == UPROBE_RETURN ? 'r' : 'p', name, fd,
			 place.offset, fields[kind]);
	err = write_dynamic_events(line);
	free(line);
	close(fd);
	return err;
}

bool lists_uprobes(const struct test_case *test, enum uprobe_kind kind)
{
	return test->uprobes &&
	       (test->uprobe_kind == kind || test->uprobe_kind == UPROBE_BOTH);
}

int uprobes_define(const char *name, const struct test_case *test,
		   enum uprobe_kind kind)
{
	for (const void *const *function = test->uprobes; *function;
	     function++) {
		const int err = define_point(name, kind, *function);

		/* Another row has listed it too. */
		if (err && err != -EEXIST)
			return err;
	}
	return 0;
}

void shared_uprobes_init(void)
{
	shared = map_for_helpers(sizeof(*shared));
}

void shared_uprobes_add(const struct test_case *test)
{
	for (size_t kind = 0; shared && kind < NR_UPROBE_KINDS; kind++) {
		struct undo *event = &shared->events[kind];

		if (!lists_uprobes(test, kind))
			continue;
		if (event->kind == UNDO_NONE) {
			snprintf(event->text, sizeof(event->text),
				 UNIQUE_NAME_FORMAT "/shared", unique_number());
			event->kind = UNDO_DYNAMIC_EVENT;
		}
		if (uprobes_define(event->text, test, kind))
			shared->broken[kind] = true;
	}
}

void shared_uprobes_publish(void)
{
	if (shared)
		shared->published = true;
}

const char *shared_uprobe(enum uprobe_kind kind)
{
	if (!shared || !shared->published || shared->broken[kind] ||
	    shared->events[kind].kind == UNDO_NONE)
		return NULL;
	return shared->events[kind].text;
}

void shared_uprobes_remove(void)
{
	for (size_t kind = 0; shared && kind < NR_UPROBE_KINDS; kind++)
		undo_one(&shared->events[kind]);
}

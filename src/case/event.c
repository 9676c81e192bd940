// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "attempt/defer.h"
#include "case/checks.h"
#include "case/event.h"
#include "case/resources.h"
#include "case/tasks.h"
#include "observe/attr_names.h"

/* In order of opening, which is also that of the members of a group. */
struct opened {
	struct event event;
	struct opened *older;
	bool keeps_cpu_active;
};

static struct opened *newest;

static void release_event(void *object)
{
	struct opened *opened = object;

	newest = opened->older;
	close_event(&opened->event);
}

void activate_cpu(int cpu)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

	try_open_event(&attr, on_cpu(cpu));
}

struct event *open_event(const struct perf_event_attr *attr,
			 struct target target)
{
	struct opened *opened = case_alloc(1, sizeof(*opened));
	const int err = try_open_event_into(&opened->event, attr, target);
	struct strbuf *fields;

	opened->older = newest;
	newest = defer(release_event, opened);
	if (err == -EMFILE)
		skip_if_limited(err);
	require_descriptors(0);
	if (!err)
		return &opened->event;
	fields = case_strbuf();
	attr_describe(attr, fields);
	note("pid=%d cpu=%d group_fd=%d flags=%#lx attr={%s}", target.pid,
	     target.cpu, target.leader ? target.leader->fd : -1, target.flags,
	     strbuf_str(fields));
	FAIL("perf_event_open gave %s (%s)", strerrorname_np(-err),
	     strerror(-err));
}

void keep_cpu_active(struct target target)
{
	const struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

	if (target.pid != ANY_TASK)
		return;
	for (const struct opened *at = newest; at; at = at->older) {
		if (at->keeps_cpu_active && at->event.target.cpu == target.cpu)
			return;
	}
	open_event(&attr, on_cpu(target.cpu));
	newest->keeps_cpu_active = true;
}

void enable_event(const struct event *event)
{
	MUST(try_enable_event(event));
}

void disable_event(const struct event *event)
{
	MUST(try_disable_event(event));
}

/* NULL for one that leads, or whose leader has been closed. */
static const struct event *leader_of(const struct event *event)
{
	const struct event *leader = event->target.leader;

	if (event->fd < 0 || (event->target.flags & PERF_FLAG_FD_NO_GROUP))
		return NULL;
	return leader && leader->fd >= 0 ? leader : NULL;
}

static size_t place_in_group(const struct event *event)
{
	const struct opened *at = newest;
	size_t place = 0;

	if (!leader_of(event))
		return 0;
	while (at && &at->event != event)
		at = at->older;
	if (!at)
		FAIL("count_of() cannot place a member that open_event() did not open");
	for (; at; at = at->older)
		place += leader_of(&at->event) == leader_of(event);
	return place;
}

u64 count_of(const struct event *event)
{
	struct reading group;
	size_t place;
	u64 count;

	if (!(event->attr.read_format & PERF_FORMAT_GROUP)) {
		MUST(try_count_event(event, &count));
		return count;
	}
	group = reading_of(event);
	place = place_in_group(event);
	if (place >= group.nr)
		FAIL("a read of the group gave %zu members, and lacks number %zu",
		     group.nr, place + 1);
	return group.members[place].value;
}

struct reading reading_of(const struct event *event)
{
	struct reading reading;

	XFAIL("orphan-read", MUST(try_read_event(event, &reading)));
	return reading;
}

/* Either the first read brings the times up to date, or the switch that it met. */
struct reading fresh_reading_of(const struct event *event)
{
	reading_of(event);
	workloads_finish_switching();
	return reading_of(event);
}

u64 id_of(const struct event *event)
{
	u64 id = 0;

	MUST(try_ioctl(event, PERF_EVENT_IOC_ID, (unsigned long)&id));
	return id;
}

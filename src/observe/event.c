// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "observe/event.h"
#include "observe/transcript.h"
#include "util/seccomp.h"

/* Asked once, and best before the first fork. */
static bool opening_is_fatal(void)
{
	static bool known, fatal;

	if (!known)
		fatal = seccomp_kills(SYS_perf_event_open);
	known = true;
	return fatal;
}

int try_open_event_into(struct event *event, const struct perf_event_attr *attr,
			struct target target)
{
	int err;

	*event = (struct event){ .attr = *attr, .target = target, .fd = -1 };
	if (opening_is_fatal())
		return -EPERM;
	event->attr.size = sizeof(event->attr);
	err = evsel_open(&event->attr, target.pid, target.cpu,
			 target.leader ? target.leader->evsel : NULL,
			 target.flags, &event->evsel);
	if (!err)
		event->fd = evsel_fd(event->evsel);
	transcribe_open(ACTION(OPEN, err ?: event->fd, target.pid, target.cpu,
			       target.leader ? target.leader->fd : -1,
			       target.flags),
			attr);
	return err;
}

void close_event(struct event *event)
{
	if (event->evsel) {
		transcribe(ACTION(CLOSE, 0, event->fd), NULL);
		evsel_close(event->evsel);
	}
	event->evsel = NULL;
	event->fd = -1;
}

int try_open_event(const struct perf_event_attr *attr, struct target target)
{
	struct event event;
	const int err = try_open_event_into(&event, attr, target);

	close_event(&event);
	return err;
}

/* A case may pass a null pointer, which a broken kernel may accept. */
static int after_ioctl(const struct event *event, unsigned long request,
		       unsigned long arg, int err)
{
	struct action action = ACTION(IOCTL, err, event->fd, request, arg);
	const char *text = NULL;

	if (request == PERF_EVENT_IOC_PERIOD && arg && !err) {
		action.args[2] = *(const s64 *)arg;
		text = "&";
	} else if (request == PERF_EVENT_IOC_SET_FILTER && !err) {
		text = (const char *)arg;
	}
	/* The core asks for ids to check each record, which no case did. */
	return request == PERF_EVENT_IOC_ID && !err ?
		       0 :
		       (int)transcribe(action, text);
}

int try_enable_event(const struct event *event)
{
	return after_ioctl(event, PERF_EVENT_IOC_ENABLE, 0,
			   evsel_enable(event->evsel));
}

int try_disable_event(const struct event *event)
{
	return after_ioctl(event, PERF_EVENT_IOC_DISABLE, 0,
			   evsel_disable(event->evsel));
}

int try_ioctl(const struct event *event, unsigned long request,
	      unsigned long arg)
{
	return after_ioctl(event, request, arg,
			   ioctl(event->fd, request, arg) < 0 ? -errno : 0);
}

int try_set_filter(const struct event *event, const char *filter)
{
	return try_ioctl(event, PERF_EVENT_IOC_SET_FILTER,
			 (unsigned long)filter);
}

int try_count_event(const struct event *event, u64 *count)
{
	const int err = evsel_count(event->evsel, count);

	return (int)transcribe(ACTION(COUNT, err, event->fd, err ? 0 : *count),
			       NULL);
}

/* libperf would give only the leader of a group. */
int try_read_event(const struct event *event, struct reading *reading)
{
	/* The number of members and the two times come first. */
	u64 words[3 + READING_MAX * sizeof(*reading->members) / sizeof(u64)];
	const ssize_t size = read(event->fd, words, sizeof(words));
	int err = size ? -errno : -ENODATA;

	if (size > 0)
		err = decode_reading(event->attr.read_format,
				     (struct bytes){ words, size }, reading);
	if (err)
		return (int)transcribe(ACTION(READ, err, event->fd), NULL);
	return (int)transcribe(
		ACTION(READ, 0, event->fd, reading->nr, reading->time_enabled,
		       reading->time_running, reading->members[0].value),
		NULL);
}

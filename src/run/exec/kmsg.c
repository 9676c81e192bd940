// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/sanitize.h"
#include "run/exec/kmsg.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/helper.h"

#define RECORD_SIZE_MAX 8192
/* A kernel that never stops logging must not stall the run. */
#define READS_MAX 65536
/* The lines of a warning come one by one, so the rest gets a moment. */
#define PAUSE_MS 20
#define PAUSES_MAX 100

static long read_taint(void)
{
	long taint;

	return file_read_long(AT_FDCWD, "/proc/sys/kernel/tainted", &taint) ?
		       -1 :
		       taint;
}

void kernel_watch_start(struct kernel_watch *watch)
{
	*watch = (struct kernel_watch){ .taint = read_taint() };
	watch->kmsg = private_fd(
		open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
	if (watch->kmsg >= 0 && lseek(watch->kmsg, 0, SEEK_END) < 0) {
		private_fd_close(watch->kmsg);
		watch->kmsg = -1;
	}
}

static void read_records(struct kernel_watch *watch)
{
	char record[RECORD_SIZE_MAX + 1];

	for (int i = 0; watch->kmsg >= 0 && i < READS_MAX; i++) {
		const ssize_t len = read(watch->kmsg, record, RECORD_SIZE_MAX);
		char *next = record;

		/* EPIPE means that some records were overwritten. */
		if (len < 0 && errno == EPIPE) {
			watch->overrun = true;
			continue;
		}
		if (len <= 0)
			return;
		record[len] = '\0';
		while (next)
			splats_add_record(&watch->splats, strsep(&next, "\n"));
	}
}

void kernel_watch_poll(struct kernel_watch *watch)
{
	struct pollfd more = { .fd = watch->kmsg, .events = POLLIN };

	read_records(watch);
	for (int i = 0; i < PAUSES_MAX && splats_have_news(&watch->splats) &&
			poll(&more, 1, PAUSE_MS) > 0;
	     i++)
		read_records(watch);
	splats_tell(&watch->splats);
}

void kernel_watch_stop(struct kernel_watch *watch)
{
	const long taint = read_taint();

	kernel_watch_poll(watch);
	private_fd_close(watch->kmsg);
	watch->kmsg = -1;
	splats_end(&watch->splats);
	if (watch->overrun)
		splats_add_overrun(&watch->splats);
	if (watch->taint >= 0 && taint >= 0)
		splats_add_taint(&watch->splats, watch->taint, taint);
}

/* The kernel limits the rate of lines for each open, so each has its own. */
bool kernel_log_mark(const char *fmt, ...)
{
	va_list args;
	char *text, *line;
	int err;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	line = xasprintf("<5>perf-runner: %s\n", text);
	err = file_append(AT_FDCWD, "/dev/kmsg", line);
	free(line);
	free(text);
	return !err || complain("--mark-kernel-log: cannot write /dev/kmsg: %s",
				strerror(-err));
}

// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attempt/defer.h"
#include "perftool/forgery.h"
#include "perftool/text.h"

static void link_once(const char *target, const char *name)
{
	if (access(perf_path(name), F_OK))
		MUST_SYS(symlink(target, perf_path(name)));
}

struct perf *with_pmu(struct perf *perf, const char *name, const char *files)
{
	const char *home = case_printf("sys/bus/event_source/devices/%s", name);
	const struct texts words =
		text_words(case_printf("type=%d format/event=config:0-15 %s",
				       PERF_TYPE_SOFTWARE, files));

	for (size_t i = 0; i < words.nr; i++) {
		const char **file = text_match(words.at[i], "^([^=]+)=(.*)");

		perf_write_file(case_printf("%s/%s", home, file[1]),
				case_printf("%s\n", file[2]));
	}
	mkdir(perf_path("sys/devices"), 0700);
	link_once(perf_path(home), case_printf("sys/devices/%s", name));
	link_once("/sys/devices/system", "sys/devices/system");
	perf->sysfs = "sys";
	return perf;
}

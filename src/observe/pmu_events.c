// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "observe/pmu_events.h"

#define LINE_SIZE 512

/* Such a file describes the event of the same stem. */
static bool is_description(const char *name)
{
	const char *suffix = strrchr(name, '.') ?: "";

	return !strcmp(suffix, ".scale") || !strcmp(suffix, ".unit") ||
	       !strcmp(suffix, ".per-pkg") || !strcmp(suffix, ".snapshot");
}

void pmu_events_visit(void (*visit)(const char *pmu, const char *event,
				    void *context),
		      void *context)
{
	glob_t paths = {};

	glob(PMU_DIR "/*/events/*", 0, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		char *rest = paths.gl_pathv[i] + strlen(PMU_DIR "/");
		const char *event = strrchr(rest, '/') + 1;
		const char *pmu = strsep(&rest, "/");

		if (!is_description(event))
			visit(pmu, event, context);
	}
	globfree(&paths);
}

static __u64 *config_word(const char *name, size_t len,
			  struct perf_event_attr *attr)
{
	static const char *const names[] = { "config", "config1", "config2",
					     "config3" };
	__u64 *const words[] = { &attr->config, &attr->config1, &attr->config2,
				 &attr->config3 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strlen(names[i]) == len && !strncmp(names[i], name, len))
			return words[i];
	}
	return NULL;
}

int pmu_encode_term(const char *format, u64 value, struct perf_event_attr *attr)
{
	const char *next = strchr(format, ':');
	__u64 *word;

	if (!next || strncmp(format, "config", strlen("config")) != 0)
		return -EBADMSG;
	word = config_word(format, next - format, attr);
	if (!word)
		return -EOPNOTSUPP;
	do {
		char *end;
		const unsigned long first = strtoul(++next, &end, 10);
		const unsigned long last =
			*end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (!isdigit((u8)end[-1]) || last < first || last >= 64)
			return -EBADMSG;
		for (unsigned long bit = first; bit <= last; bit++, value >>= 1)
			*word |= (value & 1) << bit;
		next = end;
	} while (*next == ',');
	if (*next)
		return -EBADMSG;
	return value ? -ERANGE : 0;
}

/* @term is "name=value", or "name" for 1. */
static int encode_named_term(const char *pmu, char *term,
			     struct perf_event_attr *attr)
{
	const char *name = strsep(&term, "=");
	char file[PATH_MAX], format[LINE_SIZE], *end = NULL;
	const u64 value = term ? strtoull(term, &end, 0) : 1;
	__u64 *whole = config_word(name, strlen(name), attr);

	if (term && !strcmp(term, "?"))
		return -ENODATA;
	if (term && (end == term || *end))
		return -EBADMSG;
	if (whole) {
		*whole |= value;
		return 0;
	}
	/* It is the tool's, and only suggests how often to sample. */
	if (!strcmp(name, "period"))
		return 0;
	snprintf(file, sizeof(file), "format/%s", name);
	return pmu_read(pmu, file, format, sizeof(format)) ?:
		       pmu_encode_term(format, value, attr);
}

int pmu_event_encode(const char *pmu, const char *event,
		     struct perf_event_attr *attr)
{
	const int type = pmu_type(pmu);
	char file[PATH_MAX], line[LINE_SIZE], *rest, *term;
	int err;

	if (type < 0)
		return type;
	attr->type = type;
	attr->config = attr->config1 = attr->config2 = attr->config3 = 0;
	snprintf(file, sizeof(file), "events/%s", event);
	err = pmu_read(pmu, file, line, sizeof(line));
	for (char *text = line; !err && (term = strtok_r(text, ", ", &rest));
	     text = NULL)
		err = encode_named_term(pmu, term, attr);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
/* perf list names the events that the kernel has. */
#include <string.h>

#include "case/core.h"
#include "perftool/forgery.h"
#include "perftool/text.h"
#include "subject/trace/tracepoint.h"
#include "util/file.h"

#define PMU_EVENTS "/sys/bus/event_source/devices/*/events/*"

static const char *const software_events[] = {
	"alignment-faults",
	"bpf-output",
	"cgroup-switches",
	"context-switches",
	"cpu-clock",
	"cpu-migrations",
	"dummy",
	"emulation-faults",
	"major-faults",
	"minor-faults",
	"page-faults",
	"task-clock",
};

static void test_version(void)
{
	ASSERT_MATCH(perf_run("version")->out, "^perf version [0-9]+\\.[0-9]+");
}

static void test_software(void)
{
	const char *list = perf_run("list sw")->out;

	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++)
		ASSERT_MATCH(list,
			     case_printf("^ +%s( |$)", software_events[i]));
	EXPECT(!strstr(list, "Tracepoint"));
}

static const char *kernel_tracepoints(void)
{
	struct strbuf *text = case_strbuf();

	MUST(file_read(tracefs_root(), "available_events", text));
	return strbuf_str(text);
}

static bool has_name(const char *raw_dump, const char *name)
{
	return strstr(raw_dump, case_printf(" %s ", name));
}

static const char *raw_dump(const char *what)
{
	return case_printf(" %s", perf_run("list --raw-dump %s", what)->out);
}

static void test_tracepoints(void)
{
	const struct texts before = text_lines(kernel_tracepoints());
	const char *listed = raw_dump("tracepoint");
	const char *after = case_printf("\n%s", kernel_tracepoints());

	ASSERT_GT(before.nr, 0);
	for (size_t i = 0; i < before.nr; i++) {
		/* Anyone's probe may have gone meanwhile. */
		if (!has_name(listed, before.at[i]) &&
		    strstr(after, case_printf("\n%s\n", before.at[i])))
			FAIL("perf does not list %s", before.at[i]);
	}
}

static void test_pattern(void)
{
	const struct texts wanted =
		text_grep(kernel_tracepoints(), "^sched:sched_w");
	const char *listed = raw_dump("sched:sched_w*");

	ASSERT_GT(wanted.nr, 0);
	EXPECT_EQ(text_words(listed).nr, wanted.nr);
	for (size_t i = 0; i < wanted.nr; i++)
		EXPECT(has_name(listed, wanted.at[i]));
}

static bool has_event(const char *list, const char *name)
{
	const size_t len = strlen(name);

	for (const char *at = list; (at = strcasestr(at, name)); at++) {
		if (at > list && strchr(" /", at[-1]) &&
		    strchr(" /,\n", at[len]))
			return true;
	}
	return false;
}

static void test_pmu_events(void)
{
	const struct texts files = paths_matching(PMU_EVENTS);
	const char *list = perf_run("list --no-desc pmu")->out;

	for (size_t i = 0; i < files.nr; i++) {
		const char *name = strrchr(files.at[i], '/') + 1;

		/* NAME.unit and the like describe the event NAME. */
		if (!strchr(name, '.') && !EXPECT(has_event(list, name)))
			note("perf does not list %s", files.at[i]);
	}
}

static const struct json_object *event_named(const struct json_object *list,
					     const char *name)
{
	ASSERT(json_object_is_type(list, json_type_array));
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		const struct json_object *entry =
			json_object_array_get_idx(list, i);

		if (json_object_object_get(entry, "EventName") &&
		    !strcmp(json_string(entry, "EventName"), name))
			return entry;
	}
	FAIL("perf does not list %s", name);
}

/* A newer perf lists them as the events of one more PMU. */
static void expect_software(const struct json_object *event)
{
	if (!json_object_object_get(event, "Unit")) {
		EXPECT_STREQ(json_string(event, "EventType"), "Software event");
		return;
	}
	EXPECT_STREQ(json_string(event, "Unit"), "software");
	EXPECT_STREQ(json_string(event, "EventType"), "Kernel PMU event");
}

static void test_json(void)
{
	const struct json_object *list;

	EXPECT_STREQ(perf_run("list --json --output=list")->out, "");
	list = json_parse(perf_read_file("list"));
	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++)
		expect_software(event_named(list, software_events[i]));
}

static void test_encoding(void)
{
	const struct json_object *list =
		json_parse(perf_run("list --json sched:*")->out);

	EXPECT_STREQ(
		json_string(event_named(list, "sched:sched_switch"),
			    "Encoding"),
		case_printf("tracepoint/config=%#x/",
			    (int)MUST(tracepoint_id("sched/sched_switch"))));
}

static void test_word(void)
{
	const char *out =
		perf_wait(
			with_pmu(
				perf_command("list --details slip"), "box",
				"format/wide=config1:0-7 events/slips=event=2,period=777 events/trips=event=3"))
			->out;

	ASSERT_MATCH(out, "^ +box/event=(0x)?2,period=(777|0x309)/");
	EXPECT(!strstr(out, "trips"));
}

static void probe_pmu_events(void)
{
	if (!paths_matching(PMU_EVENTS).nr)
		skip("no PMU names its events in sysfs");
}

static const struct need need_pmu_events = {
	.name = "named_pmu_events",
	.summary = "a PMU that names its events in sysfs",
	.remedy = "mount -t sysfs sysfs /sys; give a guest a PMU",
	.probe = probe_pmu_events,
};

/* It came after --json and after the encodings of tracepoints. */
PERF_OPTION_NEED(perf_list_output, "list", "--output");

/* perf 6.1 crashes if another case removes its probe meanwhile. */
#define WALKS_TRACEFS NEEDS(&need_perf_tool, &need_tracefs), .exclusive = true

static const struct test_case cases[] = {
	CASE(1, version, "perf prints its version", NEEDS(&need_perf_tool),
	     .faults = "version:nonsense version:fail"),
	CASE(2, software, "perf list names every software event",
	     NEEDS(&need_perf_tool), .faults = "list:lose-software"),
	CASE(3, tracepoints, "perf list names every tracepoint of the kernel",
	     WALKS_TRACEFS, .faults = "list:lose-tracepoint",
	     .features = "tracepoint"),
	CASE(4, pattern, "perf list gives just the events that match a pattern",
	     WALKS_TRACEFS, .faults = "list:lose-tracepoint list:wider-pattern",
	     .features = "tracepoint"),
	CASE(5, pmu_events, "perf list names every event of the PMUs in sysfs",
	     NEEDS(&need_perf_tool, &need_pmu_events),
	     .faults = "list:lose-pmu-events list:longer-names",
	     .features = "pmu"),
	CASE(6, json, "perf list writes its events as JSON",
	     NEEDS(&need_perf_list_output),
	     .faults = "list:json-syntax list:json-drop-field"),
	CASE(7, encoding, "perf list gives the kernel's id for a tracepoint",
	     NEEDS(&need_perf_list_output, &need_tracefs),
	     .faults = "list:wrong-id", .features = "tracepoint"),
	CASE(8, word,
	     "perf list finds an event by part of its name, and spells it out",
	     NEEDS(&need_perf_list_output), .faults = "list:ignore:--details",
	     .features = "pmu"),
};

SUITE(32, tool_list, "Compare perf list with the kernel's events", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-list.c",
      .features = "tool");

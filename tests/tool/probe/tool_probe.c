// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf probe on user code. Probes are shared by the whole machine, so each
 * has a name of its own, and every --del and --list is confined to that.
 */
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "case/core.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "subject/image.h"
#include "subject/scratch.h"
#include "subject/trace/probe.h"
#include "workloads/touch.h"

#define CALLS 7

/* perf takes an event for a duplicate whatever its group, so both are unique. */
struct probe {
	const char *group;
	const char *event;
};

static const char *tracepoint_name(struct probe probe, const char *suffix)
{
	return case_printf("%s/%s%s", probe.group, probe.event, suffix);
}

static void remove_later(struct probe probe, const char *suffix)
{
	undo_later(UNDO_DYNAMIC_EVENT, tracepoint_name(probe, suffix));
}

static struct probe new_probe(void)
{
	const struct probe probe = { unique_name(), unique_name() };

	remove_later(probe, "");
	return probe;
}

static struct perf *adder(struct probe probe, const char *place)
{
	return perf_command("probe -x %s --add=%s:%s=%s", own_image_path(),
			    probe.group, probe.event, place);
}

static bool exists(struct probe probe, const char *suffix)
{
	const int id = tracepoint_id(tracepoint_name(probe, suffix));

	return id != -ENOENT && MUST(id) >= 0;
}

static void test_life_cycle(void)
{
	const struct probe probe = new_probe();
	struct workload *task = workload_new();
	struct perf_event_attr attr;
	struct event *hits;

	perf_wait(adder(probe, "touch_middle"));
	ASSERT(exists(probe, ""));
	ASSERT_MATCH(perf_run("probe --list=%s:*", probe.group)->out,
		     case_printf("^ *%s:%s +\\(on touch_middle[@ ]",
				 probe.group, probe.event));

	attr = tracepoint_id_attr(tracepoint_id(tracepoint_name(probe, "")));
	hits = open_event(&attr, on_task(task->tid));
	for (int i = 0; i < CALLS; i++) {
		MUST(workload_do(task, touch_outer, 1));
		MUST(workload_do(task, touch_pages, 1));
	}
	EXPECT_EQ(count_of(hits), CALLS);
	close_event(hits);

	perf_run("probe --del=%s:%s", probe.group, probe.event);
	EXPECT(!exists(probe, ""));
}

/* The field of the one hit that comes of having @function called with @arg. */
static s64 probed_value(const char *name, const char *field,
			workload_fn function, long arg)
{
	const struct tracepoint *probed = dynamic_tracepoint(name);
	const struct perf_event_attr attr = tracepoint_attr(probed);
	struct workload *task = workload_new();
	struct capture *capture = capture_task(&attr, task);

	workload_do(task, function, arg);
	return field_number(probed, ONLY(capture_samples(capture)), field);
}

static void test_variable(void)
{
	const struct probe probe = new_probe();

	perf_wait(adder(probe, "touch_middle pages=nr"));
	EXPECT_EQ(probed_value(tracepoint_name(probe, ""), "pages", touch_outer,
			       CALLS),
		  CALLS);
	EXPECT_CONTAINS(perf_refused(adder(new_probe(),
					   "touch_middle no_such_variable"))
				->err,
			"no_such_variable");
}

static void test_return(void)
{
	const struct probe probe = new_probe();

	remove_later(probe, "__return");
	perf_wait(adder(probe, "retouch_pages%return result=$retval:s64"));
	/* No pages were mapped, so its madvise() fails. */
	EXPECT_EQ(probed_value(tracepoint_name(probe, "__return"), "result",
			       retouch_pages, 1),
		  -ENOMEM);
}

static void test_dry_run_and_force(void)
{
	const struct probe probe = new_probe();
	struct perf *dry = adder(probe, "touch_middle");
	struct perf *forced = adder(probe, "touch_middle");

	remove_later(probe, "_1");
	/* A perf that wrongly takes the duplicate gets this far. */
	remove_later(probe, "_2");
	perf_add(dry, "--dry-run");
	EXPECT_CONTAINS(perf_wait(dry)->err, probe.event);
	ASSERT(!exists(probe, ""));

	perf_wait(adder(probe, "touch_middle"));
	EXPECT_CONTAINS(perf_refused(adder(probe, "touch_middle"))->err,
			"already exists");
	EXPECT(!exists(probe, "_1"));
	perf_add(forced, "--force");
	perf_wait(forced);
	EXPECT(exists(probe, "") && exists(probe, "_1"));
}

static void expect_silent(struct perf *perf)
{
	perf_add(perf, "--quiet");
	EXPECT_STREQ(perf_wait(perf)->out, "");
	EXPECT_STREQ(perf->err, "");
}

static void test_quiet(void)
{
	const struct probe probe = new_probe();

	expect_silent(adder(probe, "touch_middle"));
	EXPECT(exists(probe, ""));
	expect_silent(
		perf_command("probe --del=%s:%s", probe.group, probe.event));
	EXPECT(!exists(probe, ""));
}

/* @definitions is what perf would write to uprobe_events. */
static void expect_defined(const char *definitions, const char *path,
			   const char *function)
{
	const char **found = ASSERT_MATCH(
		definitions,
		case_printf("^p:[^/]+/%s .*:(0x[0-9a-f]+)$", function));

	EXPECT_EQ(text_number(found[1]),
		  MUST(image_function_offset(open_image(path), function)));
}

static void test_wildcard(void)
{
	const char *const pattern = "touch_[mo][iu]*";
	const char *out = perf_run("probe -x %s --definition=%s",
				   own_image_path(), "touch_*e*")
				  ->out;

	expect_defined(out, OWN_IMAGE, "touch_pages");
	expect_defined(out, OWN_IMAGE, "touch_middle");
	expect_defined(out, OWN_IMAGE, "touch_outer");
	EXPECT(!strstr(out, "retouch_pages"));

	out = perf_run("probe -x %s --funcs=%s", own_image_path(), pattern)
		      ->out;
	ASSERT_MATCH(out, "^touch_middle$");
	ASSERT_MATCH(out, "^touch_outer$");
	EXPECT(!strstr(out, "touch_pages"));
}

static void compile(const char *arguments)
{
	struct perf *gcc = perf_command("-g -Og -nostdlib");

	gcc->program = program_or_skip("gcc");
	perf_add_words(gcc, arguments);
	perf_wait(gcc);
}

/* LTO describes a function in one unit, and gives its address in another. */
static void test_lto(void)
{
	const char *path = perf_path("program");

	perf_write_file("scale.h", "struct ratio { int up, down; };\n"
				   "int scale(int n, struct ratio *by);\n");
	perf_write_file("scale.c", "#include \"scale.h\"\n"
				   "int scale(int n, struct ratio *by)\n"
				   "{ return n * by->up / by->down; }\n");
	perf_write_file("start.c",
			"#include \"scale.h\"\n"
			"struct ratio half = { 1, 2 };\n"
			"int _start(void) { return scale(4, &half); }\n");
	compile("-c -flto scale.c");
	compile("-o program start.c scale.o");

	ASSERT_MATCH(perf_run("probe -x %s --funcs=scale", path)->out,
		     "^scale$");
	expect_defined(perf_run("probe -x %s --definition=scale", path)->out,
		       path, "scale");
}

static void test_options(void)
{
	static const char actions[] = "adLVlF";
	/* Were a pair accepted, it would match no function and no probe. */
	const char *nothing = unique_name();

	ASSERT_MATCH(perf_refused(perf_command("probe"))->err,
		     "Usage: perf probe");
	for (const char *first = actions; *first; first++) {
		if (!strchr("lF", *first))
			EXPECT_CONTAINS(
				perf_refused(perf_command("probe -%c", *first))
					->err,
				"requires a value");
		for (const char *second = first + 1; *second; second++)
			EXPECT_CONTAINS(
				perf_refused(perf_command("probe -%c%s -%c%s",
							  *first, nothing,
							  *second, nothing))
					->err,
				"cannot be used with");
	}
}

static bool is_line_syntax(const char *range)
{
	const struct perf *perf = perf_refused(
		perf_command("probe -x %s --line=%s", own_image_path(), range));

	return !strstr(perf->err, "Semantic error");
}

/* Neither name exists, so each range is refused, for one reason or the other. */
static void test_line_syntax(void)
{
	const struct texts sound = text_words(
		"absent absent:10 absent:0-10 absent:2+10 absent@absent.c "
		"absent@absent.c:1 absent.c:1 absent.c:1+1 absent.c:1-10");
	const struct texts unsound = text_words(
		"absent:x absent:1-x absent:1+x absent;lazy*pattern");

	for (size_t i = 0; i < sound.nr; i++) {
		if (!EXPECT(is_line_syntax(sound.at[i])))
			note("The range was %s", sound.at[i]);
	}
	for (size_t i = 0; i < unsound.nr; i++) {
		if (!EXPECT(!is_line_syntax(unsound.at[i])))
			note("The range was %s", unsound.at[i]);
	}
}

static void probe_command(void)
{
	skip_unless_perf_has_command("probe");
}

static const struct need need_perf_probe = {
	.name = "perf_probe",
	.summary = "a perf with the probe command",
	.remedy = "build perf with libelf",
	.implies = &need_perf_tool,
	.probe = probe_command,
};

static void probe_dwarf(void)
{
	/* It lists --line whether or not it can obey. */
	skip_unless_perf_built_with("dwarf");
}

static const struct need need_perf_dwarf = {
	.name = "perf_probe_dwarf",
	.summary = "a perf probe that reads DWARF",
	.remedy = "build perf with libdw",
	.implies = &need_perf_probe,
	.probe = probe_dwarf,
};

static void release_elf(void *elf)
{
	elf_end(elf);
}

static void probe_debug_info(void)
{
	const int fd =
		defer_close(MUST_SYS(open(OWN_IMAGE, O_RDONLY | O_CLOEXEC)));
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = defer(release_elf, elf_begin(fd, ELF_C_READ, NULL));
	if (elf_getshdrstrndx(elf, &names))
		FAIL("cannot read our own sections, %s", elf_errmsg(-1));
	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header))
			FAIL("cannot read a section of ours, %s",
			     elf_errmsg(-1));
		if (!strcmp(elf_strptr(elf, names, header.sh_name) ?: "",
			    ".debug_info"))
			return;
	}
	skip("the runner has no debug information");
}

static const struct need need_debug_info = {
	.name = "debug_info",
	.summary = "DWARF in the runner itself",
	.remedy = "build the runner with -g, and do not strip it",
	.implies = &need_proc,
	.probe = probe_debug_info,
};

static void probe_gcc(void)
{
	program_or_skip("gcc");
}

static const struct need need_gcc = {
	.name = "gcc",
	.summary = "gcc, to build a program with LTO",
	.remedy = "install gcc",
	.probe = probe_gcc,
};

static void probe_plain_path(void)
{
	if (strpbrk(own_image_path(), " \t\n#"))
		skip("uprobe_events cannot hold the runner's path");
}

static const struct need need_plain_path = {
	.name = "plain_path",
	.summary = "a runner that uprobe_events can name",
	.remedy = "move the runner to a path with no space or #",
	.implies = &need_proc,
	.probe = probe_plain_path,
};

#define NEEDS_TO_ADD(...)                                            \
	NEEDS(&need_perf_probe, &need_uprobes, &need_dynamic_events, \
	      &need_plain_path, ##__VA_ARGS__)

static const struct test_case cases[] = {
	CASE(1, life_cycle,
	     "perf probe adds, lists and deletes a probe that fires",
	     NEEDS_TO_ADD(),
	     .faults = "probe:wrong-function probe:blank-place probe:keep"),
	CASE(2, variable, "perf probe fetches an argument by its name",
	     NEEDS_TO_ADD(&need_perf_dwarf, &need_debug_info),
	     .faults = "probe:wrong-variable"),
	CASE(3, return, "perf probe fetches a return value", NEEDS_TO_ADD(),
	     .faults = "probe:wrong-type"),
	CASE(4, dry_run_and_force,
	     "perf probe adds no dry run, and a duplicate only by force",
	     NEEDS_TO_ADD(),
	     .faults = "probe:ignore:--dry-run probe:always-force"),
	CASE(5, quiet, "perf probe --quiet does its work in silence",
	     NEEDS_TO_ADD(), .faults = "probe:ignore:--quiet"),
	CASE(6, wildcard, "perf probe finds each function that a pattern names",
	     NEEDS(&need_perf_probe),
	     .faults = "probe:wrong-offset probe:drop-function"),
	CASE(7, lto, "perf probe finds a function that LTO has split",
	     NEEDS(&need_perf_dwarf, &need_gcc),
	     .faults = "probe:wrong-offset"),
	CASE(8, options, "perf probe refuses missing and conflicting options",
	     NEEDS(&need_perf_dwarf), .faults = "probe:first-option-only"),
	CASE(9, line_syntax,
	     "perf probe tells sound line ranges from unsound ones",
	     NEEDS(&need_perf_dwarf),
	     .faults = "probe:lax-range probe:strict-range"),
};

SUITE(33, tool_probe, "Check perf probe on user code", cases, .tool = TOOL_PERF,
      .kernel_files = "tools/perf/builtin-probe.c", .features = "tool uprobe");

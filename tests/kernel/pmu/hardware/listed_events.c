// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "attempt/defer.h"
#include "case/checks.h"
#include "case/event.h"
#include "case/needs.h"
#include "case/workloads.h"
#include "kernel/pmu/hardware/listed_events.h"
#include "observe/pmu_events.h"
#include "subject/hardware.h"
#include "util/file.h"

#define FORMAT_SIZE 256

struct survey {
	enum pmu_kind kind;
	struct core_pmu cores[CORE_PMUS_MAX];
	size_t nr_cores;
	size_t found;
	/* Of the PMU whose events are being tried: */
	const char *pmu;
	size_t opened;
	size_t refused;
};

/* Those that open only in a group, or with a period and a precision. */
static const char *const choosy_events[] = { "mem-loads*", "mem-stores*",
					     "topdown-*" };
/* The drivers that list an event only once they know that it works. */
static const char *const exact_pmus[] = { "msr", "power", "power_core",
					  "cstate_*" };

static bool is_surveyed(const struct survey *survey, const char *pmu)
{
	for (size_t i = 0; i < survey->nr_cores; i++) {
		if (!strcmp(survey->cores[i].name, pmu))
			return survey->kind == CORE_PMUS;
	}
	return survey->kind == OTHER_PMUS;
}

static struct survey *run_survey(enum pmu_kind kind,
				 void (*visit)(const char *pmu,
					       const char *event, void *survey))
{
	struct survey *survey = case_alloc(1, sizeof(*survey));

	survey->kind = kind;
	survey->nr_cores = core_pmus(survey->cores);
	pmu_events_visit(visit, survey);
	return survey;
}

static bool matches_any(const char *name, const char *const patterns[],
			size_t nr)
{
	while (nr && fnmatch(patterns[nr - 1], name, 0))
		nr--;
	return nr;
}

/* It is the machine, and not the event, that is at fault. */
static bool is_denial(int err)
{
	return err == -EACCES || err == -EPERM || err == -EBUSY;
}

/* A KVM guest with PEBS lists mem-loads, and gives ENXIO for it. */
static bool may_be_refused(const struct survey *survey, const char *event,
			   int err)
{
	if (err != -EINVAL && err != -EOPNOTSUPP && err != -ENOENT &&
	    err != -ENODEV && err != -ENXIO && err != -ENODATA)
		return false;
	/* A guest lists it by the CPU's model, and may lack its fixed counter. */
	if (!strcmp(event, "slots"))
		return has_hypervisor();
	if (survey->kind == CORE_PMUS)
		return matches_any(event, choosy_events,
				   ARRAY_SIZE(choosy_events));
	/* Any other may list the events of units that this machine lacks. */
	return !matches_any(survey->pmu, exact_pmus, ARRAY_SIZE(exact_pmus));
}

static void turn_to(struct survey *survey, const char *pmu)
{
	if (survey->pmu && !strcmp(survey->pmu, pmu))
		return;
	if (survey->refused && !survey->opened)
		check_failed(SITE(""),
			     "%s opens none of the events that it lists",
			     survey->pmu);
	survey->pmu = case_printf("%s", pmu);
	survey->opened = survey->refused = 0;
}

/* A PMU that CPUs share names those to use. */
static int cpu_of(const char *pmu)
{
	struct cpus cpus;

	if (cpus_read(AT_FDCWD, case_printf(PMU_DIR "/%s/cpumask", pmu),
		      &cpus) ||
	    !cpus_count(&cpus))
		return allowed_cpu(0);
	return cpus_next(&cpus, -1);
}

/* Since Ice Lake, a topdown event opens only in a group that slots leads. */
static bool try_topdown_event(const char *pmu, const char *event,
			      const struct perf_event_attr *attr)
{
	struct perf_event_attr slots = *attr;
	struct event *leader;

	if (fnmatch("topdown-*", event, 0) || has_hypervisor() ||
	    pmu_event_encode(pmu, "slots", &slots))
		return false;
	leader = open_event(&slots, on_task(0));
	if (!EXPECT_OK(try_open_event(attr, in_group(on_task(0), leader))))
		note("that was %s/%s/", pmu, event);
	close_event(leader);
	return true;
}

static void try_event(const char *pmu, const char *event, void *context)
{
	struct survey *survey = context;
	const bool core = survey->kind == CORE_PMUS;
	/* Most other PMUs refuse to exclude any mode. */
	struct perf_event_attr attr = { .disabled = 1,
					.exclude_kernel = core,
					.exclude_hv = core };
	int err;

	if (!is_surveyed(survey, pmu))
		return;
	turn_to(survey, pmu);
	err = pmu_event_encode(pmu, event, &attr);
	if (err == -ENODATA || err == -EOPNOTSUPP) {
		note("%s/%s/ has a term that we cannot fill", pmu, event);
		return;
	}
	if (err) {
		check_failed(SITE(""), "%s/%s/ does not fit its formats (%s)",
			     pmu, event, strerrorname_np(-err));
		return;
	}
	if (try_topdown_event(pmu, event, &attr))
		return;
	if (!core)
		keep_cpu_active(on_cpu(cpu_of(pmu)));
	err = try_open_event(&attr, core ? on_task(0) : on_cpu(cpu_of(pmu)));
	survey->found += !err;
	survey->opened += !err;
	survey->refused += err && !is_denial(err);
	if (is_denial(err) || may_be_refused(survey, event, err))
		note("%s/%s/ is refused with %s", pmu, event,
		     strerrorname_np(-err));
	else if (err)
		check_failed(SITE(""), "opening %s/%s/ gave %s", pmu, event,
			     strerrorname_np(-err));
}

size_t check_listed_events(enum pmu_kind kind)
{
	struct survey *survey = run_survey(kind, try_event);

	turn_to(survey, "");
	return survey->found;
}

static void count_event(const char *pmu, const char *event, void *context)
{
	struct survey *survey = context;
	struct perf_event_attr attr = {};

	if (is_surveyed(survey, pmu) &&
	    pmu_event_encode(pmu, event, &attr) != -ENODATA)
		survey->found++;
}

static void probe_other_pmu(void)
{
	if (!run_survey(OTHER_PMUS, count_event)->found)
		skip("no PMU outside the cores lists events in sysfs");
}

const struct need need_other_pmu = {
	.name = "other_pmu",
	.summary = "a PMU outside the cores that lists events",
	.remedy =
		"mount sysfs; load the drivers of the msr, power or uncore PMUs",
	.implies = &need_kernel,
	.probe = probe_other_pmu,
};

static void release_paths(void *paths)
{
	globfree(paths);
}

static const glob_t *format_files(void)
{
	glob_t *paths = defer(release_paths, case_alloc(1, sizeof(*paths)));

	glob(PMU_DIR "/*/format/*", 0, NULL, paths);
	return paths;
}

void test_formats(void)
{
	const glob_t *files = format_files();

	for (size_t i = 0; i < files->gl_pathc; i++) {
		struct perf_event_attr attr = {};
		char format[FORMAT_SIZE];
		int err;

		MUST(file_read_line(AT_FDCWD, files->gl_pathv[i], format,
				    sizeof(format)));
		err = pmu_encode_term(format, 1, &attr);
		if (!EXPECT_OK(err == -EOPNOTSUPP ? 0 : err))
			note("%s holds %s", files->gl_pathv[i], format);
	}
}

static void probe_pmu_formats(void)
{
	if (!format_files()->gl_pathc)
		skip("no PMU lists formats in sysfs");
}

const struct need need_pmu_formats = {
	.name = "pmu_formats",
	.summary = "a PMU that lists formats",
	.remedy = "mount sysfs; CONFIG_UPROBE_EVENTS=y",
	.implies = &need_perf_events,
	.probe = probe_pmu_formats,
};

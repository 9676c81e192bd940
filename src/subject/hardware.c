// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "attempt/defer.h"
#include "attempt/settings.h"
#include "case/checks.h"
#include "case/needs.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "observe/pmu_events.h"
#include "subject/features.h"
#include "subject/hardware.h"
#include "subject/port.h"
#include "util/file.h"

/* How much of /proc/cpuinfo to read: all of it is slow on a large machine. */
#define FIRST_CPUS_SIZE 16384

static const struct core_pmu *chosen;

/* Searches only about the first @limit bytes of the file. */
static bool file_has(const char *path, size_t limit, const char *text)
{
	struct strbuf *content = case_strbuf();

	file_read_at_most(path, content, limit);
	return strstr(strbuf_str(content), text);
}

static bool cpu_has(const char *flag)
{
	return file_has("/proc/cpuinfo", FIRST_CPUS_SIZE,
			case_printf(" %s ", flag));
}

/* The CPU flags of Intel and AMD. A hypervisor may set them with no working PMU. */
static bool cpu_announces_pmu(void)
{
	return !cpu_has("hypervisor") &&
	       (cpu_has("arch_perfmon") || cpu_has("perfctr_core"));
}

/* Returns how many there are, and skips if none. */
static size_t find_usable_pmus(const struct core_pmu *usable[CORE_PMUS_MAX])
{
	struct core_pmu *pmus = case_alloc(CORE_PMUS_MAX, sizeof(*pmus));
	const struct cpus allowed = cpus_allowed();
	const size_t nr = core_pmus(pmus);
	size_t found = 0;

	for (size_t i = 0; i < nr; i++) {
		if (cpus_first_common(&pmus[i].cpus, &allowed) >= 0)
			usable[found++] = &pmus[i];
	}
	if (found)
		return found;
	if (pmu_type("software") < 0)
		skip_for(&need_pmu,
			 "sysfs is not mounted, so no PMU can be found");
	if (!nr && cpu_announces_pmu())
		FAIL("the CPU has a PMU, and sysfs lists none");
	skip_for(&need_pmu, "no hardware PMU");
}

static const struct choice *discover_pmus(void)
{
	const struct core_pmu *usable[CORE_PMUS_MAX];
	const size_t nr = find_usable_pmus(usable);
	struct choice *choices = case_alloc(nr + 1, sizeof(*choices));

	for (size_t i = 0; i < nr; i++)
		choices[i] = (struct choice){ usable[i]->name, (long)i, NULL };
	return choices;
}

const struct dimension each_pmu = { .name = "pmu", .discover = discover_pmus };

const struct core_pmu *usable_pmu(void)
{
	const struct core_pmu *usable[CORE_PMUS_MAX];

	if (chosen)
		return chosen;
	find_usable_pmus(usable);
	return usable[runs_across(&each_pmu) ? setting_of(&each_pmu) : 0];
}

static void forget_choice(void *unused UNUSED)
{
	chosen = NULL;
}

void probe_each_pmu(void (*probe)(void))
{
	const struct core_pmu *usable[CORE_PMUS_MAX];
	const size_t nr = find_usable_pmus(usable);

	/* Under -F, a probe that skips must not choose for the next case. */
	defer(forget_choice, &chosen);
	for (size_t i = 0; i < nr; i++) {
		chosen = usable[i];
		probe();
	}
	chosen = NULL;
}

static const struct {
	const char *usual, *arm;
} listed_as[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = { "cpu-cycles", "cpu_cycles" },
	[PERF_COUNT_HW_INSTRUCTIONS] = { "instructions", "inst_retired" },
};

int encode_listed(const struct core_pmu *pmu, enum perf_hw_id config,
		  struct perf_event_attr *attr)
{
	if (!pmu_event_encode(pmu->name, listed_as[config].usual, attr))
		return 0;
	return pmu_event_encode(pmu->name, listed_as[config].arm, attr);
}

struct perf_event_attr core_pmu_attr(const struct core_pmu *pmu,
				     enum perf_hw_id config)
{
	struct perf_event_attr attr = software_attr(0), listed = attr;

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = config;
	/* Only the PMUs of a hybrid CPU are sure to accept being named. */
	if (!pmu->hybrid)
		return attr;
	attr.config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
	/* Arm's accept it since 6.6. Until then, their own events must do. */
	if (!pmu_event_encode(pmu->name, listed_as[config].arm, &listed) &&
	    !abi_reaches(ABI_6_19) && try_open_event(&attr, on_task(0)))
		return listed;
	return attr;
}

struct perf_event_attr hardware_attr(enum perf_hw_id config)
{
	return core_pmu_attr(usable_pmu(), config);
}

int cpu_of_pmu(const struct core_pmu *pmu)
{
	const struct cpus allowed = cpus_allowed();

	return cpus_first_common(&pmu->cpus, &allowed);
}

struct workload *workload_on_pmu(const struct core_pmu *pmu)
{
	struct workload *workload = workload_new();

	workload_pin(workload, cpu_of_pmu(pmu));
	return workload;
}

static void probe_event(enum perf_hw_id config, const char *name)
{
	struct perf_event_attr attr = hardware_attr(config), listed = {};
	int err;

	attr.disabled = 1;
	err = try_open_event(&attr, on_task(0));
	/* Of our ports' drivers, those that list events also tell modes apart. */
	if (!ARCH_IS(GENERIC) && !encode_listed(usable_pmu(), config, &listed))
		MUST(err);
	if (err == -ENOENT || err == -EOPNOTSUPP || err == -ENODEV)
		skip("the hardware PMU cannot count %s", name);
	attr.exclude_kernel = attr.exclude_hv = attr.exclude_guest = 0;
	if (err == -EINVAL && try_open_event(&attr, on_task(0)) != -EINVAL)
		skip("the hardware PMU cannot tell user from kernel mode");
	MUST(err);
}

static void probe_one_pmu(void)
{
	probe_event(PERF_COUNT_HW_CPU_CYCLES, "cycles");
	probe_event(PERF_COUNT_HW_INSTRUCTIONS, "instructions");
}

static void probe_pmu(void)
{
	probe_each_pmu(probe_one_pmu);
	/* Most cases count the instructions of a loop. */
	need_port.probe();
}

const struct need need_pmu = {
	.name = "pmu",
	.summary = "a hardware PMU that counts cycles and instructions",
	.remedy = "run on bare metal, or give the guest a virtual PMU",
	.implies = &need_perf_events,
	.probe = probe_pmu,
};

static void probe_one_pmu_sampling(void)
{
	struct perf_event_attr attr = sampling(
		hardware_attr(PERF_COUNT_HW_CPU_CYCLES), HARDWARE_PERIOD);
	int err;

	attr.disabled = 1;
	err = try_open_event(&attr, on_task(0));
	if (err == -EOPNOTSUPP && !cpu_has("apic") &&
	    !file_has("/proc/interrupts", SIZE_MAX, "arm-pmu"))
		skip("the hardware PMU has no overflow interrupt");
	MUST(err);
}

static void probe_pmu_sampling(void)
{
	probe_each_pmu(probe_one_pmu_sampling);
}

const struct need need_pmu_sampling = {
	.name = "pmu_sampling",
	.summary = "a hardware PMU that can sample",
	.remedy =
		"run on bare metal, or give the guest a virtual PMU with interrupts",
	.implies = &need_pmu,
	.probe = probe_pmu_sampling,
};

bool is_intel_cpu(void)
{
	return arch_cpu_says(CPU_IS_INTEL);
}

bool has_hypervisor(void)
{
	return arch_cpu_says(CPU_HAS_HYPERVISOR);
}

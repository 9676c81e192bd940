// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "report/machine.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/quote.h"

#define CPUS_MAX 16384
#define SYSCTL(file)                                             \
	{                                                        \
		.name = #file, .path = "/proc/sys/kernel/" #file \
	}

static const struct {
	const char *name;
	const char *path;
} fact_files[] = {
	{ "cpus_online", "/sys/devices/system/cpu/online" },
	SYSCTL(perf_event_paranoid),
	SYSCTL(perf_event_max_sample_rate),
	SYSCTL(perf_event_max_stack),
	SYSCTL(perf_event_mlock_kb),
	SYSCTL(perf_cpu_time_max_percent),
	SYSCTL(kptr_restrict),
	SYSCTL(unprivileged_bpf_disabled),
	SYSCTL(nmi_watchdog),
	SYSCTL(tainted),
	{ "lockdown", "/sys/kernel/security/lockdown" },
};

void machine_add(struct machine *machine, const char *name, const char *value)
{
	struct strbuf line = {};

	quote_line(&line, value);
	if (line.len)
		*array_push(machine->facts, machine->nr) =
			(struct fact){ name, line.data };
}

const char *machine_fact(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->nr; i++) {
		if (!strcmp(machine->facts[i].name, name))
			return machine->facts[i].value;
	}
	return "";
}

unsigned int machine_allowed_cpus(void)
{
	cpu_set_t set[CPUS_MAX / CPU_SETSIZE];

	if (sched_getaffinity(0, sizeof(set), set))
		return 1;
	return CPU_COUNT_S(sizeof(set), set);
}

/* x86 names its model; arm64 gives an implementer and a part number. */
static void add_cpu(struct machine *machine)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	struct strbuf cpu = {};
	char line[256], value[128];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file) && strcmp(line, "\n") != 0) {
		if (sscanf(line, "model name : %127[^\n]", value) == 1 ||
		    sscanf(line, "cpu : %127[^\n]", value) == 1) {
			strbuf_addf(&cpu, "%s", value);
			break;
		}
		if (sscanf(line, "CPU implementer : %127s", value) == 1)
			strbuf_addf(&cpu, "implementer %s", value);
		if (sscanf(line, "CPU part : %127s", value) == 1)
			strbuf_addf(&cpu, " part %s", value);
	}
	fclose(file);
	machine_add(machine, "cpu", strbuf_str(&cpu));
	strbuf_release(&cpu);
}

static void add_pmus(struct machine *machine)
{
	struct strbuf pmus = {};
	struct dirent **names;
	const int nr = scandir("/sys/bus/event_source/devices", &names, NULL,
			       alphasort);

	if (nr < 0)
		return;
	for (int i = 0; i < nr; i++) {
		if (names[i]->d_name[0] != '.')
			strbuf_addf(&pmus, "%s%s", pmus.len ? " " : "",
				    names[i]->d_name);
		free(names[i]);
	}
	free(names);
	machine_add(machine, "pmus", strbuf_str(&pmus));
	strbuf_release(&pmus);
}

void machine_describe(struct machine *machine)
{
	struct utsname uts;
	char line[256];

	if (!uname(&uts)) {
		machine_add(machine, "kernel", uts.release);
		machine_add(machine, "kernel_build", uts.version);
		machine_add(machine, "arch", uts.machine);
	}
	add_cpu(machine);
	add_pmus(machine);
	snprintf(line, sizeof(line), "%u", geteuid());
	machine_add(machine, "uid", line);
	snprintf(line, sizeof(line), "%u", machine_allowed_cpus());
	machine_add(machine, "cpus_allowed", line);
	for (size_t i = 0; i < ARRAY_SIZE(fact_files); i++) {
		file_read_line(AT_FDCWD, fact_files[i].path, line,
			       sizeof(line));
		machine_add(machine, fact_files[i].name, line);
	}
}

void machine_release(struct machine *machine)
{
	for (size_t i = 0; i < machine->nr; i++)
		free(machine->facts[i].value);
	free(machine->facts);
	*machine = (struct machine){};
}

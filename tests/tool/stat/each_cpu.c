// SPDX-License-Identifier: GPL-2.0-only
/* perf stat on whole CPUs, where a filter picks our work out of everyone's. */
#include <string.h>
#include <sys/syscall.h>

#include "case/tasks.h"
#include "observe/cpus.h"
#include "subject/cgroup.h"
#include "subject/scratch.h"
#include "subject/trace/tracepoint.h"
#include "tool/stat/places.h"
#include "tool/stat/tool_stat.h"
#include "util/file.h"
#include "util/proc.h"
#include "workloads/syscall.h"

#define WRITES "syscalls:sys_enter_write"

static DEFINE_SHARED(long, mark);

/* Failing writes, of a size that no other task asks for. */
static long write_marked(long nr)
{
	for (long i = 0; i < nr; i++)
		inline_syscall(SYS_write, -1, 0, own_shared(mark));
	return 0;
}

static long new_mark(void)
{
	const char *digits = strrchr(unique_name(), '_') + 1;

	/* The field is unsigned, so its filter takes no minus sign. */
	return (long)((unsigned long)text_hex(digits) >> 2);
}

/* Each CPU gets its own amount, so that no two rows can be swapped. */
static u64 writes_on(int cpu)
{
	const struct cpus allowed = cpus_allowed();

	return cpus_has(&allowed, cpu) ? 100 + cpu : 0;
}

/* Runs @perf over the writes on every CPU. Returns our own counts, by CPU. */
static const u64 *count_writes(struct perf *perf)
{
	const struct perf_event_attr attr =
		tracepoint_id_attr(tracepoint("syscalls/sys_enter_write")->id);
	const struct cpus allowed = cpus_allowed();
	u64 *counted = case_alloc(CPUS_MAX, sizeof(*counted));
	struct workload *task = perf_target(workload_new());

	shared_of(task, mark) = new_mark();
	perf_add(perf, "-e " WRITES " --filter=count==%ld",
		 shared_of(task, mark));
	perf_start_disabled(perf);
	perf_control(perf, "enable");
	for_each_cpu(cpu, &allowed) {
		struct event *own =
			open_event(&attr, on_task_and_cpu(task->tid, cpu));

		workload_pin(task, cpu);
		workload_do(task, write_marked, (long)writes_on(cpu));
		counted[cpu] = count_of(own);
		close_event(own);
	}
	perf_interrupt(perf);
	return counted;
}

static void check_places(const char *option, struct stat_layout layout,
			 const char *(*place_of)(int cpu))
{
	const struct cpus online = cpus_online();
	const char **places = case_alloc(CPUS_MAX, sizeof(*places));
	struct perf *perf = stat_command(layout.format);
	struct stat_rows rows;
	const u64 *own;

	perf_add_words(perf, option);
	own = count_writes(perf);
	rows = stat_parse(perf->out, layout);
	for_each_cpu(cpu, &online) {
		places[cpu] = place_of(cpu);
		stat_row(rows, WRITES, places[cpu]);
	}
	for (const struct stat_row *row = rows.at; row < rows.at + rows.nr;
	     row++) {
		u64 cpus = 0, work = 0, counted = 0;

		for_each_cpu(cpu, &online) {
			if (strcmp(places[cpu], row->place) != 0)
				continue;
			cpus++;
			work += writes_on(cpu);
			counted += own[cpu];
		}
		ASSERT_GT(cpus, 0);
		expect_shown(row->value, work, counted);
		if (layout.place && place_of != place_of_cpu)
			EXPECT_EQ(row->cpus, cpus);
	}
}

static void check_mode(const char *option, const char *key,
		       const char *(*place_of)(int cpu))
{
	check_places(option,
		     (struct stat_layout){ setting_of(&each_format),
					   .place = key },
		     place_of);
}

static const char *nowhere(int cpu UNUSED)
{
	return "";
}

void test_system_wide(void)
{
	check_mode("-a", NULL, nowhere);
}

void test_per_cpu(void)
{
	check_mode("-a --no-aggr", "cpu", place_of_cpu);
}

void test_per_core(void)
{
	check_mode("-a --per-core", "core", place_of_core);
}

void test_per_cluster(void)
{
	check_mode("-a --per-cluster", "cluster", place_of_cluster);
}

void test_per_cache(void)
{
	check_mode("-a --per-cache", "cache", place_of_cache);
}

void test_per_die(void)
{
	check_mode("-a --per-die", "die", place_of_die);
}

void test_per_socket(void)
{
	check_mode("-a --per-socket", "socket", place_of_socket);
}

void test_per_node(void)
{
	check_mode("-a --per-node", "node", place_of_node);
}

void test_cpu_list(void)
{
	const int cpu = allowed_cpu(1);
	struct perf *perf = stat_command(STAT_CSV);
	struct stat_rows rows;
	const u64 *own;

	perf_add(perf, "--cpu=%d", cpu);
	own = count_writes(perf);
	rows = plain_rows(perf->out, STAT_CSV);
	expect_shown(stat_row(rows, WRITES, "")->value, writes_on(cpu),
		     own[cpu]);
}

/* Its path below the mount point, which is how perf names a cgroup. */
const char *cgroup_of(const struct workload *task)
{
	struct strbuf *text = case_strbuf();

	MUST(file_read(defer_close(MUST(proc_open(task->pid))), "cgroup",
		       text));
	return ASSERT_MATCH(strbuf_str(text), "^0::/(.*)$")[1];
}

void test_per_cgroup(void)
{
	struct workload *one =
		perf_target(workload_new_in_cgroup(cgroup_new(NULL)->fd));
	struct workload *two =
		perf_target(workload_new_in_cgroup(cgroup_new(NULL)->fd));
	const char *first = cgroup_of(one), *second = cgroup_of(two);
	const enum stat_format format = setting_of(&each_format);
	struct perf *perf = stat_command(format);
	struct stat_rows rows;
	u64 counted[2];

	perf_add(perf, "-a -e page-faults:u --for-each-cgroup=%s,%s", first,
		 second);
	perf_start_disabled(perf);
	counted[0] = fault_under(perf, one, PAGES);
	counted[1] = fault_under(perf, two, 2L * PAGES);
	rows = stat_parse(perf_interrupt(perf)->out,
			  (struct stat_layout){ format, .cgroups = true });
	expect_shown(stat_row(rows, "page-faults", first)->value, PAGES,
		     counted[0]);
	expect_shown(stat_row(rows, "page-faults", second)->value, 2L * PAGES,
		     counted[1]);
}

/* A newer perf can count a tracepoint without that library. */
static void probe_perf_tracepoints(void)
{
	struct perf *trial = perf_command("record --dry-run -e " WRITES);

	trial->expected_status = PERF_ANY_STATUS;
	if (perf_built_without("libtraceevent") && perf_wait(trial)->status)
		skip("this perf was built without libtraceevent");
}

const struct need need_perf_tracepoints = {
	.name = "perf_tracepoints",
	.summary = "a perf that counts tracepoints",
	.remedy = "build perf with libtraceevent",
	.implies = &need_syscall_tracepoints,
	.probe = probe_perf_tracepoints,
};

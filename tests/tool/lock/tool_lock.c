// SPDX-License-Identifier: GPL-2.0-only
/* perf lock contention reports the waits that a workload is known to make. */

#include <string.h>
#include <unistd.h>

#include "case/core.h"
#include "case/tasks.h"
#include "observe/tracefs.h"
#include "perftool/command.h"
#include "perftool/text.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/trace/contention.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/mounts.h"

#define NR_LOCKS 2
#define ALL_WAITS 8
#define TIME "([0-9.]+) (ns|us|ms|s) +"
/* The count, and then the total, longest and mean wait. */
#define ROW "^ *([0-9]+) +" TIME TIME TIME
#define OUR_CALLER "mutex +" CONTENDING_FUNCTION "\\+0x"
/*
 * perf then passes over lock functions by address, not by a guess at depth. It
 * does not know the innermost, where a small kernel has the tracepoint's own.
 */
#define CONTENTION "lock contention --stack-skip=1"
#define BY_ADDRESS "--lock-addr --key=contended"
#define BY_CGROUP "--lock-cgroup --type-filter=mutex"

enum row_group {
	ROW_COUNT = 1,
	ROW_TOTAL,
	ROW_LONGEST = ROW_TOTAL + 2,
	ROW_MEAN = ROW_LONGEST + 2,
	ROW_REST = ROW_MEAN + 2,
};

static const u64 waits[NR_LOCKS] = { 3, 5 };

/* Two processes, each with a mutex of its own. */
struct scene {
	const struct contention *locks[NR_LOCKS];
	/* Bounds on the time that the waiters spent waiting, in all. */
	u64 least_ns;
	u64 most_ns;
};

static struct scene *scene_of(struct workload *first, struct workload *second)
{
	struct scene *scene = case_alloc(1, sizeof(*scene));

	scene->locks[0] = contention_new(first);
	scene->locks[1] = contention_new(second);
	return scene;
}

static struct scene *new_scene(void)
{
	struct workload *first = perf_target(workload_new());

	/* perf 6.1 merges waits only if their user frames have the same addresses. */
	return scene_of(first, workload_fork(first));
}

static pid_t waiter(const struct scene *scene, size_t lock)
{
	return scene->locks[lock]->waiter->tid;
}

static void play(struct scene *scene)
{
	const u64 start = monotonic_ns();

	for (size_t i = 0; i < NR_LOCKS; i++) {
		for (u64 done = 0; done < waits[i]; done++)
			scene->least_ns += contend(scene->locks[i]);
	}
	scene->most_ns = monotonic_ns() - start;
}

/* Records into the file "locks" or, if there is a @reader, into a pipe to it. */
static const struct scene *record(struct perf *reader)
{
	struct scene *scene = new_scene();
	struct perf *perf = perf_command(
		"lock record -m 16 -B -N --no-bpf-event -t %d,%d -o %s",
		waiter(scene, 0), waiter(scene, 1), reader ? "-" : "locks");

	if (reader) {
		perf_pipe(perf, reader);
		perf_start(reader);
	}
	perf_start_disabled(perf);
	perf_control(perf, "enable");
	play(scene);
	perf_control(perf, "stop");
	perf_wait(perf);
	return scene;
}

static const char *report(const char *options)
{
	struct perf *perf = perf_command(CONTENTION " -i locks");

	perf_add_words(perf, options);
	return perf_wait(perf)->err;
}

/* The one row whose last columns match @rest. */
static const char **row_of(const char *table, const char *rest)
{
	const char *pattern = case_printf(ROW "%s", rest);

	ASSERT_LE(text_grep(table, pattern).nr, 1);
	return ASSERT_MATCH(table, pattern);
}

static u64 count_in(const char *table, const char *rest)
{
	return text_number(row_of(table, rest)[ROW_COUNT]);
}

static u64 time_in(const char **row, enum row_group group)
{
	const char unit = row[group + 1][0];
	const u64 scale = unit == 'n' ? 1 :
			  unit == 'u' ? NSEC_PER_USEC :
			  unit == 'm' ? NSEC_PER_MSEC :
					NSEC_PER_SEC;

	return (u64)(text_real(row[group]) * (double)scale);
}

static void check_callers(const char *table, const struct scene *scene)
{
	const char **row = row_of(table, OUR_CALLER);
	const u64 total = time_in(row, ROW_TOTAL);
	/* A time has three digits at least, so two differ by 1% at most. */
	const u64 slack = total / 100;

	EXPECT_EQ(text_number(row[ROW_COUNT]), ALL_WAITS);
	EXPECT_BETWEEN(total, scene->least_ns - slack, scene->most_ns + slack);
	EXPECT_BETWEEN(time_in(row, ROW_MEAN) * ALL_WAITS, total - slack,
		       total + slack);
	EXPECT_BETWEEN(time_in(row, ROW_LONGEST), time_in(row, ROW_MEAN),
		       total);
}

static void test_callers(void)
{
	const struct scene *scene = record(NULL);

	check_callers(report(""), scene);
}

static u64 frames_skipped_by_default(void)
{
	struct perf *help = perf_command("lock contention -h");

	help->expected_status = PERF_ANY_STATUS;
	return text_number(ASSERT_MATCH(
		perf_wait(help)->err, "--stack-skip .*Default: ([0-9]+)$")[1]);
}

/* The function that asked for the mutex or, if that is skipped, one further out. */
static const char *caller_past(u64 skipped)
{
	const struct texts lines = text_lines(
		perf_run("script -i locks -F event,trace,ip,sym")->out);
	bool past_lock_code = false;
	size_t at = 0;

	while (at < lines.nr &&
	       !text_match(lines.at[at], "contention_begin: .*MUTEX"))
		at++;
	for (u64 depth = 0; ++at < lines.nr && lines.at[at][0] == '\t';
	     depth++) {
		const char *symbol =
			ASSERT_MATCH(lines.at[at], "[0-9a-f]+ ([^ ]+)")[1];

		past_lock_code |= !strcmp(symbol, CONTENDING_FUNCTION);
		if (past_lock_code && depth >= skipped)
			return symbol;
	}
	FAIL("the first wait has no frame from " CONTENDING_FUNCTION
	     " outwards past the first %llu",
	     skipped);
}

/*
 * perf promises to skip so many frames, and then any of the lock code. That
 * overshoots on a kernel whose lock code has fewer.
 */
static void test_default_caller(void)
{
	const char **row;

	record(NULL);
	row = row_of(perf_run("lock contention -i locks")->err,
		     "mutex +([^+]*)");
	EXPECT_EQ(text_number(row[ROW_COUNT]), ALL_WAITS);
	EXPECT_STREQ(row[ROW_REST], caller_past(frames_skipped_by_default()));
}

static void test_pipe(void)
{
	struct perf *reader = perf_command(CONTENTION " -i -");
	const struct scene *scene = record(reader);

	check_callers(perf_wait(reader)->err, scene);
}

static u64 count_of_thread(const char *table, pid_t tid)
{
	return count_in(table, case_printf("%d ", tid));
}

static void test_threads(void)
{
	const struct scene *scene = record(NULL);
	const char *table = report("--threads");
	const char *events = perf_run("script -i locks -G -F tid,event")->out;

	for (size_t i = 0; i < NR_LOCKS; i++) {
		const pid_t tid = waiter(scene, i);
		const char *end =
			case_printf("^ *%d +lock:contention_end", tid);

		/* A waiter may also meet a busy spinlock on its way. */
		EXPECT_BETWEEN(count_of_thread(table, tid), waits[i],
			       text_grep(events, end).nr);
	}
	EXPECT_EQ(text_grep(table, ROW).nr, NR_LOCKS);
}

static void check_threads(const char *table, const struct scene *scene)
{
	for (size_t i = 0; i < NR_LOCKS; i++)
		EXPECT_EQ(count_of_thread(table, waiter(scene, i)), waits[i]);
}

static void test_stack_filter(void)
{
	const struct scene *scene = record(NULL);

	check_threads(
		report("--threads --type-filter=mutex --callstack-filter=" CONTENDING_FUNCTION),
		scene);
	EXPECT_EQ(
		text_grep(
			report("--threads --callstack-filter=no_such_function"),
			ROW)
			.nr,
		0);
}

static void test_type_filter(void)
{
	const struct scene *scene = record(NULL);

	check_callers(report("--type-filter=mutex"), scene);
	EXPECT(!text_match(report("--type-filter=spinlock"), ROW "mutex"));
}

/* Checks a table by address, and returns the address of the first lock. */
static const char *check_addresses(const char *table)
{
	const struct texts rows =
		text_grep(table, ROW "[0-9a-f]+ .*\\(mutex\\)$");

	ASSERT_EQ(rows.nr, NR_LOCKS);
	EXPECT_EQ(count_in(rows.at[0], ""), waits[1]);
	EXPECT_EQ(count_in(rows.at[1], ""), waits[0]);
	return row_of(rows.at[1], "([0-9a-f]+) ")[ROW_REST];
}

static void test_addresses(void)
{
	const char *table;

	record(NULL);
	table = report(case_printf("--lock-filter=%s",
				   check_addresses(report(BY_ADDRESS))));
	EXPECT_EQ(count_in(table, OUR_CALLER), waits[0]);
	EXPECT_EQ(text_grep(table, ROW).nr, 1);
}

static void check_csv(const char *table, const struct scene *scene)
{
	const char **row = ASSERT_MATCH(
		table,
		"^([0-9]+), ([0-9]+), ([0-9]+), ([0-9]+), mutex, " CONTENDING_FUNCTION
		"\\+0x[0-9a-f]+$");
	const u64 total = text_number(row[2]);

	ASSERT_MATCH(
		table,
		"^# output: contended, total wait, max wait, avg wait, type, caller$");
	EXPECT_EQ(text_number(row[1]), ALL_WAITS);
	EXPECT_BETWEEN(total, scene->least_ns, scene->most_ns);
	EXPECT_BETWEEN(text_number(row[3]), total / ALL_WAITS, total);
	EXPECT_EQ(text_number(row[4]), total / ALL_WAITS);
}

static void test_csv(void)
{
	const struct scene *scene = record(NULL);

	report("--field-separator=, --output=table");
	check_csv(perf_read_file("table"), scene);
}

static const char *watch_live(struct scene *scene, const char *options)
{
	struct perf *perf = perf_command("lock contention --use-bpf");
	struct workload *command;

	if (!text_match(options, "--(pid|cpu|all-cpus)"))
		perf_add(perf, "--tid=%d,%d", waiter(scene, 0),
			 waiter(scene, 1));
	perf_add_words(perf, options);
	/* perf watches for just as long as its command runs. */
	command = perf_launch(perf);
	play(scene);
	perf_await_waiting(command);
	workload_exit(command);
	return perf_wait(perf)->err;
}

static void test_bpf_callers(void)
{
	struct scene *scene = new_scene();

	check_csv(watch_live(scene, "--field-separator=,"), scene);
}

/* The names are of locks that the waiters may meet, but that are no mutex. */
static void test_bpf_addresses(void)
{
	struct scene *scene = new_scene();
	const char *first = check_addresses(watch_live(scene, BY_ADDRESS));
	const char *table = watch_live(
		scene,
		case_printf("--lock-filter=tasklist_lock,%s,mmap_lock", first));

	EXPECT_EQ(count_in(table, OUR_CALLER), waits[0]);
	EXPECT(!strstr(table, "unknown symbol: tasklist_lock"));
}

DIMENSION(each_target, { .name = "pid" }, { "cpu", 1, &need_disposable },
	  { "all", 2, &need_disposable });

/* With no target, perf would watch only its command. */
static void test_bpf_threads(void)
{
	struct scene *scene = new_scene();
	const char *target[] = {
		case_printf("--pid=%d,%d", waiter(scene, 0), waiter(scene, 1)),
		case_printf("--cpu=0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1),
		"--all-cpus"
	};

	check_threads(
		watch_live(
			scene,
			case_printf(
				"%s --stack-skip=1 --threads --type-filter=mutex --callstack-filter=%s",
				target[setting_of(&each_target)],
				CONTENDING_FUNCTION)),
		scene);
}

static void test_cgroups(void)
{
	const struct cgroup *groups[] = { cgroup_new(NULL), cgroup_new(NULL) };
	struct scene *scene = scene_of(workload_new_in_cgroup(groups[0]->fd),
				       workload_new_in_cgroup(groups[1]->fd));
	const char *table = watch_live(scene, BY_CGROUP);
	const char *paths[NR_LOCKS];

	for (size_t i = 0; i < NR_LOCKS; i++) {
		const char **row =
			row_of(table, case_printf("(/.*%s)$", groups[i]->name));

		EXPECT_EQ(text_number(row[ROW_COUNT]), waits[i]);
		paths[i] = row[ROW_REST];
	}
	table = watch_live(scene, case_printf(BY_CGROUP " --cgroup-filter=%s",
					      paths[1]));
	EXPECT_EQ(count_in(table, paths[1]), waits[1]);
	EXPECT_EQ(text_grep(table, ROW).nr, 1);
}

PERF_NEED(perf_lock, &need_lock_tracepoints,
	  "perf lock record, of the contention tracepoints",
	  "build perf with libtraceevent; CONFIG_LOCK_STAT=n")
{
	skip_unless_perf_has_command("lock");
	/* perf lock record would take these instead, which contention cannot read. */
	if (tracepoint_id("lock/lock_contended") >= 0)
		skip("perf lock records other events under CONFIG_LOCK_STAT");
}

PERF_NEED(perf_lock_bpf, &need_perf_skeletons,
	  "the kernel variables that perf lock uses in BPF",
	  "CONFIG_KALLSYMS_ALL=y")
{
	struct strbuf *symbols = case_strbuf();

	MUST(read_all(defer_close(MUST(proc_open_global("kallsyms"))), symbols,
		      SIZE_MAX));
	if (!strstr(strbuf_str(symbols), " runqueues\n"))
		skip("kallsyms lacks the variable runqueues, which perf's BPF program uses");
}

PERF_OPTION_NEED(perf_lock_types, "lock contention", "--type-filter");
PERF_OPTION_NEED(perf_lock_addresses, "lock contention", "--lock-filter");
PERF_OPTION_NEED(perf_lock_stacks, "lock contention", "--callstack-filter");
PERF_OPTION_NEED(perf_lock_csv, "lock contention", "--field-separator");
PERF_OPTION_NEED(perf_lock_cgroups, "lock contention", "--cgroup-filter");

#define LOCKS(...)                                              \
	NEEDS(&need_perf_tool, &need_perf_lock, &need_kallsyms, \
	      &need_call_chains, ##__VA_ARGS__),                \
		.tracepoints = BEGIN_TRACEPOINT " " END_TRACEPOINT

static const struct test_case cases[] = {
	CASE(1, callers, "perf lock gives the number, time and caller of waits",
	     LOCKS(), .faults = "lock:count lock:total lock:blank-caller",
	     .features = "callchain"),
	CASE(2, pipe, "perf lock reads its waits from a pipe", LOCKS(),
	     .faults = "lock:count", .features = "callchain"),
	CASE(3, threads, "perf lock gives each thread its own waits", LOCKS(),
	     .faults = "lock:one-wait lock:many-waits"),
	CASE(4, type_filter,
	     "perf lock keeps only the waits for a type of lock",
	     LOCKS(&need_perf_lock_types),
	     .faults = "lock:ignore:--type-filter"),
	CASE(5, stack_filter, "perf lock keeps only the waits under a function",
	     LOCKS(&need_perf_lock_stacks),
	     .faults = "lock:ignore:--callstack-filter",
	     .features = "callchain"),
	CASE(6, addresses, "perf lock tells two locks apart by address",
	     LOCKS(&need_perf_lock_addresses),
	     .faults = "lock:ignore:--lock-filter"),
	CASE(7, csv, "perf lock writes its waits to a file as CSV",
	     LOCKS(&need_perf_lock_csv), .faults = "lock:csv-drop-field"),
	CASE(8, bpf_callers, "perf lock counts the waits of a caller in BPF",
	     LOCKS(&need_host_pids, &need_perf_lock_bpf, &need_perf_lock_csv),
	     .faults = "lock:count", .features = "bpf callchain"),
	CASE(9, bpf_threads, "perf lock counts the waits of each thread in BPF",
	     LOCKS(&need_host_pids, &need_perf_lock_bpf,
		   &need_perf_lock_stacks),
	     ACROSS(&each_target), .faults = "lock:one-wait",
	     .features = "bpf"),
	CASE(10, default_caller,
	     "perf lock finds the caller with no option to help", LOCKS(),
	     .faults = "lock:blank-caller lock:skip-more lock:count",
	     .features = "callchain"),
	CASE(11, cgroups, "perf lock sums and filters waits by cgroup",
	     LOCKS(&need_host_pids, &need_perf_lock_bpf,
		   &need_perf_lock_cgroups, &need_cgroup),
	     .faults = "lock:ignore:--cgroup-filter", .features = "bpf cgroup"),
	CASE(12, bpf_addresses, "perf lock tells two locks apart in BPF",
	     LOCKS(&need_host_pids, &need_perf_lock_bpf,
		   &need_perf_lock_addresses),
	     .faults = "lock:ignore:--lock-filter", .features = "bpf"),
};

SUITE(34, tool_lock, "Compare perf lock contention with known waits", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-lock.c",
      .features = "tool tracepoint");

// SPDX-License-Identifier: GPL-2.0-only
/* Each side-band record comes once, and whole, to each event that asks. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/address.h"
#include "case/core.h"
#include "kernel/sideband/bpf_stub.h"
#include "kernel/sideband/namespaces.h"
#include "subject/cgroup.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "subject/track.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/proc.h"
#include "workloads/exact.h"
#include "workloads/mapping.h"
#include "workloads/switching.h"

#define TWIN_PAGES 2
#define ROUNDS 4
#define ROUNDS_MAX 100
#define SHORT_WHILE_NS (200 * NSEC_PER_USEC)

enum action {
	RENAMES,
	EXECUTES,
	FORKS,
	STARTS_THREAD,
	EXITS,
	EXITS_WITH_OWN_EVENT,
	MAPS_CODE,
	MAPS_CODE_FOR_MMAP2,
	MAPS_DATA,
	MAPS_PROGRAM,
	UNSHARES,
	MAKES_CGROUP,
	LOADS_FOR_KSYMBOL,
	LOADS_FOR_BPF_EVENT,
};

static void probe_unshare_records(void)
{
	need_unshare_uts.probe();
}

static const struct need need_unshare_records = {
	.name = "unshare_records",
	.summary = "records of a namespace of our own",
	.remedy = "CONFIG_UTS_NS=y; CAP_SYS_ADMIN, or allow user namespaces",
	.implies = &need_namespace_records,
	.probe = probe_unshare_records,
};

#define USUAL_ACTIONS_AND(name, ...)                                   \
	DIMENSION(name, CHOICE(RENAMES), CHOICE(EXECUTES, &need_proc), \
		  CHOICE(FORKS), CHOICE(STARTS_THREAD), CHOICE(EXITS), \
		  CHOICE(EXITS_WITH_OWN_EVENT), CHOICE(MAPS_CODE),     \
		  CHOICE(MAPS_CODE_FOR_MMAP2), CHOICE(MAPS_DATA),      \
		  CHOICE(MAPS_PROGRAM, &need_proc),                    \
		  CHOICE(LOADS_FOR_KSYMBOL, &need_bpf_jit),            \
		  CHOICE(LOADS_FOR_BPF_EVENT, &need_bpf), ##__VA_ARGS__)

USUAL_ACTIONS_AND(usual_deed);
USUAL_ACTIONS_AND(deed, CHOICE(UNSHARES, &need_unshare_records),
		  CHOICE(MAKES_CGROUP, &need_cgroup));
/* These have a case of their own for targets, so that its bug hides no other. */
DIMENSION(container_deed, CHOICE(UNSHARES, &need_unshare_records),
	  CHOICE(MAKES_CGROUP));

/* The only bits that each takes, and the record that it leaves. */
static const struct {
	struct perf_event_attr attr;
	enum perf_event_type type;
} actions[] = {
	[RENAMES] = { { .comm = 1 }, PERF_RECORD_COMM },
	[EXECUTES] = { { .comm = 1 }, PERF_RECORD_COMM },
	[FORKS] = { { .task = 1 }, PERF_RECORD_FORK },
	[STARTS_THREAD] = { { .task = 1 }, PERF_RECORD_FORK },
	[EXITS] = { { .task = 1 }, PERF_RECORD_EXIT },
	[EXITS_WITH_OWN_EVENT] = { { .task = 1 }, PERF_RECORD_EXIT },
	[MAPS_CODE] = { { .mmap = 1 }, PERF_RECORD_MMAP },
	[MAPS_CODE_FOR_MMAP2] = { { .mmap = 1, .mmap2 = 1 },
				  PERF_RECORD_MMAP2 },
	[MAPS_DATA] = { { .mmap_data = 1 }, PERF_RECORD_MMAP },
	[MAPS_PROGRAM] = { { .mmap = 1, .mmap2 = 1 }, PERF_RECORD_MMAP2 },
	[UNSHARES] = { { .namespaces = 1 }, PERF_RECORD_NAMESPACES },
	[MAKES_CGROUP] = { { .cgroup = 1 }, PERF_RECORD_CGROUP },
	[LOADS_FOR_KSYMBOL] = { { .ksymbol = 1 }, PERF_RECORD_KSYMBOL },
	[LOADS_FOR_BPF_EVENT] = { { .bpf_event = 1 }, PERF_RECORD_BPF_EVENT },
};

static long make_directory(long unused UNUSED)
{
	return sys_result(mkdir(shared->text, 0755));
}

/* Returns the task that the record must name. */
static const struct workload *do_action(enum action what, struct workload *task)
{
	switch (what) {
	case RENAMES:
		MUST(workload_do(task, set_own_name, 0));
		break;
	case EXECUTES:
		workload_exec(task);
		break;
	case FORKS:
		return workload_fork(task);
	case STARTS_THREAD:
		return workload_thread(task);
	case EXITS_WITH_OWN_EVENT:
		prevent_swaps(task);
		workload_exit(task);
		break;
	case EXITS:
		workload_exit(task);
		break;
	case MAPS_PROGRAM:
		MUST(workload_do(task, map_own_program, 0));
		break;
	case UNSHARES:
		MUST(workload_do(task, enter_new_namespace, CLONE_NEWUTS));
		break;
	case MAKES_CGROUP:
		snprintf(task->shared->text, sizeof(task->shared->text),
			 "%s/inner", cgroup_new(NULL)->path);
		MUST(workload_do(task, make_directory, 0));
		break;
	case LOADS_FOR_KSYMBOL:
	case LOADS_FOR_BPF_EVENT:
		MUST(workload_do(task, load_empty_program, 0));
		break;
	default:
		MUST(workload_do(task, map_new_file,
				 what == MAPS_DATA ? PROT_READ :
						     PROT_READ | PROT_EXEC));
	}
	return task;
}

static void expect_one_record(enum action what, struct capture *capture,
			      struct workload *task)
{
	const size_t before = capture_records(capture).nr;
	const u64 start = kernel_clock_ns(CLOCK_MONOTONIC_RAW);
	const struct workload *named = do_action(what, task);
	const struct records all = capture_records(capture);

	XFAIL("lone-namespaces", ASSERT_EQ(all.nr - before, 1));
	EXPECT_EQ(all.at[before]->type, actions[what].type);
	EXPECT_EQ(all.at[before]->pid, named->pid);
	EXPECT_EQ(all.at[before]->tid, named->tid);
	EXPECT_EQ(all.at[before]->current_tid, task->tid);
	EXPECT_EQ(all.at[before]->current_pid, task->pid);
	EXPECT_BETWEEN(all.at[before]->time, start,
		       kernel_clock_ns(CLOCK_MONOTONIC_RAW));
	/* Only a mapping has a mode, and only an exec this mark. */
	if (what < MAPS_CODE || what > MAPS_PROGRAM)
		EXPECT_EQ(all.at[before]->misc,
			  what == EXECUTES ? PERF_RECORD_MISC_COMM_EXEC : 0);
}

static void expect_one_for_target(enum action what)
{
	const struct scene scene = stage(setting_of(&each_target));

	expect_one_record(what, track(actions[what].attr, scene.target),
			  scene.task);
}

static void test_targets(void)
{
	expect_one_for_target(setting_of(&usual_deed));
}

static void test_containers(void)
{
	expect_one_for_target(setting_of(&container_deed));
}

static void test_unasked(void)
{
	const enum watched watched = setting_of(&each_target);
	const struct scene scene = stage(watched);
	struct workload *outsider = stage_on(WATCH_TASK, scene.cpu).task;
	struct capture *capture = track(actions[RENAMES].attr, scene.target);

	disable_event(capture_event(capture, 0));
	do_action(RENAMES, scene.task);
	EXPECT_EQ(capture_records(capture).nr, 0);
	enable_event(capture_event(capture, 0));
	do_action(RENAMES, outsider);
	EXPECT_EQ(capture_records(capture).nr, watched == WATCH_CPU);
	expect_one_record(RENAMES, capture, scene.task);
}

DIMENSION(swaps, CHOICE(false), CHOICE(true));

static void test_inherited(void)
{
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct perf_event_attr attr = actions[setting_of(&deed)].attr;
	struct capture *capture;

	attr.inherit = 1;
	capture = track(attr, scene.target);
	if (!setting_of(&swaps))
		prevent_swaps(scene.task);
	expect_one_record(setting_of(&deed), capture,
			  workload_fork(scene.task));
}

enum twin {
	MORE_IDS,
	NO_IDS,
	OTHER_MAPPING_RECORD,
	BUILD_IDS,
};

DIMENSION(twin, CHOICE(MORE_IDS), CHOICE(NO_IDS), CHOICE(OTHER_MAPPING_RECORD),
	  CHOICE(BUILD_IDS, &need_build_id));

static struct capture *track_as_twin(const struct workload *task)
{
	const enum twin kind = setting_of(&twin);
	struct perf_event_attr attr =
		tracker_attr(actions[setting_of(&deed)].attr);

	if (kind == MORE_IDS)
		attr.sample_type |= PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
				    PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	attr.sample_id_all = kind != NO_IDS;
	attr.mmap2 ^= attr.mmap && kind == OTHER_MAPPING_RECORD;
	attr.build_id = kind == BUILD_IDS;
	return capture_in_pages(&attr, task, TWIN_PAGES);
}

/* The kernel builds a record once, and adapts it for each event in turn. */
static void test_twins(void)
{
	struct workload *task = workload_new();
	/* One on each side, as the order of those turns is not promised. */
	struct capture *older = track_as_twin(task);
	struct capture *own =
		track(actions[setting_of(&deed)].attr, on_task(task->tid));
	struct capture *younger = track_as_twin(task);

	expect_one_record(setting_of(&deed), own, task);
	EXPECT_EQ(ONLY(capture_records(older))->header->size,
		  ONLY(capture_records(younger))->header->size);
	EXPECT_EQ(ONLY(capture_records(older))->misc,
		  ONLY(capture_records(younger))->misc);
}

static void test_paused(void)
{
	const enum action what = setting_of(&deed);
	struct workload *task = workload_new();
	struct capture *deaf =
		track((struct perf_event_attr){}, on_task(task->tid));
	struct perf_event_attr attr = actions[what].attr;
	const struct event *event;

	attr.read_format = PERF_FORMAT_LOST;
	event = capture_event(track(attr, on_task(task->tid)), 0);
	MUST(try_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	do_action(what, task);
	EXPECT_EQ(reading_of(event).members[0].lost, 1);
	EXPECT_EQ(capture_records(deaf).nr, 0);
}

/* The first of them is number 1 in its namespace, and the second number 2. */
static long start_two_generations(long unused UNUSED)
{
	const struct perf_event_attr no_swaps =
		software_attr(PERF_COUNT_SW_DUMMY);
	const pid_t child = fork();
	struct event own;

	if (child)
		return child < 0 || waitpid(child, NULL, 0) < 0 ? -errno :
								  child;
	try_open_event_into(&own, &no_swaps, on_task(0));
	if (fork())
		wait(NULL);
	else
		set_own_name(0);
	_exit(0);
}

static void expect_task_record(const struct record *record, u32 type, pid_t pid,
			       pid_t parent)
{
	ASSERT_EQ(record->type, type);
	EXPECT_EQ(record->pid, pid);
	EXPECT_EQ(record->tid, pid);
	EXPECT_EQ(record->current_tid, type == PERF_RECORD_FORK ? parent : pid);
	if (type != PERF_RECORD_COMM)
		EXPECT_EQ(record->task.ppid, parent);
}

static void test_pid_namespace(void)
{
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct capture *capture = TRACK(scene.target, .inherit = 1, .comm = 1);
	struct records all;
	pid_t child, grandchild;

	prevent_swaps(scene.task);
	MUST(workload_do(scene.task, enter_new_namespace, CLONE_NEWPID));
	child = (pid_t)MUST(workload_do(scene.task, start_two_generations, 0));
	all = capture_records(capture);

	ASSERT_EQ(all.nr, 5);
	grandchild = all.at[1]->pid;
	expect_task_record(all.at[0], PERF_RECORD_FORK, child, scene.task->pid);
	expect_task_record(all.at[1], PERF_RECORD_FORK, grandchild, child);
	expect_task_record(all.at[2], PERF_RECORD_COMM, grandchild, child);
	expect_task_record(all.at[3], PERF_RECORD_EXIT, grandchild, child);
	expect_task_record(all.at[4], PERF_RECORD_EXIT, child, scene.task->pid);
}

static bool covers(const struct record *record, long address)
{
	return record->type == PERF_RECORD_MMAP2 &&
	       (uintptr_t)address - record->mmap.addr < record->mmap.len;
}

/* A line is "start-end perms offset device inode name". */
static void expect_announced(struct records records, char *line)
{
	const char *name = line + strcspn(line, "/[");
	const u64 start = strtoull(line, &line, 16);
	const char *perms = strchr(line, ' ') + 1;
	const struct records told = records_where(records, covers, (long)start);
	const struct mmap_body *last;

	/* The kernel's own page is in every task, and belongs to none. */
	if (is_kernel_address(start))
		return;
	note("%llx%s", start, line);
	ASSERT_GT(told.nr, 0);
	last = &told.at[told.nr - 1]->mmap;
	EXPECT_EQ(last->prot, (perms[0] == 'r' ? PROT_READ : 0) |
				      (perms[1] == 'w' ? PROT_WRITE : 0) |
				      (perms[2] == 'x' ? PROT_EXEC : 0));
	EXPECT_EQ(last->flags & MAP_SHARED, perms[3] == 's' ? MAP_SHARED : 0);
	if (*name == '/')
		EXPECT_EQ(last->pgoff + (start - last->addr),
			  strtoull(perms + strlen("rwxp"), NULL, 16));
	else if (!strcmp(name, "[stack]") || !strcmp(name, "[vdso]") ||
		 !strcmp(name, "[heap]"))
		EXPECT_STREQ(last->filename, name);
}

static long grow_heap(long pages)
{
	return sys_result((long)sbrk(pages * getpagesize()));
}

static void test_address_space(void)
{
	struct workload *task = workload_new();
	struct capture *capture = TRACK(on_task(task->tid), .mmap = 1,
					.mmap2 = 1, .mmap_data = 1);
	struct strbuf *maps = case_strbuf();
	char *rest, *line;

	workload_exec(task);
	/* Its first pages are announced before they count as the heap. */
	MUST(workload_do(task, grow_heap, 1));
	MUST(workload_do(task, grow_heap, 1));
	MUST(file_read(defer_close(MUST(proc_open(task->pid))), "maps", maps));
	for (rest = maps->data; (line = strsep(&rest, "\n")) && *line;)
		expect_announced(capture_records(capture), line);
}

/* Returns how often it gave up its CPU. */
static long outrun_children(long rounds)
{
	struct rusage before, after;

	/* Then no child takes the CPU as it starts. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){});
	getrusage(RUSAGE_THREAD, &before);
	/* On a busy CPU, a child often gets its turn before the wait. */
	for (long i = 1; i <= ROUNDS_MAX; i++) {
		if (!fork())
			_exit(0);
		hold_cpu(SHORT_WHILE_NS);
		wait(NULL);
		getrusage(RUSAGE_THREAD, &after);
		if (i >= rounds && after.ru_nvcsw > before.ru_nvcsw)
			break;
	}
	return after.ru_nvcsw - before.ru_nvcsw;
}

/* A task that has had more than its share stays on the run queue as it sleeps. */
static void test_sleeps(void)
{
	const struct scene scene = stage(WATCH_TASK);
	struct capture *capture = TRACK(scene.target, .context_switch = 1);
	const long sleeps = workload_do(scene.task, outrun_children, ROUNDS);

	RETRY_IF_FEWER(sleeps, 1);
	EXPECT_GE(count_switches(capture, scene.task,
				 PERF_RECORD_MISC_SWITCH_OUT),
		  sleeps);
}

DIMENSION(sharing, CHOICE(MAP_PRIVATE), CHOICE(MAP_SHARED));
DIMENSION(anonymous, CHOICE(false), CHOICE(true));
DIMENSION(protection, CHOICE(PROT_NONE), CHOICE(PROT_READ),
	  CHOICE(PROT_READ | PROT_WRITE));

static DEFINE_SHARED(int, map_flags);

static long map_page(long prot)
{
	const int flags = own_shared(map_flags);
	const int fd = flags & MAP_ANONYMOUS ? -1 : new_mapped_file();

	if (fd < 0 && !(flags & MAP_ANONYMOUS))
		return fd;
	return sys_result(
		(long)mmap(NULL, getpagesize(), (int)prot, flags, fd, 0));
}

static void test_mappings(void)
{
	const int flags = (int)setting_of(&sharing);
	const bool is_file = !setting_of(&anonymous);
	struct workload *task = workload_new();
	struct capture *capture =
		TRACK(on_task(task->tid), .mmap_data = 1, .mmap2 = 1);
	const struct mmap_body *map;
	u64 address;

	shared_of(task, map_flags) = flags | (is_file ? 0 : MAP_ANONYMOUS);
	address = MUST(workload_do(task, map_page, setting_of(&protection)));
	map = &ONLY(capture_records(capture))->mmap;
	/* It may have merged with a neighbour. */
	EXPECT_BETWEEN(address, map->addr,
		       map->addr + map->len - getpagesize());
	EXPECT_EQ(map->prot, setting_of(&protection));
	EXPECT_EQ(map->flags & (MAP_PRIVATE | MAP_SHARED), flags);
	if (is_file) {
		EXPECT_STREQ(map->filename, MAPPED_NAME);
	} else if (flags == MAP_SHARED) {
		EXPECT_STREQ(map->filename, "/dev/zero (deleted)");
	} else {
		EXPECT_STREQ(map->filename, "//anon");
		EXPECT_EQ(map->major | map->minor | map->inode, 0);
	}
}

static const struct test_case cases[] = {
	CASE(1, targets,
	     "Each action leaves one record, whatever the event watches",
	     NEEDS(&need_perf_events), ACROSS(&usual_deed, &each_target),
	     .exclusive = true,
	     .faults =
		     "attr:task attr:comm attr:mmap2 attr:mmap_data alter:EXIT.tid",
	     .features = "bpf cgroup exec"),
	CASE(2, inherited,
	     "Each action of a child leaves one record in an inherited event",
	     NEEDS(&need_perf_events), ACROSS(&deed, &swaps),
	     .faults = "attr:inherit", .features = "bpf cgroup exec inherit"),
	CASE(3, mappings,
	     "MMAP2 has the protection, flags and name of each kind of memory",
	     NEEDS(&need_perf_events),
	     ACROSS(&sharing, &anonymous, &protection),
	     .faults =
		     "alter:mmap.prot alter:mmap.flags alter:mmap.filename alter:mmap.inode"),
	CASE(4, twins, "Each of several trackers gets a record in its own form",
	     NEEDS(&need_perf_events), ACROSS(&deed, &twin),
	     .faults = "attr:sample_id_all attr:mmap2",
	     .features = "bpf cgroup"),
	CASE(5, pid_namespace,
	     "Records name a task as the opener of the event would",
	     NEEDS(&need_perf_events, &need_unshare_pid),
	     .faults = "alter:COMM.pid alter:task.ppid", .features = "inherit"),
	CASE(6, address_space,
	     "The records of an exec account for every mapping in /proc",
	     NEEDS(&need_proc),
	     .faults =
		     "thin:MMAP2 alter:mmap.prot alter:mmap.pgoff alter:mmap.filename",
	     .features = "exec"),
	CASE(7, containers,
	     "A new namespace or cgroup leaves one record, whatever the event watches",
	     NEEDS(&need_cgroup), ACROSS(&container_deed, &each_target),
	     .exclusive = true, .faults = "attr:namespaces attr:cgroup",
	     .features = "cgroup"),
	CASE(8, paused,
	     "A record for a paused ring counts as lost, and goes to no other",
	     NEEDS(&need_lost_count), ACROSS(&deed),
	     .faults = "ioctl:PAUSE_OUTPUT read:lost",
	     .features = "bpf cgroup ioctl ring"),
	CASE(9, sleeps, "No sleep on a busy CPU is marked as a preemption",
	     NEEDS(&need_perf_events, &need_fine_clock),
	     .faults = "drop:SWITCH"),
	CASE(10, unasked,
	     "No record comes while an event is off, or from outside its target",
	     NEEDS(&need_perf_events), ACROSS(&each_target), .exclusive = true,
	     .faults = "ioctl:DISABLE attr:comm", .features = "cgroup"),
};

SUITE(41, once, "Write each side-band record exactly once", cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/trace/trace_event_perf.c",
      .features = "sideband");

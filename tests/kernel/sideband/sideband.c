// SPDX-License-Identifier: GPL-2.0-only
/* The fields of MMAP, COMM, FORK, SWITCH and the other side-band records. */
#include <limits.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "case/core.h"
#include "kernel/sideband/bpf_stub.h"
#include "kernel/sideband/new_code.h"
#include "kernel/sideband/namespaces.h"
#include "subject/cgroup.h"
#include "subject/features.h"
#include "subject/image.h"
#include "subject/track.h"
#include "util/clock.h"
#include "workloads/exact.h"
#include "workloads/mapping.h"
#include "workloads/spin.h"
#include "workloads/switching.h"

#define CODE (PROT_READ | PROT_EXEC)
#define DATA (PROT_READ | PROT_WRITE)
#define COMM_MAX 15
#define SWITCHES 4
#define TRIES 1000

/* Has @task map a new file, which must give @capture its only record. */
static const struct record *expect_mapping(struct capture *capture,
					   struct workload *task, int prot)
{
	const u64 address = MUST(workload_do(task, map_new_file, prot));
	const struct record *record = ONLY(capture_records(capture));

	ASSERT_EQ(record->type, capture_event(capture, 0)->attr.mmap2 ?
					PERF_RECORD_MMAP2 :
					PERF_RECORD_MMAP);
	EXPECT_EQ(record->misc,
		  PERF_RECORD_MISC_USER |
			  (prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA));
	EXPECT_EQ(record->pid, task->pid);
	EXPECT_EQ(record->tid, task->tid);
	EXPECT_EQ(record->mmap.addr, address);
	EXPECT_EQ(record->mmap.len, MAPPED_PAGES * getpagesize());
	EXPECT_EQ(record->mmap.pgoff, MAPPED_FROM_PAGE * getpagesize());
	EXPECT_STREQ(record->mmap.filename, MAPPED_NAME);
	return record;
}

static void test_mmap(void)
{
	struct workload *task = workload_thread(workload_new());
	struct capture *capture = TRACK(on_task(task->tid), .mmap = 1);

	MUST(workload_do(task, map_new_file, DATA));
	expect_mapping(capture, task, CODE);
}

/* Old kernels add MAP_EXECUTABLE to whatever may become so. */
static u32 flags_of(const struct mmap_body *map)
{
	return map->flags & (abi_reaches(ABI_6_3) ? ~0 : ~MAP_EXECUTABLE);
}

static void expect_inode(struct capture *capture, struct workload *task)
{
	const struct mmap_body *map =
		&expect_mapping(capture, task, CODE)->mmap;

	EXPECT_EQ(makedev(map->major, map->minor),
		  shared_of(task, mapped_device));
	EXPECT_EQ(map->inode, shared_of(task, mapped_inode));
	EXPECT_EQ(map->prot, CODE);
	EXPECT_EQ(flags_of(map), MAP_SHARED);
}

static void test_mmap2(void)
{
	struct workload *task = workload_new();

	expect_inode(TRACK(on_task(task->tid), .mmap = 1, .mmap2 = 1), task);
}

static void test_build_id(void)
{
	struct workload *task = workload_new();
	const struct target target = on_task(task->tid);
	struct capture *capture =
		TRACK(target, .mmap = 1, .mmap2 = 1, .build_id = 1);
	const struct bytes id = image_build_id(open_image(OWN_IMAGE));
	const struct record *record;

	MUST(workload_do(task, map_own_program, 0));
	record = ONLY(capture_records(capture));

	ASSERT(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
	ASSERT_EQ(record->mmap.build_id.size, id.size);
	EXPECT_MEMEQ(record->mmap.build_id.data, id.data, id.size);
	EXPECT_EQ(flags_of(&record->mmap), MAP_PRIVATE);
	/* A file that has none is still known by its inode. */
	expect_inode(TRACK(target, .mmap = 1, .mmap2 = 1, .build_id = 1), task);
}

static void test_mmap_data(void)
{
	struct workload *task = workload_new();
	struct capture *capture = TRACK(on_task(task->tid), .mmap_data = 1);

	MUST(workload_do(task, map_new_file, CODE));
	expect_mapping(capture, task, DATA);
}

static void test_mprotect(void)
{
	struct workload *task = workload_new();
	struct capture *capture = TRACK(on_task(task->tid), .mmap = 1);
	const long page = getpagesize();
	const uintptr_t middle =
		MUST(workload_do(task, map_new_file, DATA)) + page;
	const struct record *record;

	MUST(workload_do(task, make_executable, middle));
	record = ONLY(capture_records(capture));
	EXPECT_EQ(record->mmap.addr, middle);
	EXPECT_EQ(record->mmap.len, page);
	EXPECT_EQ(record->mmap.pgoff, (MAPPED_FROM_PAGE + 1) * page);
}

static void test_unsampled_cpu(void)
{
	struct perf_event_attr attr = user_clock_attr();
	struct workload *task = workload_new();
	const int tracked = workload_pin(task, allowed_cpu(1));
	struct capture *tracker = TRACK(on_cpu(tracked), .mmap = 1);
	struct capture *sampler = capture_new();

	attr.mmap = 1;
	capture_add(sampler, &attr, on_cpu(allowed_cpu(0)));
	sampler->accepts_loss = true;
	expect_mapping(tracker, task, CODE);
	EXPECT_EQ(capture_records(sampler).nr, 0);

	workload_pin(task, allowed_cpu(0));
	MUST(workload_do(task, map_new_file, CODE));
	EXPECT_EQ(capture_records(tracker).nr, 1);
	/* Only a full ring excuses a missing record. */
	sampler->accepts_loss =
		records_of_type(capture_records(sampler), PERF_RECORD_MMAP).nr;
	EXPECT_EQ(
		records_of_type(capture_records(sampler), PERF_RECORD_MMAP).nr,
		1);
}

/* Each length has its own padding, and the last is one too long. */
static void test_comm(void)
{
	struct workload *task = workload_thread(workload_new());
	struct capture *capture = TRACK(on_task(task->tid), .comm = 1);
	char *name = task->shared->text;

	for (size_t i = 0; i <= COMM_MAX; i++) {
		struct records comms;

		name[i] = (char)('a' + i);
		MUST(workload_do(task, set_own_name, 0));
		comms = capture_records(capture);
		ASSERT_EQ(comms.nr, i + 1);
		ASSERT_EQ(comms.at[i]->type, PERF_RECORD_COMM);
		EXPECT_EQ(comms.at[i]->pid, task->pid);
		EXPECT_EQ(comms.at[i]->tid, task->tid);
		EXPECT_STREQ(comms.at[i]->comm,
			     case_printf("%.*s", COMM_MAX, name));
	}
}

static void expect_task(const struct record *record, enum perf_event_type type,
			const struct workload *task, u64 since)
{
	ASSERT_EQ(record->type, type);
	EXPECT_EQ(record->pid, task->pid);
	EXPECT_EQ(record->tid, task->tid);
	EXPECT_EQ(record->task.ppid, task->parent->pid);
	EXPECT_EQ(record->task.ptid, task->parent->tid);
	EXPECT_BETWEEN(record->task.time, since,
		       kernel_clock_ns(CLOCK_MONOTONIC_RAW));
}

static void test_fork(void)
{
	struct workload *parent = workload_thread(workload_new());
	struct capture *capture = TRACK(on_task(parent->tid), .task = 1);
	const u64 start = kernel_clock_ns(CLOCK_MONOTONIC_RAW);
	const struct workload *child = workload_fork(parent);
	const struct workload *thread = workload_thread(parent);
	const struct records forks = capture_records(capture);

	ASSERT_EQ(forks.nr, 2);
	expect_task(forks.at[0], PERF_RECORD_FORK, child, start);
	expect_task(forks.at[1], PERF_RECORD_FORK, thread, start);
}

static void test_exit(void)
{
	struct workload *child = workload_fork(workload_new());
	struct capture *capture = TRACK(on_task(child->tid), .task = 1);
	const u64 start = kernel_clock_ns(CLOCK_MONOTONIC_RAW);

	workload_exit(child);
	expect_task(ONLY(capture_records(capture)), PERF_RECORD_EXIT, child,
		    start);
}

static void test_switch(void)
{
	struct workload *task = workload_new();
	const long before = workload_do(task, switches_so_far, 0);
	struct capture *capture =
		TRACK(on_task(task->tid), .context_switch = 1);
	size_t blocked;

	workload_do(task, block_briefly, SWITCHES);
	blocked = count_switches(capture, task, PERF_RECORD_MISC_SWITCH_OUT);
	EXPECT_BETWEEN(blocked, SWITCHES,
		       workload_do(task, switches_so_far, 0) - before);
}

static void test_switch_preempt(void)
{
	struct workload *task = workload_new();
	struct capture *capture;

	workload_pin(task, allowed_cpu(0));
	workload_start(workload_thread(task), yield_cpu, LONG_MAX);
	capture = TRACK(on_task(task->tid), .context_switch = 1);
	workload_do(task, yield_cpu, SWITCHES);
	workload_stop(task);
	EXPECT_GE(count_switches(capture, task,
				 PERF_RECORD_MISC_SWITCH_OUT |
					 PERF_RECORD_MISC_SWITCH_OUT_PREEMPT),
		  SWITCHES);
}

static void test_switch_cpu_wide(void)
{
	struct workload *task = workload_new();
	struct workload *rival = workload_thread(workload_new());
	const int cpu = workload_pin(rival, workload_pin(task, allowed_cpu(0)));
	struct capture *capture = TRACK(on_cpu(cpu), .context_switch = 1);
	const struct record *const *pair = NULL;

	workload_start(rival, hot_loop, 0);
	for (int try = 0; try < TRIES && !pair; try++) {
		workload_do(task, block_briefly, 1);
		pair = find_handover(capture, task, rival);
	}
	RETRY_IF_FEWER(!!pair, 1, "no switch went straight to the other task");

	EXPECT_EQ(pair[0]->type, PERF_RECORD_SWITCH_CPU_WIDE);
	EXPECT(pair[0]->misc & PERF_RECORD_MISC_SWITCH_OUT);
	EXPECT_EQ(pair[0]->other.pid, rival->pid);
	EXPECT_EQ(pair[0]->other.tid, rival->tid);
	EXPECT_EQ(pair[1]->type, PERF_RECORD_SWITCH_CPU_WIDE);
	EXPECT_EQ(pair[1]->misc, 0);
	EXPECT_EQ(pair[1]->other.pid, task->pid);
	EXPECT_EQ(pair[1]->other.tid, task->tid);
}

static void test_namespaces_fork(void)
{
	struct workload *parent = workload_new();
	struct capture *capture = TRACK(on_task(parent->tid), .namespaces = 1);
	const struct workload *child = workload_fork(parent);

	expect_namespaces(ONLY(capture_records(capture)), child);
}

static void test_namespaces_unshare(void)
{
	struct workload *task = workload_new();
	struct capture *capture = TRACK(on_task(task->tid), .namespaces = 1);

	MUST(workload_do(task, enter_new_namespace, CLONE_NEWUTS));
	expect_namespaces(ONLY(capture_records(capture)), task);
}

static void test_cgroup(void)
{
	struct capture *capture = TRACK(on_task(0), .cgroup = 1);
	const struct cgroup *outer = cgroup_new(NULL);
	const struct cgroup *inner = cgroup_new(outer);
	const struct records made = capture_records(capture);

	ASSERT_EQ(made.nr, 2);
	ASSERT_EQ(made.at[0]->type, PERF_RECORD_CGROUP);
	ASSERT_EQ(made.at[1]->type, PERF_RECORD_CGROUP);
	EXPECT_EQ(made.at[0]->cgroup.id, outer->id);
	EXPECT_EQ(made.at[1]->cgroup.id, inner->id);
	/* The path starts at the true root, which a namespace may hide. */
	EXPECT_CONTAINS(made.at[0]->cgroup.path, outer->name);
	EXPECT_STREQ(made.at[1]->cgroup.path,
		     case_printf("%s/%s", made.at[0]->cgroup.path,
				 inner->name));
}

/* Returns the records of @type from a program's life, which is put in @out. */
static struct records load_and_unload(enum perf_event_type type,
				      struct bpf_stub **out)
{
	struct capture *capture;
	struct records both;

	/* The first time, libbpf also loads programs of its own. */
	load_stub();
	capture = TRACK(on_task(0), .ksymbol = type == PERF_RECORD_KSYMBOL,
			.bpf_event = type == PERF_RECORD_BPF_EVENT);
	*out = load_stub();
	ASSERT_EQ(ONLY(capture_records(capture))->type, type);
	unload_stub(*out);
	both = records_of_type(capture_records(capture), type);
	ASSERT_LE(both.nr, 2);
	return both;
}

/* A tool that lists programs may hold ours, and be the one to unload it. */
static const struct record *unloading(struct records both)
{
	RETRY_IF_FEWER(both.nr, 2);
	return both.at[1];
}

static void test_ksymbol(void)
{
	struct bpf_stub *stub;
	const struct records both = load_and_unload(PERF_RECORD_KSYMBOL, &stub);

	EXPECT_EQ(both.at[0]->ksymbol.flags, 0);
	for_each_record(record, both) {
		EXPECT_EQ(record->ksymbol.type, PERF_RECORD_KSYMBOL_TYPE_BPF);
		EXPECT_STREQ(record->ksymbol.name, stub_symbol(stub));
		EXPECT_EQ(record->ksymbol.len, stub->info.jited_prog_len);
		EXPECT_EQ(record->ksymbol.addr,
			  stub->address ?: both.at[0]->ksymbol.addr);
	}
	EXPECT_EQ(unloading(both)->ksymbol.flags,
		  PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
}

static void test_bpf_event(void)
{
	struct bpf_stub *stub;
	const struct records both =
		load_and_unload(PERF_RECORD_BPF_EVENT, &stub);

	EXPECT_EQ(both.at[0]->bpf.type, PERF_BPF_EVENT_PROG_LOAD);
	for_each_record(record, both) {
		EXPECT_EQ(record->bpf.id, stub->info.id);
		EXPECT_MEMEQ(record->bpf.tag.data, stub->info.tag,
			     BPF_TAG_SIZE);
	}
	EXPECT_EQ(unloading(both)->bpf.type, PERF_BPF_EVENT_PROG_UNLOAD);
}

static bool lies_in(u64 address, const struct record *symbol)
{
	return address - symbol->ksymbol.addr < symbol->ksymbol.len;
}

static bool is_poke_to(const struct record *poke, long symbol)
{
	return poke->type == PERF_RECORD_TEXT_POKE &&
	       lies_in(jump_target(poke->text_poke.addr,
				   poke->text_poke.new_bytes),
		       (const struct record *)symbol);
}

/* Filling its table turns a tail call into a jump, in code that is ours alone. */
static void test_text_poke(void)
{
	struct capture *symbols = TRACK(on_task(0), .ksymbol = 1);
	const struct bpf_stub *callee = load_stub();
	const struct record *poke;
	struct capture *pokes;
	struct records loaded;
	int table;

	load_tail_calling_stub(&table);
	loaded = capture_records(symbols);
	ASSERT_EQ(loaded.nr, 2);
	pokes = TRACK(on_task(0), .text_poke = 1,
		      .sample_type = PERF_SAMPLE_ID);
	MUST(bpf_map_update_elem(table, &(u32){ 0 }, &callee->fd, BPF_ANY));

	poke = XFAIL("text-poke",
		     ONLY(records_where(capture_records(pokes), is_poke_to,
					(long)loaded.at[0])));
	EXPECT_EQ(poke->id, id_of(capture_event(pokes, 0)));
	EXPECT_EQ(records_of_type(capture_records(symbols),
				  PERF_RECORD_TEXT_POKE)
			  .nr,
		  0);
	EXPECT(lies_in(poke->text_poke.addr, loaded.at[1]));
	EXPECT_EQ(poke->text_poke.old_bytes.size,
		  poke->text_poke.new_bytes.size);
	EXPECT_EQ(jump_target(poke->text_poke.addr, poke->text_poke.old_bytes),
		  0);
}

static void test_unasked(void)
{
	struct workload *task = workload_new();
	const struct target target = on_task(task->tid);
	struct capture *asked = TRACK(target, .mmap = 1, .comm = 1);
	struct capture *unasked = TRACK(target);
	struct capture *switches = TRACK(target, .context_switch = 1);
	struct capture *disabled =
		TRACK(target, .mmap = 1, .comm = 1, .disabled = 1);

	MUST(workload_do(task, map_new_file, CODE));
	MUST(workload_do(task, set_own_name, 0));
	workload_fork(task);
	/* Either bit brings FORK with it. */
	EXPECT_EQ(capture_records(asked).nr, 3);
	EXPECT_GT(capture_records(switches).nr, 0);
	EXPECT_EQ(capture_records(unasked).nr, 0);
	EXPECT_EQ(capture_records(disabled).nr, 0);
}

static void probe_new_code(void)
{
	struct workload *task = workload_new();
	const uintptr_t data = MUST(workload_do(task, map_new_file, DATA));
	const long err = workload_do(task, make_executable, data);

	if (err == -EACCES || err == -EPERM)
		skip("a policy forbids turning data into code");
	MUST(err);
}

const struct need need_new_code = {
	.name = "new_code",
	.summary = "making a page of data executable",
	.remedy =
		"start without PR_SET_MDWE, or systemd's MemoryDenyWriteExecute",
	.implies = &need_perf_events,
	.probe = probe_new_code,
};

static const struct test_case cases[] = {
	CASE(1, mmap, "MMAP describes a mapping of code, and none of data",
	     NEEDS(&need_perf_events),
	     .faults = "attr:mmap attr:mmap_data=1 alter:mmap.addr "
		       "alter:mmap.len alter:mmap.pgoff alter:mmap.filename"),
	CASE(2, mmap2, "MMAP2 adds the device, inode, protection and flags",
	     NEEDS(&need_perf_events),
	     .faults = "attr:mmap2 alter:mmap.major alter:mmap.minor "
		       "alter:mmap.inode alter:mmap.prot alter:mmap.flags"),
	CASE(3, build_id, "MMAP2 gives the build id of a file that has one",
	     NEEDS(&need_proc, &need_build_id),
	     .faults = "attr:build_id alter:mmap.build_id"),
	CASE(4, mmap_data,
	     "mmap_data reports a mapping of data, and none of code",
	     NEEDS(&need_perf_events),
	     .faults = "attr:mmap_data attr:mmap=1 misc:MMAP_DATA"),
	CASE(5, mprotect, "A page that becomes executable is reported",
	     NEEDS(&need_perf_events, &need_new_code),
	     .faults = "drop:MMAP alter:mmap.pgoff"),
	CASE(6, unsampled_cpu,
	     "Mappings are tracked on a CPU that is not sampled",
	     NEEDS(&need_cpu_wide, &need_two_cpus), .exclusive = true,
	     .faults = "attr:mmap alter:mmap.addr thin:MMAP"),
	CASE(7, comm, "COMM holds a name of any length, cut to 15 bytes",
	     NEEDS(&need_perf_events),
	     .faults = "attr:comm alter:comm alter:COMM.pid thin:COMM"),
	CASE(8, fork, "FORK names a new process or thread, and who made it",
	     NEEDS(&need_perf_events),
	     .faults = "attr:task alter:FORK.tid alter:task.ppid "
		       "alter:task.ptid alter:task.time"),
	CASE(9, exit, "EXIT names a process that ends, and its parent",
	     NEEDS(&need_perf_events),
	     .faults = "attr:task alter:EXIT.pid alter:task.ppid"),
	CASE(10, switch,
	     "SWITCH marks each time that a task blocks and returns",
	     NEEDS(&need_perf_events),
	     .faults = "attr:context_switch thin:SWITCH "
		       "misc:SWITCH_OUT_PREEMPT"),
	CASE(11, switch_preempt, "SWITCH tells preemption from blocking",
	     NEEDS(&need_perf_events), .faults = "misc:SWITCH_OUT"),
	CASE(12, switch_cpu_wide,
	     "SWITCH_CPU_WIDE names the next and the last task",
	     NEEDS(&need_cpu_wide), .exclusive = true,
	     .faults =
		     "alter:other.pid misc:SWITCH_OUT alter:other.tid alter:tid"),
	CASE(13, namespaces_fork, "NAMESPACES lists those of a new process",
	     NEEDS(&need_namespace_records),
	     .faults = "attr:namespaces alter:namespaces.links"),
	CASE(14, namespaces_unshare, "NAMESPACES follows a task into a new one",
	     NEEDS(&need_namespace_records, &need_unshare_uts),
	     .faults = "drop:NAMESPACES alter:namespaces.links"),
	CASE(15, cgroup, "CGROUP gives the id and path of a new cgroup",
	     NEEDS(&need_cgroup),
	     .faults = "attr:cgroup alter:cgroup.id alter:cgroup.path",
	     .features = "cgroup"),
	CASE(16, ksymbol, "KSYMBOL follows the code of a BPF program",
	     NEEDS(&need_bpf_jit),
	     .faults = "attr:ksymbol alter:ksymbol.name alter:ksymbol.len "
		       "alter:ksymbol.type alter:ksymbol.flags",
	     .features = "bpf"),
	CASE(17, bpf_event, "BPF_EVENT follows a program's load and unload",
	     NEEDS(&need_bpf),
	     .faults =
		     "attr:bpf_event alter:bpf.type alter:bpf.id alter:bpf.tag",
	     .features = "bpf"),
	CASE(18, text_poke, "TEXT_POKE shows a tail call being patched",
	     NEEDS(&need_tail_call_poke),
	     .faults = "attr:text_poke alter:text_poke.addr "
		       "alter:text_poke.new_bytes",
	     .features = "bpf"),
	CASE(19, unasked, "No record comes unasked, or to a disabled event",
	     NEEDS(&need_perf_events), .faults = "attr:disabled attr:task=1"),
};

SUITE(21, sideband, "Report mmap, comm, fork and more beside the samples",
      cases, .kernel_files = "kernel/events/core.c", .features = "sideband");

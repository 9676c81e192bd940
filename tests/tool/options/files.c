// SPDX-License-Identifier: GPL-2.0-only
/* The files that the tables of options read. */
#include <sys/mman.h>
#include <sys/stat.h>

#include "perftool/data_encoding.h"
#include "tool/options/option_rows.h"
#include "tool/traces/reading.h"

#define PID DEAD(0)
#define LIBRARY 0x10000000
#define NTH(n) ((n)*DATA_FUNCTION_SIZE + 0x10)
#define ELF_KERNEL (DATA_KERNEL_TEXT - DATA_FUNCTION_SIZE - DATA_TEXT_OFFSET)
#define MEMORY (MEMORY_FIELDS | PERF_SAMPLE_WEIGHT_STRUCT)
#define BRANCHES (PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_CALLCHAIN)
#define PROFILE(swapped, type) known_profile(in_order(swapped), type, 1)->file
/* Older headers lack these. The flag is a bit of the word after read_format. */
#define CONTEXT_USER_DEFERRED ((u64)-640)
#define RECORD_CALLCHAIN_DEFERRED 22
#define ATTR_DEFER_CALLCHAIN (1ULL << 38)

static struct data_file *in_order(bool swapped)
{
	struct data_file *file = data_file_new();

	file->swapped = swapped;
	return file;
}

static void save(struct data_file *file, const char *name)
{
	data_save(file,
		  !file->swapped ? name : case_printf("%s.swapped", name));
	if (!file->swapped)
		data_save_pipe(file, case_printf("%s.pipe", name));
}

static void map_text(struct data_file *file, u32 pid, const char *path)
{
	data_mmap(file, AT(pid, pid, 0, 2), LIBRARY, 0x1000, DATA_TEXT_OFFSET,
		  PROT_EXEC, path);
}

/* All that a plain profile lacks: odd names, records and order, and an exit. */
static struct data_file *oddities(struct data_file *file)
{
	struct data_event *event =
		data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0);
	const char *names = data_binary(
		"names.so", 0,
		"_ZN2ns3runEi _ZN4core3fmt5write17h0123456789abcdefE camlList__map_123");

	event->attr.inherit_stat = 1;
	data_event(file, "instructions", PERF_TYPE_HARDWARE, 1, 0);
	data_kernel(file, false, "sys_read copy_page");
	data_exec(file, AT(PID, PID, 0, 1), "parent");
	map_text(file, PID, names);
	data_fork(file, AT(PID + 1, PID + 1, 0, 3), PID, PID);
	/* The last is in no mapping, and the first comes too late. */
	for (u64 i = 0; i < 4; i++)
		data_sample(event, (struct data_sample){
					   .at = AT(PID + i % 2, PID + i % 2, 0,
						    NS_AT(i ?: 4)),
					   .ip = LIBRARY + NTH(i < 3 ? i : 99),
					   .period = 4 - i });
	data_record(file, AT(PID, PID, 0, NS_AT(5)), PERF_RECORD_TEXT_POKE,
		    PERF_RECORD_MISC_KERNEL, "qww", DATA_KERNEL_TEXT, 0x10001,
		    0xc3c3c3c3);
	data_record(file, AT(PID, PID, 0, NS_AT(6)), PERF_RECORD_READ, 0, "wwq",
		    PID, PID, 77ULL);
	data_exit(file, AT(PID + 1, PID + 1, 0, NS_AT(7)));
	data_end_round(file);
	return file;
}

void write_samples(void)
{
	struct data_file *empty = data_file_new();

	for (int swap = 0; swap < 2; swap++) {
		save(oddities(in_order(swap)), "odd");
		save(PROFILE(swap, 0), "flat");
		save(PROFILE(swap, PERF_SAMPLE_CALLCHAIN), "stacks");
		save(PROFILE(swap, MEMORY | PERF_SAMPLE_CGROUP), "loads");
		save(PROFILE(swap, BRANCHES), "jumps");
	}
	data_event(empty, "cycles", PERF_TYPE_HARDWARE, 0, 0);
	data_comm(empty, AT(PID, PID, 0, 1), "idle");
	data_save(empty, "empty");
	data_binary("kernel", ELF_KERNEL, "_text _Z4readv elf_copy");
}

void write_rarities(void)
{
	const u64 module = DATA_KERNEL_TEXT + 0x10000, cookie = 7;
	const u64 kernel[] = { PERF_CONTEXT_KERNEL, DATA_KERNEL_TEXT,
			       CONTEXT_USER_DEFERRED, cookie, 0 };
	const u64 user[] = { PERF_CONTEXT_USER, LIBRARY, LIBRARY + NTH(1), 0 };
	const struct perf_branch_entry jumps[] = {
		{ .from = LIBRARY + 5, .to = LIBRARY },
		{ .from = LIBRARY + 3, .to = LIBRARY + 4 },
		{ .from = LIBRARY + 1, .to = LIBRARY + 2 },
	};
	struct data_file *file = data_file_new();
	struct data_event *event = data_event(file, "cycles/call-graph=no/", 0,
					      0, MEMORY | BRANCHES);
	struct data_sample sample = { AT(PID, PID, 0, 3),
				      .ip = kernel[1],
				      .chain = kernel,
				      .branches = jumps,
				      .nr_branches = 3,
				      .addr = LIBRARY,
				      .data_src = PERF_MEM_S(OP, STORE) };

	event->attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	*(&event->attr.read_format + 1) |= ATTR_DEFER_CALLCHAIN;
	data_kernel(file, false, "sys_read");
	perf_write_file("rare-kallsyms",
			case_printf("%s%llx t in_module\t[extra]\n",
				    perf_read_file("kallsyms"), module));
	data_record(file, AT(-1U, 0, 0, 0), PERF_RECORD_MMAP,
		    PERF_RECORD_MISC_KERNEL, "wwqqqs", -1U, 0, module,
		    DATA_FUNCTION_SIZE, 0ULL, "[extra]");
	map_text(file, PID,
		 data_binary("long.so", 0,
			     "a_name_that_is_wider_than_its_column caller"));
	data_sample(event, sample);
	data_record(file, sample.at, RECORD_CALLCHAIN_DEFERRED,
		    PERF_RECORD_MISC_USER, "qqq", cookie, 1ULL, user[2]);
	sample.chain = user;
	for (int i = 0; i < 2; i++) {
		sample.at.time++;
		sample.ip = i ? module : LIBRARY;
		data_sample(event, sample);
	}
	data_save(file, "rare");
}

/* perf gives a kernel that is mapped for a pid to that guest, not the default. */
static void write_guest(const char *name, bool by_pid)
{
	struct data_file *file = data_file_new();
	const struct data_event *event =
		data_event(file, "cycles", PERF_TYPE_HARDWARE, 0, 0);
	const u64 text = DATA_KERNEL_TEXT - DATA_FUNCTION_SIZE;
	struct data_sample sample = { AT(PID, PID, 0, 3),
				      PERF_RECORD_MISC_GUEST_KERNEL,
				      .ip = DATA_KERNEL_TEXT + NTH(1) };

	if (by_pid)
		data_record(file, AT(PID, PID, 0, 1), PERF_RECORD_MMAP,
			    sample.misc, "wwqqqs", PID, 0, text,
			    3 * DATA_FUNCTION_SIZE, text,
			    "[kernel.kallsyms]_text");
	else
		data_kernel(file, true, "guest_open guest_read");
	map_text(file, PID, data_binary("vmm.so", 0, "in_guest"));
	data_sample(event, sample);
	sample.misc = PERF_RECORD_MISC_GUEST_USER;
	sample.ip = LIBRARY;
	data_sample(event, sample);
	data_save(file, name);
}

void write_guests(void)
{
	write_guest("guest", false);
	write_guest("mounted", true);
	data_binary("kernel", ELF_KERNEL, "_text elf_open elf_copy");
	perf_write_file("modules", "");
	perf_write_file(case_printf("mounts/%d/proc/kallsyms", PID),
			perf_read_file("guest-kallsyms"));
}

void write_spy(const char *program)
{
	perf_write_file("spy",
			case_printf("#!/bin/sh\necho spied $* >out;exec %s $*",
				    program));
	MUST_SYS(chmod(perf_path("spy"), 0700));
}

static const char *const traces[] = {
	"sched:sched_switch|char prev_comm[16];pid_t prev_pid;int prev_prio;long prev_state;char next_comm[16];pid_t next_pid;int next_prio",
	"sched:sched_wakeup|char comm[16];pid_t pid;int prio;int target_cpu",
	"sched:sched_migrate_task|char comm[16];pid_t pid;int prio;int orig_cpu;int dest_cpu",
	"irq:irq_handler_entry|int irq;__data_loc char[] name",
	"irq:irq_handler_exit|int irq;int ret",
	"workqueue:workqueue_activate_work|void * work;void * function",
	"workqueue:workqueue_execute_start|void * work;void * function",
	"workqueue:workqueue_execute_end|void * work;void * function",
	"lock:contention_begin|void * lock_addr;int flags",
	"lock:contention_end|void * lock_addr;int ret",
	"kmem:kmalloc|long call_site;void * ptr;size_t bytes_req;size_t bytes_alloc;int node",
};

/* The index of a tracepoint, a task or 0, a CPU, and the fields; one a ms. */
static const char *const hits[] = {
	"0 0 0 swapper 0 120 0 ann 5000001 120",
	"1 1 0 bob 5000002 120 0",
	"2 1 0 bob 5000002 120 0 1",
	"0 0 1 swapper 0 120 0 bob 5000002 120",
	"3 1 0 24 eth0",
	"4 1 0 24 1",
	"5 1 0 0xabc0 0xffffffff81000000",
	"5 2 1 0xdef0 0xffffffff81000100",
	"6 2 1 0xdef0 0xffffffff81000100",
	"6 1 0 0xabc0 0xffffffff81000000",
	"7 1 0 0xabc0 0xffffffff81000000",
	"7 2 1 0xdef0 0xffffffff81000100",
	"8 1 0 0x1000 1",
	"8 2 1 0x2000 4",
	"9 2 1 0x2000 0",
	"8 2 1 0x2000 4",
	"9 2 1 0x2000 0",
	"9 1 0 0x1000 0",
	"10 1 0 0xffffffff81000110 0x100 24 32 -1",
	"0 2 1 bob 5000002 120 1 swapper 0 120",
	"0 1 0 ann 5000001 120 1 swapper 0 120",
};

void write_traces(void)
{
	const char *app = data_binary("app.so", 0, "u3 u4 u5");
	u64 chain[9] = { PERF_CONTEXT_KERNEL, [4] = PERF_CONTEXT_USER };

	for (int i = 0; i < 3; i++) {
		chain[1 + i] = DATA_KERNEL_TEXT + NTH(i);
		chain[5 + i] = LIBRARY + NTH(i);
	}
	data_binary("kernel", ELF_KERNEL, "_text elf0 elf1 elf2");
	for (int swapped = 0; swapped < 2; swapped++) {
		struct data_file *file = in_order(swapped);

		for (size_t i = 0; i < ARRAY_SIZE(traces); i++) {
			const struct texts parts = text_fields(traces[i], '|');

			data_tracepoint(file, parts.at[0], parts.at[1],
					UNPRINTED)
				->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		}
		data_kernel(file, false, "f0 f1 f2");
		for (u32 pid = DEAD(1); pid <= DEAD(2); pid++) {
			data_comm(file, AT(pid, pid, 0, 0),
				  pid % 2 ? "ann" : "bob");
			map_text(file, pid, app);
		}
		for (size_t i = 0; i < ARRAY_SIZE(hits); i++) {
			const char **hit =
				text_match(hits[i], "([^ ]+) (.) (.) (.*)");
			const struct data_event *event =
				&file->events[text_number(hit[1])];
			const u32 pid = *hit[2] == '0' ? 0 :
							 DEAD(*hit[2] - '0');
			struct data_sample sample = { .ip = chain[1],
						      .chain = chain };

			sample.at = AT(pid, pid, *hit[3] - '0', NS_AT(i));
			sample.raw = data_raw(event, pid, "%s", hit[4]);
			data_sample(event, sample);
		}
		save(file, "traces");
	}
}

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes a perf.data with chosen content, so that each reader has exact answers.
 *
 *	file = data_file_new();
 *	wakeup = data_tracepoint(file, "sched:sched_wakeup",
 *				 "char comm[16];int pid", "\"%s\", REC->comm");
 *	data_comm(file, AT(100, 100, 0, 1000), "waker");
 *	data_trace(wakeup, AT(100, 100, 0, 2000), "sleeper %d", 200);
 *	data_save(file, "perf.data");
 *
 * Add an event before any record. Records are written in the order given, and
 * perf sorts them by time. File names are relative to perf_dir().
 */
#ifndef PERFTOOL_DATA_FILE_H
#define PERFTOOL_DATA_FILE_H

#include <linux/perf_event.h>

#include "util/strbuf.h"

#define DATA_MAX_EVENTS 32
#define DATA_MAX_FEATURES 64
#define DATA_CPUS 4
/* Where data_kernel() puts its first function, and the size of each. */
#define DATA_KERNEL_TEXT 0xffffffff81000000ULL
#define DATA_FUNCTION_SIZE 0x100ULL
/* The file offset of data_binary()'s first function. */
#define DATA_TEXT_OFFSET 0x1000ULL

/* The sections of the header, by their numbers in the format. */
enum data_feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_CACHE = 20,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_CPU_PMU_CAPS = 28,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
};

/* Whose record it is, and where and when (in ns) it was made. */
struct data_at {
	u32 pid, tid, cpu;
	u64 time;
};
/* Above any pid_max, or perf would look for files in a live task's namespace. */
#define DEAD(pid) (5000000 + (pid))
#define AT(pid, tid, cpu, time) ((struct data_at){ pid, tid, cpu, time })

struct data_event {
	struct data_file *file;
	const char *name;
	/* Until the first record, more bits may be set in its sample_type. */
	struct perf_event_attr attr;
	u64 id;
	const char *fields, *print_format; /* of a tracepoint */
};

struct data_file {
	/* Set these first. */
	bool swapped; /* in the byte order that this machine does not have */
	u32 attr_size; /* as another release of perf would have it */

	struct data_event events[DATA_MAX_EVENTS];
	size_t nr_events;
	struct strbuf *records;
	struct strbuf *features[DATA_MAX_FEATURES];
	u64 first_sample, last_sample; /* their times */
};

/* Only the fields of the event's sample_type are written. */
struct data_sample {
	struct data_at at;
	u16 misc; /* if 0, user or kernel mode as @ip suggests */
	u64 ip, addr;
	u64 period; /* 1 if 0 */
	const u64 *chain; /* with its PERF_CONTEXT_*; ends with 0 */
	const struct strbuf *raw;
	const struct strbuf *read, *user_regs; /* as they are in the record */
	const struct perf_branch_entry *branches; /* newest first */
	size_t nr_branches;
	u64 weight, data_src, transaction, phys_addr, cgroup;
	u64 data_page_size, code_page_size;
};

/* From an x86-64 host "testhost" with DATA_CPUS CPUs, two to a socket and node. */
struct data_file *data_file_new(void);
/* Its samples have an id, ip, tid, time, CPU and period, and @sample_type. */
struct data_event *data_event(struct data_file *file, const char *name,
			      u32 type, u64 config, u64 sample_type);
void data_sample(const struct data_event *event, struct data_sample sample);

/*
 * @fields follow the common ones, as "char comm[16];pid_t pid;__data_loc char[]
 * name". A pointer, long, size_t or 64-bit type has 8 bytes, a short or 16-bit
 * type 2, a bool, char or 8-bit type 1, and the rest 4.
 */
struct data_event *data_tracepoint(struct data_file *file, const char *name,
				   const char *fields,
				   const char *print_format);
/* The format gives one word for each field: a string, or a number as in C. */
PRINTF(3, 4)
const struct strbuf *data_raw(const struct data_event *event, u32 pid,
			      const char *fmt, ...);
#define data_trace(event, where, ...)                                         \
	data_sample(event,                                                    \
		    (struct data_sample){ .at = (where),                      \
					  .ip = DATA_KERNEL_TEXT,             \
					  .raw = data_raw(event, (where).tid, \
							  __VA_ARGS__) })

void data_comm(struct data_file *file, struct data_at at, const char *comm);
void data_exec(struct data_file *file, struct data_at at, const char *comm);
void data_fork(struct data_file *file, struct data_at child, u32 ppid,
	       u32 ptid);
void data_exit(struct data_file *file, struct data_at at);
/*
 * The task must be DEAD(). @prot has PROT_* bits. The device is 8:1, the inode
 * 42, its generation 7.
 */
void data_mmap(struct data_file *file, struct data_at at, u64 start, u64 size,
	       u64 offset, u32 prot, const char *path);
/* @misc is 0 to switch in, or has PERF_RECORD_MISC_SWITCH_OUT. */
void data_switch(struct data_file *file, struct data_at at, u16 misc);
/*
 * Any other record of the kernel's. Each letter of @layout takes an argument:
 * 'w' a u32, 'q' a u64, and 's' a string, which is padded to 8 bytes.
 */
void data_record(struct data_file *file, struct data_at at, u32 type, u16 misc,
		 const char *layout, ...);
/* Lets perf sort and deliver the records up to the round before. */
void data_end_round(struct data_file *file);
/*
 * Appends to a section of the header, which replaces the usual one. The letters
 * are as above, and 'S' is a string after its length.
 */
void data_feature(struct data_file *file, enum data_feature feature,
		  const char *layout, ...);

/*
 * Maps a kernel with the @functions, which spaces part, and lists them in the
 * file "kallsyms", for --kallsyms. A guest's go in "guest-kallsyms".
 */
void data_kernel(struct data_file *file, bool guest, const char *functions);
/* Writes an x86-64 library of no-ops, linked at @base. Returns its full path. */
const char *data_binary(const char *name, u64 base, const char *functions);

void data_save(struct data_file *file, const char *name);
/* As "perf record -o -" would write it. */
void data_save_pipe(struct data_file *file, const char *name);

#endif

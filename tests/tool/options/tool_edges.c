// SPDX-License-Identifier: GPL-2.0-only
/* Input that is rare, or at a limit. option_rows.h explains the rows. */
#include <limits.h>
#include <string.h>

#include "perftool/data_encoding.h"
#include "tool/options/option_rows.h"
#include "tool/traces/reading.h"

#define RECORD_TIME_CONV 79
#define LOCK "__data_loc char[] name;void * lockdep_addr"
#define TASK(ms) AT(DEAD(1), DEAD(1), 0, NS_AT(ms))

/* A reader takes one lock twice, and a writer comes after only one release. */
static void write_readers(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *take = data_tracepoint(
		file, "lock:lock_acquire", "int flags;" LOCK, UNPRINTED);
	const struct data_event *give =
		data_tracepoint(file, "lock:lock_release", LOCK, UNPRINTED);
	int ms = 0;

	for (const char *step = "rr-w-"; *step; step++, ms++) {
		if (*step == '-')
			data_trace(give, TASK(ms), "shared 0x1000");
		else
			data_trace(take, TASK(ms), "%d shared 0x1000",
				   *step == 'r' ? 2 : 0);
	}
	data_save(file, "readers");
}

/* One lock is at a symbol of the kernel, and the other is not. */
static void write_global_lock(void)
{
	const u64 chain[] = { PERF_CONTEXT_KERNEL, DATA_KERNEL_TEXT, 0 };
	struct data_file *file = data_file_new();
	struct data_event *events[] = {
		data_tracepoint(file, "lock:contention_begin",
				"void * lock_addr;int flags", UNPRINTED),
		data_tracepoint(file, "lock:contention_end",
				"void * lock_addr;int ret", UNPRINTED),
	};

	data_kernel(file, false, "taker big_lock");
	for (int i = 0; i < 4; i++) {
		const u64 lock = i < 2 ? 0x1000 :
					 DATA_KERNEL_TEXT + DATA_FUNCTION_SIZE;

		events[i % 2]->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		data_sample(events[i % 2],
			    (struct data_sample){
				    TASK(i * i), .ip = chain[1], .chain = chain,
				    .raw = data_raw(events[i % 2], DEAD(1),
						    "%llu 1", lock) });
	}
	data_save(file, "global");
}

static void write_far_pid(void)
{
	struct data_file *file = data_file_new();

	data_trace(data_tracepoint(file, "sched:sched_wakeup",
				   "char comm[16];pid_t pid", UNPRINTED),
		   AT(1, 1, 0, NS_AT(0)), "far %d", DEAD(0));
	data_save(file, "far");
}

/* A clock's conversion, and a stack of calls with no chain to go with it. */
static void write_swapped(const char *name, bool is_overlong)
{
	const struct perf_branch_entry call = { .from = 0x1110, .to = 0x2220 };
	struct data_file *file = data_file_new();
	struct strbuf *clock = case_strbuf();
	struct data_event *event;

	file->swapped = true;
	event = data_event(file, "cycles", 0, 0, PERF_SAMPLE_BRANCH_STACK);
	event->attr.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK;
	encode(file, clock, "qqqqqq", 1ULL, 2ULL, 3ULL, 4ULL, 5ULL, 0ULL);
	encode_record(file, file->records, RECORD_TIME_CONV, 0, clock);
	data_sample(event, (struct data_sample){ TASK(0), .ip = call.to,
						 .branches = &call,
						 .nr_branches = 1 });
	if (is_overlong) {
		file->records->len -= sizeof(u64) + sizeof(call);
		encode(file, file->records, "qqqq", 2000ULL, 0ULL, 0ULL, 0ULL);
	}
	data_save(file, name);
}

static void write_edges(void)
{
	write_readers();
	write_global_lock();
	write_far_pid();
	write_swapped("calls", false);
	write_swapped("overlong", true);
}

/* clang-format off */
EFFECTS(records, write_edges(),
	"$ lock report -v",
	"-i readers => ^shared 2 && ^acquire: 1$",
	"$ lock contention -i global --kallsyms=kallsyms --stack-skip=0",
	"--lock-addr => ^1 5.00 ms .* big_lock",
	"--lock-filter=big_lock => ^1 5.00 ms .* taker && !^2 ",
	"$ sched @ replay --repeat=1",
	"-i far => =failed && ^pid 5000000 exceeds",
	"$ report --stdio @",
	"-i calls -D => Shift 1\n.*Multiplier 2\n.*Zero 3\n.*Cycles 4\n.*Mask 0x5$",
	"-i calls --branch-history => ^---0x2220.*\n0x1110$",
	"-i overlong => =failed && parse.*sample|process.*type: 9")

EFFECTS(no_guest, write_guests(),
	"$ script -i mounted -F ip,sym --guest-code",
	"--guestmount=mounts => guest_read$",
	"--guestmount=. => ^Can't access file ./5000000$ && =!guest_read")
/* clang-format on */

/* One directory by ever longer paths. A cut one would name another guest. */
static void test_paths(void)
{
	const int longest = PATH_MAX - (int)sizeof("/5000000");
	const int lengths[] = { longest, longest + 1, 2 * PATH_MAX };

	write_guests();
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		char *path = case_printf("%-*s", lengths[i], "mounts");
		const char *text;

		for (char *space = path; (space = strchr(space, ' '));)
			*space = '/';
		text = effect_of("script -i guest -F ip,sym --guest-code",
				 case_printf("--guestmount=%s", path));
		EXPECT_CONTAINS(text, i ? "path too long" : "in_guest\n");
	}
}

static const struct test_case cases[] = {
	CASE(1, records, "Each reader takes rare and extreme records",
	     NEEDS(&need_recent_perf, &need_perf_traceevent),
	     .faults = "report:ignore:--branch-history"),
	CASE(2, paths, "A guest's path is used whole, or else refused",
	     NEEDS(&need_recent_perf), .faults = "script:ignore:--guestmount"),
	CASE(3, no_guest, "A guest that is not mounted does not crash perf",
	     NEEDS(&need_perf_symbols), .faults = "script:ignore:--guestmount"),
};

SUITE(88, tool_edges, "Check perf on input at its limits", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/util/machine.c",
      .features = "tool");

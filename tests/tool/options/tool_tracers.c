// SPDX-License-Identifier: GPL-2.0-only
/* The options that choose what to watch. effects.h explains the rows. */
#include "subject/environment.h"
#include "subject/trace/tracepoint.h"
#include "tool/options/option_rows.h"

#define TOP "top --stdio --no-bpf-event -m 8 -e faults:u"

static void write_inputs(void)
{
	perf_write_file("quit", "qqq\n");
	perf_write_file("menu", "??qqq\n");
	perf_write_file("empty", "");
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): TOP is part of its rows. */
EFFECTS(own, write_inputs(),
	"$ " TOP " <quit @ --tid $$",
	"--namespaces -vv => ^namespaces 1$ && =target_tid: ",
	"+ --filter=x => failed && filter",
	"--hierarchy --fields=sym => cannot be used together",
	"$ " TOP " -p $$ <menu",
	"--count-filter=77 --hide_kernel_symbols --hide_user_symbols => count.\\. .77.$ && kernel symbols. .yes && user symbols. .yes",
	"$ record -m 8 --no-bpf-event --dry-run",
	"--vmlinux=absent => failed && Invalid file: absent",
	"$ list",
	"+ --unit=software => !duration_time && =task-clock",
	"$ buildid-cache",
	"--kcore=absent => Couldn't add absent",
	"$ @ version",
	"--html-path => /doc/",
	"--debugfs-dir=$PWD => ^dir: /.*",
	"$ help",
	"+ --all => ^available perf commands",
	"$ daemon start --foreground --config=empty",
	"--base=absent --verbose => =failed && base 'absent' does not exist && ^reconfig: started",
	"$ kvm --host --no-guest @ record -m 8 --no-bpf-event -B -N --synth=no -e faults:u $0",
	"--output=rec => MB rec ",
	"$ test @ mem2node",
	"+ --dont-fork --verbose => ^--- start ---$",
	"+ --workload=absent => failed && No workload found: absent",
	"+ --workload=noploop --record-ctl=fifo:absent => failed && absent")

EFFECTS(trace, perf_dir(),
	"$ trace -m 64 -e write --max-events=1 @ $0",
	"--min-stack=999 => !write\\(",
	"$ trace -m 64 -e write --max-events=1 --call-graph=fp -vv @ $0",
	"--kernel-syscall-graph => !exclude_callchain_kernel",
	"--delay=1 => !enable_on_exec",
	"$ trace -m 64 -e sched:sched_process_exit @ -- $PERF stat --null -o /dev/null $0",
	"--no-inherit => !process_exit(.*\n)+.*process_exit && =process_exit")

EFFECTS(machine, write_inputs(),
	"$ " TOP " <quit",
	"--cpu=0 => all, CPU: 0",
	"--cgroup=absent => failed && cgroup",
	"--uid=absent => failed && Invalid User",
	"$ trace -m 64 -e sched:sched_process_exec @ $0",
	"--pid $$ => !process_exec",
	"--tid $$ => !process_exec",
	"--uid=absent => failed && Invalid User",
	"--cpu=0 -vv => ^sys_perf_event_open: pid -1 cpu 0 ")
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

static const struct test_case cases[] = {
	CASE(1, own, "Each option of top, test and perf itself has its effect",
	     NEEDS(&need_whole_proc, &need_kernel, &need_cpu_wide),
	     ACROSS(&each_age), .faults = "top:ignore:--namespaces"),
	CASE(2, trace, "perf trace keeps to the chosen stacks, tasks and time",
	     NEEDS(&need_recent_perf, &need_syscall_tracepoints),
	     .tracepoints = "raw_syscalls/sys_enter raw_syscalls/sys_exit",
	     .faults = "trace:ignore:--min-stack"),
	CASE(3, machine, "perf top and trace keep to the chosen CPUs and tasks",
	     NEEDS(&need_disposable, &need_recent_perf, &need_tracepoints,
		   &need_cpu_wide),
	     .faults = "top:ignore:--cpu"),
};

SUITE(87, tool_tracers, "Check the options that choose what perf watches",
      cases, .tool = TOOL_PERF, .kernel_files = "tools/perf/builtin-top.c",
      .features = "tool");

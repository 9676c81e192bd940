// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "explore/kernel/call_arguments.h"

/* A new one each time, as a probe refuses a program that it already has. */
static int load_dropper(int counted)
{
	const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return bpf_prog_load(is_probe(counted) ? BPF_PROG_TYPE_KPROBE :
						 BPF_PROG_TYPE_PERF_EVENT,
			     NULL, "GPL", return_zero, ARRAY_SIZE(return_zero),
			     NULL);
}

static struct perf_event_attr modified(struct step made,
				       const struct step *modify)
{
	made.counted = modify->counted;
	made.flags = (made.flags & ~TRAIT(DISABLED)) | modify->flags;
	return step_attr(&made);
}

void request_init(struct request *request, const struct step *step,
		  const struct step *made, int into)
{
	const long group = step->flags ? PERF_IOC_FLAG_GROUP : 0;
	const int program =
		step->flags & TRAIT(DROPS) ? load_dropper(made->counted) : -1;
	const struct {
		unsigned long number;
		long arg;
	} calls[NR_OPS] = {
		[OP_ENABLE] = { PERF_EVENT_IOC_ENABLE, group },
		[OP_DISABLE] = { PERF_EVENT_IOC_DISABLE, group },
		[OP_RESET] = { PERF_EVENT_IOC_RESET, group },
		[OP_REFRESH] = { PERF_EVENT_IOC_REFRESH, step->times },
		[OP_PERIOD] = { PERF_EVENT_IOC_PERIOD, (long)&request->period },
		[OP_FILTER] = { PERF_EVENT_IOC_SET_FILTER, (long)"count & 1" },
		[OP_MODIFY] = { PERF_EVENT_IOC_MODIFY_ATTRIBUTES,
				(long)&request->attr },
		[OP_SET_BPF] = { PERF_EVENT_IOC_SET_BPF, program },
		[OP_QUERY_BPF] = { PERF_EVENT_IOC_QUERY_BPF,
				   (long)request->query },
		[OP_REDIRECT] = { PERF_EVENT_IOC_SET_OUTPUT, into },
		[OP_PAUSE] = { PERF_EVENT_IOC_PAUSE_OUTPUT, true },
		[OP_RESUME] = { PERF_EVENT_IOC_PAUSE_OUTPUT, false },
	};

	*request = (struct request){
		calls[step->op].number, calls[step->op].arg, program,
		.period = step->flags ? TOO_FREQUENT : max(step->period, 0)
	};
	if (step->op == OP_MODIFY)
		request->attr = modified(*made, step);
}

void request_release(struct request *request)
{
	if (request->program >= 0)
		close(request->program);
}

struct target target_of(const struct trial *trial, const struct step *open)
{
	const int cpu = open->cpu == NONE ? ANY_CPU :
					    trial->fixture->cpus[open->cpu];

	if (open->cgroup != NONE)
		return on_cgroup(trial->cgroups[open->cgroup], cpu);
	if (open->task == NONE)
		return on_cpu(cpu);
	return on_task_and_cpu(trial->answer.tids[open->task], cpu);
}

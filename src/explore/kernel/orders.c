// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "case/core.h"
#include "case/pacing.h"
#include "case/tasks.h"
#include "explore/kernel/orders.h"
#include "explore/model/attrs.h"
#include "observe/cpus.h"
#include "util/file.h"
#include "workloads/calls.h"
#include "workloads/exact.h"
#include "workloads/explored.h"
#include "workloads/mapping.h"
#include "workloads/paging.h"
#include "workloads/pmu_work.h"

_Static_assert(MAPPED_PAGES == CODE_PAGES &&
		       MAPPED_FROM_PAGE == CODE_FROM_PAGE &&
		       sizeof(MAPPED_NAME) == CODE_PATH_SIZE,
	       "map_new_file() must map what the model expects");

static void welcome(struct trial *trial, int nth, struct workload *task)
{
	trial->tasks[nth] = task;
	trial->answer.tids[nth] = task->tid;
	shared_of(task, own_fd) = trial->fixture->own_fd;
	MUST(workload_do(task, prepare_task, WATCHED_PAGE));
}

static const char *const cgroup_names[NR_CGROUPS] = { "g0", "g0/g1", "g0/g2" };

static void remove_cgroups(void *context)
{
	const struct trial *trial = context;

	for (size_t i = NR_CGROUPS; i--;)
		unlinkat(trial->fixture->cgroup->fd, cgroup_names[i],
			 AT_REMOVEDIR);
}

/*
 * Another explorer's cgroup events on our CPUs can start or stop the clock of
 * our cgroup: see company.cgroup_time. So each locks a byte for each CPU, in a
 * file of the cgroup that all are in.
 */
static void lock_cpus(const struct fixture *fixture)
{
	const int fd = defer_close(MUST_SYS(openat(
		fixture->cgroup->fd, "../cgroup.procs", O_WRONLY | O_CLOEXEC)));
	const int home = fixture->cpus[CPU_HOME],
		  away = fixture->cpus[CPU_AWAY];
	struct flock byte = { .l_type = F_WRLCK, .l_len = 1 };

	byte.l_start = min(home, away);
	MUST_SYS(fcntl(fd, F_OFD_SETLKW, &byte));
	byte.l_start = max(home, away);
	MUST_SYS(fcntl(fd, F_OFD_SETLKW, &byte));
}

/* New ones, as a kernel's mistake can stay with a cgroup for later sequences. */
void make_cgroups(struct trial *trial)
{
	const char *base = trial->fixture->cgroup->path;

	lock_cpus(trial->fixture);
	defer(remove_cgroups, trial);
	for (size_t i = 0; i < NR_CGROUPS; i++)
		trial->cgroups[i] = cgroup_make(
			case_printf("%s/%s", base, cgroup_names[i]));
}

void start_first_task(struct trial *trial, bool in_cgroup)
{
	welcome(trial, 0,
		workload_new_in_cgroup(
			in_cgroup ? trial->cgroups[CGROUP_FIRST] : -1));
}

static workload_fn cause_of(const struct step *work)
{
	switch (work->counted) {
	case COUNTS_FAULTS:
		return work->flags ? fault_in_kernel : touch_pages;
	case COUNTS_TEST_PMU:
		return pmu_work;
	case COUNTS_TRACEPOINT:
		return write_to_own_fd;
	case COUNTS_UPROBE:
	case COUNTS_UPROBE_PMU:
		return call_lone_function;
	case COUNTS_KPROBE_PMU:
		return call_umask;
	default:
		return store_word;
	}
}

static void order_work(struct workload *task, const struct step *step)
{
	const workload_fn cause = cause_of(step);

	if (is_watchpoint(step->counted))
		shared_of(task, stored_word) =
			WATCHED_WORD(step->counted - COUNTS_WORD0);
	if (!task->busy) {
		MUST(workload_do(task, cause, step->times));
		return;
	}
	shared_of(task, next_work) = (long)cause - (long)spin_then_work;
	shared_of(task, next_times) = step->times;
	__atomic_thread_fence(__ATOMIC_RELEASE);
	workload_stop(task);
}

static void pin(const struct fixture *fixture, const struct workload *task,
		int place)
{
	/* In a race, the CPU may be offline. */
	if (fixture->races)
		cpu_pin(task->tid, fixture->cpus[place]);
	else
		workload_pin(task, fixture->cpus[place]);
}

void order_action(struct trial *trial, const struct step *step)
{
	struct workload *task = trial->tasks[step->task];
	const struct fixture *fixture = trial->fixture;

	switch (step->op) {
	case OP_WORK:
		order_work(task, step);
		/* Until the task is switched out, QEMU would report this hit again with the next. */
		if (is_watchpoint(step->counted) && !fixture->races)
			workload_await_blocked(task);
		break;
	case OP_FORK:
		welcome(trial, step->child, workload_fork(task));
		break;
	case OP_THREAD:
		welcome(trial, step->child, workload_thread(task));
		break;
	case OP_EXEC:
		workload_exec(task);
		welcome(trial, step->task, task);
		break;
	case OP_EXIT:
		workload_exit(task);
		break;
	case OP_MOVE:
		pin(fixture, task, step->cpu);
		break;
	case OP_ENTER:
		MUST(file_append(trial->cgroups[step->cgroup], "cgroup.procs",
				 case_printf("%d", task->pid)));
		break;
	case OP_SPIN:
		pin(fixture, task, CPU_AWAY);
		task->announces_loop = true;
		workload_enter_loop(task, spin_then_work);
		break;
	case OP_BLOCK:
		workload_stop(task);
		break;
	case OP_RENAME:
		memcpy(task->shared->text, NEW_NAME, sizeof(NEW_NAME));
		MUST(workload_do(task, set_own_name, 0));
		break;
	default:
		MUST(workload_do(task, map_new_file,
				 step->op == OP_MAP_CODE ?
					 PROT_READ | PROT_EXEC :
					 PROT_READ));
	}
}

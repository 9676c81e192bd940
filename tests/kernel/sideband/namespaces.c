// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "attempt/defer.h"
#include "case/checks.h"
#include "case/confinement.h"
#include "case/needs.h"
#include "kernel/sideband/namespaces.h"
#include "observe/attr.h"
#include "observe/event.h"
#include "util/proc.h"
#include "util/seccomp.h"

long enter_new_namespace(long kind)
{
	if (!unshare((int)kind))
		return 0;
	return errno == EPERM ? sys_result(unshare(CLONE_NEWUSER | (int)kind)) :
				-errno;
}

void expect_namespaces(const struct record *record, const struct workload *task)
{
	static const char *const links[NR_NAMESPACES] = {
		[NET_NS_INDEX] = "ns/net",	 [UTS_NS_INDEX] = "ns/uts",
		[IPC_NS_INDEX] = "ns/ipc",	 [PID_NS_INDEX] = "ns/pid",
		[USER_NS_INDEX] = "ns/user",	 [MNT_NS_INDEX] = "ns/mnt",
		[CGROUP_NS_INDEX] = "ns/cgroup",
	};
	const int dir = defer_close(MUST(proc_open(task->pid)));

	ASSERT_EQ(record->type, PERF_RECORD_NAMESPACES);
	EXPECT_EQ(record->pid, task->pid);
	EXPECT_EQ(record->tid, task->tid);
	ASSERT_GE(record->namespaces.nr, NR_NAMESPACES);
	for (size_t i = 0; i < NR_NAMESPACES; i++) {
		struct stat status = {};
		const long err = sys_result(fstatat(dir, links[i], &status, 0));

		/* A kind that the kernel was built without is all zeros. */
		if (err != -ENOENT)
			MUST(err);
		EXPECT_EQ(record->namespaces.links[i].dev, status.st_dev);
		EXPECT_EQ(record->namespaces.links[i].ino, status.st_ino);
	}
}

static void probe_namespace_records(void)
{
	struct perf_event_attr attr = sideband_attr();
	int err;

	attr.namespaces = 1;
	err = try_open_event(&attr, on_task(0));
	if (err == -EACCES && !is_unconfined_root())
		skip("no permission for namespace records");
	MUST(err);
}

const struct need need_namespace_records = {
	.name = "namespace_records",
	.summary = "records of the namespaces of tasks",
	.remedy = "CAP_PERFMON",
	.implies = &need_proc,
	.probe = probe_namespace_records,
};

static void probe_unshare(long kind, const char *name)
{
	const long err =
		seccomp_kills(SYS_unshare) ?
			-ENOSYS :
			workload_do(workload_new(), enter_new_namespace, kind);

	if (err == -EPERM || err == -EACCES)
		skip("no permission to make a namespace");
	if (err == -ENOSYS)
		skip("unshare is hidden by a seccomp filter");
	if (err == -ENOSPC)
		skip("the limit on namespaces is reached");
	if (err == -EINVAL)
		skip("the kernel has no %s or no user namespaces", name);
	MUST(err);
}

static void probe_unshare_uts(void)
{
	probe_unshare(CLONE_NEWUTS, "UTS");
}

const struct need need_unshare_uts = {
	.name = "unshare_uts",
	.summary = "making a UTS namespace",
	.remedy = "CONFIG_UTS_NS=y; CAP_SYS_ADMIN, or allow user namespaces",
	.probe = probe_unshare_uts,
};

static void probe_unshare_pid(void)
{
	probe_unshare(CLONE_NEWPID, "PID");
}

const struct need need_unshare_pid = {
	.name = "unshare_pid",
	.summary = "making a PID namespace",
	.remedy = "CONFIG_PID_NS=y; CAP_SYS_ADMIN, or allow user namespaces",
	.probe = probe_unshare_pid,
};

// SPDX-License-Identifier: GPL-2.0-only
#include <sys/file.h>
#include <unistd.h>

#include "observe/pmu.h"
#include "subject/test_pmu/pmus.h"
#include "util/file.h"

static const char *const names[NR_TEST_PMUS] = { TEST_PMU_NAMES };

struct hold {
	int device;
	struct strbuf *calls;
};

static struct hold *held;

const char *test_pmu_file(enum test_pmu pmu, const char *file)
{
	return case_printf(PMU_DIR "/%s/%s", names[pmu], file);
}

u32 test_pmu_type(enum test_pmu pmu)
{
	return MUST(pmu_type(names[pmu]));
}

static int try_open_device(void)
{
	return (int)sys_result(open(TEST_PMU_DEVICE, O_RDONLY | O_CLOEXEC));
}

static void probe_test_pmu(void)
{
	long version;
	int device;

	if (pmu_type("software") < 0)
		skip("sysfs is not mounted, so no PMU can be found");
	if (pmu_type(names[TEST_CORE]) < 0)
		skip("the module " TEST_PMU_NAME " is not loaded");
	MUST(file_read_long(AT_FDCWD, test_pmu_file(TEST_CORE, "caps/version"),
			    &version));
	if (version != TEST_PMU_VERSION)
		skip("the module " TEST_PMU_NAME " is of another release");
	device = try_open_device();
	if (device == -ENOENT)
		skip("there is no " TEST_PMU_DEVICE " here");
	if (device == -EACCES || device == -EPERM)
		skip("only root may use the test PMU");
	close((int)MUST(device));
}

const struct need need_test_pmu = {
	.name = "test_pmu",
	.summary = "the PMUs of the module " TEST_PMU_NAME,
	.remedy = "as root, load the " TEST_PMU_NAME
		  ".ko of \"make test-pmu\"; or use tools/vm --test-pmu",
	.implies = &need_proc,
	.probe = probe_test_pmu,
};

static struct calls read_calls(const struct hold *hold)
{
	struct test_pmu_call some[256];
	long size;

	do {
		size = sys_result(read(hold->device, some, sizeof(some)));
		if (size == -EOVERFLOW)
			attempt_starve("lost calls");
		strbuf_add(hold->calls, some, MUST(size));
	} while (size == sizeof(some));
	return (struct calls){ (const void *)hold->calls->data,
			       hold->calls->len / sizeof(*some) };
}

static void release_pmus(void *hold)
{
	held = NULL;
	check_contract(read_calls(hold));
}

void take_test_pmus(void)
{
	struct hold *hold = case_alloc(1, sizeof(*hold));

	MUST_SYS(flock(defer_close(MUST(try_open_device())), LOCK_EX));
	/* Opened only now, so that it has none of the last holder's calls. */
	hold->device = defer_close(MUST(try_open_device()));
	hold->calls = case_strbuf();
	held = defer(release_pmus, hold);
}

struct calls test_pmu_calls(void)
{
	return read_calls(held);
}

size_t calls_on(u64 id, enum test_pmu_op op)
{
	const struct calls calls = test_pmu_calls();
	size_t nr = 0;

	for_each_call(call, calls)
		nr += call->id == id && call->op == op;
	return nr;
}

struct perf_event_attr test_pmu_attr(enum test_pmu pmu, u64 config)
{
	if (!held)
		FAIL("a case must take_test_pmus() before it uses them");
	return (struct perf_event_attr){ .type = test_pmu_type(pmu),
					 .config = config,
					 .read_format = READ_TIMES,
					 .disabled = 1 };
}

void do_work(struct workload *task, long amount)
{
	MUST(workload_do(task, pmu_work, amount));
}

u64 work_counted(const struct event *event, struct workload *task)
{
	const u64 before = count_of(event);

	do_work(task, WORK);
	return count_of(event) - before;
}

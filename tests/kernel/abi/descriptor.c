// SPDX-License-Identifier: GPL-2.0-only
/* An event lives in its open file, however many descriptors and mappings that has. */
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case/core.h"
#include "case/rings.h"
#include "subject/features.h"
#include "subject/paging.h"
#include "subject/scene.h"
#include "workloads/gate.h"

enum copying {
	BY_DUP,
	BY_SOCKET,
};

DIMENSION(copied, CHOICE(BY_DUP), CHOICE(BY_SOCKET));

/* The original is closed while the copy is still in the socket. */
static int move_descriptor(struct event *event)
{
	struct gate_command unused = {};
	int ends[2], copy = -1;

	if (setting_of(&copied) == BY_DUP) {
		copy = (int)MUST_SYS(dup(event->fd));
		close_event(event);
		return defer_close(copy);
	}
	MUST_SYS(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
	defer_close(ends[0]);
	MUST(gate_send(defer_close(ends[1]), &unused, event->fd));
	close_event(event);
	ASSERT(gate_receive(ends[0], &unused, &copy));
	return defer_close(copy);
}

static u64 read_count(int fd)
{
	u64 count = 0;

	ASSERT_EQ(read(fd, &count, sizeof(count)), sizeof(count));
	return count;
}

static void test_copy(void)
{
	const struct perf_event_attr attr = fault_counter_attr();
	struct workload *task = workload_new();
	struct event *event = open_event(&attr, on_task(task->tid));
	int copy;

	touch(task, PAGES);
	copy = move_descriptor(event);
	touch(task, PAGES);
	EXPECT_EQ(read_count(copy), 2 * PAGES);
}

static void test_second_mapping(void)
{
	const struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));
	struct ring *first = map_ring(event, 1);
	const struct ring *second = map_ring(event, 1);

	touch(task, PAGES);
	EXPECT_EQ(second->control->data_head, (long)PAGES * TOUCH_SAMPLE_SIZE);
	EXPECT_MEMEQ((const char *)second->control + second->size,
		     (const char *)first->control + first->size, second->size);
	ring_unmap(first);
	touch(task, PAGES);
	EXPECT_EQ(second->control->data_head, 2L * PAGES * TOUCH_SAMPLE_SIZE);
}

static void test_new_ring(void)
{
	const struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));
	struct ring *ring = map_ring(event, 1);

	touch(task, PAGES);
	ring_unmap(ring);
	touch(task, PAGES);
	ring = map_ring(event, 2);
	EXPECT_EQ(ring->control->data_head, 0);
	touch(task, 1);
	EXPECT_EQ(ring->control->data_head, TOUCH_SAMPLE_SIZE);
	EXPECT_EQ(count_of(event), 2 * PAGES + 1);
}

static void test_refresh_zero(void)
{
	struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture;
	u64 first;

	attr.disabled = 1;
	capture = capture_in_pages(&attr, task, 1);
	MUST(try_ioctl(capture_event(capture, 0), PERF_EVENT_IOC_REFRESH, 0));
	first = touch(task, PAGES);
	expect_pages(capture_samples(capture), PAGES, first, 1);
}

/* A system call fails where a store would crash. */
static long try_store(void *address)
{
	return sys_result(syscall(SYS_getcpu, address, NULL, NULL));
}

static void test_protection(void)
{
	const struct perf_event_attr attr = sideband_attr();
	const struct event *event = open_event(&attr, on_task(0));
	struct perf_event_mmap_page *control = map_ring(event, 1)->control;
	const size_t page = getpagesize();

	EXPECT_OK(try_store(&control->data_tail));
	EXPECT_ERRNO(try_store((char *)control + page), EFAULT);
	EXPECT_ERRNO(sys_result((long)mmap(NULL, 2 * page,
					   PROT_READ | PROT_WRITE, MAP_SHARED,
					   event->fd, page)),
		     EINVAL);
	EXPECT_ERRNO(sys_result((long)mremap(control, 2 * page, 3 * page,
					     MREMAP_MAYMOVE)),
		     EFAULT);
	if (abi_reaches(ABI_6_19))
		EXPECT_ERRNO(sys_result(munmap(control, page)), EINVAL);
}

/* Exits with 0 if it has the descriptor, but not the ring. */
NORETURN static void look_as_child(int fd, void *ring)
{
	u64 count = 0;
	const bool is_mapped = !msync(ring, getpagesize(), MS_ASYNC);

	_exit(is_mapped || read(fd, &count, sizeof(count)) < 0 ||
	      count != PAGES);
}

static void test_fork(void)
{
	const struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	struct capture *capture = capture_in_pages(&attr, task, 1);
	int status = -1;
	pid_t child;

	touch(task, PAGES);
	child = (pid_t)MUST_SYS(fork());
	if (!child)
		look_as_child(capture_event(capture, 0)->fd,
			      capture->rings[0]->control);
	MUST_SYS(waitpid(child, &status, 0));
	EXPECT_EQ(status, 0);
	/* The child's exit has closed nothing of ours. */
	touch(task, PAGES);
	EXPECT_EQ(capture_samples(capture).nr, 2 * PAGES);
}

static void test_owner_unmaps(void)
{
	const struct perf_event_attr attr = touch_sampler_attr(),
				     silent = sideband_attr();
	struct workload *task = workload_new();
	const struct event *writer = open_event(&attr, on_task(task->tid));
	const struct event *owner = open_event(&silent, on_task(task->tid));
	struct ring *ring = map_ring(owner, 1);

	MUST(try_ioctl(writer, PERF_EVENT_IOC_SET_OUTPUT, owner->fd));
	touch(task, PAGES);
	EXPECT_EQ(ring->control->data_head, (long)PAGES * TOUCH_SAMPLE_SIZE);
	ring_unmap(ring);

	EXPECT_ERRNO(try_ioctl(writer, PERF_EVENT_IOC_PAUSE_OUTPUT, 0), EINVAL);
	ring = map_ring(writer, 2);
	touch(task, 1);
	EXPECT_EQ(ring->control->data_head, TOUCH_SAMPLE_SIZE);
}

static void test_first_page(void)
{
	const struct scene scene = stage(WATCH_TASK_ON_CPU);
	struct perf_event_attr attr = fault_counter_attr();
	const volatile struct perf_event_mmap_page *page;
	const struct event *event;
	struct workload *worker;
	struct reading total;

	attr.inherit = setting_of(&in_child);
	attr.read_format = READ_TIMES;
	event = open_event(&attr, scene.target);
	worker = worker_of(&scene);
	touch(worker, PAGES);
	if (worker != scene.task)
		workload_exit(worker);
	disable_event(event);
	total = reading_of(event);

	page = map_ring(event, 0)->control;
	EXPECT_GE(page->size, offsetof(struct perf_event_mmap_page, size));
	EXPECT_EQ(page->offset, total.members[0].value);
	EXPECT_EQ(page->time_enabled, total.time_enabled);
	EXPECT_EQ(page->time_running, total.time_running);
	MUST(try_ioctl(event, PERF_EVENT_IOC_RESET, 0));
	EXPECT_EQ(page->offset, count_of(event));
}

static void test_no_data(void)
{
	const struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));
	const struct ring *ring = map_ring(event, 0);

	EXPECT_EQ(faults_counted(event, task), PAGES);
	EXPECT_EQ(ring->control->data_head, 0);
	EXPECT_ERRNO(try_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 0), EINVAL);
}

static void *map_raw(int fd, size_t pages, size_t first)
{
	return mmap(NULL, pages * getpagesize(), PROT_READ | PROT_WRITE,
		    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd,
		    (off_t)(first * getpagesize()));
}

static void test_moved_ring(void)
{
	const struct perf_event_attr attr = touch_sampler_attr();
	const size_t size = 2L * getpagesize();
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));
	struct ring *first = map_ring(event, 1);
	struct perf_event_mmap_page *moved = map_raw(-1, 2, 0);
	void *second = map_raw(event->fd, 2, 0);

	ASSERT_PTR(moved);
	ASSERT_PTR(second);
	ring_unmap(first);
	ASSERT(mremap(second, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
		      moved) == moved);
	touch(task, 1);
	EXPECT_EQ(moved->data_head, TOUCH_SAMPLE_SIZE);
	EXPECT_OK(try_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	munmap(moved, size);
	EXPECT_EQ(map_ring(event, 2)->control->data_head, 0);
}

/* Announces a size in the control page, and maps so many @pages. */
static long try_aux(const struct ring *ring, size_t announced, size_t first,
		    size_t pages)
{
	ring->control->aux_offset = first * getpagesize();
	ring->control->aux_size = announced * getpagesize();
	return sys_result((long)map_raw(ring->event->fd, pages, first));
}

static void test_no_aux(void)
{
	const struct perf_event_attr attr = touch_sampler_attr();
	struct workload *task = workload_new();
	const struct event *event = open_event(&attr, on_task(task->tid));
	struct ring *ring;

	EXPECT_ERRNO(sys_result((long)map_raw(event->fd, 1, 2)), EINVAL);
	ring = map_ring(event, 1);
	EXPECT_ERRNO(try_aux(ring, 1, 1, 1), EINVAL);
	EXPECT_ERRNO(try_aux(ring, 2, 2, 1), EINVAL);
	EXPECT_ERRNO(try_aux(ring, 3, 2, 3), EINVAL);
	EXPECT_ERRNO(try_aux(ring, 1, 2, 1), EOPNOTSUPP);
	EXPECT_ERRNO(sys_result((long)map_raw(event->fd, 1, 3)), EINVAL);

	touch(task, 1);
	EXPECT_EQ(ring->control->data_head, TOUCH_SAMPLE_SIZE);
	ring_unmap(ring);
	EXPECT_EQ(map_ring(event, 2)->control->data_head, 0);
}

static const struct test_case cases[] = {
	CASE(1, copy,
	     "An event outlives the descriptor that it was opened with",
	     NEEDS(&need_perf_events), ACROSS(&copied),
	     .faults = "attr:config=DUMMY", .features = "open"),
	CASE(2, second_mapping,
	     "A second mapping shares the ring, and outlives the first",
	     NEEDS(&need_perf_events), .faults = "period:double",
	     .features = "ring"),
	CASE(3, new_ring,
	     "After its last mapping has gone, an event gets an empty ring",
	     NEEDS(&need_perf_events), .faults = "period:double count:half",
	     .features = "ring"),
	CASE(4, refresh_zero,
	     "REFRESH with 0 enables an event, and sets no limit",
	     NEEDS(&need_perf_events), .faults = "ioctl:REFRESH",
	     .features = "ioctl sampling"),
	CASE(5, protection,
	     "Only the control page of a ring can be written, and its size is fixed",
	     NEEDS(&need_perf_events), .faults = "errno:EINVAL",
	     .features = "ring"),
	CASE(6, fork,
	     "A child keeps the descriptor of an event, but not its ring",
	     NEEDS(&need_perf_events), .faults = "count:half period:double",
	     .features = "open ring"),
	CASE(7, owner_unmaps,
	     "When a shared ring is unmapped, its other writers are set free",
	     NEEDS(&need_perf_events), .faults = "ioctl:SET_OUTPUT",
	     .features = "ioctl ring"),
	CASE(8, first_page,
	     "The control page agrees with read() when mapped, and after RESET",
	     NEEDS(&need_perf_events), ACROSS(&in_child),
	     .faults = "count:plus-one read:time_enabled read:time_running",
	     .features = "counting inherit ioctl ring"),
	CASE(9, moved_ring, "A ring works on after mremap() has moved it",
	     NEEDS(&need_perf_events), .faults = "attr:config=DUMMY",
	     .features = "ring"),
	CASE(10, no_aux,
	     "A software event has no AUX area, and asking for one harms nothing",
	     NEEDS(&need_perf_events),
	     .faults = "errno:EOPNOTSUPP errno:EINVAL", .features = "aux ring"),
	CASE(11, no_data,
	     "A sampler with a control page alone counts, and writes nothing",
	     NEEDS(&need_perf_events), .faults = "count:half errno:EINVAL",
	     .features = "counting ring"),
};

SUITE(42, descriptor, "Keep an event through its descriptors and mappings",
      cases,
      .kernel_files = "kernel/events/core.c "
		      "kernel/events/ring_buffer.c");

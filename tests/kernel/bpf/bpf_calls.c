// SPDX-License-Identifier: GPL-2.0-only
/* BPF's helpers and queries for perf events, from each kind of program. */
#include <sched.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel/sampling/rig.h"
#include "subject/bpf/ids.h"
#include "subject/bpf/watch.h"
#include "subject/environment.h"
#include "subject/features.h"
#include "subject/image.h"
#include "subject/samples.h"
#include "subject/trace/hits.h"
#include "util/file.h"

#include "caller.skel.h"

#define USER BPF_F_USER_STACK
#define IDS BPF_F_USER_BUILD_ID
#define MAP_DEPTH 6UL
#define COOKIE 0x1122334455667788ULL

#define NEEDS_CALLER(...) NEEDS(&need_bpf, &need_rig, &need_proc, ##__VA_ARGS__)

/* Add one to a site. */
#define WITH_CHAIN 16
#define RAW 32
#define SLEEPABLE 64

static struct caller {
	int how;
	struct rig *rig;
	struct caller_bpf *bpf;
	struct bpf_program *program;
	struct capture *capture; /* with a ring only WITH_CHAIN */
	struct event *event;
} caller;
static typeof(caller.bpf->bss) seen;

/* The event array has slots up to this CPU's + 2. */
static void open_caller(int how, enum bpf_func_id helper)
{
	struct rig *rig = rig_new(how % WITH_CHAIN);
	struct caller_bpf *bpf = BPF_OPEN(caller);
	struct bpf_program *each, *chosen = bpf->progs.on_sample;

	if (rig->site >= KPROBE)
		chosen = bpf->progs.on_probe;
	else if (rig->site >= TRACEPOINT)
		chosen = how & RAW ? bpf->progs.on_raw :
				     bpf->progs.on_tracepoint;
	bpf_object__for_each_program(each, bpf->obj)
		bpf_program__set_autoload(each, each == chosen);
	if (how & SLEEPABLE && abi_reaches(ABI_6_3))
		bpf_program__set_flags(chosen, BPF_F_SLEEPABLE);
	bpf_map__set_max_entries(bpf->maps.events, sched_getcpu() + 3);
	bpf_map__set_autocreate(bpf->maps.events, !(how & SLEEPABLE));
	bpf_map__set_autocreate(bpf->maps.stacks,
				helper == BPF_FUNC_get_stackid);
	bpf->rodata->helper = helper;
	BPF_SHARE_PID_NAMESPACE(bpf);
	watch_thread(&bpf->bss->watch, rig->task);
	caller = (struct caller){ how, rig, bpf, chosen, capture_new(), NULL };
}

static void load_caller(bool attach)
{
	struct perf_event_attr attr = site_attr(caller.rig->site);
	const struct target target = on_task(caller.rig->task->tid);

	BPF_LOAD(caller.bpf);
	seen = caller.bpf->bss;
	attr.read_format = READ_TIMES;
	attr.sample_period = caller.rig->site < TRACEPOINT;
	attr.sample_type = caller.how & WITH_CHAIN ? PERF_SAMPLE_CALLCHAIN : 0;
	caller.event = attr.sample_type ?
			       capture_add(caller.capture, &attr, target) :
			       open_event(&attr, target);
	if (caller.how & RAW)
		keep_link(bpf_program__attach(caller.program));
	else if (attach)
		MUST(try_set_bpf(caller.event, caller.program));
}

static void fill(u8 *buffer)
{
	for (size_t i = 0; i < sizeof(seen->buffer); i++)
		buffer[i] = 1 + i % 251;
}

/* Has the task hit the site, and returns what the helper did. */
static s64 call(u64 flags, u32 size)
{
	fill((u8 *)seen->buffer);
	seen->flags = flags;
	seen->size = size;
	seen->runs = 0;
	/* The kernel passes over every program while a preempted task is in bpf(). */
	AWAIT((hit(caller.rig), seen->runs));
	return seen->result;
}

/* Expects these bytes in the buffer, zeros up to @size, and nothing beyond. */
static void expect_buffer(const void *data, size_t filled, size_t size)
{
	u8 want[sizeof(seen->buffer)];

	fill(want);
	memset(want, 0, size);
	memcpy(want, data, filled);
	ASSERT_MEMEQ(seen->buffer, want, sizeof(want));
}

/* The half of the chain that is being asked for, in the helper's form. */
static struct {
	size_t nr, each;
	const char *at;
} truth;

/* Some kernels hand over a sample's own chain, with its markers. */
static void learn(const struct record *sample, u64 flags, const u64 *first)
{
	const struct words half = half_of(sample, flags & USER);
	const bool marked = caller.how & WITH_CHAIN && half.nr &&
			    *first == (u64)PERF_CONTEXT_USER;
	const struct bytes id = image_build_id(open_image(OWN_IMAGE));
	struct bpf_stack_build_id *ids = case_alloc(half.nr + 1, sizeof(*ids));
	const u64 *frames = half.at - marked;
	struct file_place own;

	truth.nr = half.nr + marked;
	truth.each = flags & IDS ? sizeof(*ids) : sizeof(u64);
	truth.at = flags & IDS ? (const char *)ids : (const char *)frames;
	MUST(find_own_place((uintptr_t)site_return, &own) ? 0 : -EFAULT);
	for (size_t i = 0; flags & IDS && i < truth.nr; i++) {
		const s64 distance = frames[i] - own.address;
		const bool known = id.size && llabs(distance) < 4096;

		ids[i].status = known ? BPF_STACK_BUILD_ID_VALID :
					BPF_STACK_BUILD_ID_IP;
		ids[i].ip = known ? own.offset + distance : frames[i];
		memcpy(ids[i].build_id, id.data ?: "", known ? id.size : 0);
	}
}

/* Among frames of our program go some in a file with no id, the heap and nothing. */
static const struct record *sample_mixed(int how, enum bpf_func_id helper)
{
	/* With two users, a tracepoint calls each from the same place, always. */
	if (how == TRACEPOINT) {
		open_caller(TRACEPOINT | RAW, 0);
		load_caller(true);
	}
	open_caller(how, helper);
	caller.rig->frames[2].caller = caller.rig->page;
	caller.rig->frames[3].caller = caller.rig->page + 1;
	caller.rig->frames[5].caller = (uintptr_t)caller.rig->task;
	caller.rig->frames[7].caller = BIT_ULL(60);
	return sample_chain(caller.rig, 0);
}

/* Without a lock, the kernel gives no ids. PREEMPT_RT may not even try for it. */
static bool was_locked(const char *got, const char *want, size_t size)
{
	struct utsname kernel;
	size_t at = 0;

	while (at < size && want[at] != BPF_STACK_BUILD_ID_VALID)
		at += truth.each;
	if (truth.each == 8 || at >= size || got[at] != BPF_STACK_BUILD_ID_IP)
		return false;
	RETRY_IF_FEWER(!uname(&kernel) && strstr(kernel.version, "_RT"), 1);
	return true;
}

static void expect_stack(u64 flags, size_t skip, size_t room)
{
	const s64 got = call(flags | skip, room * truth.each);
	const size_t size =
		skip > truth.nr ? 0 : min(truth.nr - skip, room) * truth.each;
	const char *want = truth.at + (size ? skip * truth.each : 0);

	if (!EXPECT_EQ(got, skip > truth.nr ? -EFAULT : (s64)size))
		FAIL("flags %#llx, and room for %zu", flags | skip, room);
	if (!was_locked((const char *)seen->buffer, want, size))
		expect_buffer(want, size, room * truth.each);
}

/* The helpers work on the chain that the sample will have. */
static void expect_samples_whole(struct words chain)
{
	for_each_record(each, capture_samples(caller.capture)) {
		ASSERT_EQ(each->sample.callchain.nr, chain.nr);
		ASSERT_MEMEQ(each->sample.callchain.at, chain.at, chain.nr * 8);
	}
}

#define PROGRAMS(name, ...)                                              \
	DIMENSION(name, CHOICE(KERNEL_FAULT),                            \
		  CHOICE(KERNEL_FAULT | WITH_CHAIN), CHOICE(TRACEPOINT), \
		  CHOICE(TRACEPOINT | RAW), ##__VA_ARGS__)

PROGRAMS(storer);
PROGRAMS(program, CHOICE(USER_FAULT | WITH_CHAIN),
	 CHOICE(KPROBE, &need_kprobes),
	 CHOICE(SYSCALL_ENTRY, &need_syscall_tracepoints),
	 CHOICE(UPROBE | SLEEPABLE, &need_uprobes));

/* These take the kernel's stack in another function than a sample does. */
#define STARTS_ELSEWHERE (caller.how & RAW || caller.how == SYSCALL_ENTRY)

static void test_buffers(void)
{
	const u64 halves[] = { 0, USER, USER | IDS };
	const u64 wrong[] = { 0, IDS, USER | IDS, BIT_ULL(10), BIT_ULL(32) };
	const u32 sizes[] = { 12, 32, 40, 8, 8 };
	const struct record *sample;
	u64 first;

	sample = sample_mixed(setting_of(&program), BPF_FUNC_get_stack);
	load_caller(true);
	first = call(USER, sizeof(u64)) > 0 ? seen->buffer[0] : 0;
	for (size_t half = STARTS_ELSEWHERE; half < 3; half++) {
		learn(sample, halves[half], &first);
		const size_t counts[] = { 0, 1, 3, truth.nr, truth.nr + 1 };

		for (size_t i = 0; i < 5 * 5; i++)
			expect_stack(halves[half], counts[i / 5],
				     counts[i % 5]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		EXPECT_ERRNO(call(wrong[i], sizes[i]), EINVAL);
		expect_buffer("", 0, sizes[i]);
	}
	expect_samples_whole(sample->sample.callchain);
	/* Before 6.11, a system call's program has only the user's registers. */
	if (STARTS_ELSEWHERE && has_feature(FEATURE_INHERITED_READ))
		EXPECT_GT(call(0, 64), sizeof(u64));
}

static void test_endless(void)
{
	open_caller(USER_FAULT, BPF_FUNC_get_stack);
	caller.rig->frames[FRAMES - 1].next = caller.rig->loaded[BP];
	learn(sample_chain(caller.rig, 0), USER, NULL);
	load_caller(true);
	for (size_t skip = 0; skip <= BPF_F_SKIP_FIELD_MASK; skip += 63) {
		expect_stack(USER, skip, 2);
		expect_stack(USER, skip, ARRAY_SIZE(seen->buffer));
	}
}

static void expect_stored(int map, u32 id, size_t skip)
{
	char got[MAP_DEPTH * sizeof(struct bpf_stack_build_id)];
	char want[sizeof(got)] = {};

	memcpy(want, truth.at + skip * truth.each,
	       min(truth.nr - skip, MAP_DEPTH) * truth.each);
	ASSERT_OK(bpf_map_lookup_elem(map, &id, memset(got, 1, sizeof(got))));
	if (!was_locked(got, want, sizeof(want)))
		ASSERT_MEMEQ(got, want, MAP_DEPTH * truth.each);
}

/* Stores the stack from each frame on, in a map of two entries, and deletes it. */
static void store_each(int map, u64 half)
{
	const u64 ways[] = { 0, BPF_F_FAST_STACK_CMP, BPF_F_REUSE_STACKID };
	u32 id, next;
	s64 again;

	for (size_t skip = 0, last[2] = {}; skip < truth.nr; skip++) {
		const u64 flags = half | ways[skip % 3];
		const bool reuse = flags & BPF_F_REUSE_STACKID;

		id = call(flags | skip, 0);
		ASSERT_LT(id, 2);
		again = call(flags | skip, 0);
		/* The stacks differ if only one call had the lock, and so the ids. */
		RETRY_IF_FEWER(again != -EEXIST || half != USER ||
				       truth.each == sizeof(u64),
			       1);
		EXPECT_EQ(again, id);
		/* An earlier stack had the same id. */
		if (last[id])
			EXPECT_EQ(call(flags | last[id], 0),
				  reuse ? (s64)id : -EEXIST);
		expect_stored(map, id, last[id] && reuse ? last[id] : skip);
		last[id] = skip;
		EXPECT(!bpf_map_get_next_key(map, NULL, &next) && next == id);
		EXPECT_ERRNO(bpf_map_get_next_key(map, &id, &next), ENOENT);
		ASSERT_OK(bpf_map_delete_elem(map, &id));
		EXPECT_ERRNO(bpf_map_delete_elem(map, &id), ENOENT);
	}
	EXPECT_ERRNO(call(half | truth.nr, 0), EFAULT);
	EXPECT_ERRNO(call(half | IDS, 0), EINVAL);
}

DIMENSION(form, CHOICE(0), CHOICE(IDS));

static void test_maps(void)
{
	const u64 ids = setting_of(&form);
	const struct record *sample;
	u64 first[MAP_DEPTH * 4];
	u32 id;
	int map;

	sample = sample_mixed(setting_of(&storer), BPF_FUNC_get_stackid);
	bpf_map__set_value_size(caller.bpf->maps.stacks,
				MAP_DEPTH * (ids ? 32 : 8));
	bpf_map__set_map_flags(caller.bpf->maps.stacks,
			       ids ? BPF_F_STACK_BUILD_ID : 0);
	load_caller(true);
	map = bpf_map__fd(caller.bpf->maps.stacks);
	id = call(USER, 0);
	ASSERT_OK(bpf_map_lookup_elem(map, &id, first));
	ASSERT_OK(bpf_map_delete_elem(map, &id));
	for (u64 half = STARTS_ELSEWHERE * USER; half <= USER; half += USER) {
		learn(sample, half | ids, &first[ids ? 3 : 0]);
		store_each(map, half);
	}
	expect_samples_whole(sample->sample.callchain);
	EXPECT_ERRNO(bpf_map_lookup_elem(map, &(u32){ 2 }, first), ENOENT);
	EXPECT_ERRNO(bpf_map_delete_elem(map, &(u32){ 2 }), E2BIG);
}

static int put(int map, u32 slot, const struct event *event)
{
	return bpf_map_update_elem(map, &slot, &event->fd, BPF_ANY);
}

DIMENSION(keeping, CHOICE(0), CHOICE(BPF_F_PRESERVE_ELEMS));

static void test_slots(void)
{
	/* This counts a fault before the program's own event does. */
	const struct perf_event_attr attr =
		software_attr(PERF_COUNT_SW_PAGE_FAULTS);
	u32 info[2] = {}, size = sizeof(info), map, other, cpu;
	struct event *older;

	open_caller(USER_FAULT, BPF_FUNC_perf_event_read);
	bpf_map__set_map_flags(caller.bpf->maps.events, setting_of(&keeping));
	load_caller(true);
	older = open_event(&attr, on_task(caller.rig->task->tid));
	map = bpf_map__fd(caller.bpf->maps.events);
	cpu = sched_getcpu();
	MUST(bpf_obj_get_info_by_fd(map, info, &size));
	other = MUST(bpf_map_get_fd_by_id(info[1]));
	MUST(put(other, cpu + 2, older));
	MUST(put(other, cpu, open_event(&attr, on_task(0))));
	MUST(put(map, cpu, older));
	EXPECT_ERRNO(put(map, cpu + 3, older), E2BIG);
	for (u64 i = 0; i < 2; i++) {
		const s64 count = call(i ? cpu + 2 : BPF_F_CURRENT_CPU, 0);

		EXPECT_EQ(count, count_of(older));
	}
	EXPECT_ERRNO(call(cpu + 1, 0), ENOENT);
	EXPECT_ERRNO(call(cpu + 3, 0), E2BIG);
	EXPECT_ERRNO(call(BIT_ULL(32) | cpu, 0), EINVAL);
	/* A descriptor of the map takes along what it put there, and no more. */
	close(other);
	close_event(older);
	EXPECT_EQ(call(cpu + 2, 0) > 0, !!setting_of(&keeping));
	EXPECT_GT(call(cpu, 0), 0);
	EXPECT_OK(bpf_map_delete_elem(map, &cpu));
	EXPECT_ERRNO(call(cpu, 0), ENOENT);
}

DIMENSION(writer, CHOICE(USER_FAULT), CHOICE(TRACEPOINT | RAW),
	  CHOICE(KPROBE, &need_kprobes));
DIMENSION(raw, CHOICE(PERF_SAMPLE_RAW), CHOICE(0));

static void test_output(void)
{
	struct perf_event_attr attr =
		sampling(software_attr(PERF_COUNT_SW_BPF_OUTPUT), 1);
	const struct event *event;
	struct words chain;
	int map;

	open_caller(setting_of(&writer), BPF_FUNC_perf_event_output);
	chain = half_of(sample_chain(caller.rig, 0), true);
	load_caller(true);
	map = bpf_map__fd(caller.bpf->maps.events);
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ADDR |
			    setting_of(&raw);
	event = capture_add(caller.capture, &attr,
			    on_task(caller.rig->task->tid));
	MUST(put(map, sched_getcpu(), event));
	MUST(put(map, sched_getcpu() + 2, caller.event));
	for (u32 i = 0, size = 0; size < 2048; size += size < 13 ? 1 : 1000) {
		const struct record *got;

		ASSERT_OK(call(BPF_F_CURRENT_CPU, size));
		got = ONLY(records_from(capture_samples(caller.capture), i++));
		ASSERT_EQ(got->sample.raw.size,
			  setting_of(&raw) ? (size + 3) / 8 * 8 + 4 : 0);
		EXPECT_MEMEQ(got->sample.raw.data, seen->buffer,
			     min((size_t)size, got->sample.raw.size));
		ASSERT_EQ(half_of(got, true).nr, chain.nr);
		EXPECT_MEMEQ(half_of(got, true).at, chain.at, chain.nr * 8);
		EXPECT_EQ(got->sample.addr, 0);
	}
	EXPECT_ERRNO(call(sched_getcpu() + 1, 8), ENOENT);
	EXPECT_ERRNO(call(sched_getcpu() + 2, 8), EINVAL);
	EXPECT_ERRNO(call(sched_getcpu() + 3, 8), E2BIG);
	EXPECT_ERRNO(call(BIT_ULL(32) | BPF_F_CURRENT_CPU, 8), EINVAL);
	MUST(try_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	EXPECT_ERRNO(call(BPF_F_CURRENT_CPU, 8), ENOSPC);
	disable_event(event);
	EXPECT_ERRNO(call(BPF_F_CURRENT_CPU, 8), EOPNOTSUPP);
}

static void test_context(void)
{
	/* In the order of struct pt_regs, up to orig_ax. */
	const int regs[] = { 23, 22, 21, 20, BP, BX, R11, 18,
			     17, 16, AX, CX, DX, SI, DI };
	struct reading before, after;

	open_caller(USER_FAULT, BPF_FUNC_perf_prog_read_value);
	load_caller(true);
	before = fresh_reading_of(caller.event);
	ASSERT_OK(call(0, sizeof(struct bpf_perf_event_value)));
	after = fresh_reading_of(caller.event);
	EXPECT_EQ(seen->buffer[0], after.members[0].value);
	EXPECT_BETWEEN(seen->buffer[1], before.time_enabled,
		       after.time_enabled);
	EXPECT_EQ(seen->buffer[2], seen->buffer[1]);
	EXPECT_ERRNO(call(0, 25), EINVAL);
	expect_buffer("", 0, 25);
	/* The event has no branch records. */
	EXPECT_LT((s64)seen->context[29], 0);
	for (size_t i = 0; i < ARRAY_SIZE(regs); i++)
		EXPECT_EQ(seen->context[i], caller.rig->seen[regs[i]]);
	/* The period and the address, four times. */
	for (size_t i = 21; i < 29; i++)
		EXPECT_EQ(seen->context[i], i % 2 ? 1 : caller.rig->page);
}

DIMENSION(linked, CHOICE(USER_FAULT), CHOICE(TRACEPOINT),
	  CHOICE(UPROBE, &need_uprobes), CHOICE(KPROBE, &need_kprobes),
	  CHOICE(KRETPROBE, &need_kprobes));

/* Its kind in a link's info, a query and fdinfo; the cookie's word; its name. */
static const struct {
	u32 link, query, cookie;
	const char *word, *name;
} kinds[] = {
	[USER_FAULT] = { 6, 0, 5, "event", NULL },
	[TRACEPOINT] = { 5, 1, 5, "tracepoint", "task_rename" },
	[KPROBE] = { 3, 2, 7, "kprobe", "__x64_sys_flock" },
	[KRETPROBE] = { 4, 3, 7, "kretprobe", "__x64_sys_flock" },
	[UPROBE] = { 1, 4, 5, "uprobe", "/proc/self/fd/" },
};

static void test_links(void)
{
	LIBBPF_OPTS(bpf_link_create_opts, opts,
		    .perf_event.bpf_cookie = COOKIE);
	const typeof(*kinds) kind = kinds[setting_of(&linked)];
	char name[64] = "", twin[64] = "";
	/* The headers of 6.1 lack this part of struct bpf_link_info. */
	u64 info[8] = { [3] = (uintptr_t)twin, sizeof(twin) }, offset, address;
	u32 size = sizeof(info), len = sizeof(name), id, type;
	struct strbuf *text = case_strbuf();
	int link, err;

	open_caller(setting_of(&linked), BPF_FUNC_get_attach_cookie);
	load_caller(false);
	link = defer_close(
		MUST(bpf_link_create(bpf_program__fd(caller.program),
				     caller.event->fd, BPF_PERF_EVENT, &opts)));
	/* A neighbour that has no program takes none along as it closes. */
	MUST(try_open_event(&caller.event->attr, on_task(0)));
	EXPECT_EQ(call(0, 0), COOKIE);
	if (caller.rig->site == UPROBE)
		EXPECT_EQ(seen->context[0], (uintptr_t)site_function);
	MUST(file_read(AT_FDCWD, case_printf("/proc/self/fdinfo/%d", link),
		       text));
	if (abi_reaches(ABI_6_19))
		EXPECT_CONTAINS(text->data, case_printf("%s\ncookie:\t%llu\n",
							kind.word, COOKIE));
	ASSERT_OK(bpf_obj_get_info_by_fd(link, info, &size));
	EXPECT_EQ(info[2], kind.link);
	EXPECT_EQ(info[kind.cookie], COOKIE);
	if (!kind.name) {
		EXPECT(info[3] == caller.event->attr.config &&
		       (u32)info[4] == PERF_TYPE_SOFTWARE);
		return;
	}
	EXPECT_MEMEQ(twin, kind.name, strlen(kind.name));
	EXPECT_EQ((u32)info[4], strlen(twin) + 1);
	for (u32 room = strlen(twin); room <= strlen(twin) + 1; room++) {
		len = room;
		err = bpf_task_fd_query(getpid(), caller.event->fd, 0, name,
					&len, &id, &type, &offset, &address);
		EXPECT_EQ(err, room > strlen(twin) ? 0 : -ENOSPC);
		EXPECT_STREQ(name, case_printf("%.*s", room - 1, twin));
		EXPECT(len == strlen(twin) && id == program_id(caller.program));
		EXPECT(type == kind.query && offset == info[4] >> 32);
		EXPECT_EQ(address, info[5] == COOKIE ? 0 : info[5]);
	}
}

static void test_function_ip(void)
{
	struct perf_event_attr attr = site_attr(KPROBE);

	open_caller(KPROBE, BPF_FUNC_get_attach_cookie);
	load_caller(true);
	call(0, 0);
	EXPECT_EQ(seen->context[0], kernel_address_of(kinds[KPROBE].name));
	close_event(caller.event);

	/* The first instruction that is surely past the entry and its ENDBR. */
	attr.probe_offset = 5;
	while (attr.probe_offset < 32 && try_open_event(&attr, on_task(0)))
		attr.probe_offset++;
	MUST(try_set_bpf(open_event(&attr, on_task(0)), caller.program));
	call(0, 0);
	EXPECT_EQ(seen->context[0], 0);
}

/* A program that copies a word of struct pt_regs, in place or to its stack; or -errno. */
static int load_access(short word, bool writes, u32 flags)
{
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .prog_flags = flags);
	const struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, 2, 1, word * 8, 0 },
		{ BPF_STX | BPF_MEM | BPF_DW, writes ? 1 : BPF_REG_10, 2,
		  writes ? word * 8 : -8, 0 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	const int fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "GPL", code,
				     ARRAY_SIZE(code), &opts);

	return fd < 0 ? fd : defer_close(fd);
}

static void test_guarded(void)
{
	const short words[] = { 15, 17, 18, 20 }; /* orig_ax, cs, flags, ss */

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		EXPECT_GE(load_access(words[i], false, 0), 0);
		EXPECT_ERRNO(load_access(words[i], true, 0), EACCES);
	}
}

/* A kernel that has no programs of these kinds refuses to load them. */
static void test_not_in_kernel(void)
{
	const struct perf_event_attr attr = site_attr(KPROBE);
	const struct event *event = open_event(&attr, on_task(0));
	const int programs[] = { load_access(0, true, 0),
				 load_access(0, false, BPF_F_SLEEPABLE) };

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		if (programs[i] >= 0 || abi_reaches(ABI_6_19))
			EXPECT_ERRNO(try_ioctl(event, PERF_EVENT_IOC_SET_BPF,
					       MUST(programs[i])),
				     EINVAL);
	}
	EXPECT_OK(try_ioctl(event, PERF_EVENT_IOC_SET_BPF,
			    MUST(load_access(0, false, 0))));
}

static void probe_link_info(void)
{
	if (!has_feature(FEATURE_INHERITED_READ))
		skip("the kernel does not describe a perf link in full");
}

static const struct need need_link_info = {
	.name = "bpf_link_info",
	.summary = "the name and cookie of a perf link",
	.remedy = "Linux 6.12 or later",
	.implies = &need_bpf_ids,
	.probe = probe_link_info,
};

static const struct test_case cases[] = {
	CASE(1, buffers,
	     "BPF gets a sample's stack for each skip, size and flag",
	     NEEDS_CALLER(&need_dynamic_events), ACROSS(&program), RIG_PROBES,
	     .faults = "helper:get_stack"),
	CASE(2, endless,
	     "Frames that BPF skips count towards the highest depth",
	     NEEDS_CALLER(), .faults = "helper:get_stack"),
	CASE(3, maps, "A stack map keeps each stack, and replaces one if told",
	     NEEDS_CALLER(&need_tracepoints), ACROSS(&storer, &form),
	     .tracepoints = "task/task_rename", .faults = "bpf:reverse-stacks"),
	CASE(4, slots,
	     "An array holds each event until it is deleted or closed",
	     NEEDS_CALLER(&need_bpf_ids), ACROSS(&keeping),
	     .faults = "helper:perf_event_read"),
	CASE(5, output,
	     "BPF output of any size is a sample of where it was made",
	     NEEDS_CALLER(&need_dynamic_events), ACROSS(&writer, &raw),
	     RIG_PROBES, .faults = "alter:sample.raw"),
	CASE(6, context,
	     "A sampler's program sees its registers, count and times",
	     NEEDS_CALLER(), .faults = "helper:perf_prog_read_value"),
	CASE(7, links, "A program, its link and a query agree on where it is",
	     NEEDS_CALLER(&need_dynamic_events, &need_link_info),
	     ACROSS(&linked), RIG_PROBES, .faults = "helper:get_attach_cookie"),
	CASE(8, function_ip,
	     "A kprobe's program gets its function's address only at the entry",
	     NEEDS_CALLER(&need_kprobes, &need_kallsyms, &need_link_info),
	     .faults = "helper:get_func_ip", .features = "kprobe"),
	CASE(9, guarded,
	     "A probe's program may not write flags, segments or the call number",
	     NEEDS(&need_bpf, &need_rig), .faults = "errno:EACCES"),
	CASE(10, not_in_kernel,
	     "A kprobe takes no program that sleeps or writes registers",
	     NEEDS(&need_bpf, &need_rig, &need_kprobes),
	     .faults = "ioctl:SET_BPF", .features = "kprobe"),
};

SUITE(80, bpf_calls, "Call the helpers and queries of BPF", cases,
      .kernel_files = "kernel/trace/bpf_trace.c kernel/bpf/arraymap.c "
		      "kernel/bpf/stackmap.c kernel/bpf/syscall.c",
      .features = "bpf callchain");

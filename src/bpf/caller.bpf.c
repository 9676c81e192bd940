// SPDX-License-Identifier: GPL-2.0-only
/* Calls one helper at each hit of a watched task, with the case's arguments. */
#include <linux/bpf_perf_event.h>

#include "bpf/watch.h"

char LICENSE[] SEC("license") = "GPL";

/* The verifier sees only the call of this one. */
const volatile int helper;

__u64 flags;
__u32 size;
__s64 result;
__u64 runs;
__u64 buffer[256];
__u64 context[128];

struct {
	__uint(type, BPF_MAP_TYPE_STACK_TRACE);
	__uint(max_entries, 2);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
} stacks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} events SEC(".maps");

/* clang-format off */
#define COPY(to, from, nr)							\
	do {									\
		_Pragma("unroll")						\
		for (int i = 0; i < (nr); i++)					\
			(to)[i] = ((const volatile typeof(*(to)) *)(from))[i];	\
	} while (0)
/* clang-format on */

static __always_inline long call(void *ctx, __u64 bytes)
{
	/* Keeps the compiler from checking a copy of it. */
	barrier_var(bytes);
	if (bytes > sizeof(buffer))
		return -1;
	if (helper == BPF_FUNC_get_stack)
		return bpf_get_stack(ctx, buffer, bytes, flags);
	if (helper == BPF_FUNC_get_stackid)
		return bpf_get_stackid(ctx, &stacks, flags);
	if (helper == BPF_FUNC_perf_event_output)
		return bpf_perf_event_output(ctx, &events, flags, buffer,
					     bytes);
	if (helper == BPF_FUNC_perf_event_read)
		return (long)bpf_perf_event_read(&events, flags);
	if (helper == BPF_FUNC_get_attach_cookie)
		return (long)bpf_get_attach_cookie(ctx);
	if (helper == BPF_FUNC_perf_prog_read_value)
		return bpf_perf_prog_read_value(ctx, (void *)buffer,
						(bytes - 1) % 64 + 1);
	return 0;
}

static __always_inline int attend(void *ctx)
{
	if (watched_place() >= 0) {
		result = call(ctx, size);
		runs++;
	}
	return 1;
}

/* The period and the address are also read in parts of each size. */
SEC("perf_event")
int on_sample(struct bpf_perf_event_data *ctx)
{
	COPY(context, ctx, sizeof(*ctx) / 8);
	COPY((__u32 *)&context[23], &ctx->sample_period, 4);
	COPY((__u16 *)&context[25], &ctx->sample_period, 8);
	COPY((__u8 *)&context[27], &ctx->sample_period, 16);
	context[29] = bpf_read_branch_records(ctx, 0, 0,
					      BPF_F_GET_BRANCH_RECORDS_SIZE);
	return attend(ctx);
}

SEC("kprobe")
int on_probe(void *ctx)
{
	if (helper == BPF_FUNC_get_attach_cookie && watched_place() >= 0)
		context[0] = bpf_get_func_ip(ctx);
	return attend(ctx);
}

SEC("tracepoint")
int on_tracepoint(void *ctx)
{
	return attend(ctx);
}

SEC("raw_tp/task_rename")
int on_raw(void *ctx)
{
	return attend(ctx);
}

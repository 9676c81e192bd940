// SPDX-License-Identifier: GPL-2.0-only
/* Kernel warnings: where they start and end, and whose they are. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/unit.h"
#include "run/judge/splat.h"
#include "util/alloc.h"

#define END_TRACE "---[ end trace 0000000000000000 ]---"

static void say(struct splats *splats, const char *line)
{
	char *record = xasprintf("4,100,200,-;%s", line);

	splats_add_record(splats, record);
	free(record);
}

static void our_code_is_blamed(void **state UNUSED)
{
	static const char *const lines[] = {
		"WARNING: CPU: 0 PID: 1 at kernel/events/core.c:2 list_del_event+0x1/0x2",
		"WARNING: arch/x86/events/core.c:1 at x86_start+0x1/0x2, CPU#0: a/1",
		"kernel BUG at kernel/trace/ring_buffer.c:7!",
		"RIP: 0010:__perf_event_overflow+0x1/0x2",
		"pc : armpmu_start+0x1/0x2",
		" __do_sys_perf_event_open+0x1/0x2",
		" __sys_bpf+0x1/0x2",
		" handle_uprobe.isra.0+0x1/0x2",
		" trace_event_buffer_commit+0x1/0x2",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		if (!warning_blames_us(lines[i]))
			fail_msg("not blamed: %s", lines[i]);
	}
}

static void bystanders_are_not(void **state UNUSED)
{
	static const char *const lines[] = {
		"WARNING: CPU: 0 PID: 1 at fs/ext4/inode.c:2 ext4_write+0x1/0x2",
		"CPU: 1 PID: 7 Comm: perf-runner Not tainted 6.12.0-bpf #1",
		"Modules linked in: bpf_preload intel_pmu perf",
		" ? perf_event_task_tick+0x1/0x2",
		" generic_perform_write+0x1/0x2",
		" syscall_trace_enter+0x1/0x2",
		" show_trace_log_lvl+0x1/0x2",
		"Workqueue: events work_fn",
		"+0x",
		"",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		if (warning_blames_us(lines[i]))
			fail_msg("blamed: %s", lines[i]);
	}
}

static void warnings_are_told_apart(void **state UNUSED)
{
	struct splats splats = {};

	say(&splats, "perf: interrupt took too long (2501 > 2500)");
	say(&splats, "WARNING: CPU: 0 PID: 1 at mm/slub.c:1 kfree+0x1/0x2");
	say(&splats, "Code: 48 c7 c7 00 5a 10 83");
	say(&splats, END_TRACE);
	say(&splats, " perf_mmap+0x1/0x2");
	say(&splats, "BUG: kernel NULL pointer dereference, address: 0");
	say(&splats, "Oops: 0000 [#1] SMP");
	say(&splats, "Call Trace:");
	say(&splats, " perf_mmap+0x1/0x2");
	say(&splats, "BUG: scheduling while atomic: a/1/0x2");
	splats_end(&splats);

	assert_int_equal(splats.nr, 3);
	assert_string_equal(
		splats.warnings[0].text.data,
		"WARNING: CPU: 0 PID: 1 at mm/slub.c:1 kfree+0x1/0x2\n" END_TRACE
		"\n");
	assert_false(splats.warnings[0].fails_run);
	assert_true(splats.warnings[1].fails_run);
	assert_false(splats.warnings[2].fails_run);
	splats_release(&splats);
}

static void the_message_of_a_warning_is_kept(void **state UNUSED)
{
	struct splats splats = {};

	say(&splats, "WARNING: a line with no trace after it");
	say(&splats, "------------[ cut here ]------------");
	say(&splats, "buffer not large enough");
	say(&splats, "WARNING: CPU: 0 PID: 1 at kernel/trace/trace.c:1");
	splats_end(&splats);
	assert_int_equal(splats.nr, 2);
	assert_non_null(strstr(splats.warnings[1].text.data, "large enough"));
	assert_true(splats.warnings[1].fails_run);
	splats_release(&splats);
}

static void blame_is_found_past_what_is_shown(void **state UNUSED)
{
	struct splats splats = {};

	say(&splats, "WARNING: possible circular locking dependency detected");
	for (int i = 0; i < 2 * SPLAT_LINES_MAX; i++)
		say(&splats, " lock_acquire+0x1/0x2");
	say(&splats, " perf_mmap+0x1/0x2");
	splats_end(&splats);
	assert_true(splats.warnings[0].fails_run);
	assert_non_null(strstr(splats.warnings[0].text.data, "perf_mmap"));
	splats_release(&splats);
}

static void only_the_kernel_is_heard(void **state UNUSED)
{
	struct splats splats = {};

	splats_add_record(&splats, "12,1,2,-;WARNING: perf_mmap+0x1/0x2");
	splats_add_record(&splats, " DEVICE=a;WARNING: perf_mmap+0x1/0x2");
	splats_add_record(&splats, "");
	assert_int_equal(splats.nr, 0);
}

static void a_storm_is_bounded_and_hides_nothing(void **state UNUSED)
{
	struct splats splats = {};
	char line[64];

	for (int i = 0; i < 1000; i++) {
		snprintf(line, sizeof(line), "WARNING: at %s_%d+0x1/0x2",
			 i >= 500 ? "perf" : "ext4", i < 900 ? i % 50 : 99);
		say(&splats, line);
		for (int j = 0; j < 2 * SPLAT_LINES_MAX; j++)
			say(&splats, "x");
	}
	assert_int_equal(splats.nr, FOREIGN_SPLATS_MAX + 51);
	assert_true(splats.warnings[splats.nr - 1].fails_run);
	assert_in_range(splats.warnings[0].text.len, 200, 250);
	splats_release(&splats);
}

static void each_form_has_a_signature(void **state UNUSED)
{
	static const char *const rows[][2] = {
		{ "WARNING: CPU: 0 PID: 1 at kernel/events/core.c:2 list_del_event.isra.0+0x1/0x2",
		  "warning: WARNING in list_del_event" },
		{ "WARNING: kernel/events/core.c:9 at list_del_event+0x7/0x9, CPU#1: a/5",
		  "warning: WARNING in list_del_event" },
		{ "WARNING: lib/refcount.c:28 at refcount_warn_saturate+0x1/0x2",
		  "warning: WARNING in perf_mmap" },
		{ "BUG: KASAN: slab-use-after-free in list_add+0x1/0x2",
		  "sanitizer: BUG KASAN slab-use-after-free in perf_mmap" },
		{ "watchdog: Watchdog detected hard LOCKUP on cpu 3",
		  "lockup: hard lockup in perf_mmap" },
		{ "watchdog: CPU1: Watchdog detected hard LOCKUP on cpu 0",
		  "lockup: hard lockup in perf_mmap" },
		{ "watchdog: CPU 2 self-detected hard LOCKUP @ spin+0x1/0x2",
		  "lockup: hard lockup in perf_mmap" },
		{ "INFO: task runner:12 blocked for more than 120 seconds.",
		  "lockup: hung task in perf_mmap" },
		{ "BUG kmalloc-64 (Tainted: G    B  ): Poison overwritten",
		  "slab: corrupt slab in perf_mmap" },
		{ "Uhhuh. NMI received for unknown reason 2d on CPU 0.",
		  "nmi: unknown NMI in perf_mmap" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct splats splats = {};

		say(&splats, rows[i][0]);
		say(&splats, " ? perf_poll+0x1/0x2");
		say(&splats, " perf_mmap+0x1/0x2");
		splats_end(&splats);
		assert_int_equal(splats.nr, 1);
		assert_string_equal(splats.warnings[0].signature.data,
				    rows[i][1]);
		assert_true(splats.warnings[0].fails_run);
		splats_release(&splats);
	}
}

static void an_unknown_nmi_fails_the_run(void **state UNUSED)
{
	struct splats splats = {};

	say(&splats, "Uhhuh. NMI received for unknown reason 2d on CPU 0.");
	say(&splats, "Dazed and confused, but trying to continue");
	assert_true(splats.warnings[0].fails_run);
	splats_release(&splats);
}

static void new_taint_is_named(void **state UNUSED)
{
	struct splats splats = {};

	splats_add_taint(&splats, 4096, 4096);
	assert_int_equal(splats.nr, 0);
	splats_add_taint(&splats, 4096, 4096 + 512 + 128);
	assert_string_equal(
		splats.warnings[0].text.data,
		"new taint DW, kernel.tainted went from 4096 to 4736\n");
	splats_release(&splats);
}

static void an_overflow_is_reported(void **state UNUSED)
{
	struct splats splats = {};

	say(&splats, "WARNING: at mm/slub.c:1");
	splats_add_overrun(&splats);
	say(&splats, " perf_mmap+0x1/0x2");
	assert_int_equal(splats.nr, 2);
	assert_non_null(strstr(splats.warnings[1].text.data, "overflowed"));
	assert_false(splats.warnings[1].fails_run);
	splats_release(&splats);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(our_code_is_blamed),
		cmocka_unit_test(bystanders_are_not),
		cmocka_unit_test(warnings_are_told_apart),
		cmocka_unit_test(the_message_of_a_warning_is_kept),
		cmocka_unit_test(blame_is_found_past_what_is_shown),
		cmocka_unit_test(only_the_kernel_is_heard),
		cmocka_unit_test(a_storm_is_bounded_and_hides_nothing),
		cmocka_unit_test(each_form_has_a_signature),
		cmocka_unit_test(an_unknown_nmi_fails_the_run),
		cmocka_unit_test(new_taint_is_named),
		cmocka_unit_test(an_overflow_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "explore/model/attrs.h"
#include "explore/model/model.h"
#include "explore/model/stand_alone.h"
#include "explore/model/steps_file.h"
#include "util/embed.h"

/*
 * What comes before the steps. "//if WORD..." keeps the lines up to its "//end"
 * only if the rest of the program has one of those words.
 */
EMBED_TEXT(prelude, "src/explore/model/stand_alone.in");

/* "$" and a letter stand for an argument, and "$N" for the step's number. */
static const char arg_letters[NR_ARGS + 1] = "etgcskliph";
static const char *const calls[NR_OPS] = {
	[OP_CLOSE] = "close(fd[$e])",
	[OP_READ] = "read(fd[$e], got[$N], $Z)",
	[OP_ENABLE] = "ioctl(fd[$e], PERF_EVENT_IOC_ENABLE, $G)",
	[OP_DISABLE] = "ioctl(fd[$e], PERF_EVENT_IOC_DISABLE, $G)",
	[OP_RESET] = "ioctl(fd[$e], PERF_EVENT_IOC_RESET, $G)",
	[OP_REFRESH] = "ioctl(fd[$e], PERF_EVENT_IOC_REFRESH, $h)",
	[OP_PERIOD] = "ioctl(fd[$e], PERF_EVENT_IOC_PERIOD, &(__u64){ $V })",
	[OP_FILTER] = "ioctl(fd[$e], PERF_EVENT_IOC_SET_FILTER, \"count & 1\")",
	[OP_MODIFY] = "modify($e, WATCHED_WORD($W), $D, $P)",
	[OP_SET_BPF] = "ioctl(fd[$e], PERF_EVENT_IOC_SET_BPF, $B)",
	[OP_QUERY_BPF] =
		"ioctl(fd[$e], PERF_EVENT_IOC_QUERY_BPF, (__u32[2]){ 0 })",
	[OP_ENABLE_ALL] = "prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0)",
	[OP_DISABLE_ALL] = "prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0)",
	[OP_MAP] = "map_ring($e, $R)",
	[OP_UNMAP] = "munmap(ring[$e], 2 * page)",
	[OP_REDIRECT] = "ioctl(fd[$e], PERF_EVENT_IOC_SET_OUTPUT, $I)",
	[OP_PAUSE] = "ioctl(fd[$e], PERF_EVENT_IOC_PAUSE_OUTPUT, 1)",
	[OP_RESUME] = "ioctl(fd[$e], PERF_EVENT_IOC_PAUSE_OUTPUT, 0)",
	[OP_DRAIN] = "drain($e)",
	[OP_POLL] = "poll_once($e)",
	[OP_SIGNALS] = "take_signals()",
	[OP_WORK] = "order($t, $S, $h)",
	[OP_FORK] = "start($t, FORK, $k)",
	[OP_THREAD] = "start($t, THREAD, $k)",
	[OP_EXEC] = "order($t, EXEC, 0)",
	[OP_EXIT] = "end_task($t)",
	[OP_MOVE] = "pin(tid[$t], cpu[$c])",
	[OP_ENTER] = "enter_cgroup($t, $g)",
	[OP_SPIN] = "spin($t)",
	[OP_BLOCK] = "order($t, BLOCK, 0)",
	[OP_RENAME] = "order($t, RENAME, 0)",
	[OP_MAP_CODE] = "order($t, MAP_CODE, 0)",
	[OP_MAP_DATA] = "order($t, MAP_DATA, 0)",
};

static const char *const works[NR_COUNTED] = {
	[COUNTS_FAULTS] = "FAULT",	[COUNTS_TRACEPOINT] = "WRITE",
	[COUNTS_TEST_PMU] = "PMU_WORK", [COUNTS_UPROBE] = "CALL",
	[COUNTS_WORD0] = "STORE0",	[COUNTS_WORD1] = "STORE1",
	[COUNTS_WORD2] = "STORE2",	[COUNTS_UPROBE_PMU] = "CALL",
	[COUNTS_KPROBE_PMU] = "UMASK",
};

static void print_index(struct strbuf *out, const char *array, int index)
{
	if (index == NONE)
		strbuf_addf(out, "-1");
	else
		strbuf_addf(out, "%s[%d]", array, index);
}

static void print_field(const struct model *model, const struct step *step,
			char letter, struct strbuf *out)
{
	const bool missized = step->flags & TRAIT(MISSIZED);
	const char *arg = strchr(arg_letters, letter);

	if (arg)
		strbuf_addf(out, "%d", max(step->args[arg - arg_letters], 0));
	else if (letter == 'N')
		strbuf_addf(out, "%d", model->now + 1);
	else if (letter == 'Z')
		strbuf_addf(out, "%s", missized ? "4" : "sizeof(*got)");
	else if (letter == 'R')
		strbuf_addf(out, "%d", missized ? 3 : 1);
	else if (letter == 'G')
		strbuf_addf(out, "%s",
			    step->flags ? "PERF_IOC_FLAG_GROUP" : "0");
	else if (letter == 'D')
		strbuf_addf(out, "%d", !!step->flags);
	else if (letter == 'W')
		strbuf_addf(out, "%d", step->counted - COUNTS_WORD0);
	else if (letter == 'P')
		strbuf_addf(out, "%d",
			    max(model->events[step->event].made.period, 0));
	else if (letter == 'S')
		strbuf_addf(out, "%s%s", step->flags ? "KERNEL_" : "",
			    works[step->counted]);
	else if (letter == 'V')
		strbuf_addf(out, "%lld",
			    missized ? TOO_FREQUENT : max(step->period, 0));
	else if (letter == 'B' && step->flags)
		strbuf_addf(out, "dropper(BPF_PROG_TYPE_%s)",
			    is_probe(model->events[step->event].made.counted) ?
				    "KPROBE" :
				    "PERF_EVENT");
	else
		print_index(out, "fd", step->into);
}

static void print_open(const struct step *step, struct strbuf *out)
{
	strbuf_addf(out, "OPEN(%d, ", step->event);
	if (step->cgroup != NONE)
		print_index(out, "cgroup", step->cgroup);
	else
		print_index(out, "tid", step->task);
	strbuf_addf(out, ", ");
	print_index(out, "cpu", step->cpu);
	strbuf_addf(out, ", ");
	print_index(out, "fd", step->leader);
	strbuf_addf(out, ", %s",
		    step->cgroup != NONE ? "PERF_FLAG_PID_CGROUP" : "0");
	step_attr_print(step, out);
	strbuf_addf(out, ")");
}

static void print_call(const struct model *model, const struct step *step,
		       struct strbuf *out)
{
	if (step->op == OP_OPEN) {
		print_open(step, out);
		return;
	}
	for (const char *at = calls[step->op]; *at; at++) {
		if (*at == '$')
			print_field(model, step, *++at, out);
		else
			strbuf_add(out, at, 1);
	}
}

static bool counts_faults(const struct sequence *sequence)
{
	for (size_t i = 0; i < sequence->nr; i++) {
		if (sequence->steps[i].counted == COUNTS_FAULTS)
			return true;
	}
	return false;
}

static void print_warming(const struct model *model, struct strbuf *out)
{
	for (int task = 0; task < TASKS_MAX; task++) {
		if (model->tasks[task].alive)
			strbuf_addf(
				out,
				"\torder(%d, FAULT, 1); /* faults its code in */\n",
				task);
	}
}

static void print_steps(const struct sequence *sequence, struct strbuf *out)
{
	const bool warms = counts_faults(sequence);
	struct model model;

	model_init(&model, 0, false);
	if (warms)
		print_warming(&model, out);
	for (size_t i = 0; i < sequence->nr; i++) {
		const struct step *step = &sequence->steps[i];
		const bool last = i + 1 == sequence->nr;
		const bool must = !last && step->op < OP_WORK &&
				  step->op != OP_READ &&
				  !refusal_of(&model, step);

		strbuf_addf(out, "\n\t/* ");
		step_print(step, out);
		strbuf_addf(out, " */\n\t");
		if (step->op == OP_CLOSE &&
		    model.events[step->event].mapping.mapped)
			strbuf_addf(out, "munmap(ring[%d], 2 * page);\n\t",
				    step->event);
		strbuf_addf(out, "%s",
			    last ? "result = " :
			    must ? "MUST(" :
				   "");
		print_call(&model, step, out);
		strbuf_addf(out, "%s;\n", must ? ")" : "");
		if (must && step->op == OP_OPEN && step->flags & TRAIT(ASYNC))
			strbuf_addf(out, "\task_for_signals(%d);\n",
				    step->event);
		if (must && opens_cpu_wide(step) &&
		    step->counted == COUNTS_TRACEPOINT)
			strbuf_addf(out, "\tignore_strangers(%d);\n",
				    step->event);
		model_assume(&model, step);
		if (warms && step->op >= OP_FORK && step->op <= OP_EXEC)
			print_warming(&model, out);
	}
}

static void print_verdict(const struct mismatch *mismatch, struct strbuf *out)
{
	const struct range expected = mismatch->expected;

	if (mismatch->breakdown[0]) {
		strbuf_addf(out, "\treturn result < 0;\n}\n");
		return;
	}
	strbuf_addf(out, "\treturn verdict(\"%s\", %s, %lld, ", mismatch->what,
		    mismatch->expression, expected.low);
	if (expected.high == UNBOUNDED)
		strbuf_addf(out, "LLONG_MAX);\n}\n");
	else
		strbuf_addf(out, "%lld);\n}\n", expected.high);
}

static bool uses_any(const char *words, size_t len, const struct strbuf *steps)
{
	for (size_t at = 0, size; at < len; at += size + 1) {
		size = strcspn(words + at, " \n");
		if (memmem(steps->data, steps->len, words + at, size))
			return true;
	}
	return false;
}

static void print_prelude(const struct strbuf *steps, struct strbuf *out)
{
	static const char begin[] = "//if ", end[] = "//end";
	bool wanted = true;
	size_t len;

	for (const char *line = prelude; *line; line += len + 1) {
		len = strcspn(line, "\n");
		if (!strncmp(line, begin, strlen(begin)))
			wanted = uses_any(line + strlen(begin),
					  len - strlen(begin), steps);
		else if (!strncmp(line, end, strlen(end)))
			wanted = true;
		else if (wanted && strncmp(line, "//", 2) != 0)
			strbuf_add(out, line, len + 1);
	}
}

void stand_alone_print(const struct sequence *sequence,
		       const struct mismatch *mismatch, struct strbuf *out)
{
	struct strbuf steps = {}, reason = {};

	print_steps(sequence, &steps);
	print_verdict(mismatch, &steps);
	mismatch_describe(mismatch, &reason);
	/* A breakdown can quote a path, which must not end the comment. */
	for (char *at = reason.data; (at = strstr(at, "*/"));)
		*at = '.';
	strbuf_addf(
		out,
		"// SPDX-License-Identifier: GPL-2.0-only\n"
		"/*\n"
		" * Found by perf-runner: %s.\n"
		" * It exits with 1 if the kernel has the bug, 0 if not, and 2 if it cannot tell.\n"
		" */\n",
		reason.data);
	print_prelude(&steps, out);
	strbuf_add(out, steps.data, steps.len);
	strbuf_release(&reason);
	strbuf_release(&steps);
}

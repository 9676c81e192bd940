// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/mman.h>

#include "explore/model/fields.h"

/* Of the body. */
#define NTH_WORD(nth) (BODY_AT + (nth) * sizeof(u64))

static u64 word_at(const struct taken *taken, size_t at)
{
	return *(const u64 *)((const char *)taken->header + at);
}

static int task_of(const struct answer *answer, u32 tid)
{
	int task = TASKS_MAX - 1;

	while (task >= 0 && (u32)answer->tids[task] != tid)
		task--;
	return task;
}

static void judge_task(const struct judging *judging, const char *what,
		       const struct taken *taken, size_t at, int task)
{
	const u32 *tid = (const void *)((const char *)taken->header + at);

	judge_value(judging, what, task_of(judging->answer, *tid),
		    exactly(task), "task_at(%d, %zu)", taken->nth, at);
}

static void judge_word(const struct judging *judging, const char *what,
		       const struct taken *taken, size_t at,
		       struct range expected)
{
	judge_value(judging, what, word_at(taken, at), expected,
		    "word_at(%d, %zu)", taken->nth, at);
}

/* FORK and EXIT have the parent's ids between those of their subject. */
static void judge_subject(const struct judging *judging,
			  const struct taken *taken, const struct due *due)
{
	const struct model_task *tasks = judging->model->tasks;
	const bool of_life = due->type == PERF_RECORD_FORK ||
			     due->type == PERF_RECORD_EXIT;
	const size_t id = sizeof(u32);

	judge_task(judging, "pid in a record, task", taken, BODY_AT,
		   tasks[due->subject].process);
	judge_task(judging, "tid in a record, task", taken,
		   BODY_AT + (of_life ? 2 * id : id), due->subject);
	if (due->type == PERF_RECORD_EXIT)
		judge_task(judging, "ppid, task", taken, BODY_AT + id,
			   due->parent);
	if (due->type != PERF_RECORD_FORK)
		return;
	judge_task(judging, "ppid, task", taken, BODY_AT + id,
		   tasks[due->task].process);
	judge_task(judging, "ptid, task", taken, BODY_AT + 3 * id, due->task);
}

static void judge_text(const struct judging *judging, const char *what,
		       const struct taken *taken, size_t at, const char *text)
{
	judge_value(judging, what,
		    !strncmp((const char *)taken->header + at, text,
			     sizeof(u64)),
		    exactly(1), "!strncmp((char *)record[%d] + %zu, \"%s\", 8)",
		    taken->nth, at, text);
}

static void judge_id(const struct judging *judging, const char *what,
		     const struct taken *taken, size_t at)
{
	judge_value(judging, what, word_at(taken, at) == taken->by->id,
		    exactly(1), "word_at(%d, %zu) == by(%d)->id", taken->nth,
		    at, taken->nth);
}

static void judge_misc(const struct judging *judging, const char *what,
		       const struct taken *taken, u16 mask, u16 bits)
{
	judge_value(judging, what, taken->header->misc & mask, exactly(bits),
		    "record[%d]->misc & %#x", taken->nth, mask);
}

static void judge_mapping(const struct judging *judging,
			  const struct taken *taken)
{
	const size_t page = judging->model->ring_size;
	const size_t path_at = sample_id_at(taken->header) - CODE_PATH_SIZE;
	const size_t prot_at = path_at - 2 * sizeof(u32);
	const u32 *prot = (const void *)((const char *)taken->header + prot_at);

	judge_word(judging, "mapped length", taken, NTH_WORD(2),
		   exactly(CODE_PAGES * page));
	judge_word(judging, "mapped offset", taken, NTH_WORD(3),
		   exactly(CODE_FROM_PAGE * page));
	judge_text(judging, "right path", taken, path_at, CODE_PATH_START);
	judge_misc(judging, "mark of data", taken, PERF_RECORD_MISC_MMAP_DATA,
		   0);
	if (taken->header->type == PERF_RECORD_MMAP)
		return;
	judge_word(judging, "inode", taken, NTH_WORD(5), at_least(1));
	judge_value(judging, "protection", prot[0],
		    exactly(PROT_READ | PROT_EXEC), "int_at(%d, %zu)",
		    taken->nth, prot_at);
	judge_value(judging, "MAP_SHARED", prot[1] & MAP_SHARED,
		    exactly(MAP_SHARED), "int_at(%d, %zu) & MAP_SHARED",
		    taken->nth, prot_at + sizeof(u32));
}

static void judge_sample(const struct judging *judging,
			 const struct taken *taken, const struct due *due)
{
	const bool in_kernel = judging->event->made.counted ==
			       COUNTS_KPROBE_PMU;
	const size_t frame_at = due->chain_at + 2 * sizeof(u64);
	const u64 ip = word_at(taken, NTH_WORD(1));

	judge_misc(judging, "CPU mode", taken, PERF_RECORD_MISC_CPUMODE_MASK,
		   in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	judge_word(judging, "ip", taken, NTH_WORD(1),
		   at_least(in_kernel ? -UNBOUNDED : 1));
	if (has(judging->event, TRAIT(SAMPLE_PERIOD)))
		judge_word(judging, "period", taken, BARE_SAMPLE_SIZE,
			   exactly(1));
	if (!due->chain_at)
		return;
	judge_word(judging, "length of a call chain", taken, due->chain_at,
		   exactly(CHAIN_WORDS - 1));
	judge_word(judging, "context of a call chain", taken,
		   due->chain_at + sizeof(u64),
		   exactly(in_kernel ? PERF_CONTEXT_KERNEL :
				       PERF_CONTEXT_USER));
	judge_value(judging, "right first frame",
		    word_at(taken, frame_at) == ip, exactly(1),
		    "word_at(%d, %zu) == word_at(%d, %zu)", taken->nth,
		    frame_at, taken->nth, NTH_WORD(1));
}

static void judge_body(const struct judging *judging, const struct taken *taken,
		       const struct due *due)
{
	switch (due->type) {
	case PERF_RECORD_SAMPLE:
		judge_sample(judging, taken, due);
		break;
	case PERF_RECORD_COMM:
		judge_misc(judging, "mark of an exec", taken,
			   PERF_RECORD_MISC_COMM_EXEC,
			   due->by_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
		judge_text(judging, "right name", taken, NTH_WORD(1),
			   due->by_exec ? EXEC_NAME : NEW_NAME);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		judge_word(judging, "time in a record", taken, NTH_WORD(2),
			   at_least(1));
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		judge_mapping(judging, taken);
		break;
	default:
		break;
	}
}

void judge_fields(const struct judging *judging, const struct taken *taken,
		  const struct due *due)
{
	const struct perf_event_header *header = taken->header;
	const size_t by = sample_id_at(header);
	const int nth = taken->nth;

	if (!judge_value(judging, "size of a record", header->size,
			 exactly(due->size), "record[%d]->size", nth))
		return;
	judge_task(judging, "sampled pid, task", taken, by,
		   judging->model->tasks[due->task].process);
	judge_task(judging, "sampled tid, task", taken, by + sizeof(u32),
		   due->task);
	judge_value(judging, "right CPU",
		    (int)taken->by->cpu == judging->answer->cpus[due->cpu],
		    exactly(1), "by(%d)->cpu == cpu[%d]", nth, due->cpu);
	if (due->event != NONE && !has(judging->event, TRAIT(COPIED)))
		judge_value(judging, "right stream id",
			    taken->by->stream_id == taken->by->id, exactly(1),
			    "by(%d)->stream_id == by(%d)->id", nth, nth);
	if (due->subject != NONE)
		judge_subject(judging, taken, due);
	if (due->value_at)
		judge_word(judging, "value in a record", taken, due->value_at,
			   due->value);
	if (due->id_at)
		judge_id(judging, "right id in a reading", taken, due->id_at);
	judge_id(judging, "right identifier", taken,
		 due->type == PERF_RECORD_SAMPLE ? BODY_AT :
						   due->size - sizeof(u64));
	judge_body(judging, taken, due);
}

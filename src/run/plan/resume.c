// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "report/sanitize.h"
#include "run/plan/resume.h"

bool resume_load(struct resumption *resumption, struct options *options)
{
	const char *path = options->report.resume;
	struct stored_run *run = &resumption->run;
	const struct origin *origin = &run->origin;
	struct stat st;

	if (!stat(path, &st) && !S_ISREG(st.st_mode))
		return complain("--resume needs a regular file, and %s is none",
				path);
	if (!stored_read(path, &resumption->text) ||
	    !stored_take(path, &resumption->text, run))
		return false;
	if (run->nr)
		qsort(run->results, run->nr, sizeof(void *), stored_by_name);
	if (!options->operands.nr)
		word_list_append(&options->operands, &origin->selectors);
	if (!options->skips.nr)
		word_list_append(&options->skips, &origin->skips);
	for (size_t i = 0; i < origin->required.nr; i++)
		word_list_put(&options->required, origin->required.items[i]);
	if (options->nr_shards == 1 && origin->nr_shards) {
		options->shard = origin->shard;
		options->nr_shards = origin->nr_shards;
	}
	if (options->repeats == 1 && origin->repeats)
		options->repeats = origin->repeats;
	return true;
}

struct key {
	const char *name;
	unsigned int repeat;
};

static int compare_with_key(const void *wanted, const void *element)
{
	const struct stored_result *stored = *(const void *const *)element;
	const struct key *key = wanted;

	return strcmp(key->name, stored->entry.name) ?:
		       (key->repeat > stored->result.repeat) -
			       (key->repeat < stored->result.repeat);
}

const struct stored_result *resume_find(const struct resumption *resumption,
					const struct entry *entry,
					unsigned int repeat)
{
	const struct stored_run *run = &resumption->run;
	const struct key key = { entry->name, repeat };
	struct stored_result *const *found =
		run->nr ? bsearch(&key, run->results, run->nr, sizeof(void *),
				  compare_with_key) :
			  NULL;

	return found ? *found : NULL;
}

bool resume_fits(const struct resumption *resumption, const struct plan *plan,
		 const struct origin *now)
{
	const struct stored_run *run = &resumption->run;
	const char *fact = kernels_differ(&run->origin, now);
	const u64 planned = (u64)plan->nr * plan->repeats;
	size_t placed = 0;

	if (run->body_end == run->body_start)
		return true;
	if (fact)
		return complain(
			"%s is of another kernel: %s was '%s', and is '%s'",
			run->path, fact,
			machine_fact(&run->origin.machine, fact),
			machine_fact(&now->machine, fact));
	for (u64 job = 0; job < planned && planned == run->planned; job++)
		placed += !!resume_find(resumption,
					&plan->entries[job / plan->repeats],
					job % plan->repeats + 1);
	if (planned != run->planned || placed < run->nr)
		return complain(
			"%s is a run of %llu other cases than these %llu; give the arguments that it had",
			run->path, run->planned, planned);
	return true;
}

void resume_release(struct resumption *resumption)
{
	stored_release(&resumption->run);
	strbuf_release(&resumption->text);
}

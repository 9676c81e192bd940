// SPDX-License-Identifier: GPL-2.0-only
/* --resume: continuing a run that was cut off. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "report/sanitize.h"
#include "results/stored.h"
#include "run/exec/run.h"
#include "run/plan/part.h"

static struct strbuf text;
static struct stored_run earlier; /* its results are in order of name */

/* Gives @options the file's selection, if they have none. */
static bool load(struct options *options, struct catalog *catalog UNUSED)
{
	const char *path = options->report.resume;
	const struct origin *origin = &earlier.origin;
	struct stat st;

	if (!path)
		return true;
	if (!stat(path, &st) && !S_ISREG(st.st_mode))
		return complain("--resume needs a regular file, and %s is none",
				path);
	if (!stored_read(path, &text) || !stored_take(path, &text, &earlier))
		return false;
	if (earlier.nr)
		qsort(earlier.results, earlier.nr, sizeof(void *),
		      stored_by_name);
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

/* Its result or its start, or NULL. */
static const struct stored_result *find_earlier(const struct entry *entry,
						unsigned int repeat)
{
	const struct key key = { entry->name, repeat };
	struct stored_result *const *found =
		earlier.nr ? bsearch(&key, earlier.results, earlier.nr,
				     sizeof(void *), compare_with_key) :
			     NULL;

	return found ? *found : NULL;
}

/* Whether it was a run of these cases, on this kernel. */
static bool fits(const struct plan *plan, const struct origin *now)
{
	const char *fact = kernels_differ(&earlier.origin, now);
	const u64 planned = (u64)plan->nr * plan->repeats;
	size_t placed = 0;

	if (earlier.body_end == earlier.body_start)
		return true;
	if (fact)
		return complain(
			"%s is of another kernel: %s was '%s', and is '%s'",
			earlier.path, fact,
			machine_fact(&earlier.origin.machine, fact),
			machine_fact(&now->machine, fact));
	for (u64 job = 0; job < planned && planned == earlier.planned; job++)
		placed += !!find_earlier(&plan->entries[job / plan->repeats],
					 job % plan->repeats + 1);
	if (planned != earlier.planned || placed < earlier.nr)
		return complain(
			"%s is a run of %llu other cases than these %llu; give the arguments that it had",
			earlier.path, earlier.planned, planned);
	return true;
}

static int open_run(struct run *run)
{
	if (!run->options->report.resume)
		return EXIT_CODE_OK;
	run->find_earlier = find_earlier;
	return fits(&run->plan, &run->origin) ? EXIT_CODE_OK : EXIT_CODE_USAGE;
}

static void begin_run(struct run *run)
{
	run->report.earlier.offset = earlier.body_start;
	run->report.earlier.size = earlier.body_end - earlier.body_start;
	if (run->find_earlier)
		run->report.earlier.data =
			strbuf_str(&text) + earlier.body_start;
}

/* What failed a run before it was cut off still does. */
static void keep_ending(struct run *run)
{
	for (size_t i = 0; i < earlier.ending.nr_warnings; i++) {
		struct kernel_warning warning = earlier.ending.warnings[i];

		warning.resumed = true;
		report_warning(&run->report, &warning);
		splats_keep(&run->watch.splats, &warning);
	}
	ending_add_unmet(&run->ending, &earlier.ending);
}

/* After --diff has made its selectors. */
PART(resume, .rank = PART_RESUMES, .load = load, .open_run = open_run,
     .begin_run = begin_run, .before_cases = keep_ending);

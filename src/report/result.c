// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "attempt/attempt.h"
#include "report/result.h"
#include "report/sanitize.h"
#include "util/alloc.h"
#include "util/quote.h"

struct word_list entry_features(const struct entry *entry)
{
	struct word_list features = {};

	word_list_put_each(&features, entry->suite->features);
	word_list_put_each(&features, entry->test->features);
	return features;
}

bool entry_lacks_tool(const struct entry *entry)
{
	return entry->suite->tool && !tool_paths[entry->suite->tool];
}

const char *status_name(enum status status)
{
	static const char *const names[NR_STATUSES] = {
		[STATUS_SUCCESS] = "Success",
		[STATUS_FAILED] = "Failed",
		[STATUS_SKIPPED] = "Skipped",
	};

	return names[status];
}

const char *tool_option(enum suite_tool tool)
{
	static const char *const options[NR_TOOLS] = {
		[TOOL_PERF] = "--perf",
		[TOOL_BPF_PROFILE] = "--bpf-profile",
	};

	return options[tool];
}

void add_rerun(struct strbuf *out, const char *command, const char *option,
	       const struct entry *entry)
{
	struct strbuf words = {};

	strbuf_addf(&words, "%s %s%s", command, option ?: "",
		    option ? " " : "");
	if (entry->rerun.len)
		strbuf_addf(&words, "%s", entry->rerun.data);
	else
		quote_shell(&words, entry->name);
	sanitize_line(out, words.data);
	strbuf_release(&words);
}

bool ending_blames_kernel(const struct ending *ending)
{
	for (size_t i = 0; i < ending->nr_warnings; i++) {
		if (ending->warnings[i].fails_run)
			return true;
	}
	return false;
}

bool ending_lacks(const struct ending *ending, const char *need)
{
	for (size_t i = 0; i < ending->nr_unmet; i++) {
		if (!strcmp(ending->unmet[i].name, need))
			return true;
	}
	return false;
}

void ending_add_unmet(struct ending *ending, const struct ending *other)
{
	for (size_t i = 0; i < other->nr_unmet; i++) {
		struct unmet_need copy = { .name = other->unmet[i].name };

		if (ending_lacks(ending, copy.name))
			continue;
		strbuf_addf(&copy.reason, "%s", other->unmet[i].reason.data);
		*array_push(ending->unmet, ending->nr_unmet) = copy;
	}
}

void ending_release(struct ending *ending)
{
	for (size_t i = 0; i < ending->nr_unmet; i++)
		strbuf_release(&ending->unmet[i].reason);
	free(ending->unmet);
}

#define TEXTS_OF(result)                                                 \
	{                                                                \
		&(result)->reason, &(result)->need, &(result)->artifact, \
			&(result)->notes, &(result)->log,                \
			&(result)->transcript                            \
	}

#define LISTS_OF(result)                                                       \
	{                                                                      \
		&(result)->signatures, &(result)->choices, &(result)->left_out \
	}

void result_copy(struct result *to, const struct result *from)
{
	struct strbuf *const texts[] = TEXTS_OF(to);
	struct word_list *const lists[] = LISTS_OF(to);

	*to = *from;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		const struct strbuf shared = *texts[i];

		*texts[i] = (struct strbuf){};
		strbuf_add(texts[i], strbuf_str(&shared), shared.len);
	}
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		const struct word_list shared = *lists[i];

		*lists[i] = (struct word_list){};
		word_list_append(lists[i], &shared);
	}
}

void result_release(struct result *result)
{
	struct strbuf *const texts[] = TEXTS_OF(result);
	struct word_list *const lists[] = LISTS_OF(result);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		strbuf_release(texts[i]);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		word_list_release(lists[i]);
}

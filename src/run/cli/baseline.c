// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "results/html.h"
#include "results/changes_text.h"
#include "run/cli/commands.h"
#include "run/cli/baseline.h"
#include "run/exec/requirement.h"
#include "run/plan/select.h"
#include "util/alloc.h"

int review_open(struct review *review, const struct options *options,
		const char *const paths[], size_t nr)
{
	*review = (struct review){ .runs = xcalloc(nr + 1,
						   sizeof(*review->runs)) };
	while (review->nr < nr) {
		const size_t i = review->nr++;

		if (!stored_load(paths[i], &review->runs[i]))
			return EXIT_CODE_USAGE;
	}
	if (options->html && !sink_open(&review->html, options->html))
		return EXIT_CODE_FAILED;
	return EXIT_CODE_OK;
}

void review_begin(struct review *review)
{
	if (!review->html.rewritable)
		return;
	sink_cut(&review->html, 0);
	html_print_unfinished(&review->html.pending);
	sink_flush(&review->html);
	sink_sync(&review->html);
}

bool review_add(struct review *review, const struct report *report)
{
	return stored_take("this run", &report->sinks[FORMAT_KEPT].pending,
			   &review->runs[review->nr++]);
}

bool review_write(struct review *review, const struct options *options,
		  int text_fd)
{
	struct comparison comparison = {
		.runs = review->runs,
		.nr_runs = review->nr,
		.fail_flaky = options->policy.fail_flaky,
		.is_selected = options->command == COMMAND_COMPARE ?
				       NULL :
				       origin_selects,
	};
	struct sink text;
	bool worse;

	compare(&comparison);
	worse = comparison_worse(&comparison);
	if (review->html.name) {
		sink_cut(&review->html, 0);
		html_print(&comparison, &review->html.pending);
		sink_flush(&review->html);
	}
	sink_standard(&text, text_fd);
	if (text_fd == STDERR_FILENO && review->nr > 1)
		strbuf_add(&text.pending, "\n", 1);
	if (review->nr > 1 && !sink_collides(&text, &review->html))
		changes_print(&comparison, &text.pending);
	comparison_release(&comparison);
	return !sink_close(&text) || worse;
}

bool review_close(struct review *review)
{
	while (review->nr)
		stored_release(&review->runs[--review->nr]);
	free(review->runs);
	return sink_close(&review->html);
}

int command_compare(const struct options *options)
{
	const struct word_list *files = &options->operands;
	/* A retry has a heading of its own. */
	const struct policy policy = { .required = options->policy.required };
	struct review review;
	int code = review_open(&review, options,
			       (const char *const *)files->items, files->nr);

	if (!code) {
		requirements_check_stored(&policy, &review.runs[review.nr - 1],
					  1);
		if (!sink_lock(&review.html) ||
		    review_write(&review, options, STDOUT_FILENO))
			code = EXIT_CODE_FAILED;
	}
	return review_close(&review) ? code : EXIT_CODE_FAILED;
}

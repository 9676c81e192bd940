// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "profile/histogram.h"
#include "util/alloc.h"

static struct histogram_entry *entry_for(struct histogram *histogram,
					 const char *comm,
					 struct location location)
{
	struct histogram_entry *entry;

	for (size_t i = 0; i < histogram->nr; i++) {
		entry = &histogram->entries[i];
		if (!strcmp(entry->location.symbol, location.symbol) &&
		    !strcmp(entry->location.binary, location.binary) &&
		    !strcmp(entry->comm, comm))
			return entry;
	}
	entry = array_push(histogram->entries, histogram->nr);
	entry->comm = comm;
	entry->location = location;
	return entry;
}

static void add_stack(struct histogram_entry *entry,
		      const struct frames *frames)
{
	struct strbuf text = {};

	for (size_t i = 0; i < frames->nr; i++)
		strbuf_addf(&text, "%12s%s\n", "", frames->symbols[i]);
	for (size_t i = 0; i < entry->nr_stacks; i++) {
		if (!strcmp(entry->stacks[i].text, strbuf_str(&text))) {
			entry->stacks[i].samples++;
			strbuf_release(&text);
			return;
		}
	}
	*array_push(entry->stacks, entry->nr_stacks) =
		(struct stack_total){ text.data, 1 };
}

void histogram_add(struct histogram *histogram, struct resolver *resolver,
		   const struct record *sample)
{
	struct histogram_entry *entry = entry_for(
		histogram, resolve_comm(resolver, sample->tid, sample->time),
		resolve_sample(resolver, sample));
	struct frames frames = {};

	entry->samples++;
	histogram->samples++;
	histogram->events += sample->sample.period;
	resolve_chain(resolver, sample->pid, sample->time,
		      sample->sample.callchain, ALL_FRAMES, &frames);
	if (frames.nr)
		add_stack(entry, &frames);
}

static int compare_entries(const void *left, const void *right)
{
	const struct histogram_entry *a = left, *b = right;

	return (a->samples < b->samples) - (a->samples > b->samples);
}

static int compare_stacks(const void *left, const void *right)
{
	const struct stack_total *a = left, *b = right;

	return (a->samples < b->samples) - (a->samples > b->samples);
}

void histogram_sort(struct histogram *histogram)
{
	if (histogram->nr)
		qsort(histogram->entries, histogram->nr,
		      sizeof(*histogram->entries), compare_entries);
	for (size_t i = 0; i < histogram->nr; i++) {
		struct histogram_entry *entry = &histogram->entries[i];

		if (entry->nr_stacks)
			qsort(entry->stacks, entry->nr_stacks,
			      sizeof(*entry->stacks), compare_stacks);
	}
}

static double percent(const struct histogram *histogram, size_t samples)
{
	return 100.0 * (double)samples / (double)histogram->samples;
}

void histogram_print_table(const struct histogram *histogram,
			   struct strbuf *out)
{
	strbuf_addf(out, "Overhead  Samples  %-15s  %-20s  Symbol\n", "Command",
		    "Shared Object");
	for (size_t i = 0; i < histogram->nr; i++) {
		const struct histogram_entry *entry = &histogram->entries[i];

		strbuf_addf(out, "%7.2f%%  %7zu  %-15s  %-20s  %s\n",
			    percent(histogram, entry->samples), entry->samples,
			    entry->comm, basename(entry->location.binary),
			    entry->location.symbol);
	}
}

void histogram_print_stacks(const struct histogram *histogram,
			    struct strbuf *out)
{
	for (size_t i = 0; i < histogram->nr; i++) {
		const struct histogram_entry *entry = &histogram->entries[i];

		for (size_t j = 0; j < entry->nr_stacks; j++)
			strbuf_addf(out, "%7.2f%%  %s\n%s",
				    percent(histogram,
					    entry->stacks[j].samples),
				    entry->comm, entry->stacks[j].text);
	}
}

void histogram_release(struct histogram *histogram)
{
	for (size_t i = 0; i < histogram->nr; i++) {
		struct histogram_entry *entry = &histogram->entries[i];

		for (size_t j = 0; j < entry->nr_stacks; j++)
			free(entry->stacks[j].text);
		free(entry->stacks);
	}
	free(histogram->entries);
	*histogram = (struct histogram){};
}

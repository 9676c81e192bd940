// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "attempt/current.h"
#include "attempt/defer.h"
#include "attempt/settings.h"
#include "util/alloc.h"

/* A dimension, with the choices that this machine has. */
struct axis {
	const struct dimension *dimension;
	struct choice *choices;
	size_t nr;
	size_t at;
};

static struct axis *axes;
static size_t nr_axes;

static const struct axis *axis_of(const struct dimension *dimension)
{
	for (size_t i = 0; current_journal()->setting[0] && i < nr_axes; i++) {
		if (axes[i].dimension == dimension)
			return &axes[i];
	}
	return NULL;
}

bool runs_across(const struct dimension *dimension)
{
	return axis_of(dimension);
}

long setting_of(const struct dimension *dimension)
{
	const struct axis *axis = axis_of(dimension);

	if (!axis)
		attempt_fail(case_printf("the row does not list %s in ACROSS()",
					 dimension->name));
	return axis->choices[axis->at].value;
}

static void list_choices(void)
{
	struct axis *axis = &axes[nr_axes - 1];
	const struct dimension *dimension = axis->dimension;
	const struct choice *choice = dimension->discover ?
					      dimension->discover() :
					      dimension->choices;

	for (; choice->name; choice++)
		*array_push(axis->choices, axis->nr) =
			(struct choice){ xstrdup(choice->name), choice->value,
					 choice->need };
	if (!axis->nr)
		attempt_fail(case_printf("the dimension %s has no choices",
					 dimension->name));
}

/* Returns false to end the attempt: as a skip, if every choice was left out. */
static bool add_axis(const struct dimension *dimension)
{
	struct attempt_journal *journal = current_journal();
	struct axis *axis = array_push(axes, nr_axes);
	enum attempt_end end;
	size_t kept = 0;

	axis->dimension = dimension;
	end = attempt_step(list_choices);
	for (size_t i = 0; i < axis->nr; i++) {
		const struct choice choice = axis->choices[i];

		if (end == ATTEMPT_COMPLETED && choice.need)
			end = attempt_probe_steps(choice.need);
		if (end == ATTEMPT_COMPLETED) {
			journal_list_addf(&journal->choices, "%s=%s",
					  dimension->name, choice.name);
			axis->choices[kept++] = choice;
			continue;
		}
		if (end == ATTEMPT_SKIPPED && (kept || i + 1 < axis->nr)) {
			journal_list_addf(&journal->choices,
					  "%s=%s" LEFT_OUT_FOR "%s",
					  dimension->name, choice.name,
					  journal->reason);
			attempt_forget_skip();
			end = ATTEMPT_COMPLETED;
		}
		free((char *)choice.name);
	}
	axis->nr = kept;
	return end == ATTEMPT_COMPLETED;
}

/* The last dimension changes fastest. Returns false after the last setting. */
static bool advance(void)
{
	for (size_t i = nr_axes; i--;) {
		if (++axes[i].at < axes[i].nr)
			return true;
		axes[i].at = 0;
	}
	return false;
}

static void run_in_setting(void)
{
	struct attempt_journal *journal = current_journal();
	const unsigned int checks = journal->checks;
	const unsigned int failures = attempt_failures();
	struct strbuf *name = case_strbuf();

	for (size_t i = 0; i < nr_axes; i++)
		strbuf_addf(name, "%s%s=%s", i ? " " : "",
			    axes[i].dimension->name,
			    axes[i].choices[axes[i].at].name);
	snprintf(journal->setting, sizeof(journal->setting), "%s",
		 strbuf_str(name));
	fprintf(stderr, "With %s\n", journal->setting);
	current_case()->run();
	if (journal->checks == checks && attempt_failures() == failures)
		attempt_note_failure(FAILURE_NO_CHECK,
				     with_setting("made no check"),
				     with_setting("made no check"), NULL);
}

/* What cannot be removed stays listed, for the supervisor to report. */
static void undo_setting(struct undo_log *log)
{
	for (size_t i = UNDO_MAX; i--;) {
		struct undo copy = log->entries[i];

		if (!undo_one(&copy))
			log->entries[i].kind = UNDO_NONE;
	}
}

/* It goes on after a failure, or a known bug would hide the later settings. */
static void run_all(void)
{
	struct attempt_journal *journal = current_journal();
	size_t ran = 0, failed = 0;
	enum attempt_end end;

	do {
		const unsigned int failures = attempt_failures();

		end = attempt_step(run_in_setting);
		undo_setting(&journal->undo);
		ran++;
		failed += attempt_failures() != failures;
	} while ((end == ATTEMPT_COMPLETED || end == ATTEMPT_FAILED) &&
		 advance());
	journal->setting[0] = '\0';
	/* A report shows only the end of the log. */
	if (failed && ran > 1)
		fprintf(stderr, "Failed in %zu of %zu settings\n%s%s", failed,
			ran, attempt_first_log(),
			attempt_first_log()[0] ? "\n" : "");
}

void run_in_each_setting(const struct test_case *test)
{
	const struct dimension *const *dimension = test->across;

	while (*dimension && add_axis(*dimension))
		dimension++;
	if (!*dimension)
		run_all();
	while (nr_axes) {
		struct axis *axis = &axes[--nr_axes];

		while (axis->nr)
			free((char *)axis->choices[--axis->nr].name);
		free(axis->choices);
	}
	free(axes);
	axes = NULL;
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* Steps as text. */
#ifndef EXPLORE_MODEL_STEPS_FILE_H
#define EXPLORE_MODEL_STEPS_FILE_H

#include "explore/model/step.h"
#include "util/strbuf.h"

#define STEPS_FILE_MAX ((size_t)64 << 10)

/* One line, without its end. */
void step_print(const struct step *step, struct strbuf *out);
/* A whole file. @comment is one line. */
void steps_print(const struct sequence *sequence, const char *comment,
		 struct strbuf *out);
/*
 * Accepts only steps that are allowed. Otherwise it returns false, and @error
 * says what is wrong with line number @line.
 */
bool steps_parse(const char *text, size_t len, struct sequence *sequence,
		 unsigned int *line, struct strbuf *error);

#endif

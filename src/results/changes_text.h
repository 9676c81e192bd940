/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison as plain text, fit to mail. */
#ifndef RESULTS_CHANGES_TEXT_H
#define RESULTS_CHANGES_TEXT_H

#include "results/compare.h"

/* Of the last two runs. */
void changes_print(const struct comparison *comparison, struct strbuf *out);

#endif

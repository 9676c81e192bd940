/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison as one page, which loads nothing else. */
#ifndef RESULTS_HTML_H
#define RESULTS_HTML_H

#include "results/compare.h"

void html_print(const struct comparison *comparison, struct strbuf *out);
/* The page until then, which is what a crash leaves. */
void html_print_unfinished(struct strbuf *out);

#endif

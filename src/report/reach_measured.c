// SPDX-License-Identifier: GPL-2.0-only
/* What "make reach-map" measured. Without it, a suite reaches its kernel_files. */
#include "report/reach.h"
#include "util/embed.h"

EMBED_TEXT(kernel_text, "fixtures/reach/kernel.txt");
EMBED_TEXT(perf_text, "fixtures/reach/perf.txt");

static const struct reach_text kernel_reach = { kernel_text };
static const struct reach_text perf_reach = { perf_text };

LINK_INTO(reach_texts, kernel_reach);
LINK_INTO(reach_texts, perf_reach);
